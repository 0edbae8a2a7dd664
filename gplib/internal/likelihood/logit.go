package likelihood

import "math"

var logit = Kind{
	Name:       "logit",
	Doc:        "the second of two classes, with probability 1/(1 + exp(−f))",
	Support:    Classes,
	Link:       classLink,
	LogConcave: true,
	Levels:     logitLevels,
	Method:     always("ep"), // the best calibrated, as make bench-calibration shows
	New:        func([]float64) Density { return logitDensity{} },
}

// logitDensity is p(y=1|f) = 1/(1 + exp(−f)).
type logitDensity struct{}

func (logitDensity) Log(d Datum, f float64) Taylor {
	s := d.sign()
	z := s * f
	e := math.Exp(-math.Abs(z))
	right, wrong := 1/(1+e), e/(1+e)
	if z < 0 {
		right, wrong = wrong, right
	}
	return Taylor{Value: min(z, 0) - math.Log1p(e), D1: s * wrong, D2: -right * wrong, D3: s * right * wrong * (right - wrong)}
}

func (logitDensity) Knee(Datum) (centre, width float64) { return 0, 3 }

func (logitDensity) Guess(d Datum) (f, precision float64) { return 2 * d.sign(), 0.25 }
