package trials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Rules are the ways to rate a point.
var Rules = map[string]acquire.Rule{"ei": acquire.ExpectedImprovement, "bound": acquire.ConfidenceBound(2)}

// Ask returns a log of the next n points alone.
func (s *Study) Ask(ctx context.Context, n int) (Log, error) {
	const maxBatch = 200
	if n < 1 || n > maxBatch {
		return Log{}, fmt.Errorf("cannot give %d points; ask for 1 to %d", n, maxBatch)
	}
	s, err := s.Current(ctx)
	if err != nil {
		return Log{}, err
	}
	defer progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: 1, Done: true})
	l := s.Log
	for k := range n {
		progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: float64(k) / float64(n)})
		l, err = s.queueNext(ctx, l, len(s.Trials)+n)
		if err != nil {
			return Log{}, err
		}
	}
	l.Trials = l.Trials[len(s.Trials):]
	return l, nil
}

// queueNext adds a point to a log that has the study's trials and perhaps more that
// are pending, and is to grow to a given length.
func (s *Study) queueNext(ctx context.Context, l Log, length int) (Log, error) {
	if err := ctx.Err(); err != nil {
		return l, err
	}
	switch size := l.opening(); {
	case len(s.Trials) == 0:
		return l.queue(l.spreading(s.options, max(size, length)))
	case len(l.Trials) < size || s.Surrogate == nil:
		return l.queue(l.spreading(s.options, size))
	}
	noisy, known := s.noise()
	f := s.Surrogate.Fit
	search := acquire.Search{
		Box:     l.Box,
		Rule:    Rules[cmp.Or(s.options.Rule, "ei")],
		Noisy:   noisy && known,
		Value:   acquire.Process{Posterior: infer.Factored(f.Posterior), Theta: f.Theta},
		Spread:  dist.SD(f.Rows.Y),
		Done:    l.units(l.Those(Trial.Done)),
		Failed:  l.units(l.Those(Trial.Failed)),
		Pending: l.units(l.Those(Trial.Pending)),
	}
	u, err := search.Next(ctx, s.options.random(len(l.Trials)))
	if err != nil {
		return l, err
	}
	return l.queue(u)
}

// spreading returns the point that best fills the box: one of a Latin hypercube
// of so many while there are fewer trials, and after that the one in the widest gap.
func (l Log) spreading(o Options, size int) []float64 {
	d, n := len(l.Columns), len(l.Trials)
	candidates := design.Uniform(1000, d, o.random(n))
	if n < size {
		candidates = design.Latin(size, d, o.random(-1))
	}
	u, _ := design.Farthest(candidates, l.units(l.Trials))
	return u
}

// Await returns the study with some points marked as pending.
func (s Study) Await(rows [][]float64) (_ *Study, err error) {
	s.Log, err = s.with(list.Map(rows, pending)...)
	return &s, err
}

// Tell returns the study with the results y at some points. Each takes the place of a pending trial nearby.
func (s *Study) Tell(ctx context.Context, rows [][]float64, y any) (*Study, error) {
	results, err := input.Split(y, "y")
	switch {
	case err != nil:
		return nil, err
	case len(results) != 1 || results[0].Texts != nil:
		return nil, errors.New("y must be one column of numbers, with NaN for an evaluation that failed")
	case results[0].Len() != len(rows):
		return nil, fmt.Errorf("x has %s but y has %d", phrase.Count(len(rows), "row"), results[0].Len())
	}
	l := s.Log
	for i, x := range rows {
		t := outcome(x, results[0].Values[i])
		if k := l.awaiting(x); k >= 0 {
			l = l.replacing(k, t)
			continue
		}
		l, err = l.with(t)
		if err != nil {
			return nil, err
		}
	}
	return l.study(ctx, s.options)
}

// awaiting returns the pending trial that a result at x answers, or −1.
func (l Log) awaiting(x []float64) int {
	match := -1
	nearest := 0.02 // of the box, which allows for rounded settings
	for k, t := range l.Trials {
		if !t.Pending() {
			continue
		}
		if gap := floats.Distance(l.Box.Unit(x), l.Box.Unit(t.X), math.Inf(1)); gap < nearest {
			match, nearest = k, gap
		}
	}
	return match
}
