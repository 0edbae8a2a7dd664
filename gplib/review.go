package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/statespace"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
)

// What is worth a warning.
const (
	costlyValue   = 5   // nats
	unevenSpread  = 20  // between the sds of columns under one length
	highCorrelate = 0.2 // between neighbouring residuals
	rowsPerParam  = 12  // below which the best parameters overfit
	clearSigmas   = 3.5
)

func (m *Model) warn(format string, args ...any) {
	m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
}

func (m *Model) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// review looks for reasons to doubt a new fit, and for findings.
func (m *Model) review(ctx context.Context) error {
	free := len(m.freeParams())
	if constant(m.data.y) {
		if free > 0 {
			m.warn("%s is %g in every row, so the data cannot determine the hyperparameters", m.output, m.data.y[0])
		}
		return nil
	}
	wild := suspect.WildValues(m.cov.Columns, m.data.x, m.cov.Grouped)
	m.warnings = slices.Concat(m.warnings, wild, suspect.UnseenCycles(m.cov, m.theta, m.data.x))
	if m.gaussian() {
		m.warnings = append(m.warnings, suspect.WildOutput(m.output, m.data.y)...)
	}
	if m.Len() <= free {
		m.warn("%s cannot determine %s; fix some, or give them priors", count(m.Len(), "row"), count(free, "hyperparameter"))
	} else if m.Len() < rowsPerParam*free && m.chains == nil && m.gaussian() {
		m.note("with %s for %s, the bands are likely too narrow; gp.Bayes() allows for that", count(m.Len(), "row"), count(free, "fitted parameter"))
	}
	if !m.search.Converged {
		m.warn("the optimiser stopped before it converged; try gp.Thorough() or a simpler covariance")
	}
	if r := m.search.Rival; r != nil {
		m.warn("a rival optimum is only %.1f nats behind, so the data hardly choose between them: %s",
			m.search.Value-r.Value, m.pasteable(r.Theta, 4))
	}
	if wild == nil { // or a term would be blamed for the spread of a column
		m.reviewColumns()
	}
	m.reviewParams()
	m.reviewSummands()
	if err := m.reviewLikelihood(ctx); err != nil {
		return err
	}
	if err := m.reviewResiduals(ctx); err != nil {
		return err
	}
	return m.reviewFixedValues(ctx)
}

func (m *Model) reviewParams() {
	var irrelevant []string
	for i, p := range m.cov.Params {
		v := m.theta[i]
		for _, bound := range []float64{p.Lo, p.Hi} {
			near := math.Abs(v-bound) <= 1e-6*min(math.Abs(bound), p.Hi-p.Lo)
			if !p.Fixed && p.Leader == i && !math.IsInf(bound, 0) && near && p.Role != cov.Origin {
				m.warn("%s is at its bound, %s; the data may prefer a value beyond it", p, m.valueText(i, bound))
			}
		}
		if p.Role == cov.Length && p.Element >= 0 && !p.Fixed && m.irrelevant(p.Columns()[0]) && !slices.Contains(irrelevant, p.Label) {
			irrelevant = append(irrelevant, p.Label)
		}
	}
	if irrelevant != nil {
		m.note("no effect on %s was found for %s", m.output, strings.Join(irrelevant, ", "))
	}
}

// irrelevant reports whether every term that reads a column has a length there
// so long that the function moves by under 1% of y's spread along it.
func (m *Model) irrelevant(column int) bool {
	if m.mean.function != nil || m.mean.trend != nil && m.mean.trend.Degree > 0 {
		return false
	}
	for _, n := range m.cov.Summands() {
		for _, t := range n.Terms() {
			i := slices.IndexFunc(m.cov.Params, func(p cov.Param) bool {
				return p.Term == t && p.Role == cov.Length && slices.Contains(p.Columns(), column)
			})
			if slices.Contains(t.Columns, column) && (i < 0 || m.priorSD(n)*spread(m.data.x[column])/m.theta[i] > 0.01*m.functionSpread()) {
				return false
			}
		}
	}
	return true
}

// priorSD returns the root mean prior variance of a node over a sample of the data.
func (m *Model) priorSD(n *cov.Node) float64 {
	e := m.cov.Part(n).Evaluator(linalg.NewWorker(1), m.data.x.Pick(evenSample(m.Len(), 64)))
	e.Set(m.theta)
	_, variance := e.Variances()
	return math.Sqrt(stat.Mean(variance, nil))
}

// evenSample returns at most count of n rows, evenly spread.
func evenSample(n, count int) []int {
	count = min(n, count)
	return apply(sequence(count), func(i int) int { return i * n / count })
}

func (m *Model) reviewSummands() {
	summands := m.cov.Summands()
	sds := apply(summands, m.priorSD)
	noise := 0.0
	for i, n := range summands {
		if n.White() {
			noise = max(noise, sds[i])
		}
	}
	for i, n := range summands {
		fitted := m.cov.Sizers(n, func(p cov.Param) bool { return !p.Fixed }) != nil
		if fitted && !n.White() && sds[i] < 0.02*noise {
			m.note("%s (term %d) contributes nothing; the model is as good without it", n, n.Terms()[0].Index)
		}
	}
}

// reviewResiduals tests a series for structure that the model missed.
func (m *Model) reviewResiduals(ctx context.Context) error {
	if !m.gaussian() || len(m.numericColumns()) != 1 || len(m.posterior.Warnings()) > 0 {
		return nil
	}
	z, err := m.whitened(ctx)
	if err != nil || len(z) < 20 {
		return err
	}
	if r := autocorrelation(z, 1); r > highCorrelate && r*math.Sqrt(float64(len(z))) > clearSigmas {
		m.warn("the residuals are correlated (%.2f between neighbours): the model misses some structure, so its bands are too narrow and its forecasts doubtful; try adding a term, such as rq or matern32", r)
	}
	return nil
}

// whitened returns the standardised errors of predicting each row from those
// before it in x. Unless the posterior has them already, it takes the middle rows only.
func (m *Model) whitened(ctx context.Context) ([]float64, error) {
	const most = 500
	if p, ok := m.posterior.(*statespace.Posterior); ok && len(m.data.x) == 1 {
		return p.Whitened(10 * most), nil
	}
	grouped := slices.DeleteFunc(sequence(len(m.data.x)), func(j int) bool { return !m.cov.Grouped(j) })
	order := m.data.order(slices.Concat(grouped, m.numericColumns())...)
	if p, ok := m.posterior.(*exact.Posterior); ok && slices.IsSorted(order) {
		return p.Whitened(), nil
	}
	skip := max(0, len(order)-most) / 2
	part := m.data.pick(order[skip:min(len(order), skip+most)])
	y, err := m.mean.residuals(part)
	if err != nil {
		return nil, err
	}
	p, err := exact.Solve(ctx, linalg.NewWorker(0), exact.Problem{Cov: m.cov, X: part.x, Y: y, Known: part.variances()}, m.theta)
	if err != nil {
		return nil, err
	}
	return p.Whitened(), nil
}

func autocorrelation(z []float64, lag int) float64 {
	var product, square float64
	for i, v := range z {
		if square += v * v; i >= lag {
			product += v * z[i-lag]
		}
	}
	return product / square
}

// reviewFixedValues climbs a few steps with the fixed values set free, to see what they cost.
func (m *Model) reviewFixedValues(ctx context.Context) error {
	released := m.cov.Released()
	fixed := slices.DeleteFunc(sequence(len(m.theta)), func(i int) bool { return released.Params[i].Fixed == m.cov.Params[i].Fixed })
	if len(fixed) == 0 || m.cov.HasCustom() || len(m.posterior.Warnings()) > 0 {
		return nil
	}
	p, err := m.problem()
	if err != nil {
		return err
	}
	p.Cov = released
	better, began, err := fit.Polish(ctx, p, m.theta)
	if gain := better.Value - began; err != nil || !(gain > costlyValue+float64(len(fixed))/2) {
		return err
	}
	moved := func(i int) float64 {
		if m.cov.Params[i].Role.Positive() {
			return math.Abs(math.Log(better.Theta[i] / m.theta[i]))
		}
		return math.Abs(better.Theta[i]-m.theta[i]) / (math.Abs(better.Theta[i]) + math.Abs(m.theta[i]) + 1e-300)
	}
	worst := slices.MaxFunc(fixed, func(i, j int) int { return cmp.Compare(moved(i), moved(j)) })
	param, value := m.cov.Params[worst], m.cov.Literal(m.cov.Params[worst], m.theta[worst], shownDigits)
	arg := dsl.Arg{Name: param.Name, Fixed: &dsl.Value{Items: []dsl.Literal{value}}}
	subject := fmt.Sprintf("fixing %s in term %d (%s) costs", arg, param.Term.Index, param.Term)
	if len(fixed) > 1 {
		subject = fmt.Sprintf("the fixed values, above all %s in term %d (%s), cost", arg, param.Term.Index, param.Term)
	}
	arg.Fixed, arg.Start = nil, arg.Fixed
	if moved(worst) > math.Log(20) { // too far to be a start
		arg.Start.Items[0] = m.cov.Literal(param, better.Theta[worst], 2)
	}
	m.warn("%s about %.0f nats of evidence; try %s to fit it", subject, better.Value-began, arg)
	return nil
}
