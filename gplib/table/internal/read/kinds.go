package read

import (
	"fmt"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// typeColumns settles the kind and values of each column, as r.Columns.
func (r *reader) typeColumns(g grid, names []string, forced []bool, cols []cells) {
	tallies := make([]tally, len(cols))
	inParallel(len(cols), func(j int) {
		if !forced[j] && r.ctx.Err() == nil {
			tallies[j] = count(cols[j].fields)
		}
	})
	// A column of numbers such as 1,234 takes its decimal mark from the others.
	proven := map[byte]bool{}
	for j, t := range tallies {
		if mark, _ := cols[j].marks.decimal(); mark != 0 {
			proven[mark] = true
		} else if t.sort() == number {
			// A workbook's real numbers, with their points, may outvote its texts.
			proven[t.provenMark()] = true
			proven[','] = proven[','] || g.typed && t.commas > 0
		}
	}
	file := convention{grid: g, point: proven['.'], comma: proven[',']}

	r.Columns = make([]Column, len(cols))
	notes := make([]string, len(cols))
	inParallel(len(cols), func(j int) {
		c, t, fields := &r.Columns[j], tallies[j], cols[j].fields
		c.Name = names[j]
		switch s := t.sort(); {
		case r.ctx.Err() != nil:
		case fields == nil:
			c.Numbers = cols[j].numbers
		case forced[j]:
			c.Texts = labels(fields, func(f string) bool { return f == "" })
		case s == date:
			notes[j] = r.convertDates(c, fields, t)
		case s == word:
			c.Texts = labels(fields, spelling.IsMissing)
			notes[j] = doubtLabels(c, t)
		default:
			notes[j] = r.convertNumbers(c, fields, t, file)
		}
		if c.Texts == nil && c.Numbers != nil {
			notes[j] += convertDateNumbers(c)
		}
	})
	for j, note := range notes {
		if note != "" {
			r.notef("column %s %s", phrase.Quote(names[j]), note)
		}
	}
}

// A tally counts what the fields of a column look like.
type tally struct {
	numbers, dates, words int
	measurements          int // words such as "<0.05"

	distinctNumbers, distinctWords, distinctMeasurements int // counted up to manyDistinct
	numberTally
	dateTally
}

const manyDistinct = 100

func count(fields []string) tally {
	var t tally
	numbers, words, measurements := map[string]bool{}, map[string]bool{}, map[string]bool{}
	add := func(set map[string]bool, f string) {
		if len(set) < manyDistinct {
			set[f] = true
		}
	}
	for _, f := range fields {
		if words[f] {
			t.words++
		} else if spelling.IsMissing(f) || t.dates > t.numbers && t.countDate(f) { // the likelier sort first
			continue
		} else if n, ok := spelling.ParseNumber(f); ok {
			t.numbers++
			t.addNumber(f, n)
			add(numbers, f)
		} else if t.countDate(f) {
			continue
		} else if spelling.IsMeasurement(f) {
			t.measurements++
			add(measurements, f)
		} else if !spelling.IsPlaceholder(f) && !spelling.IsFormulaError(f) {
			t.words++
			add(words, f)
		}
	}
	t.distinctNumbers, t.distinctWords, t.distinctMeasurements = len(numbers), len(words), len(measurements)
	return t
}

func (t *tally) countDate(field string) bool {
	d, ok := spelling.ParseDate(field)
	if ok {
		t.dates++
		t.addDate(d)
	}
	return ok
}

// sort decides what the column holds. In doubt it chooses numbers: labels
// taken for numbers give an error, but numbers taken for labels would turn a
// regression into a classification without a word.
func (t tally) sort() sort {
	if t.dates > t.numbers && t.dates >= t.words {
		return date
	}
	// Labels repeat; measurements seldom do.
	numeric, distinct := t.numbers, t.distinctNumbers
	if t.numbers > 0 || 2*t.distinctMeasurements > min(t.measurements, 40) {
		numeric, distinct = numeric+t.measurements, distinct+t.distinctMeasurements
	}
	switch {
	case t.words+t.measurements+t.dates == 0:
		return number
	case numeric == 0:
		return word
	case numeric >= t.words, distinct > t.distinctWords, t.fractions > 0 && distinct == t.distinctWords && distinct < manyDistinct:
		return number
	}
	return word
}

// labels turns fields into text, in place. Equal labels share their memory.
func labels(fields []string, missing func(string) bool) []string {
	const mostShared = 10_000
	known := map[string]string{}
	for i, f := range fields {
		label, ok := known[f]
		if !ok && !missing(f) {
			if label = spelling.Label(f); len(known) < mostShared {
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
		key := lookup.Fold(strings.TrimRight(label, "."))
		if other, ok := spellings[key]; ok && len(key) > 2 { // Aa and AA are genotypes
			return fmt.Sprintf("has both %s and %s, which count as two labels; %s", phrase.Quote(other), phrase.Quote(label), confirm)
		}
		seen[label], spellings[key] = true, label
	}
	return ""
}

// leaveUnread keeps row i of n as it was written.
func (c *Column) leaveUnread(i, n int, field string) {
	if c.Texts == nil {
		c.Texts = make([]string, n)
	}
	c.Texts[i] = strings.Clone(field)
}

// strayMend says what to do about a cell that is not like the rest of its column.
func strayMend(name string) string {
	return fmt.Sprintf("correct it or leave the cell empty to skip the row (for a column of labels, use gp.AsText(%[1]q) or --text %[1]q)", phrase.Short(name))
}
