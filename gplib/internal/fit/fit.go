// Package fit finds the parameters of a covariance, for any engine: it takes
// starts from the data, races climbs from the best of them, and then tries to
// leave the best optimum by changing one thing at a time.
package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// An Engine gives the log evidence of some data and its gradient.
type Engine interface {
	// Evidence returns −Inf where theta is beyond its arithmetic.
	Evidence(ctx context.Context, theta []float64) (float64, error)
	// Gradient follows Evidence, in the coordinates that package cov describes.
	Gradient(ctx context.Context, grad []float64) error
}

// What an engine may offer besides, to make a fit quicker or surer. See package exact.
type (
	curved interface {
		Curvature(ctx context.Context, weight float64, h linalg.Matrix) error
	}
	scalable interface {
		Misfit() (misfit, n float64)
		Rescale(theta []float64, s float64)
	}
	residual interface{ Residuals(r []float64) }
)

// A Problem is what to fit.
type Problem struct {
	Cov *cov.Covariance
	X   cov.Points
	Y   []float64 // a rough view of the function about its prior mean, for starts only

	Engine func(*linalg.Worker) Engine
	Copies int // how many engines there is memory for
	// Screen, if set, makes a cheap stand-in on which to choose among starts.
	Screen func(*linalg.Worker) Engine
	// Scalable says that the covariance is all there is to K, so that the overall
	// amplitude has a closed form.
	Scalable bool

	Method   optim.Method // nil for L-BFGS
	Thorough bool
	Seed     uint64
}

// An Optimum is where a climb ended.
type Optimum struct {
	Theta []float64
	Value float64 // the log evidence, plus the log prior if there is one
}

// A Result is a finished fit.
type Result struct {
	Optimum
	Converged bool
	Rival     *Optimum // the next best optimum that was found, if any
	// Evaluations counts those of the engine, and Screenings those of its stand-in.
	Evaluations, Screenings int
}

// ErrNoStart reports that the evidence was −Inf at every start.
var ErrNoStart = errors.New("the covariance matrix is not positive definite at any start")

// Tolerances, in nats left to gain.
const (
	roughTolerance = 3e-3
	fineTolerance  = 1e-5
	// Where a few more steps cost nothing, they settle the last digits that users read.
	smallTolerance, smallRows = 1e-9, 100
)

// Maximise returns the best optimum that it finds.
func Maximise(ctx context.Context, p Problem) (*Result, error) {
	s := NewSpace(p)
	if s.Len() == 0 {
		return &Result{Optimum: Optimum{Theta: s.Theta(nil)}, Converged: true}, nil
	}
	full := newTeam(p, s, p.Engine, p.Copies)
	scouts := full
	if p.Screen != nil {
		scouts = newTeam(p, s, p.Screen, math.MaxInt)
	}
	meter := &meter{ctx: ctx}
	defer meter.finish()
	scouts.meter, full.meter = meter, meter

	found, err := explore(ctx, scouts, p)
	if err != nil {
		return nil, err
	}
	tolerance := fineTolerance
	if len(p.Y) <= smallRows {
		tolerance = smallTolerance
	}
	finalists := [][]float64{found[0].X}
	if scouts != full {
		finalists, meter.stage = shortlist(found, len(p.Y), p.Thorough), stage{0.3, 1}
	} else {
		meter.stage = stage{0.9, 1}
	}
	ends, err := full.race(ctx, finalists, rules{tolerance: tolerance, keep: len(finalists)}, nil)
	if err != nil {
		return nil, err
	}
	if len(ends) == 0 {
		return nil, ErrNoStart
	}
	r := &Result{Optimum: s.optimum(ends[0]), Converged: !ends[0].Stuck, Evaluations: full.evaluations()}
	if scouts != full {
		r.Screenings = scouts.evaluations()
	} else {
		ends = append(ends, found[1:]...)
	}
	// An optimum of the same height is the same one with its terms exchanged.
	if i := slices.IndexFunc(ends, func(e *optim.State) bool { return e.Done && e.Value < r.Value-0.05 && distance(e.X, ends[0].X) > 1 }); i >= 0 {
		rival := s.optimum(ends[i])
		r.Rival = &rival
	}
	return r, nil
}

// shortlist returns the optima of the stand-in that may be the engine's best.
func shortlist(found []*optim.State, rows int, thorough bool) [][]float64 {
	margin, most := 10+0.02*float64(rows), 3
	if thorough {
		margin, most = 4*margin, 8
	}
	var list [][]float64
	for i, e := range found {
		twin := i > 0 && found[i-1].Value-e.Value < 0.02
		if e.Value > found[0].Value-margin && len(list) < most && !twin {
			list = append(list, e.X)
		}
	}
	return list
}

// explore returns the ends of many climbs, the best first.
func explore(ctx context.Context, t *team, p Problem) ([]*optim.State, error) {
	g := newGuesser(t.space, p)
	effort := g.effort(p)
	t.meter.stage = stage{0, 0.2}
	starts, err := t.screen(ctx, g.pool(effort.pool), effort.climbs)
	if err != nil {
		return nil, err
	}
	r := rules{tolerance: roughTolerance, keep: effort.keep, patient: p.Thorough}
	found, err := t.race(ctx, starts, r, nil)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w", ErrNoStart)
	}
	for round := range effort.rounds {
		best := found[0]
		t.meter.stage = stage{0.2 + 0.02*float64(round), 0.3}
		residuals, err := t.residuals(ctx, best.X, g.wantsResiduals())
		if err != nil {
			return nil, err
		}
		if starts, err = t.screen(ctx, g.moves(t.space.Theta(best.X), residuals), effort.moves); err != nil {
			return nil, err
		}
		if found, err = t.race(ctx, starts, r, found); err != nil {
			return nil, err
		}
		if found[0].Value < best.Value+0.2 {
			break
		}
	}
	return found, nil
}

// Polish climbs from theta alone, on the stand-in if there is one. It returns
// where it ended, and the value at which it began.
func Polish(ctx context.Context, p Problem, theta []float64, steps int) (end Optimum, began float64, err error) {
	s, engine := NewSpace(p), p.Engine
	if p.Screen != nil {
		engine = p.Screen
	}
	f, x := s.Objective(engine(linalg.NewWorker(1)), false), s.Point(theta)
	if began, err = f.Value(ctx, x); err != nil {
		return end, 0, err
	}
	f.profile = p.Scalable
	c := optim.LBFGS(x, s.Box)
	for st := c.State(); err == nil && !st.Done && st.Steps < steps; {
		err = c.Step(ctx, f, 0.1)
	}
	return s.optimum(c.State()), began, err
}
