package forecast

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// A Forecaster is an estimate conditioned on its series. It is immutable.
type Forecaster struct {
	Request  Request
	Estimate *Estimate
	Members  []*Bound
	filters  [][]*structural.Filter // by member and draw, at the last row
}

// Resume conditions on the series that the estimate was made for.
func (e *Estimate) Resume(ctx context.Context, r Request) (*Forecaster, error) {
	f := &Forecaster{Request: r, Estimate: e}
	for _, m := range e.Members {
		b, err := e.bind(r, m)
		if err != nil {
			return nil, err
		}
		series := b.form.NewSeries(b.rows, b.form.Origin)
		var filters []*structural.Filter
		for _, d := range m.Draws {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			filters = append(filters, b.form.Solve(series, d.Theta))
		}
		f.Members = append(f.Members, b)
		f.filters = append(f.filters, filters)
	}
	return f, nil
}

// future returns some points, which are in order, as a member's filters take them, and the prior mean there.
func (b *Bound) future(x cov.Points) (*structural.Series, []float64, error) {
	if err := b.estimate().CheckPoints(x); err != nil {
		return nil, nil, err
	}
	rows, offset, err := b.rowsAt(x)
	if err != nil {
		return nil, nil, err
	}
	return b.form.NewSeries(rows, b.rows.T[b.rows.Len()-1]), offset, nil
}

// Distributions returns that of y at each of some points after the last row.
func (f *Forecaster) Distributions(ctx context.Context, x cov.Points) ([]dist.Distribution, error) {
	order := kalman.Order(x[0])
	sorted := x.Pick(order)
	marginals := make([][]structural.Marginals, len(f.Members))
	for m, b := range f.Members {
		future, offset, err := b.future(sorted)
		if err != nil {
			return nil, err
		}
		for _, filter := range f.filters[m] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			predicted := filter.Predict(future)
			floats.Add(predicted.Mean, offset)
			marginals[m] = append(marginals[m], predicted)
		}
	}
	weights := list.Map(f.Members, func(b *Bound) []float64 { return weightsOf(b.Draws) })
	observe := f.observer()
	all := make([]dist.Distribution, len(order))
	for i, row := range order {
		all[row] = observe(list.Make(len(f.Members), func(m int) dist.Mixture { return mixtureAt(marginals[m], weights[m], i) }))
	}
	return all, nil
}

func mixtureAt(draws []structural.Marginals, weights []float64, i int) dist.Mixture {
	return dist.Mixture{
		Weights: weights,
		Means:   list.Map(draws, func(m structural.Marginals) float64 { return m.Mean[i] }),
		SDs:     list.Map(draws, func(m structural.Marginals) float64 { return math.Sqrt(max(0, m.Variance[i])) }),
	}
}
