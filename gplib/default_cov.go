package gplib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/table"
)

// CovFor returns a covariance to begin with on some inputs, as the command line does. It is Cov, but for two cases.
// Columns that are plainly longitude and latitude, by name and range, are read as a sphere, under a Matérn term.
// And over 10,000 rows of several columns can tell how smooth a numeric y is, so they get a matern term, which fits that.
func (l LikelihoodInfo) CovFor(x ...*table.Column) string {
	names := list.Map(x, (*table.Column).Name)
	numbers := make([][]float64, len(x))
	for j, c := range x {
		if c.Kind() == table.Number {
			numbers[j], _ = c.Floats() // a fault is reported by the fit
		}
	}
	pairs := geo.Find(names, numbers)
	name, arguments := l.firstTerm(x, pairs)
	_, rest, _ := strings.Cut(l.Cov, ")")
	if pairs == nil {
		return name + arguments + rest
	}
	inputs := list.Map(pairs, func(p geo.Pair) string {
		return fmt.Sprintf("sphere(%s,%s)", dsl.Column{Name: names[p.Lon]}, dsl.Column{Name: names[p.Lat]})
	})
	for j, name := range names {
		if !slices.ContainsFunc(pairs, func(p geo.Pair) bool { return j == p.Lon || j == p.Lat }) {
			inputs = append(inputs, dsl.Column{Name: name}.String())
		}
	}
	return name + "[" + strings.Join(inputs, ",") + "]" + arguments + rest
}

// firstTerm chooses the smooth term for some inputs, which may hold places.
func (l LikelihoodInfo) firstTerm(x []*table.Column, places []geo.Pair) (name, arguments string) {
	const fewRows = 30 // on which roughness cannot be told from noise
	rows := 0
	if len(x) > 0 {
		rows = x[0].Len()
	}
	large := rows > infer.DenseRows
	switch {
	case large && places != nil && len(x) == 2:
		// A fitted smoothness would follow the nearest pairs alone, and carry nothing across a gap.
		return "matern12", "(angle)"
	case large && len(x) > 1 && !l.Classes:
		return "matern", "(ard)"
	case places != nil && rows > fewRows:
		return "matern32", "(ard)"
	}
	return "se", "(ard)"
}
