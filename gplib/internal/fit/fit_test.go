package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// series is a trend and a cycle of frequency 0.7, at random places.
func series(source string, n int) Problem {
	random := rand.New(rand.NewPCG(1, 1))
	p := Problem{X: make(cov.Points, 1), Scalable: true, Copies: 1}
	for range n {
		x := 30 * random.Float64()
		p.X[0], p.Y = append(p.X[0], x), append(p.Y, 4*math.Sin(x/7)+math.Sin(2*math.Pi*0.7*x)+0.2*random.NormFloat64())
	}
	p.Cov = must(cov.Bind(source, []cov.Column{{Name: "x", Origin: 15}}, p.X, nil))
	p.Engine = func(w *linalg.Worker) Engine { return exact.New(exact.Problem{Cov: p.Cov, X: p.X, Y: p.Y}, w) }
	return p
}

// The density that is sampled adds ties, priors and walls to the engine's gradient.
func TestTheSampledGradientMatchesDifferences(t *testing.T) {
	p := series("se(l=@a prior gamma(2,1))+matern32(l=@a,sf in [0.1,9])+linear(c prior normal(3,9))+brownian(c)+noise(sn in [0.1,inf])", 20)
	s := NewSpace(p)
	s.usePriors(s.data.typical())
	u := newUnbounded(s.Objective(p.Engine(linalg.NewWorker(1)), false))
	v, grad := slices.Repeat([]float64{-0.3}, s.Len()), make([]float64, s.Len())
	must(u.density(t.Context(), v, grad))
	for k := range v {
		at := func(h float64) float64 {
			moved := slices.Clone(v)
			moved[k] += h
			return must(u.density(t.Context(), moved, nil))
		}
		if want := (at(1e-5) - at(-1e-5)) / 2e-5; math.Abs(grad[k]-want) > 1e-5*max(1, math.Abs(want)) {
			t.Errorf("%s: got %v, want %v", p.Cov.Params[s.Coordinates[k].Param], grad[k], want)
		}
	}
}

func TestProfilingFindsTheBestAmplitude(t *testing.T) {
	p := series("se+se*periodic+noise", 40)
	s := NewSpace(p)
	x, e := s.Point(s.data.typical()), p.Engine(linalg.NewWorker(1))
	profiled := must(s.Objective(e, true).Value(t.Context(), x))
	plain, grad := s.Objective(e, false), make([]float64, s.Len())
	value := must(plain.Value(t.Context(), x))
	must(0, plain.Gradient(t.Context(), grad))
	slope := 0.0
	for _, i := range s.sizers {
		slope += grad[s.of[i]]
	}
	if len(s.sizers) != 3 || math.Abs(profiled-value) > 1e-9 || math.Abs(slope) > 1e-8 {
		t.Errorf("the value is %v for %v, and its slope in %d amplitudes %v", profiled, value, len(s.sizers), slope)
	}
}

func TestAClimbDoesNotAllocate(t *testing.T) {
	p := series("se+se*periodic+rq+noise", 150)
	s := NewSpace(p)
	f, c := s.Objective(p.Engine(linalg.NewWorker(1)), true), optim.LBFGS(s.Point(s.data.typical()), s.Box)
	ctx := t.Context()
	if allocations := testing.AllocsPerRun(5, func() { must(0, c.Step(ctx, f, 0)) }); allocations > 0 || c.State().Done {
		t.Errorf("%v allocations in a step, ending at %+v", allocations, c.State())
	}
}

func TestThePeriodogramSeesPastATrend(t *testing.T) {
	p := series("se", 200)
	if found := newSpectrum(p.X[0], axis.New(p.X[0])).candidates(p.Y); math.Abs(found[0]-0.7) > 0.003 {
		t.Errorf("got %v, want 0.7 first", found)
	}
}

func TestScreeningOnBlocksKeepsTheOptimum(t *testing.T) {
	p := series("matern52+cosine+noise", 450)
	direct := must(Maximise(t.Context(), p))
	split := exact.Split(p.X)
	p.Screen = func(w *linalg.Worker) Engine {
		return exact.NewBlocks(exact.Problem{Cov: p.Cov, X: p.X, Y: p.Y}, split, w)
	}
	if screened := must(Maximise(t.Context(), p)); math.Abs(screened.Value-direct.Value) > 1e-3 || screened.Evaluations > direct.Evaluations/4 {
		t.Errorf("got %+v with screening and %+v without", screened, direct)
	}
}
