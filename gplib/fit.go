package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// Fit regresses y on x under a covariance such as "se+noise". The parameters
// that the string leaves open are set by maximum evidence or, where it gives
// priors, at the posterior mode. Rows with a missing value are dropped.
//
// Options: [Likelihood], [Mean], [MeanFunc], [Errors], [Term], [Method], [Inducing],
// [Optimizer], [Thorough], [Bayes], [Draws], [Seed]; for the chains of Bayes, [On],
// [Jobs], [JobFolder].
func Fit(ctx context.Context, covariance string, x, y any, opts ...Option) (*Model, error) {
	s, err := newSettings("Fit", opts, fitOptions...)
	if err != nil {
		return nil, err
	}
	return fitData(ctx, covariance, x, y, s)
}

var fitOptions = withTaskOptions("Likelihood", "Mean", "MeanFunc", "Errors", "Term", "Method", "Inducing", "Optimizer", "Thorough", "Bayes", "Draws", "Seed")

// fitData converts the user's data, and fits and reviews a model of any kind.
func fitData(ctx context.Context, covariance string, x, y any, s settings) (*Model, error) {
	on, err := s.cluster()
	if err != nil {
		return nil, err
	}
	if on != nil && !s.bayes {
		return nil, errors.New("one fit is one task, so a cluster cannot speed it up; gp.On serves gp.Bayes, gp.FitBy, gp.Search and CrossValidate")
	}
	d, err := toDraft(covariance, x, y, s)
	if err != nil {
		return nil, err
	}
	return d.fit(ctx, on)
}

// toDraft checks the string and converts the user's data.
func toDraft(covariance string, x, y any, s settings) (draft, error) {
	if err := checkCovs(covariance, s.terms); err != nil {
		return draft{}, err
	}
	input, err := toSeries(x, "x")
	if err != nil {
		return draft{}, err
	}
	output, err := s.response.read(y)
	if err != nil {
		return draft{}, err
	}
	input, warnings := inputsOnly(input, output, s)
	d, err := newDraft(covariance, input, output, s)
	if err != nil {
		return draft{}, err
	}
	d.Warnings = slices.Concat(warnings, d.Warnings)
	return d, nil
}

// inputsOnly leaves y and the errors out of x, and warns of how the columns are taken.
func inputsOnly(input []series, output series, s settings) (_ []series, warnings []string) {
	input, leftOut := without(input, output.name, "is y")
	input, alsoLeftOut := without(input, s.errorsName, "holds the errors")
	if output.time {
		leftOut = append(leftOut, "y holds dates, which are fitted and predicted as days since 1970-01-01")
	}
	return input, slices.Concat(leftOut, alsoLeftOut)
}

// newDraft keeps the complete rows, and finds any classes among them.
func newDraft(covariance string, input []series, output series, s settings) (d draft, err error) {
	if input, d.Data, d.Warnings, err = complete(input, output, s.errors); err != nil {
		return d, err
	}
	if r, ok := s.response.(classResponse); ok {
		if s, covariance, err = r.withClasses(s, covariance, output, &d.Data); err != nil {
			return d, err
		}
	}
	d.Cov, d.Output, d.Settings = covariance, cmp.Or(output.name, "y"), s.fitSettings
	d.Columns, d.Data.x, err = describe(input)
	return d, err
}

// without leaves a column that has another use out of a table that was passed whole as x.
func without(input []series, name, use string) ([]series, []string) {
	j := slices.IndexFunc(input, func(s series) bool { return s.name != "" && s.name == name })
	if j < 0 || len(input) == 1 {
		return input, nil
	}
	return slices.Delete(input, j, j+1), []string{fmt.Sprintf("column %q %s, so it was left out of x", name, use)}
}

// fit completes a model that has its data and settings.
func (m *Model) fit(ctx context.Context, source string, columns []cov.Column) error {
	return m.fitWith(ctx, source, columns, nil)
}

// fitWith is fit, with any chains on a cluster.
func (m *Model) fitWith(ctx context.Context, source string, columns []cov.Column, chainsOn task.Cluster) (err error) {
	if err := m.bind(source, columns); err != nil {
		return err
	}
	var repeats []string
	if m.data, repeats, err = m.settings.response.usable(m.data, m.cov); err != nil {
		return err
	}
	m.warnings = slices.Concat(m.warnings, m.cov.Warnings, repeats)
	if sd := spread(m.data.y); sd > 0 && sd < 1/maxMagnitude {
		return fmt.Errorf("y varies by only %.2g, below the limit of %g; use smaller units", sd, 1/maxMagnitude)
	}
	if err := m.assemble(newMean(m.settings, m.cov, m.data)); err != nil {
		return err
	}
	problem, err := m.problem()
	if err != nil {
		return err
	}
	if m.search, err = m.maximise(ctx, &problem); err != nil {
		return explainSingular(err)
	}
	if m.settings.bayes {
		if err := m.integrate(ctx, problem, chainsOn); err != nil {
			return err
		}
	}
	if m.data.len() >= 1500 && m.Method() == "exact" {
		runtime.GC() // the posterior then takes the memory of the engine, not more
	}
	m.search.Evaluations++
	return m.condition(ctx, m.search.Theta)
}

// assemble sets the mean function and the engine.
func (m *Model) assemble(mean meanFunction) (err error) {
	if m.mean = mean; mean.trend != nil && m.cov.TrendPart() == nil {
		m.cov = m.cov.WithTrend(*mean.trend)
	}
	m.engine, err = m.settings.response.engine(m)
	return err
}

// condition sets the parameters and the posterior at them.
func (m *Model) condition(ctx context.Context, theta []float64) (err error) {
	m.theta = theta
	m.posterior, err = m.engine.solve(ctx, linalg.NewWorker(0), theta)
	if err == nil {
		m.witness, err = m.probeFunctions()
	}
	return err
}

// problem describes the model to the optimiser and the sampler.
func (m *Model) problem() (fit.Problem, error) {
	sketch, _ := m.settings.response.sketch(m.data.y)
	r, err := m.mean.residuals(observations{x: m.data.x, y: sketch})
	if err != nil {
		return fit.Problem{}, err
	}
	p := fit.Problem{
		Cov: m.cov, X: m.data.x, Y: m.mean.detrended(m.data.x, r),
		Method: optimizers[m.settings.optimizer], Thorough: m.settings.thorough, Seed: m.settings.seed,
	}
	m.engine.equip(&p)
	return p, nil
}
