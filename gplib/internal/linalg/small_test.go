package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTriangularizeKeepsTheInnerProductsOfRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, d := range []int{1, 3, 2 * shortVector} {
		a, b := New(d+2, d), New(d+2, d)
		for _, data := range [][]float64{a.Data, b.Data} {
			for i := range data {
				data[i] = float64(random.IntN(3)) * random.NormFloat64() // a third are zero
			}
		}
		products := func() (all []float64) {
			for i := range a.Rows {
				for j := range i + 1 {
					all = append(all, floats.Dot(a.Row(i), a.Row(j))+floats.Dot(b.Row(i), b.Row(j)))
				}
			}
			return all
		}
		want := products()
		Triangularize(a, b)
		if got := products(); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("size %d: the products are off by %g", d, floats.Distance(got, want, math.Inf(1)))
		}
		for i := range d {
			if rest := slices.Concat(a.Row(i)[i+1:], b.Row(i)); floats.Norm(rest, 1) != 0 {
				t.Errorf("size %d: row %d ends in %v", d, i, rest)
			}
		}
	}
}
