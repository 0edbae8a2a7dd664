package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/structural"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Forecaster is an estimate conditioned on its series. It is immutable.
type Forecaster struct {
	Request  Request
	Estimate *Estimate
	Members  []*Bound
	filters  [][]*structural.Filter // by member and draw, at the last row
}

// New fits a series.
func New(ctx context.Context, r Request) (*Forecaster, error) {
	e, err := r.Fit(ctx)
	if err != nil {
		return nil, err
	}
	return e.Resume(ctx, r)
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

// observer returns what turns each member's distribution of the transformed y into that of y.
func (f *Forecaster) observer() func([]dist.Mixture) dist.Distribution {
	y := f.Members[0].Problem.Rows.Y
	switch {
	case dist.Constant(y):
		return func([]dist.Mixture) dist.Distribution { return certain(y[0]) }
	case f.Request.counts():
		return func(z []dist.Mixture) dist.Distribution { return f.Members[0].count(z[0]) }
	}
	least := f.least()
	return func(z []dist.Mixture) dist.Distribution { return floored{f.mix(z), least} }
}

// least returns the lowest forecast. A model without logs may run into 0, and a series that is always positive is kept just above.
func (f *Forecaster) least() float64 {
	const share = 1e-3
	lowest := slices.Min(f.Members[0].Problem.Rows.Y)
	reachesZero := func(b *Bound) bool { return b.Problem.Transform == nil || b.Problem.Transform.Takes(0) }
	if lowest > 0 && slices.ContainsFunc(f.Members, reachesZero) {
		return share * lowest
	}
	return math.Inf(-1)
}

func (f *Forecaster) mix(z []dist.Mixture) warp.Distribution {
	var d warp.Distribution
	var moments dist.Mixture
	for m, b := range f.Members {
		d.Parts = append(d.Parts, warp.Part{Func: b.warp, Z: z[m], Weight: b.Weight})
		for k, weight := range z[m].Weights {
			mean, sd := b.warp.Moments(z[m].Means[k], z[m].SDs[k])
			moments.Weights = append(moments.Weights, b.Weight*weight)
			moments.Means = append(moments.Means, mean)
			moments.SDs = append(moments.SDs, sd)
		}
	}
	d.Mean, d.SD = moments.Moments()
	return d
}

// count keeps the function from going below 0, and the noise about it as it is.
func (b *Bound) count(z dist.Mixture) count {
	var c count
	_, c.sd = z.Moments()
	for k, d := range b.Draws {
		noise := d.Theta[structural.Noise]
		mean, _ := b.warp.Moments(z.Means[k], math.Sqrt(max(0, z.SDs[k]*z.SDs[k]-noise*noise)))
		c.mean += d.Weight * mean
	}
	return c
}

// floored raises the lowest values of a distribution to least.
type floored struct {
	warp.Distribution
	least float64
}

func (d floored) Moments() (mean, sd float64) { return max(d.least, d.Mean), d.SD }

func (d floored) Quantile(z float64) float64 { return max(d.least, d.Distribution.Quantile(z)) }

func (d floored) Above(v float64) float64 {
	if v < d.least {
		return 1
	}
	return d.Distribution.Above(v)
}

func certain(v float64) dist.Distribution {
	return dist.Mixture{Weights: []float64{1}, Means: []float64{v}, SDs: []float64{0}}
}
