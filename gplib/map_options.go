package gplib

import (
	"errors"
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// Map makes Plot draw a map over two inputs. It does so unasked if they are plainly
// places: longitude and latitude, x and y, or easting and northing.
func Map(x, y string) Option {
	names := []string{x, y}
	return set("Map", names, func(s *settings) { s.Map = names })
}

// Show says what a map shows, in a panel each: "mean", "median", "sd", "lower", "upper",
// "components" or "sample". The default is the mean, or the median under a [Transform], and the sd.
func Show(what ...string) Option {
	return newOption("Show", what, func(s *settings) error {
		if len(what) == 0 {
			return errors.New(`gp.Show needs something to show, such as "sd"`)
		}
		s.Show = nil
		for _, word := range what {
			k, err := lookup.Choose("map", word, chart.Shown)
			if err != nil {
				return err
			}
			s.Show = append(s.Show, chart.Shown[k])
		}
		return nil
	})
}

// Above makes Plot map the chance that a new observation is more than v. It may be given for several.
func Above(v float64) Option {
	return newOption("Above", v, func(s *settings) error {
		if math.IsNaN(v) || math.Abs(v) > obs.MaxMagnitude {
			return fmt.Errorf("gp.Above(%g): give a value of y", v)
		}
		s.Above = append(s.Above, v)
		return nil
	}).adding()
}
