package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
)

// Diagnose draws checks of the model's errors. If it suits the data, the
// leave-one-out predictions follow the diagonal; their standardised errors lie
// evenly about 0, mostly within ±2, and on the line of normal quantiles; and in a
// series, the errors of predicting each row from those before it are uncorrelated.
// For classes it draws the leave-one-out confusion matrix and calibration curve.
//
// Options: [Along].
func (m *Model) Diagnose(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Diagnose", opts, "Along")
	if err != nil {
		return nil, err
	}
	left, err := m.LeaveOneOut(ctx)
	if err != nil {
		return nil, err
	}
	return m.view().diagnose(ctx, left, s)
}

func (numberView) diagnose(ctx context.Context, left *Score, s settings) (*figure.Figure, error) {
	m := left.model
	rows := sequence(m.Len())
	z := apply(rows, func(i int) float64 { return (left.Observed[i] - left.Mean[i]) / left.SD[i] })
	guide := func(y float64) figure.Layer { return figure.HLine(y).Dark().Dashed().Thin() }

	errors := figure.New(guide(-2), guide(2)).YLabel("standardised error")
	isSeries := len(m.numericColumns()) == 1
	if isSeries || s.along != "" {
		column, err := m.numericColumn(s.along)
		if err != nil {
			return nil, err
		}
		errors = along(errors, m.cov.Columns[column]).Add(figure.Points(m.data.x[column], z))
	} else {
		errors = errors.XLabel("predicted " + m.output).Add(figure.Points(left.Mean, z))
	}

	normal := apply(rows, func(i int) float64 { return distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(len(z))) })
	quantiles := figure.New(figure.Diagonal().Dark().Dashed(), figure.Points(normal, slices.Sorted(slices.Values(z)))).
		XLabel("normal quantile").YLabel("standardised error")

	last := figure.New(figure.Histogram(z)).XLabel("standardised error").YLabel("density")
	if isSeries && m.gaussian() && m.Len() >= 8 {
		white, err := m.whitened(ctx)
		if err != nil {
			return nil, err
		}
		lags := indices(min(30, len(white)/4) + 1)[1:]
		r, chance := apply(lags, func(lag float64) float64 { return autocorrelation(white, int(lag)) }), 2/math.Sqrt(float64(len(white)))
		last = figure.New(guide(-chance), guide(chance), figure.Line(lags, r).Thin(), figure.Points(lags, r)).XLabel("lag, in rows").YLabel("autocorrelation of errors")
	}
	return figure.Grid(2, left.plotAgainstObserved().YLabel("leave-one-out prediction"), errors, quantiles, last), nil
}
