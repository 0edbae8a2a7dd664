package gplib

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
)

// forecastSettings are the options that only forecasts take.
type forecastSettings struct {
	horizon   calendar.Length
	periods   []calendar.Length
	aperiodic bool
}

// Horizon says how far ahead to forecast: a number of steps or, on dates, a span such as
// "6w", in s, min, h, d, w, mo, q or y. The default is two cycles of the shortest season,
// one if that has over 24 steps, or 10 steps; but no more than half the rows.
func Horizon(length any) Option {
	return newOption("Horizon", length, func(s *settings) (err error) {
		s.forecast.horizon, err = calendar.ParseLength(fmt.Sprint(length))
		if err != nil {
			return fmt.Errorf("the horizon %w", err)
		}
		return nil
	})
}

// Seasons gives the periods over which a series repeats, in place of those that its
// calendar has. Each is a number of steps or, on dates, a span such as "1w". With no
// period, or with "none", the series has no season.
func Seasons(periods ...any) Option {
	return listOption("Seasons", periods, func(s *settings, periods []any) error {
		if len(periods) > forecast.MaxSeasons {
			return fmt.Errorf("there are %d seasons, and the limit is %d", len(periods), forecast.MaxSeasons)
		}
		s.forecast.periods = nil
		for _, period := range periods {
			text := strings.ToLower(strings.TrimSpace(fmt.Sprint(period)))
			if len(periods) == 1 && (text == "none" || text == "0") {
				break
			}
			length, err := calendar.ParseLength(text)
			if err != nil {
				return fmt.Errorf("the season %w", err)
			}
			s.forecast.periods = append(s.forecast.periods, length)
		}
		s.forecast.aperiodic = s.forecast.periods == nil
		return nil
	})
}

func (s settings) forecastSettings() forecast.Settings {
	chosen := forecast.Settings{
		Periods: s.forecast.periods, Aperiodic: s.forecast.aperiodic,
		Transform: s.Spec.Transform, Mean: s.Spec.Mean, Seed: s.Spec.Seed,
	}
	if s.untransformed {
		chosen.Transform = forecast.Untransformed
	}
	return chosen
}

// forecastQuery returns the rows that the options ask for. What they leave open stays as in an earlier query.
func (s settings) forecastQuery(earlier forecast.Query, opts []Option) (forecast.Query, error) {
	q := forecast.Query{At: s.at, Horizon: s.forecast.horizon, Level: s.Level}
	switch {
	case q.At != nil && q.Horizon != calendar.Length{}:
		return q, errors.New("gp.At and gp.Horizon both say what to forecast; leave one out")
	case q.At == nil && q.Horizon == calendar.Length{}:
		q.Horizon = earlier.Horizon
	}
	if earlier.Level != 0 && !hasOption(opts, "Level") {
		q.Level = earlier.Level
	}
	return q, nil
}

func hasOption(opts []Option, name string) bool {
	return slices.ContainsFunc(opts, func(o Option) bool { return o.name == name })
}

// askAgain applies the options of a call on an earlier forecast.
func askAgain(call string, earlier forecast.Query, opts []Option) (settings, forecast.Query, error) {
	s, err := newSettings(call, opts)
	if err != nil {
		return s, earlier, err
	}
	q, err := s.forecastQuery(earlier, opts)
	return s, q, err
}
