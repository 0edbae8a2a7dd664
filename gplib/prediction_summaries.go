package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// Above returns, for each point, the chance that a new observation there is more than v.
// Like the interval, it allows for the noise and averages over the parameters.
func (p *Prediction) Above(ctx context.Context, v float64) ([]float64, error) {
	if math.IsNaN(v) || math.Abs(v) > obs.MaxMagnitude {
		return nil, fmt.Errorf("Above(%g): give a value of y", v)
	}
	return p.ask(ctx, "Above", func(y dist.Distribution) float64 { return y.Above(v) })
}

// Quantile returns, for each point, the least value that a new observation there
// stays at or under with probability q. Median, Lower and Upper are such quantiles.
func (p *Prediction) Quantile(ctx context.Context, q float64) ([]float64, error) {
	if !(q > 0 && q < 1) {
		return nil, fmt.Errorf("Quantile(%g): give a probability between 0 and 1, such as 0.9", q)
	}
	z := distuv.UnitNormal.Quantile(q)
	return p.ask(ctx, "Quantile", func(y dist.Distribution) float64 { return y.Quantile(z) })
}

// ask predicts again, since the distributions under all the draws would be too large to keep.
func (p *Prediction) ask(ctx context.Context, call string, of func(dist.Distribution) float64) ([]float64, error) {
	from, err := p.numericSource(ctx, call)
	if err != nil {
		return nil, err
	}
	q := p.query
	q.Brief = true
	q.Ask = of
	answer, err := from.Predict(ctx, q)
	if err != nil {
		return nil, err
	}
	return answer.Answers, nil
}

func (p *Prediction) numericSource(ctx context.Context, call string) (model.Predictor, error) {
	if p.of.Classifies() {
		return nil, fmt.Errorf("%s is for numbers, and this predicts classes; read its Probability instead", call)
	}
	return p.source(ctx)
}

// A Total is the sum of new observations, one at each point of a prediction.
type Total struct {
	Mean, Median, SD, Lower, Upper float64

	about string
}

// Total returns the sum of new observations at the points, with an interval at the
// prediction's level. It allows for the noise, the parameters, and the correlation
// between the points. With [Trials] it is the number of successes, and without, the
// sum of the probabilities.
//
// Under Gaussian noise and no transform it has a closed form, and takes up to 50,000
// points. Otherwise it takes up to 5,000, and all but its mean come from samples.
//
// Options: [Seed].
func (p *Prediction) Total(ctx context.Context, opts ...Option) (*Total, error) {
	s, err := newSettings("Prediction.Total", opts)
	if err != nil {
		return nil, err
	}
	from, err := p.numericSource(ctx, "Total")
	if err != nil {
		return nil, err
	}
	f, ok := from.(*model.Fit)
	if !ok {
		return nil, errors.New("a mixture of experts has no joint distribution of its points, so it has no Total; add up the means, or use gp.Fit")
	}
	t, err := f.Total(ctx, p.query, p.predicted, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	name := f.OutputLabel()
	if p.query.Extras[obs.Trials] != nil {
		name = f.Spec.Output
	}
	about := fmt.Sprintf("the total of %s over %s, with its %s interval", name, phrase.Count(len(p.Mean), "point"), phrase.Percent(p.query.Level))
	if t.Samples > 0 {
		about += ", from " + phrase.Count(t.Samples, "sample")
	}
	return &Total{Mean: t.Mean, Median: t.Median, SD: t.SD, Lower: t.Lower, Upper: t.Upper, about: about}, nil
}

// Table returns the total in one row.
func (t *Total) Table() *table.Table {
	column := func(name string, v float64) *table.Column { return table.Numbers(name, []float64{v}) }
	return report.Table(nil,
		column("mean", t.Mean), column("median", t.Median), column("sd", t.SD), column("lower", t.Lower), column("upper", t.Upper))
}

func (t *Total) report() report.Report {
	return report.Report{Lines: []string{t.about}, Table: t.Table()}
}

// String returns the table as text.
func (t *Total) String() string { return t.report().Text() }

// HTML returns the table as a notebook shows it.
func (t *Total) HTML() string { return t.report().HTML() }
