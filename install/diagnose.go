package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Finding is one result of [Diagnose].
type Finding struct {
	Text    string
	Mend    string // what to do about it, if anything
	Problem bool   // it keeps Jupyter from using the kernel
}

// String returns the finding after "ok", "note" or "problem", with the mend below it.
func (f Finding) String() string {
	switch {
	case f.Problem:
		return fmt.Sprintf("problem  %s\n         %s", f.Text, f.Mend)
	case f.Mend != "":
		return fmt.Sprintf("note     %s\n         %s", f.Text, f.Mend)
	}
	return "ok       " + f.Text
}

// Diagnose follows the steps by which Jupyter finds and starts the kernel of
// that name, up to running a cell in it, and stops at the first that fails.
// It changes nothing.
func Diagnose(ctx context.Context, name string) ([]Finding, error) {
	if _, err := kernelDir("", name); err != nil {
		return nil, err
	}
	d := &diagnosis{name: strings.ToLower(name)}
	_ = d.findJupyter(ctx) && d.findKernel(ctx) && d.checkProgram(ctx) && d.checkListed(ctx) && d.runCell(ctx) && d.checkWidgets()
	return d.findings, ctx.Err()
}

// A diagnosis holds what its steps have learnt. Each reports whether to go on.
type diagnosis struct {
	name     string
	jupyter  jupyter
	paths    struct{ Config, Data []string } // where Jupyter looks, in its order
	dataDir  string                          // the first of those that has the kernel
	findings []Finding
}

func (d *diagnosis) ok(format string, args ...any) bool { return d.note("", format, args...) }

func (d *diagnosis) note(mend, format string, args ...any) bool {
	d.findings = append(d.findings, Finding{Text: fmt.Sprintf(format, args...), Mend: mend})
	return true
}

func (d *diagnosis) problem(mend, format string, args ...any) bool {
	d.findings = append(d.findings, Finding{Text: fmt.Sprintf(format, args...), Mend: mend, Problem: true})
	return false
}

func (d *diagnosis) findJupyter(ctx context.Context) bool {
	d.jupyter = findJupyter(ctx)
	if d.jupyter == nil {
		return d.problem("Activate the environment that has it, or run gpnb lab to set one up.", "No Jupyter is on the PATH")
	}
	if err := d.jupyter.ask(ctx, &d.paths, "--paths"); err != nil {
		return d.problem("Install Jupyter again, or activate another environment.", "%s does not run: %v", d.jupyter, err)
	}
	return d.ok("Jupyter is %s", d.jupyter)
}

func (d *diagnosis) kernelIn(dataDir string) string { return filepath.Join(dataDir, "kernels", d.name) }

// command returns the gpnb command that acts on the kernel in a data directory.
func (d *diagnosis) command(verb, dataDir string) string {
	line := "gpnb " + verb
	if d.name != DefaultName {
		line += " --name " + d.name
	}
	prefix := filepath.Dir(filepath.Dir(dataDir))
	switch user, _ := UserDir(); {
	case dataDir == "" || sameFile(dataDir, user):
		return line
	case PrefixDir(prefix) == filepath.Clean(dataDir):
		return line + ` --prefix "` + prefix + `"`
	}
	return line + " with JUPYTER_DATA_DIR set to " + dataDir
}

func (d *diagnosis) findKernel(ctx context.Context) bool {
	for _, dataDir := range d.paths.Data {
		dir := d.kernelIn(dataDir)
		if _, err := os.Stat(filepath.Join(dir, "kernel.json")); err != nil || sameFile(dataDir, d.dataDir) {
			continue
		}
		if d.dataDir == "" {
			d.dataDir = dataDir
			d.ok("The kernel %s is registered in %s", d.name, dir)
		} else {
			d.note("To use it instead, run "+d.command("uninstall", d.dataDir), "That hides the one in %s", dir)
		}
	}
	if d.dataDir != "" {
		return true
	}
	for _, dataDir := range d.paths.Data {
		for _, dir := range ourKernels(dataDir) {
			d.note("To check that one, run gpnb doctor --name "+filepath.Base(dir), "gpnb is registered under another name, in %s", dir)
		}
	}
	for _, dataDir := range likelyDataDirs(ctx) {
		if slices.Contains(ourKernels(dataDir), d.kernelIn(dataDir)) {
			d.note("It was registered for another environment, or with other JUPYTER_ variables.", "The kernel is in %s, where this Jupyter does not look", d.kernelIn(dataDir))
		}
	}
	return d.problem("Run "+d.command("install", d.bestDataDir()), "There is no kernel %s in %s", d.name, strings.Join(d.paths.Data, ", "))
}

// bestDataDir returns the user's data directory if Jupyter looks there, or else its first.
func (d *diagnosis) bestDataDir() string {
	if user, _ := UserDir(); len(d.paths.Data) == 0 || slices.Contains(d.paths.Data, user) {
		return ""
	}
	return d.paths.Data[0]
}

// likelyDataDirs returns where gpnb install may have been told to write.
func likelyDataDirs(ctx context.Context) []string {
	var dirs []string
	for _, find := range []func() (string, error){UserDir, usualUserDir} {
		if dir, err := find(); err == nil {
			dirs = append(dirs, dir)
		}
	}
	active, _ := SysPrefix(ctx)
	for _, prefix := range []string{active, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if prefix != "" {
			dirs = append(dirs, PrefixDir(prefix))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (d *diagnosis) checkProgram(ctx context.Context) bool {
	again := d.command("install", d.dataDir)
	s, err := readSpec(d.kernelIn(d.dataDir))
	if err != nil {
		return d.problem("Run "+again, "%v", err)
	}
	if !s.isOurs() {
		return d.problem("To replace it, run jupyter kernelspec remove "+d.name+", and then "+again, "That kernel is not gpnb: it runs %q", s.Argv)
	}
	program, err := exec.LookPath(s.Argv[0])
	switch self, _ := os.Executable(); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound):
		return d.problem("Run "+again, "Its program, %s, has been moved or deleted", s.Argv[0])
	case err != nil:
		return d.problem("Make it executable, or run "+again, "Its program cannot be run: %v", err)
	case !sameFile(program, self) && !sameContent(program, self):
		if additions := additionsOf(ctx, program); additions != nil {
			return d.ok("It runs %s, a gpnb with %s", program, strings.Join(additions, ", "))
		}
		return d.note("To use this one, run "+again, "It runs another build of gpnb, %s", program)
	}
	return d.ok("It runs this build of gpnb, %s", program)
}

func (d *diagnosis) checkListed(ctx context.Context) bool {
	var list struct{ Kernelspecs map[string]any }
	if err := d.jupyter.ask(ctx, &list, "kernelspec", "list"); err != nil {
		return d.problem("Install the Python package jupyter_client beside it.", "Jupyter cannot list its kernels: %v", err)
	}
	if list.Kernelspecs[d.name] == nil {
		return d.problem("Look for allowed_kernelspecs in the files in "+strings.Join(d.paths.Config, ", "), "Jupyter leaves the kernel out of its list")
	}
	return d.ok("Jupyter lists it")
}

func (d *diagnosis) runCell(ctx context.Context) bool {
	out, err := d.jupyter.run(ctx, `fmt.Println(6 * 7)`, "run", "--kernel", d.name)
	if err == nil && !strings.Contains(out, "42") {
		err = fmt.Errorf("6 * 7 gave %q", out)
	}
	if err != nil {
		return d.problem("See the whole message with: "+d.jupyter.String()+" run --kernel "+d.name, "Jupyter cannot run a cell in it: %v", err)
	}
	return d.ok("Jupyter started it and ran a cell")
}

func (d *diagnosis) checkWidgets() bool {
	installed := func(path ...string) bool {
		return slices.ContainsFunc(d.paths.Data, func(dataDir string) bool {
			_, err := os.Stat(filepath.Join(dataDir, filepath.Join(path...)))
			return err == nil
		})
	}
	if installed("lab", "static") && !installed("labextensions", "@jupyter-widgets", "jupyterlab-manager") {
		d.note("Install the Python package jupyterlab_widgets beside it.", "JupyterLab has no widgets, so gp.Explore shows a still picture")
	}
	return true
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func sameContent(a, b string) bool {
	contentA, errA := os.ReadFile(a)
	contentB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(contentA, contentB)
}
