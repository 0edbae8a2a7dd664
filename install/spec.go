package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A spec is a kernel.json.
type spec struct {
	Argv          []string        `json:"argv"`
	DisplayName   string          `json:"display_name"`
	Language      string          `json:"language"`
	Env           json.RawMessage `json:"env,omitempty"`
	InterruptMode string          `json:"interrupt_mode"`
	Metadata      json.RawMessage `json:"metadata"`
}

func fillSpec(template []byte, program, displayName string, env json.RawMessage) ([]byte, error) {
	var s spec
	if err := json.Unmarshal(template, &s); err != nil {
		return nil, err
	}
	s.Argv[0] = program
	s.DisplayName = displayName
	s.Env = env
	content, err := json.MarshalIndent(s, "", " ")
	return append(content, '\n'), err
}

func readSpec(dir string) (spec, error) {
	var s spec
	path := filepath.Join(dir, "kernel.json")
	content, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(content, &s); err != nil {
		return s, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return s, nil
}

// isOurs goes by the arguments, since the program may have been renamed.
func (s spec) isOurs() bool {
	return s.Language == "go" && strings.Contains(strings.Join(s.Argv, " "), " kernel -f {connection_file}")
}

// ourKernels returns the directories of the gpnb kernels in a data directory.
func ourKernels(dataDir string) []string {
	var dirs []string
	entries, _ := os.ReadDir(filepath.Join(dataDir, "kernels")) // most have none
	for _, e := range entries {
		dir := filepath.Join(dataDir, "kernels", e.Name())
		if s, err := readSpec(dir); err == nil && s.isOurs() {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
