package trials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Minimize runs a study of f. Before each evaluation it hands keep what an interrupt
// would leave. If ctx is cancelled once there is a result, it returns the study so far.
func Minimize(ctx context.Context, f, bounds any, o Options, keep func(*Study)) (*Study, error) {
	l, function, err := openWith(ctx, f, bounds, o)
	if err != nil {
		return nil, err
	}
	budget, err := o.budget(20 + 10*len(l.Columns))
	if err != nil {
		return nil, err
	}
	s, err := l.study(ctx, o)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "optimising", Fraction: 1, Done: true})
	for spent := len(l.Trials) - len(l.Those(Trial.Pending)); spent < budget; spent++ {
		update := progress.Update{Task: "optimising", Fraction: float64(spent) / float64(budget), Detail: phrase.Count(spent, "evaluation")}
		if s.Leader >= 0 {
			update.Detail += fmt.Sprintf(", best %.6g at %s", s.Value, s.Text(s.Trials[s.Leader]))
		}
		if s.hasResult() {
			soFar := *s // a stopped cell's f never returns
			soFar.stale = true
			keep(&soFar)
		}
		progress.Report(ctx, update)
		s, err = s.step(ctx, function)
		if err == nil {
			continue
		}
		if errors.Is(err, errExhausted) {
			s.stale = false
			break
		}
		if s == nil || !s.hasResult() || !errors.Is(err, ctx.Err()) {
			return nil, err
		}
		keep(s)
		return s, nil
	}
	if !s.hasResult() {
		return nil, errors.New(s.failures())
	}
	return s, nil
}

func (l Log) hasResult() bool { return slices.ContainsFunc(l.Trials, Trial.Done) }

// step makes one evaluation. With an error, it returns the study as far as it got, if it can.
func (s *Study) step(ctx context.Context, f objective) (*Study, error) {
	stopped := func(l Log, cause error) (*Study, error) {
		soFar, err := Study{Log: l, Surrogates: s.Surrogates, options: s.options, stale: true}.ranked(context.WithoutCancel(ctx))
		return soFar, cmp.Or(err, cause)
	}
	l, err := s.withPending(ctx)
	if err != nil {
		return stopped(l, err)
	}
	l, err = l.evaluate(ctx, f, slices.IndexFunc(l.Trials, Trial.Pending), s.options.Journal)
	if err != nil {
		return stopped(l, err)
	}
	next, err := l.study(ctx, s.options)
	if err != nil {
		return stopped(l, err)
	}
	return next, nil
}

// withPending returns the log with a pending trial. That may be a probe for noise.
func (s *Study) withPending(ctx context.Context) (Log, error) {
	if slices.ContainsFunc(s.Trials, Trial.Pending) {
		return s.Log, nil
	}
	if x := s.probe(); x != nil {
		return s.with(s.pending(x))
	}
	return s.queueNext(ctx, s.Log, len(s.Trials)+1)
}
