package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/days"
)

// A Prior is a covariance at some points and some values, before any y.
type Prior struct {
	Cov      *cov.Covariance
	X        cov.Points
	Theta    []float64
	Warnings []string
}

// NewPrior binds a string to the user's x. Open parameters take their start if
// they have one; else 0 if they are a place in x, and 1 if not.
func NewPrior(source string, terms []*cov.Kind, data any) (*Prior, error) {
	given, err := input.Columns(data, "x")
	if err != nil {
		return nil, err
	}
	if err := input.RequireComplete(given); err != nil {
		return nil, err
	}
	columns, x, err := input.Describe(given)
	if err != nil {
		return nil, err
	}
	c, err := cov.Bind(source, columns, x, terms)
	if err != nil {
		return nil, err
	}
	p := &Prior{Cov: c, X: x}
	var assumed []string
	for _, param := range c.Params {
		v := param.Value
		if math.IsNaN(v) {
			v = 1
			if param.Role.Place() {
				v = 0
			}
			v = max(param.Lo, min(param.Hi, v))
			assumed = append(assumed, fmt.Sprintf("%s=%g", param, v))
		}
		p.Theta = append(p.Theta, v)
	}
	if assumed != nil {
		p.Warnings = []string{"the string leaves parameters open, so this uses " + strings.Join(assumed, ", ")}
	}
	return p, c.CheckFormulas(p.Theta, x)
}

// NewPriorOnGrid binds a string to a grid on the first kind of axis that it accepts:
// −5 to 5, 0 to 10, or four years of dates. The first of any ranges gives other ends.
func NewPriorOnGrid(source string, terms []*cov.Kind, ranges [][2]float64) (p *Prior, first error) {
	const points, year2020, year2024 = 401, 18262, 19722
	axes := [][2]float64{{-5, 5}, {0, 10}, {year2020, year2024}}
	for k, ends := range axes {
		if ranges != nil {
			ends = ranges[0]
		}
		grid := floats.Span(make([]float64, points), ends[0], ends[1])
		x := any(grid)
		if k == len(axes)-1 {
			x = list.Map(grid, days.Time)
		}
		p, err := NewPrior(source, terms, x)
		if err == nil {
			return p, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (p *Prior) evaluator() *cov.Evaluator {
	e := p.Cov.Evaluator(linalg.NewWorker(0), p.X)
	e.Set(p.Theta)
	return e
}

func newMatrix(rows, cols int) (linalg.Matrix, error) {
	work := fmt.Sprintf("a %d × %d matrix", rows, cols)
	if err := budget.Reserve(8*float64(rows)*float64(cols), work, "ask for fewer points"); err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.New(rows, cols), nil
}

// Matrix returns K, with the noise on its diagonal.
func (p *Prior) Matrix(ctx context.Context) (linalg.Matrix, error) {
	k, err := newMatrix(p.X.Len(), p.X.Len())
	if err != nil {
		return k, err
	}
	err = p.evaluator().Fill(ctx, k)
	k.MirrorLower()
	return k, err
}

// Cross returns K*, with a row for each point of z. It has no noise.
func (p *Prior) Cross(ctx context.Context, z cov.Points) (linalg.Matrix, error) {
	k, err := newMatrix(z.Len(), p.X.Len())
	if err != nil {
		return k, err
	}
	return k, p.evaluator().Cross(ctx, z, k)
}

// Variances returns the diagonal of K.
func (p *Prior) Variances() []float64 {
	_, observed := p.evaluator().Variances()
	return observed
}

// Sample draws n sets of observations.
func (p *Prior) Sample(ctx context.Context, n int, seed uint64) ([][]float64, error) {
	if err := checkSampleSize(n, p.X.Len()); err != nil {
		return nil, err
	}
	k, err := p.Matrix(ctx)
	if err != nil {
		return nil, err
	}
	return sampleNormal(ctx, dist.Random(seed), n, make([]float64, k.Rows), k, slices.Max(p.Variances()))
}
