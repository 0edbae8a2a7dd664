package trials

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A warp maps a function's values to those that a surrogate models, in which
// lower is better: v = (y − best)/unit or, bent, log(1 + v).
type warp struct {
	best, unit float64 // the unit is negative when maximising
	bent       bool
}

func (w warp) forward(y float64) float64 {
	v := (y - w.best) / w.unit
	if w.bent {
		return math.Log1p(v)
	}
	return v
}

func (w warp) back(v float64) float64 {
	if w.bent {
		v = math.Expm1(v)
	}
	return w.best + w.unit*v
}

// logSlope returns the sum of log |dv/dy|, which makes the evidences of two warps comparable.
func (w warp) logSlope(vs []float64) float64 {
	total := -float64(len(vs)) * math.Log(math.Abs(w.unit))
	if w.bent {
		total -= floats.Sum(vs)
	}
	return total
}

// warps returns those worth trying on some values that are not all the same. A
// few huge values would flatten the rest, which a logarithm undoes.
func warps(y []float64, sign float64) []warp {
	sorted := slices.Compact(dist.Sorted(list.Map(y, func(v float64) float64 { return sign * v })))
	n := len(sorted)
	best := sign * sorted[0]
	whole := sign * (sorted[n-1] - sorted[0])
	half := sign * (sorted[n/2] - sorted[0])
	all := []warp{{best: best, unit: whole}}
	if n >= 5 && whole/half > 3 && whole/half < 1e300 {
		all = append(all, warp{best: best, unit: half, bent: true})
	}
	return all
}

// A Surrogate is a study's model of its warped function.
type Surrogate struct {
	Fit  *model.Fit
	warp warp
}

// fitWarped returns the surrogate under the likeliest warp; nil until two values differ.
func (l Log) fitWarped(ctx context.Context, o Options) (best *Surrogate, err error) {
	y := Results(l.Those(Trial.Done))
	if dist.Constant(y) {
		return nil, nil
	}
	tried := warps(y, o.sign())
	size := math.Abs(tried[0].unit)
	if o.Surrogate != "" && size < obs.MaxMagnitude && size > 1/obs.MaxMagnitude {
		tried = []warp{{unit: o.sign()}} // the string is in the units of y
	}
	highest := math.Inf(-1)
	for _, w := range tried {
		vs := list.Map(y, w.forward)
		f, err := l.fitSurrogate(ctx, "matern52", o, vs)
		if err != nil {
			return nil, err
		}
		if evidence := f.Value + w.logSlope(vs); evidence > highest {
			highest = evidence
			best = &Surrogate{Fit: f, warp: w}
		}
	}
	return best, nil
}

// seesNoise reports whether the fitted noise is well above its prior's, and above what rounding adds.
func (s *Surrogate) seesNoise() bool {
	f := s.Fit
	prior, noise := cov.Target{Cov: f.Cov, X: f.Rows.X}.Variances(linalg.NewWorker(1), f.Theta)
	return math.Sqrt(dist.Mean(noise)) > max(5*usualNoise*dist.SD(f.Rows.Y), 1e-5*math.Sqrt(dist.Mean(prior)))
}

// At returns the function's median and its interval, in its own units.
func (s *Surrogate) At(ctx context.Context, x cov.Points, level float64) (middle, lower, upper []float64, err error) {
	p, err := s.Fit.Predict(ctx, model.Query{X: x, Level: level})
	if err != nil {
		return nil, nil, nil, err
	}
	middle = list.Map(p.Latent.Mean, s.warp.back)
	lower = list.Map(p.Latent.Lower, s.warp.back)
	upper = list.Map(p.Latent.Upper, s.warp.back)
	if s.warp.unit < 0 {
		lower, upper = upper, lower
	}
	return middle, lower, upper, nil
}
