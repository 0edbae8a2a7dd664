package session

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/internal/session/machine"
)

// guards returns what cells get in place of the libraries' functions that a slip
// makes fatal. Most have a result that is far larger than their operands, so a
// matrix the wrong way round asks for terabytes.
func guards(m func() *machine.Machine) map[string]any {
	const floatSize = 8
	reserve := func(who string, rows, cols int) { m().Reserve(who, floatSize*float64(rows)*float64(cols)) }
	// fresh is reserve for a constructor, which allocates unless it is given its data.
	fresh := func(who string, rows, cols int, data []float64) {
		if data == nil {
			reserve(who, rows, cols)
		}
	}
	// into is reserve for a destination, which is allocated if it is empty.
	into := func(dst interface{ IsEmpty() bool }, who string, rows, cols int) {
		if dst.IsEmpty() {
			reserve(who, rows, cols)
		}
	}
	const matrix, method = "gonum.org/v1/gonum/mat.", "(*gonum.org/v1/gonum/mat."

	return map[string]any{
		matrix + "NewDense": func(r, c int, data []float64) *mat.Dense {
			fresh("mat.NewDense", r, c, data)
			return mat.NewDense(r, c, data)
		},
		matrix + "NewSymDense": func(n int, data []float64) *mat.SymDense {
			fresh("mat.NewSymDense", n, n, data)
			return mat.NewSymDense(n, data)
		},
		matrix + "NewTriDense": func(n int, kind mat.TriKind, data []float64) *mat.TriDense {
			fresh("mat.NewTriDense", n, n, data)
			return mat.NewTriDense(n, kind, data)
		},
		matrix + "NewVecDense": func(n int, data []float64) *mat.VecDense {
			fresh("mat.NewVecDense", n, 1, data)
			return mat.NewVecDense(n, data)
		},
		matrix + "DenseCopyOf": func(a mat.Matrix) *mat.Dense {
			reserve("mat.DenseCopyOf", rowsOf(a), colsOf(a))
			return mat.DenseCopyOf(a)
		},
		method + "Dense).Mul": func(d *mat.Dense, a, b mat.Matrix) {
			if colsOf(a) == rowsOf(b) { // or gonum's own panic says more
				into(d, "Dense.Mul", rowsOf(a), colsOf(b))
			}
			d.Mul(a, b)
		},
		method + "Dense).Product": func(d *mat.Dense, factors ...mat.Matrix) {
			if len(factors) > 0 {
				into(d, "Dense.Product", rowsOf(factors[0]), colsOf(factors[len(factors)-1]))
			}
			d.Product(factors...)
		},
		method + "Dense).Outer": func(d *mat.Dense, alpha float64, x, y mat.Vector) {
			into(d, "Dense.Outer", x.Len(), y.Len())
			d.Outer(alpha, x, y)
		},
		method + "Dense).Kronecker": func(d *mat.Dense, a, b mat.Matrix) {
			into(d, "Dense.Kronecker", rowsOf(a)*rowsOf(b), colsOf(a)*colsOf(b))
			d.Kronecker(a, b)
		},
		method + "SymDense).SymOuterK": func(s *mat.SymDense, alpha float64, x mat.Matrix) {
			into(s, "SymDense.SymOuterK", rowsOf(x), rowsOf(x))
			s.SymOuterK(alpha, x)
		},
		method + "SVD).Factorize": func(svd *mat.SVD, a mat.Matrix, kind mat.SVDKind) bool {
			const who = "SVD.Factorize, with a full factor where mat.SVDThin may do,"
			if kind&mat.SVDFullU != 0 {
				reserve(who, rowsOf(a), rowsOf(a))
			}
			if kind&mat.SVDFullV != 0 {
				reserve(who, colsOf(a), colsOf(a))
			}
			return svd.Factorize(a, kind)
		},
		method + "QR).QTo": func(qr *mat.QR, dst *mat.Dense) {
			reserve("QR.QTo, whose Q is square,", rowsOf(qr), 2*rowsOf(qr)) // it keeps a copy
			qr.QTo(dst)
		},
		method + "LQ).Factorize": func(lq *mat.LQ, a mat.Matrix) {
			reserve("LQ.Factorize, whose Q is square,", colsOf(a), colsOf(a))
			lq.Factorize(a)
		},
		// With more unknowns than equations, these two go by way of LQ.
		method + "Dense).Solve": func(d *mat.Dense, a, b mat.Matrix) error {
			if rowsOf(a) < colsOf(a) && rowsOf(a) == rowsOf(b) {
				reserve("Dense.Solve, with an unknown for each column,", colsOf(a), colsOf(a))
			}
			return d.Solve(a, b)
		},
		method + "VecDense).SolveVec": func(v *mat.VecDense, a mat.Matrix, b mat.Vector) error {
			if rowsOf(a) < colsOf(a) && rowsOf(a) == b.Len() {
				reserve("VecDense.SolveVec, with an unknown for each column,", colsOf(a), colsOf(a))
			}
			return v.SolveVec(a, b)
		},
		"gonum.org/v1/gonum/stat.CovarianceMatrix": func(dst *mat.SymDense, x mat.Matrix, weights []float64) {
			into(dst, "stat.CovarianceMatrix, with a variable in each column,", colsOf(x), colsOf(x))
			stat.CovarianceMatrix(dst, x, weights)
		},
		"gonum.org/v1/gonum/stat.CorrelationMatrix": func(dst *mat.SymDense, x mat.Matrix, weights []float64) {
			into(dst, "stat.CorrelationMatrix, with a variable in each column,", colsOf(x), colsOf(x))
			stat.CorrelationMatrix(dst, x, weights)
		},
		"math/rand/v2.Perm": func(n int) []int {
			reserve("rand.Perm", n, 1)
			return rand.Perm(n)
		},
		"gonum.org/v1/gonum/optimize.Minimize": minimize,
	}
}

func rowsOf(a mat.Matrix) int {
	rows, _ := a.Dims()
	return rows
}

func colsOf(a mat.Matrix) int {
	_, cols := a.Dims()
	return cols
}

// minimize is optimize.Minimize, but a method that panics on its settings does so
// on the caller's goroutine, and not on one where nothing can recover.
func minimize(p optimize.Problem, x []float64, settings *optimize.Settings, method optimize.Method) (*optimize.Result, error) {
	if method == nil {
		return optimize.Minimize(p, x, settings, nil)
	}
	guarded := &guardedMethod{Method: method}
	result, err := optimize.Minimize(p, x, settings, guarded)
	if guarded.panicked != nil {
		panic(guarded.panicked)
	}
	return result, err
}

type guardedMethod struct {
	optimize.Method
	panicked any
}

// Run ends the search by the protocol of [optimize.Method] if the method panics.
func (g *guardedMethod) Run(operations chan<- optimize.Task, results <-chan optimize.Task, tasks []optimize.Task) {
	defer func() {
		fault := recover()
		if fault == nil {
			return
		}
		g.panicked = fmt.Sprintf("%v, in %T; check the method's fields", fault, g.Method)
		drained := make(chan struct{})
		go func() {
			defer close(drained)
			for range results {
				continue
			}
		}()
		operations <- optimize.Task{Op: optimize.MethodDone, Location: tasks[0].Location}
		<-drained
		close(operations)
	}()
	g.Method.Run(operations, results, tasks)
}

// Status is asked for when the method has ended the search itself.
func (g *guardedMethod) Status() (optimize.Status, error) {
	if g.panicked != nil {
		return optimize.Failure, nil
	}
	return g.Method.(optimize.Statuser).Status()
}
