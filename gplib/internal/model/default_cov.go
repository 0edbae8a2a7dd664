package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// CovFor returns the user's covariance or, if they gave none, one that suits so many rows of the inputs.
func (r Reader) CovFor(inputs []input.Column, rows int) string {
	if r.Spec.Cov != "" {
		return r.Spec.Cov
	}
	var read []dsl.Column
	var numbers [][]float64
	for j, c := range inputs {
		if c.Name != "" && cov.FindColumn(r.MeanOnly, c.Name) >= 0 {
			continue
		}
		read = append(read, dsl.Column{Name: c.Name, Index: j})
		if c.Texts != nil || c.Time {
			numbers = append(numbers, nil)
		} else {
			numbers = append(numbers, c.Values)
		}
	}
	places := geo.Find(list.Map(read, func(c dsl.Column) string { return c.Name }), numbers)
	name, arguments := r.smoothTerm(rows, len(read), places != nil)
	term := name + sphereBrackets(read, places) + arguments
	choice, err := likelihood.Parse(r.Spec.Likelihood)
	if r.Classes() || err != nil || !choice.ScaleFromNoise {
		return term
	}
	return term + "+noise"
}

// smoothTerm is se, unless the inputs are places, or the rows are enough to tell how smooth y is.
func (r Reader) smoothTerm(rows, columns int, places bool) (name, arguments string) {
	const fewRows = 30 // on which roughness cannot be told from noise
	large := rows > infer.DenseRows
	switch {
	case large && places && columns == 2:
		// A fitted smoothness would follow the nearest pairs alone, and carry nothing across a gap.
		return "matern12", "(angle)"
	case large && columns > 1 && !r.Classes():
		return "matern", "(ard)"
	case places && rows > fewRows:
		return "matern32", "(ard)"
	}
	return "se", "(ard)"
}

// sphereBrackets lists the columns with each pair of places as a sphere. With no places a term needs none.
func sphereBrackets(columns []dsl.Column, places []geo.Pair) string {
	if places == nil {
		return ""
	}
	inputs := list.Map(places, func(p geo.Pair) string { return fmt.Sprintf("sphere(%s,%s)", columns[p.Lon], columns[p.Lat]) })
	for j, c := range columns {
		if !slices.ContainsFunc(places, func(p geo.Pair) bool { return j == p.Lon || j == p.Lat }) {
			inputs = append(inputs, c.String())
		}
	}
	return "[" + strings.Join(inputs, ",") + "]"
}
