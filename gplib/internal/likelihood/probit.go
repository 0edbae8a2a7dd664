package likelihood

import "math"

var probit = Kind{
	Name:       "probit",
	Doc:        "the second of two classes, with probability Φ(f)",
	Support:    Classes,
	Link:       classLink,
	LogConcave: true,
	Levels:     probitLevels,
	Method:     always("ep"), // the best calibrated, as make bench-calibration shows
	New:        func([]float64) Density { return probitDensity{} },
}

// probitDensity is p(y=1|f) = Φ(f), the normal distribution function.
type probitDensity struct{}

func (probitDensity) Log(d Datum, f float64) Taylor {
	s := d.sign()
	z := s * f
	value, r, excess := logNormalCDF(z)
	return Taylor{Value: value, D1: s * r, D2: -r * excess, D3: s * r * (excess*(excess+r) - 1)}
}

func (probitDensity) Knee(Datum) (centre, width float64) { return 0, 2 }

func (probitDensity) Guess(d Datum) (f, precision float64) { return 1.25 * d.sign(), 2 / math.Pi }

// certain is the z beyond which log Φ(z) and its derivatives are below 10⁻¹⁴.
const certain = 8.5

// expect leaves out of the quadrature the side on which the class is certain. That is
// most of it for most rows, when the classes are far apart.
func (p probitDensity) expect(d Datum, mean, variance float64) (e Expected) {
	sd := math.Sqrt(variance)
	if d.sign()*mean-reach*sd > certain {
		return e
	}
	for f, w := range normalNodes(p, d, mean, sd) {
		if d.sign()*f < certain {
			e.add(w, p.Log(d, f))
		}
	}
	return e
}

// tilt is Rasmussen and Williams (2006), equation 3.58.
func (probitDensity) tilt(d Datum, mean, variance float64) Tilted {
	s, width := d.sign(), math.Sqrt(1+variance)
	logMass, r, excess := logNormalCDF(s * mean / width)
	return Tilted{logMass, s * r * variance / width, variance * (1 - r*excess*variance/(1+variance))}
}

// LogNormalCDF returns log Φ(z) and its derivatives.
func LogNormalCDF(z float64) Taylor { return probitDensity{}.Log(Datum{Y: 1}, z) }

// logNormalCDF returns log Φ(z), r = φ(z)/Φ(z) and z + r, all accurate in both tails.
func logNormalCDF(z float64) (value, r, excess float64) {
	logDensity := -z*z/2 - logRoot2Pi
	if z < -5 {
		// Laplace's continued fraction: r = x + 1/(x + 2/(x + 3/(x + …))) for x = −z.
		for k := 6 + int(800/(z*z)); k > 0; k-- {
			excess = float64(k) / (excess - z)
		}
		r = excess - z
		return logDensity - math.Log(r), r, excess
	}
	tail := math.Erfc(math.Abs(z)/math.Sqrt2) / 2
	if z < 0 {
		value, r = math.Log(tail), math.Exp(logDensity)/tail
	} else {
		value, r = math.Log1p(-tail), math.Exp(logDensity)/(1-tail)
	}
	return value, r, z + r
}
