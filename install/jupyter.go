package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A jupyter is the command line that starts the program of that name.
type jupyter []string

// findJupyter looks where [Lab] does, and returns nil if there is none.
func findJupyter(ctx context.Context) jupyter {
	if path, err := exec.LookPath("jupyter"); err == nil {
		return jupyter{path}
	}
	if python, _ := askPython(ctx, "import jupyter_core"); python != "" {
		return jupyter{python, "-m", "jupyter"}
	}
	if dir, err := privateLabDir(); err == nil {
		if path, err := exec.LookPath(envProgram(dir, "jupyter")); err == nil {
			return jupyter{path}
		}
	}
	return nil
}

func (j jupyter) String() string { return strings.Join(j, " ") }

const jupyterTimeout = 90 * time.Second // it gives a kernel 60 to start

// run returns what Jupyter prints. An error holds the end of its complaint.
func (j jupyter) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, jupyterTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, j[0], slices.Concat(j[1:], args)...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(input), time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if ctx.Err() != nil {
			return "", fmt.Errorf("no answer in %v", jupyterTimeout)
		}
		if text := strings.TrimSpace(string(exit.Stderr)); text != "" {
			return "", errors.New(text[strings.LastIndexByte(text, '\n')+1:])
		}
	}
	return string(out), err
}

// ask runs a command with --json, and decodes its answer.
func (j jupyter) ask(ctx context.Context, answer any, args ...string) error {
	out, err := j.run(ctx, "", append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), answer)
}
