package embedding

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A Reconstruction is the data that an embedding expects at some latent points, in the data's units.
type Reconstruction struct {
	X               cov.Points
	Mean, SD, MapSD [][]float64 // by point and column
	Warnings        []string

	moments lvm.Moments
}

// Reconstruct returns the data at any latent points.
func (e *Embedding) Reconstruct(ctx context.Context, x cov.Points) (*Reconstruction, error) {
	d := e.Data
	const numbersInACell = 4
	bytes := 8 * numbersInACell * float64(x.Len()) * float64(len(d.Columns))
	if err := budget.Reserve(bytes, "reconstructing "+phrase.Count(x.Len(), "row"), "ask for fewer"); err != nil {
		return nil, err
	}
	at, err := e.Map.At(ctx, x)
	if err != nil {
		return nil, err
	}
	inUnits := func(variance float64) []float64 {
		return list.Map(d.scales, func(scale float64) float64 { return scale * math.Sqrt(variance) })
	}
	r := &Reconstruction{X: x, moments: at}
	for i, variance := range at.Variance {
		mean := slices.Clone(d.centres)
		for k, j := range d.Varying {
			mean[j] += d.scales[j] * at.Mean.At(i, k)
		}
		r.Mean = append(r.Mean, mean)
		r.SD = append(r.SD, inUnits(variance+at.Noise[i]))
		r.MapSD = append(r.MapSD, inUnits(variance))
	}
	return r, nil
}

// Place finds the most probable latent point for each new row of y, whose cells may be missing.
func (e *Embedding) Place(ctx context.Context, y any) (*Reconstruction, error) {
	values, err := e.Data.align(y)
	if err != nil {
		return nil, err
	}
	rows := e.Data.encode(values)
	for i := range rows.Rows {
		if !slices.ContainsFunc(rows.Row(i), dist.Finite) {
			return nil, fmt.Errorf("y, row %d (counting from 0): every cell is missing, so there is nothing to place it by", i)
		}
	}
	x, err := e.Map.Place(ctx, rows, e.Data.Y, e.X)
	if err != nil {
		return nil, err
	}
	r, err := e.Reconstruct(ctx, x)
	if err != nil {
		return nil, err
	}
	r.Warnings = e.checkPlaces(rows, r.moments)
	return r, nil
}

// align orders new rows as the data's columns: by name if both have names, else by position.
func (d *Data) align(y any) (cov.Points, error) {
	given, err := input.Columns(y, "y")
	if err != nil {
		return nil, err
	}
	names := input.Names(given)
	hasAll := !slices.ContainsFunc(d.Columns, func(c cov.Column) bool { return cov.FindColumn(names, c.Name) < 0 })
	if hasAll || d.Columns[0].Name != defaultName(0) && !slices.Contains(names, "") {
		return d.byName(given)
	}
	if err := input.RequireNumbers(given); err != nil {
		return nil, err
	}
	switch {
	case len(given) == len(d.Columns):
		return list.Map(given, func(c input.Column) []float64 { return c.Values }), nil
	case len(given) == 1 && given[0].Len() == len(d.Columns):
		return list.Map(given[0].Values, func(v float64) []float64 { return []float64{v} }), nil
	}
	return nil, fmt.Errorf("the embedding takes rows of %s, but y has %s of %d; write NaN for a missing cell",
		phrase.Count(len(d.Columns), "value"), phrase.Count(given[0].Len(), "row"), len(given))
}

func (d *Data) byName(given []input.Column) (cov.Points, error) {
	values := make(cov.Points, len(d.Columns))
	for j, wanted := range d.Columns {
		k := cov.FindColumn(input.Names(given), wanted.Name)
		if k < 0 {
			return nil, fmt.Errorf("y has no column %.40q; if its values are unknown, add it with empty cells or NaN", wanted.Name)
		}
		values[j] = given[k].Values
		if !slices.ContainsFunc(values[j], dist.Finite) { // an empty column may be of any kind
			continue
		}
		if err := input.RequireNumbers(given[k : k+1]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// checkPlaces warns of rows that too few cells pin down, and of those that the
// map misses, or explains only where it is about as uncertain as the data are spread.
func (e *Embedding) checkPlaces(rows linalg.Matrix, at lvm.Moments) []string {
	const farSDs = 3
	spread := lvm.RootMeanSquare(e.Data.Y)
	var loose, far []int
	for i := range rows.Rows {
		seen := 0
		misfit := 0.0
		for j, v := range rows.Row(i) {
			if dist.Finite(v) {
				seen++
				misfit += math.Pow(v-at.Mean.At(i, j), 2) / (at.Variance[i] + at.Noise[i])
			}
		}
		if seen < len(e.X) {
			loose = append(loose, i)
		}
		if misfit > farSDs*farSDs*float64(seen) || at.Variance[i] > spread*spread/2 {
			far = append(far, i)
		}
	}
	var found model.Findings
	if loose != nil {
		found.Warn("fewer known cells than dimensions in %s, first row %d (counting from 0), so other latent points fit about as well",
			phrase.Count(len(loose), "row"), loose[0])
	}
	if far != nil {
		found.Warn("nothing in the embedded data resembles %s, first row %d (counting from 0), so the place found means little",
			phrase.Count(len(far), "row"), far[0])
	}
	return found.Warnings
}
