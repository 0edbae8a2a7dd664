package gplib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/model"
)

// pointSettings is newSettings for a call that takes an option such as [Range] in the place of its points.
// It returns nil for such an x.
func pointSettings(call string, x any, opts []Option) (settings, any, error) {
	if o, ok := x.(Option); ok {
		x = nil
		opts = slices.Concat([]Option{o}, opts)
	}
	s, err := newSettings(call, opts)
	if err == nil && x != nil && s.SaysWhere() {
		err = errors.New("x gives the points, and gp.Range, gp.Along and gp.Hold choose others; leave one out")
	}
	return s, x, err
}

// query asks about the points x, or about those that the options choose.
func (s settings) query(e *model.Estimate, x any) (q model.Query, err error) {
	if !s.SaysWhere() {
		return e.ReadQuery(x, s.Extras)
	}
	points, err := s.Points(e)
	if err != nil {
		return q, err
	}
	return model.NewQuery(points, s.Extras)
}

// groupGrid returns the values in a range that all the groups of a fit can share.
func (s settings) groupGrid(first *model.Estimate) ([]float64, error) {
	if !first.Numeric(1) {
		return nil, fmt.Errorf("gp.Range suits groups with one numeric input, and these have %.200q; give the points", first.Inputs())
	}
	points, err := s.Points(first)
	if err != nil {
		return nil, err
	}
	return points[0], nil
}
