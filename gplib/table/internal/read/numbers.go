package read

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A numberTally gathers the evidence for a column's decimal mark and unit.
type numberTally struct {
	points, commas int    // numbers that can be read with that mark only
	open           string // the first that has a value under each, such as 1,234
	hundreds       int    // whole numbers of three digits, which would suit 1.234 as thousands
	fractions      int
	long           int // whole numbers that a float64 would round
	units          map[rune]int
}

// parseNumber reads a number, a time of day or a duration. Finding the layout
// counts the last two as words, since they may name columns.
func parseNumber(field string) (spelling.Number, bool) {
	if n, ok := spelling.ParseNumber(field); ok {
		return n, true
	}
	days, ok := spelling.ParseDuration(field)
	return spelling.Number{Point: days, Comma: days, Unit: spelling.Clock}, ok
}

func isClock(field string) bool {
	_, ok := spelling.ParseDuration(field)
	return ok
}

// scales reports whether a unit changes the value, so that numbers cannot go without it.
func scales(unit rune) bool { return unit == '%' || unit == spelling.Clock }

func (t *numberTally) addNumber(field string, n spelling.Number) {
	switch {
	case math.IsNaN(n.Comma):
		t.points++
	case math.IsNaN(n.Point):
		t.commas++
	case n.Point != n.Comma && t.open == "":
		t.open = field
	case n.Point == n.Comma && 100 <= math.Abs(n.Point) && math.Abs(n.Point) < 1000:
		t.hundreds++
	}
	if n.Point != n.Comma || n.Unit == spelling.Clock {
		t.fractions++
	}
	if spelling.LosesDigits(field) {
		t.long++
	}
	if n.Unit != 0 {
		if t.units == nil {
			t.units = map[rune]int{}
		}
		t.units[n.Unit]++
	}
}

func (t numberTally) provenMark() byte {
	switch {
	case t.commas > t.points:
		return ','
	case t.points > 0:
		return '.'
	}
	return 0
}

// usualUnit returns the commonest unit, or 0 if that scales the value and most numbers lack it.
func (t tally) usualUnit() (unit rune) {
	for u, n := range t.units {
		if n > t.units[unit] || n == t.units[unit] && u < unit {
			unit = u
		}
	}
	if scales(unit) && 2*t.units[unit] < t.numbers {
		return 0
	}
	return unit
}

// A convention is what the rest of a file says about its decimal mark.
type convention struct {
	sep           byte
	point, comma  bool // some column proves that mark
	storesNumbers bool // some cell is a number by its type
}

// settle chooses the mark for a column that does not prove one. It returns 0
// if the user must, and says whether the choice is only the likelier one.
func (f convention) settle(t numberTally) (mark byte, guess bool) {
	hasComma := strings.ContainsAny(t.open, ",，")
	switch {
	case t.open == "":
		return '.', false
	case f.point && !f.comma:
		return '.', false
	case f.comma && !f.point && (hasComma || f.sep != ','):
		return ',', false
	case f.comma:
		return 0, false
	case hasComma && f.sep == ',':
		return '.', true
	case hasComma && f.sep == ';':
		return ',', true
	case hasComma, f.sep == ';', f.sep != ',' && t.hundreds > 0:
		return 0, false
	}
	return '.', false
}

const decimalHint = `name the decimal mark with gp.Decimal(".") or gp.Decimal(","), or with --decimal`

// convertNumbers fills c from its cells, and may return a note on it.
func (r *reader) convertNumbers(c *Column, from cells, t tally, file convention) (note string) {
	c.Numbers = from.numbers
	if from.fields == nil && from.micros == nil {
		return ""
	}
	from.spellTimes()
	mark, told := r.Decimal, r.Decimal != 0
	if !told {
		mark = t.provenMark()
	}
	if mark == 0 {
		var guess bool
		mark, guess = file.settle(t.numberTally)
		if guess {
			n, _ := spelling.ParseNumber(t.open)
			note = fmt.Sprintf("has %s, which was read as %v; if that is wrong, %s", phrase.Quote(t.open), n.Under(mark), decimalHint)
		}
	}
	unit, name := t.usualUnit(), c.Name
	read := func(field string) (v float64, fault string) {
		if v, m, ok := spelling.Plain(field); ok && !scales(unit) && (m == 0 || m == mark) {
			return v, ""
		}
		n, ok := parseNumber(field)
		v = n.Under(mark)
		switch {
		case !ok:
			return 0, "is not a number"
		case mark == 0 && n.Point != n.Comma:
			return 0, fmt.Sprintf("could be %v or %v", n.Point, n.Comma)
		case math.IsNaN(v):
			return 0, fmt.Sprintf("is not a number where the decimal mark is %q", string(mark))
		case n.Unit != unit && v != 0 && (n.Unit != 0 || scales(unit)):
			return 0, "is not in the same unit as the rest of its column"
		}
		return v, ""
	}
	if c.Numbers == nil {
		c.Numbers = slices.Repeat([]float64{math.NaN()}, len(from.fields))
	}
	for i, f := range from.fields {
		if r.meter.stopsAt("numbers", i, len(from.fields)) {
			break
		}
		if f == "" {
			continue
		}
		if v, fault := read(f); fault == "" {
			c.Numbers[i] = v
		} else if !spelling.IsPlaceholder(f) {
			c.leaveUnread(i, len(from.fields), f)
		}
	}
	c.Fault = func(cell string) string {
		_, fault := read(cell)
		if _, isNumber := parseNumber(cell); !isNumber {
			return fault + "; " + strayMend(name, cell)
		}
		if mark == 0 {
			return fault + "; " + decimalHint
		}
		return fault + "; write the whole column one way"
	}
	return note
}
