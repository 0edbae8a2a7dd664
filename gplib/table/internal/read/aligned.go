package read

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A span is a range of places on a line, counted in characters.
type span struct{ from, to int }

func (s span) of(line []rune) string {
	return strings.TrimSpace(string(line[min(s.from, len(line)):min(s.to, len(line))]))
}

// cutAligned splits a printed table by position, at the places that are blank
// in every line. Unlike splitting at spaces, that copes with empty cells and
// with spaces within names and text. It fails unless the first line names each
// column so found, row names aside.
func (r *reader) cutAligned(g grid) (sheet, bool) {
	const largest = 16 << 20 // nobody prints more
	if len(g.text) > largest || !strings.Contains(g.text, "  ") || strings.ContainsAny(g.text, "\t\"") {
		return sheet{}, false
	}
	var header []rune
	var inked, dataInked []bool
	lines := 0
	for text := range strings.Lines(g.text) {
		line := alignedLine(text)
		if grow := len(line) - len(inked); grow > 0 {
			inked, dataInked = append(inked, make([]bool, grow)...), append(dataInked, make([]bool, grow)...)
		}
		for at, c := range line {
			inked[at] = inked[at] || c != ' '
			dataInked[at] = dataInked[at] || c != ' ' && header != nil
		}
		if lines++; header == nil {
			header = line
		}
	}
	spans := inkedSpans(inked, dataInked, header)
	if len(spans) < 2 || lines > freeUnpacked/8/len(spans) {
		return sheet{}, false
	}
	for j, s := range spans {
		if name := s.of(header); j > 0 && name == "" || isValue(name) {
			return sheet{}, false
		}
	}
	cut := sheet{above: g.above}
	for text := range strings.Lines(g.text) {
		line := alignedLine(text)
		row := make([]cell, len(spans))
		for j, s := range spans {
			field := s.of(line)
			if first, _, two := strings.Cut(field, " "); two && isValue(first) && !isValue(field) && !isClock(field) {
				return sheet{}, false // two columns run together
			}
			row[j] = wordCell(field)
		}
		cut.add(row)
	}
	return cut, true
}

// alignedLine returns nil for a comment, a rule or an empty line.
func alignedLine(text string) []rune {
	if words := strings.Fields(spelling.Trim(text)); isBlank(words) || isComment(text, words) {
		return nil
	}
	return []rune(strings.TrimRight(text, " \n"))
}

// inkedSpans returns the runs of places in use. A run that lacks data or a name
// is a word of something longer, and joins a neighbour that is one space away.
func inkedSpans(inked, dataInked []bool, header []rune) []span {
	var spans []span
	var lastNamed, lastFilled bool
	for at := 0; at < len(inked); at++ {
		s := span{from: at}
		for at < len(inked) && inked[at] {
			at++
		}
		s.to = at
		if s.to == s.from {
			continue
		}
		named := s.of(header) != "" || spans == nil // row names need no name
		filled := slices.Contains(dataInked[s.from:s.to], true)
		whole := named && filled && lastNamed && lastFilled
		if last := len(spans) - 1; last >= 0 && spans[last].to+1 == s.from && !whole {
			spans[last].to, lastNamed, lastFilled = s.to, lastNamed || named, lastFilled || filled
			continue
		}
		spans, lastNamed, lastFilled = append(spans, s), named, filled
	}
	return spans
}
