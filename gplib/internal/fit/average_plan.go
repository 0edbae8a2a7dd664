package fit

import (
	"cmp"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A plan is the effort of an average.
type plan struct {
	draws       int // the most to return
	evaluations int // for sampling; 0 for Laplace's approximation
}

const (
	// With fewer rows for each parameter than scarceRows the optimum overfits, and only
	// sampling mends that. With ampleRows, averaging changes next to nothing.
	scarceRows, ampleRows = 10, 40

	fewestEvaluations, scarceEvaluations, mostEvaluations = 150, 300, 800
	fewestDraws, mostDraws                                = 8, 40

	// Work is counted in exact evaluations on 50 rows and one column.
	usualWork, scarceWork = 1100, 1e6 // for all the sampling
	dearestEvaluation     = 2e4       // about 2,200 rows
)

// newPlan decides the effort from the sizes, and from whether the optimum has collapsed.
func newPlan(p Problem, parameters int, collapsed bool) plan {
	n := float64(len(p.Y)) / 50
	work := cmp.Or(p.Cost, 1) * n * n * (0.8 + 0.2*n + float64(parameters)/20)
	rowsEach := min(float64(len(p.Y))/float64(parameters), float64(fewestInformants(p)))
	// However many the rows, a curve in the mean may be all that is uncertain about the function.
	curve := slices.ContainsFunc(p.Extra, func(q param.Param) bool { return q.Unit != 0 && !q.Fixed })
	if rowsEach >= ampleRows && !collapsed && !curve || work > dearestEvaluation {
		return plan{draws: 1}
	}
	evaluations := int(min(mostEvaluations, usualWork/work))
	if rowsEach < scarceRows {
		evaluations = max(evaluations, int(min(scarceEvaluations, scarceWork/work)))
	}
	if evaluations < fewestEvaluations {
		return plan{draws: fewestDraws}
	}
	return plan{draws: max(2*fewestDraws, min(mostDraws, evaluations/12)), evaluations: evaluations}
}

// fewestInformants counts what tells of the least known parameter of levels, up to ampleRows. The sd of
// a random effect is learnt from its levels, however many rows each has, and a level's noise from its own rows.
func fewestInformants(p Problem) int {
	fewest := ampleRows
	for _, n := range p.Cov.Summands() {
		fitted := p.Cov.Sizers(n, func(q cov.Param) bool { return !q.Fixed }) != nil
		if columns := n.LevelColumns(); fitted && len(columns) > 0 {
			fewest = p.X.CountLevels(columns, fewest)
		}
		if t := n.Term; fitted && t != nil && t.Kind.White && t.Kind.ReadsLevels() {
			for _, rows := range p.X.Levels(t.Columns) {
				fewest = min(fewest, len(rows))
			}
		}
	}
	return fewest
}

// collapsed reports whether theta has an amplitude of nearly nothing, or a length shorter
// than the rows can show. However many the rows are, the mass may then lie elsewhere.
func (s *Space) collapsed(theta []float64) bool {
	const leastAmplitude, leastSmoothness = 1e-3, 0.1 // as shares of the typical value
	return slices.ContainsFunc(s.Coordinates, func(c Coordinate) bool {
		value := theta[c.Param]
		switch s.params[c.Param].Role {
		case param.Amplitude:
			return !s.isNoise(c.Param) && value < leastAmplitude*c.Typical
		case param.Smoothness:
			return value < leastSmoothness*c.Typical
		case param.Length:
			short, _ := s.data.reach(c.Param)
			return value < short/10
		}
		return false
	})
}
