package main

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"
)

var responseFiles = map[string]string{
	"flux.csv":  "day,flux\n0,.11\n2,.09\n4,.14\n6,2.1\n8,19\n10,46\n12,31\n14,14\n18,3.2\n22,.9\n26,.31\n30,.16\n36,.12\n42,.1\n",
	"dose.csv":  "dose,dead,n\n0,0,200\n1,2,200\n2,2,5\n3,52,200\n4,2,5\n5,178,200\n6,198,200\n7,200,200\n",
	"sites.csv": "site,mean,y\n=a,1,1\n=a,2,2.1\n=a,3,2.9\nb,1,5\nb,2,4.2\nb,3,2.8\n",
	"at.csv":    "day\n33\n",
}

type responseJSON struct {
	Transform   string
	Parameters  map[string]any
	Warnings    []string
	Predictions []struct{ Mean, Median, Lower, Upper float64 }
}

func responseOf(t *testing.T, dir string, args ...string) (r responseJSON) {
	t.Helper()
	got := gpnb(t, dir, append(args, "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &r); err != nil {
		t.Fatalf("%q gives %+v", args, got)
	}
	return r
}

func TestATransformIsSavedAndWrittenAtALevel(t *testing.T) {
	dir := withFiles(t, responseFiles)
	r := responseOf(t, dir, "fit", "flux.csv", "--transform", "boxcox", "--at", "33", "--level", "0.5", "--save", "m.gpnb", "-o", "fit.csv")
	p := r.Predictions[0]
	if r.Transform != "boxcox" || r.Parameters["warp.lambda"] == nil || math.Abs(p.Median-0.138) > 0.01 || p.Upper > 0.25 {
		t.Errorf("the fit is %+v", r)
	}
	gpnb(t, dir, "predict", "m.gpnb", "--at", "at.csv", "--level", "0.5", "-o", "predict.csv")
	written := readFile(t, dir, "fit.csv")
	if !strings.HasPrefix(written, "day,mean,median,sd,lower,upper\n33,") || written != readFile(t, dir, "predict.csv") ||
		!strings.HasSuffix(written, strconv.FormatFloat(p.Upper, 'g', -1, 64)+"\n") {
		t.Errorf("fit wrote %q, and predict %q", written, readFile(t, dir, "predict.csv"))
	}
}

func TestTrialsAreNeitherXNorY(t *testing.T) {
	r := responseOf(t, withFiles(t, responseFiles), "fit", "dose.csv", "--likelihood", "binomial", "--trials", "n", "--at", "0,3,7")
	for i, want := range []float64{0.002, 0.26, 0.997} {
		if p := r.Predictions[i]; math.Abs(p.Mean-want) > 0.02 || p.Lower <= 0 || p.Upper >= 1 {
			t.Errorf("a probability is %+v, want about %g", p, want)
		}
	}
}

func TestThePredictionsOfGroupsAreWrittenAsText(t *testing.T) {
	dir := withFiles(t, responseFiles)
	gpnb(t, dir, "fit", "sites.csv", "--by", "site", "--at", "2", "-o", "out.csv")
	if got := readFile(t, dir, "out.csv"); !strings.HasPrefix(got, `site,"mean (x)",mean,median,sd,lower,upper`+"\n'=a,2,") {
		t.Errorf("the file is %q", got)
	}
}

func TestValuesAreReadAsTheFlagsSay(t *testing.T) {
	dir := withFiles(t, responseFiles)
	want := responseOf(t, dir, "fit", "flux.csv", "--transform", "log", "--at", "7.5,1000.25", "--save", "m.gpnb").Predictions
	got := responseOf(t, dir, "predict", "m.gpnb", "--decimal", ",", "--at", "7,5;1.000,25").Predictions
	if len(got) != 2 || got[0] != want[0] || got[1] != want[1] {
		t.Errorf("got %v, want %v", got, want)
	}
	doubted := responseOf(t, dir, "predict", "m.gpnb", "--decimal", ",", "--at", "7,5")
	if len(doubted.Predictions) != 2 || !strings.Contains(doubted.Warnings[0], "semicolon") {
		t.Errorf("got %+v", doubted)
	}
}

func TestResponsesAreAdvisedInFlags(t *testing.T) {
	dir := withFiles(t, responseFiles)
	gpnb(t, dir, "fit", "flux.csv", "--save", "m.gpnb")
	for command, want := range map[string]string{
		"fit flux.csv":                                       "--transform log",
		"predict m.gpnb --at 33":                             "--transform log",
		"fit dose.csv --likelihood binomial -x dose":         "give --trials",
		"fit dose.csv --trials n":                            "--likelihood binomial",
		"fit dose.csv --likelihood binomial --trials dead":   `row 2, column "n"`,
		"fit dose.csv -y dead --transform log":               `row 2, column "dead"`,
		"fit flux.csv --at 1 --level 95":                     "--level 95: give a probability",
		"fit flux.csv -o out.csv":                            "needs --at",
		"fit flux.csv --at 1 -o flux.csv":                    "is the input",
		"predict m.gpnb --at at.csv -o at.csv":               "is the input",
		"predict m.gpnb --at 1 -o out.xlsx":                  "must end in .csv",
		"predict m.gpnb --at 1,-1 --missing -1":              "stands for a missing value",
		"fit dose.csv --likelihood binomial -y n --trials n": "both y and",
	} {
		got := gpnb(t, dir, strings.Fields(command)...)
		if text := got.stdout + got.stderr; !strings.Contains(text, want) || strings.Contains(text, "gp.") {
			t.Errorf("%s gives %q, want %q", command, text, want)
		}
	}
	const message = `try gp.Mean("a + b"), gp.By("a", "b"), gp.Inducing(40) or gp.Thorough(); give gp.Sep or --sep`
	if got, want := withFlags(message), `try --mean "a + b", --fold-by a,b, --inducing 40 or --thorough; give gp.Sep or --sep`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
