package table_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpnb/gpnb/gplib/table"
)

func TestColumnsCopyTheirValues(t *testing.T) {
	given := []float64{1, 2}
	c := table.Numbers("x", given)
	given[0], must(c.Floats())[1] = 9, 9
	if got := must(c.Floats()); !slices.Equal(got, []float64{1, 2}) {
		t.Errorf("the column changed to %v", got)
	}
}

func TestTimeColumn(t *testing.T) {
	noon := time.Date(1970, 1, 2, 13, 0, 0, 0, time.FixedZone("", 3600))
	c := table.Times("t", []time.Time{noon, {}})
	if days := must(c.Floats()); days[0] != 1.5 || !math.IsNaN(days[1]) || c.Missing(0) || !c.Missing(1) {
		t.Errorf("the days are %v", days)
	}
	if times := must(c.Times()); !times[0].Equal(noon) || !times[1].IsZero() {
		t.Errorf("the times are %v", times)
	}
}

func TestColIgnoresCaseAndSpacing(t *testing.T) {
	tab := mustParse(t, "Blood Pressure,ΜΈΓΕΘΟΣ,Höhe,t,T\n1,2,3,4,5")
	for name, want := range map[string]string{
		" blood  pressure": "Blood Pressure", "blood_pressure": "Blood Pressure",
		"μέγεθος": "ΜΈΓΕΘΟΣ", "ho\u0308he": "Höhe", "t": "t", "T": "T",
	} {
		if c, err := tab.Col(name); err != nil || c.Name() != want {
			t.Errorf("Col(%q) is not %q: %v", name, want, err)
		}
	}
}

func second[T any](_ T, err error) error       { return err }
func third(_, _ *table.Table, err error) error { return err }

func TestMistakes(t *testing.T) {
	tab, bad := mustParse(t, clean), mustParse(t, "x,y\n1,2\n2,oops")
	x := table.Numbers("x", []float64{1, 2})
	for want, err := range map[string]error{
		`no column "dpeth" (did you mean "depth"?)`:            second(tab.Col("dpeth")),
		`no column "z"; the columns are "day", "depth"`:        second(tab.Drop("z")),
		`could be "ab" or "AB"`:                                second(mustParse(t, "ab,AB\n1,2").Col("Ab")),
		`column "site" holds text such as "Zürich", not numbe`: second(must(tab.Col("site")).Floats()),
		`holds numbers such as "1", not dates`:                 second(x.Times()),
		`column "day" has 3 rows but column "x" has 2`:         second(tab.With(x)),
		`two columns are named "x"`:                            second(table.New(x, x)),
		"nil column":                                           second(table.New(nil)),
		`no column "lode"`:                                     second(tab.Filter(func(r table.Row) bool { return r.Float("lode") > 0 })),
		`row 3, column "y": "oops"`:                            second(bad.Derive("z", func(r table.Row) float64 { return r.Float("y") })),
		`"oops" is not a number`:                               second(bad.Sort("y")),
		"name a column":                                        second(tab.Sort()),
		"between 0 and 1":                                      third(tab.Split(80, 1)),
		"1 row cannot be split":                                third(tab.Head(1).Split(0.5, 1)),
		"give a date":                                          third(tab.SplitAt("day", 2024)),
		"give a number":                                        third(tab.SplitAt("load", "2024-01-01")),
		"end the name with .csv":                               tab.Save(filepath.Join(t.TempDir(), "a.xlsx")),
		"not 4 columns":                                        second(tab.Plot(t.Context(), tab.Names()...)),
		"write it as 2030-01-31":                               second(table.ParseTime("soon")),
	} {
		checkError(t, err, want)
	}
}

func TestVerbs(t *testing.T) {
	tab := mustParse(t, "k,y\nb,2\na,\nb,1\na,oops\na,3")
	tab = must(tab.Filter(func(r table.Row) bool { return r.Text("y") != "oops" }))
	checkValues(t, must(tab.Sort("y")), "k text [b|b|a|a]; y number [1|2|3|]")
	checkValues(t, must(tab.SortDown("y")), "k text [a|b|b|a]; y number [3|2|1|]")
	checkValues(t, must(tab.Sort("k", "y")), "k text [a|a|b|b]; y number [3||1|2]")
	checkValues(t, must(tab.Sort("k")), "k text [a|a|b|b]; y number [|3|2|1]")
	checkValues(t, tab.Tail(1), "k text [a]; y number [3]")
	checkValues(t, tab.Head(-1), "k text []; y number []")
	checkValues(t, must(tab.Head(9).Derive("Y", func(r table.Row) float64 { return r.Float("y") * float64(r.Index()) })),
		"k text [b|a|b|a]; Y number [0||2|9]")
	if got, want := must(must(tab.SortDown("y")).Col("y")).Place(0), `f.csv, row 6, column "y"`; got != want {
		t.Errorf("the place is %s, want %s", got, want)
	}

	low, high, err := tab.SplitAt("y", 2)
	must(0, err)
	checkValues(t, low, "k text [b]; y number [1]")
	checkValues(t, high, "k text [b|a]; y number [2|3]")
	checkWarning(t, high, "left out 1 row")

	indexed := mustParse(t, ",y\n5,1")
	checkValues(t, indexed.Head(1), "y number [1]")
	checkValues(t, must(indexed.Select("y", "index")), "y number [1]; index number [5]")
}

func series(n int, value func(i float64) float64) *table.Column {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(float64(i))
	}
	return table.Numbers("v", values)
}

func TestSplit(t *testing.T) {
	all := series(100, func(i float64) float64 { return i })
	split := func(seed int) (a, b []float64) {
		train, test, err := must(table.New(all)).Split(0.8, seed)
		must(0, err)
		return must(train.Columns()[0].Floats()), must(test.Columns()[0].Floats())
	}
	train, test := split(1)
	again, _ := split(1)
	other, _ := split(2)
	if len(train) != 80 || !slices.IsSorted(train) || !slices.Equal(train, again) || slices.Equal(train, other) {
		t.Errorf("seeds 1, 1 and 2 give %v, %v and %v", train, again, other)
	}
	if both := slices.Sorted(slices.Values(append(train, test...))); !slices.Equal(both, must(all.Floats())) {
		t.Errorf("the parts hold %v", both)
	}
}

func TestShownNumbers(t *testing.T) {
	for want, values := range map[string][]float64{
		"1 20 NA":                        {1, 20, math.NaN()},
		"0.30 -1.25":                     {0.1 + 0.2, -1.25},
		"3.1416 0.3333":                  {math.Pi, 1.0 / 3},
		"1958.21 1958.29 1958.38":        {1958.208333, 1958.291667, 1958.3751},
		"1700000000.1 1700000000.2":      {1700000000.1, 1700000000.2},
		"0.33333 0.33333":                {1.0 / 3, 1.0/3 + 1e-12},
		"1500.123 1.234e-03 1e-09 2e+20": {1500.1234, 0.001234, 1e-9, 2e20},
		"0 -Inf":                         {math.Copysign(0, -1), math.Inf(-1)},
	} {
		if got := strings.Join(strings.Fields(table.Numbers("", values).String()), " "); got != want {
			t.Errorf("%v shows as %s, want %s", values, got, want)
		}
	}
}

func TestLargeTablesAreCut(t *testing.T) {
	tab := mustParse(t, strings.Repeat(strings.Repeat("1,", 39)+"2\n", 1200), table.Header(0))
	for _, shown := range []string{tab.String(), tab.HTML()} {
		if !strings.Contains(shown, "1,200 rows × 40 columns") || !strings.Contains(shown, "V40") ||
			strings.Contains(shown, "V20") || strings.Count(shown, "\n") > 15 {
			t.Errorf("the table shows as\n%s", shown)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "<script>$x$\\(\x1b[2J"
	tab := mustParse(t, hostile+",y\n"+hostile+",1\na,2\nb,<i>$", table.Header(1))
	for _, live := range []string{"<script>", "<i>", "$x$", `\(`, "\x1b"} {
		if strings.Contains(tab.HTML(), live) {
			t.Errorf("the HTML holds %q", live)
		}
	}
	if strings.Contains(tab.String(), "\x1b") || !strings.Contains(tab.HTML(), "&lt;script&gt;") {
		t.Errorf("the table shows as %q and %q", tab.String(), tab.HTML())
	}

	var csv strings.Builder
	formulas := table.Texts("=name", []string{"=1+1", "@SUM(A1)", "-2+3", "a;=1"})
	must(0, must(table.New(formulas, series(4, func(i float64) float64 { return -i - 1 }))).WriteCSV(&csv))
	if want := "'=name,v\n'=1+1,-1\n'@SUM(A1),-2\n'-2+3,-3\n\"a;=1\",-4\n"; csv.String() != want {
		t.Errorf("the CSV is %q, want %q", csv.String(), want)
	}
}

func TestSavedTablesReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	labels := []string{"oak", "a, b", `5" nail`, "=A1", "'=A1", "+x", "two\nlines", "a;b", "# c", "京都", "New York", ""}
	path := filepath.Join(t.TempDir(), "t.csv")
	for range 300 {
		n := 1 + rng.IntN(6)
		numbers, texts, times := make([]float64, n), make([]string, n), make([]time.Time, n)
		for i := range n {
			numbers[i] = []float64{rng.NormFloat64() * math.Pow10(rng.IntN(60)-30), 1.234, 7, math.NaN()}[rng.IntN(min(3+i, 4))]
			texts[i] = labels[rng.IntN(len(labels)-1+min(i, 1))]
			times[i] = time.UnixMicro(rng.Int64N(4e15) - 2e15)
		}
		cols := []*table.Column{table.Numbers("x (m)", numbers), table.Texts("label", texts), table.Times("when", times)}
		rng.Shuffle(3, func(a, b int) { cols[a], cols[b] = cols[b], cols[a] })
		tab := must(table.New(cols[:1+rng.IntN(3)]...))
		must(0, tab.Save(path))
		back, err := table.Read(t.Context(), path)
		if err != nil {
			t.Fatalf("%v\n%v", err, tab)
		}
		checkValues(t, back, must(values(tab)))
	}
}

func TestPlot(t *testing.T) {
	tab := mustParse(t, clean)
	seen := map[string]bool{}
	for _, names := range [][]string{nil, {"load"}, {"day", "load"}, {"day", "load", "site"}, {"day", "load", "depth"}} {
		png := string(must(must(tab.Plot(t.Context(), names...)).Resize(240, 160).PNG()))
		if seen[png] {
			t.Errorf("the plot of %q repeats another", names)
		}
		seen[png] = true
	}
}

func TestALabelsColourDoesNotDependOnTheOrderOfRows(t *testing.T) {
	draw := func(text string) string {
		return string(must(must(mustParse(t, text).Plot(t.Context(), "x", "y", "site")).Resize(240, 160).PNG()))
	}
	if draw("x,y,site\n1,2,south\n3,4,north\n") != draw("x,y,site\n3,4,north\n1,2,south\n") {
		t.Error("the pictures differ")
	}
}
