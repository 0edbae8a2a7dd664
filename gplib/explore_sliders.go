package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
)

// A Slider is one number of an [Explorer]'s covariance. Times count in days.
type Slider struct {
	Key             string // as in "0.l" or "0.l[age]"
	Label           string // as in "l of se" or "p of periodic (y)"
	Value, Min, Max float64
	Unit            float64 // the size of the unit that the label names, or 1
	Log             bool    // equal moves are equal ratios
	Date            bool    // the value is a date

	param int // its place in theta
}

const maxSliders = 30

func newExplorer(ctx context.Context, problem fit.Problem, theta []float64, draw func(context.Context, []float64) (*scene, error)) (*Explorer, error) {
	if err := checkSliderCount(problem.Cov); err != nil {
		return nil, err
	}
	first, err := draw(ctx, theta)
	if err != nil {
		return nil, err
	}
	e := &Explorer{params: problem.Cov.Params, draw: draw}
	e.scene.Store(first)
	problem.Cov = withoutValues(problem.Cov)
	for _, c := range fit.NewSpace(problem).Coordinates {
		e.sliders = append(e.sliders, newSlider(problem, c, theta[c.Param]))
	}
	return e, nil
}

// withoutValues opens all that may have a slider, so that a survey takes its scale from the data alone.
func withoutValues(c *cov.Covariance) *cov.Covariance {
	c = c.Released()
	for i, p := range c.Params {
		if !p.Fixed {
			c.Params[i].Value = math.NaN()
		}
	}
	return c
}

func checkSliderCount(c *cov.Covariance) error {
	n := 0
	for i, p := range c.Released().Params {
		if !p.Fixed && p.Leader == i {
			n++
		}
	}
	if n > maxSliders {
		return fmt.Errorf("the covariance would need %d sliders, and the limit is %d; use fewer terms or columns, or leave out ard", n, maxSliders)
	}
	return nil
}

func newSlider(problem fit.Problem, c fit.Coordinate, value float64) Slider {
	p := problem.Cov.Params[c.Param]
	s := Slider{Key: p.String(), Label: sliderLabel(problem.Cov, c.Param), Unit: 1, Log: p.Role.Positive(), param: c.Param}
	s.Min, s.Max = sliderEnds(problem, c, value)
	if hasLower := p.Lo > 0 || !s.Log && !math.IsInf(p.Lo, 0); hasLower && !math.IsInf(p.Hi, 0) {
		s.Min, s.Max = p.Lo, p.Hi
	}
	s.Min, s.Max = max(s.Min, p.Lo), min(s.Max, p.Hi)
	switch l := problem.Cov.Literal(p, value, sceneDigits); l.Kind {
	case dsl.Date:
		s.Date = true
	case dsl.Duration:
		l.Number = 1
		s.Label, s.Unit = s.Label+" ("+l.Unit+")", l.Float()
	case dsl.Rate:
		l.Number = 1
		s.Label, s.Unit = s.Label+" (1/"+l.Unit+")", l.Float()
	}
	return s
}

// sliderEnds spans the values that change the picture, and leaves room on both sides of the start.
func sliderEnds(problem fit.Problem, c fit.Coordinate, value float64) (lo, hi float64) {
	p := problem.Cov.Params[c.Param]
	down, up := 30.0, 30.0
	switch p.Role {
	case cov.Frequency, cov.Period: // the evidence has sharp peaks, so a pixel must be a small step
		return value / 4, value * 4
	case cov.Centre, cov.Origin, cov.Change:
		x := problem.X[p.Term.Columns[0]]
		lo, hi = slices.Min(x), slices.Max(x)
		margin := max(hi-lo, c.Unit)
		if p.Role == cov.Change && lo < hi {
			margin = 0
		}
		return min(lo-margin, value), max(hi+margin, value)
	case cov.Weight, cov.Real:
		reach := 3 * max(math.Abs(value), c.Unit)
		return -reach, reach
	case cov.Amplitude:
		down, up = 100, 10
	case cov.Variance:
		down, up = 1000, 100
	}
	return min(c.Typical/down, value/3), max(c.Typical*up, value*3)
}

// sliderLabel names a parameter and its term, and those that are tied to it.
func sliderLabel(c *cov.Covariance, leader int) string {
	var labels []string
	for _, p := range c.Params {
		if p.Leader != leader {
			continue
		}
		_, name, _ := strings.Cut(p.String(), ".")
		term := p.Term.String()
		if slices.ContainsFunc(c.Terms, func(t *cov.Term) bool { return t != p.Term && t.String() == term }) {
			term += fmt.Sprint(" ", p.Term.Index)
		}
		labels = append(labels, name+" of "+term)
	}
	return strings.Join(labels, " = ")
}
