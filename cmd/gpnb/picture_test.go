package main

import (
	"strings"
	"testing"
)

func TestFlagsChooseThePicture(t *testing.T) {
	dir := withFiles(t, map[string]string{"d.csv": "t,dose,id,y\n0,1,7,1\n1,2,7,2.4\n2,1,7,2.9\n3,3,7,4.9\n0,2,9,2\n1,1,9,2.2\n2,3,9,4.6\n3,1,9,4.1\n"})
	const fit = "fit d.csv -c iid[id]+noise --mean t+dose --best-fit --plot p.svg "
	if got := gpnb(t, dir, strings.Fields(fit+"--save m.gpnb")...); got.exit != 0 {
		t.Fatalf("%+v", got)
	}
	for line, want := range map[string]string{
		fit + "--along dose --hold t=2,id=9":                  "at t = 2, id = 9",
		fit + "--along t --average --level 0.5":               "50% interval",
		fit + "--panels id=9":                                 ">id 9<",
		fit + "--phase 2,0.5":                                 "phase, from t 0.5",
		"predict m.gpnb --plot p.svg --along id":              ">id<",
		"predict m.gpnb --plot p.svg --at d.csv --along dose": ">dose<",
	} {
		if got := gpnb(t, dir, strings.Fields(line)...); got.exit != 0 || !strings.Contains(readFile(t, dir, "p.svg"), want) {
			t.Errorf("%s does not draw %q: %+v", line, want, got)
		}
	}
	for line, want := range map[string]outcome{
		"fit d.csv --along t": {stderr: "add --plot", exit: 2},
		fit + "--hold t":      {stderr: "as in --hold dose=2", exit: 2},
		fit + "--phase soon":  {stderr: "a number above 0", exit: 2},
		fit + "--along y":     {stderr: `no column "y"`, exit: 1},
		fit + "--panels id=8": {stderr: `no row has id "8"`, exit: 1},
		"predict m.gpnb":      {stderr: "missing --at", exit: 2},
		"predict m.gpnb --plot p.svg --at d.csv --average": {stderr: "leave out --at", exit: 2},
	} {
		if got := gpnb(t, dir, strings.Fields(line)...); got.exit != want.exit || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s gives %+v, want %+v", line, got, want)
		}
	}
}
