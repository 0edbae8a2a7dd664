package gplib

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/search"
	"github.com/gpnb/gpnb/internal/partial"
)

// Search finds covariances for regressing y on x. It grows sums, products and
// changepoints of base terms, fits each from its parent's values, and ranks them by
// BIC. Longitude and latitude are read as a sphere. Rows with a missing value are dropped. Above 1,000 rows it searches a part of
// them, and ranks the best few on all; it refuses more than 100,000.
//
// If ctx is cancelled on the way, Search returns the best so far, with a warning
// and no error.
//
// Options: [Bases], [Budget] (300, or 1,500 if thorough), [TimeLimit], [Thorough], [BestFit], [Mean],
// [MeanOnly], [Errors], [Seed], [On], [Jobs], [JobFolder].
func Search(ctx context.Context, x, y any, opts ...Option) (*Ranking, error) {
	s, err := newSettings("Search", opts)
	if err != nil {
		return nil, err
	}
	s.search.Budget = s.budget
	s.search.On, err = s.tasks.cluster(s.Spec.Functions)
	if err != nil {
		return nil, err
	}
	request, err := s.Read(x, y)
	if err != nil {
		return nil, err
	}
	work := partial.Begin(ctx)
	defer work.End()
	found, err := search.Run(ctx, request, s.search)
	if err != nil {
		return nil, err
	}
	r := newRanking(found)
	work.Keep(r)
	return r, nil
}

// Bases chooses the terms from which Search builds, such as gp.Bases("se", "periodic").
// The default is all of const, linear, se, matern52, matern32, matern12, rq, periodic,
// group and changepoint; cosine may be chosen too. Every candidate has noise.
func Bases(terms ...string) Option {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(terms, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	names := grammar.BaseNames(words)
	return newOption("Bases", names, func(s *settings) error {
		if len(names) == 0 {
			return errors.New(`gp.Bases needs a term other than noise, as in gp.Bases("se", "periodic")`)
		}
		for _, name := range names {
			if _, err := lookup.Choose("base term", name, grammar.Bases()); err != nil {
				return err
			}
		}
		s.search.Bases = names
		return nil
	})
}

// TimeLimit ends a Search after about so long, such as 30*time.Second. If it does
// end one, the ranking depends on the speed of the machine.
func TimeLimit(limit time.Duration) Option {
	return newOption("TimeLimit", limit, func(s *settings) error {
		if limit < time.Millisecond {
			return fmt.Errorf("gp.TimeLimit(%v): give at least a millisecond, with its unit, as in 30*time.Second", limit)
		}
		s.search.TimeLimit = limit
		return nil
	})
}
