package mean

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A Place names a cell for a message.
type Place func(row, column int) string

// Check refuses the first row at which a part of the formula has no value. Without a
// design it takes any level, and without psi it leaves the curve alone.
func (f *Formula) Check(d *Design, x cov.Points, psi []float64, place Place) error {
	if d != nil {
		if err := f.checkLevels(d, x, place); err != nil {
			return err
		}
	}
	parts := append(list.Map(f.linear, func(s summand) *expr.Expr { return s.number }), f.offset)
	if psi != nil {
		parts = append(parts, f.Curve)
	}
	values := make([]float64, x.Len())
	for _, e := range parts {
		if e == nil {
			continue
		}
		e.Value(values, x, psi)
		i := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) <= obs.MaxMagnitude) })
		if i < 0 {
			continue
		}
		cell := place(i, suspect(e, x, i))
		if err := e.Fault(x, psi, i, cell); err != nil {
			return err
		}
		return f.Scope.Errorf(e.Syntax(), "%s: this is %.3g, and the limit is %g; rescale it", cell, values[i], obs.MaxMagnitude)
	}
	return nil
}

// suspect returns the column likeliest to leave e with no value at a row: the first that is not above 0.
func suspect(e *expr.Expr, x cov.Points, row int) int {
	columns := e.Variables()
	if columns == nil {
		return 0
	}
	return columns[max(0, slices.IndexFunc(columns, func(j int) bool { return x[j][row] <= 0 }))]
}

func (f *Formula) checkLevels(d *Design, x cov.Points, place Place) error {
	for k, j := range f.Factors() {
		for i, v := range x[j] {
			if _, known := slices.BinarySearch(d.Levels[k], v); known {
				continue
			}
			column := f.columns[j]
			text := func(level float64) string { return obs.ValueText(column, level) }
			level := "this level"
			if column.Levels == nil || v >= 0 && v < float64(len(column.Levels)) {
				level = "the level " + phrase.Quote(text(v))
			}
			return fmt.Errorf("%s: the mean has no coefficient for %s, as it was fitted to %s; for new levels use iid in the covariance instead",
				place(i, j), level, phrase.List(list.Map(d.Levels[k], text)))
		}
	}
	return nil
}

// OffsetAt returns the sum of the offsets that have no parameters.
func (f *Formula) OffsetAt(x cov.Points) []float64 { return valuesOf(f.offset, x, nil) }

// CurveAt returns the sum of the summands that have parameters.
func (f *Formula) CurveAt(x cov.Points, psi []float64) []float64 { return valuesOf(f.Curve, x, psi) }

// Between moves each row an uneven part of the way to the next, in the curve's columns.
// There a cycle parts from its aliases, which agree with it on an even grid.
func (f *Formula) Between(x cov.Points) cov.Points {
	moved := slices.Clone(x)
	for _, j := range f.Curve.Variables() {
		moved[j] = slices.Clone(x[j])
		for i := range len(x[j]) - 1 {
			_, part := math.Modf(float64(i+1) * math.Phi)
			moved[j][i] += part * (x[j][i+1] - x[j][i])
		}
	}
	return moved
}

// valuesOf takes nil for 0.
func valuesOf(e *expr.Expr, x cov.Points, psi []float64) []float64 {
	values := make([]float64, x.Len())
	if e != nil {
		e.Value(values, x, psi)
	}
	return values
}

// at returns the formula with each coefficient at its prior mean.
func (f *Formula) at(d *Design, x cov.Points, psi []float64) []float64 {
	sum, h := f.OffsetAt(x), f.CurveAt(x, psi)
	floats.Add(sum, h)
	for _, r := range d.Regressors {
		f.fill(h, r, x)
		floats.AddScaled(sum, r.Centre, h)
	}
	return sum
}

// slope returns the derivative of at along a column that is no factor.
func (f *Formula) slope(d *Design, x cov.Points, psi []float64, column int) []float64 {
	n := x.Len()
	sum, value := make([]float64, n), make([]float64, n)
	partials := expr.Partials{Variables: make([][]float64, len(x))}
	part := make([]float64, n)
	partials.Variables[column] = part
	for _, e := range f.taken() {
		e.Differentiate(value, x, psi, partials)
		floats.Add(sum, part)
	}
	for _, r := range d.Regressors {
		if r.Summand == interceptSummand {
			continue
		}
		s := f.linear[r.Summand]
		s.number.Differentiate(value, x, nil, partials)
		s.keepCell(part, r.Cell, x)
		floats.AddScaled(sum, r.Centre, part)
	}
	return sum
}

// keepCell sets h to 0 at the points outside a cell of the summand's factors.
func (s summand) keepCell(h, cell []float64, x cov.Points) {
	for m, factor := range s.factors {
		for i, level := range x[factor.column] {
			if level != cell[m] {
				h[i] = 0
			}
		}
	}
}

// Jacobian returns the derivative of the curve in each parameter, at each point.
func (f *Formula) Jacobian(x cov.Points, psi []float64) [][]float64 {
	columns := list.Make(len(psi), func(int) []float64 { return make([]float64, x.Len()) })
	f.Curve.Differentiate(make([]float64, x.Len()), x, psi, expr.Partials{Parameters: columns})
	return columns
}
