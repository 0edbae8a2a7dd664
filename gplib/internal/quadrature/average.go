// Package quadrature averages a covariance over a box. The average of a Gaussian
// process is a Gaussian number, whose covariance with f(x) is the average of
// k(·, x) and whose variance is the double average of k (O'Hagan 1991).
//
// The posterior variance is a small difference of those two, so they must agree
// to many digits. Each part of a covariance is therefore averaged either to
// rounding error, or by one rule for both, which is then exact for that rule's sum.
package quadrature

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// An averager works through a covariance at one theta.
type averager struct {
	cov    *cov.Covariance
	theta  []float64
	box    design.Box
	worker *linalg.Worker
	nodes  int
	exact  bool
}

// Average returns the average over a box of the function with covariance c,
// without noise. Parts that have no better method get a rule of about so many
// nodes; exact reports that there were none.
func Average(
	ctx context.Context, w *linalg.Worker, c *cov.Covariance, theta []float64, box design.Box, nodes int,
) (f *cov.Functional, exact bool, err error) {
	a := &averager{cov: c, theta: theta, box: box, worker: w, nodes: nodes, exact: true}
	f, err = a.node(ctx, c.Root)
	if err != nil || c.TrendPart() == nil {
		return f, a.exact, err
	}
	rule := cubicRule(box)
	if c.Trend().Basis != nil { // no polynomial
		rule, a.exact = NewRule(box, nodes), false
	}
	trend, err := a.byRule(ctx, c.TrendPart(), rule)
	if err != nil {
		return nil, false, err
	}
	return Sum([]*cov.Functional{f, trend}), a.exact, nil
}

func (a *averager) node(ctx context.Context, n *cov.Node) (*cov.Functional, error) {
	if n.White() {
		return Sum(nil), nil
	}
	if n.Term != nil || len(n.Children) == 0 {
		return a.whole(ctx, a.cov.Part(n))
	}
	groups, combine := slices.Collect(slices.Chunk(n.Children, 1)), Sum
	if n.IsProduct() {
		groups, combine = a.entangled(n.Children), product
	}
	parts := make([]*cov.Functional, len(groups))
	for k, group := range groups {
		var err error
		if len(group) == 1 {
			parts[k], err = a.node(ctx, group[0])
		} else {
			parts[k], err = a.whole(ctx, a.cov.ProductOf(group))
		}
		if err != nil {
			return nil, err
		}
	}
	return combine(parts), nil
}

// entangled groups the factors that share a side of the box. The average of a
// product is the product of the averages of such groups.
func (a *averager) entangled(factors []*cov.Node) (groups [][]*cov.Node) {
	for _, factor := range factors {
		group, sides := []*cov.Node{factor}, a.sides(factor)
		groups = slices.DeleteFunc(groups, func(other []*cov.Node) bool {
			shared := slices.ContainsFunc(a.sides(other...), func(j int) bool { return slices.Contains(sides, j) })
			if shared {
				group = append(group, other...)
			}
			return shared
		})
		groups = append(groups, group)
	}
	return groups
}

// columns returns those that the nodes read, in order.
func (a *averager) columns(nodes ...*cov.Node) []int {
	var terms []*cov.Term
	for _, n := range nodes {
		terms = append(terms, n.Terms()...)
	}
	return a.cov.Reads(terms...)
}

// sides returns the inputs that the nodes read and that the box does not hold still.
func (a *averager) sides(nodes ...*cov.Node) []int {
	return slices.DeleteFunc(a.columns(nodes...), func(j int) bool { return a.box.Width(j) == 0 })
}

// whole averages a part that does not come apart, by the best method that serves it.
func (a *averager) whole(ctx context.Context, part *cov.Covariance) (*cov.Functional, error) {
	root, sides := part.Root, a.sides(part.Root)
	if len(sides) > 0 && slices.ContainsFunc(root.Terms(), a.cov.Derives) {
		a.exact = false // its lengths and corners are not along the sides of the box
		return a.byRule(ctx, part, newRule(a.box, sides, a.nodes, a.steps(nil), a.corners(nil)))
	}
	if len(sides) == 0 && slices.ContainsFunc(root.Terms(), a.cov.Derives) {
		return a.byRule(ctx, part, cubicRule(a.box))
	}
	if scales := a.scaleMixture(root.Term); scales != nil {
		return a.byMixture(root.Term, scales), nil
	}
	if len(sides) == 0 || atMostCubic(root.Terms()) {
		return a.byRule(ctx, part, cubicRule(a.box))
	}
	steps := a.steps(root.Terms())
	unfit := func(t *cov.Term) bool { return !t.Kind.Stationary || t.Kind.Singular }
	if j := sides[0]; len(a.columns(root)) == 1 && !slices.ContainsFunc(root.Terms(), unfit) && suitsLags(a.box.Width(j), steps[j]) {
		return a.byLags(ctx, part, j, steps[j])
	}
	a.exact = false
	return a.byRule(ctx, part, newRule(a.box, sides, a.nodes, steps, a.corners(root.Terms())))
}

func atMostCubic(terms []*cov.Term) bool {
	degree := 0
	for _, t := range terms {
		if t.Kind.Degree > 0 {
			degree += t.Kind.Degree
		} else if len(t.Columns) > 0 {
			return false
		}
	}
	return degree <= 3
}

// steps returns, for each input, the shortest distance over which some terms
// change much; +Inf if they have none.
func (a *averager) steps(terms []*cov.Term) []float64 {
	steps := make([]float64, len(a.box.Lo))
	for j := range steps {
		steps[j] = math.Inf(1)
	}
	for i, p := range a.cov.Params {
		if !slices.Contains(terms, p.Term) {
			continue
		}
		step := math.Inf(1)
		switch sign := p.Role.CycleSign(); {
		case sign != 0:
			step = math.Pow(a.theta[i], -sign) * min(1, a.least(p.Term, param.Smoothness)) / (2 * math.Pi)
		case p.Role == param.Length:
			step = a.theta[i]
		}
		for _, j := range p.Columns() {
			steps[j] = min(steps[j], step)
		}
	}
	return steps
}

// least returns the smallest of a term's parameters in a role; +Inf if it has none.
func (a *averager) least(t *cov.Term, role param.Role) float64 {
	least := math.Inf(1)
	for i, p := range a.cov.Params {
		if p.Term == t && p.Role == role {
			least = min(least, a.theta[i])
		}
	}
	return least
}

// corners returns, for each input, the places at which some terms change abruptly.
func (a *averager) corners(terms []*cov.Term) [][]float64 {
	corners := make([][]float64, len(a.box.Lo))
	for i, p := range a.cov.Params {
		if (p.Role == param.Change || p.Role == param.Origin) && slices.Contains(terms, p.Term) {
			corners[p.Term.Columns[0]] = append(corners[p.Term.Columns[0]], a.theta[i])
		}
	}
	return corners
}

// Sum returns a functional under a sum of covariances, given it under each.
func Sum(parts []*cov.Functional) *cov.Functional {
	return fold(parts, 0, func(total, part []float64) { simd.Axpy(total, 1, part) })
}

func product(parts []*cov.Functional) *cov.Functional {
	return fold(parts, 1, func(total, part []float64) { simd.Mul(total, total, part) })
}

func fold(parts []*cov.Functional, start float64, combine func(total, part []float64)) *cov.Functional {
	variance := []float64{start}
	for _, part := range parts {
		combine(variance, []float64{part.Variance})
	}
	return &cov.Functional{Variance: variance[0], Cross: func(ctx context.Context, x cov.Points) ([]float64, error) {
		total := slices.Repeat([]float64{start}, x.Len())
		for _, part := range parts {
			z, err := part.Cross(ctx, x)
			if err != nil {
				return nil, err
			}
			combine(total, z)
		}
		return total, nil
	}}
}
