package gplib_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// Small inputs that trip Gaussian-process libraries. The reference values are scikit-learn's.

func TestVariancesAreNeverNegative(t *testing.T) {
	x := steps(10, 5.0/9)
	m := fit(t, "linear*linear", x, each(x, func(v float64) float64 { return v*v - 3*v }))
	p := must(m.Predict(t.Context(), steps(100, 5.0/99)))
	if slices.ContainsFunc(p.SD, func(sd float64) bool { return !(sd >= 0 && sd < 10) }) {
		t.Errorf("sd = %v", p.SD)
	}
	wantMessage(t, m.Warnings(), "a jitter of")
}

func TestRepeatedInputsWithoutNoise(t *testing.T) {
	x := []float64{0, 1, 1, 2}
	_, err := gp.Fit(t.Context(), "se(l=1)", x, []float64{0, 1, 3, 0})
	wantError(t, err, "rows 1 and 2", "x=1", `"+noise"`)
	m := fit(t, "se(l=1)", x, []float64{0, 1, 1, 0})
	near(t, "mean", must(m.Predict(t.Context(), 1)).Mean[0], 1, 1e-9)
}

func TestNoiseBelongsToTheRow(t *testing.T) {
	m := fit(t, "se(l=1,sf=1)+noise(sn=0.5)", []int{0, 1, 1, 2}, []int{0, 1, 3, 0}, gp.Mean("zero"))
	p := must(m.Predict(t.Context(), 1))
	allNear(t, "mean, latent sd, evidence", []float64{p.Mean[0], p.LatentSD[0], m.LogEvidence()}, []float64{1.57905, 0.314151, -10.653502}, 5e-6)
}

func TestConstantY(t *testing.T) {
	for _, level := range []float64{7, 0, 0.1} {
		m := fit(t, "se+noise", []int{1, 2, 3, 4}, slices.Repeat([]float64{level}, 4))
		p := must(m.Predict(t.Context(), []float64{-3, 2.5, 50}))
		allNear(t, "mean", p.Mean, slices.Repeat([]float64{level}, 3), 1e-12)
		allNear(t, "sd", p.SD, make([]float64, 3), 1e-3)
		wantMessage(t, m.Warnings(), "cannot determine the hyperparameters")
		must(must(m.Plot(t.Context())).PNG())
	}
}

func TestMissingAndInfiniteValues(t *testing.T) {
	m := fit(t, "se+noise", steps(5, 1), []float64{0, 0.8, math.NaN(), 0.1, -0.8})
	if clean := fit(t, "se+noise", []int{0, 1, 3, 4}, []float64{0, 0.8, 0.1, -0.8}); m.Cov() != clean.Cov() {
		t.Errorf("got %s, want %s", m.Cov(), clean.Cov())
	}
	wantMessage(t, m.Warnings(), "1 row dropped")
	_, err := gp.Fit(t.Context(), "se+noise", []float64{0, 1, math.Inf(1)}, steps(3, 1))
	wantError(t, err, "row 2, column 0", "+Inf")
}

func TestKnownErrors(t *testing.T) {
	x, y := steps(4, 1), []float64{-5, 5, 30, -5}
	m := fit(t, "se(l=1,sf=10)", x, y, gp.Mean("zero"), gp.Errors([]float64{0.1, 0.1, 20, 0.1}))
	p := must(m.Predict(t.Context(), 2, gp.Errors(3)))
	allNear(t, "mean, latent sd, evidence", []float64{p.Mean[0], p.LatentSD[0], m.LogEvidence()}, []float64{4.480273, 5.213477, -15.102796}, 1e-6)
	near(t, "sd", p.SD[0], math.Hypot(3, p.LatentSD[0]), 1e-12)
	_, err := gp.Fit(t.Context(), "se", x, y, gp.Errors([]float64{1, 1}))
	wantError(t, err, "y has 4 rows but errors has 2")
	_, err = gp.Fit(t.Context(), "se", x, y, gp.Errors([]float64{1, -1, 1, 1}))
	wantError(t, err, "row 1", "negative")
}

func TestLatentAndNoisyBands(t *testing.T) {
	p := must(fit(t, "se(l=1,sf=1)+noise(sn=0.5)", steps(3, 1), []int{-1, 0, 1}).Predict(t.Context(), 1, gp.Level(0.9)))
	allNear(t, "sds", []float64{p.LatentSD[0], p.SD[0]}, []float64{0.403808, 0.642698}, 1e-6)
	allNear(t, "ends", []float64{p.LatentUpper[0], p.Lower[0]}, []float64{1.644854 * 0.403808, -1.644854 * 0.642698}, 1e-5)
}

func TestExtrapolation(t *testing.T) {
	x := steps(20, 1)
	y := each(x, func(v float64) float64 { return 100 + 2*v + math.Sin(v) })
	p := must(fit(t, "se(l=2)+noise", x, y).Predict(t.Context(), 40))
	near(t, "mean", p.Mean[0], 119, 1e-3)
	wantMessage(t, p.Warnings(), "about 10 length scales from any data", `"+linear"`)
	for _, m := range []*gp.Model{fit(t, "se(l=2)+noise+linear", x, y), fit(t, "se(l=2)+noise", x, y, gp.Mean("linear"))} {
		p = must(m.Predict(t.Context(), 40))
		if near(t, "mean with a trend", p.Mean[0]-180, 0, 5); p.Warnings() != nil {
			t.Errorf("warnings: %q", p.Warnings())
		}
	}
}

func TestBadShapes(t *testing.T) {
	y := []float64{1, 2, 3}
	for message, data := range map[string][2]any{
		"x has 2 rows of 3 but y has 3":           {[][]float64{{0, 1, 2}, {1, 0, 2}}, y},
		"row 1 has 1 values but row 0 has 2":      {[][]float64{{0, 1}, {1}, {2, 2}}, y},
		"x has 120 rows but y has 119":            {steps(120, 1), steps(119, 1)},
		"x is empty":                              {[]float64{}, []float64{}},
		"y is empty":                              {y, nil},
		"y must be one column":                    {y, mat.NewDense(3, 2, nil)},
		"x cannot be a map[int]int":               {map[int]int{}, y},
		"every one of the 3 rows has a missing":   {y, slices.Repeat([]float64{math.NaN()}, 3)},
		"column 0 has 3 rows but column 1 has 20": {[]any{y, steps(20, 1)}, y},
	} {
		_, err := gp.Fit(t.Context(), "se+noise", data[0], data[1])
		wantError(t, err, message)
	}
	m := fit(t, "se+noise", [][]float64{{0, 1}, {1, 0}, {2, 2}}, y)
	_, err := m.Predict(t.Context(), []float64{0.5, 0.5, 0.5})
	wantError(t, err, "rows of 2 values", "3 rows of 1")
	if p := must(m.Predict(t.Context(), []float64{0.5, 0.5})); len(p.Mean) != 1 {
		t.Errorf("a flat pair gave %d points", len(p.Mean))
	}
	_, err = m.Predict(t.Context(), []float64{0, 0}, gp.Seed(2))
	wantError(t, err, "gp.Seed is not an option of Predict")
}

func TestEveryFormOfDataGivesTheSameFit(t *testing.T) {
	type metres []float32
	x, y := []float64{0, 1, 2, 4}, []float64{1, 3, 2, 5}
	times := make([]time.Time, len(x))
	for i, v := range x {
		times[i] = time.Unix(int64(v)*86400, 0)
	}
	column := table.Numbers("t", x)
	want := fit(t, "se(l=1)+noise", x, y).LogEvidence()
	for _, form := range []any{
		[]int{0, 1, 2, 4}, [4]uint8{0, 1, 2, 4}, metres{0, 1, 2, 4}, [][]float64{{0}, {1}, {2}, {4}}, []any{x}, times,
		mat.NewVecDense(4, x), mat.NewDense(4, 1, x), column, must(table.New(column)),
	} {
		if got := fit(t, "se(l=1)+noise", form, y).LogEvidence(); got != want {
			t.Errorf("%T gives %v, want %v", form, got, want)
		}
	}
}

func TestInputsAreCopied(t *testing.T) {
	x, y := slices.Clone(toyX), slices.Clone(toyY)
	m := fit(t, "se+noise", x, y)
	want := must(m.LeaveOneOut(t.Context())).RMSE + must(m.Predict(t.Context(), 0.2)).Mean[0]
	clear(x)
	clear(y)
	near(t, "the answer", must(m.LeaveOneOut(t.Context())).RMSE+must(m.Predict(t.Context(), 0.2)).Mean[0], want, 0)
}

func TestTablesAreMatchedByName(t *testing.T) {
	iris := must(gp.Data("iris"))
	m := fit(t, "se(ard)+noise", must(iris.Select("sepal_width", "petal_length", "petal_width")), must(iris.Col("petal_width")))
	wantMessage(t, m.Warnings(), `"petal_width" is y`)
	want := must(m.Predict(t.Context(), []float64{3.5, 1.4})).Mean[0]
	near(t, "by name", must(m.Predict(t.Context(), must(iris.Select("species", "petal_length", "sepal_width")).Head(1))).Mean[0], want, 0)
	_, err := m.Predict(t.Context(), must(iris.Select("sepal_length", "petal_length")))
	wantError(t, err, `no column "sepal_width"`)
}

func TestDatesAreFirstClass(t *testing.T) {
	start := time.Date(2015, 1, 1, 0, 0, 0, 0, time.UTC)
	var dates []time.Time
	for month := range 72 {
		dates = append(dates, start.AddDate(0, month, 0))
	}
	y := noisy(steps(72, 1), 0.05, func(month float64) float64 { return math.Cos(2 * math.Pi * month / 12) })
	near(t, "the fitted period in days", must(fit(t, "periodic(p)+noise", dates, y).Param("0.p")), 365.25, 0.005)
	m := fit(t, "periodic(p=1y)+noise", dates, y)
	p := must(m.Predict(t.Context(), []string{"2030-01-01", "2030-07-01"}))
	allNear(t, "mean", p.Mean, []float64{1, -1}, 0.06)
	wantMessage(t, []string{m.Cov() + p.String()}, "periodic(p=1y,", "2030-07-01")
	must(must(m.Plot(t.Context(), gp.Range("2019-01-01", start.AddDate(9, 0, 0)))).PNG())
}

func TestTooLargeForMemoryIsRefused(t *testing.T) {
	x := steps(1_000_000, 1)
	_, err := gp.Fit(t.Context(), "se+noise", x, x, gp.Method("exact"))
	wantError(t, err, "exact inference on 1,000,000 rows needs 8.0 TB", "are free")
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `<img src=x>$$\evil$$`
	m := fit(t, `se["<img src=x>$$\\evil$$"]+noise`, table.Numbers(name, toyX), table.Numbers("<b>y", toyY))
	for _, page := range []string{m.HTML(), must(m.Predict(t.Context(), 99)).HTML(), must(gp.Compare(m)).HTML()} {
		if says([]string{page}, "<img") || says([]string{page}, "<b>y") {
			t.Errorf("markup got through: %s", page)
		}
	}
}

func TestDroppedRowsNameTheirColumns(t *testing.T) {
	x := must(table.New(table.Numbers("age", []float64{1, math.NaN(), 3, 4, 5}), table.Numbers("dose", []float64{2, 1, 4, 3, 5})))
	m := fit(t, "se+noise", x, table.Numbers("pulse", []float64{1, 2, math.NaN(), 3, 4}))
	wantMessage(t, m.Warnings(), `2 rows dropped: a value is missing (NaN or empty) in "age", "pulse"`)
}
