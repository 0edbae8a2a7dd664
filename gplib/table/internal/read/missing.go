package read

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// hasCode reports whether a row holds a code which the user has named, as only a row of data does.
func (o Options) hasCode(fields []string) bool {
	return slices.ContainsFunc(fields, func(f string) bool { return slices.Contains(o.Missing, f) })
}

// blankCodes empties the cells that hold a code which the user has named.
func (r *reader) blankCodes(c cells) {
	for _, code := range r.Missing {
		replace(c.fields, code, "")
		if v, mark, ok := spelling.Plain(code); ok && mark != ',' {
			replace(c.numbers, v, math.NaN())
			if r.format == parquetFile && v != math.Trunc(v) {
				replace(c.numbers, float64(float32(v)), math.NaN())
			}
		} else if at, err := Time(code, r.Options); err == nil {
			replace(c.micros, at.UnixMicro(), NoTime)
		}
	}
}

// replace changes each old among the values, and counts them.
func replace[T comparable](values []T, old, with T) int {
	n := 0
	for i, v := range values {
		if v == old {
			values[i] = with
			n++
		}
	}
	return n
}

// nines holds the spelling of each code of nines, such as 99, −99.99 and 9999.9,
// under its value, and under the value that a float32 gives it.
var nines = sync.OnceValue(func() map[float64]string {
	const mostDigits, singleDigits = 15, 7
	codes := map[float64]string{}
	for whole := 1; whole <= mostDigits; whole++ {
		for decimals := 0; whole+decimals <= mostDigits; decimals++ {
			digits := strings.TrimSuffix(strings.Repeat("9", whole)+"."+strings.Repeat("9", decimals), ".")
			for _, code := range []string{digits, "-" + digits} {
				v, _ := strconv.ParseFloat(code, 64)
				if -9.99 < v && v < 99 {
					continue
				}
				codes[v] = code
				if whole+decimals <= singleDigits {
					codes[float64(float32(v))] = code
				}
			}
		}
	}
	return codes
})

// An extent is the range of some numbers.
type extent struct {
	lo, hi float64
	n      int
}

func (e *extent) add(v float64) {
	if v < e.lo || e.n == 0 {
		e.lo = v
	}
	if v > e.hi || e.n == 0 {
		e.hi = v
	}
	e.n++
}

// excludes reports whether a code of nines lies far outside the extent.
// Measurements often have a long tail away from 0, so most is asked of a code there.
func (e extent) excludes(code float64) bool {
	switch {
	case code > 0:
		return e.n >= 4 && code > 2.5*e.hi && code-e.hi > e.hi-e.lo
	case e.hi < 0:
		return e.n >= 3 && code < 2.5*e.lo
	case e.lo >= 0 && e.n >= 10: // amounts have no negative values, however wide their range
		return true
	}
	return e.n >= 3 && code < 2*e.lo && e.lo-code > (e.hi-e.lo)/2
}

// blankNines takes a code of nines that lies far outside the rest of its column
// for a missing value, and returns a note on each such code.
func blankNines(c *Column) (notes []string) {
	codes := nines()
	var all extent
	for _, v := range c.Numbers {
		if !math.IsNaN(v) {
			all.add(v)
		}
	}
	if codes[all.lo] == "" && codes[all.hi] == "" {
		return nil
	}
	var rest extent
	var found []float64
	for _, v := range c.Numbers {
		switch {
		case math.IsNaN(v):
		case codes[v] == "":
			rest.add(v)
		case !slices.Contains(found, v):
			found = append(found, v)
		}
	}
	// From the inside outwards: a 99 that is data makes room for a 99.9.
	slices.SortFunc(found, func(a, b float64) int { return int(math.Copysign(1, math.Abs(a)-math.Abs(b))) })
	for _, code := range found {
		if !rest.excludes(code) || code > 0 && (namesRows(c.Name) || arePrices(c.Numbers)) {
			rest.add(code)
			continue
		}
		n := replace(c.Numbers, code, math.NaN())
		notes = append(notes, fmt.Sprintf(`has %s in %s, far from its other values, which was read as missing; `+
			`gp.Missing("none") or --missing none keeps it`, codes[code], phrase.Count(n, "row")))
	}
	return notes
}

// namesRows reports whether a column's name says that it holds ids, which may be any positive number.
func namesRows(name string) bool {
	return hasWord(name, "id", "ids") || strings.HasSuffix(name, "ID") || strings.HasSuffix(name, "Id") ||
		name == "index" || isIndexName(name)
}

// arePrices reports whether most other values end in 9 as well, as 19.99 and 249 do.
func arePrices(values []float64) bool {
	const enough = 100
	others, prices := 0, 0
	for _, v := range values {
		if others == enough {
			break
		}
		if math.IsNaN(v) || nines()[v] != "" {
			continue
		}
		others++
		if strings.HasSuffix(strconv.FormatFloat(v, 'f', -1, 32), "9") {
			prices++
		}
	}
	return 2*prices > others
}
