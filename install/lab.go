package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Lab returns the command line that starts JupyterLab: the user's own, or else
// a private one in their cache directory, which it sets up on first use. It
// says so on log, where the installer's output goes too.
func Lab(ctx context.Context, log io.Writer) ([]string, error) {
	if path, err := exec.LookPath("jupyter-lab"); err == nil {
		return []string{path}, nil
	}
	// Importing it would take seconds, and a folder called jupyterlab has no origin.
	const hasLab = "import importlib.util as u; assert u.find_spec('jupyterlab').origin"
	if python, _ := askPython(ctx, hasLab); python != "" {
		return []string{python, "-m", "jupyterlab"}, nil
	}

	prefix, err := privateLabDir()
	if err != nil {
		return nil, fmt.Errorf("JupyterLab is not installed, and there is nowhere to put it: %w", err)
	}
	lab := envProgram(prefix, "jupyter-lab")
	finished := filepath.Join(prefix, "gpnb-finished")
	if _, err := os.Stat(finished); err == nil {
		fmt.Fprintf(log, "Using the private JupyterLab in %s.\n", prefix)
		return []string{lab}, nil
	}
	if err := setUpLab(ctx, prefix, log); err != nil {
		return nil, err
	}
	return []string{lab}, os.WriteFile(finished, nil, 0o644)
}

// widgets is the front end of Jupyter's standard widgets, which draws sliders.
const widgets = "jupyterlab_widgets"

// installers lists the ways to make an environment with JupyterLab, quickest
// first. Each is a list of command lines.
func installers(system, prefix string) [][][]string {
	python := envProgram(prefix, "python")
	conda := func(tool string) [][]string {
		return [][]string{{tool, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "jupyterlab", widgets}}
	}
	pip := func(tool string) [][]string {
		return [][]string{{tool, "-m", "venv", prefix}, {python, "-m", "pip", "install", "--quiet", "jupyterlab", widgets}}
	}
	ways := [][][]string{
		{{"uv", "venv", "--no-project", prefix}, {"uv", "pip", "install", "--python", python, "jupyterlab", widgets}},
		conda("micromamba"), conda("mamba"), conda("conda"),
	}
	for _, name := range pythons(system) {
		ways = append(ways, pip(name))
	}
	return ways
}

func setUpLab(ctx context.Context, prefix string, log io.Writer) error {
	var failed []string
	for _, steps := range installers(runtime.GOOS, prefix) {
		tool := steps[0][0]
		if _, err := exec.LookPath(tool); err != nil {
			continue
		}
		fmt.Fprintf(log, "JupyterLab is not installed. Setting up a private one in %s with %s; this takes a few minutes, once.\n", prefix, tool)
		if err := os.RemoveAll(prefix); err != nil { // left by an interrupted set-up
			return err
		}
		err := runSteps(ctx, steps, log)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Fprintf(log, "%s failed: %v\n", tool, err)
		failed = append(failed, tool)
	}
	const mend = "install JupyterLab (https://jupyter.org/install), or use gpnb run, which needs no Jupyter"
	if len(failed) == 0 {
		return errors.New("found neither JupyterLab nor uv, micromamba, mamba, conda or Python to set it up with; " + mend)
	}
	return errors.Join(fmt.Errorf("could not set up JupyterLab with %s; %s", strings.Join(failed, " or "), mend), os.RemoveAll(prefix))
}

func runSteps(ctx context.Context, steps [][]string, log io.Writer) error {
	for _, argv := range steps {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdout, cmd.Stderr = log, log
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
}
