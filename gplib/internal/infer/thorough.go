package infer

import (
	"context"
	"errors"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/internal/progress"
)

// maximiseThoroughly searches as usual and then thoroughly, and keeps the better. More
// starts are not a superset of fewer, and may crowd out the one that leads to the top.
func (k *Kind) maximiseThoroughly(ctx context.Context, p Problem, f fit.Problem) (*Solver, *fit.Result, error) {
	const usualShare = 0.15 // of the progress
	plain, plainSearch := p, f
	plain.Thorough = false
	plainSearch.Thorough = false
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	first, usual, err := k.maximise(partOfProgress(ctx, 0, usualShare), plain, plainSearch)
	if err != nil && !errors.Is(err, fit.ErrNoStart) {
		return nil, nil, err
	}
	second, thorough, err := k.maximise(partOfProgress(ctx, usualShare, 1), p, f)
	switch {
	case err != nil || usual == nil:
		return second, thorough, err
	case usual.Value > thorough.Value:
		return first, usual.Against(thorough, f), nil
	}
	return second, thorough.Against(usual, f), nil
}

// partOfProgress returns a context in which a whole task fills a part of the bar.
func partOfProgress(ctx context.Context, from, to float64) context.Context {
	if !progress.Wanted(ctx) {
		return ctx
	}
	return progress.With(ctx, func(u progress.Update) {
		u.Fraction = from + (to-from)*u.Fraction
		u.Done = false
		progress.Report(ctx, u)
	})
}
