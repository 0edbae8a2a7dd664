package experts

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func TestLogisticGradient(t *testing.T) {
	g := logistic{odds: []float64{2, -1, 0.5, -6}, features: [][]float64{{1, 1, 1, 1}, {-1, 0.3, 2, 0.7}}}
	value := func(beta []float64) float64 {
		v, _ := g.Value(t.Context(), beta)
		return v
	}
	beta, got := []float64{0.4, -1.3}, make([]float64, 2)
	want := fd.Gradient(nil, value, beta, &fd.Settings{Formula: fd.Central})
	value(beta)
	if err := g.Gradient(t.Context(), got); err != nil || !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("the gradient is %v, %v; want %v", got, err, want)
	}
}

func TestGateNumbersExpertsInOrder(t *testing.T) {
	split := func(expert int, cut float64) Split { return Split{expert, columnAxis(0), cut, 0.05, 1} }
	g, x := Gate{split(0, 2), split(0, 1), split(2, 3)}, cov.Points{{0.5, 1.5, 2.5, 3.5}}
	for i := range x.Len() {
		logs := g.LogWeights(x, i)
		if g.Ruler(x, i) != i || logs[i] < -1e-3 || math.Abs(floats.LogSumExp(logs)) > 1e-12 {
			t.Errorf("at %g expert %d rules, with the log weights %v", x[0][i], g.Ruler(x, i), logs)
		}
		for _, side := range g.Regions()[i] {
			if side.Above != (x[0][i] > side.Cut) {
				t.Errorf("region %d has the side %v", i, side)
			}
		}
	}
}

func TestLocateMatchesSeparateEvidences(t *testing.T) {
	random, x, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 30), make([]float64, 30)
	for i := range x {
		x[i] = random.Float64()
		y[i] = x[i] * random.NormFloat64()
	}
	c, err := cov.Bind("se+noise", []cov.Column{{Name: "x"}}, cov.Points{x}, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, w := region{Problem: exact.Problem{Cov: c, X: cov.Points{x}, Y: y}}, linalg.NewWorker(1)
	got := candidate{Split: Split{Axis: columnAxis(0)}, thetas: [2][]float64{{0.3, 0.1, 0.2}, {0.1, 0.4, 0.7}}}
	if err := r.locate(t.Context(), w, &got); err != nil {
		t.Fatal(err)
	}
	var evidences []float64
	for _, cut := range slices.Sorted(slices.Values(x))[10:21] {
		sum := 0.0
		for side, rows := range (Gate{{Axis: columnAxis(0), Cut: cut}}).Rows(r.X) {
			p, err := exact.Solve(t.Context(), w, r.Pick(rows), got.thetas[side])
			if err != nil {
				t.Fatal(err)
			}
			sum += p.LogEvidence()
		}
		evidences = append(evidences, sum)
	}
	if want := floats.LogSumExp(evidences) - math.Log(11); math.Abs(got.value-want) > 1e-9 {
		t.Errorf("the evidence over all cuts is %g, want %g", got.value, want)
	}
}
