package read

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
	"github.com/gpnb/gpnb/internal/near"
)

// typeColumns settles the kind and values of each column, as r.Columns.
func (r *reader) typeColumns(sep byte, names []string, told []sort, cols []cells) {
	tallies := make([]tally, len(cols))
	inParallel(len(cols), func(j int) {
		r.blankCodes(cols[j])
		if told[j] != word {
			tallies[j] = r.count(cols[j])
		}
	})
	// A column of numbers such as 1,234 takes its decimal mark from the others.
	proven := map[byte]bool{}
	file := convention{sep: sep}
	for j, t := range tallies {
		if mark, _ := cols[j].marks.decimal(); mark != 0 {
			proven[mark] = true
		} else if t.sort() == number {
			proven[t.provenMark()] = true
		}
		file.storesNumbers = file.storesNumbers || t.stored > 0
	}
	file.point, file.comma = proven['.'], proven[',']

	r.Columns = make([]Column, len(cols))
	notes := make([][]string, len(cols))
	inParallel(len(cols), func(j int) {
		r.Columns[j].Name = names[j]
		if r.ctx.Err() == nil {
			notes[j] = r.typeColumn(&r.Columns[j], cols[j], told[j], tallies[j], file)
		}
	})
	for j := range notes {
		for _, note := range notes[j] {
			if note != "" {
				r.notef("column %s %s", phrase.Quote(names[j]), note)
			}
		}
	}
}

// typeColumn fills c from its cells, and returns notes on it, of which some may be empty.
func (r *reader) typeColumn(c *Column, from cells, told sort, t tally, file convention) (notes []string) {
	s, note := told, ""
	if told == blank || told == date {
		s, note = r.chooseSort(c.Name, from, t, file)
	}
	notes = append(notes, note)
	switch s {
	case word:
		from.spellNumbers()
		from.spellTimes()
		r.blankCodes(from)
		c.Texts = labels(from.fields, told == word || r.format != textFile)
		if told == blank && note == "" {
			notes = append(notes, doubtLabels(c, t))
		}
		return notes
	case date:
		notes = append(notes, r.convertDates(c, from, t))
	default:
		notes = append(notes, r.convertNumbers(c, from, t, file))
		if told == blank && t.usualUnit() == spelling.Clock {
			notes = append(notes, "holds times of day or durations, which were read as days: 06:00 is 0.25; "+
				"gp.JoinTime or --join-time adds them to a column of dates")
		}
	}
	r.blankCodes(cells{numbers: c.Numbers, micros: c.Micros})
	if !r.KeepNines {
		notes = append(notes, blankNines(c)...)
	}
	if c.Numbers != nil && c.Texts == nil && told != number {
		notes = append(notes, r.convertDateNumbers(c, told == date))
	}
	return notes
}

// chooseSort decides what a column holds, and may return a note on that.
func (r *reader) chooseSort(name string, c cells, t tally, file convention) (s sort, note string) {
	s = t.sort()
	onlyStrings := r.format != textFile && c.numbers == nil && c.micros == nil
	asNumber := fmt.Sprintf("gp.AsNumber(%[1]q) or --number %[1]q reads them as numbers", phrase.Short(name))
	switch {
	case s != number:
		return s, ""
	case t.long > 0 && t.fractions == 0 && !hasWord(name, "time", "timestamp", "t", "ts", "ns", "epoch", "date"):
		return word, "holds whole numbers with more digits than a float64 keeps, so they were read as labels; " + asNumber
	case !onlyStrings || c.fields == nil:
		return number, ""
	case t.numbers+t.measurements == 0:
		return word, ""
	}
	// Exporters of xlsx and JSON often quote their numbers. But whole numbers that
	// are quoted where others are not, or that stand among words, are codes.
	quoted := t.fractions+t.measurements > 0 || !file.storesNumbers && t.words == 0
	if r.format == parquetFile || !quoted || spelledAsCodes(c.fields) {
		return word, "holds numbers that are stored as text, so they were read as labels; " + asNumber
	}
	return number, ""
}

// spelledAsCodes reports whether numbers would lose something: the zeros of 007, or 1.10 beside 1.1.
func spelledAsCodes(fields []string) bool {
	spellings := map[float64]string{}
	for _, f := range fields {
		v, mark, ok := spelling.Plain(f)
		if !ok {
			continue
		}
		if earlier, seen := spellings[v]; seen && earlier != f || mark == 0 && len(f) > 1 && f[0] == '0' {
			return true
		}
		if len(spellings) < manyDistinct {
			spellings[v] = f
		}
	}
	return false
}

func (r *reader) count(c cells) tally {
	var t tally
	numbers, words, measurements := map[string]bool{}, map[string]bool{}, map[string]bool{}
	add := func(set map[string]bool, f string) {
		if len(set) < manyDistinct {
			set[f] = true
		}
	}
	if c.fields == nil && c.micros == nil {
		if slices.ContainsFunc(c.numbers, func(v float64) bool { return !math.IsNaN(v) }) {
			t.stored = len(c.numbers)
		}
		return t
	}
	for _, v := range c.numbers {
		if math.IsNaN(v) {
			continue
		}
		t.stored++
		if v != math.Trunc(v) {
			t.fractions++
		}
		add(numbers, strconv.FormatFloat(v, 'g', -1, 64))
	}
	t.numbers = t.stored
	for _, at := range c.micros {
		if at != NoTime {
			t.dates++
		}
	}
	for i, f := range c.fields {
		if r.meter.stopsAt("kinds of column", i, len(c.fields)) {
			break
		}
		if words[f] {
			t.words++
		} else if spelling.IsMissing(f) || t.dates > t.numbers && t.countDate(c.fields, i) { // the likelier sort first
			continue
		} else if n, ok := parseNumber(f); ok {
			t.numbers++
			t.addNumber(f, n)
			add(numbers, f)
		} else if t.countDate(c.fields, i) {
			continue
		} else if spelling.IsMeasurement(f) {
			t.measurements++
			add(measurements, f)
		} else if !spelling.IsPlaceholder(f) && !spelling.IsFormulaError(f) {
			t.words++
			add(words, f)
		}
	}
	t.distinctNumbers = len(numbers)
	t.distinctWords = len(words)
	t.distinctMeasurements = len(measurements)
	return t
}

// countDate counts field i if it is a date.
func (t *tally) countDate(fields []string, i int) bool {
	d, ok := spelling.ParseDate(fields[i])
	if !ok {
		return false
	}
	t.dates++
	t.addDate(d)
	if d.Open || d.ShortYear {
		return true
	}
	if t.settled == nil {
		t.settled = slices.Repeat([]int64{NoTime}, len(fields))
	}
	if micros, ok := d.In(spelling.YearFirst); ok {
		t.settled[i] = micros
	}
	return true
}

// labels turns fields into text, in place. NA and its like are missing
// unless they are to be kept. Equal labels share their memory.
func labels(fields []string, keepNA bool) []string {
	const mostShared = 10_000
	known := map[string]string{}
	for i, f := range fields {
		label, ok := known[f]
		if !ok && (keepNA || !spelling.IsMissing(f)) {
			label = spelling.Label(f)
			if len(known) < mostShared {
				known[f] = label
			}
		}
		fields[i] = label
	}
	return fields
}

// doubtLabels returns a note if a column of labels looks like a mistake.
func doubtLabels(c *Column, t tally) string {
	confirm := fmt.Sprintf("gp.AsText(%[1]q) or --text %[1]q says that this is meant", phrase.Short(c.Name))
	if t.numbers > 0 {
		return fmt.Sprintf("was read as labels, with %s among them; %s", phrase.Count(t.numbers, "number"), confirm)
	}
	if t.distinctWords == manyDistinct {
		return ""
	}
	seen, spellings := map[string]bool{"": true}, map[string]string{}
	for _, label := range c.Texts {
		if seen[label] {
			continue
		}
		key := near.Fold(strings.TrimRight(label, "."))
		if other, ok := spellings[key]; ok && len(key) > 2 { // Aa and AA are genotypes
			return fmt.Sprintf("has both %s and %s, which count as two labels; %s", phrase.Quote(other), phrase.Quote(label), confirm)
		}
		seen[label], spellings[key] = true, label
	}
	return ""
}
