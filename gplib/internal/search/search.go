package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/progress"
)

// Options say what a search may try.
type Options struct {
	Bases     []string // nil for the default
	Budget    int      // of candidates; 0 for the default
	TimeLimit time.Duration
	On        task.Cluster
}

// How much a search does.
const (
	defaultCandidates, thoroughCandidates = 300, 1500
	defaultBreadth, thoroughBreadth       = 2, 10
	rankedRows                            = 10
	fewestQueued                          = 5 // a smaller round is not worth a cluster's queue

	// Above wholeRows, forms are tried on partRows. The best few are then fitted to
	// at most finalRows, and ranked on all.
	wholeRows, partRows, finalRows, largeRankedRows = 1000, 800, 2000, 4
)

// An Ending says why a search stopped.
type Ending string

// The endings.
const (
	Converged       Ending = "converged"
	OutOfCandidates Ending = "out of candidates"
	OutOfTime       Ending = "out of time"
	Interrupted     Ending = "interrupted"
)

const title = "searching"

// A searcher is the state of one search.
type searcher struct {
	Options
	all, part model.Request // the data, and the rows on which forms are tried
	series    int           // the column to backtest along, or −1
	askedMean string        // the user's, or ""

	grammar  *grammar.Grammar
	frontier *grammar.Frontier
	clues    map[string][]fit.Clue // by form
	rmse     map[string]float64    // by form
	tried    int

	warnings []string
}

// Run searches the rows of a request, whose covariance is ignored. If ctx is
// cancelled on the way, it returns the best so far, as a best fit.
func Run(ctx context.Context, r model.Request, o Options) (*Ranking, error) {
	r = r.WithoutManyCopies()
	if err := checkSize(r); err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: title, Fraction: 1, Done: true})
	bestFit := r.Spec.BestFit
	r.Spec.BestFit = true // candidates are ranked by their optima
	ranking, err := newSearcher(r, o).run(ctx)
	if err != nil || bestFit {
		return ranking, err
	}
	averaged, err := ranking.Best.Averaged(progress.With(ctx, nil))
	switch {
	case ctx.Err() != nil:
		return ranking, nil
	case err != nil:
		return nil, err
	}
	ranking.Best = averaged
	return ranking, nil
}

func newSearcher(r model.Request, o Options) *searcher {
	n := r.Rows.Len()
	budget, breadth := defaultCandidates, defaultBreadth
	if n > infer.ScreenRows { // fits are dear, and the leader is clearer
		breadth = 1
	}
	if r.Spec.Thorough {
		budget, breadth = thoroughCandidates, thoroughBreadth
		r.Spec.Thorough = false // it means more forms, not more starts for each
	}
	// Forms are tried under one mean, or those that integrate their level out would be charged for it and the rest not.
	askedMean := r.Spec.Mean
	r.Spec.Mean = cmp.Or(askedMean, mean.Default(mean.Setting{Function: r.Spec.Functions.Mean != nil, CarriesLevel: true}).Name)
	o.Budget = cmp.Or(o.Budget, budget)
	var places []geo.Pair
	if o.Bases == nil || grammar.HasSmooth(o.Bases) {
		places = placesOf(r)
	}
	inputs, unused := describeInputs(r, places)
	s := &searcher{
		Options: o, all: r, part: r, series: seriesColumn(r, inputs), askedMean: askedMean,
		clues: map[string][]fit.Clue{}, rmse: map[string]float64{}, warnings: unused,
	}
	if n > wholeRows {
		s.part = thinned(r, s.series, partRows)
	}
	s.grammar = &grammar.Grammar{Inputs: inputs, Bases: o.Bases, MaxParams: max(3, s.part.Rows.Len()/3)}
	if o.Bases == nil {
		s.grammar.Bases = grammar.DefaultBases(s.series >= 0 && n > infer.DenseRows)
	}
	if dist.Constant(r.Rows.Y) {
		s.grammar.Bases = nil
	}
	s.frontier = grammar.NewFrontier(s.grammar, s.part.Rows.Len(), breadth)
	return s
}

func (s *searcher) run(ctx context.Context) (*Ranking, error) {
	root, err := s.attempt(newForm, grammar.Noise()).run(ctx, s.part)
	if err != nil {
		return nil, err
	}
	if root.NoStart {
		return nil, fit.ErrNoStart
	}
	s.tried++
	s.frontier.Record(root.Fitted)
	finalists, ended, err := s.explore(ctx)
	if err != nil {
		return nil, err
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
	if s.part.Rows.Len() < s.all.Rows.Len() {
		whole, err := s.rankOnAll(ctx, r.forms)
		if err == nil {
			r = whole
		} else if ctx.Err() == nil {
			return nil, err
		}
	}
	r.Ended = ended
	if ctx.Err() != nil {
		r.Ended = Interrupted
	}
	r.Findings = s.review(r)
	r.Best, err = check.Review(calm, r.Best)
	return r, err
}

// explore grows forms, and then finishes the best, within any time limit.
func (s *searcher) explore(ctx context.Context) (finalists []grammar.Fitted, ended Ending, err error) {
	growing, finishing := ctx, ctx
	if s.TimeLimit > 0 {
		var stopGrowing, stopFinishing func()
		growing, stopGrowing = context.WithTimeout(ctx, s.TimeLimit/5*4)
		finishing, stopFinishing = context.WithTimeout(ctx, s.TimeLimit)
		defer stopGrowing()
		defer stopFinishing()
	}
	ended, errGrowing := s.grow(growing)
	if errGrowing != nil && growing.Err() == nil {
		return nil, "", errGrowing
	}
	finalists, err = s.finish(finishing, s.part, s.series, list.First(s.frontier.Ranked(), rankedRows))
	if err != nil && finishing.Err() == nil {
		return nil, "", err
	}
	if errGrowing != nil || err != nil {
		ended = OutOfTime
	}
	return finalists, ended, nil
}

func (s *searcher) attempt(kind attemptKind, f grammar.Form) attempt {
	return attempt{Kind: kind, Cov: s.grammar.String(f), Form: f, Series: s.series}
}

// grow fits round after round of forms.
func (s *searcher) grow(ctx context.Context) (Ending, error) {
	for {
		round, more := s.frontier.Next()
		if !more {
			return Converged, nil
		}
		if s.tried >= s.Budget {
			return OutOfCandidates, nil
		}
		attempts := list.Map(round.Refine, func(f grammar.Form) attempt { return s.attempt(parent, f) })
		add := func(kind attemptKind, forms []grammar.Form) {
			for _, f := range forms {
				a := s.attempt(kind, f)
				a.Bar = s.frontier.Bar(f)
				a.Clues = s.clues[s.grammar.String(round.Parent)]
				attempts = append(attempts, a)
			}
		}
		fresh := list.First(round.Sprout, s.Budget-s.tried)
		add(newForm, fresh)
		add(oldForm, round.Resume)
		on := s.On
		if len(attempts) < fewestQueued {
			on = nil
		}
		if err := s.runAttempts(ctx, on, s.part, attempts, s.frontier.Record); err != nil {
			return "", err
		}
		if len(fresh) < len(round.Sprout) {
			return OutOfCandidates, nil
		}
	}
}

// runAttempts records each result as it comes. Their order makes no difference.
func (s *searcher) runAttempts(ctx context.Context, on task.Cluster, r model.Request, attempts []attempt, record func(grammar.Fitted)) error {
	const evaluationsPerParam, matrices = 5, 3
	cost := infer.GuessCost(likelihood.Catalog[0], r.Rows.Len(), 1)
	job := task.Job[model.Request, attempt]{
		Shared:  r,
		Tasks:   attempts,
		Seconds: func(a attempt) float64 { return evaluationsPerParam * float64(s.grammar.Params(a.Form)) * cost.Seconds },
		Bytes:   matrices * cost.Bytes,
	}
	s.report(ctx)
	return attemptTasks.Run(ctx, on, job, func(i int, res result, err error) error {
		a := attempts[i]
		if a.Kind == newForm {
			s.tried++
		}
		switch {
		case err != nil:
			return fmt.Errorf("fitting %s: %w", a.Cov, err)
		case res.NoStart:
			return nil
		case a.Kind == parent:
			s.clues[a.Cov] = res.Clues
		case !math.IsNaN(res.RMSE):
			s.rmse[a.Cov] = res.RMSE
		}
		record(res.Fitted)
		s.report(ctx)
		return nil
	})
}

// report shows the count of candidates and, on further lines, the best few.
func (s *searcher) report(ctx context.Context) {
	const shown = 5
	if !progress.Wanted(ctx) {
		return
	}
	lines := []string{phrase.Count(s.tried, "candidate")}
	for k, f := range list.First(s.frontier.Ranked(), shown) {
		lines = append(lines, fmt.Sprintf("%d. BIC %.1f  %s", k+1, s.frontier.BIC(f), s.grammar.String(f.Form)))
	}
	progress.Report(ctx, progress.Update{Task: title, Fraction: float64(s.tried) / float64(s.Budget), Detail: strings.Join(lines, "\n")})
}
