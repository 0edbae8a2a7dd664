package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/trials"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/partial"
)

// Minimize seeks the lowest value of a costly function, or other [Goals], by Bayesian
// optimisation: after a few points spread over the bounds, it evaluates f wherever
// Gaussian processes fitted to the results so far expect most improvement.
//
// The bounds are {low, high}, such a pair for each input, or a space as text:
//
//	"heat in [20,100], layers in 1..8, rate in log[1e-4,1], solvent in {water, ethanol}"
//
// f takes a []float64, or one float64, int, string or bool for each input. It returns
// a float64 for each measured goal, or a slice of them, and may also return an error. It is
// called on the caller's goroutine, one point at a time. An error, NaN or an infinity
// marks the point as failed, and the search steers away from it.
//
// If ctx is cancelled once there is a result, Minimize returns the study so far,
// with a warning and no error.
//
// Options: [Budget] (20, and 10 more for each input, unless given), [Names], [Goals],
// [Maximize], [Noisy], [Acquisition], [Surrogate], [Term], [Resume], [Journal], [Seed].
func Minimize(ctx context.Context, f, bounds any, opts ...Option) (*Study, error) {
	s, err := newSettings("Minimize", opts)
	if err != nil {
		return nil, err
	}
	work := partial.Begin(ctx)
	defer work.End()
	return newStudy(trials.Minimize(ctx, f, bounds, s.trialOptions(), func(soFar *trials.Study) {
		study, _ := newStudy(soFar, nil)
		work.Keep(study)
	}))
}

// A Study is a search for the best setting of an experiment. All that it knows
// is in its [Study.Table], so it can be saved as CSV and resumed. It is immutable.
type Study struct {
	// Best is the best point so far, or nil. For a noisy function it is the one that
	// the model expects most of, not the one with the luckiest result; Value is then
	// the model's estimate there and SD its uncertainty. Otherwise SD is 0.
	// Under Goals it is the feasible point that is best in the first objective.
	Best      []float64
	Value, SD float64
	// Setting is Best by name, each value a float64, int, string, bool or time.Time.
	// In Best and X, a choice that is no number is its place in the list, from 0.
	Setting map[string]any

	X [][]float64 // every point, in order
	Y []float64   // its result, or first objective; NaN if it failed or is pending

	study *trials.Study
}

func newStudy(s *trials.Study, err error) (*Study, error) {
	if err != nil {
		return nil, err
	}
	study := &Study{Value: s.Value, SD: s.SD, study: s}
	study.X, study.Y = s.Plain()
	if s.Leader >= 0 {
		study.Best = slices.Clone(s.Trials[s.Leader].X)
		study.Setting = s.Setting(s.Trials[s.Leader])
	}
	return study, nil
}

// NewStudy begins a search whose evaluations are made elsewhere, as in a
// laboratory: [Study.Ask] for points, and [Study.Tell] their results. The bounds
// are as for [Minimize].
//
// Options: [Names], [Goals], [Maximize], [Noisy], [Acquisition], [Surrogate], [Term], [Resume], [Seed].
func NewStudy(ctx context.Context, bounds any, opts ...Option) (*Study, error) {
	s, err := newSettings("NewStudy", opts)
	if err != nil {
		return nil, err
	}
	return newStudy(trials.NewStudy(ctx, bounds, s.trialOptions()))
}

// Ask returns the next n points to evaluate, which keep clear of each other and of
// those that are pending. It leaves the study as it is, so asking again gives the
// same points until [Study.Tell] or [Study.Await] has taken them in. A finite space
// may have fewer than n left; with none it is an error.
func (s *Study) Ask(ctx context.Context, n int, opts ...Option) (*Batch, error) {
	if err := noOptions("Ask", opts); err != nil {
		return nil, err
	}
	return newBatch(s.study.Ask(ctx, n))
}

// rows converts a batch, or points in any form that Predict takes.
func (s *Study) rows(x any) ([][]float64, error) {
	batch, ok := x.(*Batch)
	alike := func(a, b cov.Column) bool { return a.Name == b.Name && slices.Equal(a.Levels, b.Levels) }
	switch {
	case !ok || batch == nil:
		return s.study.Rows(x)
	case slices.EqualFunc(batch.batch.Columns, s.study.Columns, alike):
		return s.study.Rows(batch.X)
	}
	return s.study.Rows(batch.Table()) // another study's, so its names count
}

// Await returns the study with the points x, such as a [Batch], marked as pending:
// under way, with no result yet.
func (s *Study) Await(x any) (*Study, error) {
	rows, err := s.rows(x)
	if err != nil {
		return nil, err
	}
	return newStudy(s.study.Await(rows))
}

// Tell returns the study with the results y at the points x, which may be a
// [Batch] or any others. Under several [Goals], y has a row for each point, or is a
// table with their names. NaN is an evaluation that failed. A result within 2% of
// the bounds of a pending point, as when its settings were rounded, takes its place.
func (s *Study) Tell(ctx context.Context, x, y any, opts ...Option) (*Study, error) {
	if err := noOptions("Tell", opts); err != nil {
		return nil, err
	}
	rows, err := s.rows(x)
	if err != nil {
		return nil, err
	}
	return newStudy(s.study.Tell(ctx, rows, y))
}

// Warnings returns what was done on the user's behalf, and the reasons to doubt the result.
func (s *Study) Warnings() []string { return s.study.Findings().Warnings }

// Notes returns findings that are no cause for doubt, such as a best point on a bound.
func (s *Study) Notes() []string { return s.study.Findings().Notes }

// Table returns every point with its result and its status: "done", "pending", or
// "failed" and why. Under [Goals] it says which are feasible. [Resume] reads it back.
func (s *Study) Table() *table.Table { return s.study.Table() }

// Pareto returns the front: the feasible trials that no other beats in every objective,
// in order of the first, with each setting once. A noisy result is compared by its estimate, which
// gets a column such as "yield estimate". [Study.Plot] draws the front.
func (s *Study) Pareto() *table.Table { return s.study.Pareto() }

func (s *Study) report() report.Report {
	log, found := s.study.Log, s.study.Findings()
	r := report.Report{Lines: []string{s.headline()}, Warnings: found.Warnings, Notes: found.Notes}
	if len(log.Trials) == 0 {
		return r
	}
	pending := len(log.Those(trials.Trial.Pending))
	spent := phrase.Count(len(log.Trials)-pending, "evaluation")
	if pending > 0 {
		spent += fmt.Sprintf(", and %d pending", pending)
	}
	r.Lines = append(r.Lines, spent)
	r.Table = s.Table()
	if s.hasFront() {
		r.Table = s.Pareto()
	}
	return r
}

func (s *Study) hasFront() bool { return len(s.study.Objectives()) > 1 && s.study.Leader >= 0 }

func (s *Study) headline() string {
	study := s.study
	switch {
	case s.hasFront():
		return fmt.Sprintf("the front has %s, for %s", phrase.Count(len(study.Front), "trial"), study.Goals)
	case study.Leader < 0 && slices.ContainsFunc(study.Trials, trials.Trial.Done):
		return "no feasible result yet, for " + study.SpaceText()
	case study.Leader < 0:
		return "no result yet, for " + study.SpaceText()
	}
	m := study.Objectives()[0]
	word := "lowest"
	if study.Sign(m) < 0 {
		word = "highest"
	}
	if slices.ContainsFunc(study.Goals, dsl.Goal.Limited) {
		word += " feasible"
	}
	value := fmt.Sprintf("%.7g", s.Value)
	if s.SD > 0 {
		value = phrase.PlusMinus(s.Value, s.SD)
	}
	return fmt.Sprintf("the %s %s is %s, at %s", word, study.Goals[m].Name, value, study.Text(study.Trials[study.Leader]))
}

// String gives the best point and the table, or the front, and any warnings.
func (s *Study) String() string { return s.report().Text() }

// HTML is the summary as a notebook shows it.
func (s *Study) HTML() string { return s.report().HTML() }

// Plot draws the results in order with the best so far and, beside them, the model:
// as a curve over one input, a map over two, or for more a cut through the best
// point along each of the first eight. With several objectives it draws each against
// each other, with the front marked.
//
// Options: [Level].
func (s *Study) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	set, err := newSettings("Study.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Study(ctx, s.study, set.Level)
}
