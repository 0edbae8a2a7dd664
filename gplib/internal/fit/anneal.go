package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// A covariance of low rank with no noise, such as linear*linear, passes through the
// data only on a needle of the evidence. Beside the needle, a climb inflates the
// amplitude until the jitter can act as noise, and there rounding hides the slope.
type (
	strained interface{ Strained() bool }
	softened interface{ Soften(sd float64) }
)

// softenings are the noises, as shares of the size of y, that widen the needle to a hill and narrow it again.
var softenings = []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5}

// anneal searches again with a noise that falls step by step, if the best of the
// ends has the jitter for its noise. It returns all the ends, the best first.
func anneal(ctx context.Context, p Problem, full *pool, ends []*optim.State, tolerance float64) ([]*optim.State, error) {
	needed, err := full.strained(ctx, ends[0].X)
	if err != nil || !needed {
		return ends, err
	}
	found, err := climbFromGuesses(ctx, full.softened(p, softenings[0]), p)
	if err != nil {
		return nil, err
	}
	found = full.space.shortlist(found, math.Inf(1), mostFinalists)
	r := rules{tolerance: tolerance, keep: mostFinalists, patient: true}
	for _, share := range softenings[1:] {
		found, err = full.softened(p, share).race(ctx, places(found), r, nil)
		if err != nil {
			return nil, err
		}
	}
	return full.race(ctx, places(found), r, ends)
}

func places(ends []*optim.State) [][]float64 {
	x := make([][]float64, len(ends))
	for i, e := range ends {
		x[i] = e.X
	}
	return x
}

// strained reports whether the jitter acts as noise at x.
func (t *pool) strained(ctx context.Context, x []float64) (yes bool, err error) {
	if t.space.cov.HasNoise() {
		return false, nil
	}
	err = t.each(ctx, 1, func(f *Objective, _ int) error {
		e, ok := f.engine.(strained)
		if !ok {
			return nil
		}
		_, err := f.Value(ctx, slices.Clone(x))
		yes = e.Strained()
		return err
	})
	return yes, err
}

// softened returns a pool of the problem's cheapest engines, with that much noise.
func (t *pool) softened(p Problem, share float64) *pool {
	engine, copies := p.Engine, p.Copies
	if p.Screen != nil {
		engine, copies = p.Screen, cmp.Or(p.ScreenCopies, math.MaxInt)
	}
	p.Scalable = false
	soft := newPool(p, t.space, func(w *linalg.Worker) Engine {
		e := engine(w)
		if s, ok := e.(softened); ok {
			s.Soften(share * t.space.data.size)
		}
		return e
	}, copies)
	soft.meter = t.meter
	return soft
}
