package cov

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// CheckFormulas refuses a custom term that is no covariance at theta: on some of the
// points x, its matrix must be finite, symmetric and positive semidefinite.
func (c *Covariance) CheckFormulas(theta []float64, x Points) error {
	for _, t := range list.Filter(c.Terms, (*Term).isWritten) {
		alone := c.Part(&Node{Term: t})
		alone.Root.formula = t.Kind.build(&alone.layout, t)
		for _, rows := range probeRows(c.Derive(x), t.Columns[0]) {
			points := x.Pick(rows)
			e := alone.Evaluator(linalg.NewWorker(1), points)
			e.Set(theta)
			k := linalg.New(len(rows), len(rows))
			if err := e.Cross(context.Background(), points, k); err != nil {
				return err
			}
			if flaw, mend := flawOf(k); flaw != "" {
				return &dsl.Error{Source: c.Source, Offset: t.syntax.Body.Pos(),
					Message: fmt.Sprintf("this formula is no covariance%s: %s; %s", c.valuesText(t, theta), flaw, mend)}
			}
		}
	}
	return nil
}

// probeRows returns rows that are spread over an input, and rows that are neighbours along it.
func probeRows(x Points, input int) [][]int {
	const count = 60
	order := slices.Concat(x.Levels([]int{input})...)
	first := max(0, (len(order)-count)/2)
	return [][]int{Pick(order, list.Even(len(order), count)), list.First(order[first:], count)}
}

// flawOf says why a matrix is no covariance, if it is not.
func flawOf(k linalg.Matrix) (flaw, mend string) {
	const rounding = 1e-9
	size := 0.0
	symmetric := mat.NewSymDense(k.Rows, nil)
	for i := range k.Rows {
		for j, v := range k.Row(i) {
			if !dist.Finite(v) {
				return "it has no finite value for some pairs of rows", "if that is at r = 0, write max(r,1e-12) for r"
			}
			size = max(size, math.Abs(v))
			symmetric.SetSym(i, j, v)
		}
	}
	for i := range k.Rows {
		for j, v := range k.Row(i) {
			if math.Abs(v-symmetric.At(i, j)) > rounding*size {
				return "it changes when x and z change places", "write it in r, or make it symmetric"
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, false) || eigen.Values(nil)[0] < -rounding*size*float64(k.Rows) {
		return "it gives some sums of rows a negative variance",
			"change it or, if it is a covariance at other values, bound its parameters, as in a in [0,2]"
	}
	return "", ""
}
