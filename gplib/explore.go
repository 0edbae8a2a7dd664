package gplib

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
)

// An Explorer is a picture with a slider for each parameter of a covariance. A
// notebook with widgets draws the sliders; anywhere else it is a still picture.
// Unlike other results it changes: its methods tell of the sliders' latest
// positions. It is safe to share between goroutines.
type Explorer struct {
	params  []cov.Param
	sliders []Slider
	draw    func(ctx context.Context, theta []float64) (*scene, error)
	scene   atomic.Pointer[scene]
}

// A scene is what an explorer shows at one theta.
type scene struct {
	theta  []float64
	cov    string // in full precision
	report report
	figure *figure.Figure
}

// The size of an explorer's picture leaves room for the sliders beside it.
const exploreWidth, exploreHeight = 560, 360

// Explore shows how a covariance's parameters shape a fit and its evidence:
//
//	gp.Explore("se+noise", x, y)   // the fit, with the sliders at its best values
//	gp.Explore("se*periodic")      // no data: samples of the prior
//	gp.Explore("se*periodic", x)   // the same, over the range of x
//
// A value that the string fixes is where its slider starts, and bounds are the
// slider's ends. Tied parameters share a slider. A y of texts or booleans is
// classified. There may be 30 sliders and 2,000 rows, or 500 rows under a
// likelihood other than the Gaussian.
//
// Options follow the data: [Range], [Level], [Term], [Seed] and, with y,
// [Latent], [Likelihood], [Mean], [MeanFunc], [Errors].
func Explore(ctx context.Context, covariance string, dataAndOptions ...any) (*Explorer, error) {
	x, y, opts, err := splitArguments(dataAndOptions)
	switch {
	case err != nil:
		return nil, err
	case y == nil:
		return explorePrior(ctx, covariance, x, opts)
	}
	return exploreFit(ctx, covariance, x, y, opts)
}

func splitArguments(arguments []any) (x, y any, opts []Option, err error) {
	var data []any
	for _, a := range arguments {
		switch a := a.(type) {
		case Option:
			opts = append(opts, a)
		case []Option:
			opts = append(opts, a...)
		default:
			data = append(data, a)
		}
	}
	if len(data) > 2 {
		return nil, nil, nil, fmt.Errorf("gp.Explore takes x, y and options, but got %d pieces of data; give several inputs as one x, such as []any{a, b}", len(data))
	}
	if data = append(data, nil, nil); data[0] == nil && data[1] != nil {
		return nil, nil, nil, errors.New("gp.Explore got y but no x; give both, or neither for the prior")
	}
	return data[0], data[1], opts, nil
}

// Sliders returns the sliders, left to right in the string.
func (e *Explorer) Sliders() []Slider {
	theta := e.scene.Load().theta
	return apply(e.sliders, func(s Slider) Slider {
		s.Value = theta[s.param]
		s.Min, s.Max = min(s.Min, s.Value), max(s.Max, s.Value)
		return s
	})
}

// Move sets some sliders, by their keys, and redraws. A value may lie beyond its
// slider's ends, but not beyond the string's bounds. After an error nothing has moved.
func (e *Explorer) Move(ctx context.Context, values map[string]float64) error {
	for {
		before := e.scene.Load()
		theta, err := e.moved(before.theta, values)
		if err != nil {
			return err
		}
		after, err := e.draw(ctx, theta)
		if err != nil || e.scene.CompareAndSwap(before, after) {
			return err
		}
	}
}

func (e *Explorer) moved(theta []float64, values map[string]float64) ([]float64, error) {
	const slack, limit = 1e-9, 1e150
	theta = slices.Clone(theta)
	keys := apply(e.sliders, func(s Slider) string { return s.Key })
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

// Cov returns the covariance with every parameter fixed where its slider stands,
// in full precision. Fitting that string gives the model in the picture.
func (e *Explorer) Cov() string { return e.scene.Load().cov }

// Warnings returns the reasons to doubt the picture.
func (e *Explorer) Warnings() []string { return slices.Clone(e.scene.Load().report.warnings) }

// Plot returns the picture.
func (e *Explorer) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return e.scene.Load().figure, err
}

// String gives the covariance, its evidence and any warnings.
func (e *Explorer) String() string { return e.scene.Load().report.text() }

// HTML is the same, as it stands under the sliders.
func (e *Explorer) HTML() string { return e.scene.Load().report.html() }

// sceneDigits are as many as a slider shows.
const sceneDigits = 4

// titleOfCov returns a covariance for the title of a still picture. The choice
// goes by the number of parameters, so that no title comes and goes with a drag.
func titleOfCov(c *cov.Covariance, theta []float64) string {
	if len(theta) > 4 {
		return ""
	}
	return c.Format(theta, sceneDigits-1)
}
