package check

import (
	"math"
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
	for k, r := range f.Rivals {
		format := "a rival optimum is only %.1f nats behind, so the data hardly choose between them: %s"
		if k > 0 {
			format = "another is %.1f nats behind: %s"
		}
		rival := f.Pasteable(r.Theta, 4)
		if f.Mean.Fitted() {
			rival = "the mean " + f.MeanText(r.Theta, 4) + ", with " + rival
		}
		found.Warn(format, f.Value-r.Value, rival)
	}
}

// atBounds warns of the user's bounds. Those of a likelihood are its own, and it says what they mean.
func atBounds(f *model.Fit, found *model.Findings) {
	for _, i := range f.Free() {
		if own := i - len(f.Cov.Params); own >= 0 && i < f.Mean.First {
			spec := f.Likelihood.Kind.Params[own]
			if spec.Note != nil && spec.Note(f.Theta[i], f.Rows.Y) != "" {
				found.Note("%s", spec.Note(f.Theta[i], f.Rows.Y))
			}
			continue
		}
		if bound, ok := f.Params[i].AtBound(f.Theta[i]); ok {
			found.Warn("%s is at its bound, %s; the data may prefer a value beyond it", f.Params[i], f.ValueText(i, bound))
		} else if f.Params[i].Role == param.Order && f.Theta[i] > 0.99*param.MostOrder {
			found.Note("%s is as high as a fit takes it, so the data cannot tell that term from se", f.Params[i])
		}
	}
}

// atLimits passes over the roles whose limits have notes of their own, as when a term or a column is switched off.
func atLimits(f *model.Fit, found *model.Findings) {
	explained := []param.Role{param.Amplitude, param.Variance, param.Length, param.Order}
	for _, i := range f.AtLimits() {
		if !slices.Contains(explained, f.Params[i].Role) {
			found.Note("%s ran to the limit of the search, so its value is no estimate", f.Params[i])
		}
	}
}

// strayedCycles warns of a period that ended on another peak than that of its start, which users take for a known value.
func strayedCycles(f *model.Fit, found *model.Findings) {
	const far, room = 1.4, 0.1 // a ratio short of 3:2, and a share of the start
	for i, p := range f.Cov.Params {
		if !p.Role.Cyclic() || !p.HasValue() || p.Leader != i || math.Abs(math.Log(f.Theta[i]/p.Value)) < math.Log(far) {
			continue
		}
		found.Warn("%s started at %s and ended at %s, on another cycle; to keep it near its start, write %s in [%s,%s]",
			p.Param, f.ValueText(i, p.Value), f.ValueText(i, f.Theta[i]),
			p.Name, f.ValueText(i, (1-room)*p.Value), f.ValueText(i, (1+room)*p.Value))
	}
}

// irrelevantColumns names the columns that were switched off, and those that the rows cannot judge.
func irrelevantColumns(f *model.Fit, found *model.Findings) {
	var constant, twoValued, idle []string
	for _, j := range f.NumericColumns() {
		read := slices.Contains(f.Cov.Reads(f.Cov.Terms...), j)
		ownLength := slices.ContainsFunc(f.Cov.Params, func(p cov.Param) bool {
			return p.Role == param.Length && p.Element >= 0 && !p.Fixed && slices.Equal(p.Columns(), []int{j})
		})
		name, x := f.Cov.Columns[j].Name, f.Rows.X[j]
		switch {
		case read && dist.Constant(x):
			constant = append(constant, name)
		case !ownLength || !irrelevant(f.Estimate, j):
		case dist.TwoValued(x):
			twoValued = append(twoValued, name)
		default:
			idle = append(idle, name)
		}
	}
	y := f.Spec.Output
	if idle != nil {
		found.Note("no effect on %s was found for %s", y, strings.Join(idle, ", "))
	}
	if twoValued != nil {
		found.Note("%s only two values, and %s is alike at both; the rows cannot tell what it does between or beyond them",
			subject(twoValued, "has", "each have"), y)
	}
	if constant != nil && len(constant) < len(f.Rows.X) { // or there is a warning already
		found.Note("%s constant in the data, so the rows cannot tell whether that matters to %s", subject(constant, "is", "are"), y)
	}
}

// subject lists some names before the verb that suits their number.
func subject(names []string, one, many string) string {
	if len(names) == 1 {
		return names[0] + " " + one
	}
	return strings.Join(names, ", ") + " " + many
}

// irrelevant reports whether every term that reads a column has a length there
// so long that the function moves by under 1% of y's spread along it.
func irrelevant(e *model.Estimate, column int) bool {
	if !e.Mean.Flat() {
		return false
	}
	for _, n := range e.Cov.Summands() {
		for _, t := range n.Terms() {
			if !slices.Contains(e.Cov.Reads(t), column) {
				continue
			}
			i := slices.IndexFunc(e.Cov.Params, func(p cov.Param) bool {
				return p.Term == t && p.Role == param.Length && slices.Contains(p.Columns(), column)
			})
			if i < 0 || e.Cov.Derives(t) || t.Turned() || e.PriorSD(n)*dist.SD(e.Rows.X[column])/e.Theta[i] > 0.01*e.FunctionSpread() {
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
			found.Note("%s (term %d) contributes nothing at the optimum; the model is as good without it", n, n.Terms()[0].Index)
		}
	}
}
