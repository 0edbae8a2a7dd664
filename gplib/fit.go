package gplib

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// Fit regresses y on x under a covariance such as "se+noise". The parameters
// that the string leaves open are set by maximum evidence or, where it gives
// priors, at the posterior mode. Rows with a missing value are dropped.
//
// Options: [Likelihood], [Mean], [MeanFunc], [Errors], [Term], [Method], [Inducing],
// [Optimizer], [Thorough], [Bayes], [Draws], [Seed].
func Fit(ctx context.Context, covariance string, x, y any, opts ...Option) (*Model, error) {
	s, err := newSettings("Fit", opts, "Likelihood", "Mean", "MeanFunc", "Errors", "Term", "Method", "Inducing", "Optimizer", "Thorough", "Bayes", "Draws", "Seed")
	if err != nil {
		return nil, err
	}
	return fitData(ctx, covariance, x, y, s)
}

// fitData converts the user's data, and fits and reviews a model of any kind.
func fitData(ctx context.Context, covariance string, x, y any, s settings) (*Model, error) {
	if err := checkCovs(covariance, s.terms); err != nil {
		return nil, err
	}
	input, err := toSeries(x, "x")
	if err != nil {
		return nil, err
	}
	output, err := s.response.read(y)
	if err != nil {
		return nil, err
	}
	input, leftOut := without(input, output.name, "is y")
	input, alsoLeftOut := without(input, s.errorsName, "holds the errors")
	if output.time {
		leftOut = append(leftOut, "y holds dates, which are fitted and predicted as days since 1970-01-01")
	}
	input, data, dropped, err := complete(input, output, s.errors)
	if err != nil {
		return nil, err
	}
	if r, ok := s.response.(classResponse); ok {
		if s, covariance, err = r.withClasses(s, covariance, output, &data); err != nil {
			return nil, err
		}
	}
	var columns []cov.Column
	if columns, data.x, err = describe(input); err != nil {
		return nil, err
	}
	m := &Model{output: cmp.Or(output.name, "y"), settings: s.fitSettings, data: data, warnings: slices.Concat(leftOut, alsoLeftOut, dropped)}
	if err := m.fit(ctx, covariance, columns); err != nil {
		return nil, err
	}
	if err := m.review(ctx); err != nil {
		return nil, err
	}
	return m, nil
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
func (m *Model) fit(ctx context.Context, source string, columns []cov.Column) (err error) {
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
		if err := m.integrate(ctx, problem); err != nil {
			return err
		}
	}
	if m.data.len() > 4000 && m.Method() == "exact" {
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
