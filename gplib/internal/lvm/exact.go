package lvm

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// NoiseFloor is the least noise, as a share of the data's root mean square,
// unless the covariance string asks for less. Without one the likelihood of
// noise-free data grows until K cannot be factorised.
const NoiseFloor = 1e-3

// Noiseless reports whether the string has no noise, or fixes it all at 0. The
// exact model then adds [NoiseFloor].
func Noiseless(c *cov.Covariance) bool {
	return !slices.ContainsFunc(c.Params, func(p cov.Param) bool { return p.Term.Kind.White && (!p.Fixed || p.Value > 0) })
}

// RootMeanSquare is the overall spread of centred data.
func RootMeanSquare(y linalg.Matrix) float64 { return math.Sqrt(inner(y, y) / float64(y.Rows*y.Cols)) }

// NoiseLikelihood is the best log likelihood of y as independent noise, which any useful fit exceeds.
func NoiseLikelihood(y linalg.Matrix) float64 {
	return -float64(y.Rows*y.Cols) * (math.Log(2*math.Pi*math.E)/2 + math.Log(RootMeanSquare(y)))
}

// exact is the likelihood of all columns under one K.
type exact struct {
	worker *linalg.Worker
	cov    *cov.Covariance
	eval   *cov.Evaluator
	y      linalg.Matrix
	x      field
	theta  []float64
	jitter float64

	k        linalg.Matrix // K, then its factor L, then K⁻¹, then the weights W
	a        linalg.Matrix // L⁻¹Y, then A = K⁻¹Y
	dx       linalg.Matrix
	unneeded []float64
}

func newExact(w *linalg.Worker, c *cov.Covariance, y linalg.Matrix, x cov.Points) *exact {
	n := y.Rows
	e := &exact{
		worker: w, cov: c, y: y, x: newField(x), unneeded: make([]float64, len(c.Params)),
		k: linalg.New(n, n), a: linalg.New(n, y.Cols), dx: linalg.New(n, len(x)),
	}
	e.eval = c.Evaluator(w, e.x.values)
	if Noiseless(c) {
		e.jitter = math.Pow(NoiseFloor*RootMeanSquare(y), 2)
	}
	return e
}

func (e *exact) fields() []field { return []field{e.x} }

func (e *exact) solution(theta []float64) Solution { return Solution{Theta: theta, X: e.x.values} }

// Evidence returns log p(Y | X) = −½ tr(YᵀK⁻¹Y) − (d/2) log|K| − (nd/2) log 2π.
func (e *exact) Evidence(ctx context.Context, theta []float64) (float64, error) {
	e.theta = theta
	e.eval.Set(theta)
	if err := e.eval.Fill(ctx, e.k); err != nil {
		return 0, err
	}
	e.k.AddDiagonal(e.jitter)
	if err := e.worker.Cholesky(ctx, e.k); err != nil {
		return singular(err)
	}
	e.a.CopyFrom(e.y)
	err := e.worker.SolveLeft(ctx, linalg.NoTrans, e.k, e.a)
	n, d := float64(e.y.Rows), float64(e.y.Cols)
	return orMinusInf(-(inner(e.a, e.a) + d*linalg.LogDet(e.k) + n*d*math.Log(2*math.Pi)) / 2), err
}

// Gradient contracts W = ½(AAᵀ − d K⁻¹) with ∂K/∂θ and with ∂K/∂X. A point is in
// one row and one column of K, so ∂/∂xᵢ = 2 Σⱼ Wᵢⱼ ∂k(xᵢ, xⱼ)/∂xᵢ.
func (e *exact) Gradient(ctx context.Context, grad []float64) error {
	w := e.worker
	if err := firstError(
		w.SolveLeft(ctx, linalg.Trans, e.k, e.a),
		w.InvertCholesky(ctx, e.k),
		w.SymUpdate(ctx, 0.5, linalg.NoTrans, e.a, -float64(e.y.Cols)/2, e.k),
		e.eval.Contract(ctx, e.k, grad),
	); err != nil {
		return err
	}
	e.k.MirrorLower()
	if err := e.eval.ContractCross(ctx, e.x.values, e.k, e.unneeded, e.dx); err != nil {
		return err
	}
	noise := noiseSlopes(e.cov, e.theta, e.x.values)
	for k, slopes := range e.x.slopes {
		for i := range slopes {
			slopes[i] = 2 * e.dx.At(i, k)
			if noise != nil {
				slopes[i] += e.k.At(i, i) * noise[k][i]
			}
		}
	}
	return nil
}

func (e *exact) posterior() *Map {
	return &Map{cov: e.cov, theta: e.theta, basis: e.x.values, factor: e.k, weights: e.a, jitter: e.jitter}
}
