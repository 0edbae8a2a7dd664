package expr

import (
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/dist"
)

// blockRows is how many rows are evaluated at once, so that the steps' values stay in the cache.
const blockRows = 256

// Partials receive the derivative of each row's value. Either list may be nil,
// and so may any column that is not wanted. Each is in the order of the scope.
type Partials struct {
	Variables  [][]float64
	Parameters [][]float64
}

// Value sets dst[i] to the value at the variables x[·][i] and the parameters psi.
// Variables that e does not read may be nil. What has no value, such as log(-1), is NaN.
func (e *Expr) Value(dst []float64, x [][]float64, psi []float64) {
	s := e.pool.get(e)
	defer e.pool.put(s)
	for from := 0; from < len(dst); from += blockRows {
		to := min(from+blockRows, len(dst))
		copy(dst[from:to], s.forward(x, psi, from, to))
	}
}

// Differentiate is [Expr.Value] that also sets d. One backward sweep gives all the derivatives.
func (e *Expr) Differentiate(dst []float64, x [][]float64, psi []float64, d Partials) {
	s := e.pool.get(e)
	defer e.pool.put(s)
	s.mark(d)
	for from := 0; from < len(dst); from += blockRows {
		to := min(from+blockRows, len(dst))
		copy(dst[from:to], s.forward(x, psi, from, to))
		s.backward(d, from, to)
	}
}

// Fault returns an error that points at the innermost part of e with no finite value
// at one row of x, or nil if e is finite there. The message begins with place, such as "row 3".
func (e *Expr) Fault(x [][]float64, psi []float64, row int, place string) error {
	s := e.pool.get(e)
	defer e.pool.put(s)
	if dist.Finite(s.forward(x, psi, row, row+1)[0]) {
		return nil
	}
	k := len(e.steps) - 1
	for inner := k; inner >= 0; inner = s.firstFaulty(e.steps[k].args) {
		k = inner
	}
	faulty := e.steps[k]
	if faulty.function == nil {
		return e.scope.Errorf(faulty.syntax, "%s: %.60s is %g", place, faulty.syntax, s.values[k][0])
	}
	cause := "is not finite"
	if f := faulty.function; f.fault != nil {
		args := make([]float64, len(faulty.args))
		for a, arg := range faulty.args {
			args[a] = s.values[arg][0]
		}
		cause = f.fault(args)
	}
	return e.scope.Errorf(faulty.syntax, "%s: %.60s %s", place, faulty.syntax, cause)
}

// scratch holds one block of rows for each step.
type scratch struct {
	steps    []step
	values   [][]float64
	own      [][]float64 // a variable's values are the caller's, and the rest are here
	adjoints [][]float64 // ∂(the whole)/∂(the step)
	wanted   []bool      // whether a wanted derivative passes through the step

	args, slopes [][]float64 // of the step in hand
}

type scratchPool struct{ pool sync.Pool }

func (p *scratchPool) put(s *scratch) { p.pool.Put(s) }

func (p *scratchPool) get(e *Expr) *scratch {
	if s, ok := p.pool.Get().(*scratch); ok {
		return s
	}
	n := len(e.steps)
	return &scratch{steps: e.steps, values: make([][]float64, n), own: blocks(n), adjoints: blocks(n), wanted: make([]bool, n)}
}

func blocks(n int) [][]float64 {
	all := make([]float64, n*blockRows)
	split := make([][]float64, n)
	for k := range split {
		split[k] = all[k*blockRows:][:blockRows]
	}
	return split
}

func (s *scratch) firstFaulty(args []int) int {
	for _, k := range args {
		if !dist.Finite(s.values[k][0]) {
			return k
		}
	}
	return -1
}

// argsOf returns the first n values of each of a step's arguments.
func (s *scratch) argsOf(st *step, n int) [][]float64 {
	s.args = s.args[:0]
	for _, k := range st.args {
		s.args = append(s.args, s.values[k][:n])
	}
	return s.args
}

// forward evaluates every step on some rows, and returns the last one's values.
func (s *scratch) forward(x [][]float64, psi []float64, from, to int) []float64 {
	for k := range s.steps {
		st := &s.steps[k]
		v := s.own[k][:to-from]
		switch {
		case st.symbol.Class == Variable:
			v = x[st.symbol.Index][from:to]
		case st.symbol.Class == Parameter:
			fill(v, psi[st.symbol.Index])
		case st.function == nil:
			fill(v, st.constant)
		case st.varies:
			st.function.value(v, s.argsOf(st, len(v)))
		default:
			st.function.value(v[:1], s.argsOf(st, 1))
			fill(v, v[0])
		}
		s.values[k] = v
	}
	return s.values[len(s.steps)-1]
}

// of returns the column for a symbol's derivative, or nil.
func (d Partials) of(symbol Symbol) []float64 {
	switch {
	case symbol.Class == Variable && d.Variables != nil:
		return d.Variables[symbol.Index]
	case symbol.Class == Parameter && d.Parameters != nil:
		return d.Parameters[symbol.Index]
	}
	return nil
}

func (s *scratch) mark(d Partials) {
	for k, st := range s.steps {
		s.wanted[k] = d.of(st.symbol) != nil
		for _, arg := range st.args {
			s.wanted[k] = s.wanted[k] || s.wanted[arg]
		}
	}
}

// backward applies the chain rule from the whole down to the names, after forward.
// The steps form a tree, so each adjoint is written once.
func (s *scratch) backward(d Partials, from, to int) {
	clearRows(d.Variables, from, to)
	clearRows(d.Parameters, from, to)
	n := to - from
	last := len(s.steps) - 1
	fill(s.adjoints[last][:n], 1)
	for k := last; k >= 0; k-- {
		st := &s.steps[k]
		if !s.wanted[k] {
			continue
		}
		adjoint := s.adjoints[k][:n]
		if st.function == nil {
			total := d.of(st.symbol)[from:to]
			for i, a := range adjoint {
				total[i] += a
			}
			continue
		}
		s.slopes = s.slopes[:0]
		for _, arg := range st.args {
			var slope []float64
			if s.wanted[arg] {
				slope = s.adjoints[arg][:n]
			}
			s.slopes = append(s.slopes, slope)
		}
		st.function.slopes(s.slopes, s.values[k], s.argsOf(st, n))
		for _, slope := range s.slopes {
			chain(slope, adjoint)
		}
	}
}

// chain multiplies slope by adjoint. A zero wins over an infinity, which is the
// limit in the cases that arise: sqrt(r/l) does not change with l at r = 0.
func chain(slope, adjoint []float64) {
	for i, v := range slope {
		if v == 0 || adjoint[i] == 0 {
			slope[i] = 0
		} else {
			slope[i] = v * adjoint[i]
		}
	}
}

func clearRows(columns [][]float64, from, to int) {
	for _, column := range columns {
		if column != nil {
			clear(column[from:to])
		}
	}
}

func fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}
