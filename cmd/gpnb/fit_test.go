package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

const toyCSV = "x,y\n-1.5,-1.65\n-1,-1.1\n-0.75,-0.33\n-0.4,0.22\n-0.25,0.55\n0,0.88\n"

type fitted struct {
	Cov, Method  string
	N            int
	LogEvidence  float64 `json:"log_evidence"`
	EvidenceKind string  `json:"evidence_kind"`
	Parameters   map[string]any
	Evaluations  int
	Warnings     []string
	Predictions  []map[string]float64
}

// folder returns a new folder that holds the given names and contents.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func decodeFit(t *testing.T, dir string, args ...string) (f fitted) {
	t.Helper()
	out := gpnb(t, dir, append(args, "--json")...)
	if err := json.Unmarshal([]byte(out.stdout), &f); err != nil || out.exit != 0 {
		t.Fatalf("%q: %v: %+v", args, err, out)
	}
	return f
}

func TestFitSaveAndPredict(t *testing.T) {
	dir := folder(t, "toy.csv", toyCSV, "at.csv", "note,X\nfirst,0.2\nsecond,-1\n")
	f := decodeFit(t, dir, "fit", "toy.csv", "-c", "se+noise(sn=0.3)", "--best-fit", "--at", "0.2,-1", "--save", "m.gpnb", "--plot", "m.png")
	if f.N != 6 || f.Method != "exact" || f.EvidenceKind != "exact" || f.Evaluations == 0 || f.Warnings == nil || f.Parameters["1.sn"] != 0.3 ||
		math.Abs(f.LogEvidence+4.2097765) > 1e-6 || math.Abs(f.Predictions[0]["mean"]-0.9524) > 1e-4 || math.Abs(f.Predictions[0]["latent_sd"]-0.3421) > 1e-4 {
		t.Errorf("got %+v", f)
	}
	if p := decodeFit(t, dir, "predict", "m.gpnb", "--at", "at.csv").Predictions; len(p) != 2 || p[1]["upper"] != f.Predictions[1]["upper"] {
		t.Errorf("the saved model predicts %v, not %v", p, f.Predictions)
	}
	if again := decodeFit(t, dir, "fit", "toy.csv", "-c", f.Cov); again.LogEvidence != f.LogEvidence {
		t.Errorf("%s gives %v", f.Cov, again.LogEvidence)
	}
	picture, _ := os.ReadFile(filepath.Join(dir, "m.png"))
	if _, err := png.Decode(bytes.NewReader(picture)); err != nil {
		t.Error(err)
	}
}

func TestFitAveragesOverTheParameters(t *testing.T) {
	dir := folder(t, "toy.csv", toyCSV)
	args := []string{"fit", "toy.csv", "-c", "se+noise(sn=0.3)", "--at", "0.2"}
	usual, best := decodeFit(t, dir, append(args, "--save", "m.gpnb")...), decodeFit(t, dir, append(args, "--best-fit")...)
	sd := usual.Predictions[0]["sd"]
	if usual.Cov != best.Cov || usual.LogEvidence != best.LogEvidence || sd < 1.1*best.Predictions[0]["sd"] {
		t.Errorf("the default gives %+v, and the best fit %+v", usual, best)
	}
	if p := decodeFit(t, dir, "predict", "m.gpnb", "--at", "0.2").Predictions; p[0]["sd"] != sd {
		t.Errorf("the saved model predicts %v, not %v", p, usual.Predictions)
	}
	if out := gpnb(t, dir, append(args, "--best-fit", "--bayes")...); out.exit != 2 || !strings.Contains(out.stderr, "--best-fit predicts") {
		t.Errorf("got %+v", out)
	}
}

func TestFitTakesInducingPoints(t *testing.T) {
	dir := folder(t, "toy.csv", toyCSV, "z.csv", "x\n-1\n-0.2\n")
	evidence := func(more ...string) float64 {
		return decodeFit(t, dir, append([]string{"fit", "toy.csv", "-c", "se(l=1,sf=1)+noise(sn=0.3)"}, more...)...).LogEvidence
	}
	if two, all, exact := evidence("--inducing", "z.csv"), evidence("--inducing", "6"), evidence(); two > exact-0.1 || math.Abs(all-exact) > 1e-6 {
		t.Errorf("two points give %g and all six %g; the evidence is %g", two, all, exact)
	}
}

func TestFitChoosesColumns(t *testing.T) {
	dir := folder(t, "d.csv", "a,b,sd,y\n0,1,0.1,2\n1,0,0.2,1\n2,2,0.1,NA\n3,1,0.3,0\n4,5,0.1,3\n")
	f := decodeFit(t, dir, "fit", "d.csv", "--errors", "SD", "--at", "1,1,2,2")
	if lengths, _ := f.Parameters["0.l"].([]any); len(lengths) != 2 || f.N != 4 || len(f.Predictions) != 2 || !strings.Contains(f.Warnings[0], "1 row dropped") {
		t.Errorf("got %+v", f)
	}
	out := gpnb(t, dir, "fit", "d.csv", "-x", "y", "-y", "a", "--mean", "zero")
	if !strings.Contains(out.stdout, "4 rows of a") || strings.Contains(out.stdout, "warning") || !strings.Contains(out.stderr, "warning: 1 row dropped") {
		t.Errorf("got %+v", out)
	}
}

func TestFitTakesDates(t *testing.T) {
	dir := folder(t, "d.csv", "day,y\n01/02/2020,1\n01/08/2020,3\n01/02/2021,1.1\n01/08/2021,2.9\n")
	if out := gpnb(t, dir, "fit", "d.csv"); out.exit != 1 || !strings.Contains(out.stderr, "--dates dmy") {
		t.Errorf("got %+v", out)
	}
	f := decodeFit(t, dir, "fit", "d.csv", "--dates", "dmy", "-c", "periodic(p=1y,l=1,sf=1)+noise(sn=0.1)", "--at", "2030-02-01,01/08/2030")
	if math.Abs(f.Predictions[0]["mean"]-1.05) > 0.05 || math.Abs(f.Predictions[1]["mean"]-2.95) > 0.05 {
		t.Errorf("got %+v", f)
	}
}

// Package table tests every form for its values; these follow a few through to the fit.
func TestSavedFormsGiveTheCleanEvidence(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte(toyCSV))
	_ = z.Close()
	wide := []byte{0xff, 0xfe}
	for _, u := range utf16.Encode([]rune(strings.ReplaceAll(toyCSV, ",", "\t"))) {
		wide = append(wide, byte(u), byte(u>>8))
	}
	forms := []string{
		"clean.csv", toyCSV, "zipped.csv.gz", zipped.String(), "wide.txt", string(wide),
		"german.csv", "\ufeffMessung 3\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "-", "−", "\n", "\r\n").Replace(toyCSV),
		"bare.txt", strings.ReplaceAll(toyCSV[4:], ",", "   "),
		"r.csv", "\"\",\"x\",\"y\"\n\"1\",-1.5,-1.65\n\"2\",-1,-1.1\n\"3\",-0.75,-0.33\n\"4\",-0.4,0.22\n\"5\",-0.25,0.55\n\"6\",0,0.88\n\"7\",1,NA\n",
		"lines.jsonl", `{"x":` + strings.NewReplacer(",", `,"y":`, "\n", "}\n{\"x\":").Replace(strings.TrimSpace(toyCSV[4:])) + "}\n",
	}
	dir := folder(t, forms...)
	for i := 0; i < len(forms); i += 2 {
		if f := decodeFit(t, dir, "fit", forms[i]); math.Abs(f.LogEvidence+2.505282) > 1e-6 {
			t.Errorf("%s gives %+v", forms[i], f)
		}
	}
	piped := gpnbCommand(t, dir, "fit", "-")
	piped.Stdin = strings.NewReader(toyCSV)
	if out, err := piped.Output(); err != nil || !strings.Contains(string(out), "log evidence -2.505") {
		t.Errorf("from stdin: %s, %v", out, err)
	}
}

func TestFitMistakes(t *testing.T) {
	dir := folder(t, "toy.csv", toyCSV, "stray.csv", strings.Replace(toyCSV, "0.22", "n/a?", 1), "inf.csv", strings.Replace(toyCSV, "-0.4", "Inf", 1), "one.csv", "y\n1\n2\n")
	for _, c := range []struct {
		args, message string
		exit          int
	}{
		{"fit", "missing DATA", 2},
		{"fit toy.csv --mean cubic", "choose from centre", 2},
		{"fit toy.csv --save toy.csv", "is the input", 2},
		{"fit toy.csv --plot a.txt", "must end in .png", 2},
		{"fit toy.csv --plot a.png --save ./a.png", "two outputs", 2},
		{"fit toy.csv -x y -y y", "both x and y", 2},
		{"predict m.gpnb", "missing --at", 2},
		{"fit toy.csv -c se(len=1)", `no parameter "len"`, 1},
		{"fit toy.csv -y z", `"z"`, 1},
		{"fit toy.csv --at nowhere.csv", "nowhere.csv", 1},
		{"fit stray.csv", `stray.csv, row 5, column "y": "n/a?" is not a number`, 1},
		{"fit inf.csv", `inf.csv, row 5, column "x"`, 1},
		{"fit one.csv", "a column for x and another for y", 1},
		{"predict toy.csv --at 1", "not a saved gpnb model", 1},
	} {
		if out := gpnb(t, dir, strings.Fields(c.args)...); out.exit != c.exit || !strings.Contains(out.stderr, c.message) || out.stdout != "" {
			t.Errorf("%s: got %+v, want exit %d and %q", c.args, out, c.exit, c.message)
		}
	}
}
