package gplib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// predictSettings is newSettings for a call whose x may be a [Range]. It returns nil for such an x.
func predictSettings(call string, x any, opts []Option) (settings, any, error) {
	if o, ok := x.(Option); ok {
		x = nil
		opts = slices.Concat([]Option{o}, opts)
	}
	s, err := newSettings(call, opts)
	if err == nil && x != nil && s.Ranges != nil {
		err = errors.New("x and gp.Range both say where to predict; leave one out")
	}
	return s, x, err
}

// query asks about the points x or, if there are ranges, about a grid over them.
func (s settings) query(e *model.Estimate, x any) (q model.Query, err error) {
	if s.Ranges == nil {
		return e.ReadQuery(x, s.Extras)
	}
	points, err := chart.RangePoints(e, s.Ranges)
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
	points, err := chart.RangePoints(first, s.Ranges)
	if err != nil {
		return nil, err
	}
	return points[0], nil
}
