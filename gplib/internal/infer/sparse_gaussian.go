package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/sparse"
	"github.com/gpnb/gpnb/internal/progress"
)

// gaussianBound is Titsias's.
type gaussianBound struct{ Problem }

func (b gaussianBound) limit() int {
	const (
		lowest, highest = 256, 2000
		work            = 3e10 // rows × points²
	)
	return b.limitOr(max(lowest, min(highest, int(math.Sqrt(work/float64(b.Rows.Len()))))))
}

func (b gaussianBound) bytes() float64 { return sparse.Bytes(b.limit()) }

func (b gaussianBound) engine(inducing cov.Points) Engine {
	return sparseEngine{Problem: b.gaussian(), z: inducing, bound: b}
}

func (b gaussianBound) place(ctx context.Context, theta []float64) (cov.Points, error) {
	return b.choose(ctx, linalg.NewWorker(0), b.gaussian(), 0, &fit.Result{Optimum: fit.Optimum{Theta: theta}})
}

// choose returns inducing points for r's theta, and counts its evaluations in r. Unless
// their number is given, it doubles it from at least so many until the bound settles.
func (b gaussianBound) choose(ctx context.Context, w *linalg.Worker, data exact.Problem, least int, r *fit.Result) (z cov.Points, err error) {
	const firstPoints = 128
	if b.Inducing.Points != nil {
		return b.Inducing.Points, nil
	}
	limit := b.limit()
	first := max(firstPoints, least)
	if b.Inducing.Given() {
		first = limit
	}
	selector := sparse.NewSelector(w, data.Cov, r.Theta, data.X)
	settled := settledGain(len(data.Y)) / 4
	last := math.Inf(-1)
	for m := range doubled(first, limit) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: startShare, Detail: "choosing " + phrase.Count(m, "inducing point")})
		rows, err := selector.Grow(ctx, m)
		if err != nil {
			return nil, err
		}
		z = data.X.Pick(rows)
		if m == limit || len(rows) < m {
			break
		}
		r.Evaluations++
		p, err := sparse.Solve(ctx, w, data, z, r.Theta)
		if err != nil {
			return nil, err
		}
		if gap, _ := p.Gap(); gap < settled || p.LogEvidence()-last < settled {
			break
		}
		last = p.LogEvidence()
	}
	return z, nil
}

func (b gaussianBound) climbInTurns(ctx context.Context, f fit.Problem, r *fit.Result) (cov.Points, error) {
	const maxTurns, pauseSteps = 12, 3
	w := linalg.NewWorker(0)
	data := b.gaussian()
	z, err := b.choose(ctx, w, data, 0, r)
	if err != nil {
		return nil, err
	}
	z, err = b.coarsen(ctx, w, data, f, z, r)
	if err != nil {
		return nil, err
	}
	n := len(data.Y)
	guide := standIn(data)
	f.Scalable = scalable(data)
	// Steps on many rows are dear, and the last nat means less.
	c := climb{Problem: f, space: fit.NewSpace(f), tolerance: settledGain(n) * min(0.1, float64(n)/1e5)}
	for turn := 1; c.space.Len() > 0; turn++ {
		// With too few points a long climb drifts to ever smoother functions, where
		// few seem enough. So while more may be added, it pauses to ask.
		steps := math.MaxInt
		if !b.Inducing.Given() && z.Len() < b.limit() && turn < maxTurns/2 {
			steps = pauseSteps
		}
		engine := guided(data, z, guide, w)
		done, err := c.run(ctx, engine, boundWith(z), steps, r)
		if err != nil || b.Inducing.Points != nil || turn == maxTurns {
			return z, err
		}
		reached, err := boundAt(ctx, engine, f, r)
		if err != nil {
			return nil, err
		}
		fresh, err := b.choose(progress.With(ctx, nil), w, data, z.Len(), r)
		if err != nil {
			return nil, err
		}
		r.Evaluations++
		offered, err := sparse.New(data, fresh, w).Evidence(ctx, r.Theta)
		if offered > reached {
			z = fresh
		}
		// Another climb would add only a part of what the fresh points did.
		if err != nil || done && !(offered > reached+4*settledGain(n)) {
			return z, err
		}
	}
	return z, nil
}

// coarsen moves r to a smoother start, if that has the higher bound, and returns its points.
// The stand-in's blocks of neighbours see detail that the inducing points z may be far too few
// to hold, and from there the bound rises fastest by calling everything noise. A thin
// sample of the rows sees only what so few points can.
func (b gaussianBound) coarsen(
	ctx context.Context, w *linalg.Worker, data exact.Problem, f fit.Problem, z cov.Points, r *fit.Result,
) (cov.Points, error) {
	const (
		probeRows, fewestRows, mostRows = 2000, ScreenRows, 1000
		wideGap                         = 0.5 // nats a row
	)
	n := len(data.Y)
	rows := max(fewestRows, min(mostRows, z.Len()))
	if z.Len() < b.limit() || rows >= n || !slices.ContainsFunc(f.Cov.Params, func(p cov.Param) bool { return !p.Fixed }) {
		return z, nil
	}
	order := dist.Random(1).Perm(n)
	probe, err := sparse.Solve(ctx, w, data.Pick(order[:min(n, probeRows)]), z, r.Theta)
	if err != nil {
		return nil, err
	}
	if gap, _ := probe.Gap(); gap < wideGap*float64(min(n, probeRows)) {
		return z, nil
	}

	thin := f
	thin.X, thin.Y = f.X.Pick(order[:rows]), cov.Pick(f.Y, order[:rows])
	thin.Screen = nil
	EquipDense(data.Pick(order[:rows]), &thin)
	smooth, err := fit.Maximise(progress.With(ctx, nil), thin)
	if err != nil {
		return nil, err
	}
	smooth.Evaluations = r.Evaluations + 2
	points, err := b.choose(ctx, w, data, z.Len(), smooth)
	if err != nil {
		return nil, err
	}
	r.Evaluations = smooth.Evaluations
	before, err := sparse.New(data, z, w).Evidence(ctx, r.Theta)
	if err != nil {
		return nil, err
	}
	after, err := sparse.New(data, points, w).Evidence(ctx, smooth.Theta)
	if err != nil || after <= before {
		return z, err
	}
	r.Optimum = smooth.Optimum
	return points, nil
}

// boundAt returns r's value without any log prior.
func boundAt(ctx context.Context, engine fit.Engine, f fit.Problem, r *fit.Result) (float64, error) {
	if !slices.ContainsFunc(f.Cov.Params, func(p cov.Param) bool { return p.Prior != nil }) {
		return r.Value, nil
	}
	r.Evaluations++
	return engine.Evidence(ctx, r.Theta)
}

func guided(data exact.Problem, z cov.Points, guide func(*linalg.Worker) fit.Engine, w *linalg.Worker) fit.Engine {
	return sparse.New(data, z, w).GuidedBy(guide(w).(sparse.Guide))
}

type sparseEngine struct {
	exact.Problem
	z     cov.Points
	bound gaussianBound
}

func (sparseEngine) Evidence() Evidence { return LowerBound }

func (e sparseEngine) Equip(f *fit.Problem, _ bool) {
	guide := standIn(e.Problem)
	f.Engine = func(w *linalg.Worker) fit.Engine { return guided(e.Problem, e.z, guide, w) }
	f.Screen = guide
	f.Scalable = scalable(e.Problem)
	f.Copies = 1
}

func (e sparseEngine) Absorb(theta []float64) float64 { return sparse.Absorb(e.Problem, theta) }

func (e sparseEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := sparse.Solve(ctx, w, e.Problem, e.z, theta)
	return sparsePosterior{Posterior: p, engine: e}, ExplainSingular(err)
}

type sparsePosterior struct {
	*sparse.Posterior
	engine sparseEngine
}

func (p sparsePosterior) LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error) {
	return noisyMarginals(p.LeaveOneOut(ctx, w))
}

func (p sparsePosterior) Describe() (d Description) {
	b := p.engine.bound
	n, m := b.Rows.Len(), p.engine.z.Len()
	about, atMost := p.Gap()
	points := phrase.Count(m, "inducing point")
	if !b.Inducing.Given() && m == b.limit() && m < n {
		points += ", the most that are chosen unasked"
	}
	d.Method = fmt.Sprintf("%s; the gap to the exact log evidence is about %.3g nats (%.2g a row), and at most %.3g",
		points, about, about/float64(n), atMost)
	if !b.asked() {
		d.Doubts = append(d.Doubts, phrase.Count(n, "row")+
			" are too many for a dense matrix, so the sparse method was used, which is approximate")
	}
	if m < b.Inducing.Count && about < settledGain(n) {
		d.Doubts = append(d.Doubts, fmt.Sprintf(
			"the inducing points were capped at %d, not %d: every other row repeats them, or adds nothing to them", m, b.Inducing.Count))
		return d
	}
	d.Doubts = append(d.Doubts, tooFewPoints(about, m, n, ", so some of it is taken for noise")...)
	return d
}
