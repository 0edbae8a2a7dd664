package structural

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Prior is the log-normal of one number of theta.
type Prior struct{ Mu, Sigma float64 }

// A Posterior is the density of x = log theta. It is an [optim.Objective], for one goroutine.
type Posterior struct {
	series *Series
	given  int // the first so many rows are only conditioned on
	priors []Prior
	filter *Filter
	// leastNoise is the logarithm of the sn below which the filter would lose its digits to the mean's wide prior.
	leastNoise float64

	x           []float64
	value       float64
	all         Marginals // the errors and variances of every row, at the latest pass
	pass, other pass
	slopes      linalg.Matrix // of the standardised errors and log variances, in each number of x
	gradient    []float64     // nil until it is found for x
}

// A pass is what the filter finds at one theta.
type pass struct {
	errs, variances []float64
	misfit, logDet  float64 // Σ e²/D and Σ log D
}

// NewPosterior returns the posterior of theta. Its likelihood is that of the later rows, given the first so many.
func (f *Form) NewPosterior(r Rows, given int, priors []Prior) *Posterior {
	n := r.Len() - given
	newPass := func() pass { return pass{errs: make([]float64, n), variances: make([]float64, n)} }
	widest := 0.0
	for _, function := range r.Basis {
		widest = max(widest, floats.Norm(function, 2)/math.Sqrt(float64(r.Len())))
	}
	return &Posterior{
		leastNoise: math.Log(3e-7 * widest),
		given:      given, all: newMarginals(r.Len()),
		series: f.NewSeries(r, f.Origin), priors: priors, filter: f.NewFilter(),
		pass: newPass(), other: newPass(), slopes: linalg.New(len(priors), 2*n),
	}
}

// Len returns the number of rows in the likelihood.
func (p *Posterior) Len() int { return p.series.Len() - p.given }

// Whitened returns the standardised error of predicting each of those rows from all before it.
func (p *Posterior) Whitened(x []float64) []float64 {
	p.run(x, &p.other)
	return list.Make(p.Len(), func(i int) float64 { return p.other.errs[i] / math.Sqrt(p.other.variances[i]) })
}

func (p *Posterior) run(x []float64, into *pass) {
	p.filter.Reset(list.Map(x, math.Exp))
	p.filter.Take(p.series, p.all.Mean, p.all.Variance)
	copy(into.errs, p.all.Mean[p.given:])
	copy(into.variances, p.all.Variance[p.given:])
	into.misfit, into.logDet = 0, 0
	for i, e := range into.errs {
		into.misfit += e * e / into.variances[i]
		into.logDet += math.Log(into.variances[i])
	}
}

// logEvidence is −Inf if rounding has left some row no variance.
func (p *pass) logEvidence() float64 {
	evidence := -(p.misfit + p.logDet + float64(len(p.errs))*math.Log(2*math.Pi)) / 2
	if math.IsNaN(evidence) {
		return math.Inf(-1)
	}
	return evidence
}

// LogPrior returns the log density of x.
func LogPrior(priors []Prior, x []float64) (sum float64) {
	for i, prior := range priors {
		sum -= square((x[i]-prior.Mu)/prior.Sigma)/2 + math.Log(prior.Sigma*math.Sqrt(2*math.Pi))
	}
	return sum
}

// Value returns the log evidence plus the log prior.
func (p *Posterior) Value(ctx context.Context, x []float64) (float64, error) {
	p.x = append(p.x[:0], x...)
	p.gradient = nil
	p.run(x, &p.pass)
	p.value = p.pass.logEvidence() + LogPrior(p.priors, x)
	return p.value, ctx.Err()
}

// differentiate nudges each number in turn, and finds the slopes of e/√D and of log D/√2.
func (p *Posterior) differentiate(ctx context.Context) error {
	const nudge = 1e-3
	if p.gradient != nil {
		return nil
	}
	n := p.Len()
	gradient := make([]float64, len(p.x))
	for j, prior := range p.priors {
		if err := ctx.Err(); err != nil {
			return err
		}
		x := slices.Clone(p.x)
		x[j] += nudge
		p.run(x, &p.other)
		slopes := p.slopes.Row(j)
		gradient[j] = (prior.Mu - p.x[j]) / square(prior.Sigma)
		if math.IsInf(p.other.logEvidence(), 0) {
			clear(slopes)
			continue
		}
		for i, variance := range p.pass.variances {
			e, sd := p.pass.errs[i], math.Sqrt(variance)
			slopes[i] = (p.other.errs[i] - e) / (nudge * sd)
			slopes[n+i] = (p.other.variances[i] - variance) / (nudge * variance * math.Sqrt2)
			gradient[j] += slopes[n+i]*(e*e/variance-1)/math.Sqrt2 - slopes[i]*e/sd
		}
	}
	p.gradient = gradient
	return nil
}

// Gradient writes that of the last Value, by differences.
func (p *Posterior) Gradient(ctx context.Context, grad []float64) error {
	err := p.differentiate(ctx)
	copy(grad, p.gradient)
	return err
}

// Curvature writes the prior's precision plus the information Σ (∂e ∂eᵀ/D + ½ ∂D ∂Dᵀ/D²).
func (p *Posterior) Curvature(ctx context.Context, h linalg.Matrix) (bool, error) {
	err := p.differentiate(ctx)
	for i, prior := range p.priors {
		for j := range i + 1 {
			h.Set(i, j, simd.Dot(p.slopes.Row(i), p.slopes.Row(j)))
		}
		h.Row(i)[i] += 1 / square(prior.Sigma)
	}
	h.MirrorLower()
	return true, err
}

// Mode climbs from start, or from the priors' centre if that is nil, until under tolerance is left to gain.
func (p *Posterior) Mode(ctx context.Context, start []float64, tolerance float64) ([]float64, error) {
	const mostSteps, reach = 25, 7 // the second in sds of a prior
	x := list.Map(p.priors, func(q Prior) float64 { return q.Mu })
	sigmas := list.Map(p.priors, func(q Prior) float64 { return q.Sigma })
	box := optim.Box{Lo: slices.Clone(x), Hi: slices.Clone(x)}
	floats.AddScaled(box.Lo, -reach, sigmas)
	floats.AddScaled(box.Hi, reach, sigmas)
	box.Lo[Noise] = max(box.Lo[Noise], p.leastNoise)
	box.Hi[Noise] = max(box.Hi[Noise], p.leastNoise+1)
	copy(x, start)
	box.Clamp(x)
	climb := optim.LBFGS(x, box)
	state := climb.State()
	for !state.Done && state.Steps < mostSteps {
		if err := climb.Step(ctx, p, tolerance); err != nil {
			return nil, err
		}
	}
	return state.X, nil
}
