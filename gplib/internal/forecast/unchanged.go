package forecast

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// unchanged is the [warp.Func] of a model without a transform. Its forecasts stop at least, which is 0 or −Inf.
type unchanged struct{ least float64 }

func (g unchanged) Forward(y float64) float64 {
	if y < g.least {
		return math.Inf(-1)
	}
	return y
}

func (g unchanged) Back(z float64) float64 { return max(g.least, z) }

func (unchanged) LogSlope(float64) float64 { return 0 }

// Moments takes those of max(0, z) from the partial moments of the normal.
func (g unchanged) Moments(mean, sd float64) (float64, float64) {
	const farSDs = 8
	if mean-farSDs*sd >= g.least || sd == 0 {
		return g.Back(mean), sd
	}
	above, edge := distuv.UnitNormal.CDF(mean/sd), sd*distuv.UnitNormal.Prob(mean/sd)
	first := max(0, mean*above+edge)
	second := (mean*mean+sd*sd)*above + mean*edge
	return first, math.Sqrt(max(0, second-first*first))
}
