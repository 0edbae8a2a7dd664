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
	return warnings, nil
}

// LevelCredits returns what to add to each fit's evidence. A fit that integrates out its level
// by default is charged for that, which is unfair beside one that takes the level from y for nothing.
func LevelCredits(fits []*model.Fit) (credits []float64, err error) {
	credits = make([]float64, len(fits))
	if !slices.ContainsFunc(fits, func(f *model.Fit) bool { return f.Mean.Kind.Follows || f.Mean.Kind.Shares }) {
		return credits, nil
	}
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
