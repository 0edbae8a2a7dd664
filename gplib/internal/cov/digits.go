package cov

import (
	"math"
	"slices"
)

// Digits say how many significant digits each parameter is printed to; 0 is all of them.
type Digits []int

// PasteTolerance is the most, in nats, by which rounding a printed string may move
// the evidence. With the rounding of the evidence as shown, that stays under 0.01.
const PasteTolerance = 0.004

// sharp reports whether the evidence may turn on a parameter's late digits: an
// error in a frequency grows with each cycle, and one in a place can move it past a row.
func (p Param) sharp() bool { return p.Role.Cyclic() || p.Role.Place() }

// Digits gives so many to cycles and places, which are sharp, and so many to the rest.
func (c *Covariance) Digits(rest, sharp int) Digits {
	digits := make(Digits, len(c.Params))
	for i, p := range c.Params {
		digits[i] = rest
		if p.sharp() {
			digits[i] = sharp
		}
	}
	return digits
}

// CheckedDigits returns few digits, from least up, at which the printed string
// still has the evidence of theta. It mostly calls evidence once, and at most four times.
func (c *Covariance) CheckedDigits(theta []float64, least int, want float64, evidence func(theta []float64) float64) Digits {
	var failed []float64
	for _, digits := range []Digits{
		c.Digits(least, least), c.Digits(least, least+3), c.Digits(least+2, least+5), c.Digits(least+5, 0),
	} {
		rounded := c.rounded(theta, digits)
		if slices.Equal(rounded, failed) {
			continue
		}
		if slices.Equal(rounded, theta) || math.Abs(evidence(rounded)-want) <= PasteTolerance {
			return digits
		}
		failed = rounded
	}
	return c.Digits(0, 0)
}

// SafeDigits serves a fit to so many rows that a check would be slow. It rounds
// neither what is sharp nor what the user fixed. For the rest it allows a slope of
// the evidence of a nat for each row, where an optimum has none.
func (c *Covariance) SafeDigits(least, rows int) Digits {
	digits := c.Digits(max(least, 3+int(math.Ceil(math.Log10(float64(rows))))), 0)
	for i, p := range c.Params {
		if p.Fixed {
			digits[i] = 0
		}
	}
	return digits
}

// rounded returns the theta that a printed string reads back as.
func (c *Covariance) rounded(theta []float64, digits Digits) []float64 {
	rounded := slices.Clone(theta)
	for i, p := range c.Params {
		rounded[i] = c.Literal(p, theta[i], digits[i]).Float()
	}
	return rounded
}
