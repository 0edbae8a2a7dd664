package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Problem is a request that is bound to its data.
type Problem struct {
	Spec       Spec
	Rows       obs.Rows
	Transform  *warp.Transform // of y; may be nil
	Modelled   obs.Rows        // Rows after the transform, at the starts of its parameters
	Cov        *cov.Covariance // with the mean's trend
	Likelihood likelihood.Choice
	Mean       mean.Func
	// Params describes theta: the covariance's numbers, then the likelihood's, the mean's and the transform's.
	Params []param.Param

	covs         []*cov.Covariance // of each latent function
	shares       *latent.Shares    // a part of the mean that depends on the covariance; may be nil
	warnings     []string
	otherDesigns []*mean.Design // for the other starts of a curve in the mean
	separated    bool           // an earlier fit found the rows to be
}

// New binds a request.
func New(r Request) (*Problem, error) { return Restore(r, nil) }

// Restore binds a request whose mean was settled before, or settles it if state is nil.
func Restore(r Request, state *mean.State) (*Problem, error) {
	l, err := likelihood.Parse(r.Spec.Likelihood)
	if err != nil {
		return nil, err
	}
	if err := checkClasses(l.Kind, r.Spec); err != nil {
		return nil, err
	}
	c, err := bindCov(r.Spec, l.Kind, r.Rows.X)
	if err != nil {
		return nil, err
	}
	if err := checkPoints(c, r); err != nil {
		return nil, err
	}
	rows, repeats, err := usableRows(r.Rows, l.Kind, c)
	if err != nil {
		return nil, err
	}
	transform, modelled, err := r.Spec.bindTransform(l.Kind, rows)
	if err != nil {
		return nil, err
	}
	own, limits := l.Params(rows.Y, r.Spec.Output)
	m, otherDesigns, err := newMean(r.Spec, l.Kind, c, modelled, len(c.Params)+len(own), state)
	if err != nil {
		return nil, err
	}
	if z := r.Spec.Inducing.Points; z != nil {
		if err := m.Check(z, nil, func(row, _ int) string { return fmt.Sprint("gp.Inducing, row ", row+1) }); err != nil {
			return nil, err
		}
	}
	if m.Formula != nil {
		c = c.Closed(m.Formula.Columns())
	}
	if m.Trend != nil {
		c = c.WithTrend(*m.Trend)
	}
	functions := 1
	if l.PerClass {
		functions = len(r.Spec.Classes)
	}
	p := &Problem{
		Spec: r.Spec, Rows: rows, Transform: transform, Modelled: modelled, Cov: c, Likelihood: l, Mean: m,
		Params:       fit.Problem{Cov: c, Extra: slices.Concat(own, m.Params, transformParams(transform))}.Params(),
		covs:         functionCovs(c, m.Trend, functions),
		warnings:     slices.Concat(r.Warnings, c.Warnings, repeats, limits),
		otherDesigns: otherDesigns,
	}
	p.shares = p.newShares()
	return p, nil
}

func (p *Problem) newShares() *latent.Shares {
	if !p.Mean.Kind.Shares {
		return nil
	}
	return latent.NewShares(p.Likelihood.Kind, p.covs, p.Rows.X, p.Rows.Y)
}

// checkPoints refuses levels that the covariance cannot tell apart, or does not know.
func checkPoints(c *cov.Covariance, r Request) error {
	for j, column := range r.Rows.X {
		if c.Grouped(j) && floats.Norm(column, math.Inf(1)) >= input.ExactIntegers {
			return fmt.Errorf("column %q has numbers too large to be told from their neighbours; give its levels as text", c.Columns[j].Name)
		}
	}
	if points := r.Spec.Inducing.Points; points != nil {
		if err := c.CheckPoints(points); err != nil {
			return fmt.Errorf("gp.Inducing: %w", err)
		}
	}
	return nil
}

// usableRows returns the rows that can be fitted under a likelihood and a covariance.
func usableRows(rows obs.Rows, l *likelihood.Kind, c *cov.Covariance) (obs.Rows, []string, error) {
	if err := checkExtras(rows.Extras, l); err != nil {
		return rows, nil, err
	}
	if err := CheckSpread(rows.Y); err != nil {
		return rows, nil, err
	}
	noisy := slices.ContainsFunc(c.Params, func(p cov.Param) bool { return p.Term.Kind.White && (!p.Fixed || p.Value > 0) })
	switch {
	case l.Conjugate && !noisy:
		return rows.WithoutRepeats(c.Columns)
	case l.ScaleFromNoise && !c.HasNoise() && (rows.Errors() == nil || slices.Contains(rows.Errors(), 0)):
		return rows, nil, fmt.Errorf(`the %s likelihood takes its scale from the covariance's noise, and there is none; add "+noise"`, l.Name)
	}
	return rows, nil, nil
}

// CheckSpread refuses a y that varies too little for float64 to hold its squares.
func CheckSpread(y []float64) error {
	if sd := dist.SD(y); sd > 0 && sd < 1/obs.MaxMagnitude {
		return fmt.Errorf("y varies by only %.2g, below the limit of %g; use smaller units", sd, 1/obs.MaxMagnitude)
	}
	return nil
}

func checkExtras(extras obs.Extras, l *likelihood.Kind) error {
	for _, name := range extras.Names() {
		if !slices.Contains(l.Extras, name) {
			return fmt.Errorf("%s mean nothing under the %s likelihood; leave them out%s", obs.Describe(name), l.Name, orReaderOf(name))
		}
	}
	return nil
}

// orReaderOf ends an error with the first likelihood that reads an extra.
func orReaderOf(extra string) string {
	for _, l := range likelihood.Catalog {
		if slices.Contains(l.Extras, extra) {
			return fmt.Sprintf(", or use gp.Likelihood(%q)", l.Name)
		}
	}
	return ""
}

// Request returns what fits the model afresh, for tasks to share.
func (p *Problem) Request() Request {
	spec := p.Spec
	spec.Functions = spec.Functions.Shared()
	return Request{Spec: spec, Rows: p.Rows}
}

// inference returns the problem as an engine sees it.
func (p *Problem) inference() infer.Problem {
	return infer.Problem{
		Cov: p.Cov, Covs: p.covs, Likelihood: p.Likelihood.Kind, Mean: p.Mean, Shares: p.shares,
		Rows: p.Modelled, Transform: p.fittedTransform(),
		Method: p.Spec.Method, Inducing: p.Spec.Inducing, Thorough: p.Spec.Thorough, Separated: p.separated,
	}
}

// Method returns the method that a fit would take.
func (p *Problem) Method() (*infer.Kind, error) { return infer.Choose(p.inference()) }

// search returns the problem as the optimiser and the sampler see it, but for its engine.
func (p *Problem) search() (fit.Problem, error) {
	residuals, err := p.Mean.Residuals(p.Rows.X, p.Likelihood.Sketch(p.Modelled.Y), infer.Starts(p.Params))
	if err != nil {
		return fit.Problem{}, err
	}
	return fit.Problem{
		Cov: p.Cov, Extra: p.Params[len(p.Cov.Params):],
		X: p.Cov.Derive(p.Rows.X), Y: p.Mean.Detrended(p.Rows.X, residuals),
		Method: Optimizers[p.Spec.Optimizer], Thorough: p.Spec.Thorough, Seed: p.Spec.Seed,
	}, nil
}

// Search returns the problem as the optimiser sees it, through a solver.
func (p *Problem) Search(s *infer.Solver) (fit.Problem, error) {
	f, err := p.search()
	s.Equip(&f, false)
	return f, err
}

// Solver returns the problem's engine by some method, for a search of the caller's own.
// Any inducing points suit theta.
func (p *Problem) Solver(ctx context.Context, method *infer.Kind, theta []float64) (*infer.Solver, error) {
	return method.At(ctx, p.inference(), theta)
}

// Cost guesses the time of a whole fit on one core, to within ten times or so, and its memory.
func (p *Problem) Cost() infer.Cost {
	const (
		perParam  = 8   // evaluations
		thorough  = 5   // times as many
		averaging = 800 // on few rows
		sampling  = 10_000
	)
	evaluations := float64(perParam * (len(p.Params) + len(p.Cov.Columns)))
	if p.Spec.Thorough {
		evaluations *= thorough
	}
	switch {
	case p.Spec.Bayes:
		evaluations += sampling
	case !p.Spec.BestFit:
		evaluations += float64(p.BySize(averaging, averaging/2, 0))
	}
	cost := infer.GuessCost(p.Likelihood.Kind, p.Len(), len(p.covs))
	cost.Seconds *= evaluations
	return cost
}

// checkClasses reports classes that the likelihood cannot serve.
func checkClasses(l *likelihood.Kind, spec Spec) error {
	classes := spec.Classes
	switch n := len(classes); {
	case l.Support != likelihood.Classes:
	case n < 2:
		return fmt.Errorf("the only class is %.40q; a classifier needs two or more", strings.Join(classes, ""))
	case n > maxClasses:
		return fmt.Errorf("y has %d different values, such as %.40q, and the limit is %d classes; if they are quantities, fit a regression",
			n, classes[n/2], maxClasses)
	case n > 2 && !l.PerClass:
		return fmt.Errorf("the %s likelihood tells two classes apart, and there are %d (%.100s); use %q",
			l.Name, n, strings.Join(classes, ", "), likelihood.ForClasses(n, true).Name)
	case l.PerClass && spec.Functions.Mean != nil:
		return fmt.Errorf("gp.MeanFunc would shift every class alike, which the %s ignores; leave it out", l.Name)
	}
	return nil
}

// Len returns the number of rows.
func (p *Problem) Len() int { return p.Rows.Len() }

func numericColumns(c *cov.Covariance) []int {
	return list.Where(len(c.Columns), func(j int) bool { return !c.Grouped(j) && c.Columns[j].Levels == nil })
}

// BySize chooses an effort that falls as the rows grow in number.
func (p *Problem) BySize(few, some, many int) int {
	switch {
	case p.Len() <= 30:
		return few
	case p.Len() <= 300:
		return some
	}
	return many
}

// maxClasses is the most classes that a classifier may have.
const maxClasses = 50
