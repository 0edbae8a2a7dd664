package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A RandomEffect is a summand that is drawn afresh for each level of some columns.
type RandomEffect struct {
	Node    *cov.Node
	Columns []int
	Levels  [][]int // the rows of each
	Shape   Shape
	Input   int // along which a slope runs
}

// A Shape is what each level of a random effect gets.
type Shape int

// The shapes.
const (
	Intercept Shape = iota
	Slope
	AnyCurve
)

// RandomEffects returns them in the order of the string.
func (p *Problem) RandomEffects() (effects []RandomEffect) {
	for _, n := range p.Cov.Summands() {
		columns := n.LevelColumns()
		if len(columns) == 0 || n.White() {
			continue
		}
		r := RandomEffect{Node: n, Columns: columns, Levels: p.Rows.X.Levels(columns), Shape: AnyCurve}
		varying := list.Filter(n.Terms(), func(t *cov.Term) bool { return !t.Kind.IsRandomEffect() && len(t.Columns) > 0 })
		product := !slices.ContainsFunc(n.Children, func(factor *cov.Node) bool { return factor.Children != nil })
		switch {
		case !product:
		case len(varying) == 0:
			r.Shape = Intercept
		case len(varying) == 1 && p.isLine(varying[0], columns):
			r.Shape = Slope
			r.Input = varying[0].Columns[0]
		}
		effects = append(effects, r)
	}
	return effects
}

// isLine reports whether a term is a line along one input, which varies with one column and not with the levels.
func (p *Problem) isLine(t *cov.Term, levels []int) bool {
	read := p.Cov.Reads(t)
	if t.Kind.Degree != 1 || len(t.Columns) > 1 || len(read) > 1 || slices.Contains(levels, read[0]) {
		return false
	}
	input := p.Cov.Derive(p.Rows.X)[t.Columns[0]]
	return slices.Min(input) < slices.Max(input)
}

// effectTarget returns one that is scale times the intercept or the slope, at the levels of some rows.
func (p *Problem) effectTarget(r RandomEffect, rows []int) (t cov.Target, scale float64) {
	t = cov.Target{Cov: p.Cov.Part(r.Node), X: p.Rows.X.Pick(rows)}
	if r.Shape != Slope {
		return t, 1
	}
	// The secant between the input's ends is exact for a line, wherever that crosses 0.
	input := p.Cov.Derive(p.Rows.X)[r.Input]
	low, high := floats.MinIdx(input), floats.MaxIdx(input)
	t.Column = p.Cov.Reads(&cov.Term{Columns: []int{r.Input}})[0]
	from, to := p.Rows.X[t.Column][low], p.Rows.X[t.Column][high]
	t.X[t.Column] = slices.Repeat([]float64{(from + to) / 2}, len(rows))
	t.Step = math.Abs(to-from) / 2
	return t, (input[high] - input[low]) / (to - from)
}

// EffectSD returns the sd between the levels: of the intercept, of the slope, or of a curve over the rows.
func (e *Estimate) EffectSD(r RandomEffect) float64 {
	if r.Shape == AnyCurve {
		return e.PriorSD(r.Node)
	}
	t, scale := e.effectTarget(r, []int{0})
	variance, _ := t.Variances(linalg.NewWorker(1), e.Theta)
	return math.Sqrt(variance[0]) / math.Abs(scale)
}

// LevelEffects returns the posterior of each level's intercept or slope.
func (f *Fit) LevelEffects(ctx context.Context, r RandomEffect, level float64) (Band, error) {
	t, scale := f.effectTarget(r, list.Column(r.Levels, 0))
	b, err := f.curve(ctx, t, nil, level)
	for _, v := range [][]float64{b.Mean, b.Lower, b.Upper} {
		floats.Scale(1/scale, v)
	}
	floats.Scale(1/math.Abs(scale), b.SD)
	if scale < 0 {
		b.Lower, b.Upper = b.Upper, b.Lower
	}
	return b, err
}

// NewLevels returns the points of x that have a level which the data lack, in a column that a random effect reads.
func (p *Problem) NewLevels(x cov.Points) []int {
	isNew := make([]bool, x.Len())
	for j, column := range x {
		reads := func(t *cov.Term) bool { return t.Kind.IsRandomEffect() && slices.Contains(t.Columns, j) }
		if !slices.ContainsFunc(p.Cov.Terms, reads) {
			continue
		}
		seen := dist.Sorted(p.Rows.X[j])
		for i, v := range column {
			_, found := slices.BinarySearch(seen, v)
			isNew[i] = isNew[i] || !found
		}
	}
	return list.Where(x.Len(), func(i int) bool { return isNew[i] })
}
