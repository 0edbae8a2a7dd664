package quadrature

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Rule approximates the average of f over a box by Σ weight f(node).
type Rule struct {
	Nodes   cov.Points
	Weights []float64
}

// mostGridSides is the dimension up to which a grid beats scattered points.
const mostGridSides = 4

// NewRule returns a rule of about n nodes for a function of which nothing is known.
func NewRule(box design.Box, n int) Rule {
	d := len(box.Lo)
	return newRule(box, openSides(box), n, slices.Repeat([]float64{math.Inf(1)}, d), make([][]float64, d))
}

func openSides(box design.Box) (sides []int) {
	for j := range box.Lo {
		if box.Width(j) > 0 {
			sides = append(sides, j)
		}
	}
	return sides
}

func centres(n, d int) [][]float64 {
	return slices.Collect(slices.Chunk(slices.Repeat([]float64{0.5}, n*d), d))
}

func equalWeights(box design.Box, us [][]float64) Rule {
	return Rule{box.Points(us), slices.Repeat([]float64{1 / float64(len(us))}, len(us))}
}

// cubicRule is exact for polynomials of degree 3, with two nodes for each side (Stroud 1957).
func cubicRule(box design.Box) Rule {
	sides := openSides(box)
	us, reach := centres(2*len(sides), len(box.Lo)), math.Sqrt(float64(len(sides))/12)
	for k, j := range sides {
		us[2*k][j], us[2*k+1][j] = 0.5-reach, 0.5+reach
	}
	return equalWeights(box, us)
}

// newRule varies only some sides. Over a few it is a Gauss–Legendre grid, finer
// along a side that has more steps and cut at its corners; over many, Halton points.
func newRule(box design.Box, sides []int, n int, steps []float64, corners [][]float64) Rule {
	d := len(box.Lo)
	if len(sides) > mostGridSides {
		us := centres(n, d)
		for i, u := range design.Halton(n, len(sides), rand.New(rand.NewPCG(1, 1))) {
			for k, j := range sides {
				us[i][j] = u[k]
			}
		}
		return equalWeights(box, us)
	}
	need := func(j int) float64 { return 4 + min(float64(n), box.Width(j)/steps[j]) }
	share := float64(n)
	for _, j := range sides {
		share /= need(j)
	}
	us, weights := centres(1, d), []float64{1}
	for _, j := range sides {
		along, alongWeights := gaussLegendre(box, j, need(j)*math.Pow(share, 1/float64(len(sides))), corners[j])
		var wider [][]float64
		var widerWeights []float64
		for i, u := range us {
			for k, v := range along {
				node := slices.Clone(u)
				node[j] = v
				wider, widerWeights = append(wider, node), append(widerWeights, weights[i]*alongWeights[k])
			}
		}
		us, weights = wider, widerWeights
	}
	return Rule{box.Points(us), weights}
}

// gaussLegendre returns about n nodes in [0, 1] for side j, in a panel between each pair of corners.
func gaussLegendre(box design.Box, j int, n float64, corners []float64) (nodes, weights []float64) {
	cuts := []float64{0, 1}
	for _, c := range corners {
		cuts = append(cuts, max(0, min(1, (c-box.Lo[j])/box.Width(j))))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for k, hi := range cuts[1:] {
		count := max(2, int(math.Round(n*(hi-cuts[k]+1/float64(len(cuts)-1))/2)))
		x, w := make([]float64, count), make([]float64, count)
		quad.Legendre{}.FixedLocations(x, w, cuts[k], hi)
		nodes, weights = append(nodes, x...), append(weights, w...)
	}
	return nodes, weights
}

func (a *averager) byRule(ctx context.Context, part *cov.Covariance, r Rule) (*cov.Functional, error) {
	return r.Sum(ctx, a.worker, part, a.theta)
}

// Sum returns the rule's weighted sum of the function with covariance c, without noise.
func (r Rule) Sum(ctx context.Context, w *linalg.Worker, c *cov.Covariance, theta []float64) (*cov.Functional, error) {
	e := c.Evaluator(w, r.Nodes)
	e.Set(theta)
	cross := func(ctx context.Context, x cov.Points) ([]float64, error) {
		const block = 128
		z, k := make([]float64, x.Len()), linalg.New(min(block, x.Len()), len(r.Weights))
		for lo := 0; lo < len(z); lo += block {
			hi := min(len(z), lo+block)
			rows := k.View(0, 0, hi-lo, k.Cols)
			if err := e.Cross(ctx, x.Slice(lo, hi), rows); err != nil {
				return nil, err
			}
			linalg.MulVec(linalg.NoTrans, rows, r.Weights, z[lo:hi])
		}
		return z, nil
	}
	z, err := cross(ctx, r.Nodes)
	if err != nil {
		return nil, err
	}
	rule := func(int) (cov.Points, []float64) { return r.Nodes, r.Weights }
	return &cov.Functional{Variance: simd.Dot(z, r.Weights), Cross: cross, Rule: rule}, nil
}
