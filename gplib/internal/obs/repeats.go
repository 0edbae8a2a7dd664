package obs

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// WithoutRepeats serves a model that has no noise, under which an x has one y: it
// drops a row that repeats another, and refuses one that contradicts another. A
// row with an error bar is noisy all the same, and stays.
func (r Rows) WithoutRepeats(columns []cov.Column) (kept Rows, warnings []string, err error) {
	errorBars := r.Errors()
	if errorBars != nil && !slices.Contains(errorBars, 0) {
		return r, nil, nil
	}
	repeat := make([]bool, r.Len())
	last := -1
	for _, i := range r.X.Order(list.Indices(len(r.X))...) {
		if errorBars != nil && errorBars[i] > 0 {
			continue
		}
		if last < 0 || slices.ContainsFunc(r.X, func(column []float64) bool { return column[i] != column[last] }) {
			last = i
			continue
		}
		if r.Y[i] != r.Y[last] {
			return r, nil, fmt.Errorf("rows %d and %d (counting from 0) share %s but disagree in y (%g and %g), "+
				`which a covariance with no noise cannot explain; add "+noise"`,
				r.Index[last], r.Index[i], PointText(columns, r.X, i), r.Y[last], r.Y[i])
		}
		repeat[i] = true
	}
	rows := list.Where(r.Len(), func(i int) bool { return !repeat[i] })
	if len(rows) == r.Len() {
		return r, nil, nil
	}
	warning := phrase.Count(r.Len()-len(rows), "repeated row") + " dropped: without noise, a second reading adds nothing"
	return r.Pick(rows), []string{warning}, nil
}
