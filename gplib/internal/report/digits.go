package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/table"
)

// A table gives a column five digits of its largest value. These columns serve
// where that would hide what matters.

// EachToFiveDigits shows values of very different sizes, from 0 up. One that has
// from five to twelve digits is written whole.
func EachToFiveDigits(name string, values []float64) *table.Column {
	return aligned(name, list.Map(values, func(v float64) string {
		if v >= 1e4 && v < 1e12 {
			return strconv.FormatFloat(v, 'f', 0, 64)
		}
		return strconv.FormatFloat(v, 'g', 5, 64)
	}))
}

// ToErrors shows each value as far as the third digit of its sd. Values whose sds
// are within a factor of 100 of the least get the same decimals.
func ToErrors(name string, values, sds []float64) *table.Column {
	place := func(v float64) int { return int(math.Floor(math.Log10(v))) }
	least := slices.Min(sds)
	return aligned(name, list.Make(len(values), func(i int) string {
		v, sd := values[i], sds[i]
		if sd < 100*least {
			sd = least
		}
		size := max(math.Abs(v), sd)
		last := max(place(sd)-2, place(size)-14) // the place of the last digit
		if size >= 1e15 || size < 1e-5 && last < -10 {
			return strconv.FormatFloat(v, 'e', place(size)-last, 64)
		}
		return strconv.FormatFloat(v, 'f', max(0, -last), 64)
	}))
}

// aligned pads numbers so that their decimal points are in line.
func aligned(name string, texts []string) *table.Column {
	whole := func(text string) int { return strings.IndexAny(text+".", ".e") }
	widest := slices.Max(list.Map(texts, whole))
	return table.Texts(name, list.Map(texts, func(text string) string { return strings.Repeat(" ", widest-whole(text)) + text }))
}

// BoxText writes a box for a summary, as in "x from 0 to 1".
func BoxText(columns []cov.Column, box design.Box) string {
	sides := list.Make(len(columns), func(j int) string {
		c := columns[j]
		if box.Width(j) == 0 {
			return c.Name + "=" + obs.ValueText(c, box.Lo[j])
		}
		return fmt.Sprintf("%s from %s to %s", c.Name, obs.ValueText(c, box.Lo[j]), obs.ValueText(c, box.Hi[j]))
	})
	return fmt.Sprintf("%.400s", strings.Join(sides, ", "))
}
