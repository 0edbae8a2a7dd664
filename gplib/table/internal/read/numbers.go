package read

import (
	"fmt"
	"math"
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
	units          map[rune]int
}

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
	if n.Point != n.Comma {
		t.fractions++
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

// usualUnit returns the commonest unit, or 0 if that is a percent sign that most numbers lack.
func (t tally) usualUnit() (unit rune) {
	for u, n := range t.units {
		if n > t.units[unit] || n == t.units[unit] && u < unit {
			unit = u
		}
	}
	if unit == '%' && 2*t.units[unit] < t.numbers {
		return 0
	}
	return unit
}

// A convention is what the rest of a file says about its decimal mark.
type convention struct {
	grid
	point, comma bool // some column proves that mark
}

// settle chooses the mark for a column that does not prove one. It returns 0
// if the user must, and says whether the choice is only the likelier one.
func (f convention) settle(t numberTally) (mark byte, guess bool) {
	hasComma := strings.ContainsAny(t.open, ",，")
	switch {
	case t.open == "":
		return '.', false
	case f.typed && !hasComma && !f.comma:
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

// convertNumbers fills c from its fields, and may return a note on it.
func (r *reader) convertNumbers(c *Column, fields []string, t tally, file convention) (note string) {
	mark, told := r.Decimal, r.Decimal != 0
	if !told {
		mark = t.provenMark()
	}
	if mark == 0 {
		var guess bool
		if mark, guess = file.settle(t.numberTally); guess {
			n, _ := spelling.ParseNumber(t.open)
			note = fmt.Sprintf("has %s, which was read as %v; if that is wrong, %s", phrase.Quote(t.open), n.Under(mark), decimalHint)
		}
	}
	unit, name := t.usualUnit(), c.Name
	// A workbook's or JSON's own numbers have a point, whatever its texts have.
	// But beside texts with decimal commas, 1.234 may be such a text itself.
	exempt := file.typed && (t.open == "" || t.commas == 0 && (t.points > 0 || !file.comma))
	read := func(field string) (v float64, fault string) {
		if v, m, ok := spelling.Plain(field); ok && unit != '%' && (m == 0 || m == mark || m == '.' && exempt) {
			return v, ""
		}
		n, ok := spelling.ParseNumber(field)
		switch v = n.Under(mark); {
		case !ok:
			return 0, "is not a number"
		case mark == 0 && n.Point != n.Comma:
			return 0, fmt.Sprintf("could be %v or %v", n.Point, n.Comma)
		case math.IsNaN(v):
			return 0, fmt.Sprintf("is not a number where the decimal mark is %q", string(mark))
		case n.Unit != unit && v != 0 && (n.Unit != 0 || unit == '%'):
			return 0, "is not in the same unit as the rest of its column"
		}
		return v, ""
	}
	c.Numbers = make([]float64, len(fields))
	for i, f := range fields {
		v, fault := read(f)
		if c.Numbers[i] = v; fault != "" {
			if c.Numbers[i] = math.NaN(); !spelling.IsPlaceholder(f) {
				c.leaveUnread(i, len(fields), f)
			}
		}
	}
	c.Fault = func(cell string) string {
		_, fault := read(cell)
		if _, isNumber := spelling.ParseNumber(cell); !isNumber {
			return fault + "; " + strayMend(name)
		}
		if mark == 0 {
			return fault + "; " + decimalHint
		}
		return fault + "; write the whole column one way"
	}
	return note
}
