package grammar

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

func input(name string, lo, hi float64) Input {
	return Input{Name: name, Selector: dsl.Column{Name: name}, Distinct: 100, Lo: lo, Hi: hi, Inner: [2]float64{lo + (hi-lo)/20, hi - (hi-lo)/20}}
}

func newGrammar(inputs ...Input) *Grammar {
	return &Grammar{Inputs: inputs, Bases: Bases(), MaxParams: 40}
}

// parse reads a form, with its values and with sf or sn as its size. Terms read column 0 unless they number others.
func parse(source string) Form {
	tree, err := dsl.Parse(source)
	if err != nil {
		panic(err)
	}
	return fromSyntax(tree)
}

func fromSyntax(e dsl.Expr) (f Form) {
	switch e := e.(type) {
	case *dsl.Sum:
		for _, summand := range e.Summands {
			f = append(f, fromSyntax(summand)...)
		}
	case *dsl.Product:
		f = Form{nil}
		for _, factor := range e.Factors {
			f[0] = append(f[0], fromSyntax(factor)[0]...)
		}
	case *dsl.Term:
		t := Term{Kind: e.Name, Values: map[string][]float64{}, Size: 1}
		for _, c := range e.Columns {
			t.Columns = append(t.Columns, c.Index)
		}
		if t.Columns == nil && t.family() != noise && t.family() != constant {
			t.Columns = []int{0}
		}
		for _, part := range e.Parts {
			t.Sides = append(t.Sides, fromSyntax(part))
		}
		for _, a := range e.Args {
			for _, item := range a.Fixed.Items {
				t.Values[a.Name] = append(t.Values[a.Name], item.Float())
			}
			if a.Name == "sf" || a.Name == "sn" {
				t.Size = t.Values[a.Name][0]
			}
		}
		f = Form{{t}}
	}
	return f
}

// fitted gives every term sound values.
func fitted(f Form) Form {
	return f.Map(func(index int, t Term) Term {
		t.Size, t.Values = float64(1+index%2), map[string][]float64{"l": slices.Repeat([]float64{1}, len(t.Columns)), "nu": {1}, "at": {5}}
		return t
	})
}

func TestEquivalentFormsPrintAlike(t *testing.T) {
	g := newGrammar(input("x", 0, 10))
	for want, spellings := range map[string][]string{
		"linear+se*periodic+noise":                    {"noise+periodic*se+linear", "se*periodic+linear+noise"},
		"changepoint(linear+se,const)+noise":          {"noise+changepoint(se+linear,const)"},
		"changepoint(const,linear+se)+noise":          {"changepoint(const,se+linear)+noise"},
		"changepoint(se,se)+changepoint(noise,noise)": {"changepoint(noise,noise)+changepoint(se,se)"},
		"changepoint(se,rq)+changepoint(rq,se)+noise": {"changepoint(rq,se)+changepoint(se,rq)+noise"},
		"linear*matern32*periodic+se+se*cosine+noise": {"cosine*se+se+periodic*matern32*linear+noise"},
	} {
		for _, spelling := range spellings {
			if got := g.String(parse(spelling).canonical()); got != want {
				t.Errorf("%s became %s, want %s", spelling, got, want)
			}
		}
	}
	for _, source := range []string{"se*se+noise", "const*se+noise", "linear+linear+noise", "changepoint(const+const,se)+noise", "linear*noise"} {
		if g.allows(parse(source).canonical()) {
			t.Errorf("%s is allowed", source)
		}
	}
}

func TestRandomWalksStayInTheLanguage(t *testing.T) {
	site := input("site", 0, 2)
	site.Levels, site.Distinct = 3, 3
	g := newGrammar(input("t", 0, 10), input("blood pressure", 0, 10), site)
	columns := []cov.Column{{Name: "t"}, {Name: "blood pressure"}, {Name: "site", Levels: []string{"a", "b", "c"}}}
	x := cov.Points{{0, 1, 2}, {0, 1, 2}, {0, 1, 2}}
	random, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 40 {
		f := Noise()
		for range 8 {
			before := g.String(f)
			next := g.neighbours(f, []int{0, 1, 2}, stages[random.IntN(len(stages))]...)
			if g.String(f) != before {
				t.Fatalf("a move changed its parent from %s to %s", before, g.String(f))
			}
			if next == nil {
				continue
			}
			f = fitted(next[random.IntN(len(next))])
			c, err := cov.Bind(g.String(f), columns, x, nil)
			if err != nil {
				t.Fatal(err)
			}
			free := slices.DeleteFunc(slices.Clone(c.Params), func(p cov.Param) bool { return p.Fixed })
			if len(free) != g.Params(f) || !f[len(f)-1].white() {
				t.Fatalf("%s has %d parameters, counted as %d, and must end in noise", g.String(f), len(free), g.Params(f))
			}
			for i, term := range f.Terms() {
				if seen[term.Kind] = true; c.Terms[i].Kind.Name != term.Kind {
					t.Fatalf("term %d of %s is listed as %s", i, g.String(f), term.Kind)
				}
			}
		}
	}
	if len(seen) != len(kinds) {
		t.Errorf("the walks met only %v", seen)
	}
}

func TestSentences(t *testing.T) {
	dates, hours, site := input("date", 18262, 19358), input("time", 18262, 18265), input("site", 0, 2)
	dates.Time, hours.Time, site.Levels = true, true, 3
	for _, c := range []struct {
		inputs       []Input
		source, want string
	}{
		{[]Input{input("Year", 1958, 2002)}, "se(l=141)*periodic(nu=1.0004,l=1.5)", "a cycle of 1.00 years whose shape drifts over about 140 years"},
		{[]Input{input("year", 1958, 2002)}, "se(l=65)*periodic(nu=1,l=2)", "a cycle of 1.00 years whose level and shape drift over about 65 years"},
		{[]Input{input("year", 1958, 2002)}, "se(l=53.4)+rq(l=4,alpha=0.00125)+noise(sn=0.19627)",
			"a smooth trend that bends over about 53 years; variation on many scales, the shortest about 0.20 years; noise of sd 0.196"},
		{[]Input{dates}, "periodic(nu=1/y,l=1)+cosine(nu=1/w)+matern12(l=3h)", "a cycle of 1.00 years; a cycle of 7.00 days; jagged variation over about 3.0 hours"},
		{[]Input{dates}, "changepoint(const,const,at=2021-03-01,width=1)", "a step at 2021-03-01"},
		{[]Input{hours}, "changepoint(noise(sn=1),noise(sn=20),at=2020-01-02T06:30:00,width=1)", "a gradual change around 2020-01-02 06:30 from noise of sd 1.00 to noise of sd 20.0"},
		{[]Input{input("t", 1.7e9, 1.7e9+1000)}, "changepoint(linear+const,matern32(l=9),at=1700000400.4,width=1)",
			"a change at t = 1700000400 from (a straight line in t, plus a constant level) to rough variation over about 9.0 in t"},
		{[]Input{input("x", 0, 1e-6)}, "linear(c=-1)*periodic(nu=3e7,l=1)", "a cycle of 3.33e-8 in x, growing steadily with x"},
		{[]Input{input("a", 0, 9), input("b", 0, 9), site}, "linear*linear[1]+linear*linear+se[0,1](l=[2,31])*group[2]+group[2]",
			"an interaction of a and b; a parabola in a; smooth variation over about 2.0 in a and 31 in b, differing by site; a level for each site"},
	} {
		if got := strings.Join(newGrammar(c.inputs...).Sentences(parse(c.source)), "; "); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestTermsMustDoWhatTheirNamesSay(t *testing.T) {
	g := newGrammar(input("x", 0, 10))
	for source, want := range map[string]bool{
		"se(l=2)*periodic(nu=1)+noise":                             true,
		"se(l=0.2)*periodic(nu=1)+noise":                           false,
		"changepoint(noise(sn=1),noise(sn=1.1),at=5)":              false,
		"periodic(nu=0.15)+noise":                                  false,
		"se(sf=0.001)+noise":                                       false,
		"changepoint(const(sf=0.001),se,at=5)+noise":               true,
		"changepoint(const,se,at=9.9)+noise":                       false,
		"changepoint(const,periodic(nu=0.1),at=5)+noise(sn=0.001)": false,
	} {
		if g.sound(parse(source)) != want {
			t.Errorf("%s: sound is not %v", source, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	for source, want := range map[string]int{
		"linear*linear+linear*periodic+se": 0, "linear*se": 1, "linear*linear[1]": 2, "changepoint(linear*se,changepoint(se,const))": 3,
	} {
		if got := parse(source).places(); got != want {
			t.Errorf("%s has %d places, want %d", source, got, want)
		}
	}
}

func TestACycleIsChargedForTheFrequenciesTried(t *testing.T) {
	g := newGrammar(input("x", 0, 10))
	for _, c := range []struct {
		gain    float64 // over noise, in units of log n; BIC alone asks for 1.5
		listed  int
		doubted bool
	}{{1, 1, false}, {2, 1, true}, {3, 2, false}} {
		fr := NewFrontier(g, 100, 0)
		fr.Record(Fitted{Form: fitted(Noise())})
		fr.Record(Fitted{Form: parse("periodic(nu=1)+noise"), LogEvidence: c.gain * math.Log(100)})
		if _, doubted := fr.Doubted(); len(fr.Ranked()) != c.listed || doubted != c.doubted {
			t.Errorf("a gain of %g lists %d, and doubted is %v", c.gain, len(fr.Ranked()), doubted)
		}
	}
}

func TestTheFrontierFindsATargetAndProposesNothingTwice(t *testing.T) {
	g := newGrammar(input("x", 0, 10))
	fit := func(f Form) Fitted {
		evidence := 0.0
		for _, part := range []string{"+linear+", "+matern32*periodic+", "*periodic+", "+changepoint(noise,noise)"} {
			if strings.Contains("+"+g.String(f), part) {
				evidence += 100
			}
		}
		return Fitted{Form: fitted(f), LogEvidence: evidence, Focus: []int{0}}
	}
	fr, seen := NewFrontier(g, 100, 2), map[string]bool{}
	fr.Record(fit(Noise()))
	for round, more := fr.Next(); more; round, more = fr.Next() {
		for _, f := range round.Sprout {
			if seen[g.String(f)] {
				t.Fatalf("%s came twice", g.String(f))
			}
			seen[g.String(f)] = true
		}
		for _, f := range slices.Concat(round.Refine, round.Sprout) {
			fr.Record(fit(f))
		}
	}
	if got := g.String(fr.Ranked()[0].Form); got != "linear+matern32*periodic+changepoint(noise,noise)" {
		t.Errorf("it ended at %s", got)
	}
}

func TestTheBasesFollowFromTheCatalog(t *testing.T) {
	for want, got := range map[string][]string{
		"const linear se matern52 matern32 matern12 rq periodic cosine group changepoint": Bases(),
		"const linear se matern52 matern32 matern12 rq periodic group changepoint":        DefaultBases(false),
		"const linear se matern52 matern32 matern12 periodic group changepoint":           DefaultBases(true),
		"se poly typo": BaseNames([]string{"rbf", "white", "poly", "noise", "typo"}),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
