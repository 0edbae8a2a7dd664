package infer

import (
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// The levels of a random effect are independent, so each needs inducing points of its
// own. One that has none is taken for noise, and its predictions are the population's.

// fewLevels is the most that the automatic choice leaves to inducing points.
const fewLevels = 30

// crowdedEffect returns a random effect with more than so many levels, or nil.
func crowdedEffect(p Problem, most int) *cov.Node {
	var find func(n *cov.Node) *cov.Node
	find = func(n *cov.Node) *cov.Node {
		if columns := n.LevelColumns(); len(columns) > 0 && len(p.Rows.X.Levels(columns)) > most {
			return n
		}
		for _, child := range n.Children {
			if found := find(child); found != nil {
				return found
			}
		}
		return nil
	}
	return find(p.Cov.Root)
}

// needsDenseLaplace holds where the usual choice would be inducing points that cannot serve, and a matrix still can.
func needsDenseLaplace(p Problem) bool {
	return laplaceKind.Takes(p.Likelihood) == nil && p.Rows.Len() <= laplaceRows &&
		usualLatentKind(p) == &sparseKind && crowdedEffect(p, fewLevels) != nil
}

// checkLevels refuses a random effect that so many inducing points cannot hold.
func checkLevels(p Problem, points int) error {
	if p.asked() {
		if n := crowdedEffect(p, points); n != nil {
			return fmt.Errorf("%s has more levels than %s can hold, as each needs its own; leave out the method and gp.Inducing",
				n, phrase.Count(points, "inducing point"))
		}
		return nil
	}
	n := crowdedEffect(p, fewLevels)
	if n == nil {
		return nil
	}
	why := fmt.Sprintf("%s are too many for a dense matrix, and inducing points cannot hold the levels of %s",
		phrase.Count(p.Rows.Len(), "row"), n)
	if err := groupedKind.Takes(p.Likelihood); err != nil {
		return fmt.Errorf("%s; the grouped method %w, so fit fewer rows, or use a likelihood other than the %s", why, err, p.Likelihood.Name)
	}
	return fmt.Errorf(`%s; the grouped method would be slow, as the levels share thousands of others or of values of x. `+
		`Round the columns of a smooth term to a few hundred values, or fit fewer rows; gp.Method("grouped") goes ahead`, why)
}
