package gplib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/table"
)

// CovFor returns a covariance to begin with on some inputs, as the command line does. It is Cov,
// except that columns which are plainly longitude and latitude, by name and range, are read as a sphere.
func (l LikelihoodInfo) CovFor(x ...*table.Column) string {
	names := list.Map(x, (*table.Column).Name)
	numbers := make([][]float64, len(x))
	for j, c := range x {
		if c.Kind() == table.Number {
			numbers[j], _ = c.Floats() // a fault is reported by the fit
		}
	}
	pairs := geo.Find(names, numbers)
	if pairs == nil {
		return l.Cov
	}
	inputs := list.Map(pairs, func(p geo.Pair) string {
		return fmt.Sprintf("sphere(%s,%s)", dsl.Column{Name: names[p.Lon]}, dsl.Column{Name: names[p.Lat]})
	})
	for j, name := range names {
		if !slices.ContainsFunc(pairs, func(p geo.Pair) bool { return j == p.Lon || j == p.Lat }) {
			inputs = append(inputs, dsl.Column{Name: name}.String())
		}
	}
	return strings.Replace(l.Cov, "(", "["+strings.Join(inputs, ",")+"](", 1)
}
