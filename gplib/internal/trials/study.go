package trials

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Study is a search for the minimum of a function. It is immutable.
type Study struct {
	Log
	Surrogate *Surrogate // nil until two results differ

	// Leader is the best trial, or −1. For a noisy function it is the one that the
	// surrogate expects most of, with that estimate as its Value.
	Leader    int
	Value, SD float64

	options Options
	stale   bool // an interrupt left the surrogate behind the trials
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
	surrogate, err := l.fitWarped(ctx, o)
	if err != nil {
		return nil, err
	}
	return Study{Log: l, Surrogate: surrogate, options: o}.withLeader(ctx)
}

// Current returns the study with a surrogate that has seen every trial.
func (s *Study) Current(ctx context.Context) (*Study, error) {
	if !s.stale {
		return s, nil
	}
	return s.study(ctx, s.options)
}

// sign turns the function into one to minimise.
func (o Options) sign() float64 {
	if o.Maximize {
		return -1
	}
	return 1
}

// Sign is −1 if the highest value is sought, and else 1.
func (s *Study) Sign() float64 { return s.options.sign() }

// noise reports whether the function is noisy, and whether that is known or only the model's guess.
func (s *Study) noise() (noisy, known bool) {
	if stated := s.options.Noisy; stated != nil {
		return *stated, true
	}
	if exist, differ := s.replicates(); exist {
		return differ, true
	}
	return s.Surrogate != nil && s.Surrogate.seesNoise(), false
}

// estimates reports whether the surrogate, and not the results, tells which trial is best.
func (s *Study) estimates() bool {
	noisy, _ := s.noise()
	return noisy && s.Surrogate != nil
}

func (s Study) withLeader(ctx context.Context) (_ *Study, err error) {
	s.Leader = -1
	s.Value = math.NaN()
	s.SD = 0
	rows := list.Where(len(s.Trials), func(i int) bool { return s.Trials[i].Done() && s.Box.Holds(s.Trials[i].X) })
	if len(rows) == 0 {
		return &s, nil
	}
	contenders := cov.Pick(s.Trials, rows)
	values := Results(contenders)
	lower, upper := values, values
	if s.estimates() {
		oneSD := math.Erf(1 / math.Sqrt2)
		values, lower, upper, err = s.Surrogate.At(progress.With(ctx, nil), s.Points(contenders), oneSD)
		if err != nil {
			return nil, err
		}
	}
	k := floats.MinIdx(list.Map(values, func(v float64) float64 { return s.Sign() * v }))
	s.Leader = rows[k]
	s.Value = values[k]
	s.SD = (upper[k] - lower[k]) / 2
	return &s, nil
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
	done := s.Those(Trial.Done)
	if outside := list.Filter(done, func(t Trial) bool { return !s.Box.Holds(t.X) }); outside != nil {
		found.Warn("%s outside the bounds, the first at %s, informed the model but cannot be the best",
			phrase.Count(len(outside), "result"), s.Text(outside[0]))
	}
	if len(done) > 1 && dist.Constant(Results(done)) {
		found.Warn("%s is %g at every point so far, so there is nothing to follow, and the points only fill the box", s.Output, done[0].Y)
	}
	if s.Surrogate != nil {
		found.Warnings = append(found.Warnings, s.Surrogate.Fit.Findings.Warnings...)
	}
	return found
}

func (s *Study) notes() []string {
	if s.Leader < 0 {
		return nil
	}
	var found model.Findings
	leader := s.Trials[s.Leader]
	if s.estimates() {
		found.Note("%s is taken to be noisy, so the best point is the one that the model expects most of; its own result was %.6g",
			s.Output, leader.Y)
	}
	if len(s.Trials) <= s.opening() {
		found.Note("the first %d points only spread over the box; the search begins after them", s.opening())
		return found.Notes
	}
	for j, v := range leader.X {
		if v == s.Box.Lo[j] || v == s.Box.Hi[j] {
			found.Note("%s is at its bound, %s; there may be better beyond it", s.Columns[j].Name, obs.ValueText(s.Columns[j], v))
		}
	}
	return found.Notes
}
