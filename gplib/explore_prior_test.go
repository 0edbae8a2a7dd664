package gplib

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestTheRootOfASingularCovarianceSquaresToItAndMovesLittle(t *testing.T) {
	const n = 40
	identity := mat.NewDense(n, n, nil)
	for i := range n {
		identity.Set(i, i, 1)
	}
	var roots []*mat.Dense
	// At a period of 2, points of the grid are exactly one cycle apart.
	for _, period := range []float64{1.9999, 2, 2.0001} {
		c, _ := Cov(fmt.Sprintf("periodic(p=%v,l=1,sf=1)", period))
		k, err := c.Matrix(t.Context(), floats.Span(make([]float64, n), 0, 3.9))
		if err != nil {
			t.Fatal(err)
		}
		root, err := rootTimes(k.values, identity)
		if err != nil {
			t.Fatal(err)
		}
		var square mat.Dense
		if square.Mul(root, root.T()); !mat.EqualApprox(&square, k, 1e-12) {
			t.Errorf("p=%v: the root's square is not K", period)
		}
		if roots = append(roots, root); !mat.EqualApprox(root, roots[0], 1e-3) {
			t.Errorf("p=%v: the root has jumped", period)
		}
	}
}
