package read

import (
	"errors"
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// Beside single characters, fields may be separated by these.
const (
	spaces      = ' '  // any run of spaces and tabs
	wideSpaces  = 0xFE // a run of two or more, which lets a field hold single spaces
	noSeparator = '\n' // there is one column
)

// A grid is text that holds rows of fields.
type grid struct {
	text  string
	sep   byte
	above int // the number of the row before the first
}

// A scanner splits a grid into rows. It stands in for encoding/csv because it
// allocates nothing, splits at runs of spaces, and lets a stray quote be.
type scanner struct {
	grid
	pos    int
	row    int      // the number of the current row
	line   string   // its text
	fields []string // its fields, trimmed; valid until the next row
	err    error
}

var errOpenQuote = errors.New(`a quote (") is opened and never closed; close it or remove it`)

func (g grid) scan() *scanner { return &scanner{grid: g, row: g.above} }

// next moves to the next row. Of a row past the limit on columns it keeps only
// enough fields to show that.
func (s *scanner) next() bool {
	if s.pos >= len(s.text) || s.err != nil {
		return false
	}
	s.row++
	s.fields = s.fields[:0]
	start, end := s.pos, s.lineEnd(s.pos)
	if line := s.text[start:end]; !s.byBlanks() && strings.IndexByte(line, '"') < 0 {
		s.splitPlain(line)
	} else {
		end = s.splitQuoted(start, end)
	}
	s.line, s.pos = s.text[start:end], min(end+1, len(s.text))
	return s.err == nil
}

func (g grid) byBlanks() bool { return isBlanks(g.sep) }

func isBlanks(sep byte) bool { return sep == spaces || sep == wideSpaces }

func (s *scanner) lineEnd(from int) int {
	if n := strings.IndexByte(s.text[from:], '\n'); n >= 0 {
		return from + n
	}
	return len(s.text)
}

func (s *scanner) splitPlain(line string) {
	for len(s.fields) <= maxColumns {
		n := strings.IndexByte(line, s.sep)
		if n < 0 {
			s.fields = append(s.fields, spelling.Trim(line))
			return
		}
		s.fields = append(s.fields, spelling.Trim(line[:n]))
		line = line[n+1:]
	}
}

// splitQuoted splits the row that starts at i, and returns its end, which a
// quoted line break moves past end.
func (s *scanner) splitQuoted(i, end int) int {
	for len(s.fields) <= maxColumns {
		i = s.skipBlanks(i)
		if i == end && s.byBlanks() && len(s.fields) > 0 {
			break
		}
		field, after, ok := s.quoted(i, end)
		if !ok {
			after = s.fieldEnd(i, end)
			field = s.text[i:after]
		}
		if after > end {
			end = s.lineEnd(after)
		}
		s.fields = append(s.fields, spelling.Trim(field))
		i = after
		if i == end || s.err != nil {
			break
		}
		if !s.byBlanks() {
			i++
		}
	}
	return end
}

func (s *scanner) skipBlanks(i int) int {
	for i < len(s.text) && (s.text[i] == ' ' || s.text[i] == '\t' && s.sep != '\t') {
		i++
	}
	return i
}

func (s *scanner) fieldEnd(i, end int) int {
	for ; i < end; i++ {
		switch b := s.text[i]; {
		case b == s.sep, b == '\t' && s.byBlanks():
			return i
		case b == ' ' && s.sep == wideSpaces && i+1 < end && s.text[i+1] == ' ':
			return i
		}
	}
	return end
}

// quoted reads a field in quotes at i, and returns where it ends. Quotes that
// close before the field does, as in `"5" nails`, are just part of its text.
func (s *scanner) quoted(i, end int) (field string, after int, ok bool) {
	if i == end || s.text[i] != '"' {
		return "", 0, false
	}
	for at := i + 1; ; {
		n := strings.IndexByte(s.text[at:], '"')
		if n < 0 {
			s.err = errOpenQuote
			return "", 0, false
		}
		at += n + 1
		if strings.HasPrefix(s.text[at:], `"`) {
			at++
			continue
		}
		after = s.skipBlanks(at)
		switch {
		case after == len(s.text), s.text[after] == '\n', s.text[after] == s.sep:
		case s.byBlanks() && after > at:
		case s.text[at-2] == '\\': // R's write.table escapes quotes so
			continue
		default:
			if at > end {
				s.err = errOpenQuote
			}
			return "", 0, false
		}
		return strings.ReplaceAll(s.text[i+1:at-1], `""`, `"`), after, true
	}
}

// filled returns the number of fields up to the last that is not empty.
func filled(fields []string) int {
	n := len(fields)
	for n > 0 && fields[n-1] == "" {
		n--
	}
	return n
}

// fits reports whether a row has so many fields, empty ones at its end aside.
func fits(fields []string, width int) bool {
	return len(fields) == width || len(fields) > width && filled(fields) <= width
}

// isBlank reports whether a row is empty, or only draws a rule or a Markdown fence.
func isBlank(fields []string) bool {
	n := filled(fields)
	if n > 0 && fields[0] != "" && '0' <= fields[0][0] && fields[0][0] <= '9' { // as most rows do
		return false
	}
	drawn := n == 0
	for _, f := range fields[:n] {
		if f != "" && (f[0] == '-' && len(f) > 1 && '0' <= f[1] && f[1] <= '9' || strings.Trim(f, "-=+:_ ") != "") {
			return n == 1 && strings.HasPrefix(f, "```")
		}
		drawn = drawn || len(f) >= 3
	}
	return drawn
}

// isComment reports whether a line starts as comments do. A spreadsheet's
// #N/A does not, but a label such as #7 does, so callers also count fields.
func isComment(line string, fields []string) bool {
	if line == "" || line[0] > '/' {
		return false
	}
	line = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(line, "#") {
		return !spelling.IsMissing(fields[0]) && !spelling.IsFormulaError(fields[0])
	}
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//")
}
