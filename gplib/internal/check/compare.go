package check

import (
	"context"
	"errors"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Comparable warns of fits whose evidences do not measure the same thing.
func Comparable(fits []*model.Fit) (warnings []string, err error) {
	first := fits[0]
	some := func(differs func(*model.Fit) bool) bool { return slices.ContainsFunc(fits, differs) }
	if some(func(f *model.Fit) bool { return f.Classifies() != first.Classifies() }) {
		return nil, errors.New("gp.Compare was given both classifiers and models of numbers, whose evidences measure different things")
	}
	y := dist.Sorted(first.Rows.Y)
	if some(func(f *model.Fit) bool { return !slices.Equal(dist.Sorted(f.Rows.Y), y) }) {
		warnings = append(warnings, "the models were fitted to different values of y, so their evidences cannot be compared; "+
			"score them on the same test rows instead")
	}
	counts := func(f *model.Fit) bool { return f.Likelihood.Support.Counted() }
	if some(func(f *model.Fit) bool { return counts(f) != counts(first) }) {
		warnings = append(warnings, "the evidence of counts is a probability, and the others are densities; "+
			"they compare only roughly, and only where the noise is well above 1")
	}
	switch {
	case some(func(f *model.Fit) bool { return f.Evidence() != first.Evidence() }):
		warnings = append(warnings, "the evidences are of different kinds, so small differences mean little")
	case first.Evidence() != infer.Exact && some(func(f *model.Fit) bool { return f.Solver.Method != first.Solver.Method }):
		warnings = append(warnings, "the evidences are approximated by different methods, so small differences mean little")
	}
	for _, f := range fits {
		if large := f.Cov.LargeGroups(); large != nil {
			return append(warnings, "go by BIC or by folds: "+large[0]), nil
		}
	}
	return warnings, nil
}

// Credits returns what to add to each fit's evidence so that their means are judged fairly, and a note on that, or "".
func Credits(fits []*model.Fit) (credits []float64, note string, err error) {
	first := fits[0].Mean
	levelKnown := slices.ContainsFunc(fits, func(f *model.Fit) bool { return f.Mean.Kind.Follows || f.Mean.Kind.Shares })
	formulas := slices.ContainsFunc(fits, func(f *model.Fit) bool { return f.Mean.Formula != nil })
	differ := slices.ContainsFunc(fits, func(f *model.Fit) bool {
		return f.Mean.Name() != first.Name() || f.FunctionName() != fits[0].FunctionName()
	})
	switch {
	case formulas && differ:
		credits, err = widthCredits(fits, levelKnown)
		note = "the means differ, so their coefficients are scored under a prior as wide as the spread of y, and not the far wider one of each fit"
	case levelKnown:
		credits, err = levelCredits(fits)
		note = "some models take the level of y as known, so a constant mean is scored at its best value too"
	default:
		credits = make([]float64, len(fits))
	}
	if !slices.ContainsFunc(credits, func(c float64) bool { return c != 0 }) {
		note = ""
	}
	return credits, note, err
}

// widthCredits undo the charge for a prior that stands in for a flat one, which is several nats a coefficient.
func widthCredits(fits []*model.Fit, levelKnown bool) (credits []float64, err error) {
	credits = make([]float64, len(fits))
	for i, f := range fits {
		credits[i], err = f.WidthCharge(context.Background(), levelKnown) // from a posterior that is at hand
		if err != nil {
			return nil, err
		}
	}
	return credits, nil
}

// levelCredits undo the charge for a level that is integrated out by default, which is
// unfair beside a fit that takes the level from y for nothing.
func levelCredits(fits []*model.Fit) (credits []float64, err error) {
	credits = make([]float64, len(fits))
	for i, f := range fits {
		if !f.IntegratesLevel() {
			continue
		}
		credits[i], err = f.LevelCharge(context.Background()) // one row of a posterior that is at hand
		if err != nil {
			return nil, err
		}
	}
	return credits, nil
}
