package fit

import (
	"context"
	"math"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A peak is a normal bump in the gradient's coordinates.
type peak struct {
	height float64
	at     []float64 // theta
	sd     []float64 // +Inf in a parameter that does not matter
}

// A landscape is an evidence whose optima are known: the logarithm of a sum of peaks.
type landscape struct {
	params    []param.Param
	peaks     []peak
	residuals []float64
	calls     atomic.Int64
}

// fakeEngine is the [Engine] of a landscape.
type fakeEngine struct {
	*landscape
	grad []float64
}

func (e *fakeEngine) Evidence(_ context.Context, theta []float64) (float64, error) {
	e.calls.Add(1)
	values := make([]float64, len(e.peaks))
	slopes := make([][]float64, len(e.peaks))
	for k, p := range e.peaks {
		values[k] = p.height
		for i, v := range theta {
			d := v - p.at[i]
			if e.params[i].Role.Positive() {
				d = math.Log(v / p.at[i])
			}
			z := d / p.sd[i]
			values[k] -= z * z / 2
			slopes[k] = append(slopes[k], -z/p.sd[i])
		}
	}
	total := floats.LogSumExp(values)
	e.grad = make([]float64, len(theta))
	for k, v := range values {
		floats.AddScaled(e.grad, math.Exp(v-total), slopes[k])
	}
	return total, nil
}

func (e *fakeEngine) Gradient(_ context.Context, grad []float64) error {
	copy(grad, e.grad)
	return nil
}

func (e *fakeEngine) Residuals(r []float64) { copy(r, e.residuals) }

// fakeRows lie at x = 0, 1, 2 and so on, and y is about 1 in size.
const fakeRows = 101

// fakeProblem returns a problem whose evidence has the given peaks, whatever its data.
func fakeProblem(source string, extra []param.Param, peaks ...peak) (Problem, *landscape) {
	p := Problem{X: make(cov.Points, 1), Extra: extra, Copies: 1}
	for i := range fakeRows {
		x := float64(i)
		p.X[0] = append(p.X[0], x)
		p.Y = append(p.Y, math.Sin(x/9)+0.2*math.Sin(x*x))
	}
	p.Cov = must(cov.Bind(source, []cov.Column{{Name: "x"}}, p.X, nil))
	l := &landscape{params: p.Params(), peaks: peaks}
	p.Engine = l.engine
	return p, l
}

func (l *landscape) engine(*linalg.Worker) Engine { return &fakeEngine{landscape: l} }

func of(values ...float64) []float64 { return values }

// checkTheta wants each number within a share of the right one.
func checkTheta(t *testing.T, got, want []float64, share float64) {
	t.Helper()
	if !floats.EqualFunc(got, want, func(g, w float64) bool { return g == w || math.Abs(g/w-1) <= share }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
