package read

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// cutFooter takes notes and rows of totals off the end of the body.
func (r *reader) cutFooter(l *layout) {
	const mostNotes = 30
	var top record
	cut := 0
	for rest := l.body; cut < mostNotes; {
		last, above, ok := rest.cutLast()
		if !ok {
			break
		}
		rest = above
		if isBlank(last.fields) || isComment(last.line, last.fields) && !fits(last.fields, l.width) {
			continue
		}
		if r.hasCode(last.fields[:1]) || !l.isNote(last) && !l.isSummary(last.fields, above) {
			break
		}
		top = last
		l.body = above
		cut++
	}
	if cut > 0 {
		r.notef("skipped %s of notes or totals below the data (%s)", phrase.Count(cut, "row"), quoteRow(top))
	}
}

// isNote reports whether a last row is a remark, such as "Source: NOAA".
func (l layout) isNote(row record) bool {
	first := row.fields[0]
	if l.width == 1 || sortOf(first) != word || !hasLetter(first) {
		return false
	}
	misplaced := l.sorts[0] >= number // a word where the data has values
	keyed := strings.Contains(first, ": ")
	splitAtWords := misplaced && isBlanks(l.body.separator())
	switch {
	case filled(row.fields) == 1:
		return row.afterBlank || misplaced || strings.ContainsAny(first, ":*©")
	case !fits(row.fields, l.width):
		return row.afterBlank || keyed || splitAtWords
	}
	// Between spaces, a sentence may have as many words as the table has columns.
	c := l.census(row.fields)
	return misplaced && keyed || splitAtWords && 2*c.words > c.valued
}

// isSummary reports whether a last row is labelled as a total or an average.
func (l layout) isSummary(fields []string, above source) bool {
	j := slices.IndexFunc(fields, func(f string) bool { return f != "" })
	if j < 0 || j >= l.width || l.width == 1 {
		return false
	}
	switch strings.ToLower(strings.TrimRight(fields[j], ": ")) {
	case "total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "итого", "合计", "合計", "总计":
	case "mean", "average", "avg", "median", "sd", "std", "stdev", "min", "max":
		if l.sorts[j] == word { // among labels, these may be a name or a state
			return false
		}
	default:
		return false
	}
	return l.sorts[j] != word || !above.mentions(fields[j])
}
