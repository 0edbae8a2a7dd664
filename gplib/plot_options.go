package gplib

import (
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/input"
)

// Hold makes Plot, Predict or Sample keep an input at a value: a number, a level or a date.
// It may be given for several. The inputs that are neither held nor drawn along take their
// median or their commonest level, and their random effects are left out.
func Hold(input string, value any) Option {
	return set("Hold", nil, func(s *settings) {
		s.Held = append(s.Held, chart.Choice{Column: input, Values: []any{value}})
	}).adding()
}

// Average makes Plot average the function over the rows' values of the inputs that
// are neither held nor drawn along: a partial dependence. Under a link or a transform,
// the average is taken on the scale of the function.
func Average() Option { return set("Average", nil, func(s *settings) { s.Average = true }) }

// Panels makes Plot draw a panel for each level of an input, or for up to 100 that
// are listed. Of more than 30 levels it draws twelve, from the lowest y to the highest.
func Panels(input string, levels ...any) Option {
	c := chart.Choice{Column: input, Values: levels}
	return set("Panels", c, func(s *settings) { s.Panels = &c })
}

// Phase makes Plot fold y at each of the model's cycles, with all other terms taken
// away and the residuals below. It may be given a period, such as 0.37 or "1y", and
// then the place where the phase is 0. A period within 2% of one of the model's means that one.
func Phase(periodAndOrigin ...any) Option {
	return listOption("Phase", periodAndOrigin, func(s *settings, periodAndOrigin []any) (err error) {
		s.Phase = &chart.Phase{Origin: math.NaN()}
		if len(periodAndOrigin) > 2 {
			return fmt.Errorf("gp.Phase takes a period and an origin, not %d values", len(periodAndOrigin))
		}
		if len(periodAndOrigin) > 0 {
			s.Phase.Period, s.Phase.Dated, err = input.Span(periodAndOrigin[0], "gp.Phase")
		}
		if err == nil && len(periodAndOrigin) > 1 {
			s.Phase.Origin, err = input.Place(periodAndOrigin[1], "gp.Phase")
		}
		return err
	})
}
