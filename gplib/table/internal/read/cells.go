package read

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/internal/days"
)

// cells are one column of a file before its kind is settled. Each row has its
// value in at most one of the lists, and a list that no row uses may be nil.
type cells struct {
	numbers []float64 // NaN where a row has none
	micros  []int64   // NoTime where a row has none
	fields  []string  // text, and whole numbers that are too long for a float64
	zone    days.Zone // of micros
	marks   marks     // of numbers parsed from text
}

func (c cells) len() int { return max(len(c.numbers), len(c.micros), len(c.fields)) }

// rows returns the rows from ≤ i < to.
func (c cells) rows(from, to int) cells {
	return cells{numbers: part(c.numbers, from, to), micros: part(c.micros, from, to), fields: part(c.fields, from, to), zone: c.zone}
}

func part[T any](values []T, from, to int) []T {
	if values == nil {
		return nil
	}
	return values[from:to]
}

// spellNumbers moves the numbers to the fields.
func (c *cells) spellNumbers() {
	for i, v := range c.numbers {
		if !math.IsNaN(v) {
			c.setField(i, len(c.numbers), strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	if c.fields == nil {
		c.fields = make([]string, c.len())
	}
	c.numbers = nil
}

// spellTimes moves the times to the fields.
func (c *cells) spellTimes() {
	for i, t := range c.micros {
		if t != NoTime {
			c.setField(i, len(c.micros), spellTime(t))
		}
	}
	if c.fields == nil {
		c.fields = make([]string, c.len())
	}
	c.micros = nil
}

func spellTime(micros int64) string {
	return strings.TrimSuffix(time.UnixMicro(micros).UTC().Format(time.DateTime+".999999"), " 00:00:00")
}

// roundLong moves the whole numbers that are too long for a float64 in among the others.
func (c *cells) roundLong() {
	for i, digits := range c.fields {
		if digits != "" {
			c.numbers[i], _ = strconv.ParseFloat(digits, 64)
		}
	}
	c.fields = nil
}

// marks is the set of things seen among plain numbers.
type marks uint8

func (c *cells) setField(i, n int, text string) {
	if c.fields == nil {
		c.fields = make([]string, n)
	}
	c.fields[i] = text
}
