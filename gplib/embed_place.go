package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Reconstruction pairs latent points with the rows of data that an embedding
// expects there, in the data's units. Each field has a row for each point.
type Reconstruction struct {
	Latent [][]float64
	Mean   [][]float64 // in the order of [Embedding.Columns]
	SD     [][]float64 // of a new observation, noise included
	MapSD  [][]float64 // of the map alone

	embedding *Embedding
	x         cov.Points
	warnings  []string
}

// Reconstruct returns the data at any latent points x. With several dimensions, a
// flat slice is one point.
func (e *Embedding) Reconstruct(ctx context.Context, x any, opts ...Option) (*Reconstruction, error) {
	if _, err := newSettings("Reconstruct", opts); err != nil {
		return nil, err
	}
	points, err := toPoints(e.cov, x)
	if err != nil {
		return nil, err
	}
	r, _, err := e.reconstruct(ctx, points)
	return r, err
}

// Place finds the most probable latent point for each new row of y, and leaves
// the embedding as it is. Cells may be missing (NaN or empty); the result's Mean
// then estimates them. A flat slice is one row, and a table's columns are matched by name.
func (e *Embedding) Place(ctx context.Context, y any, opts ...Option) (*Reconstruction, error) {
	if _, err := newSettings("Place", opts); err != nil {
		return nil, err
	}
	rows, err := e.data.newRows(y)
	if err != nil {
		return nil, err
	}
	x, err := e.toData.Place(ctx, rows, e.data.y, e.solution.X)
	if err != nil {
		return nil, err
	}
	r, at, err := e.reconstruct(ctx, x)
	if err != nil {
		return nil, err
	}
	r.warnings = e.placementDoubts(rows, at)
	return r, nil
}

func (e *Embedding) reconstruct(ctx context.Context, x cov.Points) (*Reconstruction, lvm.Moments, error) {
	d := e.data
	if err := reserve(8*4*float64(x.Len())*float64(len(d.columns)), "reconstructing "+count(x.Len(), "row"), "ask for fewer"); err != nil {
		return nil, lvm.Moments{}, err
	}
	at, err := e.toData.At(ctx, x)
	if err != nil {
		return nil, at, err
	}
	r := &Reconstruction{Latent: rowsOf(x), embedding: e, x: x}
	for i, variance := range at.Variance {
		mean := slices.Clone(d.centres)
		for k, j := range d.varying {
			mean[j] += d.scales[j] * at.Mean.At(i, k)
		}
		inUnits := func(variance float64) []float64 {
			return apply(d.scales, func(scale float64) float64 { return scale * math.Sqrt(variance) })
		}
		r.Mean, r.SD, r.MapSD = append(r.Mean, mean), append(r.SD, inUnits(variance+at.Noise[i])), append(r.MapSD, inUnits(variance))
	}
	return r, at, nil
}

// placementDoubts warns of rows that too few cells pin down, and of those that the
// map misses, or explains only where it is about as uncertain as the data are spread.
func (e *Embedding) placementDoubts(rows linalg.Matrix, at lvm.Moments) (warnings []string) {
	const farSDs = 3
	dims, spread := len(e.solution.X), lvm.RootMeanSquare(e.data.y)
	var loose, far []int
	for i := range rows.Rows {
		seen, misfit := 0, 0.0
		for j, v := range rows.Row(i) {
			if isKnown(v) {
				seen, misfit = seen+1, misfit+math.Pow(v-at.Mean.At(i, j), 2)/(at.Variance[i]+at.Noise[i])
			}
		}
		if seen < dims {
			loose = append(loose, i)
		}
		if misfit > farSDs*farSDs*float64(seen) || at.Variance[i] > spread*spread/2 {
			far = append(far, i)
		}
	}
	if loose != nil {
		warnings = append(warnings, fmt.Sprintf("fewer known cells than dimensions in %s, first row %d (counting from 0), so other latent points fit about as well", count(len(loose), "row"), loose[0]))
	}
	if far != nil {
		warnings = append(warnings, fmt.Sprintf("nothing in the embedded data resembles %s, first row %d (counting from 0), so the place found means little", count(len(far), "row"), far[0]))
	}
	return warnings
}

// Warnings returns the reasons to doubt the places, apart from the embedding's own.
func (r *Reconstruction) Warnings() []string { return slices.Clone(r.warnings) }

// Table returns the latent points, then the mean of each column, then its sd.
func (r *Reconstruction) Table() *table.Table {
	e := r.embedding
	var means, sds []*table.Column
	for j, c := range e.data.columns {
		cell := func(row []float64) float64 { return row[j] }
		means = append(means, inputColumns([]cov.Column{c}, cov.Points{apply(r.Mean, cell)})...)
		sds = append(sds, table.Numbers(c.Name+" sd", apply(r.SD, cell)))
	}
	return tabulate(inputColumns(e.cov.Columns, r.x), append(means, sds...)...)
}

func (r *Reconstruction) report() report { return report{table: r.Table(), warnings: r.warnings} }

// String returns the table as text, with any warnings.
func (r *Reconstruction) String() string { return r.report().text() }

// HTML returns the table as a notebook shows it.
func (r *Reconstruction) HTML() string { return r.report().html() }
