package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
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
	sorted := slices.Compact(slices.Sorted(slices.Values(apply(y, func(v float64) float64 { return sign * v }))))
	gap := func(k int) float64 { return sign * (sorted[k] - sorted[0]) }
	best, n := sign*sorted[0], len(sorted)
	all := []warp{{best, gap(n - 1), false}}
	if middle := gap(n / 2); n >= 5 && gap(n-1)/middle > 3 && gap(n-1)/middle < 1e300 {
		all = append(all, warp{best, middle, true})
	}
	return all
}

// A belief is what a study makes of its trials.
type belief struct {
	value *Model // of the warped function; nil until two values differ
	warp  warp
}

func (s *Study) believe(ctx context.Context) (b belief, err error) {
	done := s.book.those(trial.done)
	y := resultsOf(done)
	if constant(y) {
		return b, nil
	}
	tried := warps(y, s.sign())
	if size := math.Abs(tried[0].unit); s.settings.design.surrogate != "" && size < maxMagnitude && size > 1/maxMagnitude {
		tried = []warp{{unit: s.sign()}} // the string is in the units of y
	}
	best := math.Inf(-1)
	for _, w := range tried {
		vs := apply(y, w.forward)
		m, err := s.book.surrogate(ctx, "matern52", s.settings, done, vs)
		if err != nil {
			return b, err
		}
		if evidence := m.search.Value + w.logSlope(vs); evidence > best {
			best, b.value, b.warp = evidence, m, w
		}
	}
	return b, nil
}

// seesNoise reports whether the fitted noise is well above its prior's, and above what rounding adds.
func (b belief) seesNoise() bool {
	if b.value == nil {
		return false
	}
	m := b.value
	prior, noise := cov.Target{Cov: m.cov, X: m.data.x}.Variances(linalg.NewWorker(1), m.theta)
	return math.Sqrt(average(noise)) > max(5*usualNoise*spread(m.data.y), 1e-5*math.Sqrt(average(prior)))
}

// at returns the function's median and its interval, in its own units.
func (b belief) at(ctx context.Context, x cov.Points, level float64) (middle, lower, upper []float64, err error) {
	p, _, err := b.value.predict(ctx, x, question{level: level})
	if err != nil {
		return nil, nil, nil, err
	}
	middle, lower, upper = apply(p.LatentMean, b.warp.back), apply(p.LatentLower, b.warp.back), apply(p.LatentUpper, b.warp.back)
	if b.warp.unit < 0 {
		lower, upper = upper, lower
	}
	return middle, lower, upper, nil
}
