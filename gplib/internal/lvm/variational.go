package lvm

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// inducingJitter is added to the diagonal of Kzz, as a share of its mean. That
// makes the inducing values noisy views of the function, so the bound stays a bound.
const inducingJitter = 1e-6

// PlainNoise reports whether the string has noise, and only as a summand of its
// own, which the variational model needs.
func PlainNoise(c *cov.Covariance) bool {
	plain := map[*cov.Term]bool{}
	for _, n := range c.Summands() {
		plain[n.Term] = true
	}
	for _, t := range c.Terms {
		if t.Kind.White && !plain[t] {
			return false
		}
	}
	return !Noiseless(c)
}

// statistics are expectations of the covariance over the coordinates, or the
// derivatives of the bound with respect to them.
type statistics struct {
	psi0 float64       // Σᵢ E k(xᵢ, xᵢ)
	p    linalg.Matrix // Σᵢ E k(Z, xᵢ) yᵢᵀ
	psi2 linalg.Matrix // Σᵢ E k(Z, xᵢ) k(xᵢ, Z), in both triangles
}

func newStatistics(m, d int) statistics {
	return statistics{p: linalg.New(m, d), psi2: linalg.New(m, m)}
}

// An integrator takes the expectations.
type integrator interface {
	expect(ctx context.Context, out *statistics) error
	// contract follows expect. Given the derivatives of the bound with respect to the
	// statistics, it adds those for theta to grad and the others to the fields' slopes.
	contract(ctx context.Context, slopes statistics, grad []float64) error
}

// latents are what an integrator reads: q(xᵢ) = N(meanᵢ, diag sdᵢ²), and the rest of the model.
type latents struct {
	worker                *linalg.Worker
	cov                   *cov.Covariance
	y                     linalg.Matrix
	theta                 []float64
	mean, logSD, inducing field
	sd                    cov.Points
}

// variational is the bound of Titsias and Lawrence (2010), with the inducing
// values integrated out and a standard normal prior on the coordinates.
type variational struct {
	latents
	integrator    integrator
	eval          *cov.Evaluator // at the inducing points
	stats, slopes statistics
	sumSquares    float64 // tr YᵀY
	beta          float64 // the precision of the noise

	l, t, b linalg.Matrix // L Lᵀ = Kzz, T = L⁻¹Ψ₂L⁻ᵀ, and B⁻¹ with B = I + βT
	c, v    linalg.Matrix // C = L⁻¹P and V = βB⁻¹C
	dz      linalg.Matrix
}

func newVariational(w *linalg.Worker, c *cov.Covariance, y linalg.Matrix, s Solution) *variational {
	m, d := s.Inducing.Len(), y.Cols
	e := &variational{
		latents: latents{
			worker: w, cov: c, y: y,
			mean: newField(s.X), logSD: newField(s.SD), inducing: newField(s.Inducing), sd: clone(s.SD),
		},
		stats: newStatistics(m, d), slopes: newStatistics(m, d), sumSquares: inner(y, y),
		l: linalg.New(m, m), t: linalg.New(m, m), b: linalg.New(m, m),
		c: linalg.New(m, d), v: linalg.New(m, d), dz: linalg.New(m, len(s.X)),
	}
	for _, column := range e.logSD.values {
		for i, sd := range column {
			column[i] = math.Log(sd)
		}
	}
	e.mean.widths = e.sd
	e.eval = c.Evaluator(w, e.inducing.values)
	if ClosedForm(c) {
		e.integrator = newGaussians(&e.latents)
	} else {
		e.integrator = newCubature(&e.latents)
	}
	return e
}

func (e *variational) fields() []field { return []field{e.mean, e.logSD, e.inducing} }

func (e *variational) solution(theta []float64) Solution {
	e.setSD()
	return Solution{Theta: theta, X: e.mean.values, SD: e.sd, Inducing: e.inducing.values}
}

func (e *variational) setSD() {
	for k, logs := range e.logSD.values {
		simd.Exp(e.sd[k], logs)
	}
}

// Evidence returns
//
//	(nd/2) log(β/2π) − (β/2) tr YᵀY − (dβ/2)(ψ₀ − tr T) − (d/2) log|B| + (β/2) tr CᵀV − KL.
func (e *variational) Evidence(ctx context.Context, theta []float64) (float64, error) {
	w, noise := e.worker, 0.0
	for i, p := range e.cov.Params {
		if p.Term.Kind.White {
			noise += theta[i] * theta[i]
		}
	}
	e.theta, e.beta = theta, 1/noise
	e.setSD()
	e.eval.Set(theta)
	if err := e.eval.Cross(ctx, e.inducing.values, e.l); err != nil {
		return 0, err
	}
	e.l.AddDiagonal(inducingJitter * e.l.Trace() / float64(e.l.Rows))
	if err := w.Cholesky(ctx, e.l); err != nil {
		return singular(err)
	}
	if err := e.integrator.expect(ctx, &e.stats); err != nil {
		return 0, err
	}
	e.t.CopyFrom(e.stats.psi2)
	e.c.CopyFrom(e.stats.p)
	if err := firstError(e.between(ctx, linalg.NoTrans, e.t), w.SolveLeft(ctx, linalg.NoTrans, e.l, e.c)); err != nil {
		return 0, err
	}
	combine(e.b, e.beta, e.t, 0, e.t)
	e.b.AddDiagonal(1)
	if err := w.Cholesky(ctx, e.b); err != nil {
		return singular(err)
	}
	logDet := linalg.LogDet(e.b)
	combine(e.v, e.beta, e.c, 0, e.c)
	err := firstError(
		w.SolveLeft(ctx, linalg.NoTrans, e.b, e.v),
		w.SolveLeft(ctx, linalg.Trans, e.b, e.v),
		w.InvertCholesky(ctx, e.b),
	)
	e.b.MirrorLower()
	n, d := float64(e.y.Rows), float64(e.y.Cols)
	return orMinusInf((n*d*math.Log(e.beta/(2*math.Pi))-e.beta*e.misfit()-d*logDet)/2 - e.divergence()), err
}

// misfit is what multiplies −β/2 in the bound.
func (e *variational) misfit() float64 {
	return e.sumSquares + float64(e.y.Cols)*(e.stats.psi0-e.t.Trace()) - inner(e.c, e.v)
}

// between sets A = op(L)⁻¹ A op(L)⁻ᵀ.
func (e *variational) between(ctx context.Context, op linalg.Op, a linalg.Matrix) error {
	return firstError(e.worker.SolveLeft(ctx, op, e.l, a), e.worker.SolveRight(ctx, !op, e.l, a))
}

// divergence is KL(q(X) ‖ N(0, I)) = ½ Σ (mean² + sd² − 1 − 2 log sd).
func (e *variational) divergence() float64 {
	total := 0.0
	for k, mean := range e.mean.values {
		total += simd.Dot(mean, mean) + simd.Dot(e.sd[k], e.sd[k]) - float64(len(mean)) - 2*simd.Sum(e.logSD.values[k])
	}
	return total / 2
}

// Gradient uses, with M = (d/2)(I − B⁻¹) − ½VVᵀ,
//
//	∂/∂ψ₀ = −dβ/2,  ∂/∂P = βL⁻ᵀV,  ∂/∂Ψ₂ = βL⁻ᵀML⁻¹,  ∂/∂Kzz = L⁻ᵀ(M − (dβ/2)T)L⁻¹,
//	∂/∂β = nd/2β − ½ tr YᵀY − (d/2)ψ₀ + tr MT + tr CᵀV.
func (e *variational) Gradient(ctx context.Context, grad []float64) error {
	w := e.worker
	n := float64(e.y.Rows)
	d := float64(e.y.Cols)
	m, dK := e.slopes.psi2, e.b
	combine(m, -d/2, e.b, 0, e.b)
	m.AddDiagonal(d / 2)
	if err := w.Mul(ctx, -0.5, linalg.NoTrans, e.v, linalg.Trans, e.v, 1, m); err != nil {
		return err
	}
	dBeta := (n*d/e.beta-e.sumSquares-d*e.stats.psi0)/2 + inner(m, e.t) + inner(e.c, e.v)
	e.slopes.psi0 = -d * e.beta / 2
	combine(dK, 1, m, e.slopes.psi0, e.t)
	combine(m, e.beta, m, 0, m)
	combine(e.slopes.p, e.beta, e.v, 0, e.v)
	if err := firstError(
		e.between(ctx, linalg.Trans, dK),
		e.between(ctx, linalg.Trans, m),
		w.SolveLeft(ctx, linalg.Trans, e.l, e.slopes.p),
	); err != nil {
		return err
	}
	dK.AddDiagonal(inducingJitter * dK.Trace() / float64(dK.Rows))
	if err := e.eval.ContractCross(ctx, e.inducing.values, dK, grad, e.dz); err != nil {
		return err
	}
	for k, mean := range e.mean.values {
		for j := range e.dz.Rows {
			e.inducing.slopes[k][j] = 2 * e.dz.At(j, k)
		}
		simd.Affine(e.mean.slopes[k], -1, mean, 0)
		for i, sd := range e.sd[k] {
			e.logSD.slopes[k][i] = 1 - sd*sd
		}
	}
	for i, p := range e.cov.Params {
		if p.Term.Kind.White {
			grad[i] = -2 * e.theta[i] * e.theta[i] * e.beta * e.beta * dBeta
		}
	}
	return e.integrator.contract(ctx, e.slopes, grad)
}

func (e *variational) posterior() *Map {
	combine(e.b, -1, e.b, 0, e.b)
	e.b.AddDiagonal(1)
	return &Map{cov: e.cov, theta: e.theta, basis: e.inducing.values, factor: e.l, weights: e.v, explained: e.b}
}
