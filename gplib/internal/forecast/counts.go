package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/root"
)

// smallCounts reports whether y is whole numbers that reach down to 0, and are so small that this matters.
func smallCounts(y []float64) bool {
	const largestMedian = 10
	return slices.Min(y) == 0 && !dist.Constant(y) && dist.Median(y) <= largestMedian &&
		!slices.ContainsFunc(y, func(v float64) bool { return v != math.Trunc(v) })
}

// sparse reports whether y is small counts or often 0. Its large values are then no outliers, and it is unlike those on which priors were learnt.
func sparse(y []float64) bool {
	const often = 0.1
	zeros := list.Filter(y, func(v float64) bool { return v == 0 })
	return smallCounts(y) || float64(len(zeros)) > often*float64(len(y))
}

// counts reports whether the forecasts are of whole numbers.
func (r Request) counts() bool { return r.Transform == "" && smallCounts(r.Rows.Y) }

// A count is the negative binomial of some mean and sd or, if that would vary less than a Poisson, a rounded normal.
type count struct{ mean, sd float64 }

func (c count) Moments() (mean, sd float64) { return c.mean, c.sd }

func (c count) Above(v float64) float64 {
	k, variance := math.Floor(v), c.sd*c.sd
	switch {
	case k < 0:
		return 1
	case c.mean == 0 || math.IsInf(k, 1):
		return 0
	case variance > 1.001*c.mean:
		return mathext.RegIncBeta(k+1, c.mean*c.mean/(variance-c.mean), 1-c.mean/variance)
	case variance > 0.7*c.mean: // a Poisson, near enough
		return mathext.GammaIncReg(k+1, c.mean)
	}
	return distuv.UnitNormal.CDF((c.mean - k - 0.5) / c.sd)
}

func (c count) Quantile(z float64) float64 {
	tail := distuv.UnitNormal.CDF(-z)
	search := root.Search{Guess: c.mean, Step: math.Ceil(c.sd) + 1, Resolution: 1, Whole: true}
	return max(0, search.Least(func(k float64) float64 { return tail - c.Above(k) }))
}

func (c count) LogDensity(v float64) float64 { return math.Log(c.Above(v-1) - c.Above(v)) }
