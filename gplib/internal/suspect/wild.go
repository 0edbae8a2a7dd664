// Package suspect finds likely slips in a model's data and in its string, and words the warnings.
package suspect

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// mostColumns is how many columns are named for one kind of slip.
const mostColumns = 3

// WildValues warns of the columns that hold a value far from all the rest.
// Those for which skip is true, such as the ids of groups, are left alone; it may be nil.
func WildValues(columns []cov.Column, x cov.Points, skip func(column int) bool) []string {
	var warnings []string
	unnamed := 0
	for j, column := range columns {
		if column.Levels != nil || skip != nil && skip(j) {
			continue
		}
		found := describeWild(column, x[j], axis.ForInputs(len(x[j])))
		switch {
		case found == "":
		case len(warnings) < mostColumns:
			warnings = append(warnings, found+"; if that is a slip or a code for a missing value, correct it or leave it out")
		default:
			unnamed++
		}
	}
	if unnamed > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more of the columns hold such values", unnamed))
	}
	return warnings
}

// WildOutput warns of values of y that are far from all the rest. Under Gaussian
// noise they inflate it for every row.
func WildOutput(name string, y []float64) []string {
	found := describeWild(cov.Column{Name: name}, y, axis.ForOutputs(len(y)))
	if found == "" {
		return nil
	}
	return []string{found + `, and dominates the fit; correct it, or try gp.Likelihood("student")`}
}

// describeWild names the farthest wild value of a column, or returns "".
func describeWild(column cov.Column, values []float64, rule axis.Rule) string {
	wild, lo, hi := axis.Wild(values, rule)
	if len(wild) == 0 {
		return ""
	}
	farthest := wild[len(wild)-1]
	if lo-wild[0] > farthest-hi {
		farthest = wild[0]
	}
	others := "every other row"
	if len(wild) > 1 {
		others = fmt.Sprintf("all but %d of the other rows", len(wild)-1)
	}
	// Enough digits to tell the ends of the range apart.
	digits := 3 + max(0, int(math.Log10(max(-lo, hi)/(hi-lo))))
	return fmt.Sprintf("%s = %s lies far from %s (%s to %s)",
		column.Name, valueText(column, farthest, -1), others, valueText(column, lo, digits), valueText(column, hi, digits))
}

// valueText writes a value to so many significant digits, or exactly for −1.
func valueText(column cov.Column, v float64, digits int) string {
	if column.Time && cov.InCalendar(v) {
		return dsl.Literal{Kind: dsl.Date, Number: v}.String()
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return dsl.Literal{Number: rounded}.String()
}
