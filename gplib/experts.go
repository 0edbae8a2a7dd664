package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/internal/progress"
)

type expertSettings struct{ count int }

// Experts fixes the number of experts in [Mix], from 1 to 8.
func Experts(n int) Option {
	return Option{"Experts", func(s *settings) error {
		if s.experts.count = n; n < 1 || n > experts.Most {
			return fmt.Errorf("gp.Experts(%d): give from 1 to %d, or leave it out to let the data choose", n, experts.Most)
		}
		return nil
	}}
}

// A Mixture is a few Gaussian processes, the experts, each fitted to its own
// region of x, and a gate that weighs their predictions. It is immutable.
type Mixture struct {
	single   *Model // one GP for all the rows
	experts  []*Model
	gate     experts.Gate
	asked    int      // the number of experts, or 0 if the data chose it
	warnings []string // about the data
}

// Mix fits a mixture of experts, for data whose noise or smoothness changes with x.
// Each expert has the given covariance, with parameters and a mean of its own.
// Unless [Experts] fixes their number, one is added for as long as it raises the
// evidence by more than its parameters cost, so stationary data get just one.
//
// Options: [Experts], [Mean], [MeanFunc], [Errors], [Term], [Method], [Optimizer],
// [Thorough], [Seed].
func Mix(ctx context.Context, covariance string, x, y any, opts ...Option) (*Mixture, error) {
	s, err := newSettings("Mix", opts, "Experts", "Mean", "MeanFunc", "Errors", "Term", "Method", "Optimizer", "Thorough", "Seed")
	if err != nil {
		return nil, err
	}
	d, err := toDraft(covariance, x, y, s)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	progress.Report(ctx, progress.Update{Task: "fitting", Detail: "one GP"})
	single, quiet := d.model(), progress.With(ctx, nil)
	if err := single.fit(quiet, d.Cov, d.Columns); err != nil {
		return nil, err
	}
	mix, err := divide(ctx, single, s.experts.count)
	if err != nil {
		return nil, err
	}
	mix.warnings = slices.Concat(d.Warnings, single.cov.Warnings)
	for _, m := range slices.Compact(slices.Concat([]*Model{single}, mix.experts)) {
		if err := m.review(quiet); err != nil {
			return nil, err
		}
	}
	return mix, nil
}

// divide shares a model's rows out among so many experts or, for 0, as many as pay their way.
func divide(ctx context.Context, single *Model, asked int) (*Mixture, error) {
	p, err := single.expertProblem(asked)
	if err != nil {
		return nil, err
	}
	alone, mix := &Mixture{single: single, experts: []*Model{single}, asked: asked}, &Mixture{single: single, asked: asked}
	if !constant(p.Y) {
		if mix.gate, err = experts.Divide(ctx, p); err != nil {
			return nil, err
		}
	}
	if found := len(mix.gate) + 1; found < asked {
		return nil, fmt.Errorf("gp.Experts(%d): the %s could be shared among only %s, as each needs %d or more in which %s varies; ask for fewer",
			asked, count(single.Len(), "row"), count(found, "expert"), p.FewestRows(), single.output)
	}
	if len(mix.gate) == 0 {
		return alone, nil
	}
	quiet := progress.With(ctx, nil)
	for k, rows := range mix.gate.Rows(single.data.x) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.9, Detail: expertName(k)})
		e := &Model{output: single.output, settings: single.settings, data: single.data.pick(rows)}
		err := e.fit(quiet, single.cov.Source, single.cov.Columns)
		if err == nil {
			err = e.preferNoise(quiet)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", expertName(k), err)
		}
		mix.experts = append(mix.experts, e)
	}
	// Large data were divided on samples, which may miss detail that one GP finds in all the rows.
	if asked == 0 && mix.LogEvidence() < single.LogEvidence() {
		return alone, nil
	}
	return mix, nil
}

// preferNoise serves an expert whose length has fallen below the spacing of its few rows. They can
// hardly tell such a function from noise, but it would predict a row that nearly repeats one of
// them with no doubt at all. So the length is kept to two spacings, unless the evidence objects.
func (m *Model) preferNoise(ctx context.Context) error {
	t, spacing := m.termLikeNoise()
	if t == nil || !m.cov.HasNoise() || m.Method() != "exact" {
		return nil
	}
	p, err := m.problem()
	if err != nil {
		return err
	}
	bounded := *m.cov
	p.Cov, bounded.Params = &bounded, slices.Clone(bounded.Params)
	for i, param := range bounded.Params {
		if least := 2 * spacing * m.theta[i]; param.Term == t && param.Role == cov.Length && least < param.Hi {
			bounded.Params[i].Lo = least
		}
	}
	smooth, err := fit.Maximise(ctx, p)
	if err != nil || smooth.Value < m.search.Value-costlyValue {
		return err
	}
	smooth.Evaluations += m.search.Evaluations
	m.search = smooth
	m.engine.(exactEngine).Absorb(smooth.Theta)
	return m.condition(ctx, smooth.Theta)
}

func (m *Model) expertProblem(asked int) (experts.Problem, error) {
	y, err := m.mean.residuals(m.data)
	p := experts.Problem{
		Problem: exact.Problem{Cov: m.cov, X: m.data.x, Y: y, Known: m.data.variances()},
		Theta:   m.theta, Free: len(m.freeParams()), Columns: m.numericColumns(), Count: asked, Seed: m.settings.seed,
		Centred: m.mean.name != "zero" && m.mean.function == nil,
		Fit: func(part exact.Problem) fit.Problem {
			f := fit.Problem{Cov: part.Cov, X: part.X, Y: m.mean.detrended(part.X, part.Y), Seed: m.settings.seed}
			exactEngine{Problem: part}.equip(&f)
			return f
		},
	}
	if p.Centred {
		p.Free++
	}
	if err == nil && len(p.Columns) == 0 {
		err = errors.New("the gate needs an input of numbers or dates, and x has only the levels of groups; use gp.Fit")
	}
	return p, err
}

// Experts returns the experts, each a model of the rows in its region.
func (mix *Mixture) Experts() []*Model { return slices.Clone(mix.experts) }

// Single returns one GP with the same covariance, fitted to all the rows, for comparison.
func (mix *Mixture) Single() *Model { return mix.single }

// Len returns the number of rows that the mixture was fitted to.
func (mix *Mixture) Len() int { return mix.single.Len() }

// Inputs returns the names of the columns of x.
func (mix *Mixture) Inputs() []string { return mix.single.Inputs() }

// LogEvidence returns the sum of the experts' log evidences. It takes the
// regions as given, so it flatters a mixture more than it does one GP.
func (mix *Mixture) LogEvidence() (sum float64) {
	for _, e := range mix.experts {
		sum += e.LogEvidence()
	}
	return sum
}

// EvidenceKind says whether the experts' evidences are exact.
func (mix *Mixture) EvidenceKind() EvidenceKind {
	for _, e := range mix.experts {
		if e.EvidenceKind() != Exact {
			return e.EvidenceKind()
		}
	}
	return Exact
}

// Warnings returns what was done on the user's behalf, and the reasons to doubt each expert.
func (mix *Mixture) Warnings() []string {
	if len(mix.experts) == 1 {
		return mix.single.Warnings()
	}
	warnings := slices.Clone(mix.warnings)
	for k, e := range mix.experts {
		if value, share := commonest(e.data.y); share >= 0.8 {
			warnings = append(warnings, fmt.Sprintf("%s: %s is %g in %.0f%% of its rows; an expert must see it vary, so its band is too wide there; leave a constant stretch out of the data",
				expertName(k), e.output, value, 100*share))
		}
		for _, w := range e.Warnings() {
			if !slices.Contains(mix.warnings, w) {
				warnings = append(warnings, expertName(k)+": "+w)
			}
		}
	}
	return warnings
}

func expertName(k int) string { return fmt.Sprint("expert ", k) }
