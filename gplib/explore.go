package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/explore"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// An Explorer is a picture with a slider for each parameter of a model. A
// notebook with widgets draws the sliders; anywhere else it is a still picture.
// Unlike other results it changes: its methods tell of the sliders' latest
// positions. It is safe to share between goroutines.
type Explorer struct{ explorer *explore.Explorer }

// A Slider is one number of an [Explorer]'s model. Times count in days.
type Slider struct {
	Key             string // as in "0.l" or "0.l[age]"
	Label           string // as in "l of se" or "p of periodic (y)"
	Value, Min, Max float64
	Unit            float64 // the size of the unit that the label names, or 1
	Log             bool    // equal moves are equal ratios
	Date            bool    // the value is a date
}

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
// [Latent], [Likelihood], [Transform], [Mean], [MeanOnly], [MeanFunc], [Errors], [Trials],
// [Along], [Hold], [Average], [Panels], [Phase].
func Explore(ctx context.Context, covariance string, dataAndOptions ...any) (*Explorer, error) {
	x, y, opts, err := splitArguments(dataAndOptions)
	if err != nil {
		return nil, err
	}
	var e *explore.Explorer
	if y == nil {
		e, err = explorePrior(ctx, covariance, x, opts)
	} else {
		e, err = exploreFit(ctx, covariance, x, y, opts)
	}
	if err != nil {
		return nil, err
	}
	return &Explorer{e}, nil
}

func explorePrior(ctx context.Context, covariance string, x any, opts []Option) (*explore.Explorer, error) {
	s, err := newSettings("Explore without y", opts)
	if err != nil {
		return nil, err
	}
	s.Spec.Cov = covariance
	return explore.Prior(ctx, s.Spec, x, s.Options)
}

func exploreFit(ctx context.Context, covariance string, x, y any, opts []Option) (*explore.Explorer, error) {
	s, err := newSettings("Explore", opts)
	if err != nil {
		return nil, err
	}
	outputs, err := input.Columns(y, "y")
	if err != nil {
		return nil, err
	}
	s.Classify = outputs[0].Texts != nil || outputs[0].Boolean
	request, err := s.request(covariance, s.Narrow(covariance, x), y)
	if err != nil {
		return nil, err
	}
	return explore.Fit(ctx, request, s.Options)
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
	data = append(data, nil, nil)
	if data[0] == nil && data[1] != nil {
		return nil, nil, nil, errors.New("gp.Explore got y but no x; give both, or neither for the prior")
	}
	return data[0], data[1], opts, nil
}

// Sliders returns the sliders, left to right in the string.
func (e *Explorer) Sliders() []Slider {
	return list.Map(e.explorer.Sliders(), func(s explore.Slider) Slider {
		return Slider{Key: s.Key, Label: s.Label, Value: s.Value, Min: s.Min, Max: s.Max, Unit: s.Unit, Log: s.Log, Date: s.Date}
	})
}

// Move sets some sliders, by their keys, and redraws. A value may lie beyond its
// slider's ends, but not beyond the string's bounds. After an error nothing has moved.
func (e *Explorer) Move(ctx context.Context, values map[string]float64) error {
	return e.explorer.Move(ctx, values)
}

// Cov returns the covariance with every parameter fixed where its slider stands,
// in full precision. Fitting that string gives the model in the picture.
func (e *Explorer) Cov() string { return e.explorer.Scene().Cov }

// Warnings returns the reasons to doubt the picture.
func (e *Explorer) Warnings() []string { return slices.Clone(e.explorer.Scene().Report.Warnings) }

// Plot returns the picture.
func (e *Explorer) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return e.explorer.Scene().Figure, noOptions("Plot", opts)
}

// String gives the covariance, its evidence and any warnings.
func (e *Explorer) String() string { return e.explorer.Scene().Report.Text() }

// HTML is the same, as it stands under the sliders.
func (e *Explorer) HTML() string { return e.explorer.Scene().Report.HTML() }
