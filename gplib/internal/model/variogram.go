package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/variogram"
)

// A Variogram is that of some data, with what a model of them expects.
type Variogram struct {
	*variogram.Variogram
	Of       string           // what the differences are of
	Over     string           // the name of the distance, with its unit
	Model    *variogram.Model // nil if there is none
	Expected []float64        // by the model, in each bin
}

// Variogram returns that of y as it is, over all of x, or over its longitude and latitude.
func (r Request) Variogram(ctx context.Context, o variogram.Options) (*Variogram, error) {
	names := obs.Names(r.Spec.Columns)
	for _, c := range r.Spec.Columns {
		if c.Levels != nil {
			return nil, fmt.Errorf("a variogram needs distances, but column %q holds text; leave it out of x", c.Name)
		}
	}
	space := variogram.Space{Columns: list.Indices(len(names))}
	if pairs := geo.Find(names, r.Rows.X); pairs != nil {
		space = variogram.Space{Columns: []int{pairs[0].Lon, pairs[0].Lat}, Globe: true}
	}
	v, err := variogram.New(ctx, space, r.Rows.X, r.Rows.Y, o, r.Spec.Seed)
	return &Variogram{Variogram: v, Of: r.Spec.Output, Over: r.Spec.distanceName(space)}, err
}

func (s Spec) distanceName(space variogram.Space) string {
	switch first := s.Columns[space.Columns[0]]; {
	case space.Globe:
		return "distance (km)"
	case len(space.Columns) > 1:
		return "distance"
	case first.Time:
		return "lag (days)"
	default:
		return "distance in " + first.Name
	}
}

// Variogram returns that of the residuals from the mean, beside the covariance's at the best parameters.
func (e *Estimate) Variogram(ctx context.Context, o variogram.Options, seed uint64) (*Variogram, error) {
	if !e.Likelihood.Conjugate {
		return nil, fmt.Errorf("a model's variogram needs Gaussian noise, and this has the %s likelihood; gp.Variogram gives that of the data alone",
			e.Likelihood.Name)
	}
	space := e.space()
	if space.Columns == nil {
		return nil, errors.New("a variogram needs distances, and all the inputs hold levels")
	}
	rows := e.Rows
	if e.Transform != nil {
		rows = e.Transform.RowsAt(e.Theta)
	}
	residuals, err := e.Mean.Residuals(rows.X, rows.Y, e.Theta)
	if err != nil {
		return nil, err
	}
	if e.Mean.Trend != nil { // by least squares, as is usual
		var span linalg.Span
		for _, b := range e.Mean.Trend.At(rows.X) {
			span.Add(b)
		}
		residuals = slices.Clone(residuals)
		span.Remove(residuals)
	}
	empirical, err := variogram.New(ctx, space, rows.X, residuals, o, seed)
	if err != nil {
		return nil, err
	}
	m := &variogram.Model{Cov: e.Cov.Part(e.Cov.Root), Theta: e.Theta, X: rows.X, Errors: rows.Errors()}
	v := &Variogram{Variogram: empirical, Of: e.FunctionName(), Over: e.Spec.distanceName(space), Model: m, Expected: m.Expected(empirical)}
	if !e.Mean.Flat() {
		v.Of += " less its mean"
	}
	return v, nil
}

// space returns the plane of a map, or else the columns of numbers that the covariance reads, or else all of those.
func (p *Problem) space() variogram.Space {
	if plane, ok := p.Plane(); ok {
		return variogram.Space{Columns: plane.Columns(), Globe: plane.Globe}
	}
	if read := slices.DeleteFunc(p.Cov.Reads(p.Cov.Terms...), p.Discrete); len(read) > 0 {
		return variogram.Space{Columns: read}
	}
	return variogram.Space{Columns: p.NumericColumns()}
}
