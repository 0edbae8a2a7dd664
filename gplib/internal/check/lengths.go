package check

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// squaredLengths returns, under each term that has a length, the squared distance from a point to each row.
func squaredLengths(e *model.Estimate, x cov.Points, point int) map[*cov.Term][]float64 {
	squares := map[*cov.Term][]float64{}
	rows := e.Cov.Derive(e.Rows.X)
	at := e.Cov.Derive(x.Slice(point, point+1))
	for i, p := range e.Cov.Params {
		if p.Role != param.Length {
			continue
		}
		if p.Term.Turned() {
			squares[p.Term] = squaredDistances(e.Cov.InLengths(p.Term, e.Theta, rows), e.Cov.InLengths(p.Term, e.Theta, at))
			continue
		}
		if squares[p.Term] == nil {
			squares[p.Term] = make([]float64, e.Len())
		}
		for _, j := range p.Columns() {
			for row, v := range rows[j] {
				d := (v - at[j][0]) / e.Theta[i]
				squares[p.Term][row] += d * d
			}
		}
	}
	return squares
}

func squaredDistances(rows, at cov.Points) []float64 {
	squares := make([]float64, rows.Len())
	for j, column := range rows {
		simd.AddSqDiff(squares, at[j][0], column)
	}
	return squares
}

// lengthsFromData returns the distance from a point to the nearest row, under
// the term that makes it shortest; +Inf if no term has a length.
func lengthsFromData(e *model.Estimate, x cov.Points, point int) float64 {
	nearest := math.Inf(1)
	for _, squares := range squaredLengths(e, x, point) {
		nearest = min(nearest, slices.Min(squares))
	}
	return math.Sqrt(nearest)
}

// TermLikeNoise returns a term of some size with a fitted length, under which most rows are a
// length or more from any other, and the median of those distances. It returns nil if there is none.
func TermLikeNoise(e *model.Estimate) (_ *cov.Term, lengths float64) {
	nearest := map[*cov.Term][]float64{}
	for _, row := range list.Even(e.Len(), 31) {
		for t, squares := range squaredLengths(e, e.Rows.X, row) {
			if others := list.Filter(squares, func(s float64) bool { return s != 0 }); others != nil {
				nearest[t] = append(nearest[t], slices.Min(others))
			}
		}
	}
	for _, n := range e.Cov.Summands() {
		for _, t := range n.Terms() {
			fitted := slices.ContainsFunc(e.Cov.Params, func(p cov.Param) bool { return p.Term == t && p.Role == param.Length && !p.Fixed })
			if !fitted || nearest[t] == nil {
				continue
			}
			median := dist.Sorted(nearest[t])[len(nearest[t])/2]
			if median >= 1 && e.PriorSD(n) > 0.1*e.FunctionSpread() {
				return t, math.Sqrt(median)
			}
		}
	}
	return nil, 0
}
