package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	budget, err := s.design.evaluations(min(400, 20+30*len(book.columns)))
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
	us := design.Halton(max(500, 10*size), d, stream(s.seed, n))
	switch done := b.those(trial.done); {
	case n == 0:
		us = design.Latin(size, d, stream(s.seed, -1))
	case constant(resultsOf(done)):
		taken := b.units(b.trials)
		for range size {
			u, _ := design.Farthest(us, taken)
			taken = append(taken, u)
		}
		us = taken[n:]
	default:
		models, _, err := b.integrands(ctx, s)
		if err != nil {
			return b, err
		}
		m, w := models[0], linalg.NewWorker(0)
		average, _, err := quadrature.Average(ctx, w, m.cov, m.theta, b.box, 256)
		if err != nil {
			return b, err
		}
		all := slices.Concat(b.units(b.trials), us)
		chosen, err := quadrature.Choose(ctx, w, m.cov, m.theta, average, b.box.Points(all), n, size)
		if err != nil {
			return b, err
		}
		us = apply(chosen, func(i int) []float64 { return all[i] })
	}
	return b.with(apply(us, func(u []float64) trial { return trial{x: b.box.At(u), y: math.NaN()} })...)
}

// smoothnesses are the terms among which the evidence chooses. How narrow the
// error bar may be depends above all on that choice.
var smoothnesses = []string{"se", "matern52", "matern32", "matern12"}

// integrands returns models of y/unit, the likeliest first.
func (b logbook) integrands(ctx context.Context, s settings) (models []*Model, unit float64, err error) {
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
		models = append(models, m)
	}
	slices.SortStableFunc(models, func(p, q *Model) int { return cmp.Compare(q.search.Value, p.search.Value) })
	return models, unit, nil
}

// integral concludes a run.
func (b logbook) integral(ctx context.Context, s settings) (*Integral, error) {
	models, unit, err := b.integrands(ctx, s)
	if err != nil {
		return nil, err
	}
	m := models[0]
	r, err := integralOf(ctx, models[:1], b.box, s.level, unit)
	if err != nil {
		return nil, err
	}
	r.X, r.Y = b.plain()
	r.lines = []string{fmt.Sprintf("from %s, modelled by %s", count(len(b.trials), "evaluation"), m.format(m.theta, 3))}
	r.warnings = slices.Concat(b.warnings, m.warnings, r.warnings)
	if failures := b.failures(); failures != "" {
		r.warnings = append(r.warnings, failures+"; the model fills in there")
	}
	if y := resultsOf(b.those(trial.done)); constant(y) {
		r.warnings = append(r.warnings, fmt.Sprintf("%s is %g at every point; the error bar knows nothing of a feature that lies between them", b.output, y[0]))
	}
	return r, nil
}
