package warp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

var squareRoot = Kind{
	Name:   "sqrt",
	Doc:    "√y",
	Domain: "from 0 up",
	Mend:   "correct the row or leave it out, or fit with no transform",
	Takes:  func(y float64) bool { return y >= 0 },
	New: func(y []float64) Family {
		g := sqrtFunc{nearZero: 1}
		if above := list.Filter(y, positive); above != nil {
			g.nearZero = slices.Min(above) / 2
		}
		return only(g)
	},
}

// sqrtFunc has an infinite slope at 0. A zero therefore stands for the values up to
// nearZero, half the least y that was seen, and has their mean slope.
type sqrtFunc struct{ nearZero float64 }

func (sqrtFunc) Forward(y float64) float64 {
	if y < 0 {
		return math.Inf(-1)
	}
	return math.Sqrt(y)
}

func (sqrtFunc) Back(z float64) float64 { return max(0, z) * max(0, z) }

func (g sqrtFunc) LogSlope(y float64) float64 {
	if y == 0 {
		return -math.Log(g.nearZero) / 2
	}
	return -math.Log(4*y) / 2
}

// Moments takes those of max(0, z)² from the partial moments of the normal.
func (g sqrtFunc) Moments(mean, sd float64) (float64, float64) {
	const farSDs = 8
	m2, v := mean*mean, sd*sd
	switch {
	case mean >= farSDs*sd:
		return m2 + v, sd * math.Sqrt(4*m2+2*v)
	case sd == 0:
		return 0, 0
	}
	above := distuv.UnitNormal.CDF(mean / sd)
	edge := mean * sd * distuv.UnitNormal.Prob(mean/sd)
	second := max(0, (m2+v)*above+edge)
	fourth := (m2*m2+6*m2*v+3*v*v)*above + (m2+5*v)*edge
	return second, math.Sqrt(max(0, fourth-second*second))
}
