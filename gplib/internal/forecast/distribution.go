package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/structural"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// observer returns what turns each member's distribution of the transformed y into that of y.
func (f *Forecaster) observer() func([]dist.Mixture) dist.Distribution {
	y := f.Members[0].Problem.Rows.Y
	switch {
	case dist.Constant(y):
		return func([]dist.Mixture) dist.Distribution { return certain(y[0]) }
	case f.Request.counts():
		usual := dist.Mean(y)
		return func(z []dist.Mixture) dist.Distribution { return f.Members[0].count(z[0], usual) }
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
	d.Mean, d.SD = trimmed(d, z)
	return d
}

// trimmed returns the moments of a distribution, unless its highest thousandth rules them, as that of an unsure
// logarithm does. They are then those of the distribution with that part brought down to where it begins.
func trimmed(d warp.Distribution, z []dist.Mixture) (mean, sd float64) {
	const reach, step = 6, 0.25
	if !(d.SD > math.Abs(d.Mean)) {
		return d.Mean, d.SD
	}
	top := d.Quantile(dist.Z(1 - 2*rareShare))
	if d.SD <= (top-d.Quantile(0))/2 {
		return d.Mean, d.SD
	}
	var values, weights []float64
	for m, part := range d.Parts {
		for k, weight := range z[m].Weights {
			for t := -float64(reach); t <= reach; t += step {
				values = append(values, min(top, part.Back(z[m].Means[k]+t*z[m].SDs[k])))
				weights = append(weights, part.Weight*weight*math.Exp(-t*t/2))
			}
		}
	}
	return stat.PopMeanStdDev(values, weights)
}

// rareShare is the part of a distribution that may not rule its moments.
const rareShare = 1e-3

// count keeps the function from going below 0. The variance of what passes quickly is in proportion to
// the mean, as that of counts is, and is the model's own where the mean is the usual one.
func (b *Bound) count(z dist.Mixture, usual float64) count {
	var mean, passing float64
	for k, d := range b.Draws {
		variance, noise, swing := z.SDs[k]*z.SDs[k], d.Theta[structural.Noise], d.Theta[structural.Swing]
		quick := min(variance, noise*noise+swing*swing)
		own, _ := b.warp.Moments(z.Means[k], math.Sqrt(variance-quick))
		mean += d.Weight * own
		passing += d.Weight * quick
	}
	_, sd := z.Moments()
	return count{mean: mean, sd: math.Sqrt(max(0, sd*sd-passing) + passing*mean/usual)}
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
