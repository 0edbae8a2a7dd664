package read

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A census compares a row with what its columns mostly hold.
type census struct {
	used, filled int // columns with anything in the sample; those that this row fills
	valued       int // columns of numbers or dates
	agree, words int // in those: fields of the column's sort, and words
	values       int // numbers and dates anywhere in the row
	wordFirst    bool
}

func (l layout) census(fields []string) census {
	var c census
	for j, want := range l.sorts {
		got := sortOf(fields[j])
		if got >= number {
			c.values++
		}
		if want == blank {
			continue
		}
		c.used++
		if fields[j] != "" || c.used == 1 { // row names have no name
			c.filled++
		}
		if want == word {
			continue
		}
		c.valued++
		switch got {
		case want:
			c.agree++
		case word:
			c.words++
			c.wordFirst = c.wordFirst || c.used == 1
		}
	}
	return c
}

// widen returns a row's fields at the table's width, if they could be its
// names. R gives no name to its column of row names, and a header may lack
// the empty fields that end each row.
func (l layout) widen(fields []string) ([]string, bool) {
	switch n := len(fields); {
	case fits(fields, l.width):
		return fields[:l.width], true
	case n < l.width && !slices.ContainsFunc(l.sorts[n:], func(s sort) bool { return s != blank }):
		return slices.Concat(fields, make([]string, l.width-n)), true
	case n == l.width-1:
		return slices.Concat([]string{""}, fields), true
	}
	return nil, false
}

// findHeader returns the row of names, or nil.
func (r *reader) findHeader(l layout, all, rows []record) *record {
	var best, first, mixed *record // a row of words; any row as wide as the table; one of words and numbers
	var most int
	for i := range rows {
		row := &rows[i]
		fields, ok := l.widen(row.fields)
		if !ok {
			continue
		}
		if best != nil && r.hasCode(fields) {
			break
		}
		c, whole := l.census(fields), fits(row.fields, l.width)
		if 0 < c.used && 2*c.filled <= c.used || l.width > 1 && len(row.fields) == 1 && l.sorts[0] != word {
			continue // a title
		}
		if !whole {
			c.filled--
		}
		if c.valued == 0 && whole {
			if best == nil {
				best = row
			}
			break
		}
		if c.values == 0 && c.words > 0 {
			// In a table of two columns, lines of "key, value" are as wide as the header.
			isLevel := i+1 < len(rows) && l.namesIndex(rows[i+1].fields)
			preamble := c.used == 2 && c.words == 2 && !isUnits(fields) && !isLevel
			if best == nil || c.filled > most || c.filled == most && (row.afterBlank || preamble || strings.HasSuffix(best.fields[0], ":")) {
				best, most = row, c.filled
			}
			continue
		}
		if !whole {
			continue
		}
		if first == nil {
			first = row
		}
		if c.agree > 0 && !c.wordFirst && c.filled == c.used {
			break
		}
		if c.words > 0 && 2*c.words >= c.valued && mixed == nil {
			mixed = row
		}
	}
	if best != nil || first == nil {
		return best
	}
	if comment := r.commentedHeader(l, all, first); comment != nil {
		return comment
	}
	if c := l.census(first.fields); mixed == nil && (2*c.words > c.valued || l.countsColumns(first, rows)) {
		mixed = first
	}
	if mixed != nil {
		r.notef("row %d was taken as the header though it holds numbers; %s", mixed.row, headerHint)
	}
	return mixed
}

var credit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(\w+(ed|en)|made) (by|with|on|from|at|in|using)\b`)
})

// commentedHeader returns the names in a comment just above the data, which is
// where NumPy and gnuplot put them. Of several that fit, it takes the lowest
// that gives neither units nor a credit such as "written by pipeline".
func (r *reader) commentedHeader(l layout, all []record, data *record) *record {
	var fitting []record // from the data upwards
	at := slices.IndexFunc(all, func(r record) bool { return r.row == data.row })
	for _, comment := range slices.Backward(all[:at]) {
		if !isComment(comment.line, comment.fields) {
			break
		}
		comment.fields = l.body.uncomment(comment)
		if isBlank(comment.fields) {
			continue
		}
		if !fits(comment.fields, l.width) || l.census(comment.fields).values > 0 {
			break
		}
		fitting = append(fitting, comment)
	}
	if fitting == nil {
		return nil
	}
	names := slices.IndexFunc(fitting, func(c record) bool { return !isUnits(c.fields) && !credit().MatchString(c.line) })
	header := &fitting[max(names, 0)]
	if len(fitting) > 1 && l.width > 1 {
		r.notef("of the comments that could be the header, row %d (%s) was taken; %s",
			header.row, quoteRow(*header), headerHint)
	}
	return header
}

// countsColumns reports whether a row of numbers names the columns, as years,
// wavelengths and pandas' 0, 1, 2 do: they rise in even steps, and no row of
// data does the same.
func (l layout) countsColumns(first *record, rows []record) bool {
	steps := func(fields []string) (start float64, n int) {
		var last, step float64
		for j, f := range fields[:l.width] {
			v, _, ok := spelling.Plain(f)
			switch {
			case !ok && (n == 0 && j == 0 || l.sorts[j] < number):
				continue
			case !ok || v != float64(int(v)) || n == 1 && v <= last || n > 1 && v-last != step:
				return 0, 0
			case n == 0:
				start = v
			}
			last, step, n = v, v-last, n+1
		}
		return start, n
	}
	start, n := steps(first.fields)
	corner := sortOf(first.fields[0]) != number
	switch {
	case corner && first.fields[0] == "" && start == 0 && n > 0:
		return true
	case corner && n >= 2 && start >= 100, corner && n >= 4, start == 0 && n >= 3, start >= 100 && n >= 4:
		others := 0
		for _, row := range rows {
			if fits(row.fields, l.width) && row.row > first.row {
				if from, m := steps(row.fields); m == n && (start < 100 || from >= 100) {
					others++
				}
			}
		}
		return others == 0
	}
	return false
}

// isUnits reports whether a row gives units, such as "s, m/s" or ",-,[kg]".
func isUnits(fields []string) bool {
	units, others := 0, 0
	for _, f := range fields {
		if spelling.IsUnit(f) && !isValue(f) && !spelling.IsMissing(f) {
			units++
		} else if f != "" {
			others++
		}
	}
	return units > others && (len(fields) > 1 || len(fields[0]) > 1) // a lone letter is likelier a label
}
