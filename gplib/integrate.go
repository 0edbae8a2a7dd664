package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
	"github.com/gpnb/gpnb/internal/progress"
)

const fewestForIntegral = 5

// Integrate estimates the integral of a costly function over a box, with an error
// bar, by Bayesian quadrature. It fits a Gaussian process to the values so far,
// evaluates f where that most narrows the integral, and repeats.
//
// f and the bounds are as for [Minimize]. A few points at which f fails are left
// out, with a warning; more are an error.
//
// Options: [Budget] (20, and 30 more for each input, unless given), [Level], [Names],
// [Surrogate], [Term], [Journal], [Seed].
func Integrate(ctx context.Context, f, bounds any, opts ...Option) (*Integral, error) {
	s, err := newSettings("Integrate", opts, "Budget", "Level", "Names", "Surrogate", "Term", "Journal", "Seed")
	if err != nil {
		return nil, err
	}
	book, err := openLogbook(ctx, bounds, s)
	if err != nil {
		return nil, err
	}
	function, err := toObjective(f, len(book.columns))
	if err != nil {
		return nil, err
	}
	budget, err := s.evaluations(min(400, 20+30*len(book.columns)))
	if err != nil {
		return nil, err
	}
	if budget < fewestForIntegral {
		return nil, fmt.Errorf("gp.Budget(%d): an integral with an error bar needs at least %d evaluations", budget, fewestForIntegral)
	}
	defer progress.Report(ctx, progress.Update{Task: "integrating", Fraction: 1, Done: true})
	for {
		if book, err = book.evaluateAll(ctx, function, budget, s.design.journal); err != nil {
			return nil, err
		}
		if len(book.trials) >= budget {
			return book.integral(progress.With(ctx, nil), s)
		}
		if book, err = book.queueRound(ctx, s, budget); err != nil {
			return nil, err
		}
	}
}

// evaluateAll settles the pending trials, for an integral.
func (b logbook) evaluateAll(ctx context.Context, f objective, budget int, journal string) (_ logbook, err error) {
	for i, t := range b.trials {
		if !t.pending() {
			continue
		}
		progress.Report(ctx, progress.Update{Task: "integrating", Fraction: float64(i) / float64(budget), Detail: count(i, "evaluation")})
		if b, err = b.evaluate(ctx, f, i, journal); err != nil {
			return b, err
		}
	}
	if len(b.those(trial.failed)) > max(2, len(b.trials)/10) {
		return b, fmt.Errorf("%s; an integral needs a value everywhere, so narrow the bounds, or return 0 where the function does not count", b.failures())
	}
	return b, nil
}

// queueRound adds pending trials: an even spread at first, and then half as many
// again as there are, where the model of those says that they tell most.
func (b logbook) queueRound(ctx context.Context, s settings, budget int) (logbook, error) {
	d, n := len(b.columns), len(b.trials)
	size := min(budget-n, max(n/2, 2*b.opening()-n, 2))
	var us [][]float64
	switch {
	case n == 0:
		us = design.Latin(size, d, stream(s.seed, -1))
	case constant(resultsOf(b.those(trial.done))):
		taken, candidates := b.units(b.trials), design.Uniform(max(500, 3*size), d, stream(s.seed, n))
		for range size {
			u, _ := design.Farthest(candidates, taken)
			if taken = append(taken, u); ctx.Err() != nil {
				return b, ctx.Err()
			}
		}
		us = taken[n:]
	default:
		var err error
		if us, err = b.mostTelling(ctx, s, size); err != nil {
			return b, err
		}
	}
	return b.with(apply(us, func(u []float64) trial { return trial{x: b.box.At(u), y: math.NaN()} })...)
}

// mostTelling returns the points that most narrow the integral. A stationary model
// is too sure of itself wherever the function is sharper than elsewhere, so a
// point's gain is scaled by how badly the model predicts its neighbours.
func (b logbook) mostTelling(ctx context.Context, s settings, size int) ([][]float64, error) {
	const leastWeight = 0.1
	m, _, err := b.integrand(ctx, s)
	if err != nil {
		return nil, err
	}
	w, n := linalg.NewWorker(0), len(b.trials)
	average, _, err := quadrature.Average(ctx, w, m.cov, m.theta, b.box, 256)
	if err != nil {
		return nil, err
	}
	misfits, err := m.misfits(ctx)
	if err != nil {
		return nil, err
	}
	done := b.units(b.those(trial.done))
	us := slices.Concat(b.units(b.trials), design.Halton(max(500, 10*size), len(b.columns), stream(s.seed, n)))
	weights := apply(us, func(u []float64) float64 { return leastWeight + design.Blend(u, done, misfits) })
	chosen, err := quadrature.Choose(ctx, w, m.cov, m.theta, average, b.box.Points(us), weights, n, size)
	return cov.Pick(us, chosen), err
}

// misfits returns a surrogate's squared, standardised errors in predicting each row from the others.
func (m *Model) misfits(ctx context.Context) ([]float64, error) {
	mean, variance, err := m.posterior.LeaveOneOut(ctx, linalg.NewWorker(0))
	return apply(sequence(len(mean)), func(i int) float64 {
		miss := m.data.y[i] - m.mean.level - mean[i]
		return miss * miss / variance[i]
	}), err
}

// smoothnesses are the terms among which the evidence chooses. How narrow the
// error bar may be depends above all on that choice.
var smoothnesses = []string{"se", "matern52", "matern32", "matern12"}

// integrand returns the likeliest model of y/unit.
func (b logbook) integrand(ctx context.Context, s settings) (best *Model, unit float64, err error) {
	done, terms := b.those(trial.done), smoothnesses
	y := resultsOf(done)
	if unit = 1; s.design.surrogate != "" {
		terms = terms[:1]
	}
	if size := floats.Norm(y, math.Inf(1)); size > 0 && math.Abs(math.Log10(size)) > 50 {
		unit = max(1e-300, math.Pow(10, math.Round(math.Log10(size))))
		y, b.output = apply(y, func(v float64) float64 { return v / unit }), fmt.Sprintf("%s / %.0e", b.output, unit)
	}
	for _, term := range terms {
		m, err := b.surrogate(ctx, term, s, done, y)
		if err != nil {
			return nil, 0, err
		}
		if best == nil || m.search.Value > best.search.Value {
			best = m
		}
	}
	return best, unit, nil
}

// integral concludes a run.
func (b logbook) integral(ctx context.Context, s settings) (*Integral, error) {
	m, unit, err := b.integrand(ctx, s)
	if err != nil {
		return nil, err
	}
	r, err := m.integralOver(ctx, b.box, s.level, unit)
	if err != nil {
		return nil, err
	}
	r.X, r.Y = b.plain()
	r.lines = []string{fmt.Sprintf("from %s, modelled by %s", count(len(b.trials), "evaluation"), m.pasteable(m.theta, 3))}
	r.warnings = slices.Concat(b.warnings, m.warnings, r.warnings)
	if failures := b.failures(); failures != "" {
		r.warnings = append(r.warnings, failures+"; the model fills in there")
	}
	doubts, err := b.doubtIntegrand(ctx, m)
	r.warnings = append(r.warnings, doubts...)
	return r, err
}

// doubtIntegrand warns of a function whose values leave the error bar with little to go on.
func (b logbook) doubtIntegrand(ctx context.Context, m *Model) ([]string, error) {
	const sharp, lopsided = 6, 0.3 // sds; a share of all departures from the median
	done := b.those(trial.done)
	if constant(m.data.y) {
		return []string{fmt.Sprintf("%s is %g at every point; the error bar knows nothing of a feature that lies between them", b.output, done[0].y)}, nil
	}
	misfits, err := m.misfits(ctx)
	if err != nil {
		return nil, err
	}
	median := slices.Sorted(slices.Values(m.data.y))[len(done)/2]
	departures := apply(m.data.y, func(y float64) float64 { return math.Abs(y - median) })
	at := floats.MaxIdx(departures)
	if len(done) < 20 || departures[at] < lopsided*floats.Sum(departures) {
		if at = floats.MaxIdx(misfits); misfits[at] < sharp*sharp {
			return nil, nil
		}
	}
	return []string{fmt.Sprintf("the function is far sharper near %s than elsewhere; if it has a pole or a narrow peak there, the error bar is too small, so integrate that part alone or change the variable",
		b.text(done[at]))}, nil
}
