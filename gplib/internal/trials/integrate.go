package trials

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
	"github.com/gpnb/gpnb/internal/progress"
)

// Integrate estimates the integral of f by Bayesian quadrature, and returns its evaluations too.
func Integrate(ctx context.Context, f, bounds any, o Options, level float64) (*model.Integral, Log, error) {
	const fewest = 5
	l, function, err := openWith(ctx, f, bounds, o)
	if err != nil {
		return nil, l, err
	}
	if err := input.RequireBox(l.Space, l.Columns); err != nil {
		return nil, l, err
	}
	budget, err := o.budget(min(400, 20+30*len(l.Columns)))
	if err != nil {
		return nil, l, err
	}
	if budget < fewest {
		return nil, l, fmt.Errorf("gp.Budget(%d): an integral with an error bar needs at least %d evaluations", budget, fewest)
	}
	defer progress.Report(ctx, progress.Update{Task: "integrating", Fraction: 1, Done: true})
	for {
		l, err = l.evaluateAll(ctx, function, budget, o.Journal)
		if err != nil {
			return nil, l, err
		}
		if len(l.Trials) >= budget {
			integral, err := l.integral(progress.With(ctx, nil), o, level)
			return integral, l, err
		}
		l, err = l.queueRound(ctx, o, budget)
		if err != nil {
			return nil, l, err
		}
	}
}

// evaluateAll settles the pending trials.
func (l Log) evaluateAll(ctx context.Context, f objective, budget int, journal string) (_ Log, err error) {
	for i, t := range l.Trials {
		if !t.Pending() {
			continue
		}
		progress.Report(ctx, progress.Update{Task: "integrating", Fraction: float64(i) / float64(budget), Detail: phrase.Count(i, "evaluation")})
		l, err = l.evaluate(ctx, f, i, journal)
		if err != nil {
			return l, err
		}
	}
	if len(l.Those(Trial.Failed)) > max(2, len(l.Trials)/10) {
		return l, fmt.Errorf("%s; an integral needs a value everywhere, so narrow the bounds, or return 0 where the function does not count",
			l.failures())
	}
	return l, nil
}

// queueRound adds pending trials: an even spread at first, and then half as many
// again as there are, where the model of those says that they tell most.
func (l Log) queueRound(ctx context.Context, o Options, budget int) (Log, error) {
	n := len(l.Trials)
	size := min(budget-n, max(n/2, 4*len(l.Columns)+6-n, 2))
	if n == 0 {
		return l.queue(design.Latin(size, len(l.Columns), o.random(-1))...)
	}
	choose := l.mostTelling
	if dist.Constant(Results(l.Those(Trial.Done), 0)) {
		choose = l.widestGaps
	}
	units, err := choose(ctx, o, size)
	if err != nil {
		return l, err
	}
	return l.queue(units...)
}

func (l Log) widestGaps(ctx context.Context, o Options, size int) ([][]float64, error) {
	taken := l.units(l.Trials)
	candidates := design.Uniform(max(500, 3*size), len(l.Columns), o.random(len(l.Trials)))
	for range size {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u, _ := design.Farthest(candidates, taken)
		taken = append(taken, u)
	}
	return taken[len(l.Trials):], nil
}

// mostTelling returns the points that most narrow the integral. A stationary model
// is too sure of itself wherever the function is sharper than elsewhere, so a
// point's gain is scaled by how badly the model predicts its neighbours.
func (l Log) mostTelling(ctx context.Context, o Options, size int) ([][]float64, error) {
	const leastWeight, nodes = 0.1, 256
	f, _, err := l.integrand(ctx, o)
	if err != nil {
		return nil, err
	}
	w := linalg.NewWorker(0)
	average, _, err := quadrature.Average(ctx, w, f.Cov, f.Theta, l.Box, nodes)
	if err != nil {
		return nil, err
	}
	misfits, err := misfits(ctx, f)
	if err != nil {
		return nil, err
	}
	n := len(l.Trials)
	fitted := l.units(l.fitted(f))
	units := slices.Concat(l.units(l.Trials), design.Halton(max(500, 10*size), len(l.Columns), o.random(n)))
	weights := list.Map(units, func(u []float64) float64 { return leastWeight + design.Blend(u, fitted, misfits) })
	chosen, err := quadrature.Choose(ctx, w, f.Cov, f.Theta, average, l.Box.Points(units), weights, n, size)
	return cov.Pick(units, chosen), err
}

// fitted returns the trial behind each row of a surrogate.
func (l Log) fitted(f *model.Fit) []Trial { return cov.Pick(l.Those(Trial.Done), f.Rows.Index) }

// misfits returns a surrogate's squared, standardised errors in predicting each row from the others.
func misfits(ctx context.Context, f *model.Fit) ([]float64, error) {
	left, err := f.Posterior.LeftOut(ctx, linalg.NewWorker(0))
	return list.Make(len(left.Mean), func(i int) float64 {
		miss := f.Rows.Y[i] - f.Mean.Constant - left.Mean[i]
		return miss * miss / (left.Variance[i] + left.Noise[i])
	}), err
}

// smoothnesses are the terms among which the evidence chooses. How narrow the
// error bar may be depends above all on that choice.
var smoothnesses = []string{"se", "matern52", "matern32", "matern12"}

// integrand returns the likeliest model of y/unit.
func (l Log) integrand(ctx context.Context, o Options) (best *model.Fit, unit float64, err error) {
	const mostDecades = 50
	terms := smoothnesses
	if o.Surrogate != "" {
		terms = terms[:1]
	}
	y := Results(l.Those(Trial.Done), 0)
	frame := l.plainFrame(0)
	unit = 1
	if size := floats.Norm(y, math.Inf(1)); size > 0 && math.Abs(math.Log10(size)) > mostDecades {
		unit = max(1e-300, math.Pow(10, math.Round(math.Log10(size))))
		y = list.Map(y, func(v float64) float64 { return v / unit })
		frame.output = fmt.Sprintf("%s / %.0e", frame.output, unit)
	}
	for _, term := range terms {
		f, err := frame.fit(ctx, term+"(ard)+noise", o, y, usualNoise, muchNoise)
		if err != nil {
			return nil, 0, err
		}
		if best == nil || f.Value > best.Value {
			best = f
		}
	}
	return best, unit, nil
}

// integral concludes a run.
func (l Log) integral(ctx context.Context, o Options, level float64) (*model.Integral, error) {
	f, unit, err := l.integrand(ctx, o)
	if err != nil {
		return nil, err
	}
	r, err := f.Integral(ctx, l.Box, level, unit)
	if err != nil {
		return nil, err
	}
	r.Warnings = slices.Concat(l.warnings, f.Findings.Warnings, r.Warnings)
	if failures := l.failures(); failures != "" {
		r.Warnings = append(r.Warnings, failures+"; the model fills in there")
	}
	doubts, err := l.checkIntegrand(ctx, f)
	r.Warnings = append(r.Warnings, doubts...)
	return r, err
}

// checkIntegrand warns of a function whose values leave the error bar with little to go on.
func (l Log) checkIntegrand(ctx context.Context, f *model.Fit) ([]string, error) {
	const (
		sharp      = 6   // sds
		lopsided   = 0.3 // a share of all departures from the median
		enoughRows = 20  // to tell that
	)
	fitted, y := l.fitted(f), f.Rows.Y
	if dist.Constant(y) {
		return []string{fmt.Sprintf("%s is %g at every point; the error bar knows nothing of a feature that lies between them",
			l.Goals[0].Name, fitted[0].Y[0])}, nil
	}
	misfits, err := misfits(ctx, f)
	if err != nil {
		return nil, err
	}
	median := dist.Sorted(y)[len(y)/2]
	departures := list.Map(y, func(v float64) float64 { return math.Abs(v - median) })
	worst := floats.MaxIdx(departures)
	if len(y) < enoughRows || departures[worst] < lopsided*floats.Sum(departures) {
		worst = floats.MaxIdx(misfits)
		if misfits[worst] < sharp*sharp {
			return nil, nil
		}
	}
	return []string{fmt.Sprintf("the function is far sharper near %s than elsewhere; if it has a pole or a narrow peak there, "+
		"the error bar is too small, so integrate that part alone or change the variable", l.Text(fitted[worst]))}, nil
}
