package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
)

const (
	maxLatentDims = 50
	// Above so many rows, the method "auto" is variational.
	exactEmbedRows = 2000

	defaultEmbedInducing, maxEmbedInducing = 40, 500
)

// Embed gives each row of y coordinates in a space of dims dimensions, with the
// Gaussian-process latent variable model: every column is a function of those
// coordinates, drawn under one covariance such as "se+noise". The coordinates,
// which the string calls x0, x1, …, are fitted together with its open parameters.
//
// Columns are centred and scaled to a standard deviation of 1, and the
// covariance describes them so. Rows with a missing value are dropped.
//
// The method "exact" maximises the likelihood. "variational" keeps a distribution
// over each row's coordinates and scales to many rows; under "se(ard)+noise" it
// switches off the dimensions that the data do not need. "auto" is exact up to
// 2,000 rows. An empty covariance means "se+noise" for the one and
// "se(ard)+noise" for the other.
//
// Options: [NoScale], [Labels], [Start], [Method], [Inducing], [Optimizer],
// [Iterations], [Seed].
func Embed(ctx context.Context, covariance string, y any, dims int, opts ...Option) (*Embedding, error) {
	s, err := newSettings("Embed", opts, "NoScale", "Labels", "Start", "Method", "Inducing", "Optimizer", "Iterations", "Seed")
	if err != nil {
		return nil, err
	}
	if err := cov.Check(cmp.Or(covariance, "se"), nil); err != nil {
		return nil, err
	}
	data, warnings, err := newEmbedData(y, s.embed)
	if err != nil {
		return nil, err
	}
	e := &Embedding{data: data, warnings: append(warnings, suspect.WildValues(data.columns, data.values, nil)...)}
	firsts, set := data.distinct()
	if err := e.checkShape(dims, len(firsts)); err != nil {
		return nil, err
	}
	p := lvm.Problem{Y: data.y, Rough: s.embed.startAt == nil, SCG: s.optimizer == "cg", Iterations: defaultIterations, Seed: s.seed}
	if s.embed.iterations != nil {
		p.Iterations = *s.embed.iterations
	}
	if p.Inducing, err = e.chooseMethod(s, dims, len(firsts)); err != nil {
		return nil, err
	}
	// A row that is fitted twice is a perfect prediction of itself, which would drive the noise to 0.
	if repeats := len(set) - len(firsts); repeats > 0 {
		p.Y = data.encode(data.values.Pick(firsts))
		e.warnings = append(e.warnings, count(repeats, "repeated row")+" left out of the fit and put where the first of the equal rows lies")
	}
	if p.X, err = embedStart(ctx, s, p.Y, dims, data.given, cov.Pick(data.rows, firsts)); err != nil {
		return nil, err
	}
	if e.cov, err = bindLatent(covariance, p.X, p.Inducing > 0); err != nil {
		return nil, err
	}
	p.Cov = e.cov
	result, err := lvm.Fit(ctx, p)
	if err != nil {
		return nil, explainEmbed(err)
	}
	e.solution, e.iterations, e.evaluations = result.Solution, result.Iterations, result.Evaluations
	if e.solution.X = result.X.Pick(set); result.Variational() {
		e.solution.SD = result.SD.Pick(set)
	}
	e.review(p, result)
	if p.Inducing == 0 && len(set) > exactEmbedRows {
		runtime.GC() // the map then takes the memory of the fit, not more
	}
	if err := e.solve(ctx); err != nil {
		return nil, err
	}
	if p.Iterations > 0 && e.logLikelihood < lvm.NoiseLikelihood(data.y)+1 {
		e.warnings = append(e.warnings, "pure noise explains the data as well as this fit does, so the coordinates mean nothing; check any fixed values, or try another start")
	}
	return e, nil
}

func (e *Embedding) checkShape(dims, distinct int) error {
	switch columns := len(e.data.varying); {
	case dims < 1 || dims > maxLatentDims:
		return fmt.Errorf("dims is %d; give from 1 to %d", dims, maxLatentDims)
	case distinct < max(3, dims+1):
		return fmt.Errorf("y has only %s; an embedding in %s needs at least %d", count(distinct, "different row"), count(dims, "dimension"), max(3, dims+1))
	case columns < 2:
		return errors.New("only one column of y varies, so there is nothing to reduce; give rows of two or more values")
	case dims >= columns:
		return fmt.Errorf("dims is %d, but only %d columns of y vary, so nothing would be reduced; give at most %d", dims, columns, columns-1)
	}
	return nil
}

// chooseMethod returns the number of inducing points, or 0 for the exact method.
func (e *Embedding) chooseMethod(s settings, dims, distinct int) (inducing int, err error) {
	n, method, asked := e.Len(), s.method, s.inducing.count
	if method == "auto" {
		if method = "exact"; n > exactEmbedRows || asked > 0 {
			method = "variational"
		}
		if n > exactEmbedRows {
			e.warnings = append(e.warnings, fmt.Sprintf(`with %s the variational method was used; gp.Method("exact") overrides that`, count(n, "row")))
		}
	}
	alternative := `use gp.Method("variational")`
	switch {
	case s.optimizer != "lbfgs" && s.optimizer != "cg":
		return 0, fmt.Errorf("an embedding has too many unknowns for the optimizer %s; choose lbfgs or scg", s.optimizer)
	case method != "exact" && method != "variational":
		return 0, fmt.Errorf("an embedding has no method %s; choose from auto, exact, variational", method)
	case method == "exact" && asked > 0:
		return 0, errors.New(`the exact method has no inducing points; leave out gp.Inducing, or use gp.Method("variational")`)
	case s.inducing.data != nil:
		return 0, errors.New("an embedding places its own inducing points; give gp.Inducing their number")
	case asked > maxEmbedInducing:
		return 0, fmt.Errorf("an embedding may have at most %d inducing points, not %d", maxEmbedInducing, asked)
	case method == "variational":
		inducing, alternative = min(distinct, cmp.Or(asked, defaultEmbedInducing)), "use fewer rows, dimensions or inducing points"
	}
	return inducing, reserve(lvm.Bytes(n, e.data.y.Cols, dims, inducing), fmt.Sprintf("the %s embedding of %s", method, count(n, "row")), alternative)
}

// embedStart returns the first coordinates for y, which holds those rows of the given ones.
func embedStart(ctx context.Context, s settings, y linalg.Matrix, dims, given int, rows []int) (x cov.Points, err error) {
	own := s.embed.startAt
	switch {
	case own == nil && s.embed.start == "isomap":
		x, err = lvm.Isomap(ctx, y, dims, s.seed)
	case own == nil:
		x, err = lvm.PCA(ctx, y, dims)
	case len(own) != dims || len(own[0].values) != given:
		return nil, fmt.Errorf("the start has %s of %d; it needs %d of %d", count(len(own[0].values), "row"), len(own), given, dims)
	}
	if own == nil && err == nil {
		lvm.Unflatten(x, s.seed)
	}
	for k, c := range own {
		x = append(x, cov.Pick(c.values, rows))
		if i := slices.IndexFunc(x[k], math.IsNaN); i >= 0 {
			return nil, fmt.Errorf("%s: the value is missing; every row needs a start", c.place(rows[i]))
		}
		if slices.Min(x[k]) == slices.Max(x[k]) {
			return nil, fmt.Errorf("column %d of the start is constant, and a fit could not leave it; spread the points out", k)
		}
	}
	return x, err
}

// bindLatent binds a covariance to latent coordinates, and checks that the method can use it.
func bindLatent(source string, x cov.Points, variational bool) (*cov.Covariance, error) {
	if source == "" {
		if source = "se+noise"; variational {
			source = "se(ard)+noise"
		}
	}
	columns := apply(sequence(len(x)), func(k int) cov.Column { return cov.Column{Name: fmt.Sprint("x", k)} })
	c, err := cov.Bind(source, columns, x, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range c.Terms {
		if t.Kind.Opaque {
			return nil, fmt.Errorf("%s has no gradient in x, so it cannot move the latent points; use terms such as se, matern32, rq or linear", t.Kind.Name)
		}
	}
	for k, column := range columns {
		if !slices.ContainsFunc(c.Terms, func(t *cov.Term) bool { return slices.Contains(t.Columns, k) && t.Kind.Name != "const" }) {
			return nil, fmt.Errorf("no term of the covariance reads the latent dimension %s; add one such as se, or ask for fewer dimensions", column.Name)
		}
	}
	if variational && !lvm.PlainNoise(c) {
		return nil, errors.New(`the variational method needs noise that is the same for every row: end the covariance with "+noise", and multiply that by nothing`)
	}
	return c, nil
}

// review adds the warnings that a fit deserves.
func (e *Embedding) review(p lvm.Problem, r *lvm.Result) {
	if lvm.Noiseless(e.cov) {
		e.warnings = append(e.warnings, fmt.Sprintf(`the covariance has no noise, so noise of %s of the data's spread was added; "+noise" fits it`, percent(lvm.NoiseFloor)))
	}
	if p.Iterations == 0 {
		return
	}
	if !r.Converged {
		e.warnings = append(e.warnings, fmt.Sprintf("the fit stopped after %s, still gaining %.2g nats in each; gp.Iterations allows more", count(r.Iterations, "iteration"), r.Gain))
	}
	var ended []string
	for _, i := range r.AtBound {
		// An infinite length is how a dimension is switched off.
		if param := e.cov.Params[i]; param.Role != cov.Length || param.Element < 0 || !param.Unconstrained() {
			ended = append(ended, fmt.Sprintf("%s=%.3g", param, r.Theta[i]))
		}
	}
	if ended != nil {
		e.warnings = append(e.warnings, "the fit ended at the limit of a parameter's range: "+strings.Join(ended, ", "))
	}
}

// solve sets the map and the likelihood of all the rows.
func (e *Embedding) solve(ctx context.Context) (err error) {
	e.toData, e.logLikelihood, err = lvm.Solve(ctx, e.cov, e.data.y, e.solution)
	return explainEmbed(err)
}

func explainEmbed(err error) error {
	if errors.Is(err, lvm.ErrNotPositive) {
		return fmt.Errorf("%w; allow more noise, and check the fixed values against data whose spread is 1 unless gp.NoScale is given", err)
	}
	return err
}
