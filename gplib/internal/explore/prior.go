package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
)

const priorPoints, priorSamples = 201, 3

// priorScenes draws samples of a prior, always from the same random numbers.
type priorScenes struct {
	cov     *cov.Covariance
	grid    []float64
	normals *mat.Dense // by point and sample
	level   float64
	reach   float64 // of the y axis, each way from 0
}

// Prior explores a covariance over the range of x, which may be nil.
func Prior(ctx context.Context, spec model.Spec, x any, o chart.Options) (*Explorer, error) {
	c, grid, err := priorAxis(spec, x, o.Ranges)
	if err != nil {
		return nil, err
	}
	random := dist.Random(spec.Seed)
	normals := list.Make(priorPoints*priorSamples, func(int) float64 { return random.NormFloat64() })
	s := priorScenes{cov: c, grid: grid, normals: mat.NewDense(priorPoints, priorSamples, normals), level: o.Level}
	search := fit.Problem{Cov: c, X: c.Derive(cov.Points{grid}), Y: make([]float64, priorPoints)}
	theta := priorStart(search)
	s.reach = cmp.Or(4*math.Sqrt(slices.Max(s.at(theta).Variances())), 1)
	return newExplorer(ctx, search, nil, theta, s.draw)
}

func priorAxis(spec model.Spec, x any, ranges [][2]float64) (_ *cov.Covariance, grid []float64, err error) {
	if err := cov.Check(spec.Cov, spec.Functions.Terms); err != nil {
		return nil, nil, err
	}
	if len(ranges) > 1 {
		return nil, nil, errors.New("without y, gp.Explore takes one gp.Range")
	}
	var p *model.Prior
	if x != nil {
		p, err = model.NewPrior(spec.Cov, spec.Functions.Terms, x)
	} else {
		p, err = model.NewPriorOnGrid(spec.Cov, spec.Functions.Terms, ranges)
	}
	if err != nil && x == nil {
		err = fmt.Errorf("without data, gp.Explore draws along one input; give x and y: %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	lo, hi := slices.Min(p.X[0]), slices.Max(p.X[0])
	if ranges != nil {
		lo, hi = ranges[0][0], ranges[0][1]
	}
	if len(p.X) > 1 || p.Cov.Columns[0].Levels != nil || p.Cov.Grouped(0) || lo == hi {
		return nil, nil, errors.New("without y, gp.Explore draws along one input, which must span a range of numbers or dates; " +
			"give such an x, or give y too")
	}
	return p.Cov, floats.Span(make([]float64, priorPoints), lo, hi), nil
}

// priorStart gives open parameters round values that suit the axis.
func priorStart(search fit.Problem) []float64 {
	space := fit.NewSpace(search)
	params := search.Cov.Params
	cyclic := slices.ContainsFunc(params, func(p cov.Param) bool { return p.Role.Cyclic() })
	return list.Make(len(params), func(i int) float64 {
		if params[i].HasValue() {
			return params[i].Value
		}
		c := space.Coordinates[space.Of(i)]
		v, leader := c.Typical, params[c.Param]
		switch {
		case leader.Role == param.Length && cyclic:
			v *= 2 // or no cycle would be seen to repeat
		case leader.Role == param.Length:
			v *= 0.4 // a tenth of the axis
		case leader.Term.Kind.White:
			v *= 0.1
		}
		if leader.Role.Positive() {
			v = search.Cov.Literal(leader, v, 2).Float()
		} else if math.Abs(v) < 1e-9*c.Unit { // the middle of an axis, but for rounding
			v = 0
		}
		return max(params[i].Lo, min(params[i].Hi, v))
	})
}

func (s priorScenes) at(theta []float64) *model.Prior {
	return &model.Prior{Cov: s.cov, X: cov.Points{s.grid}, Theta: theta}
}

func (s priorScenes) draw(ctx context.Context, theta []float64) (*Scene, error) {
	prior := s.at(theta)
	k, err := prior.Matrix(ctx)
	if err != nil {
		return nil, err
	}
	samples, err := rootTimes(k, s.normals)
	if err != nil {
		return nil, err
	}
	upper := list.Map(prior.Variances(), func(v float64) float64 { return dist.Z(s.level) * math.Sqrt(max(0, v)) })
	lower := list.Map(upper, func(v float64) float64 { return -v })
	f := figure.New(figure.Band(s.grid, lower, upper).Label(phrase.Percent(s.level) + " band"))
	for j := range priorSamples {
		f = f.Add(figure.Line(s.grid, mat.Col(nil, j, samples)).Color(j))
	}
	f = chart.Along(f, s.cov.Columns[0]).YLabel("f").Title("samples of the prior" + titleOf(" ", s.cov, theta))
	return &Scene{
		Cov: s.cov.Format(theta, 0),
		Report: report.Report{
			Code:     s.cov.FormatTo(theta, s.cov.Digits(sliderDigits, 2*sliderDigits)),
			Warnings: slices.Concat(s.cov.Warnings, s.tooFine(theta)),
		},
		Figure: f.Resize(width, height).XRange(s.grid[0], s.grid[priorPoints-1]).YRange(-s.reach, s.reach),
		theta:  theta,
	}, nil
}

// tooFine warns of a cycle that the grid would show as a slower one.
func (s priorScenes) tooFine(theta []float64) []string {
	for i, p := range s.cov.Params {
		if p.Role.Cyclic() && math.Pow(theta[i], -p.Role.CycleSign()) < 3*(s.grid[1]-s.grid[0]) {
			return []string{fmt.Sprintf("the cycle of %s is too short for the %d points that are drawn; give a narrower gp.Range", p, priorPoints)}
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
			if !dist.Finite(v) {
				return nil, errors.New("the covariance is not a finite number; use less extreme values")
			}
			symmetric.SetSym(i, j, v)
		}
	}
	var eigen mat.EigenSym
	ok := eigen.Factorize(symmetric, true)
	if !ok {
		return nil, infer.ExplainSingular(exact.ErrNotPositive)
	}
	values := eigen.Values(nil)
	if values[0] < -1e-8*values[len(values)-1] {
		return nil, infer.ExplainSingular(exact.ErrNotPositive)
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
