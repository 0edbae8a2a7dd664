package mcmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A metric is a factor L = diag(scale)·shape of a covariance LLᵀ that is meant to
// match the density's, so that the density is round in the coordinates L⁻¹x.
type metric struct {
	scale []float64
	shape *mat.Dense // symmetric; nil for the identity
}

// move returns x + h·L·p.
func (m metric) move(x []float64, h float64, p []float64) []float64 {
	out := m.shaped(p)
	for i := range out {
		out[i] = x[i] + h*m.scale[i]*out[i]
	}
	return out
}

// kick returns p + h·Lᵀ·grad.
func (m metric) kick(p []float64, h float64, grad []float64) []float64 {
	force := m.shaped(floats.MulTo(make([]float64, len(p)), m.scale, grad))
	return floats.AddScaledTo(force, p, h, force)
}

// shaped returns shape·v in a new slice.
func (m metric) shaped(v []float64) []float64 {
	out := slices.Clone(v)
	if m.shape != nil {
		for i := range out {
			out[i] = floats.Dot(m.shape.RawRowView(i), v)
		}
	}
	return out
}

// A dense metric needs few enough dimensions, and this many draws for each.
const (
	maxDenseDims     = 50
	denseDrawsPerDim = 2
)

// learn returns the metric that suits the sites of a stretch of warm-up.
//
// The covariance Σ that brings the density closest to a standard normal, in Fisher
// divergence, solves Σ·Cov(∇)·Σ = Cov(x) (the nutpie sampler adapts in this way).
// For a Gaussian that is exact from any dims+1 sites, even before the chain has
// mixed, whereas Cov(x) alone needs hundreds.
func (m metric) learn(sites []site) metric {
	n, dims := len(sites), len(m.scale)
	xs, grads := mat.NewDense(n, dims, nil), mat.NewDense(n, dims, nil)
	learnt := metric{scale: slices.Clone(m.scale)}
	x, grad := make([]float64, n), make([]float64, n)
	for j := range dims {
		for i, s := range sites {
			x[i], grad[i] = s.x[j]-sites[0].x[j], s.grad[j]-sites[0].grad[j]
		}
		sdX, sdGrad := stat.StdDev(x, nil), stat.StdDev(grad, nil)
		// Where the density is nearly flat the gradient says little, so it may
		// stretch the spread that was seen only so far.
		const maxStretch = 1e3
		if s := min(math.Sqrt(sdX)/math.Sqrt(sdGrad), maxStretch*sdX); positive(s) {
			learnt.scale[j] = s
		}
		if sdGrad == 0 && positive(sdX) {
			learnt.scale[j] = sdX
		}
		for i := range sites {
			xs.Set(i, j, x[i]/learnt.scale[j])
			grads.Set(i, j, grad[i]*learnt.scale[j])
		}
	}
	if dims > 1 && dims <= maxDenseDims && n >= denseDrawsPerDim*dims {
		learnt.shape = fisherShape(covariance(xs), covariance(grads))
	}
	return learnt
}

// covariance has a small ridge, which leaves unexplored directions unchanged by the shape.
func covariance(rows *mat.Dense) *mat.SymDense {
	const ridge = 1e-5
	var c mat.SymDense
	stat.CovarianceMatrix(&c, rows, nil)
	for i := range c.SymmetricDim() {
		c.SetSym(i, i, c.At(i, i)+ridge)
	}
	return &c
}

// fisherShape returns Σ^½ for Σ = G^−½ (G^½ X G^½)^½ G^−½, or nil if rounding prevents it.
func fisherShape(x, g *mat.SymDense) *mat.Dense {
	root, inverseRoot := power(g, 0.5), power(g, -0.5)
	if root == nil || inverseRoot == nil {
		return nil
	}
	middle := power(sandwich(root, x), 0.5)
	if middle == nil {
		return nil
	}
	return power(sandwich(inverseRoot, middle), 0.5)
}

// sandwich returns a·b·a for symmetric a and b.
func sandwich(a, b mat.Matrix) *mat.SymDense {
	var product mat.Dense
	product.Product(a, b, a)
	raw := product.RawMatrix()
	return mat.NewSymDense(raw.Rows, raw.Data)
}

// power returns a^exponent, or nil unless a is positive definite.
func power(a *mat.SymDense, exponent float64) *mat.Dense {
	var eigen mat.EigenSym
	if !allFinite(a.RawSymmetric().Data) || !eigen.Factorize(a, true) {
		return nil
	}
	values := eigen.Values(nil)
	for i, v := range values {
		if !positive(v) {
			return nil
		}
		values[i] = math.Pow(v, exponent)
	}
	var vectors, out mat.Dense
	eigen.VectorsTo(&vectors)
	out.Product(&vectors, mat.NewDiagDense(len(values), values), vectors.T())
	return &out
}
