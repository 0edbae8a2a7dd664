package explore

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Slider is one number of theta. The public type of that name describes the fields.
type Slider struct {
	Key, Label      string
	Value, Min, Max float64
	Unit            float64
	Log, Date       bool

	param int // its place in theta
}

func checkSliderCount(c *cov.Covariance) error {
	const most = 30
	n := 0
	for i, p := range c.Released().Params {
		if !p.Fixed && p.Leader == i {
			n++
		}
	}
	if n > most {
		return fmt.Errorf("the covariance would need %d sliders, and the limit is %d; use fewer terms or columns, or leave out ard", n, most)
	}
	return nil
}

// newSliders takes the name of what a parameter belongs to, for those that are not the covariance's.
func newSliders(search fit.Problem, owner func(i int) string, theta []float64) (sliders []Slider) {
	c := withoutValues(search.Cov)
	search.Cov = c
	search.Extra = released(search.Extra)
	params := search.Params()
	space := fit.NewSpace(search)
	for k, coordinate := range space.Coordinates {
		i := coordinate.Param
		s := Slider{Key: params[i].String(), Unit: 1, Log: params[i].Role.Positive(), param: i}
		s.Min, s.Max = space.SliderEnds(k, theta[i])
		if i < len(c.Params) {
			s.Label = termLabel(c, i)
			s = s.inUnitOf(c.Literal(c.Params[i], theta[i], sliderDigits))
		} else {
			s.Label = shortName(s.Key) + " of " + owner(i)
		}
		sliders = append(sliders, s)
	}
	return sliders
}

// withoutValues opens all that may have a slider, so that its scale comes from the data alone.
func withoutValues(c *cov.Covariance) *cov.Covariance {
	c = c.Released()
	for i, p := range c.Params {
		if !p.Fixed {
			c.Params[i].Value = math.NaN()
		}
	}
	return c
}

// released opens the mean's fixed parameters, which have units of their own.
func released(extra []param.Param) []param.Param {
	extra = slices.Clone(extra)
	for i, p := range extra {
		extra[i].Fixed = p.Fixed && p.Unit == 0
	}
	return extra
}

// inUnitOf returns the slider in the unit of time, if any, that its value is written in.
func (s Slider) inUnitOf(value dsl.Literal) Slider {
	value.Number = 1
	switch value.Kind {
	case dsl.Date:
		s.Date = true
	case dsl.Duration:
		s.Label += " (" + value.Unit + ")"
		s.Unit = value.Float()
	case dsl.Rate:
		s.Label += " (1/" + value.Unit + ")"
		s.Unit = value.Float()
	}
	return s
}

func shortName(key string) string {
	_, name, _ := strings.Cut(key, ".")
	return name
}

// termLabel names a parameter and its term, and those that are tied to it.
func termLabel(c *cov.Covariance, leader int) string {
	var labels []string
	for _, p := range c.Params {
		if p.Leader != leader {
			continue
		}
		term := p.Term.String()
		if slices.ContainsFunc(c.Terms, func(t *cov.Term) bool { return t != p.Term && t.String() == term }) {
			term += fmt.Sprint(" ", p.Term.Index)
		}
		labels = append(labels, shortName(p.String())+" of "+term)
	}
	return strings.Join(labels, " = ")
}
