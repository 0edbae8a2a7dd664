package read

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A source is rows among which a table stands, perhaps with titles above it and notes below.
type source interface {
	// sample returns the first rows that are not blank, and any error that ended them.
	sample() ([]record, error)
	// below returns the source from the row after this one.
	below(row int) source
	// cutLast takes off the last row, if there are others.
	cutLast() (last record, rest source, ok bool)
	// mentions reports whether some row has a label in it.
	mentions(label string) bool
	// uncomment returns the fields of a comment.
	uncomment(row record) []string
	separator() byte
	// columns returns the cells of the rows of data, whose numbers it puts in r.Rows.
	columns(r *reader, l layout, told []sort) ([]cells, error)
}

// A record is a row that is kept for a closer look.
type record struct {
	row        int
	line       string
	fields     []string
	afterBlank bool // an empty row is above it
}

// A layout says where the table is in a source.
type layout struct {
	width  int
	sorts  []sort   // what each column mostly holds, by the sample
	header []string // nil if there is none
	repeat []string // the header as it would stand among the data, if it can be told from data
	body   source   // the rows of data
}

// A sort is what a field looks like, seen alone.
type sort int

func sortOf(field string) sort {
	if spelling.IsPlaceholder(field) {
		return blank
	}
	if _, ok := spelling.ParseNumber(field); ok {
		return number
	}
	if _, ok := spelling.ParseDate(field); ok {
		return date
	}
	return word
}

const headerHint = "gp.Header(N) or --header N gives the row of names, or 0 for none"

// rowsAbove returns how many rows to skip before looking at any. Those that
// [Options.Skip] covers below a named header are skipped once that is read.
func (o Options) rowsAbove() int {
	if o.Header != nil && *o.Header > 0 {
		return min(o.Skip, *o.Header-1)
	}
	return o.Skip
}

func quoteRow(row record) string {
	words := slices.DeleteFunc(slices.Clone(row.fields), func(f string) bool { return f == "" })
	return phrase.Quote(strings.Join(words, " "))
}

func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

const (
	sampleRows   = 2000
	commentMarks = "#%/ "
)

const (
	blank sort = iota // empty or missing
	word
	number
	date
)

// namesIndex reports whether a row holds only the name of the first column, as
// pandas writes it under a header of several levels.
func (l layout) namesIndex(fields []string) bool {
	return l.width > 1 && filled(fields) == 1 && l.sorts[0] >= number && sortOf(fields[0]) == word
}
