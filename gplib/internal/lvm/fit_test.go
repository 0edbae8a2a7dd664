package lvm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func TestFoldIsSmoothAndStaysInside(t *testing.T) {
	for v := -3.0; v < 3; v += 0.0037 {
		const lo, hi, h = -0.2, 0.5, 1e-7
		u, slope := fold(v, lo, hi)
		further, _ := fold(v+h, lo, hi)
		back, _ := fold(unfold(u, lo, hi), lo, hi)
		near(t, "the slope", slope, (further-u)/h, 1e-5)
		near(t, "the round trip", back, u, 2e-6)
		if u < lo || u > hi {
			t.Fatalf("fold(%g) is %g", v, u)
		}
	}
}

func TestPCAMatchesTheSVD(t *testing.T) {
	for _, columns := range []int{6, 80} {
		random := rand.New(rand.NewPCG(2, 2))
		y := linalg.FromSlice(50, columns, normals(random, 1, 50*columns)[0])
		for i := range y.Rows {
			y.Row(i)[1] *= 3
			y.Row(i)[4] += y.Row(i)[1]
		}
		var svd mat.SVD
		var u mat.Dense
		svd.Factorize(mat.NewDense(50, columns, centred(y).Data), mat.SVDThin)
		svd.UTo(&u)
		for k, scores := range must(PCA(t.Context(), y, 3)) {
			near(t, "the length of the scores", floats.Norm(scores, 2), svd.Values(nil)[k], 1e-8)
			near(t, "their correlation", math.Abs(stat.Correlation(scores, mat.Col(nil, k, &u), nil)), 1, 1e-8)
		}
	}
}

// A spiral with a gap in it folds over itself in any projection, and its graph has two parts.
func TestIsomapUnrollsASpiral(t *testing.T) {
	y := linalg.New(100, 2)
	for i := range y.Rows {
		angle := 3 + 0.08*float64(i) + 0.5*float64(i/50)
		copy(y.Row(i), []float64{angle * math.Cos(angle), angle * math.Sin(angle)})
	}
	x := must(Isomap(t.Context(), centred(y), 1, 1))[0]
	if x[0] > x[1] {
		slices.Reverse(x)
	}
	if !slices.IsSorted(x) {
		t.Errorf("the order is lost: %.2f", x)
	}
}

func TestSpreadOutPicksEachRowOnce(t *testing.T) {
	rows := spreadOut([][]float64{{0, 0, 0, 1, 1, 5}}, 6, rand.New(rand.NewPCG(1, 1)))
	if slices.Sort(rows); !slices.Equal(rows, []int{0, 1, 2, 3, 4, 5}) {
		t.Errorf("it picked %v", rows)
	}
}
