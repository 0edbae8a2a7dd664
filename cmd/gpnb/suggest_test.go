package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	const head = "by;Heat;layers;solvent;yield;purity\n"
	dir := withFiles(t, map[string]string{
		"empty.csv":  "",
		"header.csv": head,
		"lab.csv":    head + "A;20;1;water;3,5;0,99\nB;20;2;water;;\nA;95;1;ethanol;8,25;0,7\n",
		"slip.csv":   head + "A;20;1;water;3,5;0,99\nB;20;2;etanol;;\n",
	})
	suggest := func(args ...string) outcome {
		return gpnb(t, dir, append([]string{"suggest"}, append(args,
			"--space", "heat in [20,80], layers in 1..2, solvent in {water, ethanol}", "--goals", "max yield, purity >= 0.9")...)...)
	}
	for _, name := range []string{"empty.csv", "header.csv", "lab.csv"} {
		got := suggest(name, "-n", "3", "--json", "-o", "next.csv")
		var out struct {
			Suggestions []struct {
				Heat    float64
				Layers  int
				Solvent string
			}
		}
		if err := json.Unmarshal([]byte(got.stdout), &out); err != nil || len(out.Suggestions) != 3 {
			t.Fatalf("%s: %+v, %v", name, got, err)
		}
		for _, s := range out.Suggestions {
			if s.Heat < 20 || s.Heat > 80 || s.Layers < 1 || s.Layers > 2 || s.Solvent != "water" && s.Solvent != "ethanol" {
				t.Errorf("%s: %+v is outside the space", name, s)
			}
		}
		if name == "lab.csv" && !strings.Contains(got.stderr, `lab.csv, row 4, column "Heat"`) {
			t.Errorf("the heat of 95 gets the warnings %q", got.stderr)
		}
	}
	if got := suggest("lab.csv", "-n", "3"); got.stdout != readFile(t, dir, "next.csv") || !strings.HasPrefix(got.stdout, "heat,layers,solvent\n") {
		t.Errorf("the same sheet now gives %+v", got)
	}
	if got := suggest("slip.csv"); got.exit != exitFailure || !strings.Contains(got.stderr, `row 3, column "solvent": no choice "etanol"`) {
		t.Errorf("%+v", got)
	}
	if got := suggest("lab.csv", "-o", "lab.csv"); got.exit != exitUsage {
		t.Errorf("%+v", got)
	}
}

func TestSuggestReadsAChemistsSheet(t *testing.T) {
	dir := withFiles(t, map[string]string{
		"lab.csv": "run,heat,metal,yield\n1,30,NA,4\n2,40,K,failed\n3,95,k,6\n4,99,Na,7\n5,50,K,5\n6,,,\n7,,,\n",
	})
	got := gpnb(t, dir, "suggest", "lab.csv", "--space", "heat in [20,80], metal in {Na, K}", "--goals", "max yield")
	for _, want := range []string{"1 of 5 evaluations failed", `row 4, column "heat"`, `row 5, column "heat"`} {
		if !strings.Contains(got.stderr, want) {
			t.Errorf("no %q in %+v", want, got)
		}
	}
	if got.exit != 0 || strings.Count(got.stderr, "warning:") != 2 {
		t.Errorf("%+v", got)
	}
}

func TestSuggestWithAnInputAsAGoal(t *testing.T) {
	dir := withFiles(t, map[string]string{
		"mixes.csv": "cement,slag,strength\n100,0,11\n150,200,25\n200,50,22\n250,250,37\n300,100,35\n350,0,36\n400,150,47\n120,300,26\n",
	})
	args := []string{"suggest", "mixes.csv", "-n", "3", "--space", "cement in [100,500], slag in [0,300]",
		"--goals", "max strength, min cement, cement + slag <= 500"}
	got := gpnb(t, dir, append(args, "-o", "next.csv")...)
	if !strings.HasPrefix(got.stdout, "the front has") || !strings.Contains(got.stdout, "95% intervals") {
		t.Errorf("%+v", got)
	}
	if next := readFile(t, dir, "next.csv"); !regexp.MustCompile(`^cement,slag\n(\d+,\d+\n){3}$`).MatchString(next) {
		t.Errorf("the file has\n%s", next)
	}
	var out struct{ Suggestions, Expected, Front []map[string]float64 }
	got = gpnb(t, dir, append(args, "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &out); err != nil || len(out.Expected) != 3 || len(out.Front) < 3 {
		t.Fatalf("%+v, %v", got, err)
	}
	for i, s := range out.Suggestions {
		e, want := out.Expected[i], s["cement"]/10+s["slag"]/20
		if s["cement"]+s["slag"] > 500 || e["cement"] != s["cement"] || e["strength lower"] > want+2 || e["strength upper"] < want-2 {
			t.Errorf("%v expects %v", s, e)
		}
	}
}
