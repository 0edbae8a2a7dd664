package install

import (
	_ "embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

//go:embed gpnb_papermill.py
var papermillPlugin string

// Papermill teaches the papermill of the Python environment at prefix to write
// parameters in Go, a language it does not know. It adds the small package
// gpnb-papermill, which pip can uninstall, and reports false if the environment
// has no papermill.
func Papermill(prefix string) (bool, error) {
	var site string
	for _, dir := range []string{"lib/python*/site-packages", "Lib/site-packages"} {
		if found, _ := filepath.Glob(filepath.Join(prefix, filepath.FromSlash(dir), "papermill")); len(found) > 0 {
			site = filepath.Dir(found[0])
		}
	}
	if site == "" {
		return false, nil
	}
	const info = "gpnb_papermill-1.dist-info/"
	contents := map[string]string{
		"gpnb_papermill.py":       papermillPlugin,
		info + "METADATA":         "Metadata-Version: 2.1\nName: gpnb-papermill\nVersion: 1\n",
		info + "entry_points.txt": "[papermill.engine]\ngpnb = gpnb_papermill:NBClientEngine\n",
		info + "RECORD":           "",
	}
	names := slices.Sorted(maps.Keys(contents))
	contents[info+"RECORD"] = strings.Join(names, ",,\n") + ",,\n"
	if err := os.MkdirAll(filepath.Join(site, info), 0o755); err != nil {
		return false, err
	}
	for _, name := range slices.Backward(names) { // the module before its entry point
		if err := atomicfile.Write(filepath.Join(site, name), []byte(contents[name]), 0o644); err != nil {
			return false, err
		}
	}
	return true, nil
}
