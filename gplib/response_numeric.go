package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// numericResponse is a number under a likelihood other than the Gaussian.
type numericResponse struct {
	likelihood.Numeric
	facts traits
}

func (r numericResponse) traits() traits { return r.facts }

func (numericResponse) view() view { return numberView{} }

func (r numericResponse) scaled() bool {
	_, is := r.Numeric.(likelihood.Scaled)
	return is
}

func (r numericResponse) read(y any) (series, error) {
	s, err := toNumbers(y, "y")
	for i, v := range s.values {
		if err := r.Check(v); err != nil && !math.IsNaN(v) {
			return s, fmt.Errorf("%s: %w", s.place(i), err)
		}
	}
	return s, err
}

// sketch clips the values to a wide fence about the bulk of them, so that outliers choose no start.
func (r numericResponse) sketch(y []float64) ([]float64, float64) {
	f := apply(y, func(v float64) float64 {
		guess, _ := r.Guess(likelihood.Datum{Y: v, Scale: 1})
		return guess
	})
	centre := r.Centre(y)
	distances := slices.Sorted(slices.Values(apply(f, func(v float64) float64 { return math.Abs(v - centre) })))
	if r.scaled() && distances[len(f)-1] > 0 {
		const fence = 50 // times the median distance, or the least that is not 0
		reach := fence * distances[max(len(f)/2, slices.IndexFunc(distances, func(d float64) bool { return d > 0 }))]
		f = apply(f, func(v float64) float64 { return max(centre-reach, min(centre+reach, v)) })
	}
	return f, centre
}

func (r numericResponse) usable(o observations, c *cov.Covariance) (observations, []string, error) {
	switch {
	case !r.scaled():
		return o, nil, refuseErrors(o.errors, r.facts)
	case !c.HasNoise() && (o.errors == nil || slices.Contains(o.errors, 0)):
		return o, nil, errors.New(`the student likelihood takes its scale from the covariance's noise, and there is none; add "+noise"`)
	}
	return o, nil, nil
}

func refuseErrors(sds []float64, t traits) error {
	if sds == nil {
		return nil
	}
	return fmt.Errorf("error bars mean nothing under the %s likelihood; leave them out", t.likelihood)
}

func (r numericResponse) engine(m *Model) (engine, error) {
	if t, ok := r.Numeric.(likelihood.Student); ok {
		_, share := commonest(m.data.y)
		return newLatentEngine(m, t.Tied(share), latent.Variational)
	}
	// A zero bounds the log rate on one side only. Over a run of them Laplace's method keeps the
	// prior's variance on both, so that its expected count, exp(mean + variance/2), soars.
	if slices.Contains(m.data.y, 0) {
		return newLatentEngine(m, r.Numeric, latent.Variational)
	}
	return newLatentEngine(m, r.Numeric, latent.Laplace)
}

// commonest returns the value that most rows have, and their share.
func commonest(y []float64) (value, share float64) {
	sorted, longest := slices.Sorted(slices.Values(y)), 0
	for first, i := 0, 1; i <= len(y); i++ {
		if i == len(y) || sorted[i] != sorted[first] {
			if i-first > longest {
				value, longest = sorted[first], i-first
			}
			first = i
		}
	}
	if longest == 1 {
		return value, 0
	}
	return value, float64(longest) / float64(len(y))
}

func (r numericResponse) predict(ctx context.Context, m *Model, x cov.Points, q question) (*Prediction, *estimate, error) {
	if !r.scaled() && q.known != nil {
		return nil, nil, refuseErrors(q.known, r.facts)
	}
	q.observe = r.fitted(m).observe
	return m.predictNumbers(ctx, x, q)
}

func (r numericResponse) leftOut(ctx context.Context, m *Model, level float64) (*Prediction, *estimate, error) {
	vectors, err := m.leftOutVectors(ctx)
	if err != nil {
		return nil, nil, err
	}
	variances := apply(vectors, func(v latent.Vector) float64 { return v.Cov[0] })
	e := newEstimate(m.Len())
	e.fill(question{level: level, y: m.data.y, known: m.data.variances(), observe: r.fitted(m).observe}, 0, []cov.Marginals{{
		Mean: apply(vectors, func(v latent.Vector) float64 { return v.Mean[0] }), Variance: variances, Prior: variances,
		Noise: apply(vectors, func(v latent.Vector) float64 { return v.Noise[0] }),
	}})
	return m.numbers(m.data.x, level, e), e, nil
}

// fitted returns the response with the likelihood's own parameters as the model has them.
func (r numericResponse) fitted(m *Model) numericResponse {
	r.Numeric = m.posterior.(vectorPosterior).Shape().(likelihood.Numeric)
	return r
}

// quantileDraws is the most draws of the parameters that the ends of an interval average over.
const quantileDraws = 24

// observe is an [observer]. The noise scales Student's t, and else adds to the function.
func (r numericResponse) observe(f normalMixture, noise []float64, z, y float64) (o observation) {
	n := float64(len(noise))
	sds, scales := slices.Clone(f.sds), make([]float64, len(noise))
	means, logs := make([]float64, len(noise)), make([]float64, len(noise))
	for k, mean := range f.means {
		if scales[k] = max(math.Sqrt(noise[k]), 1e-9*sds[k], 1e-100); !r.scaled() {
			sds[k] = math.Hypot(sds[k], math.Sqrt(noise[k]))
		}
		var variance float64
		means[k], variance = r.Moments(mean, sds[k]*sds[k], scales[k])
		o.mean, o.sd = o.mean+means[k]/n, o.sd+variance/n
		if !math.IsNaN(y) {
			logs[k] = likelihood.Tilt(r.Numeric, likelihood.Datum{Y: y, Scale: scales[k]}, mean, sds[k]*sds[k]).LogMass
		}
	}
	for _, mean := range means {
		o.sd += (mean - o.mean) * (mean - o.mean) / n
	}
	o.sd, o.logDensity = math.Sqrt(o.sd), floats.LogSumExp(logs)-math.Log(n)
	if z == 0 {
		return o
	}
	draws := evenSample(len(noise), quantileDraws)
	cdf := func(y float64) (p float64) {
		for _, k := range draws {
			p += likelihood.CDF(r.Numeric, likelihood.Datum{Y: y, Scale: scales[k]}, f.means[k], sds[k]) / float64(len(draws))
		}
		return p
	}
	o.lower = r.quantile(cdf, distuv.UnitNormal.CDF(-z), r.Level(f.means[0]-z*sds[0]), o.sd)
	o.upper = r.quantile(cdf, distuv.UnitNormal.CDF(z), r.Level(f.means[0]+z*sds[0]), o.sd)
	return o
}

// quantile returns the least y at which cdf reaches p. It brackets y from a guess,
// and closes in by false position with the Illinois rule.
func (r numericResponse) quantile(cdf func(float64) float64, p, guess, sd float64) float64 {
	step, resolution, round := sd, 1e-6*sd, func(v float64) float64 { return v }
	if r.Whole() {
		step, resolution, round = math.Ceil(math.Sqrt(1+guess)+1e-6*guess), max(1, 1e-9*guess), math.Floor
	}
	const most = 200 // steps of each search
	lo := round(guess)
	below := cdf(lo) - p
	hi, above := lo, below
	for k := 0; k < most && below >= 0; k++ {
		hi, above, lo, step = lo, below, lo-step, 2*step
		below = cdf(lo) - p
	}
	for k := 0; k < most && above < 0; k++ {
		lo, below, hi, step = hi, above, hi+step, 2*step
		above = cdf(hi) - p
	}
	for k, rose := 0, false; k < most && hi-lo > 1.5*resolution; k++ {
		mid := max(lo+resolution, min(hi-resolution, round(lo+(hi-lo)*below/(below-above))))
		excess := cdf(mid) - p
		if k > 0 && rose == (excess < 0) {
			below, above = below/2, above/2
		}
		if rose = excess < 0; rose {
			lo, below = mid, excess
		} else {
			hi, above = mid, excess
		}
	}
	return hi
}
