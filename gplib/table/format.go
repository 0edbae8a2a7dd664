package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// spellNumber gives the fewest digits that read back as v. A number as long as an id gets no exponent.
func spellNumber(v float64) string {
	if a := math.Abs(v); a == 0 || 1e-5 <= a && a < 1e21 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'e', -1, 64), "+") // of +Inf
}

// timeSpeller returns a function that writes some of the column's times alike, in its zone.
func (c *Column) timeSpeller(micros []int64) func(int64) string {
	layout, location := timeLayout(micros), c.Zone()
	if c.zone != "" && layout == time.DateOnly {
		layout = time.DateTime
	}
	if c.zone != "" {
		layout += "-07:00"
	}
	return func(t int64) string { return time.UnixMicro(t).In(location).Format(layout) }
}

// timeLayout returns the shortest ISO 8601 layout that keeps all the times whole.
func timeLayout(micros []int64) string {
	steps := []struct {
		micros int64
		layout string
	}{
		{microsPerDay, time.DateOnly},
		{1e6, time.DateTime},
		{1e3, time.DateTime + ".000"},
		{1, time.DateTime + ".000000"},
	}
	for _, t := range micros {
		for t != noTime && t%steps[0].micros != 0 {
			steps = steps[1:]
		}
	}
	return steps[0].layout
}

// shownDigits is how many significant digits a column's largest value gets.
const shownDigits = 5

// numberFormat returns a function that rounds the values, which are shown in
// one column, to a common number of decimals. A value too small or too large
// for that is given with an exponent.
func numberFormat(values []float64) func(float64) string {
	const tiny, huge = 1e-4, 1e15
	var plain []float64
	for _, v := range values {
		if a := math.Abs(v); tiny <= a && a < huge {
			plain = append(plain, v)
		}
	}
	decimals := columnDecimals(plain)
	return func(v float64) string {
		fixed := strconv.FormatFloat(v, 'f', decimals, 64)
		switch a := math.Abs(v); {
		case a == 0:
			return strings.TrimPrefix(fixed, "-")
		case math.IsInf(v, 0):
			return spellNumber(v)
		case a < tiny || a >= huge:
			return withExponent(v)
		case a < math.Pow10(1-decimals) && exactDecimals(v) > decimals:
			return withExponent(v) // a lone digit would be left
		}
		return fixed
	}
}

func withExponent(v float64) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 3, 64), "e")
	return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + "e" + exponent
}

// columnDecimals chooses the decimals for finite values that are not zero.
func columnDecimals(values []float64) int {
	if len(values) == 0 {
		return 0
	}
	least, most, exact := math.Inf(1), 0.0, 0
	var gaps []float64
	for i, v := range values {
		least, most = min(least, math.Abs(v)), max(most, math.Abs(v))
		exact = max(exact, exactDecimals(v))
		if i > 0 && v != values[i-1] {
			gaps = append(gaps, math.Abs(v-values[i-1]))
		}
	}
	decimals := max(decimalsFor(most, shownDigits), 0)
	decimals = max(decimals, min(decimalsFor(least, 3), decimals+2))

	// Years, Unix times and map coordinates differ only in their late digits.
	// Gaps finer than those are rounding error in a column that is constant.
	if len(gaps) > 0 {
		slices.Sort(gaps)
		needed := decimalsFor(gaps[len(gaps)/2], 1)
		if needed <= decimalsFor(most, 7) || most >= 10 && needed <= 6 {
			decimals = max(decimals, needed)
		}
	}
	return min(decimals, exact)
}

// decimalsFor returns the decimals that give v > 0 so many significant digits.
func decimalsFor(v float64, digits int) int {
	return digits - 1 - int(math.Floor(math.Log10(v)+1e-4))
}

// exactDecimals returns the decimals that v has, rounding error aside.
func exactDecimals(v float64) int {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
	_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
	return len(fraction)
}
