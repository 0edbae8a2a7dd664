package gplib_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func fileWith(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got := string(must(os.ReadFile(path))); got != want {
		t.Errorf("%s holds %.80q, want %.80q", path, got, want)
	}
}

func TestAModelReplacesOnlyAModel(t *testing.T) {
	m := must(gp.Fit(t.Context(), "se(1,1)+noise(0.3)", toyX, toyY))
	groups := must(gp.FitBy(t.Context(), "se(1,1)+noise(0.3)", []float64{1, 2, 3, 4}, []float64{1, 3, 2, 5}, []string{"a", "a", "b", "b"}))
	for _, save := range []func(string) error{m.Save, groups.Save} {
		for _, content := range []string{"day,sales\n1,2\n", "gpnb model,score\n1,2\n", `{"x": [1, 2], "name": "gpnb model"}`} {
			path := fileWith(t, "sales.csv", content)
			wantError(t, save(path), "sales.csv is not a saved model")
			wantContent(t, path, content)
		}
		whole := string(must(os.ReadFile(saved(t, m))))
		indented := "\ufeff" + strings.Replace(whole, "{", "{\r\n  ", 1)
		for _, content := range []string{"", whole, whole[:len(whole)/2], indented} {
			if err := save(fileWith(t, "m.gpnb", content)); err != nil {
				t.Errorf("over %.40q: %v", content, err)
			}
		}
	}
}

func TestAJournalReplacesOnlyAJournal(t *testing.T) {
	square := func(x []float64) float64 { return x[0] * x[0] }
	minimize := func(path string) error {
		_, err := gp.Minimize(t.Context(), square, []float64{0, 9}, gp.Journal(path), gp.Budget(4))
		return err
	}
	for content, why := range map[string]string{
		"day,sales\n1,2\n3,4\n":                              "has the columns",
		"day,sales,status\n1,2,shipped\n3,4,returned\n":      `has the status "shipped"`,
		"x,y,status\n1,2,done\n# by Ana, in May\n3,4,done\n": "has lines that are not evaluations",
	} {
		path := fileWith(t, "sales.csv", content)
		wantError(t, minimize(path), why)
		wantContent(t, path, content)
	}
	if err := minimize(fileWith(t, "run.csv", "x,y,status\r\n1,1,done\r\n2,,Failed: hot\r\n3,9,\r\n4,,pending\r\n\r\n")); err != nil {
		t.Errorf("a journal that a spreadsheet saved: %v", err)
	}
}

func TestAResultReplacesOnlyItsLike(t *testing.T) {
	ctx := t.Context()
	m := fit(t, "se(1,1)+noise(0.3)", toyX, toyY)
	for _, result := range []interface {
		Save(path string) error
		Table() *table.Table
	}{
		must(m.Predict(ctx, toyX)), must(m.CrossValidate(ctx, gp.Folds(2))), must(gp.Forecast(ctx, nil, toyY)),
	} {
		const data = "day,sales\n1,2\n"
		path := fileWith(t, "sales.csv", data)
		wantError(t, result.Save(path), "sales.csv has other columns")
		wantContent(t, path, data)

		var csv strings.Builder
		must(0, result.Table().WriteCSV(&csv))
		fromSpreadsheet := "\ufeff" + strings.Join(result.Table().Names(), ",") + "\r\n1,2\r\n"
		for _, earlier := range []string{"", csv.String(), fromSpreadsheet} {
			path = fileWith(t, "out.csv", earlier)
			must(0, result.Save(path))
			wantContent(t, path, csv.String())
		}
	}
	wantError(t, must(m.Predict(ctx, 0)).Save(filepath.Join(t.TempDir(), "p.gpnb")), "end the name with .csv")
}
