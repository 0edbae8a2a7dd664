package model

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// Taken as an independent reading, a copy of a row says that there is no noise. Each adds
// −log sn to the evidence, so a few drive the noise to nothing and the lengths down with it.

// fewestSharing is the number of copies from which a new row is expected to be one too.
const fewestSharing = 10

// copies returns the repeated rows, if most of them are copies and so may mislead a fitted noise.
// Rounded readings may agree by chance, but while most do not, they bias it little.
func (p *Problem) copies() (found obs.Repeats) {
	fitted := func(n *cov.Node) bool {
		return n.White() && p.Cov.Sizers(n, func(q cov.Param) bool { return !q.Fixed }) != nil
	}
	if !p.Likelihood.Conjugate || p.Rows.Errors() != nil || !slices.ContainsFunc(p.Cov.Summands(), fitted) || dist.Constant(p.Rows.Y) {
		return found
	}
	repeats := p.Rows.Repeats()
	if 2*len(repeats.Copies) <= repeats.Count {
		return found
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
	return noise < math.Sqrt(2*r.Variance)+collapsed*dist.SD(e.Rows.Y)
}

// fitWithout fits the problem with each copied row counted once.
func (p *Problem) fitWithout(ctx context.Context, r obs.Repeats, on task.Cluster) (*Fit, error) {
	spec := p.Spec
	advice := ""
	if len(r.Copies) >= fewestSharing {
		spec.SharedNoise = float64(len(r.Copies)) / float64(r.Count+1)
		advice = "; at an x that is in the data, a new row is likewise predicted to repeat its y"
	}
	distinct, err := New(Request{Spec: spec, Rows: p.Rows.Without(r.Copies)})
	if err != nil {
		return nil, err
	}
	found := Findings{Warnings: p.warnings}
	found.Warn("%s dropped: a copy of another's x and y would drive the noise to nothing%s",
		phrase.Count(len(r.Copies), "repeated row"), advice)
	distinct.warnings = found.Warnings
	return distinct.Fit(ctx, on)
}

// sharingNoise returns what turns the marginals of the function at a batch of x into those
// behind new observations. If a new row's noise has correlation ρ with that of the row
// whose x it shares, it is ρ y + (1 − ρ) f, with a fresh noise of variance (1 − ρ²) sn².
func (p *Problem) sharingNoise(x cov.Points) func(first int, parts []cov.Marginals) {
	rho := p.Spec.SharedNoise
	if rho == 0 {
		return func(int, []cov.Marginals) {}
	}
	sites := obs.NewSites(p.Rows.X)
	return func(first int, parts []cov.Marginals) {
		for j := range parts[0].Mean {
			row, seen := sites.Find(x, first+j)
			if !seen {
				continue
			}
			for _, part := range parts {
				part.Mean[j] += rho * (p.Rows.Y[row] - part.Mean[j])
				part.Variance[j] *= (1 - rho) * (1 - rho)
				part.Noise[j] *= 1 - rho*rho
			}
		}
	}
}
