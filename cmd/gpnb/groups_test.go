package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

// sensorsCSV returns noisy waves, the groups' rows interleaved.
func sensorsCSV(rows int, names ...string) string {
	var b strings.Builder
	b.WriteString("t,y,sensor\n")
	random := rand.New(rand.NewPCG(1, 1))
	for range rows {
		for k, name := range names {
			t := 10 * random.Float64()
			fmt.Fprintf(&b, "%.4f,%.4f,\"%s\"\n", t, math.Sin(t+float64(k))+0.1*random.NormFloat64(), name)
		}
	}
	return b.String()
}

type fittedGroup struct {
	fitted
	Group, Error string
}

func decodeGroups(t *testing.T, out outcome) (groups []fittedGroup) {
	t.Helper()
	for line := range strings.Lines(out.stdout) {
		var g fittedGroup
		if err := json.Unmarshal([]byte(line), &g); err != nil {
			t.Fatalf("%v: %+v", err, out)
		}
		groups = append(groups, g)
	}
	if out.exit != exitOK {
		t.Fatalf("got %+v", out)
	}
	return groups
}

var timings = regexp.MustCompile(`"seconds":[^,]*,`)

// timeless returns a command's JSON without what differs from run to run.
func timeless(t *testing.T, out outcome) string {
	t.Helper()
	if out.exit != exitOK || out.stdout == "" {
		t.Fatalf("got %+v", out)
	}
	return timings.ReplaceAllString(out.stdout, "")
}

func TestFitByWithEveryOutput(t *testing.T) {
	dir := folder(t, "d.csv", sensorsCSV(15, "b", "=a()")+"1,,empty\n2,2,\n", "at.csv", "sensor,t\nb,2\nb,3\nother,1\n")
	out := gpnb(t, dir, "fit", "d.csv", "--by", "SENSOR", "--at", "2", "--json", "--save", "m.gpnb", "--plot", "m.svg", "--table", "m.csv")
	g := decodeGroups(t, out)
	if len(g) != 3 || g[0].Group != "=a()" || g[1].N != 15 || math.Abs(g[1].Predictions[0]["mean"]-math.Sin(2)) > 0.2 || g[1].Error != "" ||
		g[2].Cov != "" || !strings.Contains(g[2].Error, "missing value") || !strings.Contains(out.stderr, "1 row dropped: sensor is missing") {
		t.Errorf("got %+v", out)
	}
	if csv := readFile(t, dir, "m.csv"); strings.Count(csv, "\n") != 4 || !strings.Contains(csv, "\n'=a(),15,") || !strings.Contains(readFile(t, dir, "m.svg"), "<svg") {
		t.Errorf("the table is\n%s", csv)
	}
	out = gpnb(t, dir, "predict", "m.gpnb", "--at", "at.csv", "--json")
	if p := decodeGroups(t, out); len(p[0].Predictions) != 0 || len(p[1].Predictions) != 2 || p[1].Predictions[0]["sd"] != g[1].Predictions[0]["sd"] || !strings.Contains(out.stderr, "1 row of x left out") {
		t.Errorf("got %+v", out)
	}
}

func TestGroupsThatLookLikeNumbersStayApart(t *testing.T) {
	for _, names := range [][]string{{"1.1", "1.10"}, {"007", "8"}, {"4295806720123456780", "4295806720123456781"}} {
		dir := folder(t, "d.csv", strings.ReplaceAll(sensorsCSV(3, names...), `"`, "")+"1,1,NA\n", "at.csv", "t,sensor\n1,"+names[1]+"\n")
		g := decodeGroups(t, gpnb(t, dir, "fit", "d.csv", "--by", "sensor", "-c", "se(l=1,sf=1)", "--at", "at.csv", "--json"))
		if len(g) != 2 || g[0].Group != names[0] || g[1].Group != names[1] || len(g[0].Predictions) != 0 || len(g[1].Predictions) != 1 {
			t.Errorf("%q: got %+v", names, g)
		}
	}
}

func TestEveryGroupIsPrinted(t *testing.T) {
	names := strings.Split("abcdefghijklmnopqrstuvwxyz012345\x1b", "")
	out := gpnb(t, folder(t, "d.csv", sensorsCSV(2, names...)), "fit", "d.csv", "--by", "sensor", "-c", "se(l=1,sf=1)")
	if strings.Count(out.stdout, "\n") != 1+len(names) || strings.Contains(out.stdout, "\x1b") {
		t.Errorf("got %+v", out)
	}
}

func TestPredictOpensAMixture(t *testing.T) {
	dir := t.TempDir()
	mix, err := gp.Mix(t.Context(), "se(l=1,sf=1)+noise(sn=0.01)", []int{0, 1, 2}, []int{0, 1, 0})
	if err != nil || mix.Save(filepath.Join(dir, "m.gpnb")) != nil {
		t.Fatal(err)
	}
	if p := decodeFit(t, dir, "predict", "m.gpnb", "--at", "1").Predictions; math.Abs(p[0]["mean"]-1) > 0.01 {
		t.Errorf("got %v", p)
	}
}

func TestFitReportsFoldsAndDegreesOfFreedom(t *testing.T) {
	var got struct {
		DF         float64
		Validation struct {
			N     int
			RMSE  float64
			Folds []struct{ N int }
		} `json:"cross_validation"`
	}
	out := gpnb(t, folder(t, "d.csv", sensorsCSV(21, "a")), "fit", "d.csv", "-x", "t", "-y", "y", "-c", "se(l=2,sf=1)+noise(sn=0.1)", "--likelihood", "student", "--folds", "3", "--json")
	if err := json.Unmarshal([]byte(out.stdout), &got); err != nil || got.DF < 2 || got.Validation.N != 21 || len(got.Validation.Folds) != 3 || got.Validation.Folds[2].N != 7 || !(got.Validation.RMSE < 0.4) {
		t.Errorf("got %+v", out)
	}
}

func TestManyFitsRefuseWrongUsage(t *testing.T) {
	dir := folder(t, "d.csv", sensorsCSV(3, "a", "b"))
	for args, want := range map[string]string{
		"fit d.csv --by sensor -y sensor":                   "holds the groups",
		"fit d.csv --by sensor --folds 3":                   "leave one out",
		"fit d.csv --folds 0":                               "at least 2",
		"fit d.csv --on slurm":                              "one fit is one task",
		"fit d.csv --by sensor --mem 1G":                    "--mem needs --on slurm",
		"fit d.csv --by sensor --on pbs":                    "choose from local, slurm",
		"fit d.csv --by sensor --on slurm --sbatch=--wait":  "leave out sbatch's --wait",
		"fit d.csv --by sensor --on slurm --sbatch=evil.sh": "not an option of sbatch",
		"work .": "missing --share",
	} {
		var stdout, stderr strings.Builder
		t.Chdir(dir)
		t.Setenv("SLURM_ARRAY_TASK_ID", "")
		if exit := dispatch(t.Context(), strings.Fields(args), &stdout, &stderr); exit != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("gpnb %s: exit %d and %q, want %q", args, exit, stderr.String(), want)
		}
	}
}

// The tests in slurm_test.go use the real thing, which cannot be made to fail in these ways.
func TestAClusterThatCannotBeUsedSaysWhy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	dir := folder(t, "d.csv", sensorsCSV(3, "a", "b"))
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	for _, c := range []struct{ sbatch, squeue, want string }{
		{"", "", "sbatch is not on the PATH"},
		{":", "echo 'squeue: error: Unable to contact slurm controller' >&2; exit 1", "squeue failed: Unable to contact"},
		{"echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1", ":", "ask for fewer than 2 jobs"},
	} {
		for name, script := range map[string]string{"sbatch": c.sbatch, "squeue": c.squeue, "scancel": ":"} {
			if script != "" {
				if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
					t.Fatal(err)
				}
			}
		}
		var stdout, stderr strings.Builder
		if exit := dispatch(t.Context(), strings.Fields("fit d.csv --by sensor --on slurm"), &stdout, &stderr); exit != exitFailure || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("exit %d and %q, want %q", exit, stderr.String(), c.want)
		}
	}
}
