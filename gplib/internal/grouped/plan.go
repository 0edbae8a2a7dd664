// Package grouped infers a function whose rows fall into blocks that only a few weights join:
//
//	K = R + F Fᵀ.
//
// R is block diagonal: noise, and any curve that each level has to itself. Each column of F is a basis
// function with a standard normal weight w: a coefficient of the mean, or one level's random effect.
// By Woodbury's identity all that is needed of K follows from the weights' precision A = I + FᵀR⁻¹F.
// A weight that one block owns is eliminated there, which leaves a dense matrix for the shared ones alone.
// These are Henderson's mixed-model equations; see Bates, Mächler, Bolker and Walker (2015).
//
// An intercept or a slope in the blocks costs O(n), and a curve for each level the cube of each
// block's rows. A coefficient of the mean is one shared weight, a crossed iid has one for each level,
// and a shared curve one for each distinct x. Time grows with the cube of the shared weights.
// Counts and two classes are served by Laplace's method.
package grouped

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Plan is a choice of blocks for some rows under a covariance. It is immutable.
type Plan struct {
	Columns []int   // in which the rows of a block agree; with none, there is one block
	Blocks  int     // their number
	Shared  int     // the number of weights that no block owns
	Flops   float64 // roughly, for an evidence and its gradient
	Bytes   float64 // that an engine holds

	cov             *cov.Covariance
	x               cov.Points
	split           cov.Split
	within, joining []*cov.Node
	block           *factor
	factors         []*factor // of each basis function, and then of any knots
	owned           []bool    // whether each of its weights belongs to one block
}

// NewPlan returns the cheapest that blocks the rows by the levels of one random effect. There is always one, though it may be one dense block.
func NewPlan(c *cov.Covariance, x cov.Points) *Plan {
	made := map[string]*factor{}
	factorOf := func(columns []int) *factor {
		columns = slices.Compact(slices.Sorted(slices.Values(columns)))
		key := fmt.Sprint(columns)
		if made[key] == nil {
			made[key] = newFactor(x, columns)
		}
		return made[key]
	}
	split := c.Split()
	basis, _ := split.Flat(nil)
	factors := list.Map(basis, func(m cov.Mode) *factor { return factorOf(m.Within) })
	candidates := []*factor{factorOf(nil)}
	for _, n := range split.Rest {
		candidates = append(candidates, factorOf(n.LevelColumns()))
	}
	candidates = append(candidates, factors...)

	var best *Plan
	for k, block := range candidates {
		p := &Plan{Columns: block.columns, Blocks: block.count, cov: c, x: x, split: split, block: block, factors: factors}
		p.sortCurves()
		// Knots can carry neither noise nor a trend, which has no terms.
		unfit := func(n *cov.Node) bool { return n.HasNoise() || n.Terms() == nil }
		if slices.Index(candidates, block) < k || slices.ContainsFunc(p.joining, unfit) {
			continue
		}
		if p.joining != nil {
			read := c.Reads(slices.Concat(list.Map(p.joining, (*cov.Node).Terms)...)...)
			p.factors = append(slices.Clip(factors), factorOf(read))
		}
		p.weigh()
		if best == nil || p.Flops < best.Flops {
			best = p
		}
	}
	return best
}

// sortCurves divides the summands that need a matrix into those that stay within the blocks, and those that join them.
func (p *Plan) sortCurves() {
	for _, n := range p.split.Rest {
		if slices.ContainsFunc(p.Columns, func(j int) bool { return !slices.Contains(n.LevelColumns(), j) }) {
			p.joining = append(p.joining, n)
		} else {
			p.within = append(p.within, n)
		}
	}
}

// Len returns the number of rows.
func (p *Plan) Len() int { return p.x.Len() }

// dense reports whether R needs a matrix for each block.
func (p *Plan) dense() bool { return p.within != nil }

// weigh finds which weights the blocks own, and what the plan costs.
func (p *Plan) weigh() {
	const (
		loopFlops    = 20 // that a plain loop could do in the time of one of its steps
		knotProducts = 12
		entryFlops   = 200 // for an entry of R and its derivatives
	)
	rows := make([]float64, p.Blocks)
	for _, b := range p.block.of {
		rows[b]++
	}
	own := make([]float64, p.Blocks)
	shared := make([]float64, p.Blocks) // at most
	nesting := map[*factor][]int32{}
	for m, f := range p.factors {
		within, known := nesting[f]
		if !known && len(f.columns) > 0 && len(p.Columns) > 0 {
			within = f.nestedIn(p.block)
			nesting[f] = within
		}
		if p.joining != nil && m == len(p.factors)-1 {
			within = nil
		}
		p.owned = append(p.owned, within != nil)
		for _, b := range within {
			own[b]++
		}
		if within != nil {
			continue
		}
		p.Shared += f.count
		for b, n := range rows {
			shared[b] += min(n, float64(f.count))
		}
	}
	n, m, s := float64(p.x.Len()), float64(len(p.factors)), float64(p.Shared)
	p.Flops = s*s*s + loopFlops*n*(1+m*m)
	numbers := 2*s*s + n*(10+4*m+float64(len(p.cov.Params)))
	if p.joining != nil {
		p.Flops += s * s * (knotProducts*s + entryFlops)
		numbers += 4 * s * s
	}
	scratch := 0.0
	for b, n := range rows {
		c := own[b] + shared[b]
		p.Flops += loopFlops * (1 + own[b]) * c * c
		numbers += own[b] * c
		scratch = max(scratch, c*c)
		if p.dense() {
			p.Flops += n*n*(n+entryFlops+4*c) + n*c*c
			numbers += n * n
			scratch = max(scratch, n*n+2*n*c+c*c)
		}
	}
	p.Bytes = 8 * (numbers + scratch)
}

// sample returns the rows of whole blocks, evenly spread, that number about so many. It
// returns nil if that would leave too few blocks, or too few rows for the shared weights, to stand for all.
func (p *Plan) sample(rows int) []int {
	const fewestBlocks, rowsPerWeight = 40, 10
	n := p.x.Len()
	blocks := max(fewestBlocks, p.Blocks*max(rows, rowsPerWeight*p.Shared)/n)
	if 2*blocks > p.Blocks {
		return nil
	}
	return slices.Concat(cov.Pick(p.block.rows(), list.Even(p.Blocks, blocks))...)
}
