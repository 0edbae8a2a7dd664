package gplib_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A verb is something that users do with a model.
type verb struct {
	run    func(t *testing.T, c combination, m *gp.Model) (any, error)
	dear   bool // and so run under one mean only
	refits bool // and so may be run on a best fit
	// refusal, if set, returns words of the error that some likelihoods get, or "".
	refusal func(l *likelihood.Kind) string
}

func plain[R any](call func(*gp.Model, context.Context, ...gp.Option) (R, error), opts ...gp.Option) verb {
	return verb{run: func(t *testing.T, _ combination, m *gp.Model) (any, error) { return call(m, t.Context(), opts...) }}
}

func (v verb) refusing(refusal func(*likelihood.Kind) string) verb {
	v.refusal = refusal
	return v
}

func (v verb) refitting() verb {
	v.refits = true
	return v
}

func anyClasses(l *likelihood.Kind) string {
	if l.Support == likelihood.Classes {
		return "class"
	}
	return ""
}

func manyFunctions(l *likelihood.Kind) string {
	if l.PerClass {
		return "3 classes"
	}
	return ""
}

func anyLink(l *likelihood.Kind) string {
	if !l.Link.Identity() {
		return l.Name
	}
	return ""
}

func anyButGaussian(l *likelihood.Kind) string {
	if !l.Conjugate {
		return l.Name
	}
	return ""
}

var verbs = map[string]verb{
	"Plot":           plain((*gp.Model).Plot),
	"Plot averaged":  plain((*gp.Model).Plot, gp.Average()).refusing(manyFunctions).refitting(),
	"Plot folded":    plain((*gp.Model).Plot, gp.Phase(2)).refusing(anyClasses),
	"Variogram":      plain((*gp.Model).Variogram).refusing(anyButGaussian),
	"Diagnose":       plain((*gp.Model).Diagnose),
	"LeaveOneOut":    plain((*gp.Model).LeaveOneOut),
	"Relevance":      plain((*gp.Model).Relevance),
	"Effects":        plain((*gp.Model).Effects).refusing(manyFunctions).refitting(),
	"StandardErrors": plain((*gp.Model).StandardErrors),
	"Components":     plain((*gp.Model).Components, gp.At(1.1)).refusing(manyFunctions),
	"Derivative":     plain((*gp.Model).Derivative, gp.At(1.1)).refusing(manyFunctions),
	"Backtest":       plain((*gp.Model).Backtest, gp.Cuts(4.9)).refusing(anyClasses).refitting(),
	"CrossValidate":  plain((*gp.Model).CrossValidate, gp.Folds(2)).refitting(),
	"Coefficients": {run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		coefficients, err := m.Coefficients(t.Context())
		if !m.HasCoefficients() {
			wantError(t, err, "oefficients")
			return nil, nil
		}
		return coefficients, err
	}},
	"Predict": {run: func(t *testing.T, c combination, m *gp.Model) (any, error) {
		return m.Predict(t.Context(), []float64{1.1, 9}, c.joint()...)
	}},
	"Above, Quantile and Total": {run: summaries, refusal: anyClasses},
	"Sobol": {run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		return m.Sobol(t.Context(), nil)
	}, refusal: manyFunctions},
	"Sample": {run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		return m.Sample(t.Context(), []float64{1.1, 9}, 2)
	}, refusal: manyFunctions},
	"Score": {run: func(t *testing.T, c combination, m *gp.Model) (any, error) {
		return m.Score(t.Context(), c.x, c.y, c.trials)
	}},
	"Add": {run: func(t *testing.T, c combination, m *gp.Model) (any, error) {
		return m.Add(t.Context(), []float64{7}, c.y[:1], c.trials)
	}},
	"RandomEffects": {dear: true, run: func(t *testing.T, c combination, _ *gp.Model) (any, error) {
		x := []any{c.x, each(steps(len(c.x), 1), func(i float64) float64 { return math.Mod(i, 3) })}
		opts := []gp.Option{gp.Likelihood(c.likelihood.Name), gp.Method(c.method.Name), gp.BestFit(), c.transform, c.trials}
		m, err := gp.Fit(t.Context(), "iid[1](sf=1)+"+c.cov("l=1.5,sf=1"), x, c.y, opts...)
		if err != nil && strings.Contains(err.Error(), "iid[1] (term 0) has no state-space form") {
			return nil, nil
		}
		return must(m, err).RandomEffects(t.Context())
	}, refusal: manyFunctions},
	"Integral": {run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		return m.Integral(t.Context(), []float64{0, 2})
	}, refusal: anyLink},
	"Save": {run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		return reloaded(t, m), nil
	}},
	"Surface": {dear: true, run: func(t *testing.T, _ combination, m *gp.Model) (any, error) {
		return m.Surface(t.Context(), "0.l", "0.sf", gp.Range(1, 2), gp.Range(0.5, 1))
	}},
	"Chains": {dear: true, run: func(t *testing.T, c combination, _ *gp.Model) (any, error) {
		m := fit(t, c.cov("l=1.5"), c.x, c.y, append(c.options(false), gp.Draws(10))...)
		return reloaded(t, m).Chains()
	}},
	"FitBy": {dear: true, run: func(t *testing.T, c combination, _ *gp.Model) (any, error) {
		by := slices.Concat(slices.Repeat([]string{"a"}, len(c.x)), slices.Repeat([]string{"b"}, len(c.x)))
		opts := c.quickly(c.options(false))
		groups := must(gp.FitBy(t.Context(), c.cov("l=1.5"), slices.Repeat(c.x, 2), slices.Repeat(c.y, 2), by, opts...))
		alone := fit(t, c.cov("l=1.5"), c.x, c.y, opts...)
		near(t, "a group's evidence", must(groups.Model(t.Context(), "b")).LogEvidence(), alone.LogEvidence(), 1e-4)
		return groups.Predict(t.Context(), 1.1)
	}},
}

// summaries holds those of a prediction to its interval.
func summaries(t *testing.T, c combination, m *gp.Model) (any, error) {
	ctx := t.Context()
	p := must(m.Predict(ctx, 1.1, c.trials, gp.Level(0.8)))
	upper, err := p.Quantile(ctx, 0.9)
	if err != nil {
		return nil, err
	}
	allNear(t, "the quantile", upper, p.Upper, 1e-6)
	if above, from := must(p.Above(ctx, upper[0]))[0], must(p.Above(ctx, upper[0]-1e-4))[0]; above > 0.1001 || from < 0.0999 {
		t.Errorf("the chance of more than the upper end is %g, and of at least that %g", above, from)
	}
	total := must(p.Total(ctx))
	unit := 1.0
	if c.likelihood.Support == likelihood.Successes {
		unit = testTrials
	}
	near(t, "the mean of a total", total.Mean, unit*p.Mean[0], 1e-9)
	if share := must(p.Above(ctx, total.Upper/unit))[0]; share > 0.13 || share < 0.07 && !c.likelihood.Support.Counted() {
		t.Errorf("the chance of more than the total's upper end is %g", share)
	}
	return total, nil
}

func reloaded(t *testing.T, m *gp.Model) *gp.Model {
	loaded := must(gp.Load(saved(t, m)))
	if loaded.String() != m.String() {
		t.Errorf("saved\n%v\nand loaded\n%v", m, loaded)
	}
	allNear(t, "a loaded prediction", summaryOf(must(loaded.Predict(t.Context(), 1.1))), summaryOf(must(m.Predict(t.Context(), 1.1))), 0)
	return loaded
}

func TestEveryVerbIsCovered(t *testing.T) {
	for method := range reflect.TypeFor[*gp.Model]().Methods() {
		_, covered := verbs[method.Name]
		if method.Type.IsVariadic() && !covered {
			t.Errorf("verbs lacks Model.%s", method.Name)
		}
	}
}

func TestEveryVerbWorksOrIsRefusedByName(t *testing.T) {
	for k, kind := range testedMeans() {
		eachMethod(t, kind, 12, func(t *testing.T, c combination) {
			t.Parallel()
			arguments := "l=1.5,sf=1"
			if k == 0 {
				arguments = "l~1.5,sf~1"
			}
			m := fit(t, c.cov(arguments), c.x, c.y, c.options(k > 0)...)
			quick := m
			if k == 0 {
				quick = fit(t, c.cov(arguments), c.x, c.y, c.quickly(c.options(false))...)
			}
			for name, v := range verbs {
				if v.dear && k > 0 {
					continue
				}
				m := m
				if v.refits {
					m = quick
				}
				result, err := v.run(t, c, m)
				switch {
				case v.refusal != nil && v.refusal(c.likelihood) != "":
					if err == nil || !strings.Contains(err.Error(), v.refusal(c.likelihood)) {
						t.Errorf("%s gives the error %v", name, err)
					}
				case err != nil:
					t.Errorf("%s: %v", name, err)
				case strings.Contains(fmt.Sprint(result), "NaN"):
					t.Errorf("%s gives\n%v", name, result)
				}
			}
		})
	}
}
