package read

import (
	"slices"
	"strings"
)

// cutFooter takes notes and rows of totals off the end of the body.
func (r *reader) cutFooter(l *layout) {
	const mostNotes = 30
	var cut []record
	for rest := l.body; len(cut) < mostNotes; {
		rest.text = strings.TrimSuffix(rest.text, "\n")
		start := strings.LastIndexByte(rest.text, '\n') + 1
		line := grid{text: rest.text[start:], sep: rest.sep}
		rest.text = rest.text[:start]
		if start == 0 || strings.Count(line.text, `"`)%2 == 1 { // the only row, or the end of a quoted field
			break
		}
		s := line.scan()
		if !s.next() || isBlank(s.fields) || isComment(s.line, s.fields) && !fits(s.fields, l.width) {
			continue
		}
		if !l.isNote(s.fields, rest.text) && !l.isSummary(s.fields, rest.text) {
			break
		}
		cut = append(cut, record{fields: s.fields})
		l.body = rest
	}
	for _, row := range slices.Backward(cut) {
		r.notef("skipped a note or total below the data (%s)", quoteRow(row))
	}
}

// isNote reports whether a last row is a remark, such as "Source: NOAA".
func (l layout) isNote(fields []string, above string) bool {
	if l.width == 1 || sortOf(fields[0]) != word || !hasLetter(fields[0]) {
		return false
	}
	previous := strings.TrimSuffix(above, "\n")
	previous = previous[strings.LastIndexByte(previous, '\n')+1:]
	apart := strings.Trim(previous, ",;| \t") == ""
	if filled(fields) == 1 {
		return apart || l.sorts[0] >= number || strings.ContainsAny(fields[0], ":*©")
	}
	keyed := strings.Contains(fields[0], ": ")
	if fits(fields, l.width) {
		return keyed && l.sorts[0] >= number
	}
	return keyed || apart
}

// isSummary reports whether a last row is labelled as a total or an average.
func (l layout) isSummary(fields []string, above string) bool {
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
	return l.sorts[j] != word || !strings.Contains(above, fields[j])
}
