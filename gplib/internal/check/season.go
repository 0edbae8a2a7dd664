package check

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// roughSeasons warns of a cycle with so much detail, seen so few times, that it is a
// copy of the data. With many cycles, fine detail is an average, as for the days of a week.
func roughSeasons(f *model.Fit, found *model.Findings) {
	const (
		rough     = 0.15 // an l at which a cycle has some forty independent parts
		fewCycles = 3.5
		visible   = 0.05 // of the spread of the function
	)
	for i, p := range f.Cov.Params {
		if p.Role != param.Smoothness || p.Fixed || f.Theta[i] >= rough || len(p.Columns()) != 1 {
			continue
		}
		k := slices.IndexFunc(f.Cov.Params, func(q cov.Param) bool { return q.Term == p.Term && q.Role.Cyclic() })
		if k < 0 {
			continue
		}
		x := f.Cov.Derive(f.Rows.X)[p.Columns()[0]]
		cycles := (slices.Max(x) - slices.Min(x)) * math.Pow(f.Theta[k], f.Params[k].Role.CycleSign())
		summands := f.Cov.Summands()
		owner := slices.IndexFunc(summands, func(n *cov.Node) bool { return slices.Contains(n.Terms(), p.Term) })
		if cycles >= fewCycles || f.PriorSD(summands[owner]) <= visible*f.FunctionSpread() {
			continue
		}
		roughShare := 0.0
		for _, d := range f.Draws(0) {
			if d.Theta[i] < rough {
				roughShare += d.Weight
			}
		}
		scope := ""
		if roughShare < 0.5 {
			scope = "that is so only of the string, as predictions average over smoother ones; "
		}
		found.Warn("%s (term %d) is so rough (l=%.2g) that, with %.1f cycles in the data, it replays their accidents as a season; %s"+
			"for a smooth one write l in [0.5,inf], and add a term such as matern12 for the rest", p.Term, p.Term.Index, f.Theta[i], cycles, scope)
	}
}
