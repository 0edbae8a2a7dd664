package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Surface is the log evidence on a grid of two parameters.
type Surface struct {
	X, Y        []float64
	LogEvidence [][]float64 // by Y, then X

	surface *sensitivity.Surface
}

// Surface computes the evidence over two parameters, such as "0.l" and "1.sn",
// with the others held at their values.
//
// Options: [Range], for the first and then for the second.
func (m *Model) Surface(ctx context.Context, first, second string, opts ...Option) (*Surface, error) {
	s, err := newSettings("Model.Surface", opts)
	if err != nil {
		return nil, err
	}
	surface, err := sensitivity.NewSurface(ctx, m.fit, [2]string{first, second}, s.Ranges)
	if err != nil {
		return nil, err
	}
	return &Surface{X: surface.Axes[0], Y: surface.Axes[1], LogEvidence: surface.LogEvidence, surface: surface}, nil
}

// Table returns one point of the grid in each row.
func (s *Surface) Table() *table.Table {
	return report.Table(nil,
		table.Numbers(s.surface.Key(0), slices.Repeat(s.X, len(s.Y))),
		table.Numbers(s.surface.Key(1), list.Make(len(s.X)*len(s.Y), func(i int) float64 { return s.Y[i/len(s.X)] })),
		table.Numbers("log evidence", slices.Concat(s.LogEvidence...)))
}

// String returns the table as text.
func (s *Surface) String() string { return s.Table().String() }

// HTML returns the table as a notebook shows it.
func (s *Surface) HTML() string { return s.Table().HTML() }

// Plot draws the surface, with contours 1, 3 and 10 nats below its top and a mark at the fit.
func (s *Surface) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Surface(s.surface), noOptions("Plot", opts)
}
