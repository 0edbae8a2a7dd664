package forecast

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Season is one term of that name.
type Season struct {
	Period    float64
	Harmonics int
	// Passing marks a second pattern of the shortest period, which lasts only a few cycles, as the weather's does.
	Passing bool
}

// MaxSeasons is the most that a user may give.
const MaxSeasons = 4

// periods returns those of the seasons, the shortest first.
func (r Request) periods(c calendar.Calendar) ([]float64, error) {
	switch {
	case r.Aperiodic:
		return nil, nil
	case r.Periods == nil:
		return c.Seasons(r.Times(), r.Rows.Y), nil
	}
	var periods []float64
	for _, length := range r.Periods {
		period, err := c.Time(length)
		if err != nil {
			return nil, fmt.Errorf("a season of %w", err)
		}
		if period < 1.9*c.Step {
			return nil, fmt.Errorf("a season of %s is under two steps, as the series has %s; a bare number counts steps", c.Text(period), c)
		}
		periods = append(periods, period)
	}
	slices.Sort(periods)
	return slices.Compact(periods), nil
}

// seasonsOf gives each period its harmonics. The shortest may have any pattern, up to that of the weeks in a
// year. A longer one adds a smooth pattern or, if it holds only a few of the last, a shape for each of those.
func seasonsOf(periods []float64, c calendar.Calendar, times []float64) []Season {
	const fine, smooth, perInner, fewInner, passing = 26, 10, 6, 10, 4
	const passingSteps, passingCycles = 16, 20 // the least of each for a passing pattern to be told apart
	seasons := list.Make(len(periods), func(k int) Season {
		most := fine
		if k > 0 {
			most = smooth
			if inner := periods[k] / periods[k-1]; inner <= fewInner {
				most = max(smooth, int(perInner*inner+0.5))
			}
		}
		return Season{Period: periods[k], Harmonics: int(min(float64(most), math.Floor(periods[k]/c.Step/2+0.1)))}
	})
	if len(periods) > 0 && periods[0] >= passingSteps*c.Step && times[len(times)-1]-times[0] >= passingCycles*periods[0] {
		seasons = append(seasons, Season{Period: periods[0], Harmonics: passing, Passing: true})
	}
	return seasons
}

// lasting returns the periods of the seasons that are not passing.
func lasting(seasons []Season) []float64 {
	return list.Map(list.Filter(seasons, func(s Season) bool { return !s.Passing }), func(s Season) float64 { return s.Period })
}
