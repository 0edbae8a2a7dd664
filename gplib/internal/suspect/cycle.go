package suspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// UnseenCycles warns of the periods that a string asks for and the spacing of x
// cannot show. A fit that is left to itself keeps clear of them.
func UnseenCycles(c *cov.Covariance, theta []float64, x cov.Points) []string {
	var warnings []string
	x = c.Derive(x)
	for i, p := range c.Params {
		if !p.Role.Cyclic() || p.Open() || p.Leader != i {
			continue
		}
		value := theta[i]
		if p.HasValue() {
			value = p.Value // from a start that cannot be seen, a fit ends anywhere
		}
		period := math.Pow(value, -p.Role.CycleSign())
		var axes []axis.Axis
		for _, j := range p.Columns() {
			axes = append(axes, axis.New(x[j]).Bulk())
		}
		if slices.ContainsFunc(axes, func(a axis.Axis) bool { return !a.InStep(period) && !a.Aliases(period) }) {
			continue
		}
		span := p
		span.Role = param.Period
		why := fmt.Sprintf("%s steps by %s", c.Input(p.Columns()[0]).Name, c.Literal(span, axes[0].Gap, 3))
		if axes[0].InStep(period) {
			why += ", and every row falls at the same point of it"
		} else {
			why += ", so it looks like a slower one"
		}
		warnings = append(warnings, fmt.Sprintf("%s (term %d) has a cycle of %s, which the data cannot show: %s; %s",
			p.Term, p.Term.Index, c.Literal(span, period, 4), why, cycleAdvice(c.Dated(p), axes[0].Gap)))
	}
	return warnings
}

// calendarCycles are those that users most often mean.
var calendarCycles = []dsl.Literal{
	{Kind: dsl.Duration, Number: 1, Unit: "y"},
	{Kind: dsl.Duration, Number: 7, Unit: "d"},
	{Kind: dsl.Duration, Number: 1, Unit: "d"},
}

func cycleAdvice(dated bool, gap float64) string {
	var offers []string
	for _, period := range calendarCycles {
		if dated && period.Float() >= 2*gap {
			offers = append(offers, "p="+period.String())
		}
	}
	if offers == nil {
		return "give a period of two steps or more, or leave it to be fitted"
	}
	return "on dates a bare number counts days, so try " + strings.Join(offers, " or ")
}
