package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// In each group y is 1 + 2 log(dose), plus 3 under the placebo, give or take 0.1.
const trialCSV = `t,dose,trt,y,site
1,1,drug,1.1,a
2,1,drug,0.9,a
3,10,drug,5.7052,a
4,10,drug,5.5052,a
5,1,placebo,4.1,a
6,1,placebo,3.9,a
7,10,placebo,8.7052,a
8,10,placebo,8.5052,a
`

func TestAMeanReadsItsOwnColumns(t *testing.T) {
	dir := folder(t, "trial.csv", trialCSV, "at.csv", "trt,dose,t\nplacebo,100,4.5\n")
	const mean = "log(dose) + trt"
	for _, more := range [][]string{{"--save", "m.gpnb"}, {"--by", "site"}} {
		args := append([]string{"fit", "trial.csv", "-x", "t", "-y", "y", "-c", "se(l=[1],sf=1e-6)+noise(0.1)", "--mean", mean, "--json"}, more...)
		out := gpnb(t, dir, args...)
		var got struct {
			Mean         string
			Coefficients []coefficientJSON
		}
		if err := json.Unmarshal([]byte(out.stdout), &got); err != nil || got.Mean != mean || len(got.Coefficients) != 3 {
			t.Fatalf("%q: %v: %+v", args, err, out)
		}
		c := got.Coefficients[2]
		if c.Name != "trt[placebo]" || math.Abs(c.Estimate-3) > 1e-4 || math.Abs(c.SD-0.1/math.Sqrt2) > 1e-5 || math.Abs(c.Upper-3-1.96*c.SD) > 1e-4 {
			t.Errorf("%q gives %+v", more, c)
		}
	}
	for _, at := range []string{"at.csv", "4.5,100,placebo"} {
		if p := decodeFit(t, dir, "predict", "m.gpnb", "--at", at).Predictions; math.Abs(p[0]["mean"]-4-2*math.Log(100)) > 1e-3 {
			t.Errorf("at %s the prediction is %v", at, p)
		}
	}
}

func TestMistakesInAMean(t *testing.T) {
	dir := folder(t, "trial.csv", trialCSV)
	for mean, want := range map[string]string{
		"dsoe + trt":  `did you mean "dose"`,
		"lienar":      "centre, zero",
		"I(dose^2)":   "needs no I()",
		"(trt==drug)": "trt[drug]",
		"dose +":      "the formula ends",
		"dose + y":    "both x and y",
		"log(dose-1)": `trial.csv, row 2, column "dose"`,
	} {
		if out := gpnb(t, dir, "fit", "trial.csv", "-x", "t", "-y", "y", "--mean", mean); out.exit == 0 || !strings.Contains(out.stderr, want) {
			t.Errorf("%s gives %+v, want %q", mean, out, want)
		}
	}
}

func TestAColumnThatIsNotReadCostsNoRows(t *testing.T) {
	dir := folder(t, "gaps.csv", "t,weight,y\n1,70,1.1\n2,,1.9\n3,71,3.2\n4,69,3.9\n")
	out := gpnb(t, dir, "fit", "gaps.csv", "-c", "se[t]+noise", "--best-fit", "--at", "2.5")
	if out.exit != 0 || !strings.Contains(out.stdout, "for 4 rows") {
		t.Errorf("%+v", out)
	}
}

func TestAColumnThatIsNotReadIsNotSaved(t *testing.T) {
	dir := folder(t, "trial.csv", "name,t,number,y\nAnon1,1,770011,1.1\nAnon2,2,770022,1.9\nAnon3,3,770033,3.2\nAnon4,4,770044,3.9\n", "at.csv", "t\n2.5\n")
	for _, mean := range []string{"centre", "Constant", "t"} {
		decodeFit(t, dir, "fit", "trial.csv", "-c", "se[t]+noise", "--mean", mean, "--best-fit", "--save", "m.gpnb")
		saved, err := os.ReadFile(filepath.Join(dir, "m.gpnb"))
		if err != nil || strings.Contains(string(saved), "Anon") || strings.Contains(string(saved), `"number"`) {
			t.Errorf("with the mean %s, the file is %s: %v", mean, saved, err)
		}
		if p := decodeFit(t, dir, "predict", "m.gpnb", "--at", "at.csv").Predictions; math.Abs(p[0]["mean"]-2.5) > 0.2 {
			t.Errorf("with the mean %s, the prediction is %v", mean, p)
		}
	}
}

func TestALinearMeanReadsTheColumnsThatNoTermNames(t *testing.T) {
	dir := folder(t, "plane.csv", "a,b,y\n1,0,1\n2,1,12\n3,0,3\n4,1,14\n5,2,25\n")
	p := decodeFit(t, dir, "fit", "plane.csv", "-c", "se[a](1,1e-3)+noise(0.01)", "--mean", "linear", "--at", "2,3").Predictions
	if len(p) != 1 || math.Abs(p[0]["mean"]-32) > 0.01 {
		t.Errorf("the prediction is %v, want 32", p)
	}
}
