package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/internal/partial"
	"github.com/gpnb/gpnb/internal/progress"
)

// Minimize seeks the lowest value of a costly function over a box, by Bayesian
// optimisation: after a few points spread over the box, it evaluates f wherever a
// Gaussian process fitted to the results so far expects most improvement.
//
// f is a func([]float64) float64, or takes one float64 for each input, and may
// also return an error. It is called on the caller's goroutine, one point at a
// time. An error, NaN or an infinity marks the point as failed, and the search
// steers away from it. The bounds are {low, high}, or such a pair for each input.
//
// If ctx is cancelled once there is a result, Minimize returns the study so far,
// with a warning and no error.
//
// Options: [Budget] (20, and 10 more for each input, unless given), [Names],
// [Maximize], [Noisy], [Acquisition], [Surrogate], [Term], [Resume], [Journal], [Seed].
func Minimize(ctx context.Context, f, bounds any, opts ...Option) (*Study, error) {
	s, err := newSettings("Minimize", opts, slices.Concat([]string{"Budget", "Journal"}, studyOptions)...)
	if err != nil {
		return nil, err
	}
	book, err := openLogbook(ctx, bounds, s)
	if err != nil {
		return nil, err
	}
	function, err := toObjective(f, len(book.columns))
	if err != nil {
		return nil, err
	}
	budget, err := s.evaluations(20 + 10*len(book.columns))
	if err != nil {
		return nil, err
	}
	study, err := newStudy(ctx, book, s)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "optimising", Fraction: 1, Done: true})
	work := partial.Begin(ctx)
	defer work.End()
	for spent := len(book.trials) - len(book.those(trial.pending)); spent < budget; spent++ {
		update := progress.Update{Task: "optimising", Fraction: float64(spent) / float64(budget), Detail: count(spent, "evaluation")}
		if study.leader >= 0 {
			update.Detail += fmt.Sprintf(", best %.6g at %s", study.Value, book.text(study.book.trials[study.leader]))
			soFar := *study // a stopped cell's f never returns
			soFar.stale = true
			work.Keep(&soFar)
		}
		progress.Report(ctx, update)
		switch study, err = study.step(ctx, function); {
		case err == nil:
		case study.leader >= 0 && errors.Is(err, ctx.Err()):
			work.Keep(study)
			return study, nil
		default:
			return nil, err
		}
	}
	if len(study.book.those(trial.done)) == 0 {
		return nil, errors.New(study.book.failures())
	}
	return study, nil
}

// step makes one evaluation. With an error, it returns the study as far as it got.
func (s *Study) step(ctx context.Context, f objective) (*Study, error) {
	book, err := s.queue(ctx)
	if err == nil {
		book, err = book.evaluate(ctx, f, slices.IndexFunc(book.trials, trial.pending), s.settings.design.journal)
	}
	var next *Study
	if err == nil {
		next, err = newStudy(ctx, book, s.settings)
	}
	if err == nil {
		return next, nil
	}
	stopped := &Study{book: book, settings: s.settings, belief: s.belief, stale: true}
	return stopped, cmp.Or(stopped.conclude(context.WithoutCancel(ctx)), err)
}

// queue returns the logbook with a pending trial. If the model sees noise, which
// may only be fine detail, that is a repeat of the best point, to settle the matter.
func (s *Study) queue(ctx context.Context) (logbook, error) {
	b := s.book
	if slices.ContainsFunc(b.trials, trial.pending) {
		return b, nil
	}
	if noisy, known := s.noise(); noisy && !known && s.leader >= 0 && len(b.trials) >= 2*b.opening() {
		x := b.trials[s.leader].x
		if len(b.those(func(t trial) bool { return slices.Equal(t.x, x) })) == 1 {
			return b.with(trial{x: x, y: math.NaN()})
		}
	}
	u, err := s.next(ctx, b, len(b.trials)+1)
	if err != nil {
		return b, err
	}
	return b.with(trial{x: b.box.At(u), y: math.NaN()})
}
