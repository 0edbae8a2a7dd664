package explore

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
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
		prior, err := model.NewPrior(fmt.Sprintf("periodic(p=%v,l=1,sf=1)", period), nil, floats.Span(make([]float64, n), 0, 3.9))
		if err != nil {
			t.Fatal(err)
		}
		k, err := prior.Matrix(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		root, err := rootTimes(k, identity)
		if err != nil {
			t.Fatal(err)
		}
		var square mat.Dense
		square.Mul(root, root.T())
		if !mat.EqualApprox(&square, mat.NewDense(n, n, slices.Concat(list.Make(n, k.Row)...)), 1e-12) {
			t.Errorf("p=%v: the root's square is not K", period)
		}
		roots = append(roots, root)
		if !mat.EqualApprox(root, roots[0], 1e-3) {
			t.Errorf("p=%v: the root has jumped", period)
		}
	}
}
