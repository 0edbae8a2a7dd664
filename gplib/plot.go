package gplib

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/input"
)

// Latent makes Plot draw the band of the function, not that of a new observation.
func Latent() Option { return set("Latent", nil, func(s *settings) { s.Latent = true }) }

// Range sets the ends of a plot's first axis and, given again, of its second.
// They are numbers, times, or dates as text. Predict and Sample take it in the place of their points.
func Range(from, to any) Option {
	return newOption("Range", nil, func(s *settings) error {
		ends, err := input.Places([]any{from, to}, "gp.Range")
		if err != nil {
			return err
		}
		if len(ends) != 2 || ends[0] >= ends[1] {
			return fmt.Errorf("gp.Range(%v, %v): give two values, the smaller first", from, to)
		}
		if len(s.Ranges) == 2 {
			return errors.New("gp.Range is given three times, and a picture has two axes")
		}
		s.Ranges = append(s.Ranges, [2]float64(ends))
		return nil
	}).adding()
}

// Plot draws the model. With one input that is the data, the mean and a band, for each
// level if there are a few, and a panel for each if there are more; with two, maps of the
// mean and the sd. A regression, or a model with levels, gets a curve along each input
// with its partial residuals; any other, the leave-one-out predictions against the observations.
//
// For classes, it is the probabilities over the latent function with one input;
// a decision map with two; and with more, the leave-one-out confusion matrix and
// calibration curve.
//
// [Along], [Hold], [Average] and [Panels] choose a curve through any model, with the
// interval of the function, and [Phase] folds it.
//
// If two inputs are plainly places, it draws maps over the ground of the data, with any other
// inputs held. To map covariates as they vary, plot a prediction at a grid that has them.
//
// Options: [Along], [Hold], [Average], [Panels], [Phase], [Map], [Show], [Above], [Range], [Level], [Latent].
func (m *Model) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Model.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Model(ctx, m.fit, s.Options)
}

// Diagnose draws checks of the model's errors. If it suits the data, the
// leave-one-out predictions follow the diagonal; their standardised errors lie
// evenly about 0, mostly within ±2, and on the line of normal quantiles; and in a
// series, the errors of predicting each row from those before it are uncorrelated.
// For classes it draws the leave-one-out confusion matrix and calibration curve.
//
// Options: [Along].
func (m *Model) Diagnose(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Model.Diagnose", opts)
	if err != nil {
		return nil, err
	}
	return chart.Diagnose(ctx, m.fit, s.Along)
}
