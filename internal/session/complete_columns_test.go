package session

import (
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/prelude"
)

func TestColumnsComplete(t *testing.T) {
	n := bikesNotebook(t)
	mustRun(t, n, "toy := gp.Data(\"toy\").Rename(\"x\", `a\"b`)\nvar none *table.Table\ncalls := 0\nfunc load() *table.Table { calls++; return bikes }")
	s := n.Session.(*Session)
	const all, inFormula = "date day of week rides temp", "'day of week' date rides temp"
	for code, want := range map[string]string{
		`bikes.Select("date", "‹¦`:           all,
		`bikes.Drop("‹day o¦")`:              "day of week",
		`bikes.Plot(ctx, "‹T¦`:               "temp",
		`toy.Col("‹¦`:                        `a\"b y`,
		"toy.Col(`‹¦":                        `a"b y`,
		`bikes.Summarize("max(‹r¦`:           "rides",
		`bikes.Save("‹b¦`:                    "bikes.csv",
		`p.Table().Col("‹l¦`:                 "latent sd lower",
		`gp.Data("iris").Col("‹sp¦`:          "species",
		`gp.Read("bikes.csv", gp.AsText("‹¦`: all,

		`bikes.Select("temp", "date").Col("‹¦`:                         "date temp",
		`bikes.Drop("temp").Head(n).Sort("date").Col("‹¦`:              "date day of week rides",
		`bikes.Select("temp").Rename("temp", s).Col("‹¦`:               "a",
		`bikes.Summarize("count, max(temp)", "date").Col("‹¦`:          "count date max temp",
		`bikes.Select("date").With(y, table.Numbers("z", xs)).Col("‹¦`: "date rides z",
		"bikes = bikes.Select(\"temp\")\nbikes.Col(\"‹¦":               "temp",
		"bikes = bikes.Select(\"‹¦\")":                                 all,
		"a, b := toy.Drop(\"y\").Split(0.5, 1)\nb.Col(\"‹¦":            `a\"b`,
		"x, toy = x, toy\ntoy.Col(\"‹y¦":                               "y",
		"t := gp.Read(\"bikes.csv\")\nt.Col(\"‹r¦":                     "rides",

		`toy.Filter(func(r table.Row) bool { return r.Float("‹¦`:                                  `a\"b y`,
		`bikes.Select("temp").Derive("z", func(table.Row) float64 { calls++; return 1 }).Col("‹¦`: "temp z",
		`load().Col("‹ri¦`: "rides",
		`none.Col("‹ri¦`:   "rides",

		`gp.Fit("se[‹¦]", bikes, y)`:                             inFormula,
		`gp.Fit("se[‹¦, bikes.Select("temp"), y)`:                "temp",
		`gp.Fit(ctx, "se[temp, ‹¦]", []any{x, y}, y)`:            "rides temp",
		`gp.Fit("se + iid[‹da¦`:                                  "date 'day of week'",
		`gp.Fit("se['‹day ¦`:                                     "day of week",
		`gp.Fit("se[log(‹t¦`:                                     "tan tanh temp",
		`gp.Fit("se[‹sph¦`:                                       "sphere",
		`gp.Fit("se[temp](l in [‹¦`:                              "",
		`gp.Fit("se", bikes.Drop("temp"), y, gp.Mean("‹t¦`:       "tan tanh",
		`gp.Fit("se", bikes.Select("rides"), y, gp.MeanOnly("‹¦`: "rides",
		`m.Plot(gp.Along("‹¦`:                                    "temp",
		`m.CrossValidate(gp.By("‹¦`:                              "temp",
	} {
		wantCompletions(t, s, code, want)
	}
	files, _ := os.ReadDir(".")
	if got := mustRun(t, n, "fmt.Sprint(calls, len(bikes.Names()), bikes.Len())").Text(); got != "0 4 4" || len(files) != 2 {
		t.Errorf("completion had an effect: %s, %v", got, files)
	}
}

// A new option that takes a column must call its parameter as the others do.
func TestEveryOptionThatNamesAColumnCompletesIt(t *testing.T) {
	s := blankSession(t)
	speaksOfColumns := regexp.MustCompile(`\b(columns?|inputs?)\b`)
	takesOtherText := []string{"Mean", "Goals", "Names", "Missing"}
	checked := 0
	for _, pkg := range []string{"gp", "table"} {
		for _, obj := range members(cell.Sight{Object: s.Scope().Lookup(pkg)}) {
			sig, ok := obj.Type().(*types.Signature)
			if !ok || sig.Results().Len() != 1 || !strings.HasSuffix(sig.Results().String(), ".Option)") {
				continue
			}
			param := call{Sight: cell.Sight{Type: sig}}.stringParam()
			if param == "" || !speaksOfColumns.MatchString(prelude.Doc(obj)) || slices.Contains(takesOtherText, obj.Name()) {
				continue
			}
			checked++
			if !namesColumn(obj, param) {
				t.Errorf("%s.%s does not complete its parameter %q; see columnParams", pkg, obj.Name(), param)
			}
		}
	}
	if checked < 10 {
		t.Errorf("only %d options were checked", checked)
	}
}
