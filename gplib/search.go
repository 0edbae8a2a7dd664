package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/partial"
	"github.com/gpnb/gpnb/internal/progress"
)

// Search finds covariances for regressing y on x. It grows sums, products and
// changepoints of base terms, fits each from its parent's values, and ranks them by
// BIC. Rows with a missing value are dropped. Above 1,000 rows it searches a part of
// them, and ranks the best few on all; it refuses more than 100,000.
//
// If ctx is cancelled on the way, Search returns the best so far, with a warning
// and no error.
//
// Options: [Bases], [Budget] (300, or 1,500 if thorough), [TimeLimit], [Thorough], [Mean], [Errors], [Seed],
// [On], [Jobs], [JobFolder].
func Search(ctx context.Context, x, y any, opts ...Option) (*Ranking, error) {
	set, err := newSettings("Search", opts, withTaskOptions("Bases", "Budget", "TimeLimit", "Thorough", "Mean", "Errors", "Seed")...)
	if err != nil {
		return nil, err
	}
	s, err := newStructureSearch(x, y, set)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: searchTask, Fraction: 1, Done: true})
	work := partial.Begin(ctx)
	defer work.End()
	r, err := s.run(ctx)
	if err == nil {
		work.Keep(r)
	}
	return r, err
}

const searchTask = "searching"

// How much a search does.
const (
	defaultCandidates, thoroughCandidates = 300, 1500
	defaultBreadth, thoroughBreadth       = 2, 10
	rankedRows                            = 10
	fewestQueued                          = 5 // a smaller round is not worth a cluster's queue

	// Above wholeRows, forms are tried on partRows. The best few are then fitted to
	// at most chainRows, and ranked on all.
	wholeRows, partRows, largeRankedRows = 1000, 800, 4
)

// A structureSearch is the state of one call of Search.
type structureSearch struct {
	all, part draft // the data, and the rows on which forms are tried
	series    int   // the column to backtest along, or −1
	on        task.Cluster
	budget    int
	timeLimit time.Duration

	grammar  *grammar.Grammar
	frontier *grammar.Frontier
	clues    map[string][]fit.Clue // by form
	rmse     map[string]float64    // by form
	tried    int

	warnings []string
}

func newStructureSearch(x, y any, set settings) (*structureSearch, error) {
	on, err := set.cluster()
	if err != nil {
		return nil, err
	}
	input, err := toSeries(x, "x")
	if err != nil {
		return nil, err
	}
	output, err := set.response.read(y)
	if err != nil {
		return nil, err
	}
	input, warnings := inputsOnly(input, output, set)
	budget, breadth := defaultCandidates, defaultBreadth
	if len(output.values) > screenRows { // fits are dear, and the leader is clearer
		breadth = 1
	}
	if set.thorough {
		budget, breadth, set.thorough = thoroughCandidates, thoroughBreadth, false
	}
	d, err := newDraft("", input, output, set)
	if err != nil {
		return nil, err
	}
	if err := checkSearchSize(d); err != nil {
		return nil, err
	}
	d.Warnings = slices.Concat(warnings, d.Warnings)
	inputs, unused := searchInputs(d)
	s := &structureSearch{
		all: d, part: d, series: seriesColumn(inputs), on: on, budget: cmp.Or(set.budget, budget), timeLimit: set.search.timeLimit,
		clues: map[string][]fit.Clue{}, rmse: map[string]float64{}, warnings: unused,
	}
	if d.Data.len() > wholeRows {
		s.part = thinned(d, s.series, partRows)
	}
	n := s.part.Data.len()
	s.grammar = &grammar.Grammar{Inputs: inputs, Bases: set.search.bases, MaxParams: max(3, n/3)}
	if s.grammar.Bases == nil {
		s.grammar.Bases = slices.DeleteFunc(grammar.Bases(), func(kind string) bool {
			// A long series needs a state-space form, and rq has none.
			return kind == "cosine" || kind == "rq" && s.series >= 0 && d.Data.len() > denseRows
		})
	}
	if constant(d.Data.y) {
		s.grammar.Bases = nil
	}
	s.frontier = grammar.NewFrontier(s.grammar, n, breadth)
	return s, nil
}

func (s *structureSearch) run(ctx context.Context) (*Ranking, error) {
	root, err := s.attempt(sprout, grammar.Noise()).run(ctx, s.part)
	if err != nil {
		return nil, err
	}
	s.tried++
	s.frontier.Record(root.Fitted)

	growing, settling := ctx, ctx
	if s.timeLimit > 0 {
		var stopGrowing, stopSettling func()
		growing, stopGrowing = context.WithTimeout(ctx, s.timeLimit/5*4)
		settling, stopSettling = context.WithTimeout(ctx, s.timeLimit)
		defer stopGrowing()
		defer stopSettling()
	}
	ended, err := s.grow(growing)
	if err != nil && growing.Err() == nil {
		return nil, err
	}
	if err != nil {
		ended = OutOfTime
	}
	finalists, err := s.settle(settling, s.part, s.series, leading(s.frontier.Ranked(), rankedRows))
	if err != nil && settling.Err() == nil {
		return nil, err
	}
	if err != nil {
		ended = OutOfTime
	}
	// A ranking must come even after an interrupt. These few rows take only a moment.
	calm := progress.With(context.WithoutCancel(ctx), nil)
	r, err := s.rank(calm, s.part, finalists, rankedRows)
	if errors.Is(err, errNoForm) {
		r, err = s.rank(calm, s.part, []grammar.Fitted{root.Fitted}, rankedRows)
	}
	if err != nil {
		return nil, err
	}
	if s.part.Data.len() < s.all.Data.len() {
		if whole, err := s.rankOnAll(ctx, r.fitted); err == nil {
			r = whole
		} else if ctx.Err() == nil {
			return nil, err
		}
	}
	if r.Ended = ended; ctx.Err() != nil {
		r.Ended = Interrupted
	}
	s.review(r)
	return r, r.best.review(calm)
}

func (s *structureSearch) attempt(kind attemptKind, f grammar.Form) attempt {
	return attempt{Kind: kind, Cov: s.grammar.String(f), Form: f, Series: s.series}
}

// grow fits round after round of forms.
func (s *structureSearch) grow(ctx context.Context) (Ending, error) {
	for {
		round, more := s.frontier.Next()
		if !more {
			return Converged, nil
		}
		if s.tried >= s.budget {
			return OutOfCandidates, nil
		}
		attempts := apply(round.Refine, func(f grammar.Form) attempt { return s.attempt(refine, f) })
		fresh := min(len(round.Sprout), s.budget-s.tried)
		for k, f := range slices.Concat(round.Sprout[:fresh], round.Resume) {
			t := s.attempt(sprout, f)
			if k >= fresh {
				t.Kind = resume
			}
			t.Bar, t.Clues = s.frontier.Bar(f), s.clues[s.grammar.String(round.Parent)]
			attempts = append(attempts, t)
		}
		on := s.on
		if len(attempts) < fewestQueued {
			on = nil
		}
		if err := s.runAttempts(ctx, on, s.part, attempts, s.frontier.Record); err != nil {
			return "", err
		}
		if fresh < len(round.Sprout) {
			return OutOfCandidates, nil
		}
	}
}

// runAttempts records each result as it comes. Their order makes no difference.
func (s *structureSearch) runAttempts(ctx context.Context, on task.Cluster, d draft, attempts []attempt, record func(grammar.Fitted)) error {
	n := float64(d.Data.len())
	job := task.Job[draft, attempt]{Shared: d, Tasks: attempts, Bytes: 3 * exact.Bytes(d.Data.len()), Seconds: func(t attempt) float64 {
		return 5 * float64(s.grammar.Params(t.Form)) * (1e-5 + 3e-9*n*n + 2e-11*n*n*n)
	}}
	s.report(ctx)
	return attemptTasks.Run(ctx, on, job, func(i int, v verdict, err error) error {
		t := attempts[i]
		if t.Kind == sprout {
			s.tried++
		}
		if err != nil && err.Error() == fit.ErrNoStart.Error() { // only its text comes back from a cluster
			return nil
		} else if err != nil {
			return fmt.Errorf("fitting %s: %w", t.Cov, err)
		}
		if t.Kind == refine {
			s.clues[t.Cov] = v.Clues
		} else if !math.IsNaN(v.RMSE) {
			s.rmse[t.Cov] = v.RMSE
		}
		record(v.Fitted)
		s.report(ctx)
		return nil
	})
}

// report shows the count of candidates and, on further lines, the best few.
func (s *structureSearch) report(ctx context.Context) {
	const shown = 5
	if !progress.Wanted(ctx) {
		return
	}
	lines := []string{count(s.tried, "candidate")}
	for k, f := range leading(s.frontier.Ranked(), shown) {
		lines = append(lines, fmt.Sprintf("%d. BIC %.1f  %s", k+1, s.frontier.BIC(f), s.grammar.String(f.Form)))
	}
	progress.Report(ctx, progress.Update{Task: searchTask, Fraction: float64(s.tried) / float64(s.budget), Detail: strings.Join(lines, "\n")})
}

func leading(fits []grammar.Fitted, most int) []grammar.Fitted { return fits[:min(len(fits), most)] }
