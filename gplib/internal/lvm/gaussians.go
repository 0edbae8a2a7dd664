package lvm

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// ClosedForm reports whether the variational model's expectations are exact, so
// that its objective is a true bound: the string is one se over all dimensions, plus noise.
func ClosedForm(c *cov.Covariance) bool {
	signal := slices.DeleteFunc(slices.Clone(c.Summands()), (*cov.Node).White)
	if len(signal) != 1 || signal[0].Term == nil {
		return false
	}
	t := signal[0].Term
	return t.Kind.IsSquaredExponential() && !t.Turned() && len(t.Columns) == len(c.Columns)
}

// gaussians is the integrator for se. There k(z, x) is a bump of variance l²
// about z, and k(z, x) k(x, z′) is sf⁴ exp(−|z − z′|²/4l²) times a bump of
// variance l²/2 about (z + z′)/2, so one routine gives both expectations.
type gaussians struct {
	*latents
	bands          bands
	sf             int   // its place in theta
	lengths        []int // and that of each dimension's l
	single, double *bumps
	pairs          [][2]int  // of inducing points, one for each double bump
	heights        []float64 // of the double bumps
	p, totals      sums
	total          linalg.Matrix
	weights        []linalg.Matrix
}

func newGaussians(b *latents) *gaussians {
	m, q := b.inducing.values.Len(), len(b.sd)
	g := &gaussians{latents: b, bands: newBands(b.worker, b.y.Rows), lengths: make([]int, q)}
	for i, p := range b.cov.Params {
		switch {
		case p.Role == param.Length:
			for _, k := range p.Columns() {
				g.lengths[k] = i
			}
		case !p.Term.Kind.White:
			g.sf = i
		}
	}
	for i := range m {
		for j := range i + 1 {
			g.pairs = append(g.pairs, [2]int{i, j})
		}
	}
	g.single, g.double = newBumps(b, g.bands, m), newBumps(b, g.bands, len(g.pairs))
	g.heights, g.total = make([]float64, len(g.pairs)), linalg.New(1, len(g.pairs))
	g.p = g.bands.newSums(m, b.y.Cols)
	g.totals = g.bands.newSums(1, len(g.pairs))
	g.weights = g.bands.newScratch(m)
	return g
}

func (g *gaussians) expect(ctx context.Context, out *statistics) error {
	sf2 := g.theta[g.sf] * g.theta[g.sf]
	clear(g.heights)
	for k, z := range g.inducing.values {
		l2 := g.theta[g.lengths[k]] * g.theta[g.lengths[k]]
		g.single.variance[k], g.double.variance[k] = l2, l2/2
		for j, centre := range z {
			g.single.setCentre(k, j, centre)
		}
		for t, pair := range g.pairs {
			a, b := z[pair[0]], z[pair[1]]
			g.double.setCentre(k, t, (a+b)/2)
			g.heights[t] -= (a - b) * (a - b) / (4 * l2)
		}
	}
	simd.Exp(g.heights, g.heights)
	simd.Affine(g.heights, sf2*sf2, g.heights, 0)
	err := g.bands.each(ctx, func(thread, band, lo, hi int) error {
		single, err1 := g.single.expect(ctx, thread, lo, hi)
		double, err2 := g.double.expect(ctx, thread, lo, hi)
		for i := range double.Rows {
			simd.Axpy(g.totals[band].Row(0), 1, double.Row(i))
		}
		return firstError(err1, err2,
			g.bands.workers[thread].Mul(ctx, sf2, linalg.Trans, single, linalg.NoTrans, rowsOf(g.y, lo, hi), 1, g.p[band]))
	})
	out.psi0 = sf2 * float64(g.y.Rows)
	g.p.drain(out.p)
	g.totals.drain(g.total)
	for t, pair := range g.pairs {
		out.psi2.Set(pair[0], pair[1], g.heights[t]*g.total.At(0, t))
	}
	out.psi2.MirrorLower()
	return err
}

func (g *gaussians) contract(ctx context.Context, slopes statistics, grad []float64) error {
	sf2 := g.theta[g.sf] * g.theta[g.sf]
	for t, pair := range g.pairs { // a pair below the diagonal stands for two
		g.heights[t] *= slopes.psi2.At(pair[0], pair[1])
		if pair[0] != pair[1] {
			g.heights[t] *= 2
		}
	}
	err := g.bands.each(ctx, func(thread, band, lo, hi int) error {
		single, err1 := g.single.expect(ctx, thread, lo, hi)
		double, err2 := g.double.expect(ctx, thread, lo, hi)
		weights := rowsOf(g.weights[thread], 0, hi-lo)
		err3 := g.bands.workers[thread].Mul(ctx, sf2, linalg.NoTrans, rowsOf(g.y, lo, hi), linalg.Trans, slopes.p, 0, weights)
		for i := range hi - lo {
			simd.Mul(single.Row(i), single.Row(i), weights.Row(i))
			simd.Mul(double.Row(i), double.Row(i), g.heights)
		}
		return firstError(err1, err2, err3,
			g.single.contract(ctx, thread, band, lo, single), g.double.contract(ctx, thread, band, lo, double))
	})
	g.single.finish()
	g.double.finish()
	grad[g.sf] += 2*slopes.psi0*sf2*float64(g.y.Rows) + 2*simd.Sum(g.single.masses()) + 4*simd.Sum(g.double.masses())
	for k, z := range g.inducing.values {
		l, dz := g.lengths[k], g.inducing.slopes[k]
		grad[l] += 2 * (g.single.logVarianceSlope(k) + g.double.logVarianceSlope(k))
		for j := range z {
			dz[j] += g.single.centreSlope(k, j)
		}
		for t, pair := range g.pairs {
			gap := z[pair[0]] - z[pair[1]]
			shift, pull := g.double.centreSlope(k, t)/2, g.double.masses()[t]*gap/(2*g.single.variance[k])
			dz[pair[0]] += shift - pull
			dz[pair[1]] += shift + pull
			grad[l] += pull * gap
		}
	}
	return err
}

// bumps takes the expectation, for each row and each of many centres c, of
// exp(−½ Σₖ (xₖ − cₖ)²/wₖ). With aₖ = 1/(wₖ + sdₖ²), its logarithm is
//
//	Σₖ ½ log(wₖaₖ) − ½ aₖ (meanₖ − cₖ)²,
//
// the inner product of (1, cₖ, cₖ², …) with as many features of the row. So a
// block of them is one matrix product and one vector exponential.
type bumps struct {
	*latents
	bands    bands
	variance []float64     // w
	powers   linalg.Matrix // a column for each centre

	features, featureSlopes, values   []linalg.Matrix // by thread
	powerSums, varianceSums, massSums sums
	powerSlopes, varianceSlopes, mass linalg.Matrix
}

func newBumps(b *latents, cuts bands, centres int) *bumps {
	q := len(b.sd)
	u := &bumps{
		latents: b, bands: cuts, variance: make([]float64, q), powers: linalg.New(2*q+1, centres),
		features: cuts.newScratch(2*q + 1), featureSlopes: cuts.newScratch(2*q + 1), values: cuts.newScratch(centres),
		powerSums: cuts.newSums(2*q+1, centres), varianceSums: cuts.newSums(1, q),
		powerSlopes: linalg.New(2*q+1, centres), varianceSlopes: linalg.New(1, q),
		massSums: cuts.newSums(1, centres), mass: linalg.New(1, centres),
	}
	for t := range centres {
		u.powers.Set(0, t, 1)
	}
	return u
}

func (u *bumps) setCentre(k, t int, c float64) {
	u.powers.Set(2*k+1, t, c)
	u.powers.Set(2*k+2, t, c*c)
}

// expect returns the expectations for the rows from lo up to hi.
func (u *bumps) expect(ctx context.Context, thread, lo, hi int) (linalg.Matrix, error) {
	features, values := rowsOf(u.features[thread], 0, hi-lo), rowsOf(u.values[thread], 0, hi-lo)
	for i := lo; i < hi; i++ {
		f := features.Row(i - lo)
		shrink := 1.0
		square := 0.0
		for k, w := range u.variance {
			mean, a := u.mean.values[k][i], 1/(w+u.sd[k][i]*u.sd[k][i])
			shrink, square = shrink*w*a, square+a*mean*mean
			f[2*k+1], f[2*k+2] = a*mean, -a/2
		}
		f[0] = (math.Log(shrink) - square) / 2
	}
	err := u.bands.workers[thread].Mul(ctx, 1, linalg.NoTrans, features, linalg.NoTrans, u.powers, 0, values)
	for i := range values.Rows {
		simd.Exp(values.Row(i), values.Row(i))
	}
	return values, err
}

// contract follows expect on a block. It takes the derivatives of the bound with
// respect to the logarithms of the expectations.
func (u *bumps) contract(ctx context.Context, thread, band, lo int, g linalg.Matrix) error {
	w, slopes := u.bands.workers[thread], rowsOf(u.featureSlopes[thread], 0, g.Rows)
	err := firstError(
		w.Mul(ctx, 1, linalg.NoTrans, g, linalg.Trans, u.powers, 0, slopes),
		w.Mul(ctx, 1, linalg.Trans, rowsOf(u.features[thread], 0, g.Rows), linalg.NoTrans, g, 1, u.powerSums[band]),
	)
	for i := lo; i < lo+g.Rows; i++ {
		simd.Axpy(u.massSums[band].Row(0), 1, g.Row(i-lo))
		s := slopes.Row(i - lo)
		for k, variance := range u.variance {
			mean, sd2 := u.mean.values[k][i], u.sd[k][i]*u.sd[k][i]
			a := 1 / (variance + sd2)
			// The derivative with respect to w + sd².
			widen := a * (a*(s[0]*mean*mean-2*s[2*k+1]*mean+s[2*k+2]) - s[0]) / 2
			u.mean.slopes[k][i] += a * (s[2*k+1] - mean*s[0])
			u.logSD.slopes[k][i] += 2 * sd2 * widen
			u.varianceSums[band].Row(0)[k] += variance*widen + s[0]/2
		}
	}
	return err
}

// finish adds up the bands, for the methods below.
func (u *bumps) finish() {
	u.powerSums.drain(u.powerSlopes)
	u.varianceSums.drain(u.varianceSlopes)
	u.massSums.drain(u.mass)
}

// masses are the derivatives with respect to the logarithm of each bump's height.
func (u *bumps) masses() []float64 { return u.mass.Row(0) }

func (u *bumps) logVarianceSlope(k int) float64 { return u.varianceSlopes.At(0, k) }

func (u *bumps) centreSlope(k, t int) float64 {
	return u.powerSlopes.At(2*k+1, t) + 2*u.powers.At(2*k+1, t)*u.powerSlopes.At(2*k+2, t)
}
