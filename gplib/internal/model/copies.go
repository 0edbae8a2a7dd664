package model

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// Taken as an independent reading, a copy of a row says that there is no noise. Each adds
// −log sn to the evidence, so a few drive the noise to nothing and the lengths down with it.

// fewestSharing is the number of copies from which a new row is expected to be one too.
const fewestSharing = 10

// copies returns the repeated rows that may mislead the problem's noise, if that is fitted.
func (p *Problem) copies() obs.Repeats {
	fitted := func(n *cov.Node) bool {
		return n.White() && p.Cov.Sizers(n, func(q cov.Param) bool { return !q.Fixed }) != nil
	}
	if !p.Likelihood.Conjugate || !slices.ContainsFunc(p.Cov.Summands(), fitted) {
		return obs.Repeats{}
	}
	return copiesAmong(p.Modelled)
}

// copiesAmong returns the repeated rows if nearly all of them are copies. Rounded
// readings often agree by chance, and those that do not then hold the noise up.
func copiesAmong(rows obs.Rows) (none obs.Repeats) {
	const nearlyAll = 0.9
	if rows.Errors() != nil || dist.Constant(rows.Y) {
		return none
	}
	repeats := rows.Repeats()
	if float64(len(repeats.Copies)) < nearlyAll*float64(repeats.Count) {
		return none
	}
	return repeats
}

// manyCopies reports whether there are too many to keep, wherever a search might end.
func manyCopies(r obs.Repeats, rows int) bool {
	const share = 0.03
	return len(r.Copies) >= fewestSharing && float64(len(r.Copies)) >= share*float64(rows)
}

// misledBy reports whether the estimate's noise has fallen to what some repeats show.
func (e *Estimate) misledBy(r obs.Repeats) bool {
	const collapsed = 0.02 // of the sd of y
	if r.Copies == nil {
		return false
	}
	noise := 0.0
	for _, n := range list.Filter(e.Cov.Summands(), (*cov.Node).White) {
		noise = math.Hypot(noise, e.PriorSD(n))
	}
	return noise < math.Sqrt(2*r.Variance)+collapsed*dist.SD(e.Modelled.Y)
}

// WithoutManyCopies returns the request as a fit with noise would take it, for a caller that fits many.
func (r Request) WithoutManyCopies() Request {
	copies := copiesAmong(r.Rows)
	if manyCopies(copies, r.Rows.Len()) {
		return r.without(copies)
	}
	return r
}

func (r Request) without(repeats obs.Repeats) Request {
	advice := ""
	if len(repeats.Copies) >= fewestSharing {
		r.Spec.SharedNoise = float64(len(repeats.Copies)) / float64(repeats.Count+1)
		advice = "; at an x that is in the data, a new row is likewise predicted to repeat its y"
	}
	found := Findings{Warnings: r.Warnings}
	found.Warn("%s dropped: a copy of another's x and y would drive the noise to nothing%s",
		phrase.Count(len(repeats.Copies), "repeated row"), advice)
	r.Rows = r.Rows.Without(repeats.Copies)
	r.Warnings = found.Warnings
	return r
}

// sharingNoise returns what turns the marginals of the function at a batch of x into those
// behind new observations. If a new row's noise has correlation ρ with that of the row
// whose x it shares, it is ρ y + (1 − ρ) f, with a fresh noise of variance (1 − ρ²) sn².
func (p *Problem) sharingNoise(x cov.Points, warps []warp.Func) func(first int, parts []cov.Marginals) {
	rho := p.Spec.SharedNoise
	if rho == 0 {
		return func(int, []cov.Marginals) {}
	}
	sites := obs.NewSites(p.Rows.X)
	disputed := map[int]bool{} // by the first row at an x whose rows differ in y
	for i, y := range p.Rows.Y {
		first, _ := sites.Find(p.Rows.X, i)
		if y != p.Rows.Y[first] {
			disputed[first] = true
		}
	}
	return func(first int, parts []cov.Marginals) {
		for j := range parts[0].Mean {
			row, seen := sites.Find(x, first+j)
			if !seen || disputed[row] {
				continue
			}
			for k, part := range parts {
				y := p.Rows.Y[row]
				if warps != nil {
					y = warps[k].Forward(y)
				}
				part.Mean[j] += rho * (y - part.Mean[j])
				part.Variance[j] *= (1 - rho) * (1 - rho)
				part.Noise[j] *= 1 - rho*rho
			}
		}
	}
}
