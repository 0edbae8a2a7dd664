package read

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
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

// readJSON reads records, in a list or one to a line; a list of rows; an
// object of columns; or an object that wraps one of these.
func (r *reader) readJSON(text string) error {
	text = quoteNonFinite(text)
	t := jsonTable{r: r, at: map[string]int{}}
	t.rows.add(nil) // the place of the names
	dec := json.NewDecoder(strings.NewReader(text))
	var only json.RawMessage
	err := dec.Decode(&only)
	if err == nil && strings.TrimSpace(text[dec.InputOffset():]) == "" {
		err = t.addDocument(only)
	} else {
		for ; err == nil; err = dec.Decode(&only) {
			if err := t.addRow(only); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			err = nil
		} else {
			// The decoder's offset is that of the value it failed in.
			rest, offset := text[dec.InputOffset():], int(dec.InputOffset())
			var syntax *json.SyntaxError
			if errors.As(json.Unmarshal([]byte(rest), &only), &syntax) {
				offset += max(int(syntax.Offset)-1, 0)
			}
			return fmt.Errorf("%s, line %d: not valid JSON (%w); correct it", r.Source, 1+strings.Count(text[:offset], "\n"), err)
		}
	}
	if err != nil {
		return err
	}
	var header rewrite
	header.add(t.names)
	t.rows.lines[0], t.rows.widths[0], t.rows.width = header.lines[0], header.width, max(t.rows.width, header.width)
	if err := t.rows.check(r); err != nil {
		return err
	}
	g := t.rows.grid()
	g.above = -1 // so that rows are numbered as records are
	g.named = header.width > 0
	return r.readGrid(g)
}

// quoteNonFinite makes strings of the NaN and Infinity that Python writes.
func quoteNonFinite(text string) string {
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
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if strings.HasPrefix(text[i:], word) {
					b.WriteString(text[copied:i] + `"` + word + `"`)
					copied = i + len(word)
					i = copied - 1
					break
				}
			}
		}
	}
	return b.String() + text[copied:]
}

// A jsonTable gathers rows from values that are known to be valid JSON.
type jsonTable struct {
	r     *reader
	names []string
	at    map[string]int // the index of each name
	rows  rewrite
}

// A member is a value in an object, with its key, or in a list, without.
type member struct {
	key   string
	value json.RawMessage
}

// members opens an object or a list. Unlike a map, it keeps the order of keys.
func members(value json.RawMessage) []member {
	var all []member
	dec := json.NewDecoder(strings.NewReader(string(value)))
	_, err := dec.Token()
	for err == nil && dec.More() {
		var m member
		if value[0] == '{' {
			key, _ := dec.Token()
			m.key, _ = key.(string)
		}
		if err = dec.Decode(&m.value); err == nil {
			all = append(all, m)
		}
	}
	return all
}

func isNested(m member) bool { return m.value[0] == '{' || m.value[0] == '[' }

func (t *jsonTable) addDocument(doc json.RawMessage) error {
	parts := members(doc)
	if doc[0] == '[' {
		for _, row := range parts {
			if err := t.addRow(row.value); err != nil {
				return err
			}
		}
		return nil
	}
	var tables, columns []member
	for _, m := range parts {
		if inner := strings.TrimSpace(string(m.value[1:])); m.value[0] == '[' && (inner[0] == '{' || inner[0] == '[') {
			tables = append(tables, m)
		} else if isNested(m) {
			columns = append(columns, m)
		}
	}
	if len(tables) > 1 {
		return t.r.errorf("it holds the tables %q and %q; save one alone", tables[0].key, tables[1].key)
	}
	if len(tables) == 1 {
		// pandas' "split" form has the names beside the rows.
		if j := slices.IndexFunc(columns, func(m member) bool { return m.key == "columns" }); j >= 0 {
			for _, name := range members(columns[j].value) {
				t.column(cellText(name.value))
			}
		}
		return t.addDocument(tables[0].value)
	}
	if lists := slices.DeleteFunc(slices.Clone(columns), func(m member) bool { return m.value[0] != '[' }); len(lists) > 0 {
		return t.addColumns(lists)
	}
	if len(columns) == len(parts) {
		return t.addColumns(columns)
	}
	return t.addRow(doc)
}

// addColumns takes lists, or as pandas writes by default, objects keyed by row name.
func (t *jsonTable) addColumns(columns []member) error {
	var rows [][]string
	var first []member
	for j, column := range columns {
		values := members(column.value)
		if j == 0 {
			first, rows = values, make([][]string, len(values))
		}
		if !slices.EqualFunc(values, first, func(a, b member) bool { return a.key == b.key }) {
			return t.r.errorf("the columns %q and %q do not have the same rows; use null for a missing value", columns[0].key, column.key)
		}
		t.names = append(t.names, column.key)
		for i, m := range values {
			rows[i] = append(rows[i], cellText(m.value))
		}
	}
	for _, row := range rows {
		t.rows.add(row)
	}
	return nil
}

func (t *jsonTable) addRow(value json.RawMessage) error {
	var fields []string
	switch value[0] {
	case '{':
		fields = t.fill(make([]string, len(t.names)), "", value, 0)
	case '[':
		for _, m := range members(value) {
			fields = append(fields, cellText(m.value))
		}
	default:
		fields = []string{cellText(value)}
	}
	t.rows.add(fields)
	t.rows.width = max(t.rows.width, len(t.names))
	return errors.Join(t.r.ctx.Err(), t.rows.check(t.r))
}

// fill puts a record's values in their columns. Those of an inner object get
// names such as "place.lat".
func (t *jsonTable) fill(fields []string, prefix string, record json.RawMessage, depth int) []string {
	const deepest, longestPrefix = 3, 200
	for _, m := range members(record) {
		if name := prefix + m.key; m.value[0] == '{' && depth < deepest && len(name) < longestPrefix {
			fields = t.fill(fields, name+".", m.value, depth+1)
			continue
		}
		j := t.column(prefix + m.key)
		if j == len(fields) {
			fields = append(fields, "")
		}
		fields[j] = cellText(m.value)
	}
	return fields
}

func (t *jsonTable) column(name string) int {
	j, ok := t.at[name]
	if !ok {
		j = len(t.names)
		t.at[name], t.names = j, append(t.names, name)
	}
	return j
}

func cellText(value json.RawMessage) string {
	var s string
	if value[0] == '"' && json.Unmarshal(value, &s) == nil {
		return s
	}
	return string(value)
}
