package forecast

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// recentRows returns how many of the latest errors of a long series plainly differ in size from those before
// them, or 0. It tries the last half, the last quarter and so on, by the likelihood ratio of two variances.
// A calm spell is trusted less than a wild one, since a band that is too narrow does the more harm.
func recentRows(whitened []float64, stateSize int) (rows int) {
	const (
		fewestRows    = 75
		leastGain     = 8            // nats
		grown, shrunk = 1.5, 1.0 / 9 // ratios of the variances
	)
	variance := func(z []float64) float64 { return floats.Dot(z, z) / float64(len(z)) }
	n, best := len(whitened), float64(leastGain)
	for late := n / 2; late >= max(fewestRows, 2*stateSize); late /= 2 {
		before, after := variance(whitened[:n-late]), variance(whitened[n-late:])
		gain := (float64(n)*math.Log(variance(whitened)) - float64(n-late)*math.Log(before) - float64(late)*math.Log(after)) / 2
		if gain > best && (after > grown*before || after < shrunk*before) {
			rows, best = late, gain
		}
	}
	return rows
}
