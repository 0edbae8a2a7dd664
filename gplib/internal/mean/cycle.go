package mean

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// There are many ways to write a cycle, so a summand's is found by trying it: each
// number and parameter in it is taken as a period, and the summand is compared with itself that far on.

// A Cycle is a period with which a summand repeats along a column.
type Cycle struct {
	Column int
	Period float64
	Origin float64 // where the summand counts its phase from, or NaN
	Param  int     // the place in theta of what sets the period, or −1
}

// takenSummands returns those that have no coefficient, one by one.
func (f *Formula) takenSummands() (all []*expr.Expr) {
	for _, sum := range f.taken() {
		for _, s := range summands(sum.Syntax()) {
			if e, err := expr.Bind(s.value(), f.Scope); err == nil { // as the sum was
				all = append(all, e)
			}
		}
	}
	return all
}

func valueOf(e *expr.Expr, psi []float64) func(cov.Points) []float64 {
	return func(x cov.Points) []float64 {
		values := make([]float64, x.Len())
		e.Value(values, x, psi)
		return values
	}
}

// repeats reports whether a function changes along a column, and is the same again after a period.
func repeats(f func(cov.Points) []float64, x cov.Points, column int, period float64) bool {
	const rows, same, elsewhere = 64, 1e-5, 0.381966 // no harmonic is in step with the last
	x = x.Pick(list.Even(x.Len(), rows))
	here := f(x)
	change := func(by float64) float64 {
		moved := slices.Clone(x)
		moved[column] = list.Map(x[column], func(v float64) float64 { return v + by })
		return floats.Distance(f(moved), here, 1)
	}
	within := change(elsewhere * period)
	return within > same*floats.Norm(here, 1) && change(period) < same*within
}

// Cycles returns the shortest period that each summand of a formula is found to have.
func (f Func) Cycles(x cov.Points, theta []float64) (cycles []Cycle) {
	if f.Formula == nil {
		return nil
	}
	psi := f.Psi(theta)
	linear := list.Map(f.Formula.linear, func(s summand) *expr.Expr { return s.number })
	for _, e := range slices.Concat(f.Formula.takenSummands(), linear) {
		for _, column := range e.Variables() {
			best := Cycle{Column: column, Period: math.Inf(1), Origin: f.Formula.origin(e, x, psi, column)}
			for _, c := range f.guessPeriods(e, psi) {
				if c.Period > 0 && c.Period < best.Period && repeats(valueOf(e, psi), x, column, c.Period) {
					best.Period, best.Param = c.Period, c.Param
				}
			}
			if !math.IsInf(best.Period, 1) {
				cycles = append(cycles, best)
			}
		}
	}
	return cycles
}

// guessPeriods takes each parameter and number of a summand as a period, a frequency and an angular frequency.
func (f Func) guessPeriods(e *expr.Expr, psi []float64) (guesses []Cycle) {
	add := func(v float64, param int) {
		for _, period := range []float64{v, 1 / v, 2 * math.Pi / v} {
			guesses = append(guesses, Cycle{Period: math.Abs(period), Param: param})
		}
	}
	for _, k := range e.Parameters() {
		add(psi[k], f.First+k)
	}
	dsl.Walk(e.Syntax(), func(n dsl.Node) bool {
		if c, ok := n.(*dsl.Constant); ok {
			add(c.Value.Float(), -1)
		}
		return true
	})
	add(1, -1)
	return guesses
}

// origin returns a function's epoch, or what a summand takes from the column, as in t − t0.
func (f *Formula) origin(e *expr.Expr, x cov.Points, psi []float64, column int) float64 {
	var epoch dsl.Node
	dsl.Walk(e.Syntax(), func(n dsl.Node) bool {
		switch n := n.(type) {
		case *dsl.Call:
			if k := slices.Index(expr.Find(n.Func).Uses, expr.Epoch); k >= 0 {
				epoch = n.Args[k]
			}
		case *dsl.Binary:
			if j, isColumn := f.wholeColumn(n.X); n.Op == '-' && isColumn && j == column {
				epoch = n.Y
			}
		}
		return epoch == nil
	})
	if epoch == nil {
		return math.NaN()
	}
	value, err := expr.Bind(epoch, f.Scope)
	if err != nil || len(value.Variables()) > 0 {
		return math.NaN()
	}
	return valueOf(value, psi)(x.Slice(0, 1))[0]
}

// A Part is some of the summands of a mean.
type Part struct {
	// Weights are those of each regressor's [Coefficient].
	Weights [][]float64

	of         Func
	taken      []*expr.Expr
	regressors []Regressor
	user       bool
}

// Repeating returns the summands that have a period along a column.
func (f Func) Repeating(x cov.Points, theta []float64, column int, period float64) Part {
	p := Part{of: f}
	p.user = f.User != nil && repeats(p.userAt, x, column, period)
	if f.Formula == nil {
		return p
	}
	p.taken = list.Filter(f.Formula.takenSummands(), func(e *expr.Expr) bool {
		return repeats(valueOf(e, f.Psi(theta)), x, column, period)
	})
	for k, c := range f.Coefficients(nil) {
		r := f.Design.Regressors[k]
		if r.Summand != interceptSummand && repeats(valueOf(f.Formula.linear[r.Summand].number, nil), x, column, period) {
			p.regressors = append(p.regressors, r)
			p.Weights = append(p.Weights, c.Weights)
		}
	}
	return p
}

func (p Part) userAt(x cov.Points) []float64 { return list.Map(obs.ByRow(x), p.of.User) }

// Empty reports whether the part has no summand.
func (p Part) Empty() bool { return !p.user && p.taken == nil && p.regressors == nil }

// At returns the part with each coefficient at its prior mean, and the values of each regressor.
func (p Part) At(x cov.Points, theta []float64) (values []float64, regressors [][]float64) {
	values = make([]float64, x.Len())
	if p.user {
		values = p.userAt(x)
	}
	for _, e := range p.taken {
		floats.Add(values, valueOf(e, p.of.Psi(theta))(x))
	}
	for _, r := range p.regressors {
		h := make([]float64, x.Len())
		p.of.Formula.fill(h, r, x)
		floats.AddScaled(values, r.Centre, h)
		regressors = append(regressors, h)
	}
	return values, regressors
}
