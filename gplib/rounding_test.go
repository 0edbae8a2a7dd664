package gplib_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
)

// Models whose noise is tiny beside their prior, where rounding threatens every result.

func TestPredictionsBeforeTheRowsUnderALinearMean(t *testing.T) {
	x := steps(2001, 1)
	y := each(x, func(v float64) float64 { return v + math.Sin(v/30) + 0.1*math.Sin(v*v) })
	m := fit(t, "matern32+noise", x, y, gp.Mean("linear"))
	wantMethod(t, m, "statespace", gp.Exact)
	near(t, "sd", must(m.Predict(t.Context(), -1)).SD[0], 0.0818, 1e-4)
}

// The value was computed in 60 digits.
func TestLongLengthAndLargeAmplitude(t *testing.T) {
	x := each(steps(10, 1), func(v float64) float64 { return v + 1 })
	for _, method := range []string{"statespace", "exact"} {
		m := fit(t, "matern52(1000,1000)+noise(0.05)", x, x, gp.Method(method))
		near(t, method, must(m.Predict(t.Context(), 0.5)).LatentSD[0], 0.0415, 1e-4)
	}
}

// ramp has noise with an sd near 0.5 around a line.
func ramp(n int, slope float64) (x, y []float64) {
	x = steps(n, 1)
	return x, each(x, func(v float64) float64 { return slope*v + 0.7*math.Sin(v*v) })
}

func TestNoiseIsResolvedBesideAHugeTrend(t *testing.T) {
	for _, c := range []struct {
		rows          int
		slope         float64
		method, other string
	}{
		{2001, 2, "statespace", "exact"},
		{300, 200, "exact", "statespace"},
	} {
		x, y := ramp(c.rows, c.slope)
		m := fit(t, "matern32+noise", x, y)
		wantMethod(t, m, c.method, gp.Exact)
		near(t, "sd", stat.Mean(must(m.Predict(t.Context(), x)).SD, nil), 0.5, 0.015)
		if says(m.Warnings(), "jitter") || says(m.Notes(), "rounding") {
			t.Errorf("the noise is not resolved:\n%v", m)
		}
		again := fit(t, m.Cov(), x, y, gp.Method(c.other))
		near(t, "the evidence of the printed string", again.LogEvidence()-m.LogEvidence(), 0, 1e-4)

		draws := must(m.Sample(t.Context(), []float64{10}, 400)).Values
		var values []float64
		for _, draw := range draws {
			values = append(values, draw[0])
		}
		near(t, "the samples' sd", stat.StdDev(values, nil)/must(m.Predict(t.Context(), 10)).LatentSD[0], 1, 0.15)
	}
}

func TestSparseMethodResolvesTheNoiseBesideATrend(t *testing.T) {
	x := steps(600, 1)
	y := each(x, func(v float64) float64 { return 3*v + math.Sin(v/30) + 0.1*math.Sin(v*v) })
	sparse := fit(t, "se+noise", x, y, gp.Mean("linear"), gp.Method("sparse"))
	near(t, "sd", must(sparse.Predict(t.Context(), 300)).SD[0], 0.073, 0.005)
}

// Where a search needs jitter, the noise that is reported takes it over.
func TestJitterNeverStandsInForAFittedNoise(t *testing.T) {
	x, y := ramp(60, 5000)
	for name, c := range map[string]struct {
		cov  string
		opts []gp.Option
	}{
		"dense":         {"se+noise", nil},
		"bounded noise": {"se+noise(sn in [0.001,100])", nil},
		"draws":         {"se+noise", []gp.Option{gp.Bayes(), gp.Draws(20)}},
		"state space":   {"se+noise", []gp.Option{gp.Method("statespace")}},
		"sparse":        {"matern52+noise", []gp.Option{gp.Method("sparse")}},
	} {
		m := fit(t, c.cov, x, y, c.opts...)
		p := must(m.Predict(t.Context(), x))
		inside := 0
		for i, v := range y {
			if math.Abs(v-p.Mean[i]) < 2*p.SD[i] {
				inside++
			}
		}
		if inside < len(y)*9/10 || says(m.Warnings(), "jitter") || says(m.Warnings(), "needs noise") {
			t.Errorf("%s: the band holds %d of %d rows\n%v", name, inside, len(y), m)
		}
	}
}
