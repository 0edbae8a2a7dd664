// Package embedding takes a user's rows to latent coordinates and back. Package
// lvm has the numerics.
package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
)

const (
	maxDims = 50
	// Above so many rows, the method "auto" is variational.
	exactRows = 2000

	defaultInducing, maxInducing = 40, 500
	defaultIterations            = 1000
)

// Options are the user's choices.
type Options struct {
	Cov               string // "" for the method's default
	Dims              int
	Method, Optimizer string
	Inducing          int
	Seed              uint64

	NoScale    bool
	Labels     *input.Column // with no values, it names a column of the data
	Isomap     bool          // the start, unless it is given; else the principal components
	Start      []input.Column
	Iterations *int
}

// An Embedding holds latent coordinates for the rows of some data, and the map
// from the latent space back to the data. It is immutable.
type Embedding struct {
	Data *Data
	Cov  *cov.Covariance
	lvm.Solution
	Map           *lvm.Map
	LogLikelihood float64

	Iterations, Evaluations int
	Warnings                []string
}

// Fit embeds the rows of y.
func Fit(ctx context.Context, y any, o Options) (*Embedding, error) {
	if err := cov.Check(cmp.Or(o.Cov, "se"), nil); err != nil {
		return nil, err
	}
	d, found, err := readData(y, o)
	if err != nil {
		return nil, err
	}
	found.Warnings = append(found.Warnings, suspect.WildValues(d.Columns, d.Values, nil)...)
	firsts, set := d.distinct()
	p, err := newProblem(ctx, d, firsts, o, &found)
	if err != nil {
		return nil, err
	}
	result, err := lvm.Fit(ctx, p)
	if err != nil {
		return nil, explain(err)
	}
	review(p, result, &found)
	solution := result.Solution
	solution.X = result.X.Pick(set)
	if result.Variational() {
		solution.SD = result.SD.Pick(set)
	} else if len(set) > exactRows {
		runtime.GC() // the map then takes the memory of the fit, not more
	}
	e, err := solve(ctx, Embedding{Data: d, Cov: p.Cov, Solution: solution, Iterations: result.Iterations, Evaluations: result.Evaluations})
	if err != nil {
		return nil, err
	}
	if p.Iterations > 0 && e.LogLikelihood < lvm.NoiseLikelihood(d.Y)+1 {
		found.Warn("pure noise explains the data as well as this fit does, so the coordinates mean nothing; " +
			"check any fixed values, or try another start")
	}
	e.Warnings = found.Warnings
	return e, nil
}

// solve completes an embedding with its map, and the likelihood of all the rows.
func solve(ctx context.Context, e Embedding) (_ *Embedding, err error) {
	e.Map, e.LogLikelihood, err = lvm.Solve(ctx, e.Cov, e.Data.Y, e.Solution)
	return &e, explain(err)
}

// newProblem fits only the given rows, the first of each set of equal ones. A row that
// is fitted twice is a perfect prediction of itself, which would drive the noise to 0.
func newProblem(ctx context.Context, d *Data, firsts []int, o Options, found *model.Findings) (p lvm.Problem, err error) {
	if err := checkShape(o.Dims, len(d.Varying), len(firsts)); err != nil {
		return p, err
	}
	p = lvm.Problem{Y: d.Y, Rough: o.Start == nil, SCG: o.Optimizer == "cg", Iterations: defaultIterations, Seed: o.Seed}
	if o.Iterations != nil {
		p.Iterations = *o.Iterations
	}
	p.Inducing, err = chooseMethod(d, o, len(firsts), found)
	if err != nil {
		return p, err
	}
	if repeats := d.Len() - len(firsts); repeats > 0 {
		p.Y = d.encode(d.Values.Pick(firsts))
		found.Warn("%s left out of the fit and put where the first of the equal rows lies", phrase.Count(repeats, "repeated row"))
	}
	if o.Start != nil {
		p.X, err = givenStart(o, d.Given, cov.Pick(d.Rows, firsts))
	} else {
		p.X, err = computedStart(ctx, o, p.Y)
	}
	if err != nil {
		return p, err
	}
	p.Cov, err = bind(o.Cov, p.X, p.Inducing > 0)
	return p, err
}

func checkShape(dims, columns, distinct int) error {
	switch {
	case dims < 1 || dims > maxDims:
		return fmt.Errorf("dims is %d; give from 1 to %d", dims, maxDims)
	case distinct < max(3, dims+1):
		return fmt.Errorf("y has only %s; an embedding in %s needs at least %d",
			phrase.Count(distinct, "different row"), phrase.Count(dims, "dimension"), max(3, dims+1))
	case columns < 2:
		return errors.New("only one column of y varies, so there is nothing to reduce; give rows of two or more values")
	case dims >= columns:
		return fmt.Errorf("dims is %d, but only %d columns of y vary, so nothing would be reduced; give at most %d", dims, columns, columns-1)
	}
	return nil
}

// chooseMethod returns the number of inducing points, or 0 for the exact method.
func chooseMethod(d *Data, o Options, distinct int, found *model.Findings) (inducing int, err error) {
	n, method := d.Len(), o.Method
	switch {
	case method != "auto":
	case n > exactRows:
		method = "variational"
		found.Warn(`with %s the variational method was used; gp.Method("exact") overrides that`, phrase.Count(n, "row"))
	case o.Inducing > 0:
		method = "variational"
	default:
		method = "exact"
	}
	alternative := `use gp.Method("variational")`
	switch {
	case o.Optimizer != "lbfgs" && o.Optimizer != "cg":
		return 0, fmt.Errorf("an embedding has too many unknowns for the optimizer %s; choose lbfgs or scg", o.Optimizer)
	case method != "exact" && method != "variational":
		return 0, fmt.Errorf("an embedding has no method %s; choose from auto, exact, variational", method)
	case method == "exact" && o.Inducing > 0:
		return 0, errors.New(`the exact method has no inducing points; leave out gp.Inducing, or use gp.Method("variational")`)
	case o.Inducing > maxInducing:
		return 0, fmt.Errorf("an embedding may have at most %d inducing points, not %d", maxInducing, o.Inducing)
	case method == "variational":
		inducing = min(distinct, cmp.Or(o.Inducing, defaultInducing))
		alternative = "use fewer rows, dimensions or inducing points"
	}
	work := fmt.Sprintf("the %s embedding of %s", method, phrase.Count(n, "row"))
	return inducing, budget.Reserve(lvm.Bytes(n, d.Y.Cols, o.Dims, inducing), work, alternative)
}

func computedStart(ctx context.Context, o Options, y linalg.Matrix) (x cov.Points, err error) {
	if o.Isomap {
		x, err = lvm.Isomap(ctx, y, o.Dims, o.Seed)
	} else {
		x, err = lvm.PCA(ctx, y, o.Dims)
	}
	if err != nil {
		return nil, err
	}
	lvm.Unflatten(x, o.Seed)
	return x, nil
}

// givenStart returns the user's coordinates for some rows of the so many that were given.
func givenStart(o Options, given int, rows []int) (cov.Points, error) {
	if len(o.Start) != o.Dims || o.Start[0].Len() != given {
		return nil, fmt.Errorf("the start has %s of %d; it needs %d of %d", phrase.Count(o.Start[0].Len(), "row"), len(o.Start), given, o.Dims)
	}
	x := make(cov.Points, o.Dims)
	for k, c := range o.Start {
		x[k] = cov.Pick(c.Values, rows)
		if i := slices.IndexFunc(x[k], math.IsNaN); i >= 0 {
			return nil, fmt.Errorf("%s: the value is missing; every row needs a start", c.Place(rows[i]))
		}
		if dist.Constant(x[k]) {
			return nil, fmt.Errorf("column %d of the start is constant, and a fit could not leave it; spread the points out", k)
		}
	}
	return x, nil
}

// bind binds a covariance to latent coordinates, and checks that the method can use it.
func bind(source string, x cov.Points, variational bool) (*cov.Covariance, error) {
	usual := "se+noise"
	if variational {
		usual = "se(ard)+noise"
	}
	columns := list.Make(len(x), func(k int) cov.Column { return cov.Column{Name: fmt.Sprint("x", k)} })
	c, err := cov.Bind(cmp.Or(source, usual), columns, x, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range c.Terms {
		if t.Kind.Opaque || c.Derives(t) {
			return nil, fmt.Errorf("%s has no gradient in x, so it cannot move the latent points; use terms such as se, matern32, rq or linear",
				t.Kind.Name)
		}
	}
	for k, column := range columns {
		if !slices.ContainsFunc(c.Terms, func(t *cov.Term) bool { return slices.Contains(t.Columns, k) }) {
			return nil, fmt.Errorf("no term of the covariance reads the latent dimension %s; add one such as se, or ask for fewer dimensions",
				column.Name)
		}
	}
	if variational && !lvm.PlainNoise(c) {
		return nil, errors.New("the variational method needs noise that is the same for every row: " +
			`end the covariance with "+noise", and multiply that by nothing`)
	}
	return c, nil
}

// review adds the warnings that a fit deserves.
func review(p lvm.Problem, r *lvm.Result, found *model.Findings) {
	if lvm.Noiseless(p.Cov) {
		found.Warn(`the covariance has no noise, so noise of %s of the data's spread was added; "+noise" fits it`, phrase.Percent(lvm.NoiseFloor))
	}
	if p.Iterations == 0 {
		return
	}
	if !r.Converged {
		found.Warn("the fit stopped after %s, still gaining %.2g nats in each; gp.Iterations allows more",
			phrase.Count(r.Iterations, "iteration"), r.Gain)
	}
	var ended []string
	for _, i := range r.AtBound {
		// An infinite length is how a dimension is switched off.
		if q := p.Cov.Params[i]; q.Role != param.Length || q.Element < 0 || !q.Unconstrained() {
			ended = append(ended, fmt.Sprintf("%s=%.3g", q, r.Theta[i]))
		}
	}
	if ended != nil {
		found.Warn("the fit ended at the limit of a parameter's range: %s", strings.Join(ended, ", "))
	}
}

func explain(err error) error {
	if errors.Is(err, lvm.ErrNotPositive) {
		return fmt.Errorf("%w; allow more noise, and check the fixed values against data whose spread is 1 unless gp.NoScale is given", err)
	}
	return err
}
