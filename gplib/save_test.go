package gplib_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/table"
)

// richModel uses every part of the file format.
func richModel(t testing.TB, opts ...gp.Option) *gp.Model {
	var day []time.Time
	for i := range 16 {
		day = append(day, time.Date(2020, time.Month(i), 1, 0, 0, 0, 0, time.UTC))
	}
	x := []any{table.Times("day", day), table.Numbers("dose", uneven(16, 3)), table.Texts("site", slices.Repeat([]string{"north", "süd"}, 8))}
	y := append(noisy(steps(15, 1), 0.2, math.Sin), math.NaN())
	opts = append(opts, gp.Mean("linear"), gp.Errors(0.1))
	return must(gp.Fit(t.Context(), "se(ard)*group[site](kappa=0.1)+periodic[day](p=1y)+noise", x, table.Numbers("yield", y), opts...))
}

func saved(t testing.TB, m *gp.Model) string {
	path := filepath.Join(t.TempDir(), "m.gpnb")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestALoadedModelIsTheSameModel(t *testing.T) {
	unix := fit(t, "se+noise", each(steps(5, 86400), func(v float64) float64 { return 1.7e9 + v }), []float64{1e6, 1e6 + 90, 1e6 + 100, 1e6 + 20, 1e6 - 70})
	row := []any{"2021-06-01", 1.5, "süd"}
	for m, at := range map[*gp.Model]any{unix: 1.7e9 + 5e4, richModel(t): row, richModel(t, gp.Draws(10)): row} {
		loaded := must(gp.Load(saved(t, m)))
		if loaded.String() != m.String() || loaded.Cov() != m.Cov() {
			t.Errorf("saved\n%v\nloaded\n%v", m, loaded)
		}
		p, q := must(m.Predict(t.Context(), at)), must(loaded.Predict(t.Context(), at))
		allNear(t, "prediction", slices.Concat(q.Mean, q.SD, q.Lower), slices.Concat(p.Mean, p.SD, p.Lower), 0)
	}
}

func TestGoFunctionsAreAskedFor(t *testing.T) {
	term, mean := gp.Term("ou(l)", ornsteinUhlenbeck), gp.MeanFunc(func(x []float64) float64 { return x[0] })
	m := fit(t, "ou+noise", toyX, toyY, term, mean)
	path := saved(t, m)
	_, err := gp.Load(path)
	wantError(t, err, `gp.Load(path, gp.Term("ou(l)", k), gp.MeanFunc(f))`)
	near(t, "evidence", must(gp.Load(path, term, mean)).LogEvidence(), m.LogEvidence(), 0)
	_, err = gp.Load(path, term, gp.MeanFunc(func(x []float64) float64 { return 2 * x[0] }))
	wantError(t, err, "not those that it was saved with")
}

func TestBadFilesAreRefused(t *testing.T) {
	path := saved(t, fit(t, "se+noise", toyX, toyY))
	good := must(os.ReadFile(path))
	replace := func(old, new string) []byte { return bytes.Replace(good, []byte(old), []byte(new), 1) }
	for message, file := range map[string][]byte{
		"cut short":               good[:len(good)/2],
		"checksum does not match": replace("-1.65", "-1.56"),
		"use a newer gpnb":        replace(`"version": 2`, `"version": 3`),
		"not a saved gpnb model":  []byte("x,y\n1,2\n"),
	} {
		if err := os.WriteFile(path, file, 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := gp.Load(path)
		wantError(t, err, path, message)
	}
	if err := os.WriteFile(path, bytes.ReplaceAll(good, []byte(`":`), []byte("\":\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	must(gp.Load(path))
	wantError(t, must(gp.Load(path)).Save(filepath.Join(path, "inside")), "inside")
}

func TestDamagedDrawsAreRefused(t *testing.T) {
	good := must(store.Unseal(must(os.ReadFile(saved(t, fit(t, "se+noise", toyX, toyY))))))
	for _, c := range []struct {
		damage func(*store.Model)
		want   string
	}{
		{func(m *store.Model) { m.Average.Weights = nil }, "no draws"},
		{func(m *store.Model) { m.Average.Weights[0] *= 2 }, "do not add up to 1"},
		{func(m *store.Model) { m.Average.Draws["0.l"][0][1] = -1 }, "parameters do not suit"},
		{func(m *store.Model) { delete(m.Average.Draws, "1.sn") }, "lacks the parameter 1.sn"},
		{func(m *store.Model) { m.Average.Draws["0.l"][0] = []float64{1} }, "differ in number"},
		{func(m *store.Model) { m.Average.Upper = nil }, "parameters do not suit"},
		{func(m *store.Model) { m.Fit.BestFit = true }, "draws do not suit its method"},
	} {
		var m store.Model
		must(0, json.Unmarshal(good.JSON, &m))
		c.damage(&m)
		_, err := gp.DecodeModel(t.Context(), store.Content{Version: good.Version, JSON: must(json.Marshal(m))})
		wantError(t, err, c.want)
	}
}

// FuzzLoad changes the model inside a file, behind the checksum, as well as the file.
func FuzzLoad(f *testing.F) {
	for _, m := range []*gp.Model{richModel(f), must(gp.Load("testdata/format2-formula.gpnb")), must(gp.Fit(f.Context(), "se+noise", toyX, toyY, gp.Draws(10)))} {
		file := must(os.ReadFile(saved(f, m)))
		f.Add(file)
		f.Add(must(store.Unseal(file)).JSON)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		content, err := store.Unseal(text)
		if err != nil {
			content = store.Content{Version: 1 + len(text)%2, JSON: text}
		}
		m, err := gp.DecodeModel(t.Context(), content)
		if err != nil {
			return
		}
		if m.String() == "" || m.HTML() == "" || m.Cov() == "" {
			t.Error("the model does not show")
		}
		// These may refuse, but not panic.
		_, _ = m.Predict(t.Context(), make([]float64, len(m.Inputs())))
		_, _ = m.LeaveOneOut(t.Context())
	})
}
