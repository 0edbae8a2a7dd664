package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Total returns the sum of y over a prediction's points. Its mean is the sum of theirs, and the rest comes from simulated futures.
func (f *Forecaster) Total(ctx context.Context, p *Prediction) (model.Total, error) {
	t := model.Total{Summary: dist.Summary{Mean: floats.Sum(p.Mean)}}
	if dist.Constant(f.Members[0].Problem.Rows.Y) {
		t.Lower, t.Median, t.Upper = t.Mean, t.Mean, t.Mean
		return t, nil
	}
	totals, weights, err := f.simulateTotals(ctx, p.InOrder().X)
	if err != nil {
		return t, err
	}
	stat.SortWeighted(totals, weights)
	t.Samples = len(totals)
	t.SD = stat.PopStdDev(totals, weights)
	quantile := func(z float64) float64 {
		return stat.Quantile(min(distuv.UnitNormal.CDF(z), 1-1e-9), stat.Empirical, totals, weights)
	}
	if top := quantile(dist.Z(1 - 2*rareShare)); t.SD > (top-quantile(0))/2 { // as in [trimmed]
		t.SD = stat.PopStdDev(list.Map(totals, func(v float64) float64 { return min(v, top) }), weights)
	}
	if f.Request.counts() {
		quantile = count{mean: t.Mean, sd: t.SD}.Quantile
	}
	z := dist.Z(p.Level)
	t.Lower, t.Median, t.Upper = quantile(-z), quantile(0), quantile(z)
	return t, nil
}

func (f *Forecaster) simulateTotals(ctx context.Context, x cov.Points) (totals, weights []float64, err error) {
	const fewestPaths, mostPaths, mostWork = 2000, 40_000, 3e8 // the last in rows times the size of the state
	random := dist.Random(f.Request.Seed)
	least, counts := f.least(), f.Request.counts()
	for m, b := range f.Members {
		future, offset, err := b.future(x)
		if err != nil {
			return nil, nil, err
		}
		all := max(fewestPaths, min(mostPaths, mostWork/float64(x.Len()*b.form.StateSize())))
		for k, d := range b.Draws {
			weight := b.Weight * d.Weight
			sums := make([]float64, int(math.Ceil(all*weight)))
			err := f.filters[m][k].Simulate(ctx, future, len(sums), random, func(path, row int, z float64) {
				y := z + offset[row]
				if !counts { // which take only the variance, before any is cut off at 0
					y = max(least, b.warp.Back(y))
				}
				sums[path] += y
			})
			if err != nil {
				return nil, nil, err
			}
			totals = append(totals, sums...)
			weights = append(weights, slices.Repeat([]float64{weight / float64(len(sums))}, len(sums))...)
		}
	}
	return totals, weights, nil
}
