package latent

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	maxSweeps = 400
	// A sweep moves the sites so far towards their targets, and less after a setback.
	maxDamping, minDamping = 0.8, 1e-7
	history                = 8       // sweeps that are mixed
	manySites              = 1 << 18 // beyond which two are, to save memory
)

// An iteration is a search for sites that are their own targets.
type iteration struct {
	sites
	mean, variance []float64 // of q, at each site
	precision      precision
	slack          float64 // a gap that will do for this evaluation, if it is above the precision
	steps          int
	converged      bool
	anderson       anderson
}

func newIteration(n int) iteration {
	return iteration{sites: newSites(n), mean: make([]float64, n), variance: make([]float64, n), precision: forFitting}
}

// Precise makes an engine converge as far as a dense posterior does.
func (e *iteration) Precise() { e.precision = forPosteriors }

// Rough makes an engine stop once its evidence is good enough to compare.
func (e *iteration) Rough() { e.precision.sites = 2e-3 }

func (e *iteration) tolerance() float64 { return max(e.precision.sites, e.slack) }

// settle moves the sites of so many rows until each is at its target, and returns
// the evidence. sweep computes q and the evidence from the sites, and writes their
// targets. With rising, the evidence is a bound that no accepted sweep may lower.
func (e *iteration) settle(rows int, rising bool, sweep func(target sites) (float64, error)) (float64, error) {
	a := &e.anderson
	a.reset(len(e.tau))
	damping, best, leastGap := maxDamping, math.Inf(-1), math.Inf(1)
	for e.steps = 1; ; e.steps++ {
		value, err := sweep(a.target)
		gap := e.gap(rows)
		if err != nil && !singular(err) {
			return 0, err
		}
		worse := err != nil || !dist.Finite(gap+value) || !rising && gap > 3*a.gap || rising && !(value >= best-1e-9*(1+math.Abs(best)) || gap < min(1e-2, a.gap))
		if worse && e.steps == 1 {
			return math.Inf(-1), err
		}
		if worse {
			if !a.extrapolated {
				damping /= 2
			}
			a.forget()
			if damping < minDamping || e.steps >= maxSweeps { // end where the last good sweep did
				e.copyFrom(a.from)
				value, err = sweep(a.target)
				e.converged = e.gap(rows) < looseGap
				return value, err
			}
			a.step(e.sites, damping)
			continue
		}
		// Rounding sets a floor under the gap, which is high when the amplitude is large.
		stalled := gap < looseGap && gap > leastGap && a.sinceLeast >= 6
		if a.sinceLeast++; gap < 0.9*leastGap {
			leastGap, a.sinceLeast = gap, 0
		}
		e.converged = gap < e.tolerance() || stalled
		if e.converged || e.steps >= maxSweeps {
			return value, nil
		}
		best, damping = value, min(maxDamping, 1.2*damping)
		a.record(e.sites, e.mean, e.variance, gap)
		a.step(e.sites, damping)
	}
}

// looseGap still counts as converged where rounding allows no better.
const looseGap = 1e-3

// gap is the root mean square change that the targets ask of q's marginals, relative to their widths.
func (e *iteration) gap(rows int) (gap float64) {
	target := e.anderson.target
	for i, v := range e.variance {
		dTau := target.tau[i] - e.tau[i]
		slope := target.nu[i] - e.nu[i] - dTau*e.mean[i]
		gap += v * (v*dTau*dTau/2 + slope*slope)
	}
	return math.Sqrt(gap / float64(rows))
}

// anderson accelerates the iteration: of the recent sites it takes the mixture whose
// targets ask for least, in the Fisher metric of q (Anderson 1965; Walker and Ni 2011).
type anderson struct {
	target         sites
	from, wish     sites   // the last accepted sites, and their targets
	moves, changes []sites // between successive ones: of the sites, and of target less site
	mean, variance []float64
	gap            float64
	started        bool
	extrapolated   bool
	sinceLeast     int
	classes        int // if the sites lie row by row under the softmax
}

func (a *anderson) reset(n int) {
	if a.mean == nil {
		a.target, a.from, a.wish, a.mean, a.variance = newSites(n), newSites(n), newSites(n), make([]float64, n), make([]float64, n)
	}
	a.gap, a.started, a.sinceLeast = math.Inf(1), false, 0
	a.forget()
}

func (a *anderson) forget() { a.moves, a.changes = a.moves[:0], a.changes[:0] }

// record accepts sites, whose targets are in a.target.
func (a *anderson) record(s sites, mean, variance []float64, gap float64) {
	if a.started {
		if len(a.moves) == history || len(a.moves) > 1 && len(mean) > manySites {
			a.moves, a.changes = slices.Delete(a.moves, 0, 1), slices.Delete(a.changes, 0, 1)
		}
		move := difference(s, a.from)
		a.moves, a.changes = append(a.moves, move), append(a.changes, difference(difference(a.target, a.wish), move))
	}
	a.from.copyFrom(s)
	a.wish.copyFrom(a.target)
	copy(a.mean, mean)
	copy(a.variance, variance)
	a.gap, a.started = gap, true
}

func difference(a, b sites) sites {
	d := sites{slices.Clone(a.tau), slices.Clone(a.nu)}
	d.add(-1, b)
	return d
}

func (s sites) add(factor float64, other sites) {
	simd.Axpy(s.tau, factor, other.tau)
	simd.Axpy(s.nu, factor, other.nu)
}

// step writes the next sites to try.
func (a *anderson) step(next sites, damping float64) {
	residual := difference(a.wish, a.from)
	next.copyFrom(a.from)
	next.add(damping, residual)
	weights := a.mixture(residual)
	for k, w := range weights {
		next.add(-w, a.moves[k])
		next.add(-w*damping, a.changes[k])
	}
	a.extrapolated = weights != nil
	if a.classes > 1 && !a.extrapolated {
		a.keepPulls(next, damping)
		return
	}
	for i, tau := range next.tau { // a mixture may overshoot 0
		if least := min(a.from.tau[i], a.wish.tau[i]) / 4; tau < least {
			next.set(i, least, a.mean[i], next.nu[i]-tau*a.mean[i])
		}
	}
}

// keepPulls makes a damped step mix the pulls ν − W f at q's mean f. Under the softmax W is not
// linear in τ, so where f is far from the prior mean, mixing ν itself may lead downhill.
func (a *anderson) keepPulls(next sites, damping float64) {
	scaled := make([]float64, a.classes)
	for lo := 0; lo < len(a.mean); lo += a.classes {
		hi := lo + a.classes
		add := func(weight float64, s sites) {
			simd.Affine(scaled, weight, a.mean[lo:hi], 0)
			addPull(next.nu[lo:hi], s.tau[lo:hi], scaled)
		}
		add(damping-1, a.from)
		add(-damping, a.wish)
		add(1, next)
	}
}

// mixture returns the least-squares weights of the changes in the residual, or nil.
func (a *anderson) mixture(residual sites) []float64 {
	m := len(a.changes)
	if m == 0 {
		return nil
	}
	rows, gram, weights := make([][]float64, m), linalg.New(m, m), make([]float64, m)
	r := a.whiten(residual)
	for k, change := range a.changes {
		rows[k] = a.whiten(change)
		weights[k] = simd.Dot(rows[k], r)
		for j := range k + 1 {
			gram.Set(k, j, simd.Dot(rows[k], rows[j]))
		}
		gram.Row(k)[k] *= 1 + 1e-8
	}
	if linalg.NewWorker(1).Cholesky(context.Background(), gram) != nil {
		return nil
	}
	linalg.SolveVec(linalg.NoTrans, gram, weights)
	linalg.SolveVec(linalg.Trans, gram, weights)
	return weights
}

// whiten returns a change of the sites in coordinates where the metric is Euclid's.
func (a *anderson) whiten(d sites) []float64 {
	w := make([]float64, 2*len(d.tau))
	for i, v := range a.variance {
		w[2*i], w[2*i+1] = v*d.tau[i]/math.Sqrt2, math.Sqrt(v)*(d.nu[i]-d.tau[i]*a.mean[i])
	}
	return w
}
