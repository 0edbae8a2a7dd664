package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
	"github.com/gpnb/gpnb/internal/progress"
)

// An Integral is the posterior of the integral of a fit's function over a box.
type Integral struct {
	dist.Summary
	Fit      *Fit
	Box      design.Box // over all of the inputs
	Volume   float64
	Level    float64
	Warnings []string
}

// RequireLinear refuses an integral of a function that is not in the units of y.
func (p *Problem) RequireLinear() error {
	if p.Linear() {
		return nil
	}
	cause := p.Likelihood.Name + " likelihood"
	if p.Transform != nil {
		cause = p.Transform.Name + " transform"
	}
	return fmt.Errorf("under the %s y is not linear in the model's function, so its integral has no closed posterior; "+
		"draw functions with Sample, and sum those", cause)
}

// Integral mixes the integrals under the draws of the parameters, for a model of y/unit.
func (f *Fit) Integral(ctx context.Context, box design.Box, level, unit float64) (*Integral, error) {
	defer progress.Report(ctx, progress.Update{Task: "integrating", Fraction: 1, Done: true})
	progress.Report(ctx, progress.Update{Task: "integrating"})
	r := &Integral{Fit: f, Box: box, Volume: 1, Level: level}
	for _, j := range f.NumericColumns() {
		r.Volume *= box.Width(j)
	}
	best, doubt, err := f.refinedAverage(ctx, box)
	if err != nil {
		return nil, err
	}
	if doubt > best.sd/2 {
		r.Warnings = []string{fmt.Sprintf("the model has more detail in this box than %s can follow; "+
			"the sd includes an estimate of their error, and smaller boxes would do better", phrase.Count(best.nodes, "node"))}
	}
	draws := f.Draws(max(100, 1000*fewestNodes/best.nodes))
	averages := dist.Mixture{Weights: weights(draws)}
	err = f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) (err error) {
		progress.Report(ctx, progress.Update{Task: "integrating", Fraction: float64(k) / float64(len(draws))})
		a := best
		if !slices.Equal(draws[k].Theta, f.Theta) {
			a, err = f.averageOver(ctx, w, p, draws[k].Theta, box, best.nodes)
		}
		averages.Means = append(averages.Means, a.mean)
		averages.SDs = append(averages.SDs, math.Hypot(a.sd, doubt))
		return err
	})
	if err != nil {
		return nil, err
	}
	size := r.Volume * unit
	a := averages.Summary(dist.Z(level))
	r.Summary = dist.Summary{Mean: size * a.Mean, SD: size * a.SD, Lower: size * a.Lower, Upper: size * a.Upper}
	if size == 0 || !dist.Finite(r.Lower) || !dist.Finite(r.Upper) {
		return nil, errors.New("the integral is beyond the range of float64; rescale the inputs or the function")
	}
	return r, nil
}

// A boxAverage is the posterior of a function's average over a box, at one theta.
type boxAverage struct {
	mean, sd float64
	nodes    int  // for the parts that need a rule
	exact    bool // none does
}

const fewestNodes = 64

// refinedAverage adds nodes until the average settles, and returns how much the last of them changed it.
func (f *Fit) refinedAverage(ctx context.Context, box design.Box) (a boxAverage, doubt float64, err error) {
	const settled = 0.01 // of the sd
	most := 4096
	if f.Cov.HasGoTerm() {
		most /= 4
	}
	if err := f.CheckFunctions(); err != nil {
		return a, 0, err
	}
	w := linalg.NewWorker(0)
	last := boxAverage{mean: math.Inf(1)}
	for nodes := fewestNodes; ; nodes *= 4 {
		a, err = f.averageOver(ctx, w, f.Posterior, f.Theta, box, nodes)
		if a.exact || err != nil {
			return a, 0, err
		}
		doubt = max(math.Abs(a.mean-last.mean), math.Abs(a.sd-last.sd))
		if doubt < settled*a.sd || nodes == most {
			return a, doubt, nil
		}
		last = a
	}
}

func (f *Fit) averageOver(ctx context.Context, w *linalg.Worker, p infer.Posterior, theta []float64, box design.Box, nodes int) (boxAverage, error) {
	average, exact, err := quadrature.Average(ctx, w, f.Cov, theta, box, nodes)
	if err != nil {
		return boxAverage{}, err
	}
	average.Rule = func(nodes int) (cov.Points, []float64) {
		rule := quadrature.NewRule(box, nodes)
		return rule.Nodes, rule.Weights
	}
	mean, variance, err := f.Solver.Functional(ctx, w, p, average)
	if err != nil {
		return boxAverage{}, err
	}
	rounding := max(math.Sqrt(1e-15*average.Variance), 1e-15*math.Abs(f.Mean.Constant))
	a := boxAverage{mean: mean + f.Mean.Constant, sd: max(rounding, math.Sqrt(max(0, variance))), nodes: nodes, exact: exact}
	if !f.Mean.Varies() {
		return a, nil
	}
	rule := quadrature.NewRule(box, nodes)
	prior, err := f.Mean.At(rule.Nodes, theta)
	if err != nil {
		return a, err
	}
	a.mean = mean + floats.Dot(prior, rule.Weights)
	a.exact = false
	return a, nil
}
