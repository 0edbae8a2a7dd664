package read

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

func isNested(m member) bool { return isList(m) || isObject(m) }
func isList(m member) bool   { return m.value[0] == '[' }
func isObject(m member) bool { return m.value[0] == '{' }

// isRows reports whether a value is a list of records or of rows.
func isRows(m member) bool {
	return isList(m) && isNested(member{value: trimJSON(m.value[1:])})
}

func every(members []member, test func(member) bool) bool {
	return !slices.ContainsFunc(members, func(m member) bool { return !test(m) })
}

func only(members []member, test func(member) bool) []member {
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !test(m) })
}

// keyedByValues reports whether the keys are numbers or dates, as those of rows are.
func keyedByValues(members []member) bool {
	return len(members) > 0 && every(members, func(m member) bool { return isValue(m.key) })
}

// addDocument finds the table in a file that is one JSON value.
func (t *jsonTable) addDocument(doc json.RawMessage) error {
	parts := t.open(doc)
	if doc[0] == '[' {
		return t.addRows(parts)
	}
	byKey := map[string]member{}
	for _, m := range only(parts, isList) {
		byKey[m.key] = m
	}
	tables, lists := only(parts, isRows), only(parts, isList)
	isSplit := byKey["columns"].value != nil && byKey["data"].value != nil && isRows(byKey["data"])
	isSeries := byKey["index"].value != nil && byKey["data"].value != nil && len(parts) == 3 && len(lists) == 2
	switch {
	case isSplit:
		return t.addSplit(byKey["columns"], byKey["index"], byKey["data"])
	case isSeries && len(tables) == 0:
		t.addIndex(t.open(byKey["index"].value), true)
		return t.addColumns([]member{{key: seriesName, value: byKey["data"].value}})
	case len(tables) == 0 && len(lists) < 2:
		tables = t.innerTables(parts, "", 0)
	}
	switch {
	case len(tables) > 1:
		return t.r.errorf("it holds the tables %s and %s; save one alone",
			phrase.Quote(tables[0].key), phrase.Quote(tables[1].key))
	case len(tables) == 1:
		return t.addDocument(tables[0].value)
	case len(lists) > 0:
		return t.addColumns(lists)
	case len(parts) > 0 && every(parts, isObject):
		return t.addObjects(parts)
	case len(parts) > 1 && keyedByValues(parts):
		t.addIndex(keysOf(parts), true)
		return t.addColumns([]member{{key: seriesName, value: doc}})
	}
	return t.addRow(doc)
}

// seriesName names the values of a pandas Series.
const seriesName = "y"

// innerTables returns the lists of rows and objects of lists that lie within objects, by their paths.
func (t *jsonTable) innerTables(parts []member, prefix string, depth int) []member {
	var tables []member
	for _, m := range parts {
		m.key = prefix + phrase.Short(m.key)
		if isRows(m) {
			tables = append(tables, m)
		}
		if !isObject(m) || depth == deepest || bytes.IndexByte(m.value, '[') < 0 {
			continue
		}
		inner := t.open(m.value)
		switch {
		case keyedByValues(inner): // a column, whatever its cells hold
		case len(inner) > 1 && every(inner, isList) && !slices.ContainsFunc(inner, isRows):
			tables = append(tables, m)
		default:
			tables = append(tables, t.innerTables(inner, m.key+".", depth+1)...)
		}
	}
	return tables
}

// addSplit takes pandas' "split" form, which has the names and the index beside the rows.
func (t *jsonTable) addSplit(names, index, data member) error {
	rows := t.open(data.value)
	if len(rows) > 0 && isList(rows[0]) {
		for _, name := range t.open(names.value) {
			t.names = append(t.names, jsonCell(name.value).text)
		}
	}
	if index.value != nil {
		t.addIndex(t.open(index.value), len(t.names) == 1)
	}
	return t.addRows(rows)
}

// addObjects takes an object of objects: columns keyed by row, as pandas writes by
// default, or rows keyed by column, as it does for orient="index".
func (t *jsonTable) addObjects(outer []member) error {
	inner := t.open(outer[0].value)
	if keyedByValues(outer) && !keyedByValues(inner) || mixesTypes(inner) && t.sameTypes(outer, inner) {
		t.addIndex(keysOf(outer), len(inner) == 1)
		return t.addRows(outer)
	}
	if !keyedByValues(inner) {
		t.r.notef("its outer keys, such as %s, were taken for columns; if they are rows, save it as a list of records",
			phrase.Quote(outer[0].key))
	}
	t.addIndex(keysOf(inner), len(outer) == 1)
	return t.addColumns(outer)
}

func jsonSort(m member) sort { return jsonCell(m.value).sort }

// mixesTypes reports whether there are both numbers and strings, as in a row.
func mixesTypes(values []member) bool {
	has := func(s sort) bool { return slices.ContainsFunc(values, func(m member) bool { return jsonSort(m) == s }) }
	return has(number) && has(word)
}

// sameTypes reports whether the last object has the first one's types, key by key.
func (t *jsonTable) sameTypes(outer, first []member) bool {
	return len(outer) > 1 && slices.EqualFunc(first, t.open(outer[len(outer)-1].value), func(a, b member) bool {
		return jsonSort(a) == jsonSort(b) || jsonSort(a) == blank || jsonSort(b) == blank
	})
}

// keysOf returns the keys as values: numbers if they can be, since JSON quotes every key.
func keysOf(members []member) []member {
	keys := make([]member, len(members))
	for i, m := range members {
		keys[i].value = json.RawMessage(m.key)
		if _, _, ok := spelling.Plain(m.key); !ok || !json.Valid(keys[i].value) {
			keys[i].value, _ = json.Marshal(m.key) // cannot fail for a string
		}
	}
	return keys
}

// addIndex takes pandas' index, whose name the file has lost. It is data if it
// holds dates or fractions, or stands beside only one column. Otherwise it holds
// row names, and is dropped if those only count from 0.
func (t *jsonTable) addIndex(labels []member, alone bool) {
	t.index = make([]cell, len(labels))
	numbers := make([]float64, len(labels))
	counts, numeric, measured := true, true, false
	for i, m := range labels {
		c := jsonCell(m.value)
		t.index[i] = c
		numbers[i], _ = strconv.ParseFloat(c.text, 64) // unused unless all are numbers
		counts = counts && c.text == strconv.Itoa(i)
		numeric = numeric && c.sort == number
		measured = measured || numbers[i] != math.Trunc(numbers[i]) || c.sort == word && sortOf(c.text) == date
	}
	millis := Column{Numbers: numbers}
	isMillis := areRecent(numbers) && areMultiples(numbers, 1000) || areMultiples(numbers, 24*millisPerHour)
	if numeric && isMillis && millis.convertToDates(unixMillis) {
		measured = true
		for i, micros := range millis.Micros {
			t.index[i] = cell{sort: date, micros: micros}
		}
	}
	switch {
	case alone || measured:
		t.indexName = "index"
	case counts:
		t.index = nil
	default:
		t.r.notef(`column "index" holds row names, so it is used only when asked for by name`)
	}
}
