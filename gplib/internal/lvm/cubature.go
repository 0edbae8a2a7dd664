package lvm

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// cubature is the integrator for any covariance. It averages over 2q nodes for
// each row, √q standard deviations either way along each dimension, which is
// exact for polynomials of degree 3. The objective is then close to a bound.
type cubature struct {
	*latents
	bands bands
	space []cubatureSpace // by thread

	psi0, p, psi2, thetaSums, inducingSums sums
}

// A cubatureSpace is one thread's working memory. Its matrices have a row for each node.
type cubatureSpace struct {
	atInducing        *cov.Evaluator
	nodes             cov.Points
	k, weights, y, dx linalg.Matrix
	transposed, dz    linalg.Matrix // these have one for each inducing point
	grad              []float64
}

func newCubature(b *latents) *cubature {
	cuts := newBands(b.worker, b.y.Rows)
	m := b.inducing.values.Len()
	q := len(b.sd)
	d := b.y.Cols
	params := len(b.cov.Params)
	c := &cubature{
		latents: b, bands: cuts, psi0: cuts.newSums(1, 1), p: cuts.newSums(m, d), psi2: cuts.newSums(m, m),
		thetaSums: cuts.newSums(1, params), inducingSums: cuts.newSums(m, q),
	}
	for _, w := range cuts.workers {
		n := 2 * q * blockRows
		c.space = append(c.space, cubatureSpace{
			atInducing: b.cov.Evaluator(w, b.inducing.values), nodes: newPoints(q, n), grad: make([]float64, params),
			k: linalg.New(n, m), weights: linalg.New(n, m), y: linalg.New(n, d), dx: linalg.New(n, q),
			transposed: linalg.New(m, n), dz: linalg.New(m, q),
		})
	}
	return c
}

// perRow is the number of nodes for each row.
func (c *cubature) perRow() int { return 2 * len(c.sd) }

// offset returns the dimension along which a node of row i leaves the mean, and how far.
func (c *cubature) offset(i, node int) (k int, by float64) {
	k = node / 2
	return k, float64(1-2*(node%2)) * math.Sqrt(float64(len(c.sd))) * c.sd[k][i]
}

// block returns the thread's space cut to the rows from lo up to hi, with their nodes, y and k.
func (c *cubature) block(ctx context.Context, thread, lo, hi int) (cubatureSpace, error) {
	s, n := c.space[thread], (hi-lo)*c.perRow()
	s.nodes, s.transposed = s.nodes.Slice(0, n), s.transposed.View(0, 0, s.transposed.Rows, n)
	s.k = rowsOf(s.k, 0, n)
	s.weights = rowsOf(s.weights, 0, n)
	s.y = rowsOf(s.y, 0, n)
	s.dx = rowsOf(s.dx, 0, n)
	for j := range n {
		i := lo + j/c.perRow()
		for k, mean := range c.mean.values {
			s.nodes[k][j] = mean[i]
		}
		k, by := c.offset(i, j%c.perRow())
		s.nodes[k][j] += by
		copy(s.y.Row(j), c.y.Row(i))
	}
	return s, s.atInducing.Cross(ctx, s.nodes, s.k)
}

func (c *cubature) expect(ctx context.Context, out *statistics) error {
	for _, s := range c.space {
		s.atInducing.Set(c.theta)
	}
	share := 1 / float64(c.perRow())
	err := c.bands.each(ctx, func(thread, band, lo, hi int) error {
		w := c.bands.workers[thread]
		s, err := c.block(ctx, thread, lo, hi)
		prior, _ := variances(c.cov, c.theta, s.nodes)
		c.psi0[band].Row(0)[0] += share * simd.Sum(prior)
		return firstError(err,
			w.Mul(ctx, share, linalg.Trans, s.k, linalg.NoTrans, s.y, 1, c.p[band]),
			w.SymUpdate(ctx, share, linalg.Trans, s.k, 1, c.psi2[band]))
	})
	psi0 := linalg.New(1, 1)
	c.psi0.drain(psi0)
	c.p.drain(out.p)
	c.psi2.drain(out.psi2)
	out.psi0 = psi0.At(0, 0)
	out.psi2.MirrorLower()
	return err
}

func (c *cubature) contract(ctx context.Context, slopes statistics, grad []float64) error {
	err := c.bands.each(ctx, func(thread, band, lo, hi int) error { return c.contractBlock(ctx, slopes, thread, band, lo, hi) })
	dTheta, dz := linalg.New(1, len(grad)), c.space[0].dz
	c.thetaSums.drain(dTheta)
	c.inducingSums.drain(dz)
	simd.Axpy(grad, 1, dTheta.Row(0))
	for k, column := range c.inducing.slopes {
		for j := range column {
			column[j] += dz.At(j, k)
		}
	}
	return err
}

// contractBlock weights K(nodes, Z) by the derivative with respect to it, (Y ∂Pᵀ + 2 K ∂Ψ₂) / 2q.
func (c *cubature) contractBlock(ctx context.Context, slopes statistics, thread, band, lo, hi int) error {
	w := c.bands.workers[thread]
	share := 1 / float64(c.perRow())
	dTheta := c.thetaSums[band].Row(0)
	s, err := c.block(ctx, thread, lo, hi)
	if err := firstError(err,
		w.Mul(ctx, share, linalg.NoTrans, s.y, linalg.Trans, slopes.p, 0, s.weights),
		w.Mul(ctx, 2*share, linalg.NoTrans, s.k, linalg.NoTrans, slopes.psi2, 1, s.weights),
		s.atInducing.ContractCross(ctx, s.nodes, s.weights, s.grad, s.dx),
		contractDiagonal(ctx, c.cov, c.theta, s.nodes, slices.Repeat([]float64{share * slopes.psi0}, s.k.Rows), dTheta, s.dx),
	); err != nil {
		return err
	}
	simd.Axpy(dTheta, 1, s.grad)
	for j := range s.k.Rows {
		i := lo + j/c.perRow()
		for k, slope := range s.dx.Row(j) {
			c.mean.slopes[k][i] += slope
		}
		k, by := c.offset(i, j%c.perRow())
		c.logSD.slopes[k][i] += by * s.dx.At(j, k)
		for z, weight := range s.weights.Row(j) {
			s.transposed.Set(z, j, weight)
		}
	}
	atNodes := c.cov.Evaluator(w, s.nodes)
	atNodes.Set(c.theta)
	err = atNodes.ContractCross(ctx, c.inducing.values, s.transposed, s.grad, s.dz)
	combine(c.inducingSums[band], 1, c.inducingSums[band], 1, s.dz)
	return err
}
