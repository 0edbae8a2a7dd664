package model

import (
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

func TestTheDefaultCovarianceFollowsTheData(t *testing.T) {
	for _, c := range []struct {
		reader Reader
		rows   int
		names  []string
		want   string
	}{
		{Reader{}, 10_000, []string{"a", "b"}, "se(ard)+noise"},
		{Reader{}, 10_001, []string{"a"}, "se(ard)+noise"},
		{Reader{}, 10_001, []string{"a", "b"}, "matern(ard)+noise"},
		{Reader{}, 200, []string{"lon", "lat"}, "matern32[sphere(lon,lat)](ard)+noise"},
		{Reader{}, 10_001, []string{"lon", "lat"}, "matern12[sphere(lon,lat)](angle)+noise"},
		{Reader{}, 10_001, []string{"lon", "lat", "a"}, "matern[sphere(lon,lat),a](ard)+noise"},
		{Reader{MeanOnly: []string{"A"}}, 20, []string{"a", "lon", "lat", ""}, "se[sphere(lon,lat),3](ard)+noise"},
		{Reader{Classify: true}, 10_001, []string{"a", "b"}, "se(ard)"},
		{Reader{Spec: Spec{Likelihood: "poisson"}}, 20, []string{"a"}, "se(ard)"},
		{Reader{Spec: Spec{Cov: "rq"}}, 20, []string{"lon", "lat"}, "rq"},
	} {
		inputs := list.Map(c.names, func(name string) input.Column { return input.Column{Name: name, Values: []float64{1, 2}} })
		if got := c.reader.CovFor(inputs, c.rows); got != c.want {
			t.Errorf("%d rows of %q get %s, want %s", c.rows, c.names, got, c.want)
		}
	}
}
