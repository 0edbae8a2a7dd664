package latent

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// sites are the Gaussian stand-ins for the likelihood, about the prior mean.
type sites struct{ tau, nu []float64 }

func newSites(n int) sites { return sites{make([]float64, n), make([]float64, n)} }

func (s sites) copyFrom(other sites) {
	copy(s.tau, other.tau)
	copy(s.nu, other.nu)
}

// set gives site i a precision, and a slope at z.
func (s sites) set(i int, tau, z, slope float64) {
	s.tau[i] = max(tau, minPrecision)
	s.nu[i] = slope + s.tau[i]*z
}

// An Engine evaluates the evidence and its derivatives again and again. Each
// evaluation starts from the sites of the nearest earlier one, so the last digits
// depend on their order: a repeatable fit gives all its work to one engine.
type Engine struct {
	Problem
	// Lax lets the sites stop early after a long move of theta. That suits a sampler, but not the end of a climb.
	Lax bool

	system
	data  []likelihood.Datum
	theta []float64
	lik   likelihood.Likelihood // at theta

	iteration
	alpha  []float64 // ν − τ·mean
	cache  []cachedSites
	newton newton

	meanSlopes []float64 // may be nil
}

// A precision says when the sites have settled.
type precision struct{ mode, sites float64 }

var (
	forFitting    = precision{1e-7, 1e-4}
	forPosteriors = precision{1e-10, 1e-7}
)

// cachedSites are those of an earlier theta.
type cachedSites struct {
	theta, levels []float64
	sites
}

// cacheSize is enough for each climb of a race to find its own last step.
const cacheSize = 24

// New returns an engine that works on w's threads.
func New(p Problem, w *linalg.Worker) *Engine {
	e := &Engine{Problem: p, system: newSystem(p, w), data: p.Data()}
	n := len(e.data)
	e.iteration, e.alpha = newIteration(n), make([]float64, n)
	e.newton = newton{make([]float64, n), make([]float64, n), make([]float64, n)}
	return e
}

// prior returns the prior mean behind site i.
func (e *Engine) prior(i int) float64 { return e.Mean[i%e.n] + e.levelOf(i/e.n) }

// Evidence returns the method's approximation to log p(y), or −Inf if theta is
// beyond its arithmetic.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	if err := e.fill(ctx, theta); err != nil {
		return 0, err
	}
	e.theta = append(e.theta[:0], theta...)
	e.lik = e.LikelihoodAt(theta)
	e.levels = e.Shares.At(theta)
	if e.Likelihood.ScaleFromNoise {
		e.moveNoiseToScale()
	}
	distance, warm := e.recall(theta)
	e.slack = 0
	if warm && e.Lax {
		e.slack = slackFor(distance, e.n)
	}
	// Without log-concavity there may be several optima, and the one that is
	// found must depend on theta alone.
	warm = warm && e.Likelihood.LogConcave
	value, err := e.infer(ctx, warm)
	if warm && err == nil && !e.converged {
		value, err = e.infer(ctx, false)
	}
	if e.converged {
		e.remember(theta)
	}
	return value, err
}

func (e *Engine) infer(ctx context.Context, warm bool) (value float64, err error) {
	e.steps, e.converged = 0, false
	switch e.Method {
	case Laplace:
		value, err = e.laplace(ctx, warm)
	case EP:
		value, err = e.propagate(ctx, warm)
	case Variational:
		value, err = e.bound(ctx, warm)
	}
	if singular(err) || err == nil && !dist.Finite(value) {
		e.converged = false
		return math.Inf(-1), nil
	}
	return value + e.shiftGap(), err
}

// sweeps settles the sites. aim writes its wish for site i into target, and returns
// the site's share of the evidence beyond −½ log|B| − ½ αᵀz.
func (e *Engine) sweeps(ctx context.Context, rising bool, aim func(target sites, i int) float64) (float64, error) {
	return e.settle(e.n, rising, func(target sites) (float64, error) {
		if err := e.factor(ctx, e.tau); err != nil {
			return 0, err
		}
		e.solve(e.nu, e.alpha, e.mean)
		if err := e.variances(ctx, e.variance); err != nil {
			return 0, err
		}
		if sum := simd.Sum(e.mean) + simd.Sum(e.variance); !dist.Finite(sum) {
			return math.NaN(), nil
		}
		if _, steep := e.lik.Density.(likelihood.Settler); steep && e.Method == Variational {
			e.refineMean()
		}
		value := -(e.logDet + simd.Dot(e.alpha, e.mean)) / 2
		for i := range e.data {
			value += aim(target, i)
		}
		return value, nil
	})
}

func singular(err error) bool {
	_, is := errors.AsType[*linalg.NotPositiveError](err)
	return is
}

// moveNoiseToScale takes the noise out of K and gives it to the likelihood.
func (e *Engine) moveNoiseToScale() {
	b := e.blocks[0]
	latent, observed := b.eval.Variances()
	for i, v := range latent {
		b.k.Set(i, i, v)
		square := observed[i] - v
		if e.Known != nil {
			square += e.Known[i]
		}
		e.data[i].Scale = math.Sqrt(max(square, 0) + leastNoise*v + minPrecision*minPrecision)
	}
}

// leastNoise is the share of the prior variance that outweighs rounding in K.
const leastNoise = 1e-11

// guess sets each site from its datum alone.
func (e *Engine) guess() {
	for i, d := range e.data {
		f, precision := e.lik.Guess(d)
		e.set(i, precision, f-e.prior(i), 0)
	}
}

// slackFor returns the gap at which a lax engine may stop after a move of theta by that distance.
// A gap g costs the evidence of n rows about n g² nats, so this costs at most about 0.005.
func slackFor(distance float64, rows int) float64 {
	return min(distance/2, 0.07) / math.Sqrt(float64(rows))
}

// thetaDistance is about half the length of the step between the logs of two thetas.
func thetaDistance(a, b []float64) (distance float64) {
	for i, v := range a {
		if v != b[i] {
			distance = math.Hypot(distance, (v-b[i])/(math.Abs(v)+math.Abs(b[i])))
		}
	}
	return distance
}

// recall restores the sites of the nearest earlier theta, if there is one.
func (e *Engine) recall(theta []float64) (distance float64, found bool) {
	nearest, least := -1, math.Inf(1)
	for k, r := range e.cache {
		if distance := thetaDistance(theta, r.theta); distance <= least {
			nearest, least = k, distance
		}
	}
	if nearest >= 0 {
		e.copyFrom(e.cache[nearest].sites)
		for c, earlier := range e.cache[nearest].levels { // sites lie about the prior mean
			simd.Axpy(e.part(e.nu, c), earlier-e.levels[c], e.part(e.tau, c))
		}
	}
	return least, nearest >= 0
}

func (e *Engine) remember(theta []float64) {
	var r cachedSites
	if len(e.cache) < cacheSize {
		r = cachedSites{theta: slices.Clone(theta), sites: newSites(len(e.tau))}
	} else {
		r = e.cache[0]
		e.cache = slices.Delete(e.cache, 0, 1)
	}
	copy(r.theta, theta)
	r.levels = e.levels
	r.copyFrom(e.sites)
	e.cache = append(e.cache, r)
}

// Gradient writes the derivative of the last Evidence. EP and the variational
// bound are stationary in their sites, so only Laplace has an implicit part.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	if err := e.invert(ctx); err != nil {
		return err
	}
	implicit := make([]float64, len(e.alpha))
	if e.Method == Laplace {
		if err := e.modeSensitivity(ctx, implicit); err != nil {
			return err
		}
	}
	if e.meanSlopes != nil {
		e.writeMeanSlopes(implicit)
	}
	clear(grad)
	part, pulls := make([]float64, len(grad)), make([]float64, len(e.blocks))
	for c, b := range e.blocks {
		pulls[c] = simd.Sum(e.part(e.alpha, c)) + simd.Sum(e.part(implicit, c))
		w, err := e.weights(ctx, c, e.alpha, implicit)
		if err != nil {
			return err
		}
		contract := b.eval.Contract
		if e.Likelihood.ScaleFromNoise {
			contract = e.contractScaled
		}
		if err := contract(ctx, w, part); err != nil {
			return err
		}
		simd.Axpy(grad, 1, part)
	}
	e.LikelihoodSlopes(e.theta, e.siteTerm, grad)
	return e.Shares.AddGradient(ctx, e.theta, pulls, grad)
}

// KnownShare is the most of a site's variance that the function may have at its row, and be as good as known.
// An iteration stops when the function does, and so leaves α unsettled there. It is then the slope of log p(y|z).
const KnownShare = 1e-7

// writeMeanSlopes adds α to the implicit slopes.
func (e *Engine) writeMeanSlopes(implicit []float64) {
	for i := range e.meanSlopes {
		alpha := e.alpha[i]
		if e.variance[i]*e.tau[i] < KnownShare && e.Likelihood.LogConcave {
			_, alpha = e.fit(i, e.mean[i])
		}
		e.meanSlopes[i] = alpha + implicit[i]
	}
}

// RecordMeanSlopes makes Gradient write the derivative in the prior mean at each row, of a lone latent function.
func (e *Engine) RecordMeanSlopes(slopes []float64) { e.meanSlopes = slopes }

// contractScaled gives the weights w to the function, and the slopes in the
// squared scale to the noise. Contract cannot tell the two apart, so it takes the
// slopes, and ContractCross, which sees no noise, takes the rest.
func (e *Engine) contractScaled(ctx context.Context, w linalg.Matrix, grad []float64) error {
	eval, slopes, part := e.blocks[0].eval, make([]float64, e.n), make([]float64, len(grad))
	for i, d := range e.data {
		slopes[i] = e.lik.ScaleSlope(d, e.prior(i)+e.mean[i], e.variance[i])
		w.Row(i)[i] -= (1 - leastNoise) * slopes[i]
	}
	w.MirrorLower()
	if err := eval.ContractCross(ctx, e.X, w, part, linalg.Matrix{}); err != nil {
		return err
	}
	w.Zero()
	for i, slope := range slopes {
		w.Set(i, i, slope)
	}
	err := eval.Contract(ctx, w, grad)
	simd.Axpy(grad, 1, part)
	return err
}

// Curvature adds weight times a stand-in for minus the Hessian to the lower
// triangle of h: the average information of the sites, taken as Gaussian data.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	logDensity := func(l likelihood.Likelihood, i int) float64 { return l.Log(e.data[i], e.prior(i)+e.mean[i]).Value }
	e.AddLikelihoodCurvature(e.theta, logDensity, weight, h)
	return e.information(ctx, e.alpha, weight, h)
}

// Residuals writes what the first latent function leaves unexplained, up to a factor.
func (e *Engine) Residuals(r []float64) { copy(r, e.alpha) }
