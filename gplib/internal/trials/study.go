package trials

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Study is a search for the settings that best meet some goals. It is immutable.
type Study struct {
	Log
	Surrogates []*Surrogate // one for each goal, which is nil if that is known, or until two of its results differ

	// Front is the feasible trials that no other beats in every objective, one for each setting,
	// the best in the first objective first. That is the Leader, which is else −1. A noisy result
	// counts as its surrogate's estimate, here and in the leader's Value.
	Front     []int
	Leader    int
	Value, SD float64

	feasible []bool      // for each trial that is done
	assessed [][]float64 // for each goal, its values or estimates on the front
	options  Options
	stale    bool // an interrupt left the surrogates behind the trials
}

// NewStudy begins a search, from any trials that the options resume.
func NewStudy(ctx context.Context, bounds any, o Options) (*Study, error) {
	l, err := open(ctx, bounds, o)
	if err != nil {
		return nil, err
	}
	return l.study(ctx, o)
}

func (l Log) study(ctx context.Context, o Options) (*Study, error) {
	s := Study{Log: l, options: o}
	for m := range l.Goals {
		surrogate, err := l.fitSurrogate(ctx, m, o)
		if err != nil {
			return nil, err
		}
		s.Surrogates = append(s.Surrogates, surrogate)
	}
	return s.ranked(ctx)
}

// Current returns the study with surrogates that have seen every trial.
func (s *Study) Current(ctx context.Context) (*Study, error) {
	if !s.stale {
		return s, nil
	}
	return s.study(ctx, s.options)
}

// Sign is −1 if the highest value of result m is sought, and else 1.
func (l Log) Sign(m int) float64 { return sign(l.Goals[m]) }

// Shares of the spread of a result, above which its fitted noise is taken for real.
// With no repeat to settle the matter, it takes more.
const faintNoise, plainNoise = 5 * usualNoise, 0.03

// noise reports whether result m is noisy, and whether that is known or only the model's
// guess. On a grid no two points are close, so noise looks like detail, and it makes no guess.
func (s *Study) noise(m int) (noisy, known bool) {
	if s.isKnown(m) {
		return false, true
	}
	if stated := s.options.Noisy; stated != nil {
		return *stated, true
	}
	switch exist, differ := s.replicates(m); {
	case exist:
		return differ, true
	case s.Surrogates[m] == nil || len(s.Space.Reals()) == 0:
		return false, false
	case s.probes():
		return s.Surrogates[m].seesNoise(faintNoise), false
	}
	return s.Surrogates[m].seesNoise(plainNoise), false
}

// repeats reports whether a setting may be tried again, as some result is known to be noisy.
func (s *Study) repeats() bool {
	return slices.ContainsFunc(list.Indices(len(s.Goals)), func(m int) bool {
		noisy, known := s.noise(m)
		return noisy && known
	})
}

// estimates reports whether the surrogate of result m, and not its values, tells which trial is best.
func (s *Study) estimates(m int) bool {
	noisy, _ := s.noise(m)
	return noisy && s.Surrogates[m] != nil
}

// assess returns result m of some trials or, if it is noisy, its estimate.
func (s *Study) assess(ctx context.Context, trials []Trial, m int) ([]float64, error) {
	if !s.estimates(m) {
		return Results(trials, m), nil
	}
	return s.Surrogates[m].Median(progress.With(ctx, nil), s.Points(trials))
}

// doubt returns the sd of a trial's estimate of result m, or 0 if that is exact.
func (s *Study) doubt(ctx context.Context, t Trial, m int) (float64, error) {
	if !s.estimates(m) {
		return 0, nil
	}
	oneSD := math.Erf(1 / math.Sqrt2)
	_, lower, upper, err := s.Surrogates[m].At(progress.With(ctx, nil), s.Points([]Trial{t}), oneSD)
	if err != nil {
		return 0, err
	}
	return (upper[0] - lower[0]) / 2, nil
}

// firstOfEachSetting leaves out those of some rows that repeat an earlier one's point.
func firstOfEachSetting(trials []Trial, rows []int) (first []int) {
	for _, i := range rows {
		if !slices.ContainsFunc(first, func(k int) bool { return slices.Equal(trials[k].X, trials[i].X) }) {
			first = append(first, i)
		}
	}
	return first
}

// ranked returns the study with its front. A trial is feasible if both its results and their estimates are.
func (s Study) ranked(ctx context.Context) (_ *Study, err error) {
	s.Leader = -1
	s.Value = math.NaN()
	rows := list.Where(len(s.Trials), func(i int) bool { return s.Trials[i].Done() })
	if len(rows) == 0 {
		return &s, nil
	}
	done := cov.Pick(s.Trials, rows)
	values := make([][]float64, len(s.Goals))
	for m := range s.Goals {
		values[m], err = s.assess(ctx, done, m)
		if err != nil {
			return nil, err
		}
	}
	s.feasible = list.Make(len(done), func(i int) bool { return s.Feasible(done[i].Y) && s.Feasible(list.Column(values, i)) })
	contenders := list.Where(len(done), func(i int) bool { return s.feasible[i] && s.Box.Holds(done[i].X) })
	if len(contenders) == 0 {
		return &s, nil
	}
	objectives := s.Objectives()
	front := cov.Pick(contenders, acquire.Front(list.Map(contenders, func(i int) []float64 {
		return list.Map(objectives, func(m int) float64 { return s.Sign(m) * values[m][i] })
	})))
	front = firstOfEachSetting(done, front)
	s.Front = cov.Pick(rows, front)
	s.assessed = list.Map(values, func(v []float64) []float64 { return cov.Pick(v, front) })
	s.Leader = s.Front[0]
	s.Value = values[objectives[0]][front[0]]
	s.SD, err = s.doubt(ctx, s.Trials[s.Leader], objectives[0])
	if err != nil {
		return nil, err
	}
	return &s, nil
}

// Pareto returns the front's points and results, and then the estimates by which it was chosen.
func (s *Study) Pareto() *table.Table {
	var estimates []*table.Column
	for m, values := range s.assessed {
		if s.estimates(m) {
			estimates = append(estimates, table.Numbers(s.Goals[m].Name+" estimate", values))
		}
	}
	return s.Sheet(cov.Pick(s.Trials, s.Front), estimates...)
}

// Findings returns what a user should know of the study.
func (s *Study) Findings() model.Findings {
	found := model.Findings{Warnings: slices.Clone(s.warnings), Notes: s.notes()}
	if s.stale {
		found.Warn("the run was interrupted; give its Table to gp.Resume to carry on")
	}
	if failures := s.failures(); failures != "" {
		found.Warn("%s", failures)
	}
	if outside := s.Those(func(t Trial) bool { return s.beyond(t) >= 0 }); outside != nil {
		first := s.Text(outside[0])
		if place := outside[0].place; place != "" {
			first += " (" + place + ")"
		}
		others := ""
		if placed := list.Filter(outside[1:], func(t Trial) bool { return t.place != "" }); placed != nil {
			others = fmt.Sprintf("; see also %.1000s", strings.Join(list.Map(placed, func(t Trial) string { return t.place }), "; "))
		}
		found.Warn("%s outside the bounds, the first at %s, may inform the model but cannot be among the best%s", phrase.Count(len(outside), "trial"), first, others)
	}
	done := s.Those(Trial.Done)
	if len(done) >= s.opening() && !slices.Contains(s.feasible, true) {
		found.Warn("no trial has met every limit yet, so the search is for one that does")
	}
	for m, g := range s.Goals {
		if len(done) > 1 && !s.isKnown(m) && dist.Constant(Results(done, m)) && !s.hasLead() {
			found.Warn("%s is %g at every point so far, so there is nothing to follow, and the points only fill the box", g.Name, done[0].Y[m])
		}
		if s.Surrogates[m] != nil {
			found.Warnings = append(found.Warnings, s.Surrogates[m].fit.Findings.Warnings...)
		}
	}
	return found
}

func (s *Study) notes() []string {
	if s.Leader < 0 {
		return nil
	}
	var found model.Findings
	leader := s.Trials[s.Leader]
	for m, g := range s.Goals {
		switch _, known := s.noise(m); {
		case s.estimates(m) && len(s.Objectives()) > 1:
			found.Note("%s is taken to be noisy, so the front is chosen by the model's estimates", g.Name)
		case s.estimates(m):
			found.Note("%s is taken to be noisy, so the best point is the one that the model expects most of; its own result was %.6g",
				g.Name, leader.Y[m])
		case !known && s.Surrogates[m] != nil && s.Surrogates[m].seesNoise(plainNoise):
			found.Note("%s is taken to be exact, though it is rough; if it varies at one setting, say so with gp.Noisy", g.Name)
		}
	}
	if size := s.domain().Size(); float64(len(s.Trials)) >= size && !s.repeats() {
		found.Note("the space has only %s, and none is tried twice", phrase.Count(int(size), "setting"))
		return found.Notes
	}
	if len(s.Trials) <= s.opening() {
		found.Note("the first %d points only spread over the box; the search begins after them", s.opening())
		return found.Notes
	}
	for j, v := range leader.X {
		if len(s.Objectives()) == 1 && !s.Space[j].Unordered && (v == s.Box.Lo[j] || v == s.Box.Hi[j]) {
			found.Note("%s is at its bound, %s; there may be better beyond it", s.Columns[j].Name, obs.ValueText(s.Columns[j], v))
		}
	}
	return found.Notes
}
