package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Semivariogram is half the mean squared difference in y between pairs of rows, in
// bins of their distance. It has an element for each bin that holds any.
type Semivariogram struct {
	Direction       []float64 // nil unless [Directions] were given
	Pairs           []int
	Distance, Gamma []float64 // averages over the pairs
	Model           []float64 // what a model expects of the same pairs; nil if there is none

	of       *model.Variogram
	warnings []string
}

// Variogram returns the empirical variogram of y over the places x. Longitude and latitude are
// known by their names, and give distances in km along the ground. By default there are 15 bins,
// out to a third of the diagonal of the data's box. Beyond about 8,000 rows the pairs are a random sample.
//
// Options: [Directions], [Cutoff], [Bins], [Seed].
func Variogram(ctx context.Context, x, y any, opts ...Option) (*Semivariogram, error) {
	s, err := newSettings("Variogram", opts)
	if err != nil {
		return nil, err
	}
	request, err := s.Read(x, y)
	if err != nil {
		return nil, err
	}
	v, err := request.Variogram(ctx, s.variogram)
	if err != nil {
		return nil, err
	}
	return newSemivariogram(v, request.Warnings), nil
}

// Variogram returns the variogram of the residuals from the mean, as [Variogram] does, beside
// what the covariance expects at the best parameters. Under a [Transform] it is of the transformed y.
//
// Options: [Directions], [Cutoff], [Bins], [Seed].
func (m *Model) Variogram(ctx context.Context, opts ...Option) (*Semivariogram, error) {
	s, err := newSettings("Model.Variogram", opts)
	if err != nil {
		return nil, err
	}
	v, err := m.fit.Variogram(ctx, s.variogram, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	return newSemivariogram(v, nil), nil
}

func newSemivariogram(v *model.Variogram, warnings []string) *Semivariogram {
	s := &Semivariogram{Model: slices.Clone(v.Expected), of: v, warnings: warnings}
	for _, b := range v.Filled {
		if v.Directions != nil {
			s.Direction = append(s.Direction, v.Directions[b.Direction])
		}
		s.Pairs = append(s.Pairs, b.Pairs)
		s.Distance = append(s.Distance, b.Distance)
		s.Gamma = append(s.Gamma, b.Gamma)
	}
	return s
}

// Directions makes a variogram for each of some directions, in degrees anticlockwise from the first
// column's axis, or from east. Of n directions, each takes the pairs within 90°/n; a lone one, within 22.5°.
func Directions(degrees ...float64) Option {
	const most = 12
	return newOption("Directions", degrees, func(s *settings) error {
		if len(degrees) == 0 || len(degrees) > most || slices.ContainsFunc(degrees, func(v float64) bool { return !dist.Finite(v) }) {
			return fmt.Errorf("gp.Directions takes from 1 to %d angles in degrees, such as 0, 45, 90, 135", most)
		}
		s.variogram.Directions = slices.Clone(degrees)
		return nil
	})
}

// Cutoff is the longest distance in a variogram.
func Cutoff(distance float64) Option {
	return newOption("Cutoff", distance, func(s *settings) error {
		if !(distance > 0) || !dist.Finite(distance) {
			return fmt.Errorf("gp.Cutoff(%g): give a distance above 0", distance)
		}
		s.variogram.Cutoff = distance
		return nil
	})
}

// Bins is the number of bins of distance in a variogram.
func Bins(n int) Option {
	return within("Bins", n, 1, 200, "", func(s *settings) *int { return &s.variogram.Bins })
}

// Warnings returns what was done to the data.
func (s *Semivariogram) Warnings() []string { return slices.Clone(s.warnings) }

// Table returns each bin's direction, pairs, distance, gamma and model.
func (s *Semivariogram) Table() *table.Table {
	var columns []*table.Column
	if s.Direction != nil {
		columns = append(columns, table.Numbers("direction", s.Direction))
	}
	columns = append(columns, report.Integers("pairs", s.Pairs), table.Numbers("distance", s.Distance), table.Numbers("gamma", s.Gamma))
	if s.Model != nil {
		columns = append(columns, table.Numbers("model", s.Model))
	}
	return report.Table(nil, columns...)
}

func (s *Semivariogram) report() report.Report {
	about := fmt.Sprintf("the semivariance of %s by %s", s.of.Of, s.of.Over)
	if s.of.Sampled {
		about += ", from a random sample of the pairs"
	}
	return report.Report{Lines: []string{about}, Table: s.Table(), Warnings: s.warnings}
}

// String returns the table as text.
func (s *Semivariogram) String() string { return s.report().Text() }

// HTML returns the table as a notebook shows it.
func (s *Semivariogram) HTML() string { return s.report().HTML() }

// Plot draws the bins, with any model's curve over them, in a panel for each direction.
func (s *Semivariogram) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Variogram(s.of), noOptions("Plot", opts)
}
