package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Covariance is a Gaussian process before any data: a prior with mean zero.
type Covariance struct {
	source string
	terms  []*cov.Kind
}

// Cov returns the prior that a covariance string describes. With no data to fit
// them to, open parameters take their start if they have one; else 0 if they are
// a place in x, and 1 if not.
//
// Options: [Term].
func Cov(covariance string, opts ...Option) (*Covariance, error) {
	s, err := newSettings("Cov", opts, "Term")
	if err != nil {
		return nil, err
	}
	if err := cov.Check(covariance, s.terms); err != nil {
		return nil, err
	}
	return &Covariance{covariance, s.terms}, nil
}

// String returns the covariance string, tidied.
func (c *Covariance) String() string {
	tree, _ := dsl.Parse(c.source)
	return tree.String()
}

// HTML shows the string and its formula.
func (c *Covariance) HTML() string {
	r := report{code: c.String()}
	if p, err := c.bind(0); err == nil {
		r.latex = p.cov.LaTeX()
	}
	return r.html()
}

// A boundPrior is a covariance at some points.
type boundPrior struct {
	*cov.Evaluator
	cov      *cov.Covariance
	x        cov.Points
	warnings []string
}

func (c *Covariance) bind(data any) (*boundPrior, error) {
	input, err := toSeries(data, "x")
	if err != nil {
		return nil, err
	}
	if err := requireComplete(input); err != nil {
		return nil, err
	}
	columns, x, err := describe(input)
	if err != nil {
		return nil, err
	}
	bound, err := cov.Bind(c.source, columns, x, c.terms)
	if err != nil {
		return nil, err
	}
	p := &boundPrior{Evaluator: bound.Evaluator(linalg.NewWorker(0), x), cov: bound, x: x}
	var assumed []string
	p.Set(apply(bound.Params, func(param cov.Param) float64 {
		if !math.IsNaN(param.Value) {
			return param.Value
		}
		v := 1.0
		if param.Role.Place() {
			v = 0
		}
		v = max(param.Lo, min(param.Hi, v))
		assumed = append(assumed, fmt.Sprintf("%s=%g", param, v))
		return v
	}))
	if assumed != nil {
		p.warnings = []string{"the string leaves parameters open, so this uses " + strings.Join(assumed, ", ")}
	}
	return p, nil
}

func newMatrix(rows, cols int) (linalg.Matrix, error) {
	if err := reserve(8*float64(rows)*float64(cols), fmt.Sprintf("a %d × %d matrix", rows, cols), "ask for fewer points"); err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.New(rows, cols), nil
}

func (p *boundPrior) matrix(ctx context.Context) (linalg.Matrix, error) {
	k, err := newMatrix(p.x.Len(), p.x.Len())
	if err != nil {
		return k, err
	}
	err = p.Fill(ctx, k)
	k.MirrorLower()
	return k, err
}

// Matrix returns K, the covariance between observations at x. Noise is on its diagonal.
func (c *Covariance) Matrix(ctx context.Context, x any, opts ...Option) (*Matrix, error) {
	if _, err := newSettings("Matrix", opts); err != nil {
		return nil, err
	}
	p, err := c.bind(x)
	if err != nil {
		return nil, err
	}
	k, err := p.matrix(ctx)
	if err != nil {
		return nil, err
	}
	return &Matrix{k, p.warnings}, nil
}

// Cross returns K*, with a row for each point of z and a column for each of x.
// They are different observations, so it has no noise even where they coincide.
func (c *Covariance) Cross(ctx context.Context, z, x any, opts ...Option) (*Matrix, error) {
	if _, err := newSettings("Cross", opts); err != nil {
		return nil, err
	}
	p, err := c.bind(x)
	if err != nil {
		return nil, err
	}
	rows, err := toPoints(p.cov, z)
	if err != nil {
		return nil, err
	}
	k, err := newMatrix(rows.Len(), p.x.Len())
	if err != nil {
		return nil, err
	}
	return &Matrix{k, p.warnings}, p.Cross(ctx, rows, k)
}

// Sample draws n sets of observations at x from the prior, with noise if the string has it.
//
// Options: [Seed].
func (c *Covariance) Sample(ctx context.Context, x any, n int, opts ...Option) (*Samples, error) {
	s, err := newSettings("Sample", opts, "Seed")
	if err != nil {
		return nil, err
	}
	p, err := c.bind(x)
	if err != nil {
		return nil, err
	}
	if err := checkSampleSize(n, p.x.Len()); err != nil {
		return nil, err
	}
	k, err := p.matrix(ctx)
	if err != nil {
		return nil, err
	}
	_, variance := p.Variances()
	out := &Samples{columns: p.cov.Columns, x: p.x, warnings: p.warnings}
	return out, out.draw(ctx, linalg.NewWorker(0), newRandom(s.seed), n, make([]float64, k.Rows), k, slices.Max(variance))
}

// Plot draws, along one input, the covariance with a middle point and a few samples.
//
// Options: [Range] (−5 to 5 unless given, or four years if the string has dates), [Seed].
func (c *Covariance) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Plot", opts, "Range", "Seed")
	if err != nil {
		return nil, err
	}
	grid, x, err := c.plotPoints(s.ranges)
	if err != nil {
		return nil, err
	}
	anchor := grid[len(grid)*3/5] // off centre, where a linear term is not 0
	row, err := c.Cross(ctx, anchor, x)
	if err != nil {
		return nil, err
	}
	samples, err := c.Sample(ctx, x, 4, Seed(int(s.seed)))
	if err != nil {
		return nil, err
	}
	drawn, err := samples.Plot(ctx)
	column := samples.columns[0]
	shape := along(figure.New(figure.Line(grid, row.values.Row(0))), column).YLabel("k(x, " + placeText(column, anchor) + ")").Title("covariance")
	return figure.Grid(2, shape, drawn.Title("samples")), err
}

// plotPoints returns a grid, and the same as data, on the first kind of axis that the covariance accepts.
func (c *Covariance) plotPoints(ranges [][2]float64) (grid []float64, x any, first error) {
	const year2020, year2024 = 18262, 19722
	for k, ends := range [][2]float64{{-5, 5}, {0, 10}, {year2020, year2024}} {
		if ranges != nil {
			ends = ranges[0]
		}
		grid = floats.Span(make([]float64, 401), ends[0], ends[1])
		if x = grid; k == 2 {
			x = apply(grid, fromDays)
		}
		_, err := c.bind(x)
		if err == nil {
			return grid, x, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, nil, fmt.Errorf("a plot shows a covariance of one input; for more, use Sample or Matrix: %w", first)
}
