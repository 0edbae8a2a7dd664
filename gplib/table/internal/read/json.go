package read

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// asJSON returns the JSON in text, without a Markdown fence or comments above
// it. A header such as "[m],[s]" is not JSON.
func asJSON(text string) (string, bool) {
	text = strings.TrimSpace(text)
	for strings.HasPrefix(text, "```") || strings.HasPrefix(text, "//") {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimSpace(strings.TrimSuffix(text, "```"))
	}
	if text == "" || text[0] != '{' && text[0] != '[' {
		return "", false
	}
	rest := strings.TrimSpace(text[1:])
	starts := `"'}`
	if text[0] == '[' {
		starts = `{["]-0123456789`
	}
	return text, rest == "" || strings.Contains(starts, rest[:1])
}

// readJSON reads records, in a list or one to a line; a list of rows; an object
// of columns; the forms that pandas writes; or an object that wraps one of these.
func (r *reader) readJSON(text string) error {
	t := jsonTable{r: r, at: map[string]int{}}
	if err := t.addText(replaceNonFinite(text)); err != nil {
		return err
	}
	if t.names == nil { // rows, of which the first may be a header
		return r.readSheet(t.rows)
	}
	if t.rows.width > len(t.names) {
		return r.errorf("it names %s but has a row of %s; give each column one name",
			phrase.Count(len(t.names), "column"), phrase.Count(t.rows.width, "value"))
	}
	header, cols := t.names, r.transpose(t.rows.rows, len(t.names))
	if n := len(t.index); n > 0 {
		if n != len(t.rows.rows) {
			return r.errorf("it has %s but an index of %d; give each row one label", phrase.Count(len(t.rows.rows), "row"), n)
		}
		var index cells
		for i, c := range t.index {
			index.set(i, n, c)
		}
		if index.len() > 0 {
			header, cols = slices.Insert(header, 0, t.indexName), slices.Insert(cols, 0, index)
		}
	}
	return r.readRecords(header, cols)
}

// replaceNonFinite makes valid JSON of the NaN and Infinity that Python writes.
func replaceNonFinite(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	var b strings.Builder
	copied, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString:
			for _, pair := range [...][2]string{{"NaN", "null"}, {"Infinity", "1e999"}} {
				if strings.HasPrefix(text[i:], pair[0]) {
					b.WriteString(text[copied:i] + pair[1])
					copied = i + len(pair[0])
					i = copied - 1
					break
				}
			}
		}
	}
	return b.String() + text[copied:]
}

// A jsonTable gathers the rows of a JSON file.
type jsonTable struct {
	r     *reader
	names []string
	at    map[string]int // the index of each name
	rows  sheet

	index     []cell // pandas' labels for the rows
	indexName string // "" if they are row names
}

// deepest is how many objects deep a table or a field is looked for.
const deepest = 3

func (t *jsonTable) decoder(src io.Reader, size int) *json.Decoder {
	return json.NewDecoder(t.r.meter.watch("JSON", src, int64(size)))
}

// addText takes one JSON value, or several, each of which is a row.
func (t *jsonTable) addText(text string) error {
	dec := t.decoder(strings.NewReader(text), len(text))
	var value json.RawMessage
	err := dec.Decode(&value)
	if err == nil && strings.TrimSpace(text[dec.InputOffset():]) == "" {
		return t.addDocument(value)
	}
	for ; err == nil; err = dec.Decode(&value) {
		if err := t.addRow(value); err != nil {
			return err
		}
	}
	if errors.Is(err, io.EOF) || t.r.ctx.Err() != nil {
		return t.r.ctx.Err()
	}
	// The decoder's offset is that of the value it failed in.
	offset := int(dec.InputOffset())
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal([]byte(text[offset:]), &value), &syntax) {
		offset += max(int(syntax.Offset)-1, 0)
	}
	return fmt.Errorf("%s, line %d: not valid JSON (%w); correct it", t.r.Source, 1+strings.Count(text[:offset], "\n"), err)
}

// A member is a value in an object, with its key, or in a list, without.
type member struct {
	key   string
	value json.RawMessage
}

// open returns the members of a valid object or list, or some of them if the
// reading is stopped. Unlike a map, it keeps the order of keys.
func (t *jsonTable) open(value json.RawMessage) []member {
	var members []member
	dec := t.decoder(bytes.NewReader(value), len(value))
	_, err := dec.Token()
	for err == nil && dec.More() {
		var m member
		if value[0] == '{' {
			key, _ := dec.Token()
			m.key, _ = key.(string)
		}
		err = dec.Decode(&m.value)
		if err == nil {
			members = append(members, m)
		}
	}
	return members
}

func trimJSON(value json.RawMessage) json.RawMessage { return bytes.TrimLeft(value, " \t\r\n") }

// addColumns takes lists, or objects that are keyed by row.
func (t *jsonTable) addColumns(columns []member) error {
	var rows [][]cell
	var first []member
	for j, column := range columns {
		values := t.open(column.value)
		if j == 0 {
			first, rows = values, make([][]cell, len(values))
		}
		if !slices.EqualFunc(values, first, func(a, b member) bool { return a.key == b.key }) {
			return t.r.errorf("the columns %s and %s do not have the same rows; use null for a missing value",
				phrase.Quote(columns[0].key), phrase.Quote(column.key))
		}
		t.names = append(t.names, column.key)
		for i, m := range values {
			rows[i] = append(rows[i], jsonCell(m.value))
		}
	}
	for _, row := range rows {
		t.rows.add(row)
	}
	t.rows.width = len(columns)
	return t.r.checkSheet(&t.rows)
}

func (t *jsonTable) addRows(rows []member) error {
	for i, row := range rows {
		if t.r.meter.stopsAt("records", i, len(rows)) {
			break
		}
		if err := t.addRow(row.value); err != nil {
			return err
		}
	}
	return nil
}

func (t *jsonTable) addRow(value json.RawMessage) error {
	var row []cell
	switch value[0] {
	case '{':
		row = t.fill(make([]cell, 0, min(len(t.names), len(value))), "", value, 0)
	case '[':
		for _, m := range t.open(value) {
			row = append(row, jsonCell(m.value))
		}
	default:
		row = []cell{jsonCell(value)}
	}
	t.rows.add(row)
	t.rows.width = max(t.rows.width, len(t.names))
	return t.r.checkSheet(&t.rows)
}

// fill puts a record's values in their columns. Those of an inner object get
// names such as "place.lat".
func (t *jsonTable) fill(row []cell, prefix string, record json.RawMessage, depth int) []cell {
	const longestPrefix = 200
	for _, m := range t.open(record) {
		name := prefix + m.key
		if isObject(m) && depth < deepest && len(name) < longestPrefix {
			row = t.fill(row, name+".", m.value, depth+1)
			continue
		}
		j := t.column(name)
		if j >= len(row) {
			row = append(row, make([]cell, j+1-len(row))...)
		}
		row[j] = jsonCell(m.value)
	}
	return row
}

func (t *jsonTable) column(name string) int {
	j, ok := t.at[name]
	if !ok {
		j = len(t.names)
		t.at[name] = j
		t.names = append(t.names, name)
	}
	return j
}

// jsonCell keeps true, false and whatever is nested as text.
func jsonCell(value json.RawMessage) cell {
	var s string
	switch first := value[0]; {
	case first == 'n':
		return cell{}
	case first == '-', '0' <= first && first <= '9':
		return cell{sort: number, text: string(value)}
	case first == '"' && json.Unmarshal(value, &s) == nil:
		return wordCell(s)
	}
	return wordCell(string(value))
}
