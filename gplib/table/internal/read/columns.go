package read

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// nameColumns gives each column a tidy name of its own.
func (r *reader) nameColumns(header []string, width int) []string {
	names := make([]string, width)
	taken := make(map[string]bool, width)
	for j := range header {
		names[j] = strings.Join(strings.Fields(spelling.Label(header[j])), " ")
		taken[names[j]] = true
	}
	var renamed []string
	uses := make(map[string]int, width)
	for j, name := range names {
		given := name != ""
		if !given {
			if name = "V" + strconv.Itoa(j+1); j == 0 && header != nil {
				name = "index"
			}
		}
		uses[name]++
		names[j] = name
		if given && uses[name] == 1 {
			continue
		}
		for taken[names[j]] {
			uses[name] = max(uses[name], 2)
			if names[j] = name + "_" + strconv.Itoa(uses[name]); taken[names[j]] {
				uses[name]++
			}
		}
		if taken[names[j]] = true; given {
			renamed = append(renamed, names[j])
		} else {
			uses[name] = 0 // a later column may have been given this name
		}
	}
	if renamed != nil {
		r.notef("columns that repeat a name were named %s", phrase.List(renamed))
	}
	return names
}

// forcedText marks the columns that the user wants as text.
func (r *reader) forcedText(names []string) ([]bool, error) {
	forced := make([]bool, len(names))
	for _, name := range r.AsText {
		j, err := lookup.Find("column", name, names)
		if err != nil {
			return nil, r.errorf("%w", err)
		}
		forced[j] = true
	}
	return forced, nil
}

// assignRoles drops the empty columns that have no name, and marks those that
// are not data.
func (r *reader) assignRoles(header []string) error {
	var kept []Column
	var empty []string
	for j, c := range r.Columns {
		named := header != nil && header[j] != ""
		switch {
		case c.isEmpty() && !named:
			continue
		case c.isEmpty():
			c.Role, empty = Empty, append(empty, c.Name)
		case header != nil && !named && kept == nil, isIndexName(c.Name):
			c.Role = RowNames
			if c.Micros != nil || slices.ContainsFunc(c.Numbers, func(v float64) bool { return v != math.Trunc(v) }) {
				r.notef("column %s holds row names, so it is used only when asked for by name", phrase.Quote(c.Name))
			}
		}
		kept = append(kept, c)
	}
	if r.Columns = kept; len(kept) == 0 {
		return r.errorf("there is no data in it")
	}
	if empty != nil {
		r.notef("there are no values under %s", phrase.List(empty))
	}
	return nil
}

// isIndexName knows what pandas, Arrow and readr call row names that they have read back.
func isIndexName(name string) bool {
	return strings.HasPrefix(name, "Unnamed: 0") || strings.HasPrefix(name, "__index_level_") || name == "...1" || name == "rownames"
}

func (c Column) isEmpty() bool {
	return !slices.ContainsFunc(c.Numbers, func(v float64) bool { return !math.IsNaN(v) }) &&
		!slices.ContainsFunc(c.Micros, func(t int64) bool { return t != NoTime }) &&
		!slices.ContainsFunc(c.Texts, func(s string) bool { return s != "" })
}
