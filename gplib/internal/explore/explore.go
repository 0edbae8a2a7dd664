// Package explore draws a model, or a prior, at whatever values its sliders have.
package explore

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/report"
)

// An Explorer is a picture with sliders. It is safe to share between goroutines.
type Explorer struct {
	params  []param.Param
	sliders []Slider
	draw    painter
	scene   atomic.Pointer[Scene]
}

// A Scene is what an explorer shows at one theta.
type Scene struct {
	Cov    string // in full precision
	Report report.Report
	Figure *figure.Figure

	theta []float64
}

type painter func(ctx context.Context, theta []float64) (*Scene, error)

const (
	// The size of a picture leaves room for the sliders beside it.
	width, height = 560, 360
	// sliderDigits are as many as a slider shows.
	sliderDigits = 4
)

// newExplorer gives a slider to each parameter of a search, and to each that its string fixes.
func newExplorer(ctx context.Context, search fit.Problem, owner func(i int) string, theta []float64, draw painter) (*Explorer, error) {
	if err := checkSliderCount(search.Cov); err != nil {
		return nil, err
	}
	first, err := draw(ctx, theta)
	if err != nil {
		return nil, err
	}
	e := &Explorer{params: search.Params(), sliders: newSliders(search, owner, theta), draw: draw}
	e.scene.Store(first)
	return e, nil
}

// Scene returns the latest.
func (e *Explorer) Scene() *Scene { return e.scene.Load() }

// Sliders returns them where they now stand.
func (e *Explorer) Sliders() []Slider {
	theta := e.Scene().theta
	return list.Map(e.sliders, func(s Slider) Slider {
		s.Value = theta[s.param]
		s.Min = min(s.Min, s.Value)
		s.Max = max(s.Max, s.Value)
		return s
	})
}

// Move sets some sliders, by their keys, and redraws. After an error nothing has moved.
func (e *Explorer) Move(ctx context.Context, values map[string]float64) error {
	for {
		before := e.Scene()
		theta, err := e.moved(before.theta, values)
		if err != nil {
			return err
		}
		after, err := e.draw(ctx, theta)
		if err != nil {
			return err
		}
		swapped := e.scene.CompareAndSwap(before, after)
		if swapped {
			return nil
		}
	}
}

func (e *Explorer) moved(theta []float64, values map[string]float64) ([]float64, error) {
	const slack, limit = 1e-9, 1e150
	theta = slices.Clone(theta)
	keys := list.Map(e.sliders, func(s Slider) string { return s.Key })
	for _, key := range slices.Sorted(maps.Keys(values)) {
		k, err := lookup.Find("slider", key, keys)
		if err != nil {
			return nil, err
		}
		leader := e.sliders[k].param
		p := e.params[leader]
		lo, hi := max(p.Lo, -limit), min(p.Hi, limit)
		if p.Role.Positive() {
			lo = max(lo, 1/limit)
		}
		v := max(lo, min(hi, values[key])) // a change of units may round an end outwards
		if !(math.Abs(v-values[key]) <= slack*math.Abs(v)) {
			return nil, fmt.Errorf("%s cannot be %g; give a value from %g to %g", p, values[key], lo, hi)
		}
		for i, tied := range e.params {
			if tied.Leader == leader {
				theta[i] = v
			}
		}
	}
	return theta, nil
}

// titleOf returns a covariance for the title of a still picture, after a word or two. The
// choice goes by the number of parameters, so that no title comes and goes with a drag.
func titleOf(lead string, c *cov.Covariance, theta []float64) string {
	if len(c.Params) > 4 {
		return ""
	}
	return lead + c.Format(theta, sliderDigits-1)
}
