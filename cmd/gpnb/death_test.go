package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestADeathLeavesItsCauseAndLine(t *testing.T) {
	const script = `fmt.Println("before")
// %%
import "runtime"
func job() {
	runtime.SetFinalizer(1, nil)
}
job()
// %%
fmt.Println("after")
`
	dir := withFiles(t, map[string]string{"nb.go": script})
	out := gpnb(t, dir, "run", "nb.go")
	wants := []string{"cell 2", "fatal error: runtime.SetFinalizer"}
	if runtime.GOOS != "windows" {
		wants = append(wants, "at In[2]:3\n    runtime.SetFinalizer(1, nil)")
	}
	for _, want := range wants {
		if !strings.Contains(out.stderr, want) {
			t.Errorf("%q is not in\n%s", want, out.stderr)
		}
	}
	if out.exit != exitFailure || out.stdout != "before\n" || strings.Contains(out.stderr, "goroutine ") {
		t.Errorf("got %+v", out)
	}

	gpnb(t, dir, "run", "nb.go", "--allow-errors", "-o", "nb.ipynb")
	saved, err := os.ReadFile(filepath.Join(dir, "nb.ipynb"))
	for _, want := range []string{`"before\n"`, `"ename": "fatal error"`, `"after\n"`} {
		if err != nil || !strings.Contains(string(saved), want) {
			t.Errorf("%s is not in the notebook (%v)\n%s", want, err, saved)
		}
	}
}

func TestEndlessGrowthIsACellErrorUnderAnAddressLimit(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("it needs ulimit -v, under which the race detector cannot start")
	}
	const script = `var xs []float64
// %%
for x := 0.0; x != 1; x += 0.1 { xs = append(xs, make([]float64, 100000)...) }
// %%
kept := len(xs) > 0; xs = nil; kept
`
	run := gpnbCommand(t, withFiles(t, map[string]string{"nb.go": script}), "run", "nb.go", "--allow-errors")
	limited := exec.Command("sh", append([]string{"-c", `ulimit -v 3000000; exec "$@"`, "sh"}, run.Args...)...)
	limited.Dir, limited.Env = run.Dir, run.Env
	out, err := limited.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "out of memory: ") || !strings.Contains(string(out), "true\n") {
		t.Errorf("%v\n%s", err, out)
	}
}
