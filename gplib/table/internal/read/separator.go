package read

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// splitText returns the rows of a text, split the way that best makes a table.
func (r *reader) splitText(text string) (source, error) {
	g := grid{text: text, sep: r.Separator}.withoutLastLines(r.SkipLast)
	first, _, _ := strings.Cut(text, "\n")
	if told, ok := strings.CutPrefix(strings.Trim(first, `"`), "sep="); ok && len(told) == 1 { // a line for Excel
		g = g.withoutLines(1)
		if g.sep == 0 {
			g.sep = told[0]
		}
	}
	g = g.withoutLines(r.rowsAbove())
	if g.sep != 0 {
		return g, nil
	}
	body := g
	if r.Header != nil {
		body = g.withoutLines(*r.Header - 1)
	}
	var best trial
	for _, sep := range []byte{'\t', ';', '|', ','} {
		if t := try(body, sep); t.score > best.score {
			best = t
		}
	}
	if best.score == 0 || best.sep == ',' {
		blanks := try(body, wideSpaces)
		if t := try(body, spaces); t.score > blanks.score || blanks.values == 0 {
			blanks = t
		}
		if blanks.values > 0 && (best.score == 0 && !allDates(blanks.rows) || best.score > 0 && commasAreInNumbers(blanks, best)) {
			best = blanks
		}
	}
	if best.sep == '\t' && try(body, spaces).score > best.score+0.1 { // several tabs line the columns up
		best.sep = spaces
	}
	g.sep = best.sep
	if g.byBlanks() && slices.ContainsFunc(best.rows, func(row record) bool { return len(row.fields) != best.width }) {
		if cut, ok := r.cutAligned(g); ok {
			return cut, nil
		}
	}
	switch {
	case best.score == 0:
		g.sep = noSeparator
	case best.sep == ',' && oneColumnOfCommas(best.rows):
		if r.Decimal == 0 {
			last := best.rows[len(best.rows)-1]
			return g, r.errorAt(last.row, `%s could be one number or two; for one, use gp.Decimal(",") or --decimal , (or "." if the comma marks thousands); for two, gp.Sep(",") or --sep ,`, phrase.Quote(last.line))
		}
		g.sep = noSeparator
	}
	return g, nil
}

// A trial is the start of a text, split at one separator.
type trial struct {
	sep    byte
	rows   []record
	width  int
	values int     // how many fields are numbers or dates
	score  float64 // 0 if the rows make no table
}

// try scores a separator: a point for each row of the usual width, and up to
// another for the share of that row that is numbers and dates.
func try(g grid, sep byte) trial {
	g.sep = sep
	rows, _ := g.sample() // an open quote is reported when the table is read
	t := trial{sep: sep, rows: withoutComments(rows)}
	t.width = usualWidth(t.rows)
	if t.width < 2 {
		return t
	}
	for _, row := range t.rows {
		if !fits(row.fields, t.width) {
			continue
		}
		inValues, all := 0, 0
		for _, f := range row.fields {
			all += len(f)
			if isValue(f) {
				inValues += len(f)
				t.values++
			}
		}
		if t.score++; filled(row.fields) > 1 {
			t.score += float64(inValues) / float64(all)
		}
	}
	t.score /= float64(len(t.rows))
	return t
}

func withoutComments(rows []record) []record {
	kept := slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return isComment(r.line, r.fields) })
	if len(kept) == 1 && kept[0].row == rows[0].row {
		return rows // a header above labels such as #7
	}
	return kept
}

// usualWidth returns the commonest number of fields in the later rows, which
// titles do not reach. Notes below a table have one field, so one field wins
// only where it is the rule.
func usualWidth(rows []record) int {
	votes := map[int]int{}
	for _, row := range later(rows) {
		votes[len(row.fields)]++
	}
	best, split := 1, 0
	for _, row := range rows {
		if n := len(row.fields); n > 1 {
			if split++; best == 1 || votes[n] > votes[best] {
				best = n
			}
		}
	}
	if 2*votes[best] < votes[1] && 2*split < len(rows) {
		return 1
	}
	return best
}

// later returns the second half of the rows, and at least two if there are three.
func later(rows []record) []record {
	if len(rows) == 2 {
		return rows[1:]
	}
	return rows[max(len(rows)-1, 0)/2:]
}

func isValue(field string) bool {
	if _, ok := spelling.ParseNumber(field); ok {
		return true
	}
	_, ok := spelling.ParseDate(field)
	return ok
}

// allDates reports whether the lines are dates, whose spaces separate nothing.
func allDates(rows []record) bool {
	dates := 0
	for _, row := range later(rows) {
		if _, ok := spelling.ParseDate(spelling.Trim(row.line)); ok {
			dates++
		}
	}
	return 2*dates > len(later(rows))
}

// commasAreInNumbers reports whether splitting at spaces accounts for every
// comma in the rows that commas would make a table of, as in "1,5 2,5".
func commasAreInNumbers(blanks, commas trial) bool {
	if len(commas.rows[0].fields) > 1 && blanks.values < 2*len(blanks.rows) {
		return false // "Site 1,5" with no header to say otherwise
	}
	used := map[int]bool{}
	for _, row := range commas.rows {
		used[row.row] = fits(row.fields, commas.width)
	}
	for _, row := range blanks.rows {
		if used[row.row] && (!fits(row.fields, blanks.width) ||
			slices.ContainsFunc(row.fields, func(f string) bool { return strings.Contains(f, ",") && !isValue(f) })) {
			return false
		}
	}
	return true
}

var commaNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d+(,\d+)?$`) })

// oneColumnOfCommas reports whether the rows are one name above lines such as 1,5.
func oneColumnOfCommas(rows []record) bool {
	return len(rows) > 1 && len(rows[0].fields) == 1 && !isValue(rows[0].fields[0]) &&
		!slices.ContainsFunc(rows[1:], func(row record) bool {
			line := spelling.Trim(row.line)
			return !commaNumber().MatchString(line) && !spelling.IsPlaceholder(line)
		})
}
