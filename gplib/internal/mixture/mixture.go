// Package mixture fits a mixture of experts: a few models, each of its own region
// of x. Package experts finds the gate between them.
package mixture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/validate"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Mixture is a [model.Predictor]. It is immutable.
type Mixture struct {
	Single  *model.Fit // one GP for all the rows
	Experts []*model.Fit
	Gate    experts.Gate
	Asked   int // the number of experts, or 0 if the data chose it

	warnings []string // about the data
}

// Fit fits and reviews a mixture of so many experts or, for 0, as many as pay their way.
func Fit(ctx context.Context, r model.Request, asked int) (*Mixture, error) {
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	progress.Report(ctx, progress.Update{Task: "fitting", Detail: "one GP"})
	quiet := progress.With(ctx, nil)
	single, err := r.Fit(quiet)
	if err != nil {
		return nil, err
	}
	m, err := divide(ctx, single, asked)
	if err != nil {
		return nil, err
	}
	m.warnings = slices.Concat(r.Warnings, single.Cov.Warnings)
	m.Single, err = check.Review(quiet, single)
	if err != nil {
		return nil, err
	}
	if len(m.Experts) == 1 {
		m.Experts[0] = m.Single
		return m, nil
	}
	for k, e := range m.Experts {
		m.Experts[k], err = check.Review(quiet, e)
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Folds chooses the gate and the experts afresh in each fold. Its variant is the number asked for.
var Folds = validate.DefineFolds("mixture fold", func(ctx context.Context, single *model.Fit, asked int) (model.Predictor, []string, error) {
	m, err := divide(ctx, single, asked)
	if err != nil {
		return nil, nil, err
	}
	return m, m.Warnings(), nil
})

// divide shares the rows of one fit out among experts.
func divide(ctx context.Context, single *model.Fit, asked int) (*Mixture, error) {
	p, err := gateProblem(single, asked)
	if err != nil {
		return nil, err
	}
	m := &Mixture{Single: single, Asked: asked}
	if !dist.Constant(p.Y) {
		m.Gate, err = experts.Divide(ctx, p)
		if err != nil {
			return nil, err
		}
	}
	if found := len(m.Gate) + 1; found < asked {
		return nil, fmt.Errorf("gp.Experts(%d): the %s could be shared among only %s, as each needs %d or more in which %s varies; ask for fewer",
			asked, phrase.Count(single.Len(), "row"), phrase.Count(found, "expert"), p.FewestRows(), single.Spec.Output)
	}
	alone := &Mixture{Single: single, Experts: []*model.Fit{single}, Asked: asked}
	if len(m.Gate) == 0 {
		return alone, nil
	}
	for k, rows := range m.Gate.Rows(single.Rows.X) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.9, Detail: Name(k)})
		expert, err := fitExpert(progress.With(ctx, nil), single.Request().On(single.Rows.Pick(rows)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Name(k), err)
		}
		m.Experts = append(m.Experts, expert)
	}
	// Large data were divided on samples, which may miss detail that one GP finds in all the rows.
	if asked == 0 && m.LogEvidence() < single.LogEvidence() {
		return alone, nil
	}
	return m, nil
}

func fitExpert(ctx context.Context, r model.Request) (*model.Fit, error) {
	bestFit := r.Spec.BestFit
	r.Spec.BestFit = true
	f, err := smoothFit(ctx, r)
	if err != nil || bestFit {
		return f, err
	}
	return f.Averaged(ctx)
}

// smoothFit guards against a length that falls below the spacing of an expert's few rows. They can
// hardly tell such a function from noise, but it would predict a row that nearly repeats one of
// them with no doubt at all. So the length is kept to two spacings, unless the evidence objects.
func smoothFit(ctx context.Context, r model.Request) (*model.Fit, error) {
	f, err := r.Fit(ctx)
	if err != nil {
		return nil, err
	}
	term, spacing := check.TermLikeNoise(f.Estimate)
	if term == nil || !f.Cov.HasNoise() || f.Solver.Method != infer.Dense.Name {
		return f, nil
	}
	search, err := f.Search(f.Solver)
	if err != nil {
		return nil, err
	}
	bounded := *f.Cov
	bounded.Params = slices.Clone(bounded.Params)
	for i, p := range bounded.Params {
		if least := 2 * spacing * f.Theta[i]; p.Term == term && p.Role == param.Length && least < p.Hi {
			bounded.Params[i].Lo = least
		}
	}
	search.Cov = &bounded
	smooth, err := fit.Maximise(ctx, search)
	if err != nil || smooth.Value < f.Value-check.Costly {
		return f, err
	}
	smooth.Evaluations += f.Evaluations
	return f.At(ctx, f.Solver, *smooth)
}

func gateProblem(f *model.Fit, asked int) (experts.Problem, error) {
	if len(f.NumericColumns()) == 0 {
		return experts.Problem{}, errors.New("the gate needs an input of numbers or dates, and x has only the levels of groups; use gp.Fit")
	}
	y, err := f.Mean.Residuals(f.Rows.X, f.Rows.Y, f.Theta)
	p := experts.Problem{
		Problem: exact.Problem{Cov: f.Cov, X: f.Rows.X, Y: y, Known: f.Rows.Extras.Variances()},
		Theta:   f.Theta[:len(f.Cov.Params)],
		Free:    len(f.Free()),
		Columns: f.NumericColumns(),
		Count:   asked,
		Seed:    f.Spec.Seed,
		Centred: f.Mean.Kind.Settle != nil,
		Fit: func(part exact.Problem) fit.Problem {
			search := fit.Problem{Cov: part.Cov, X: part.Cov.Derive(part.X), Y: f.Mean.Detrended(part.X, part.Y), Seed: f.Spec.Seed}
			infer.EquipDense(part, &search)
			return search
		},
	}
	if p.Centred {
		p.Free++
	}
	return p, err
}

// Name names expert k.
func Name(k int) string { return fmt.Sprint("expert ", k) }

// LogEvidence returns the sum of the experts'.
func (m *Mixture) LogEvidence() (sum float64) {
	for _, e := range m.Experts {
		sum += e.LogEvidence()
	}
	return sum
}

// Evidence says whether the experts' evidences are exact.
func (m *Mixture) Evidence() infer.Evidence {
	for _, e := range m.Experts {
		if e.Evidence() != infer.Exact {
			return e.Evidence()
		}
	}
	return infer.Exact
}

// Warnings returns those about the data, and the reasons to doubt each expert.
func (m *Mixture) Warnings() []string {
	const mostlyConstant = 0.8
	if len(m.Experts) == 1 {
		return m.Single.Warnings()
	}
	found := model.Findings{Warnings: slices.Clone(m.warnings)}
	for k, e := range m.Experts {
		if value, share := dist.Mode(e.Rows.Y); share >= mostlyConstant {
			found.Warn("%s: %s is %g in %.0f%% of its rows; an expert must see it vary, so its band is too wide there; "+
				"leave a constant stretch out of the data", Name(k), e.Spec.Output, value, 100*share)
		}
		for _, w := range e.Warnings() {
			if !slices.Contains(m.warnings, w) {
				found.Warn("%s: %s", Name(k), w)
			}
		}
	}
	return found.Warnings
}

// Notes says why the data chose one GP, if they did.
func (m *Mixture) Notes() []string {
	if len(m.Experts) > 1 || m.Asked > 0 {
		return nil
	}
	p, err := gateProblem(m.Single, 0)
	if err == nil && m.Single.Len() < 2*p.FewestRows() {
		return []string{fmt.Sprintf("two experts would need %d rows or more, so this is one GP, as gp.Fit gives", 2*p.FewestRows())}
	}
	return []string{"one GP is enough: no second expert gains more evidence than its parameters cost, so gp.Fit gives the same"}
}
