package cov

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

func TestAProductHasOneFreeAmplitude(t *testing.T) {
	for source, want := range map[string][]string{
		"se[0]*periodic[0]":                     {"1.sf"},
		"se[0]*periodic[0]*rq[1]+noise":         {"1.sf", "2.sf"},
		"4*se[0]":                               {"0.sf"},
		"se[0](sf=2)*periodic[0]":               nil,
		"se[0]*(rq[0]+linear[0])":               {"1.sf"},
		"(rq[0]+linear[0])*se[0]":               {"2.sf"},
		"se[0]*(rq[0](sf=1)+linear[0])":         nil,
		"linear[0]*noise":                       {"1.sn"},
		"se[0]*periodic[0](sf~2)":               {"0.sf"},
		"se[0]*group[site]":                     {"0.sf"},
		"se[0]*changepoint[0](const,linear[0])": {"2.sf"},
		"group[site](w=0)*noise":                {"1.sn"},
		"se[0]*group[site](kappa=0)":            {"0.sf"},
		"se[0]*group[site](w=0,kappa=1)":        nil,
		"group[site]*noise":                     {"0.w[n]", "0.w[s]", "0.w[w]", "1.sn"},
		"group[site](kappa=0)*noise":            {"1.sn"},
		"brownian[0]":                           {"0.c"},
	} {
		c, _ := bound(t, source, 9)
		var pinned []string
		for _, p := range c.Params {
			if p.Pinned {
				pinned = append(pinned, p.String())
			}
		}
		if !slices.Equal(pinned, want) {
			t.Errorf("%s pins %q, want %q", source, pinned, want)
		}
	}
}

func TestTiesShareTheirClauses(t *testing.T) {
	c, _ := bound(t, "se[0](l=@a in [1,9])+rq[1](l=@a~3 in [2,20])", 9)
	if p := c.Params[2]; p.Key != "1.l" || p.Leader != 0 || c.Params[0].Value != 3 || p.Lo != 2 || p.Hi != 9 {
		t.Errorf("got %+v", p)
	}
}

var bindMistakes = []struct{ source, at, message string }{
	{"se[0](len=1)", "len", `se has no parameter "len"; it has l, sf`},
	{"se[0]+perodic", "perodic", "did you mean periodic?"},
	{"gaussianish", "gaussianish", "the terms are se, matern12"},
	{"matern[0](nu=1.5)", "nu=", "calls its smoothness smooth"},
	{"se[0](angle)", "angle", "turns two columns, but se reads 1"},
	{"se[0,1](l=2, angle=30)", "l=2", "the same at every angle"},
	{"periodic[0,1](angle)", "angle", "no parameter"},
	{"se[sphere(a,a),day](angle)", "angle", "two columns or one sphere"},
	{"se[sphere(a)]", "sphere", "a longitude and a latitude"},
	{"se[sphere(a,day)]", "day", "are the columns swapped?"},
	{"se[sphere(day,a)]", "day", "no longitude"},
	{"cosine[sphere(a,a)]", "sphere", "cannot read a sphere"},
	{"spherical[sphere(a,a),day]", "spherical", "more than three dimensions"},
	{"matern32[0](nu=1.5)", "nu=", "always a frequency"},
	{"se[0]*noise", "se", "no correlation between points, because noise is 0 for any two different rows; did you mean se[0]+noise?"},
	{"se", "se", `column "site" holds text`},
	{"se[4]", "4", "x has 4"},
	{`se["blod pressure"]`, `"blod`, `did you mean "blood pressure"?`},
	{"se[a,A]", "A]", "named twice"},
	{"se[0](1,2,3)", "3", "too many values"},
	{"se[0](1,l=2)", "l=2", "given twice"},
	{"periodic[0](nu=1,p=1)", "p=1", "nu (or p = 1/nu) is given twice"},
	{"se[0,1](l=[1,2,3])", "l=", "needs 2 values (for a; blood pressure) here, not 3"},
	{"se[0](sf=[1,2])", "sf", "needs one value"},
	{"se[0](l=0)", "0)", "above 0"},
	{"noise(sn=-1)", "-1", "cannot be negative"},
	{"se[0](l=30d)", "30d", `needs a date column, but "a" holds numbers`},
	{"periodic[day](nu=1y)", "1y", "write p=1y"},
	{"se[day](l=2020-01-01)", "2020", "plain number"},
	{"se[0](l~9 in [1,5])", "l~", "outside its range [1,5]"},
	{"se[0](l in [5,1])", "l in", "no room"},
	{"se[0](l prior cauchy(1))", "cauchy", "the priors are lognormal"},
	{"se[0](l prior gamma(1))", "gamma", "write gamma(shape, rate)"},
	{"se[0](l prior uniform(-2,-1))", "l prior", "no mass"},
	{"se[day](l prior lognormal(30d,1))", "30d", "needs a plain number"},
	{"poly[0](degree~2)", "degree", "never fitted"},
	{"brownian[0,1]", "brownian", "reads one column"},
	{"brownian[0](c=99)", "c=", "after the first x"},
	{"se[0](l=@a)+linear[0](c=@a)", "c=", "only one of them must be positive"},
	{"se[0,1](ard,l=@a)+rq[0,1](l=@a,sf)", "l=@a,sf", "ties 1 values to 2"},
	{`group[site](levels=["n","s"])`, "levels", `holds "w"`},
	{strings.Repeat("const+", MaxTerms) + "noise", "noise", "at most 100 terms"},
}

func TestBindMistakes(t *testing.T) {
	columns, x := testData(9, 1)
	for _, c := range bindMistakes {
		_, err := Bind(c.source, columns, x, nil)
		e, ok := errors.AsType[*dsl.Error](err)
		if !ok || e.Offset != strings.Index(c.source, c.at) || !strings.Contains(e.Message, c.message) {
			t.Errorf("%s: got %v, want %q at %q", c.source, err, c.message, c.at)
		}
	}
}
