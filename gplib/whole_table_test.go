package gplib_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestUnreadColumnsCostNoRows(t *testing.T) {
	d := newTrial(24)
	remarks := make([]string, len(d.y))
	remarks[0] = "late"
	weight := slices.Clone(d.dose)
	weight[3] = math.NaN()
	weight[4] = math.Inf(1)
	whole := must(table.New(append(d.table().Columns(), table.Texts("remarks", remarks), table.Numbers("weight", weight))...))
	for _, c := range []struct {
		cov, mean string
		reads     []string
	}{
		{"noise", "TRT + sqrt(dose)", []string{"dose", "trt"}},
		{"iid[site]+noise", "centre", []string{"site"}},
		{"se[log(dose)]+noise", "a*sin(2*pi*year/6) where a", []string{"year", "dose"}},
		{"se[year]+noise", "constant", []string{"year"}},
	} {
		read := must(whole.Select(c.reads...))
		got := fit(t, c.cov, whole, d.y, gp.Mean(c.mean), gp.BestFit())
		want := fit(t, c.cov, read, d.y, gp.Mean(c.mean), gp.BestFit())
		allNear(t, c.cov, must(got.Predict(t.Context(), read)).Mean, must(want.Predict(t.Context(), read)).Mean, 0)
	}
	groups := must(gp.FitBy(t.Context(), "noise", whole, d.y, d.site, gp.Mean("dose"), gp.BestFit()))
	if _, err := must(groups.Model(t.Context(), 5)).Predict(t.Context(), 2.5); err != nil {
		t.Error(err)
	}
}

func TestUnreadColumnsAreNotSaved(t *testing.T) {
	d := newTrial(24)
	path := filepath.Join(t.TempDir(), "model.gpnb")
	if err := fit(t, "se[year]+noise", d.table(), d.y, gp.BestFit()).Save(path); err != nil {
		t.Fatal(err)
	}
	saved := must(os.ReadFile(path))
	for _, name := range d.table().Names() {
		if got := bytes.Contains(saved, []byte(`"`+name+`"`)); got != (name == "year") {
			t.Errorf("the file holds %s: %v", name, got)
		}
	}
}

func TestColumnsThatMayBeReadStayInputs(t *testing.T) {
	d := newTrial(24)
	x := must(d.table().Select("year", "dose"))
	for _, c := range [][2]string{{"iid[year]+noise", "linear"}, {"se+noise", "dose"}, {"se[0]+noise", "dose"}} {
		m := fit(t, c[0], x, d.y, gp.Mean(c[1]), gp.BestFit())
		_, err := m.Predict(t.Context(), [][]float64{{2000, 3}})
		if err != nil {
			t.Errorf("%s with the mean %s: %v", c[0], c[1], err)
		}
	}
}
