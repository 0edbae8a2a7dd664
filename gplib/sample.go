package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// Samples are random functions, each known at the same points.
type Samples struct {
	Values [][]float64 // by sample and point

	cov      *cov.Covariance
	x        cov.Points
	of       *model.Problem // nil for samples of a prior
	warnings []string
}

// Sample draws n functions from the posterior at the points x, without noise.
// For counts and classes they are the latent function. Under a [Transform]
// they are in the units of y.
//
// Options: [Range], [Along], [Hold] (in the place of x, as for [Model.Predict]), [Seed].
func (m *Model) Sample(ctx context.Context, x any, n int, opts ...Option) (*Samples, error) {
	s, x, err := pointSettings("Model.Sample", x, opts)
	if err != nil {
		return nil, err
	}
	q, err := s.query(m.fit.Estimate, x)
	if err != nil {
		return nil, err
	}
	values, err := m.fit.Sample(ctx, q.X, n, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	return &Samples{Values: values, cov: m.fit.Cov, x: q.X, of: m.fit.Problem}, nil
}

// Warnings returns the reasons to doubt the samples of a prior.
func (s *Samples) Warnings() []string { return slices.Clone(s.warnings) }

// Table returns the points, with a column for each sample.
func (s *Samples) Table() *table.Table {
	columns := list.Make(len(s.Values), func(k int) *table.Column { return table.Numbers(fmt.Sprint("sample ", k), s.Values[k]) })
	return report.Table(report.Inputs(s.cov.Columns, s.x), columns...)
}

func (s *Samples) report() report.Report {
	return report.Report{Table: s.Table(), Warnings: s.warnings}
}

// String returns the table as text.
func (s *Samples) String() string { return s.report().Text() }

// HTML returns the table as a notebook shows it.
func (s *Samples) HTML() string { return s.report().HTML() }

// Plot draws each sample against an input that varies between the points, as a
// line for each setting of the others, over the data if there is any.
// Where the points cover a plane, the first six samples of a model get a map each.
//
// Options: [Along], [Map].
func (s *Samples) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	set, err := newSettings("Samples.Plot", opts)
	if err != nil {
		return nil, err
	}
	if s.of == nil && set.Map != nil {
		return nil, errors.New("gp.Map draws the samples of a fitted model; for those of a covariance alone, use gp.Along")
	}
	if s.of == nil {
		return chart.Samples(chart.PlacesUnder(s.cov, s.x, set.Along), s.Values, nil)
	}
	if f, err := chart.SampleMaps(s.of, s.x, s.Values, set.Options); f != nil || err != nil {
		return f, err
	}
	return chart.Samples(chart.PlacesOf(s.of, s.x, set.Along), s.Values, s.of)
}
