package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Reconstruction pairs latent points with the rows of data that an embedding
// expects there, in the data's units. Each field has a row for each point.
type Reconstruction struct {
	Latent [][]float64
	Mean   [][]float64 // in the order of [Embedding.Columns]
	SD     [][]float64 // of a new observation, noise included
	MapSD  [][]float64 // of the map alone

	of       *Embedding
	x        cov.Points
	warnings []string
}

func (e *Embedding) newReconstruction(r *embedding.Reconstruction, err error) (*Reconstruction, error) {
	if err != nil {
		return nil, err
	}
	return &Reconstruction{Latent: obs.ByRow(r.X), Mean: r.Mean, SD: r.SD, MapSD: r.MapSD, of: e, x: r.X, warnings: r.Warnings}, nil
}

// Reconstruct returns the data at any latent points x. With several dimensions, a
// flat slice is one point.
func (e *Embedding) Reconstruct(ctx context.Context, x any, opts ...Option) (*Reconstruction, error) {
	if err := noOptions("Reconstruct", opts); err != nil {
		return nil, err
	}
	points, err := input.Points(e.embedding.Cov, x)
	if err != nil {
		return nil, err
	}
	return e.newReconstruction(e.embedding.Reconstruct(ctx, points))
}

// Place finds the most probable latent point for each new row of y, and leaves
// the embedding as it is. Cells may be missing (NaN or empty); the result's Mean
// then estimates them. A flat slice is one row, and a table's columns are matched by name.
func (e *Embedding) Place(ctx context.Context, y any, opts ...Option) (*Reconstruction, error) {
	if err := noOptions("Place", opts); err != nil {
		return nil, err
	}
	return e.newReconstruction(e.embedding.Place(ctx, y))
}

// Warnings returns the reasons to doubt the places, apart from the embedding's own.
func (r *Reconstruction) Warnings() []string { return slices.Clone(r.warnings) }

// Table returns the latent points, then the mean of each column, then its sd.
func (r *Reconstruction) Table() *table.Table {
	columns := r.of.embedding.Data.Columns
	means := report.Inputs(columns, list.Make(len(columns), func(j int) []float64 { return list.Column(r.Mean, j) }))
	sds := report.Columns(list.Map(columns, func(c cov.Column) string { return c.Name + " sd" }), r.SD)
	return report.Table(report.Inputs(r.of.embedding.Cov.Columns, r.x), append(means, sds...)...)
}

func (r *Reconstruction) report() report.Report {
	return report.Report{Table: r.Table(), Warnings: r.warnings}
}

// String returns the table as text, with any warnings.
func (r *Reconstruction) String() string { return r.report().Text() }

// HTML returns the table as a notebook shows it.
func (r *Reconstruction) HTML() string { return r.report().HTML() }

// Plot draws the points over the embedding.
//
// Options: those of [Embedding.Plot].
func (r *Reconstruction) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	return r.of.plot(ctx, r.x, opts)
}
