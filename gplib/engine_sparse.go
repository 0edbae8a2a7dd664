package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/sparse"
	"github.com/gpnb/gpnb/internal/progress"
)

// How many inducing points are chosen, unless the user says.
const (
	firstInducing               = 128
	lowestLimit, highestLimit   = 256, 2000
	sparseWork                  = 3e10       // rows × points², at the limit
	settledPerRow, settledFloor = 5e-4, 0.01 // nats
	maxTurns, pauseSteps        = 12, 3
	wideGapPerRow               = 0.02
)

// A sparseEngine sees the data through inducing points. It chooses them while
// its model is being made, and does not change after that.
type sparseEngine struct {
	exact.Problem
	inducingSet
}

func newSparseEngine(m *Model, p exact.Problem) (engine, error) {
	if err := m.settings.inducing.resolve(m.cov); err != nil {
		return nil, err
	}
	e := &sparseEngine{Problem: p, inducingSet: inducingSet{m.settings.inducing, m.settings.inducing.points}}
	return e, reserveInducing(e.limit())
}

func reserveInducing(m int) error {
	return reserve(sparse.Bytes(m), "the sparse method with "+count(m, "inducing point"), "give gp.Inducing a smaller number")
}

// limit returns the most inducing points that the engine will have.
func (e *sparseEngine) limit() int {
	switch n := len(e.Y); {
	case e.asked.points != nil:
		return e.asked.points.Len()
	case e.asked.count > 0:
		return min(n, e.asked.count)
	default:
		return min(n, max(lowestLimit, min(highestLimit, int(math.Sqrt(sparseWork/float64(n))))))
	}
}

// settled is a gain in the bound that is not worth more inducing points.
func (e *sparseEngine) settled() float64 { return max(settledFloor, settledPerRow*float64(len(e.Y))) }

func (*sparseEngine) name() string       { return "sparse" }
func (*sparseEngine) kind() EvidenceKind { return LowerBound }

func (e *sparseEngine) equip(p *fit.Problem) {
	p.Screen, p.Scalable, p.Copies = standIn(e.Problem), scalable(e.Problem), 1
	guide := p.Screen
	p.Engine = func(w *linalg.Worker) fit.Engine {
		return sparse.New(e.Problem, e.z, w).GuidedBy(guide(w).(sparse.Guide))
	}
}

// search starts at the optimum of the stand-in, which does not depend on any
// inducing points. It then chooses points and climbs the bound in turns, as each
// changes what is best for the other.
func (e *sparseEngine) search(ctx context.Context, p fit.Problem) (*fit.Result, error) {
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	rough := p
	rough.Engine, rough.Screen, rough.Copies = p.Screen, nil, math.MaxInt32
	start, err := fit.Maximise(progress.With(ctx, func(u progress.Update) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.2 * u.Fraction, Detail: "choosing a start"})
	}), rough)
	if err != nil {
		return nil, err
	}
	r, w := &fit.Result{Optimum: start.Optimum, Converged: true}, linalg.NewWorker(0)
	if err := e.choose(ctx, w, r); err != nil {
		return nil, err
	}
	space := fit.NewSpace(p)
	for turn := 1; space.Len() > 0; turn++ {
		// With too few points a long climb drifts to ever smoother functions, where
		// few seem enough. So while more may be added, it pauses to ask.
		steps := math.MaxInt
		if !e.asked.given() && e.z.Len() < e.limit() && turn < maxTurns/2 {
			steps = pauseSteps
		}
		bound, done, err := e.climb(ctx, w, p, space, r, steps)
		if err != nil || e.asked.points != nil || turn == maxTurns {
			return r, err
		}
		before := e.z
		if err := e.choose(progress.With(ctx, nil), w, r); err != nil {
			return nil, err
		}
		r.Evaluations++
		fresh, err := sparse.New(e.Problem, e.z, w).Evidence(ctx, r.Theta)
		if !(fresh > bound) {
			e.z = before
		}
		// Another climb would add only a part of what the fresh points did.
		if err != nil || done && !(fresh > bound+4*e.settled()) {
			return r, err
		}
	}
	return r, nil
}

// Absorb implements absorber.
func (e *sparseEngine) Absorb(theta []float64) float64 { return sparse.Absorb(e.Problem, theta) }

// choose sets the inducing points for r's theta. Unless their number is given,
// it doubles it until the bound settles.
func (e *sparseEngine) choose(ctx context.Context, w *linalg.Worker, r *fit.Result) error {
	if e.asked.points != nil {
		return nil
	}
	selector, limit, last := sparse.NewSelector(w, e.Cov, r.Theta, e.X), e.limit(), math.Inf(-1)
	m := firstInducing
	if e.z != nil {
		m = max(m, e.z.Len())
	}
	for ; ; m *= 2 {
		if e.asked.count > 0 || m > limit*3/4 {
			m = limit
		}
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.2 + 0.1*float64(m)/float64(limit), Detail: "choosing " + count(m, "inducing point")})
		rows, err := selector.Grow(ctx, m)
		if err != nil {
			return err
		}
		if e.z = e.X.Pick(rows); m == limit || len(rows) < m {
			return nil
		}
		r.Evaluations++
		p, err := sparse.Solve(ctx, w, e.Problem, e.z, r.Theta)
		if err != nil {
			return err
		}
		if gap, _ := p.Gap(); gap < e.settled()/4 || p.LogEvidence()-last < e.settled()/4 {
			return nil
		}
		last = p.LogEvidence()
	}
}

// climb moves r towards an optimum for the present inducing points. It returns
// the bound where it stops, and whether it arrived.
func (e *sparseEngine) climb(ctx context.Context, w *linalg.Worker, p fit.Problem, space *fit.Space, r *fit.Result, steps int) (bound float64, done bool, err error) {
	engine := p.Engine(w)
	f, climber := space.Objective(engine, p.Scalable), p.Method(space.Point(r.Theta), space.Box)
	// Steps on many rows are dear, and the last nat means less.
	st, tolerance := climber.State(), e.settled()*min(0.1, float64(len(e.Y))/1e5)
	for !st.Done && st.Steps < steps {
		if err := climber.Step(ctx, f, tolerance); err != nil {
			return 0, false, err
		}
		spent := float64(r.Evaluations + f.Evaluations)
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.3 + 0.7*spent/(spent+15), Detail: fmt.Sprintf("bound %.6g with %s", st.Value, count(e.z.Len(), "inducing point"))})
	}
	if math.IsInf(st.Value, -1) {
		return 0, false, fit.ErrNoStart
	}
	r.Theta, r.Value, r.Converged, r.Evaluations = space.Theta(st.X), st.Value, !st.Stuck, r.Evaluations+f.Evaluations
	if !slices.ContainsFunc(e.Cov.Params, func(p cov.Param) bool { return p.Prior != nil }) {
		return st.Value, st.Done, nil
	}
	r.Evaluations++
	bound, err = engine.Evidence(ctx, r.Theta)
	return bound, st.Done, err
}

func (e *sparseEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	p, err := sparse.Solve(ctx, w, e.Problem, e.z, theta)
	return p, explainSingular(err)
}

// extend chooses the inducing points again, as the new rows may lie far from the old ones.
func (e *sparseEngine) extend(ctx context.Context, w *linalg.Worker, _ posterior, theta []float64) (posterior, error) {
	if err := e.choose(progress.With(ctx, nil), w, &fit.Result{Optimum: fit.Optimum{Theta: theta}}); err != nil {
		return nil, explainSingular(err)
	}
	return e.solve(ctx, w, theta)
}

func (e *sparseEngine) describe(p posterior, asked bool) (line string, warnings []string) {
	n, m := len(e.Y), e.z.Len()
	about, atMost := p.(*sparse.Posterior).Gap()
	points := count(m, "inducing point")
	if !e.asked.given() && m == e.limit() && m < n {
		points += ", the most that are chosen unasked"
	}
	line = fmt.Sprintf("method: %s; the gap to the exact log evidence is about %.3g nats (%.2g a row), and at most %.3g",
		points, about, about/float64(n), atMost)
	if !asked {
		warnings = append(warnings, fmt.Sprintf("%s are too many for a dense matrix, so the sparse method was used, which is approximate", count(n, "row")))
	}
	switch {
	case m < e.asked.count && about < e.settled():
		warnings = append(warnings, fmt.Sprintf("the inducing points were capped at %d, not %d: every other row repeats them, or adds nothing to them", m, e.asked.count))
	case about > wideGapPerRow*float64(n):
		warnings = append(warnings, fmt.Sprintf("the function has more detail than %s can hold, so some of it is taken for noise; try gp.Inducing(%d)", count(m, "inducing point"), min(n, 2*m)))
	}
	return line, warnings
}
