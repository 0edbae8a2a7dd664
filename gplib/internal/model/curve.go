package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// CurveDraws is the most draws of the parameters that a band to be looked at averages over.
const CurveDraws = 300

// A Curve is the posterior of a part of the function, or of its slope, at some points.
type Curve struct {
	Name string
	Band
	Columns []int // the inputs on which it depends
}

func (f *Fit) curve(ctx context.Context, t cov.Target, at offset, level float64) (Band, error) {
	draws := f.Draws(CurveDraws)
	s := f.newNumberSummary(Query{X: t.X, Level: level}, draws)
	err := f.eachMarginals(ctx, t, at, draws, s.addLatent)
	return s.Latent, err
}

// Components returns a curve for each summand but noise, and the prior mean that
// is left. A polynomial or a formula is a curve too, and takes the prior mean in.
func (f *Fit) Components(ctx context.Context, x cov.Points, level float64) (parts []Curve, prior []float64, err error) {
	prior, err = f.averagePriorMean(x)
	if err != nil {
		return nil, nil, err
	}
	if f.Mean.Trend != nil || f.Mean.Formula != nil {
		part := Curve{Name: f.Mean.Kind.Name + " mean", Columns: f.Mean.Reads(len(x))}
		if f.Mean.Formula != nil {
			part.Name = "mean: " + phrase.Short(f.Mean.Name())
		}
		part.Band, err = f.curve(ctx, cov.Target{Cov: cmp.Or(f.Cov.TrendPart(), f.Cov.Nothing()), X: x}, f.meanAt, level)
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, part)
		clear(prior)
	}
	for _, n := range f.Cov.Summands() {
		if n.White() || n.Term != nil && n.Term.Kind.Empty {
			continue
		}
		terms := n.Terms()
		part := Curve{Name: fmt.Sprintf("%d: %s", terms[0].Index, n), Columns: f.Cov.Reads(terms...)}
		part.Band, err = f.curve(ctx, cov.Target{Cov: f.Cov.Part(n), X: x}, nil, level)
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return nil, nil, fmt.Errorf("%s is noise alone, so it has no components", f.Cov.Root)
	}
	return parts, prior, nil
}

func (f *Fit) averagePriorMean(x cov.Points) ([]float64, error) {
	if !f.meanHasParams() {
		return f.PriorMean(x)
	}
	average := make([]float64, x.Len())
	for _, d := range f.Draws(CurveDraws) {
		values, err := f.priorMean(x, d.Theta)
		if err != nil {
			return nil, err
		}
		floats.AddScaled(average, d.Weight, values)
	}
	return average, nil
}

// Derivative returns the slope of the function along a column.
func (f *Fit) Derivative(ctx context.Context, x cov.Points, column int, level float64) (c Curve, err error) {
	for _, t := range f.Cov.Terms {
		if t.RoughAt(f.Theta) && slices.Contains(f.Cov.Reads(t), column) {
			return c, fmt.Errorf("functions under %s (term %d) have no derivative; fit with matern32 or a smoother term", t, t.Index)
		}
	}
	if err := f.checkSlope(x, column); err != nil {
		return c, err
	}
	span := cmp.Or(slices.Max(f.Rows.X[column])-slices.Min(f.Rows.X[column]), 1)
	c = Curve{Name: fmt.Sprintf("d %s / d %s", f.FunctionName(), f.Cov.Columns[column].Name), Columns: list.Indices(len(x))}
	slope := cov.Target{Cov: f.Cov, X: x}.Slope(f.Theta, column, span)
	if f.Cov.HasOwnTerm() && slope.Diverges(f.Theta) {
		return c, fmt.Errorf("functions under %s have no derivative; fit with matern32 or a smoother term", f.Cov.Root)
	}
	c.Band, err = f.curve(ctx, slope, f.Mean.Slope, level)
	if i := slices.IndexFunc(c.Mean, math.IsNaN); i >= 0 {
		return c, fmt.Errorf("a term's input has no derivative at %s; give gp.At or gp.Range without that point", obs.PointText(f.Cov.Columns, x, i))
	}
	return c, err
}
