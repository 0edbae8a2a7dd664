package gplib

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
)

// Embed gives each row of y coordinates in a space of dims dimensions, with the
// Gaussian-process latent variable model: every column is a function of those
// coordinates, drawn under one covariance such as "se+noise". The coordinates,
// which the string calls x0, x1, …, are fitted together with its open parameters.
//
// Columns are centred and scaled to a standard deviation of 1, and the
// covariance describes them so. Rows with a missing value are dropped.
//
// The method "exact" maximises the likelihood. "variational" keeps a distribution
// over each row's coordinates and scales to many rows; under "se(ard)+noise" it
// switches off the dimensions that the data do not need. "auto" is exact up to
// 2,000 rows. An empty covariance means "se+noise" for the one and
// "se(ard)+noise" for the other.
//
// Options: [NoScale], [Labels], [Start], [Method], [Inducing], [Optimizer],
// [Iterations], [Seed].
func Embed(ctx context.Context, covariance string, y any, dims int, opts ...Option) (*Embedding, error) {
	s, err := newSettings("Embed", opts)
	if err != nil {
		return nil, err
	}
	if s.Inducing != nil {
		return nil, errors.New("an embedding places its own inducing points; give gp.Inducing their number")
	}
	o := s.embed
	o.Cov = covariance
	o.Dims = dims
	o.Method = s.Spec.Method
	o.Optimizer = s.Spec.Optimizer
	o.Inducing = s.Spec.Inducing.Count
	o.Seed = s.Spec.Seed
	e, err := embedding.Fit(ctx, y, o)
	if err != nil {
		return nil, err
	}
	return &Embedding{e}, nil
}

// NoScale makes Embed only centre the columns. Use it when they share a unit.
func NoScale() Option { return set("NoScale", nil, func(s *settings) { s.embed.NoScale = true }) }

// Start chooses the coordinates from which Embed climbs: "pca", the default;
// "isomap", which unrolls the graph of nearest neighbours; or your own, with a
// row for each row of the data.
func Start(from any) Option {
	return newOption("Start", from, func(s *settings) (err error) {
		if word, ok := from.(string); ok {
			starts := []string{"pca", "isomap"}
			k, err := lookup.Choose("start", word, starts)
			s.embed.Isomap = starts[k] == "isomap"
			return err
		}
		s.embed.Start, err = input.Columns(from, "the start")
		if err != nil {
			return err
		}
		return input.RequireNumbers(s.embed.Start)
	})
}

// Iterations is the most steps that Embed takes. The default is 1,000. With 0 it
// only evaluates its start.
func Iterations(n int) Option {
	const most = 1_000_000
	return within("Iterations", n, 0, most, "", func(s *settings) *int {
		s.embed.Iterations = new(int)
		return s.embed.Iterations
	})
}

// Labels gives each row of an embedding a class or a number, which marks it in
// tables and plots and plays no part in the fit. A single string names a column
// of the data.
func Labels(labels any) Option {
	return newOption("Labels", labels, func(s *settings) error {
		if name, ok := labels.(string); ok {
			s.embed.Labels = &input.Column{Name: name}
			return nil
		}
		columns, err := input.Columns(labels, "labels")
		if err != nil {
			return err
		}
		if len(columns) > 1 {
			return fmt.Errorf("labels must be one column, not %d", len(columns))
		}
		s.embed.Labels = &columns[0]
		return nil
	})
}

// PCA makes an embedding's Plot draw the principal components beside it.
func PCA() Option { return set("PCA", nil, func(s *settings) { s.pca = true }) }
