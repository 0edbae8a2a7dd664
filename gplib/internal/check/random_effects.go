package check

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// weakRandomEffects tells of an sd that the levels cannot determine.
func weakRandomEffects(f *model.Fit, found *model.Findings) {
	const fewLevels = 5
	fitted := func(n *cov.Node) bool { return f.Cov.Sizers(n, func(p cov.Param) bool { return !p.Fixed }) != nil }
	noisy := slices.ContainsFunc(f.Cov.Summands(), func(n *cov.Node) bool { return n.White() && fitted(n) })
	for _, r := range f.RandomEffects() {
		switch levels := len(r.Levels); {
		case !fitted(r.Node):
		case levels == f.Len() && noisy && r.Shape != model.Slope:
			found.Warn("every level of %s has one row, so it cannot be told from the noise; only the sum of their variances is known", r.Node)
		case levels < fewLevels && r.Shape != model.AnyCurve:
			found.Note("%s has only %s, so its sd is poorly known, and a new level with it; "+
				"if no new ones are wanted, put the column in the mean instead", r.Node, phrase.Count(levels, "level"))
		}
	}
}
