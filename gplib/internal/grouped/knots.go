package grouped

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A curve that joins the blocks is seen only at its knots: the distinct points of the columns that it
// reads, such as the days of a study. Its values g there are the last of the shared weights, and F picks
// one for each row. Their prior is not I but G = LLᵀ, which may be singular. So with T = diag(I, L),
// and S what the blocks leave of FᵀR⁻¹F, the matrix to factor is I + TᵀST, and Σ = T (I + TᵀST)⁻¹ Tᵀ.

// knotJitter is the share of each knot's variance that is added to it, so that L exists.
const knotJitter = 1e-11

// knots hold that part of a system.
type knots struct {
	first     int // the number of the first knot's weight
	evaluator *cov.Evaluator
	t, s      linalg.Matrix
	work      linalg.Matrix
}

func newKnots(l *Layout, w *linalg.Worker) *knots {
	n := l.Shared
	return &knots{
		first: n - l.knotPoints.Len(), evaluator: l.cov.SumOf(l.joining).Evaluator(w, l.knotPoints),
		t: linalg.New(n, n), s: linalg.New(n, n), work: linalg.New(n, n),
	}
}

// corner returns the knots' part of a matrix over the shared weights.
func (k *knots) corner(m linalg.Matrix) linalg.Matrix {
	n := m.Rows - k.first
	return m.View(k.first, k.first, n, n)
}

// whiten replaces the lower triangle of S by TᵀST.
func (k *knots) whiten(ctx context.Context, w *linalg.Worker, s linalg.Matrix) error {
	k.t.Zero()
	k.t.AddDiagonal(1)
	root := k.corner(k.t)
	if err := k.evaluator.Fill(ctx, root); err != nil {
		return err
	}
	for i := range root.Rows {
		const tiny = 1e-300 // for a knot at which the curve is 0
		root.Row(i)[i] += max(knotJitter*root.At(i, i), tiny)
	}
	if err := w.Cholesky(ctx, root); err != nil {
		return err
	}
	for i := range root.Rows {
		clear(root.Row(i)[i+1:])
	}
	k.s.CopyFrom(s)
	k.s.MirrorLower()
	return k.sandwich(ctx, w, linalg.Trans, k.t, k.s, s)
}

// sandwich sets out, which may be m, to op(a) m op(a)ᵀ.
func (k *knots) sandwich(ctx context.Context, w *linalg.Worker, op linalg.Op, a, m, out linalg.Matrix) error {
	if err := w.Mul(ctx, 1, op, a, linalg.NoTrans, m, 0, k.work); err != nil {
		return err
	}
	return w.Mul(ctx, 1, linalg.NoTrans, k.work, !op, a, 0, out)
}

// sumsAtKnots returns the sum of a vector over the rows at each knot.
func (s *system) sumsAtKnots(v []float64) []float64 {
	sums := make([]float64, s.knotPoints.Len())
	for i, value := range v {
		sums[s.knotOf(i)] += value
	}
	return sums
}

func (s *system) knotOf(i int) int { return int(s.weight[(i+1)*s.functions-1]) - s.knots.first }

// addKnotSlopes contracts the sums of W over the knots with the derivatives of G. Those of K⁻¹ are S − SΣS.
func (s *system) addKnotSlopes(ctx context.Context, a, b *solution, sigma linalg.Matrix, grad []float64) error {
	k := s.knots
	product := linalg.New(s.Shared, s.Shared)
	if err := k.sandwich(ctx, s.worker, linalg.NoTrans, k.s, sigma, product); err != nil {
		return err
	}
	w := k.corner(product)
	ofA, ofB := s.sumsAtKnots(a.alpha), s.sumsAtKnots(b.alpha)
	for i := range w.Rows {
		row := w.Row(i)
		simd.Axpby(row, 0.5, row, -0.5, k.corner(k.s).Row(i))
		simd.Axpy(row, ofA[i]/4, ofB)
		simd.Axpy(row, ofB[i]/4, ofA)
	}
	part := make([]float64, len(s.cov.Params))
	err := k.evaluator.Contract(ctx, w, part)
	simd.Axpy(grad[:len(part)], 1, part)
	return err
}

// addKnotPulls adds the joining curves' part of (∂K/∂θ) α.
func (s *system) addKnotPulls(ctx context.Context, fit *solution, pulls linalg.Matrix) error {
	atKnots := linalg.New(s.knotPoints.Len(), pulls.Cols)
	err := s.knots.evaluator.Apply(ctx, s.sumsAtKnots(fit.alpha), atKnots)
	for i := range pulls.Rows {
		linalg.Axpy(pulls.Row(i), 1, atKnots.Row(s.knotOf(i)))
	}
	return err
}

// addJoining allows for the joining curves at point i. With k their covariance with g,
// they are kᵀG⁻¹g there, plus a part that the rows cannot see.
func (j *projector) addJoining(ctx context.Context, r *projection, i int) error {
	root := j.knots.corner(j.knots.t)
	knot, seen := j.factors[j.functions-1].find(j.target.X, i)
	if seen && j.wholeJoining {
		r.knots = root.Row(int(knot))
		j.addWeight(r, int32(j.knots.first)+knot, 1)
		return nil
	}
	cross := linalg.New(1, root.Rows)
	if err := j.target.Slice(i, i+1).Cross(ctx, j.atKnots, cross); err != nil {
		return err
	}
	r.knots = cross.Row(0)
	linalg.SolveVec(linalg.NoTrans, root, r.knots)
	shares := slices.Clone(r.knots)
	linalg.SolveVec(linalg.Trans, root, shares)
	for knot, share := range shares {
		j.addWeight(r, int32(j.knots.first+knot), share)
	}
	return nil
}
