package vecchia

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// The errors of the predictions at many points are approximated as the data are: the points are put
// in order, and each is conditioned on the rows around it and on earlier points (Katzfuss et al. 2020).

// A link gives the errors at its members from those at its neighbours: U e is standard normal.
type link struct {
	block
	u linalg.Matrix // as in a system
}

// chain returns the links for some points, in their order. It leaves out the error of the trend.
func (p *Posterior) chain(ctx context.Context, w *linalg.Worker, x cov.Points) ([]link, error) {
	z := p.layout.space.places(x)
	order, err := p.layout.space.layout(ctx, w, z, p.layout.Sizes)
	if err != nil {
		return nil, err
	}
	links := make([][]link, len(order.blocks))
	err = p.eachKriger(ctx, w, len(links), func(k *kriger, task int) error {
		for b := order.blocks[task]; b.members > 0; {
			rows, served := p.layout.rowsFor(z, b.rows[b.neighbours():])
			first := block{rows: b.rows[:b.neighbours()+served], members: served}
			u, err := k.link(ctx, rows, pick(x, first.rows), served)
			if err != nil {
				return err
			}
			links[task] = append(links[task], link{first, u})
			b.members -= served
		}
		return nil
	})
	return slices.Concat(links...), err
}

// rowsFor returns the rows around as many of some points as one factor can serve, and that number.
func (l *Layout) rowsFor(z cov.Points, points []int32) (rows []int32, served int) {
	if l.few() {
		return l.order, len(points)
	}
	s := l.tree.searcher()
	var ranks []int32
	for served < len(points) && len(ranks) < 3*l.Near {
		s.aim(z, int(points[served]))
		ranks = distinct(l.surround(s, l.Near/2, l.Far/3, ranks))
		served++
	}
	return l.rowsOf(ranks), served
}

// link returns U for the last so many of the points x, given some rows.
func (k *kriger) link(ctx context.Context, rows []int32, x cov.Points, members int) (u linalg.Matrix, err error) {
	const leastJitter, mostJitter = 1e-13, 1e-6 // of the prior variance
	rest, _ := k.problem.Cov.Apart()
	v, err := k.project(ctx, rows, cov.Target{Cov: rest, X: x})
	if err != nil {
		return u, err
	}
	n := x.Len()
	errs, l := linalg.New(n, n), linalg.New(n, n)
	if err := k.evaluator(rest, x).Cross(ctx, x, errs); err != nil {
		return u, err
	}
	prior := max(errs.Trace()/float64(n), 1e-200)
	if err := k.worker.SymUpdate(ctx, -1, linalg.NoTrans, v, 1, errs); err != nil {
		return u, err
	}
	for share := leastJitter; ; share *= 100 {
		l.CopyFrom(errs)
		l.AddDiagonal(share * prior)
		err = k.worker.Cholesky(ctx, l)
		if !singular(err) || share > mostJitter {
			break
		}
	}
	if err != nil {
		return u, err
	}
	u = linalg.New(members, n)
	u.View(0, n-members, members, members).AddDiagonal(1)
	return u, k.worker.SolveRight(ctx, linalg.NoTrans, l, u)
}

// step describes one member: e(point) = Σ weights·e(earlier) + sd·(a standard normal).
func (l link) step(member int) (point int32, earlier []int32, weights []float64, sd float64) {
	at := l.neighbours() + member
	row := l.u.Row(member)
	weights = make([]float64, at)
	simd.Affine(weights, -1/row[at], row, 0)
	return l.rows[at], l.rows[:at], weights, 1 / row[at]
}

// Joint returns the mean at the points x and their full covariance, without noise. The
// chain gives the correlations, and the variances are those of [Posterior.Marginals].
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, x cov.Points) (mean []float64, joint linalg.Matrix, err error) {
	f, err := p.forecast(ctx, w, cov.Target{Cov: p.problem.Cov, X: x})
	if err != nil {
		return nil, joint, err
	}
	links, err := p.chain(ctx, w, x)
	if err != nil {
		return nil, joint, err
	}
	m := x.Len()
	root := linalg.New(m, m) // row i has the weights of error i on the standard normals so far
	steps := 0
	for _, l := range links {
		for member := range l.members {
			point, earlier, weights, sd := l.step(member)
			row := root.Row(int(point))
			for j, other := range earlier {
				simd.Axpy(row[:steps], weights[j], root.Row(int(other)))
			}
			row[steps] = sd
			steps++
		}
		if err := ctx.Err(); err != nil {
			return nil, joint, err
		}
	}
	for i := range m {
		row := root.Row(i)
		simd.Affine(row, math.Sqrt(max(0, f.Variance[i])/simd.Dot(row, row)), row, 0)
	}
	joint = linalg.New(m, m)
	err = w.SymUpdate(ctx, 1, linalg.NoTrans, root, 0, joint)
	if err == nil && len(p.beta) > 0 {
		err = w.SymUpdate(ctx, 1, linalg.NoTrans, f.loadings, 1, joint)
	}
	joint.MirrorLower()
	return f.Mean, joint, err
}

// Functional returns the posterior of a number that is linear in the function.
func (p *Posterior) Functional(ctx context.Context, of *cov.Functional) (mean, variance float64, err error) {
	const fewestNodes, mostNodes = 1 << 10, 1 << 14
	w := linalg.NewWorker(0)
	switch {
	case of.OfTrend != nil:
		loading := slices.Clone(of.OfTrend)
		linalg.SolveVec(linalg.NoTrans, p.factor, loading)
		return simd.Dot(of.OfTrend, p.beta), simd.Dot(loading, loading), nil
	case p.layout.few():
		return p.denseFunctional(ctx, w, of)
	case of.Rule == nil:
		return 0, 0, errors.New("the vecchia method has no rule for this sum; use another method")
	}
	x, weights := of.Rule(max(fewestNodes, min(mostNodes, 4*p.layout.Len())))
	return p.sum(ctx, w, x, weights)
}

func (p *Posterior) denseFunctional(ctx context.Context, w *linalg.Worker, of *cov.Functional) (mean, variance float64, err error) {
	dense, err := exact.Solve(ctx, w, p.problem, p.theta)
	if err != nil {
		return 0, 0, err
	}
	out, err := dense.Marginals(ctx, w, cov.Target{Cov: p.problem.Cov, X: p.problem.X.Slice(0, 1), Functional: of})
	if err != nil {
		return 0, 0, err
	}
	return out.Mean[0], out.Variance[0], nil
}

// sum returns the posterior of Σ wᵢ f(xᵢ). It walks the chain backwards, handing each weight on to earlier points.
func (p *Posterior) sum(ctx context.Context, w *linalg.Worker, x cov.Points, weights []float64) (mean, variance float64, err error) {
	f, err := p.forecast(ctx, w, cov.Target{Cov: p.problem.Cov, X: x})
	if err != nil {
		return 0, 0, err
	}
	links, err := p.chain(ctx, w, x)
	if err != nil {
		return 0, 0, err
	}
	for j := range p.beta {
		loading := simd.Dot(weights, list.Make(x.Len(), func(i int) float64 { return f.loadings.At(i, j) }))
		variance += loading * loading
	}
	carried := slices.Clone(weights)
	for _, l := range slices.Backward(links) {
		for member := l.members - 1; member >= 0; member-- {
			point, earlier, shares, sd := l.step(member)
			weight := carried[point]
			variance += weight * weight * sd * sd
			for j, other := range earlier {
				carried[other] += weight * shares[j]
			}
		}
	}
	return simd.Dot(weights, f.Mean), variance, nil
}
