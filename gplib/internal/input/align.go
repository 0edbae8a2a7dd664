package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// DefaultName names column j of so many, if the user did not.
func DefaultName(j, columns int) string {
	if columns == 1 {
		return "x"
	}
	return fmt.Sprint("x", j)
}

// chosen reports whether a user chose any of these names: neither this package
// nor the reader of a file with no header.
func chosen(names []string) bool {
	for j, name := range names {
		if name != "" && name != DefaultName(j, len(names)) && name != fmt.Sprint("V", j+1) {
			return true
		}
	}
	return false
}

// A MissingColumnError reports named data that lacks a column of a model.
type MissingColumnError struct {
	Wanted string
	Given  []string
}

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("x has no column %q, which the model needs; it has %.200s. If that is the same quantity, rename it or give its values",
		e.Wanted, strings.Join(e.Given, ", "))
}

// Match returns the place among the given columns of each wanted one. It goes by
// name wherever both sides have names, and else by position; nil if their numbers differ.
func Match(wanted, given []string) ([]int, error) {
	places := list.Map(wanted, func(name string) int { return cov.FindColumn(given, name) })
	missing := slices.Index(places, -1)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(places)))) == len(places)
	if missing < 0 && distinct {
		return places, nil
	}
	byName := missing >= 0 && chosen(wanted) && chosen(given)
	if byName && !slices.Contains(given, "") {
		return nil, &MissingColumnError{Wanted: wanted[missing], Given: given}
	}
	if len(given) != len(wanted) {
		return nil, nil
	}
	for j, name := range given {
		// Beside columns that have no names, one that has must stand in its own place.
		if byName && name != "" && places[j] != j && wanted[j] != DefaultName(j, len(wanted)) {
			return nil, fmt.Errorf("column %d of x is %q, where the model has %q; give them in the order %.200s",
				j, name, wanted[j], strings.Join(wanted, ", "))
		}
	}
	return list.Indices(len(wanted)), nil
}

// Align orders new data as a model's columns.
func Align(columns []cov.Column, data any) ([]Column, error) {
	wanted := obs.Names(columns)
	if picked := pickColumns(data, wanted); picked != nil {
		return Columns(picked, "x")
	}
	given, err := Columns(data, "x")
	if err != nil {
		return nil, err
	}
	flat := given[0]
	if len(given) == 1 && len(wanted) > 1 && flat.Len() == len(wanted) && flat.Name == "" && flat.Texts == nil {
		return Columns([][]float64{flat.Values}, "x")
	}
	places, err := Match(wanted, Names(given))
	if err != nil {
		return nil, err
	}
	if places == nil {
		return nil, fmt.Errorf("the model takes rows of %s (%.200s), but x has %s of %d",
			phrase.Count(len(wanted), "value"), strings.Join(wanted, ", "), phrase.Count(flat.Len(), "row"), len(given))
	}
	return cov.Pick(given, places), nil
}

// pickColumns returns the wanted columns if data is a table that has them all, and
// else nil. Its other columns are left unread, and may hold anything.
func pickColumns(data any, wanted []string) []*table.Column {
	t := TableOf(data)
	if t == nil {
		return nil
	}
	var picked []*table.Column
	for _, name := range wanted {
		j := cov.FindColumn(t.Names(), name)
		if j < 0 {
			return nil
		}
		picked = append(picked, t.Columns()[j])
	}
	return picked
}

// Names returns the names of some columns.
func Names(columns []Column) []string {
	return list.Map(columns, func(c Column) string { return c.Name })
}

// LoneName returns the name of data that is one named column, and else "".
func LoneName(data any) string {
	if t, ok := data.(*table.Table); ok && t != nil && len(t.Columns()) == 1 {
		data = t.Columns()[0]
	}
	if c, ok := data.(*table.Column); ok && c != nil {
		return c.Name()
	}
	return ""
}
