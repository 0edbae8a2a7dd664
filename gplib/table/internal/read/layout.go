package read

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A layout says where the table is in a grid.
type layout struct {
	width  int
	sorts  []sort   // what each column mostly holds, by the sample
	header []string // nil if there is none
	body   grid     // the rows of data
}

// A sort is what a field looks like, seen alone.
type sort int

const (
	blank sort = iota // empty or missing
	word
	number
	date
)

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

// findLayout finds the header, and cuts off what is above and below the data.
// Whatever it cannot place stays in the body, where it is an error, not a loss.
func (r *reader) findLayout(g grid) (layout, error) {
	if s := g.scan(); g.named && s.next() {
		g.text, g.above = g.text[s.pos:], s.row
		rows, _ := g.sample()
		return layout{width: len(s.fields), sorts: columnSorts(rows, len(s.fields)), header: s.fields, body: g}, nil
	}
	told := r.Header != nil && *r.Header > 0
	for told && g.above < *r.Header-1 && g.text != "" {
		s := g.scan()
		if !s.next() { // a title may hold an open quote
			s.pos = min(s.lineEnd(0)+1, len(g.text))
		}
		g.text, g.above = g.text[s.pos:], s.row
	}
	all, err := g.sample()
	if err != nil && len(all) < 2 {
		s := g.scan()
		for s.next() {
		}
		return layout{}, r.errorAt(s.row, "%w", err)
	}
	rows := withoutComments(all)
	switch {
	case told && (len(all) == 0 || all[0].row != *r.Header):
		return layout{}, r.errorf("row %d is empty, so it cannot be the header; %s", *r.Header, headerHint)
	case len(rows) == 0:
		return layout{}, r.errorf("there is no data in it")
	}
	l := layout{width: usualWidth(rows), body: g}
	if err := r.checkShape(1, l.width); err != nil {
		return l, err
	}
	l.sorts = columnSorts(later(rows), l.width)

	var header *record
	switch {
	case told:
		header = &all[0]
		if isComment(header.line, header.fields) && !fits(header.fields, l.width) {
			header.fields = l.uncomment(*header)
		}
	case r.Header == nil:
		header = r.findHeader(l, all, rows)
	}
	if header == nil {
		r.startWithoutHeader(&l, rows)
	} else if err := r.startBelow(&l, header, rows); err != nil {
		return l, err
	}
	r.cutFooter(&l)
	return l, nil
}

func columnSorts(rows []record, width int) []sort {
	counts := make([][date + 1]int, width)
	for _, row := range rows {
		if !fits(row.fields, width) {
			continue
		}
		for j, f := range row.fields[:width] {
			counts[j][sortOf(f)]++
		}
	}
	sorts := make([]sort, width)
	for j, n := range counts {
		switch {
		case n[date] > n[number] && 2*n[date] >= n[word]:
			sorts[j] = date
		case n[number] > 0 && 2*n[number] >= n[word]:
			sorts[j] = number
		case n[word] > 0:
			sorts[j] = word
		}
	}
	return sorts
}

// startBelow sets the header, and starts the body under it and any row of units.
func (r *reader) startBelow(l *layout, header *record, rows []record) error {
	at := slices.IndexFunc(rows, func(r record) bool { return r.row > header.row })
	if at < 0 {
		return r.errorf("there are no rows of data below the header")
	}
	var ok bool
	l.header, ok = l.widen(header.fields)
	if shifted := ok && l.header[0] == "" && header.fields[0] != ""; !ok || shifted && !l.hasRowNames(rows[at:]) {
		// The first row of data then shows the fault.
		l.header, l.width = header.fields, len(header.fields)
		l.sorts = columnSorts(nil, l.width)
	}
	r.noteTitle(rows, header.row)
	last := header
	if below := &rows[at]; at+1 < len(rows) && fits(below.fields, l.width) {
		c := l.census(below.fields)
		if c.values == 0 && c.valued > 0 && (isUnits(below.fields) || c.words > 1 && c.words == c.valued) && !recurs(below.fields, rows[at+1:]) {
			r.notef("row %d (%s) was skipped as a second row of the header; %s", below.row, quoteRow(*below), headerHint)
			last = below
		}
	}
	l.body.text, l.body.above = l.body.text[last.end:], last.row
	return r.checkShape(1, l.width)
}

// recurs reports whether a word in a row is found again in its column, as
// labels are and units are not.
func recurs(fields []string, below []record) bool {
	for _, row := range below {
		for j, f := range row.fields[:min(len(row.fields), len(fields))] {
			if f == fields[j] && sortOf(f) == word {
				return true
			}
		}
	}
	return false
}

// hasRowNames reports whether the first fields could be row names. If they
// are not, a short header means that the rows were split wrongly, perhaps at
// a decimal comma or within a date.
func (l layout) hasRowNames(rows []record) bool {
	seen := map[string]bool{}
	for _, row := range rows {
		name := row.fields[0]
		counted := l.body.sep != ',' && strings.Trim(name, "0123456789") == ""
		if seen[name] || !counted && !strings.HasPrefix(row.line, `"`) && sortOf(name) != word {
			return false
		}
		seen[name] = true
	}
	return true
}

// startWithoutHeader starts the body at the first row that could be data.
func (r *reader) startWithoutHeader(l *layout, rows []record) {
	first := rows[0]
	for _, row := range rows {
		if slices.ContainsFunc(row.fields, isValue) && (len(row.fields) > 1 || l.width == 1) && !hasLetter(row.fields[0]) ||
			fits(row.fields, l.width) && (filled(row.fields) > 1 || l.width == 1) {
			first = row
			break
		}
	}
	for _, row := range rows {
		// Names that do not match the rows must not pass for a title.
		if row.row == first.row-1 && filled(row.fields) > 1 && r.Header == nil && !l.body.byBlanks() {
			l.header, l.width = row.fields, len(row.fields)
			l.sorts = columnSorts(nil, l.width)
			l.body.text, l.body.above = l.body.text[row.end:], row.row
			return
		}
	}
	r.noteTitle(rows, first.row)
	if r.Header == nil {
		r.notef("no header was found, so the columns are named V1, V2 and so on; %s", headerHint)
	}
	l.body.text, l.body.above = l.body.text[first.start:], first.row-1
}

func (r *reader) noteTitle(rows []record, tableRow int) {
	if n := slices.IndexFunc(rows, func(r record) bool { return r.row >= tableRow }); n > 0 {
		r.notef("the table starts at row %d; skipped %s above it (%s)", tableRow, phrase.Count(n, "row"), quoteRow(rows[0]))
	}
}

func quoteRow(row record) string {
	words := slices.DeleteFunc(slices.Clone(row.fields), func(f string) bool { return f == "" })
	return phrase.Quote(strings.Join(words, " "))
}

func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

func (l layout) raggedError(fields []string) error {
	hint := "give each row the same number, with empty cells for missing values"
	switch {
	case l.body.byBlanks():
		hint = "between spaces, write NA for a missing value and quote text that holds a space"
	case len(fields) > l.width && l.body.sep == ',':
		hint = "quote any text or number that holds a comma"
	}
	return fmt.Errorf("%s where the table has %s; %s (or see gp.Sep and gp.Header, --sep and --header)",
		phrase.Count(len(fields), "value"), phrase.Count(l.width, "column"), hint)
}
