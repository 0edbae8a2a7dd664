package read

import (
	"fmt"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A tally counts what the cells of a column look like.
type tally struct {
	numbers, dates, words int
	measurements          int // words such as "<0.05"
	stored                int // numbers that the file stores as such

	distinctNumbers, distinctWords, distinctMeasurements int // counted up to manyDistinct
	numberTally
	dateTally
}

const manyDistinct = 100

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

// leaveUnread keeps row i of n as it was written.
func (c *Column) leaveUnread(i, n int, field string) {
	if c.Texts == nil {
		c.Texts = make([]string, n)
	}
	c.Texts[i] = strings.Clone(field)
}

// strayMend says what to do about a cell that is not like the rest of its column.
func strayMend(name, cell string) string {
	return fmt.Sprintf("correct it, or if it means no value, use gp.Missing(%[1]s) or --missing %[1]s "+
		"(for a column of labels, use gp.AsText(%[2]s) or --text %[2]s)", phrase.Quote(cell), phrase.Quote(name))
}
