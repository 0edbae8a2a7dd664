package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

const priorPoints, priorSamples = 201, 3

// priorScenes draws samples of a prior, always from the same random numbers.
type priorScenes struct {
	cov     *cov.Covariance
	grid    []float64
	normals *mat.Dense // by point and sample
	level   float64
	height  float64 // of the y axis above 0, set by the first scene
}

func explorePrior(ctx context.Context, covariance string, x any, opts []Option) (*Explorer, error) {
	s, err := newSettings("Explore without y", opts, "Range", "Level", "Term", "Seed")
	if err != nil {
		return nil, err
	}
	if err := cov.Check(covariance, s.terms); err != nil {
		return nil, err
	}
	p := &priorScenes{normals: mat.NewDense(priorPoints, priorSamples, nil), level: s.level}
	if err := p.bind(&Covariance{covariance, s.terms}, x, s.ranges); err != nil {
		return nil, err
	}
	random := newRandom(s.seed)
	p.normals.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, p.normals)
	problem := fit.Problem{Cov: p.cov, X: cov.Points{p.grid}, Y: make([]float64, priorPoints)}
	return newExplorer(ctx, problem, priorStart(problem), p.draw)
}

func (p *priorScenes) bind(c *Covariance, x any, ranges [][2]float64) (err error) {
	if x == nil {
		if _, x, err = c.plotPoints(ranges); err != nil {
			return fmt.Errorf("without data, gp.Explore draws along one input; give x and y: %w", errors.Unwrap(err))
		}
	}
	bound, err := c.bind(x)
	if err != nil {
		return err
	}
	lo, hi := slices.Min(bound.x[0]), slices.Max(bound.x[0])
	if ranges != nil {
		lo, hi = ranges[0][0], ranges[0][1]
	}
	if len(bound.x) > 1 || bound.cov.Columns[0].Levels != nil || bound.cov.Grouped(0) || lo == hi {
		return errors.New("without y, gp.Explore draws along one input, which must span a range of numbers or dates; give such an x, or give y too")
	}
	p.cov, p.grid = bound.cov, floats.Span(make([]float64, priorPoints), lo, hi)
	return nil
}

// priorStart gives open parameters round values that suit the axis.
func priorStart(problem fit.Problem) []float64 {
	space := fit.NewSpace(problem)
	theta := apply(problem.Cov.Params, func(p cov.Param) float64 { return p.Value })
	cyclic := slices.ContainsFunc(problem.Cov.Params, func(p cov.Param) bool { return p.Role.CycleSign() != 0 })
	for i, p := range problem.Cov.Params {
		if !math.IsNaN(p.Value) {
			continue
		}
		c := space.Coordinates[space.Of(i)]
		v, leader := c.Typical, problem.Cov.Params[c.Param]
		switch {
		case leader.Role == cov.Length && cyclic:
			v *= 2 // or no cycle would be seen to repeat
		case leader.Role == cov.Length:
			v *= 0.4 // a tenth of the axis
		case leader.Term.Kind.White:
			v *= 0.1
		}
		if leader.Role.Positive() {
			v = problem.Cov.Literal(leader, v, 2).Float()
		} else if math.Abs(v) < 1e-9*c.Unit { // the middle of an axis, but for rounding
			v = 0
		}
		theta[i] = max(p.Lo, min(p.Hi, v))
	}
	return theta
}

func (p *priorScenes) draw(ctx context.Context, theta []float64) (*scene, error) {
	prior := &boundPrior{Evaluator: p.cov.Evaluator(linalg.NewWorker(0), cov.Points{p.grid}), x: cov.Points{p.grid}}
	prior.Set(theta)
	k, err := prior.matrix(ctx)
	if err != nil {
		return nil, err
	}
	samples, err := rootTimes(k, p.normals)
	if err != nil {
		return nil, err
	}
	_, variances := prior.Variances()
	z := distuv.UnitNormal.Quantile((1 + p.level) / 2)
	upper := apply(variances, func(v float64) float64 { return z * math.Sqrt(max(0, v)) })
	if p.height == 0 {
		p.height = cmp.Or(4*math.Sqrt(slices.Max(variances)), 1)
	}
	f := figure.New(figure.Band(p.grid, apply(upper, func(v float64) float64 { return -v }), upper).Label(percent(p.level) + " band"))
	for j := range priorSamples {
		f = f.Add(figure.Line(p.grid, mat.Col(nil, j, samples)).Color(j))
	}
	title := "samples of the prior"
	if code := titleOfCov(p.cov, theta); code != "" {
		title += " " + code
	}
	return &scene{
		theta: theta, cov: p.cov.Format(theta, 0),
		report: report{code: p.cov.FormatTo(theta, p.cov.Digits(sceneDigits, 2*sceneDigits)), warnings: slices.Concat(p.cov.Warnings, p.tooFine(theta))},
		figure: along(f, p.cov.Columns[0]).YLabel("f").Title(title).Resize(exploreWidth, exploreHeight).
			XRange(p.grid[0], p.grid[priorPoints-1]).YRange(-p.height, p.height),
	}, nil
}

// tooFine warns of a cycle that the grid would show as a slower one.
func (p *priorScenes) tooFine(theta []float64) []string {
	for i, param := range p.cov.Params {
		if sign := param.Role.CycleSign(); sign != 0 && math.Pow(theta[i], -sign) < 3*(p.grid[1]-p.grid[0]) {
			return []string{fmt.Sprintf("the cycle of %s is too short for the %d points that are drawn; give a narrower gp.Range", param, priorPoints)}
		}
	}
	return nil
}

// rootTimes returns K^½ z = V Λ^½ Vᵀ z. The symmetric root is continuous in K even
// where K is singular, so a sample keeps its features in place as a slider moves.
// Under a Cholesky factor they would slide sideways, and sometimes jump.
func rootTimes(k linalg.Matrix, z *mat.Dense) (*mat.Dense, error) {
	symmetric := mat.NewSymDense(k.Rows, nil)
	for i := range k.Rows {
		for j, v := range k.Row(i)[:i+1] {
			if math.IsNaN(v - v) {
				return nil, errors.New("the covariance is not a finite number; use less extreme values")
			}
			symmetric.SetSym(i, j, v)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		return nil, explainSingular(exact.ErrNotPositive)
	}
	values := eigen.Values(nil)
	if values[0] < -1e-8*values[len(values)-1] {
		return nil, explainSingular(exact.ErrNotPositive)
	}
	var vectors, turned, samples mat.Dense
	eigen.VectorsTo(&vectors)
	turned.Mul(vectors.T(), z)
	for i, v := range values {
		floats.Scale(math.Sqrt(max(0, v)), turned.RawRowView(i))
	}
	samples.Mul(&vectors, &turned)
	return &samples, nil
}
