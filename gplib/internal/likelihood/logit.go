package likelihood

import "math"

// Logit is p(y=1|f) = 1/(1 + exp(−f)).
type Logit struct{}

// Log implements [Likelihood].
func (Logit) Log(d Datum, f float64) Taylor {
	s := d.sign()
	z := s * f
	e := math.Exp(-math.Abs(z))
	right, wrong := 1/(1+e), e/(1+e)
	if z < 0 {
		right, wrong = wrong, right
	}
	return Taylor{min(z, 0) - math.Log1p(e), s * wrong, -right * wrong, s * right * wrong * (right - wrong)}
}

// Knee implements [Likelihood].
func (Logit) Knee(Datum) (centre, width float64) { return 0, 3 }

// Guess implements [Likelihood].
func (Logit) Guess(d Datum) (f, precision float64) { return 2 * d.sign(), 0.25 }
