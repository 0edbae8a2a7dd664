package grammar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/internal/days"
)

// distance writes a length along a column: in a unit of time if the column has
// dates or is named after one, and else with the column's name.
func (g *Grammar) distance(column int, v float64, digits int) string {
	in, unit := g.Inputs[column], ""
	if in.Sphere {
		return rounded(v, digits) + " km"
	}
	if in.Time {
		v, unit = inTimeUnit(v)
	} else {
		unit = unitInName(in.Name)
	}
	switch {
	case unit == "":
		return rounded(v, digits) + " in " + in.Name
	case in.Time && slices.ContainsFunc(replaced(g.Inputs, column), func(other Input) bool { return other.Time }):
		unit += " of " + in.Name
	}
	return rounded(v, digits) + " " + unit
}

func inTimeUnit(days float64) (float64, string) {
	switch hours := 24 * days; {
	case days >= 300:
		return days / 365.25, "years"
	case hours >= 48:
		return days, "days"
	case hours >= 2:
		return hours, "hours"
	case 60*hours >= 2:
		return 60 * hours, "minutes"
	default:
		return 3600 * hours, "seconds"
	}
}

func unitInName(name string) string {
	unit := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s") + "s"
	if slices.Contains([]string{"years", "quarters", "months", "weeks", "days", "hours", "minutes", "seconds"}, unit) {
		return unit
	}
	return ""
}

// place writes a value of the column, to about a thousandth of its span.
func (in Input) place(v float64) string {
	if !in.Time {
		digits := 3 + max(0, math.Ceil(math.Log10(math.Abs(v)/in.span())))
		return in.Name + " = " + rounded(v, int(min(digits, 17)))
	}
	layout := time.DateOnly
	t := days.Time(v)
	switch {
	case in.span() < 0.01:
		return t.Format(time.DateTime + ".000")
	case in.span() < 1:
		layout = time.DateTime
	case in.span() < 100:
		layout = "2006-01-02 15:04"
	}
	return t.Round(time.Second).Format(layout)
}

// rounded writes v to so many significant digits, zeros among them, as in 1.00 and 140.
func rounded(v float64, digits int) string {
	scientific := strconv.FormatFloat(v, 'e', digits-1, 64)
	mantissa, power, _ := strings.Cut(scientific, "e")
	exponent, _ := strconv.Atoi(power)
	if exponent < -4 || exponent > max(5, digits+1) {
		return mantissa + "e" + strconv.Itoa(exponent)
	}
	v, _ = strconv.ParseFloat(scientific, 64)
	return strconv.FormatFloat(v, 'f', max(0, digits-1-exponent), 64)
}
