package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Study is a search for the minimum of a function over a box. All that it knows
// is in its [Study.Table], so it can be saved as CSV and resumed. It is immutable.
type Study struct {
	// Best is the best point so far, or nil. For a noisy function it is the one that
	// the model expects most of, not the one with the luckiest result; Value is then
	// the model's estimate there and SD its uncertainty. Otherwise SD is 0.
	Best      []float64
	Value, SD float64

	X [][]float64 // every point, in order
	Y []float64   // its result; NaN if it failed or is pending

	book     logbook
	settings settings
	belief   belief
	stale    bool // an interrupt left the belief behind the trials
	leader   int  // the trial at Best, or −1
}

var studyOptions = []string{"Names", "Maximize", "Noisy", "Acquisition", "Surrogate", "Term", "Resume", "Seed"}

// NewStudy begins a search whose evaluations are made elsewhere, as in a
// laboratory: [Study.Ask] for points, and [Study.Tell] their results. The bounds
// are as for [Minimize].
//
// Options: [Names], [Maximize], [Noisy], [Acquisition], [Surrogate], [Term], [Resume], [Seed].
func NewStudy(ctx context.Context, bounds any, opts ...Option) (*Study, error) {
	s, err := newSettings("NewStudy", opts, studyOptions...)
	if err != nil {
		return nil, err
	}
	book, err := openLogbook(ctx, bounds, s)
	if err != nil {
		return nil, err
	}
	return newStudy(ctx, book, s)
}

func newStudy(ctx context.Context, book logbook, settings settings) (_ *Study, err error) {
	s := &Study{book: book, settings: settings}
	if s.belief, err = s.believe(ctx); err != nil {
		return nil, err
	}
	if err := s.conclude(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// current returns the study with a belief that has seen every trial.
func (s *Study) current(ctx context.Context) (*Study, error) {
	if !s.stale {
		return s, nil
	}
	return newStudy(ctx, s.book, s.settings)
}

// sign turns the function into one to minimise.
func (s *Study) sign() float64 {
	if s.settings.design.maximize {
		return -1
	}
	return 1
}

// noise reports whether the function is noisy, and whether that is known or only the model's guess.
func (s *Study) noise() (noisy, known bool) {
	if stated := s.settings.design.noisy; stated != nil {
		return *stated, true
	}
	if exist, differ := s.book.replicates(); exist {
		return differ, true
	}
	return s.belief.seesNoise(), false
}

// conclude fills in the public fields.
func (s *Study) conclude(ctx context.Context) error {
	s.X, s.Y = s.book.plain()
	s.Best, s.Value, s.SD, s.leader = nil, math.NaN(), 0, -1
	rows := slices.DeleteFunc(sequence(len(s.Y)), func(i int) bool { return math.IsNaN(s.Y[i]) || !s.book.box.Holds(s.X[i]) })
	if len(rows) == 0 {
		return nil
	}
	contenders := apply(rows, func(i int) trial { return s.book.trials[i] })
	values := resultsOf(contenders)
	lower, upper := values, values
	if noisy, _ := s.noise(); noisy && s.belief.value != nil {
		var err error
		if values, lower, upper, err = s.belief.at(progress.With(ctx, nil), s.book.points(contenders), math.Erf(1/math.Sqrt2)); err != nil {
			return err
		}
	}
	k := floats.MinIdx(apply(values, func(v float64) float64 { return s.sign() * v }))
	s.Best, s.Value, s.SD, s.leader = slices.Clone(contenders[k].x), values[k], (upper[k]-lower[k])/2, rows[k]
	return nil
}

// Warnings returns what was done on the user's behalf, and the reasons to doubt the result.
func (s *Study) Warnings() []string {
	b := s.book
	warnings, done := slices.Clone(b.warnings), b.those(trial.done)
	if s.stale {
		warnings = append(warnings, "the run was interrupted; give its Table to gp.Resume to carry on")
	}
	if failures := b.failures(); failures != "" {
		warnings = append(warnings, failures)
	}
	if outside := b.those(func(t trial) bool { return t.done() && !b.box.Holds(t.x) }); len(outside) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s outside the bounds, the first at %s, informed the model but cannot be the best", count(len(outside), "result"), b.text(outside[0])))
	}
	if len(done) > 1 && constant(resultsOf(done)) {
		warnings = append(warnings, fmt.Sprintf("%s is %g at every point so far, so there is nothing to follow, and the points only fill the box", b.output, done[0].y))
	}
	if s.belief.value != nil {
		warnings = append(warnings, s.belief.value.warnings...)
	}
	return warnings
}

func (s *Study) notes() (notes []string) {
	b := s.book
	if s.leader < 0 {
		return nil
	}
	if noisy, _ := s.noise(); noisy && s.belief.value != nil {
		notes = append(notes, fmt.Sprintf("%s is taken to be noisy, so the best point is the one that the model expects most of; its own result was %.6g", b.output, b.trials[s.leader].y))
	}
	if len(b.trials) <= b.opening() {
		return append(notes, fmt.Sprintf("the first %d points only spread over the box; the search begins after them", b.opening()))
	}
	for j, v := range b.trials[s.leader].x {
		if v == b.box.Lo[j] || v == b.box.Hi[j] {
			notes = append(notes, fmt.Sprintf("%s is at its bound, %s; there may be better beyond it", b.columns[j].Name, placeText(b.columns[j], v)))
		}
	}
	return notes
}

// Table returns every point with its result and its status: "done", "pending", or
// "failed" and why. [Resume] reads it back.
func (s *Study) Table() *table.Table { return s.book.table() }

func (s *Study) report() report {
	b := s.book
	r := report{lines: []string{"no result yet, for " + boxText(b.columns, b.box)}, warnings: s.Warnings(), notes: s.notes()}
	if len(b.trials) > 0 {
		r.table = s.Table()
	}
	if s.leader >= 0 {
		word, value := "lowest", fmt.Sprintf("%.7g", s.Value)
		if s.sign() < 0 {
			word = "highest"
		}
		if s.SD > 0 {
			value = plusMinus(s.Value, s.SD)
		}
		r.lines = []string{fmt.Sprintf("the %s %s is %s, at %s", word, b.output, value, b.text(b.trials[s.leader]))}
	}
	if pending := len(b.those(trial.pending)); len(b.trials) > 0 {
		r.lines = append(r.lines, count(len(b.trials)-pending, "evaluation"))
		if pending > 0 {
			r.lines[1] += fmt.Sprintf(", and %d pending", pending)
		}
	}
	return r
}

// String gives the best point, the table and any warnings.
func (s *Study) String() string { return s.report().text() }

// HTML is the summary as a notebook shows it.
func (s *Study) HTML() string { return s.report().html() }
