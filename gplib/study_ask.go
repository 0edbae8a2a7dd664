package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Batch is points to evaluate.
type Batch struct {
	X [][]float64 // by row

	book logbook // of these points alone
}

// Table returns the points.
func (b *Batch) Table() *table.Table {
	return tabulate(inputColumns(b.book.columns, b.book.points(b.book.trials)))
}

// String returns the table as text.
func (b *Batch) String() string { return b.Table().String() }

// HTML returns the table as a notebook shows it.
func (b *Batch) HTML() string { return b.Table().HTML() }

const maxBatch = 200

// Ask returns the next n points to evaluate, which keep clear of each other and of
// those that are pending. It leaves the study as it is, so asking again gives the
// same points until [Study.Tell] or [Study.Await] has taken them in.
func (s *Study) Ask(ctx context.Context, n int, opts ...Option) (*Batch, error) {
	if _, err := newSettings("Ask", opts); err != nil {
		return nil, err
	}
	if n < 1 || n > maxBatch {
		return nil, fmt.Errorf("cannot give %d points; ask for 1 to %d", n, maxBatch)
	}
	s, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: 1, Done: true})
	book := s.book
	for k := range n {
		progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: float64(k) / float64(n)})
		u, err := s.next(ctx, book, len(s.book.trials)+n)
		if err == nil {
			book, err = book.with(trial{x: book.box.At(u), y: math.NaN()})
		}
		if err != nil {
			return nil, err
		}
	}
	book.trials = book.trials[len(s.book.trials):]
	x, _ := book.plain()
	return &Batch{x, book}, nil
}

// opening is the number of points that are spread over the box before a model chooses any.
func (b logbook) opening() int { return 2*len(b.columns) + 3 }

// stream returns the random numbers of one step, which so depend on the seed and the step alone.
func stream(seed uint64, step int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(step))) }

// spreading returns the point that best fills the box: one of a Latin hypercube
// of so many while there are fewer trials, and after that the one in the widest gap.
func (b logbook) spreading(seed uint64, size int) []float64 {
	d, n := len(b.columns), len(b.trials)
	candidates := design.Uniform(1000, d, stream(seed, n))
	if n < size {
		candidates = design.Latin(size, d, stream(seed, -1))
	}
	u, _ := design.Farthest(candidates, b.units(b.trials))
	return u
}

// next chooses a point, given a logbook that has the study's trials and perhaps more
// that are pending, and is to grow to a given length.
func (s *Study) next(ctx context.Context, b logbook, length int) ([]float64, error) {
	switch size := b.opening(); {
	case len(s.book.trials) == 0:
		return b.spreading(s.settings.seed, max(size, length)), ctx.Err()
	case len(b.trials) < size || s.belief.value == nil:
		return b.spreading(s.settings.seed, size), ctx.Err()
	}
	noisy, known := s.noise()
	m := s.belief.value
	search := acquire.Search{
		Box: b.box, Rule: acquisitions[cmp.Or(s.settings.design.rule, "ei")], Noisy: noisy && known,
		Value: acquire.Process{Posterior: m.posterior.(*exact.Posterior), Theta: m.theta}, Spread: spread(m.data.y),
		Done: b.units(b.those(trial.done)), Failed: b.units(b.those(trial.failed)), Pending: b.units(b.those(trial.pending)),
	}
	return search.Next(ctx, stream(s.settings.seed, len(b.trials)))
}

// rows converts a batch, or points in any form that Predict takes.
func (s *Study) rows(x any) ([][]float64, error) {
	if batch, ok := x.(*Batch); ok && batch != nil {
		x = batch.X
	}
	return s.book.rows(x)
}

// Await returns the study with the points x, such as a [Batch], marked as pending:
// under way, with no result yet.
func (s *Study) Await(x any) (*Study, error) {
	rows, err := s.rows(x)
	if err != nil {
		return nil, err
	}
	waiting := *s
	if waiting.book, err = s.book.with(apply(rows, func(x []float64) trial { return trial{x: x, y: math.NaN()} })...); err != nil {
		return nil, err
	}
	waiting.X, waiting.Y = waiting.book.plain()
	waiting.Best = slices.Clone(s.Best)
	return &waiting, nil
}

// Tell returns the study with the results y at the points x, which may be a
// [Batch] or any others. NaN is an evaluation that failed. A result within 2% of
// the bounds of a pending point, as when its settings were rounded, takes its place.
func (s *Study) Tell(ctx context.Context, x, y any, opts ...Option) (*Study, error) {
	if _, err := newSettings("Tell", opts); err != nil {
		return nil, err
	}
	rows, err := s.rows(x)
	if err != nil {
		return nil, err
	}
	results, err := split(y, "y")
	switch {
	case err != nil:
		return nil, err
	case len(results) != 1 || results[0].texts != nil:
		return nil, fmt.Errorf("y must be one column of numbers, with NaN for an evaluation that failed")
	case len(results[0].values) != len(rows):
		return nil, fmt.Errorf("x has %s but y has %d", count(len(rows), "row"), len(results[0].values))
	}
	book := s.book
	for i, x := range rows {
		t := outcome(x, results[0].values[i])
		if k := book.awaiting(x); k >= 0 {
			book = book.replacing(k, t)
		} else if book, err = book.with(t); err != nil {
			return nil, err
		}
	}
	return newStudy(ctx, book, s.settings)
}

// awaiting returns the pending trial that a result at x answers, or −1.
func (b logbook) awaiting(x []float64) int {
	match, nearest := -1, 0.02
	for k, t := range b.trials {
		if !t.pending() {
			continue
		}
		if gap := floats.Distance(b.box.Unit(x), b.box.Unit(t.x), math.Inf(1)); gap < nearest {
			match, nearest = k, gap
		}
	}
	return match
}
