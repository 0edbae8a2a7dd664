package obs

import (
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

func TestCopiesAreRowsAtAnXWhereAllAgree(t *testing.T) {
	r := Rows{X: cov.Points{{1, 0, 1, math.Copysign(0, -1), 1, 5}}, Y: []float64{3, 5, 3, 5, 6, 7}}
	if got := r.Repeats(); got.Count != 3 || !slices.Equal(got.Copies, []int{3}) || math.Abs(got.Variance-2) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}

func TestCopiesAreFoundAmongManyRows(t *testing.T) {
	const distinct, copies = 30_000, 900
	x := list.Make(distinct+copies, func(i int) float64 { return float64(i % distinct) })
	if got := (Rows{X: cov.Points{x}, Y: x}).Repeats(); len(got.Copies) != copies {
		t.Errorf("got %d copies", len(got.Copies))
	}
}
