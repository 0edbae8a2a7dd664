package check

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
)

func loneClasses(f *model.Fit, found *model.Findings) {
	if !f.Classifies() {
		return
	}
	counts := f.ClassCounts()
	lone := len(list.Filter(counts, func(n int) bool { return n == 1 }))
	if lone > 3 && 2*lone > len(counts) {
		found.Warn("%d of the %d classes have one row each; if y is a quantity, make it numbers and fit a regression", lone, len(counts))
	}
}

func wildValues(f *model.Fit, found *model.Findings) {
	found.Warnings = slices.Concat(found.Warnings, wildInputs(f), suspect.UnseenCycles(f.Cov, f.Theta, f.Rows.X))
	if f.Likelihood.Conjugate {
		found.Warnings = append(found.Warnings, suspect.WildOutput(f.FunctionName(), f.Modelled.Y)...)
	}
}

func wildInputs(f *model.Fit) []string {
	x := slices.Clone(f.Rows.X)
	for _, pair := range f.Places() { // −179 is not far from 179
		west, _ := geo.Extent(x[pair.Lon])
		x[pair.Lon] = geo.Unwrap(x[pair.Lon], west)
	}
	return suspect.WildValues(f.Cov.Columns, x, f.Cov.Grouped)
}

func tooFewRows(f *model.Fit, found *model.Findings) {
	free := len(f.Free())
	rows := phrase.Count(f.Len(), "row")
	switch {
	case f.Len() <= free:
		found.Warn("%s cannot determine %s; fix some, or give them priors", rows, phrase.Count(free, "hyperparameter"))
	case f.Mean.Formula != nil && f.Len() < free+len(f.Mean.Design.Regressors):
		found.Warn("%s cannot determine %s beside the mean's %s, so the sds mean little; use fewer summands, or fix some values",
			rows, phrase.Count(free, "hyperparameter"), phrase.Count(len(f.Mean.Design.Regressors), "coefficient"))
	}
}

func classesAsNumbers(f *model.Fit, found *model.Findings) {
	const fewestRows = 6
	binary := !slices.ContainsFunc(f.Rows.Y, func(y float64) bool { return y != 0 && y != 1 })
	if f.Likelihood.Conjugate && f.Len() >= fewestRows && binary {
		found.Note("%s is 0 or 1 in every row; if those are classes, gp.Classify gives probabilities, which a regression does not", f.Spec.Output)
	}
}

func unsuitedColumns(f *model.Fit, found *model.Findings) {
	var own model.Findings
	Columns(f.Problem, &own)
	if own.Warnings != nil && wildInputs(f) == nil { // or a term would be blamed for the spread of a column
		*found = found.Join(own)
	}
}

// Columns warns of terms that cannot suit the columns that they read, whatever is fitted.
func Columns(p *model.Problem, found *model.Findings) {
	const unevenSpread = 20 // between the sds of the columns of one term
	x := p.Cov.Derive(p.Rows.X)
	spreads := list.Map(x, dist.SD)
	if p.Len() > 1 && slices.Max(spreads) == 0 {
		found.Warn("x is the same in every row, to 16 digits, so the data say nothing of how %s changes with it", p.Spec.Output)
	}
	remote := func(j int) bool { return math.Abs(dist.Mean(x[j])) > 10*spreads[j] }
	for _, q := range p.Cov.Params {
		own := list.Map(p.Cov.Dimensions(q.Columns()), func(inputs []int) float64 { return slices.Max(cov.Pick(spreads, inputs)) })
		own = list.Filter(own, func(sd float64) bool { return sd > 0 })
		if len(own) == 0 {
			continue
		}
		uneven := slices.Max(own) / slices.Min(own)
		first := q.Columns()[0]
		switch {
		case q.Role == param.Length && q.Element < 0 && uneven > unevenSpread:
			found.Warn("%s is one length for columns whose spreads differ %.0f-fold, so the narrow ones hardly count; try %s(ard)",
				q, uneven, q.Term.Kind.Name)
		case (q.Role == param.Centre || q.Role == param.Offset) && uneven > unevenSpread:
			found.Warn("%s has one amplitude for columns whose spreads differ %.0f-fold, so the narrow ones hardly count; "+
				`give each column a term, or try gp.Mean("linear")`, q.Term, uneven)
		case q.Role == param.Offset && slices.ContainsFunc(q.Columns(), remote):
			found.Warn(`%s is a polynomial about x = 0, far from the data, where it can hardly bend; shift x, or try gp.Mean("quadratic")`, q.Term)
		case q.Role == param.Origin && q.Pinned && startsAwayFromTheMean(p, first):
			found.Warn(`%s starts exactly at the prior mean, and the first %s is far from it; add "+const", or try gp.Mean("constant")`,
				q.Term, p.Spec.Output)
		case q.Role.Place() && p.YearAdvice(first, q.Value) != "":
			found.Warn("%s: %s", q, p.YearAdvice(first, q.Value))
		}
	}
}

// startsAwayFromTheMean reports whether y at the smallest x is far from a mean that nothing can shift.
func startsAwayFromTheMean(p *model.Problem, column int) bool {
	shifts := func(t *cov.Term) bool { return t.Kind.Stationary && !t.Kind.White }
	if !p.Likelihood.Conjugate || p.Mean.Trend != nil || p.Mean.Varies() || slices.ContainsFunc(p.Cov.Terms, shifts) {
		return false
	}
	first := floats.MinIdx(p.Cov.Derive(p.Rows.X)[column])
	return math.Abs(p.Modelled.Y[first]-p.Mean.Constant) > 0.2*dist.SD(p.Modelled.Y)
}
