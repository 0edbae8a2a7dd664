package read

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// findLayout finds the header, and cuts off what is above and below the data.
// Whatever it cannot place stays in the body, where it is an error, not a loss.
func (r *reader) findLayout(src source) (layout, error) {
	told := r.Header != nil && *r.Header > 0
	if told {
		src = src.below(*r.Header - 1)
	}
	all, err := src.sample()
	if err != nil && len(all) < 2 {
		return layout{}, fmt.Errorf("%s, %w", r.Source, err)
	}
	if told && len(all) > 0 {
		skipped := func(row record) bool { return *r.Header < row.row && row.row <= r.Skip }
		all = slices.DeleteFunc(all, skipped)
		if len(all) == 1 {
			more, _ := src.below(max(*r.Header, r.Skip)).sample() // an open quote is reported with the body
			all = append(all, more...)
		}
	}
	rows := withoutComments(all)
	switch {
	case told && (len(all) == 0 || all[0].row != *r.Header):
		return layout{}, r.errorf("row %d is empty, so it cannot be the header; %s", *r.Header, headerHint)
	case len(rows) == 0:
		return layout{}, r.noData()
	}
	l := layout{width: usualWidth(rows), body: src}
	if err := r.checkShape(1, l.width); err != nil {
		return l, err
	}
	l.sorts = columnSorts(later(rows), l.width)

	var header *record
	switch {
	case told:
		header = &all[0]
		bare := src.uncomment(*header)
		marked := isBlanks(src.separator()) && strings.HasPrefix(header.line, "#") && fits(bare, l.width)
		if marked || isComment(header.line, header.fields) && !fits(header.fields, l.width) {
			header.fields = bare
		}
	case r.Header == nil:
		header = r.findHeader(l, all, rows)
	}
	if header == nil {
		header = r.startWithoutHeader(&l, rows)
	}
	if header != nil {
		if err := r.startBelow(&l, header, rows); err != nil {
			return l, err
		}
	}
	r.cutFooter(&l)
	return l, nil
}

func (r *reader) noData() error {
	if r.Skip > 0 || r.SkipLast > 0 {
		return r.errorf("no rows of data are left; give gp.Skip and gp.SkipLast, or --skip and --skip-last, fewer rows")
	}
	return r.noRows("there is no data in it")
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

// startBelow sets the header, and starts the body under it and any rows that belong to it.
func (r *reader) startBelow(l *layout, header *record, rows []record) error {
	at := slices.IndexFunc(rows, func(r record) bool { return r.row > header.row })
	if at < 0 {
		return r.noRows("there are no rows of data below the header")
	}
	below := rows[at:]
	names, ok := l.widen(header.fields)
	if shifted := ok && names[0] == "" && header.fields[0] != ""; !ok || shifted && !l.hasRowNames(below) {
		if !slices.ContainsFunc(below, func(row record) bool { return len(row.fields) != l.width }) {
			return r.headerMismatch(*l, header)
		}
		// The first row of data that differs then shows the fault.
		names = header.fields
		l.width = len(names)
		l.sorts = columnSorts(nil, l.width)
	}
	l.header = names
	if slices.Max(l.sorts) >= number && !slices.ContainsFunc(names, isValue) {
		l.repeat = names
	}
	r.noteTitle(rows, header.row)
	last := max(header.row, r.Skip)
	if more := r.moreHeader(*l, below); len(more) > 0 && r.Skip < header.row {
		r.takeMoreHeader(l, more)
		last = more[len(more)-1].row
	}
	l.body = l.body.below(last)
	return r.checkShape(1, l.width)
}

func (r *reader) headerMismatch(l layout, header *record) error {
	mend := "give each column one name"
	switch short := len(header.fields) < l.width; {
	case short && isBlanks(l.body.separator()):
		mend += ", and quote any value that holds a space"
	case short && l.body.separator() == ',':
		mend += ", and quote any decimal comma"
	}
	return r.errorAt(header.row, "the header has %s but every row has %s; %s, "+
		"or do without it: gp.Header(0) and gp.Skip(%d), or --header 0 --skip %[4]d",
		phrase.Count(len(header.fields), "name"), phrase.Count(l.width, "value"), mend, header.row)
}

// moreHeader returns the rows under the names that say more about the columns,
// as the units and statistics of a logger and the further levels of pandas do.
func (r *reader) moreHeader(l layout, below []record) []record {
	const most = 4
	n := 0
	for ; n < min(most, len(below)-1) && fits(below[n].fields, l.width); n++ {
		fields := below[n].fields
		c := l.census(fields)
		allWords := c.words > 1 && (c.words == c.valued || c.wordFirst)
		unlabelled := n > 0 && c.words > 0 && fields[0] == ""
		index := l.namesIndex(fields) && (n > 0 || l.header[0] == "")
		if c.values > 0 || c.valued == 0 || !isUnits(fields) && !allWords && !unlabelled && !index {
			break
		}
		if r.hasCode(fields) || recurs(fields, below[n+1:]) {
			break
		}
	}
	return below[:n]
}

// takeMoreHeader notes that rows are skipped. Where they are pandas' levels, they
// name the first column, and tell apart those that would have one name.
func (r *reader) takeMoreHeader(l *layout, more []record) {
	first, last := more[0], more[len(more)-1]
	if l.namesIndex(last.fields) {
		l.header = slices.Clone(l.header)
		l.header[0] = last.fields[0]
		for _, level := range more[:len(more)-1] {
			if len(slices.Compact(slices.Sorted(slices.Values(l.header)))) == l.width {
				break
			}
			for j := 1; j < l.width; j++ {
				l.header[j] += " " + level.fields[j]
			}
		}
	}
	const mend = "gp.Header and gp.Skip, or --header and --skip, say where the names and the data are"
	if len(more) == 1 {
		r.notef("row %d (%s) was skipped as a second row of the header; %s", first.row, quoteRow(first), mend)
	} else {
		r.notef("rows %d (%s) to %d were skipped as further rows of the header; %s",
			first.row, quoteRow(first), last.row, mend)
	}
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
		counted := l.body.separator() != ',' && strings.Trim(name, "0123456789") == ""
		if seen[name] || !counted && !strings.HasPrefix(row.line, `"`) && sortOf(name) != word {
			return false
		}
		seen[name] = true
	}
	return true
}

// startWithoutHeader starts the body at the first row that could be data. If the
// row above has names that do not match it, it returns that, lest it pass for a title.
func (r *reader) startWithoutHeader(l *layout, rows []record) (header *record) {
	first := rows[0]
	for _, row := range rows {
		if slices.ContainsFunc(row.fields, isValue) && (len(row.fields) > 1 || l.width == 1) && !hasLetter(row.fields[0]) ||
			fits(row.fields, l.width) && (filled(row.fields) > 1 || l.width == 1) {
			first = row
			break
		}
	}
	for _, row := range rows {
		if row.row == first.row-1 && filled(row.fields) > 1 && r.Header == nil && !isBlanks(l.body.separator()) {
			return &row
		}
	}
	r.noteTitle(rows, first.row)
	if r.Header == nil {
		r.notef("no header was found, so the columns are named V1, V2 and so on; %s", headerHint)
	}
	l.body = l.body.below(first.row - 1)
	return nil
}

func (r *reader) noteTitle(rows []record, tableRow int) {
	if n := slices.IndexFunc(rows, func(r record) bool { return r.row >= tableRow }); n > 0 {
		r.notef("the table starts at row %d; skipped %s above it (%s)", tableRow, phrase.Count(n, "row"), quoteRow(rows[0]))
	}
}

// isFiller reports whether a row of the body is empty, a rule or a comment.
func (l *layout) isFiller(line string, fields []string) bool {
	if isBlank(fields) {
		return true
	}
	return isComment(line, fields) && (!fits(fields, l.width) || l.sorts[0] >= number || strings.HasPrefix(line, "# "))
}

func (l *layout) repeatsHeader(fields []string) bool {
	return l.repeat != nil && slices.Equal(fields[:l.width], l.repeat)
}

func (r *reader) noteRepeats(n int) {
	if n > 0 {
		r.notef("skipped %s that repeated the header", phrase.Count(n, "row"))
	}
}

func (l layout) raggedError(fields []string) error {
	hint := "give each row the same number, with empty cells for missing values"
	switch sep := l.body.separator(); {
	case isBlanks(sep):
		hint = "between spaces, write NA for a missing value and quote text that holds a space"
	case len(fields) > l.width && sep == ',':
		hint = "quote any text or number that holds a comma"
	}
	return fmt.Errorf("%s where the table has %s; %s (or see gp.Sep, gp.Header, gp.Skip and gp.SkipLast; "+
		"--sep, --header, --skip and --skip-last)", phrase.Count(len(fields), "value"), phrase.Count(l.width, "column"), hint)
}
