package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/trials"
	"github.com/gpnb/gpnb/gplib/table"
)

// An Integral is the posterior of the integral of a function over a box.
type Integral struct {
	Mean, SD, Lower, Upper float64
	Volume                 float64 // of the box, with dates counted in days; Mean/Volume is the function's average

	// X and Y are the points at which [Integrate] evaluated its function, and the
	// values there, NaN where it failed. They are nil for a model's integral.
	X [][]float64
	Y []float64

	integral *model.Integral
}

func newIntegral(r *model.Integral) *Integral {
	return &Integral{Mean: r.Mean, SD: r.SD, Lower: r.Lower, Upper: r.Upper, Volume: r.Volume, integral: r}
}

// Integral returns the posterior of the integral of the function, without noise,
// over a box: {low, high}, such a pair for each numeric input, or text such as "x in [0,1]".
// On a date column the ends are times or dates as text, and the integral counts days.
//
// Options: [Level], [At] (the level of each group).
func (m *Model) Integral(ctx context.Context, bounds any, opts ...Option) (*Integral, error) {
	s, err := newSettings("Model.Integral", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireLinear(); err != nil {
		return nil, err
	}
	box, err := m.fit.ReadBox(bounds, s.at)
	if err != nil {
		return nil, err
	}
	r, err := m.fit.Integral(ctx, box, s.Level, 1)
	if err != nil {
		return nil, err
	}
	doubts, err := check.Integral(ctx, r)
	if err != nil {
		return nil, err
	}
	r.Warnings = append(r.Warnings, doubts...)
	return newIntegral(r), nil
}

// Integrate estimates the integral of a costly function over a box, with an error
// bar, by Bayesian quadrature. It fits a Gaussian process to the values so far,
// evaluates f where that most narrows the integral, and repeats.
//
// f and the bounds are as for [Minimize], with plain ranges only. A few points at which f fails are left
// out, with a warning; more are an error.
//
// Options: [Budget] (20, and 30 more for each input, unless given), [Level], [Names],
// [Surrogate], [Term], [Journal], [Seed].
func Integrate(ctx context.Context, f, bounds any, opts ...Option) (*Integral, error) {
	s, err := newSettings("Integrate", opts)
	if err != nil {
		return nil, err
	}
	r, log, err := trials.Integrate(ctx, f, bounds, s.trialOptions(), s.Level)
	if err != nil {
		return nil, err
	}
	integral := newIntegral(r)
	integral.X, integral.Y = log.Plain()
	return integral, nil
}

// Warnings returns the reasons to doubt the integral, apart from a model's own.
func (r *Integral) Warnings() []string { return slices.Clone(r.integral.Warnings) }

// Table returns the mean, the sd and the interval, in one row.
func (r *Integral) Table() *table.Table {
	return report.Table(nil, report.Number("mean", r.Mean), report.Number("sd", r.SD), report.Number("lower", r.Lower), report.Number("upper", r.Upper))
}

func (r *Integral) report() report.Report {
	f := r.integral.Fit
	average := "the function averages " + phrase.PlusMinus(r.Mean/r.Volume, r.SD/r.Volume)
	if slices.ContainsFunc(f.Cov.Columns, func(c cov.Column) bool { return c.Time }) {
		average = "the integral counts days; " + average
	}
	lines := []string{
		fmt.Sprintf("the integral is %s; with %s probability, from %s to %s",
			phrase.PlusMinus(r.Mean, r.SD), phrase.Percent(r.integral.Level), phrase.ToError(r.Lower, r.SD), phrase.ToError(r.Upper, r.SD)),
		fmt.Sprintf("for %s; %s", report.BoxText(f.Cov.Columns, r.integral.Box), average),
	}
	if r.Y != nil {
		lines = append(lines, fmt.Sprintf("from %s, modelled by %s", phrase.Count(len(r.Y), "evaluation"), f.Pasteable(f.Theta, 3)))
	}
	return report.Report{Lines: lines, Warnings: r.integral.Warnings}
}

// String gives the integral with its error bar, and any warnings.
func (r *Integral) String() string { return r.report().Text() }

// HTML is the summary as a notebook shows it.
func (r *Integral) HTML() string { return r.report().HTML() }

// Plot draws the model, as a curve over one input with the area shaded or as a map
// over two, beside the normal density of the integral.
func (r *Integral) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	if err := noOptions("Plot", opts); err != nil {
		return nil, err
	}
	return chart.Integral(ctx, r.integral)
}
