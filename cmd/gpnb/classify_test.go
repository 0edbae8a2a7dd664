package main

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
)

type classified struct {
	Cov, Method, Likelihood string
	Predictions             []struct {
		Class       string
		Probability map[string]float64
		Mean        float64
	}
}

func TestFitTakesClassesAndCounts(t *testing.T) {
	dir := withFiles(t, map[string]string{"trees.csv": "x,n,tall,kind\n0,9,1,oak\n0.5,11,1,oak\n3,4,1,ash\n3.5,6,0,ash\n6,0,0,elm\n6.5,1,0,elm\n"})
	run := func(line string) (c classified) {
		t.Helper()
		got := gpnb(t, dir, strings.Fields(line+" --at 0.25 --json")...)
		if err := json.Unmarshal([]byte(got.stdout), &c); err != nil || len(c.Predictions) != 1 {
			t.Fatalf("%s: %+v", line, got)
		}
		return c
	}
	kinds := run("fit trees.csv -x x --save m.json")
	p := kinds.Predictions[0]
	if kinds.Likelihood != "softmax" || strings.Contains(kinds.Cov, "noise") || p.Class != "oak" || math.Abs(p.Probability["oak"]+p.Probability["ash"]+p.Probability["elm"]-1) > 1e-12 {
		t.Errorf("a text y gives %+v", kinds)
	}
	if again := run("predict m.json"); !reflect.DeepEqual(again.Predictions, kinds.Predictions) {
		t.Errorf("the saved model predicts %+v, not %+v", again.Predictions, kinds.Predictions)
	}
	if tall := run("fit trees.csv -x x -y tall --likelihood logit --method laplace"); tall.Method != "laplace" || tall.Predictions[0].Class != "1" {
		t.Errorf("numbers as labels give %+v", tall)
	}
	if counts := run("fit trees.csv -x x -y n --likelihood poisson"); strings.Contains(counts.Cov, "noise") || math.Abs(counts.Predictions[0].Mean-10) > 1.5 {
		t.Errorf("counts give %+v", counts)
	}
	for line, want := range map[string]outcome{
		"--likelihood poisson": {stderr: `column "kind" holds text`, exit: 1},
		"--likelihood normal":  {stderr: "choose from gaussian", exit: 2},
		"--errors n":           {stderr: "means nothing for classes", exit: 2},
		"-y n --per-class":     {stderr: "--likelihood softmax", exit: 2},
	} {
		if got := gpnb(t, dir, strings.Fields("fit trees.csv -x x "+line)...); got.exit != want.exit || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}
