package read

import (
	"fmt"
	"slices"
	"strings"
)

// The methods in this file make a grid a source.

func (g grid) separator() byte { return g.sep }

func (g grid) sample() ([]record, error) {
	const fewestRows, mostBytes = 10, 256 << 10
	var records []record
	s, afterBlank := g.scan(), false
	for len(records) < sampleRows && (s.pos < mostBytes || len(records) < fewestRows) && s.next() {
		if isBlank(s.fields) {
			afterBlank = true
			continue
		}
		records = append(records, record{row: s.row, line: s.line, fields: slices.Clone(s.fields), afterBlank: afterBlank})
		afterBlank = false
	}
	if s.err != nil {
		return records, fmt.Errorf("row %d: %w", s.row, s.err)
	}
	return records, nil
}

func (g grid) below(row int) source {
	s := g.scan()
	for s.row < row && s.pos < len(g.text) {
		start := s.pos
		if !s.next() { // a title may hold an open quote
			s.pos, s.err = min(s.lineEnd(start)+1, len(g.text)), nil
		}
	}
	return grid{text: g.text[s.pos:], sep: g.sep, above: s.row}
}

func (g grid) cutLast() (last record, rest source, ok bool) {
	above, line := cutLastLine(g.text)
	if above == "" || strings.Count(line, `"`)%2 == 1 { // the only row, or the end of a quoted field
		return record{}, nil, false
	}
	s := grid{text: line, sep: g.sep}.scan()
	if s.next() {
		_, previous := cutLastLine(above)
		last = record{line: line, fields: s.fields, afterBlank: strings.Trim(previous, ",;| \t") == ""}
	}
	g.text = above
	return last, g, true
}

func cutLastLine(text string) (above, line string) {
	text = strings.TrimSuffix(text, "\n")
	start := strings.LastIndexByte(text, '\n') + 1
	return text[:start], text[start:]
}

func (g grid) mentions(label string) bool { return strings.Contains(g.text, label) }

func (g grid) uncomment(row record) []string {
	g.text = strings.TrimLeft(row.line, commentMarks)
	if s := g.scan(); s.next() {
		return s.fields
	}
	return []string{""}
}

// withoutLines drops the lines down to a row, whatever they hold.
func (g grid) withoutLines(row int) grid {
	for g.above < row && g.text != "" {
		_, g.text, _ = strings.Cut(g.text, "\n")
		g.above++
	}
	return g
}

// withoutLastLines drops n lines, counted from the last that is not empty.
func (g grid) withoutLastLines(n int) grid {
	if n > 0 {
		g.text = strings.TrimRight(g.text, "\n\t ")
	}
	for ; n > 0 && g.text != ""; n-- {
		g.text, _ = cutLastLine(g.text)
	}
	return g
}
