package gplib

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
)

// Limits on the data of a search.
const (
	fewestSearchRows, mostSearchRows = 5, 100_000
	mostSearchColumns                = 30
	mostSearchLevels                 = 12
)

func checkSearchSize(d draft) error {
	switch n := d.Data.len(); {
	case n < fewestSearchRows:
		return fmt.Errorf("%s cannot tell one covariance from another; a search needs %d, and says little below 30", count(n, "complete row"), fewestSearchRows)
	case n > mostSearchRows:
		return fmt.Errorf("a search takes up to %s, and the data has %s; average them or take a part, and give gp.Fit the form that it finds", count(mostSearchRows, "row"), count(n, "row"))
	case len(d.Columns) > mostSearchColumns:
		return fmt.Errorf(`a search takes up to %d columns, and x has %d; fit "se(ard)+noise", and keep those that its Relevance ranks first`, mostSearchColumns, len(d.Columns))
	}
	if sd := spread(d.Data.y); sd > 0 && sd < 1/maxMagnitude {
		return fmt.Errorf("y varies by only %.2g, below the limit of %g; use smaller units", sd, 1/maxMagnitude)
	}
	return nil
}

// searchInputs describes the columns to the grammar, and warns of those that it cannot use.
func searchInputs(d draft) (inputs []grammar.Input, warnings []string) {
	names := apply(d.Columns, func(c cov.Column) string { return c.Name })
	for j, c := range d.Columns {
		sorted := slices.Sorted(slices.Values(d.Data.x[j]))
		n := len(sorted)
		side := min(n/2, max(5, n/50))
		in := grammar.Input{
			Name: c.Name, Selector: dsl.Column{Name: c.Name}, Time: c.Time, Levels: len(c.Levels),
			Inner: [2]float64{sorted[side-1], sorted[n-side]},
		}
		_, in.Lo, in.Hi = axis.Wild(sorted, axis.ForInputs(n))
		if cov.FindColumn(names, c.Name) != j {
			in.Selector = dsl.Column{Index: j}
		}
		switch in.Distinct = len(slices.Compact(sorted)); {
		case in.Distinct == 1:
			warnings = append(warnings, fmt.Sprintf("column %q is the same in every row, so no term reads it", c.Name))
		case in.Levels > mostSearchLevels:
			in.Distinct = 1
			warnings = append(warnings, fmt.Sprintf("column %q has %d different texts and a search takes %d, so no term reads it", c.Name, in.Levels, mostSearchLevels))
		}
		inputs = append(inputs, in)
	}
	return inputs, warnings
}

// seriesColumn returns the column along which forecasts make sense: the first with
// dates, or the only one with numbers. It is −1 if there is none.
func seriesColumn(inputs []grammar.Input) int {
	numeric := slices.DeleteFunc(sequence(len(inputs)), func(j int) bool { return inputs[j].Levels > 0 || inputs[j].Distinct < 2 })
	if k := slices.IndexFunc(numeric, func(j int) bool { return inputs[j].Time }); k >= 0 || len(numeric) == 1 {
		return numeric[max(0, k)]
	}
	return -1
}

// thinned returns the draft with at most so many rows, and every level of each
// text column. Of a series it keeps runs of neighbours, which show the short
// lengths, and rows at random between them, which show the long ones and keep a
// cycle from being mistaken for its aliases.
func thinned(d draft, series, most int) draft {
	n := d.Data.len()
	if n <= most {
		return d
	}
	random, kept := rand.New(rand.NewPCG(d.Settings.seed, uint64(most))), map[int]bool{}
	for j, c := range d.Columns {
		for level := 0; level < len(c.Levels) && len(c.Levels) <= mostSearchLevels; level++ {
			kept[slices.Index(d.Data.x[j], float64(level))] = true
		}
	}
	if series >= 0 {
		const runs = 8
		order, length := d.Data.order(series), most*3/5/runs
		kept[order[0]], kept[order[n-1]] = true, true
		for run := range runs {
			for _, i := range order[run*n/runs+random.IntN(n/runs-length):][:length] {
				kept[i] = true
			}
		}
	}
	for len(kept) < most {
		kept[random.IntN(n)] = true
	}
	d.Data = d.Data.pick(slices.DeleteFunc(sequence(n), func(i int) bool { return !kept[i] }))
	return d
}
