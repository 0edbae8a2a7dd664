package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/internal/progress"
)

// A question asks for the posterior of a target, point by point.
type question struct {
	target  cov.Target
	offset  []float64 // added to the mean; may be nil
	known   []float64 // variances added to an observation's; may be nil
	y       []float64 // observations whose density is wanted; may be nil
	level   float64
	draws   int      // at most so many draws of the parameters; 0 for the usual number
	brief   bool     // costly intervals may be left out
	observe observer // nil for Gaussian noise
}

// An observer describes a new observation, given the function and the variance of
// the noise under each draw. The interval's ends lie z sds from the mean of a
// normal; z is 0 if none is wanted, and y is NaN if no density is.
type observer func(f normalMixture, noise []float64, z, y float64) observation

type observation struct{ mean, sd, lower, upper, logDensity float64 }

func observeGaussian(f normalMixture, noise []float64, z, y float64) (o observation) {
	for k, sd := range f.sds {
		noise[k] = math.Sqrt(sd*sd + noise[k])
	}
	observed := normalMixture{f.means, noise}
	o.mean = f.mean()
	o.sd, o.lower, o.upper = observed.interval(z)
	if !math.IsNaN(y) {
		o.logDensity = observed.logDensity(y)
	}
	return o
}

// An estimate answers a question, for the function and for a new observation.
type estimate struct {
	mean, expected   []float64 // of the function, and of an observation
	latent, observed band
	logDensity       []float64
	unexplained      []float64 // the posterior's share of the prior variance
	negative         float64   // the worst negative variance beyond rounding, or 0
}

type band struct{ sd, lower, upper []float64 }

func newEstimate(n int) *estimate {
	vector := func() []float64 { return make([]float64, n) }
	return &estimate{
		mean: vector(), expected: vector(), latent: band{vector(), vector(), vector()}, observed: band{vector(), vector(), vector()},
		logDensity: vector(), unexplained: vector(),
	}
}

// estimate mixes the posteriors of the parameters' draws; without draws there is one.
func (m *Model) estimate(ctx context.Context, q question) (*estimate, error) {
	n := q.target.Len()
	e, thetas := newEstimate(n), m.mixture(q.draws)
	batch := max(1024, min(1<<14, 1<<21/len(thetas)))
	defer progress.Report(ctx, progress.Update{Task: "predicting", Fraction: 1, Done: true})
	for lo := 0; lo < n; lo += batch {
		hi := min(n, lo+batch)
		parts := make([]cov.Marginals, len(thetas))
		err := m.eachPosterior(ctx, thetas, func(k int, w *linalg.Worker, p posterior) (err error) {
			done := float64(lo) + float64(k*(hi-lo))/float64(len(thetas))
			progress.Report(ctx, progress.Update{Task: "predicting", Fraction: done / float64(n)})
			parts[k], err = p.Marginals(ctx, w, q.target.Slice(lo, hi))
			return err
		})
		if err != nil {
			return nil, err
		}
		e.fill(q, lo, parts)
	}
	return e, nil
}

// eachPosterior visits the posterior at each theta of a mixture.
func (m *Model) eachPosterior(ctx context.Context, thetas [][]float64, visit func(k int, w *linalg.Worker, p posterior) error) error {
	if err := m.checkFunctions(); err != nil {
		return err
	}
	w := linalg.NewWorker(0)
	if m.chains == nil {
		return visit(0, w, m.posterior)
	}
	for k, theta := range thetas {
		p, err := m.engine.solve(ctx, w, theta)
		if err == nil {
			err = visit(k, w, p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fill summarises the points from first on.
func (e *estimate) fill(q question, first int, parts []cov.Marginals) {
	latent := normalMixture{make([]float64, len(parts)), make([]float64, len(parts))}
	noise := make([]float64, len(parts))
	at := func(v []float64, i int) float64 {
		if v == nil {
			return 0
		}
		return v[i]
	}
	z := distuv.UnitNormal.Quantile((1 + q.level) / 2)
	observedZ := z
	if q.brief {
		observedZ = 0
	}
	if q.observe == nil {
		q.observe = observeGaussian
	}
	for j := range parts[0].Mean {
		i := first + j
		for k, p := range parts {
			if p.Variance[j] < -1e-8*p.Prior[j] {
				e.negative = min(e.negative, p.Variance[j])
			}
			variance := max(0, p.Variance[j])
			latent.means[k], latent.sds[k] = p.Mean[j]+at(q.offset, i), math.Sqrt(variance)
			noise[k] = p.Noise[j] + at(q.known, i)
			e.unexplained[i] += variance / p.Prior[j] / float64(len(parts))
		}
		e.mean[i] = latent.mean()
		e.latent.sd[i], e.latent.lower[i], e.latent.upper[i] = latent.interval(z)
		y := math.NaN()
		if q.y != nil {
			y = q.y[i]
		}
		o := q.observe(latent, noise, observedZ, y)
		e.expected[i], e.observed.sd[i], e.observed.lower[i], e.observed.upper[i], e.logDensity[i] = o.mean, o.sd, o.lower, o.upper, o.logDensity
	}
}

// A normalMixture weighs its components equally.
type normalMixture struct{ means, sds []float64 }

func (x normalMixture) mean() float64 { return floats.Sum(x.means) / float64(len(x.means)) }

// interval returns the sd, and the quantiles that lie z sds from the mean of a normal.
func (x normalMixture) interval(z float64) (sd, lower, upper float64) {
	mean := x.mean()
	if len(x.means) == 1 {
		return x.sds[0], mean - z*x.sds[0], mean + z*x.sds[0]
	}
	for k, mu := range x.means {
		sd += (x.sds[k]*x.sds[k] + (mu-mean)*(mu-mean)) / float64(len(x.means))
	}
	sd = math.Sqrt(sd)
	return sd, x.quantile(-z, mean, sd), x.quantile(z, mean, sd)
}

// quantile solves cdf(v) = Φ(z) by Newton's method, kept inside a bracket.
func (x normalMixture) quantile(z, mean, sd float64) float64 {
	p := distuv.UnitNormal.CDF(z)
	reach := sd / math.Sqrt(min(p, 1-p)) // Chebyshev's bound
	lo, hi, v := mean-reach, mean+reach, mean+z*sd
	for range 60 {
		var cdf, density float64
		for k, mu := range x.means {
			width := max(x.sds[k], 1e-9*sd)
			t := (v - mu) / width
			cdf, density = cdf+math.Erfc(-t/math.Sqrt2)/2, density+math.Exp(-t*t/2)/width
		}
		excess := cdf - p*float64(len(x.means))
		if excess > 0 {
			hi = v
		} else {
			lo = v
		}
		next := v - excess*math.Sqrt(2*math.Pi)/density
		if !(next >= lo && next <= hi) {
			next = (lo + hi) / 2
		}
		if math.Abs(next-v) <= 1e-4*sd {
			return next
		}
		v = next
	}
	return v
}

func (x normalMixture) logDensity(v float64) float64 {
	logs := slices.Clone(x.means)
	for k, mu := range x.means {
		logs[k] = distuv.Normal{Mu: mu, Sigma: max(x.sds[k], 1e-150)}.LogProb(v)
	}
	return floats.LogSumExp(logs) - math.Log(float64(len(logs)))
}
