package figure

import (
	"math"
)

// An axis holds what the user asked of one coordinate.
type axis struct {
	label    string
	kind     axisKind
	names    []string // which replace the numbers
	ranged   bool
	from, to float64 // if ranged; NaN leaves that end to the data
}

type axisKind int

func (a *axis) setRange(from, to float64) {
	a.ranged, a.from, a.to = true, from, to
}

// limits returns the ends that the user fixed, in rising order, with NaN for an open end.
func (a axis) limits() (lo, hi float64, reversed bool) {
	lo, hi = math.NaN(), math.NaN()
	if a.ranged && finite(a.from) {
		lo = a.from
	}
	if a.ranged && finite(a.to) {
		hi = a.to
	}
	if lo > hi {
		return hi, lo, true
	}
	return lo, hi, false
}

const (
	linearAxis axisKind = iota
	logAxis
	dateAxis
	longitudeAxis
	latitudeAxis
)
