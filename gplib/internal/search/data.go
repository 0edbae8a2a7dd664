package search

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Limits on the data of a search.
const (
	fewestRows, mostRows = 5, 100_000
	mostColumns          = 30
	mostLevels           = 12
)

func checkSize(r model.Request) error {
	switch n, columns := r.Rows.Len(), len(r.Spec.Columns); {
	case n < fewestRows:
		return fmt.Errorf("%s cannot tell one covariance from another; a search needs %d, and says little below 30",
			phrase.Count(n, "complete row"), fewestRows)
	case n > mostRows:
		return fmt.Errorf("a search takes up to %s, and the data has %s; average them or take a part, and give gp.Fit the form that it finds",
			phrase.Count(mostRows, "row"), phrase.Count(n, "row"))
	case columns > mostColumns:
		return fmt.Errorf(`a search takes up to %d columns, and x has %d; fit "se(ard)+noise", and keep those that its Relevance ranks first`,
			mostColumns, columns)
	}
	if r.Spec.FitsMean() {
		return errors.New(`a search keeps one mean for all its forms, so it fits no parameters of it; ` +
			`fix them, as in "where a=2", and give gp.Fit the form that it finds`)
	}
	return model.CheckSpread(r.Rows.Y)
}

// describeInputs describes the columns to the grammar, and warns of those that it cannot use.
func describeInputs(r model.Request, places []geo.Pair) (inputs []grammar.Input, warnings []string) {
	names := obs.Names(r.Spec.Columns)
	n := r.Rows.Len()
	side := min(n/2, max(5, n/50)) // the fewest rows on either side of a changepoint
	for j, c := range r.Spec.Columns {
		sorted := dist.Sorted(r.Rows.X[j])
		in := grammar.Input{
			Name: c.Name, Selector: dsl.Column{Name: c.Name}, Time: c.Time, Levels: len(c.Levels),
			Inner: [2]float64{sorted[side-1], sorted[n-side]},
		}
		_, in.Lo, in.Hi = axis.Wild(sorted, axis.ForInputs(n))
		if cov.FindColumn(names, c.Name) != j {
			in.Selector = dsl.Column{Index: j}
		}
		in.Distinct = len(slices.Compact(sorted))
		switch {
		case c.Aside:
			in.Distinct = 1
		case slices.ContainsFunc(places, func(p geo.Pair) bool { return j == p.Lon || j == p.Lat }):
		case in.Distinct == 1:
			warnings = append(warnings, fmt.Sprintf("column %q is the same in every row, so no term reads it", c.Name))
		case in.Levels > mostLevels:
			in.Distinct = 1
			warnings = append(warnings, fmt.Sprintf("column %q has %d different texts and a search takes %d, so no term reads it",
				c.Name, in.Levels, mostLevels))
		}
		inputs = append(inputs, in)
	}
	for _, p := range places {
		inputs[p.Lon] = sphereInput(r.Rows.X, p, inputs[p.Lon].Selector, inputs[p.Lat].Selector)
		inputs[p.Lat].Covered = true
	}
	return inputs, warnings
}

// placesOf returns the pairs of columns that are plainly longitude and latitude, and that a term may read.
func placesOf(r model.Request) []geo.Pair {
	numbers := make([][]float64, len(r.Rows.X))
	for j, c := range r.Spec.Columns {
		if c.Levels == nil && !c.Time && !c.Aside {
			numbers[j] = r.Rows.X[j]
		}
	}
	return geo.Find(obs.Names(r.Spec.Columns), numbers)
}

// sphereInput describes places as one input, whose span is the diagonal of their box in km.
func sphereInput(x cov.Points, p geo.Pair, lon, lat dsl.Column) grammar.Input {
	name := func(c dsl.Column) dsl.Node { return &dsl.Name{Text: c.Name, Quoted: c.String() != c.Name} }
	selector := dsl.Column{Expression: &dsl.Call{Func: "sphere", Args: []dsl.Node{name(lon), name(lat)}}}
	west, east := geo.Extent(x[p.Lon])
	south, north := slices.Min(x[p.Lat]), slices.Max(x[p.Lat])
	degrees := math.Hypot((east-west)*geo.Shrink((south+north)/2), north-south)
	return grammar.Input{
		Name: selector.String(), Selector: selector, Sphere: true,
		Distinct: len(x.Levels([]int{p.Lon, p.Lat})), Hi: geo.Radius * min(2, geo.Radians(degrees)),
	}
}

// seriesColumn returns the column along which forecasts make sense, or −1.
func seriesColumn(r model.Request, inputs []grammar.Input) int {
	numeric := list.Where(len(inputs), func(j int) bool { return inputs[j].Levels == 0 && inputs[j].Distinct > 1 })
	column, plainly := model.TimeColumn(r.Spec.Columns, numeric)
	if !plainly || inputs[column].Sphere {
		return -1
	}
	return column
}

// thinned returns the request with at most so many rows, and every level of each
// text column. Of a series it keeps runs of neighbours, which show the short
// lengths, and rows at random between them, which show the long ones and keep a
// cycle from being mistaken for its aliases.
func thinned(r model.Request, series, most int) model.Request {
	n := r.Rows.Len()
	if n <= most {
		return r
	}
	random := rand.New(rand.NewPCG(r.Spec.Seed, uint64(most)))
	kept := map[int]bool{}
	for j, c := range r.Spec.Columns {
		for level := 0; level < len(c.Levels) && len(c.Levels) <= mostLevels; level++ {
			kept[slices.Index(r.Rows.X[j], float64(level))] = true
		}
	}
	if series >= 0 {
		const runs = 8
		order := r.Rows.X.Order(series)
		length := most * 3 / 5 / runs
		kept[order[0]] = true
		kept[order[n-1]] = true
		for run := range runs {
			first := run*n/runs + random.IntN(n/runs-length)
			for _, i := range order[first:][:length] {
				kept[i] = true
			}
		}
	}
	for len(kept) < most {
		kept[random.IntN(n)] = true
	}
	r.Rows = r.Rows.Pick(list.Where(n, func(i int) bool { return kept[i] }))
	return r
}
