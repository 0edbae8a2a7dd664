package check

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

func optimum(f *model.Fit, found *model.Findings) {
	if !f.Converged {
		found.Warn("the optimiser stopped before it converged; try gp.Thorough() or a simpler covariance")
	}
	if r := f.Rival; r != nil {
		found.Warn("a rival optimum is only %.1f nats behind, so the data hardly choose between them: %s",
			f.Value-r.Value, f.Pasteable(r.Theta, 4))
	}
}

// atBounds warns of the user's bounds. Those of a likelihood are its own, and it says what they mean.
func atBounds(f *model.Fit, found *model.Findings) {
	for _, i := range f.Free() {
		if own := i - len(f.Cov.Params); own >= 0 && i < f.Mean.First {
			spec := f.Likelihood.Kind.Params[own]
			if spec.AtMost != "" && f.Theta[i] > spec.Hi/10 {
				found.Note("%s", spec.AtMost)
			}
			continue
		}
		if bound, ok := f.Params[i].AtBound(f.Theta[i]); ok {
			found.Warn("%s is at its bound, %s; the data may prefer a value beyond it", f.Params[i], f.ValueText(i, bound))
		}
	}
}

func irrelevantColumns(f *model.Fit, found *model.Findings) {
	var names []string
	for _, p := range f.Cov.Params {
		listed := p.Role == param.Length && p.Element >= 0 && !p.Fixed
		if listed && !slices.Contains(names, p.Label) && irrelevant(f.Estimate, p.Columns()[0]) {
			names = append(names, p.Label)
		}
	}
	if names != nil {
		found.Note("no effect on %s was found for %s", f.Spec.Output, strings.Join(names, ", "))
	}
}

// irrelevant reports whether every term that reads a column has a length there
// so long that the function moves by under 1% of y's spread along it.
func irrelevant(e *model.Estimate, column int) bool {
	if !e.Mean.Flat() {
		return false
	}
	for _, n := range e.Cov.Summands() {
		for _, t := range n.Terms() {
			if !slices.Contains(t.Columns, column) {
				continue
			}
			i := slices.IndexFunc(e.Cov.Params, func(p cov.Param) bool {
				return p.Term == t && p.Role == param.Length && slices.Contains(p.Columns(), column)
			})
			if i < 0 || e.PriorSD(n)*dist.SD(e.Rows.X[column])/e.Theta[i] > 0.01*e.FunctionSpread() {
				return false
			}
		}
	}
	return true
}

func idleSummands(f *model.Fit, found *model.Findings) {
	const idleShare = 0.02 // of the noise's sd
	summands := f.Cov.Summands()
	sds := list.Map(summands, f.PriorSD)
	noise := 0.0
	for i, n := range summands {
		if n.White() {
			noise = max(noise, sds[i])
		}
	}
	for i, n := range summands {
		fitted := f.Cov.Sizers(n, func(p cov.Param) bool { return !p.Fixed }) != nil
		if fitted && !n.White() && sds[i] < idleShare*noise {
			found.Note("%s (term %d) contributes nothing; the model is as good without it", n, n.Terms()[0].Index)
		}
	}
}
