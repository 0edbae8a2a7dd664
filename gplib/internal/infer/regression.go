package infer

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/grouped"
)

// regressionKind chooses for a formula with no smooth term beside it: a linear, generalised
// linear or mixed model. Such a model has few weights, so it needs no matrix of the rows. Its
// coefficients are customarily given at their mode, as Laplace's method finds them.
func regressionKind(p Problem) *Kind {
	smooth := func(t *cov.Term) bool { return len(t.Columns) > 0 && !t.Kind.ReadsLevels() && t.Kind.Degree == 0 }
	switch {
	case p.Mean.Formula == nil || p.Separated || slices.ContainsFunc(p.Cov.Terms, smooth) || groupedKind.Takes(p.Likelihood) != nil:
		return nil
	case p.Rows.Len() > fewGroupedRows && (!p.Likelihood.Conjugate || p.Cov.HasNoise() || p.Rows.Errors() != nil) &&
		grouped.NewPlan(p.Cov, p.Rows.X).Flops < denseFlops(min(p.Rows.Len(), DenseRows))/2:
		return &groupedKind
	case !p.Likelihood.Conjugate && p.Rows.Len() <= laplaceRows:
		return &laplaceKind
	}
	return nil
}
