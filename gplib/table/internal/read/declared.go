package read

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// ARFF and IPAC tables are text that declares its columns above the data.

// firstLine returns the first line that is neither empty nor starts with skip, and what follows it.
func firstLine(text string, skip byte) (line, rest string) {
	for text != "" {
		line, text, _ = strings.Cut(text, "\n")
		if strings.TrimSpace(line) != "" && line[0] != skip {
			return line, text
		}
	}
	return "", ""
}

func isARFF(text string) bool {
	line, _ := firstLine(text, '%')
	keyword, _ := cutARFF(line, " \t")
	return strings.EqualFold(keyword, "@relation")
}

// readARFF reads Weka's format, in which "?" is missing.
func (r *reader) readARFF(text string) error {
	var header []string
	var s sheet
	row, inData := 0, false
	for line := range strings.Lines(text) {
		row++
		line = strings.TrimSpace(line)
		switch keyword, rest := cutARFF(line, " \t"); {
		case line == "" || line[0] == '%':
		case !inData && strings.EqualFold(keyword, "@attribute"):
			name, _ := cutARFF(rest, " \t{")
			header = append(header, name)
		case !inData:
			inData = strings.EqualFold(keyword, "@data")
		case line[0] == '{':
			return r.errorAt(row, "sparse ARFF is not read; save the table as CSV")
		default:
			values := splitARFF(line)
			if len(values) != len(header) {
				return r.errorAt(row, "%s where the file declares %s; write ? for a missing value",
					phrase.Count(len(values), "value"), phrase.Count(len(header), "attribute"))
			}
			s.add(values)
			r.Rows = append(r.Rows, int32(row))
			if err := r.checkSheet(&s); err != nil {
				return err
			}
		}
	}
	return r.readRecords(header, r.transpose(s.rows, len(header)))
}

func splitARFF(line string) []cell {
	var values []cell
	for line != "" {
		var value string
		value, line = cutARFF(line, ",\t")
		if value == "?" {
			value = ""
		}
		values = append(values, wordCell(value))
	}
	return values
}

// cutARFF takes a value, which may be in either kind of quotes, off a line.
func cutARFF(line, separators string) (value, rest string) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] != '\'' && line[0] != '"' {
		if at := strings.IndexAny(line, separators); at >= 0 {
			return strings.TrimSpace(line[:at]), line[at+1:]
		}
		return line, ""
	}
	var b strings.Builder
	i := 1
	for ; i < len(line) && line[i] != line[0]; i++ {
		if line[i] == '\\' && i+1 < len(line) {
			i++
		}
		b.WriteByte(line[i])
	}
	return b.String(), strings.TrimPrefix(strings.TrimSpace(line[min(i+1, len(line)):]), ",")
}

// isIPAC tells IPAC from Markdown by its rows of data, which have no bars.
func isIPAC(text string) bool {
	names, rest := firstLine(text, '\\')
	if !strings.HasPrefix(names, "|") {
		return false
	}
	for range 4 { // up to three more rows of header: types, units, and the words for no value
		var line string
		line, rest = firstLine(rest, '\\')
		if !strings.HasPrefix(line, "|") {
			return strings.HasPrefix(line, " ") && !strings.Contains(line, "|")
		}
	}
	return false
}

// readIPAC reads the astronomers' format, whose columns stand between the bars of its first row.
func (r *reader) readIPAC(text string) error {
	var spans []span
	var header [][]string
	var s sheet
	row := 0
	for line := range strings.Lines(text) {
		row++
		if strings.TrimSpace(line) == "" || line[0] == '\\' {
			continue
		}
		runes := []rune(line)
		if header == nil {
			spans = betweenBars(runes)
		}
		fields := make([]string, len(spans))
		for j, at := range spans {
			fields[j] = at.of(runes)
		}
		if line[0] == '|' && s.rows == nil {
			header = append(header, fields)
			continue
		}
		if slices.ContainsFunc(spans, func(at span) bool { return span{at.to, at.to + 1}.of(runes) != "" }) {
			return r.errorAt(row, "a value stands under a bar of this IPAC table's header; move it between the bars")
		}
		values := make([]cell, len(fields))
		for j, f := range fields {
			if len(header) < 4 || f != header[3][j] {
				values[j] = wordCell(f)
			}
		}
		s.add(values)
		s.width = len(spans)
		r.Rows = append(r.Rows, int32(row))
		if err := r.checkSheet(&s); err != nil {
			return err
		}
	}
	for j, name := range header[0] {
		header[0][j] = strings.Trim(name, "-")
	}
	return r.readRecords(header[0], r.transpose(s.rows, len(spans)))
}

func betweenBars(line []rune) []span {
	var spans []span
	from := 1
	for at, c := range line {
		if c == '|' && at > 0 {
			spans = append(spans, span{from, at})
			from = at + 1
		}
	}
	return spans
}
