package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
)

var negbin = Kind{
	Name:       "negbin",
	Doc:        "a count whose mean μ is exp f, and whose variance is μ + μ²/size",
	Support:    Counts,
	Link:       logLink,
	Params:     []Spec{{Name: "size", Doc: "a size", Start: 5, Lo: 0.001, Hi: 1000 * maxCount, Note: noteOnSize}},
	LogConcave: true,
	Centre:     countCentre,
	Method:     countMethod,
	New: func(psi []float64) Density {
		return negbinDensity{size: psi[0], logSize: math.Log(psi[0]), logGammaSize: logGamma(psi[0])}
	},
}

func noteOnSize(size float64, y []float64) string {
	switch {
	case size > 20*max(1, dist.Mean(y)):
		return `the counts vary little more than a Poisson's, so "poisson" would serve`
	case size < 0.02:
		return "a few counts dwarf the rest, so the expected count may lie far above its interval; check those rows"
	}
	return ""
}

// negbinDensity is p(y|f) = Γ(y + size)/(Γ(size) y!) pʸ (1 − p)^size, with p = μ/(μ + size).
type negbinDensity struct{ size, logSize, logGammaSize float64 }

// logCoefficient returns the part of log p(y|f) that does not depend on f.
func (n negbinDensity) logCoefficient(y float64) float64 {
	if y+1 < n.size {
		return logRise(n.size, y) - logFactorial(y)
	}
	return logRise(y+1, n.size-1) - n.logGammaSize
}

// logRise returns log Γ(a + d)/Γ(a). For a large a the two would cancel, so it takes Stirling's series.
func logRise(a, d float64) float64 {
	if a < 1000 {
		return logGamma(a+d) - logGamma(a)
	}
	return (a-0.5)*math.Log1p(d/a) + d*math.Log(a+d) - d - d/(12*a*(a+d))
}

// inF returns the rest: y successes and size failures under the logit of f − log size.
func (n negbinDensity) inF(y, f float64) Taylor { return logitOutcomes(y, n.size, f-n.logSize) }

func (n negbinDensity) Log(d Datum, f float64) Taylor {
	t := n.inF(d.Y, f)
	t.Value += n.logCoefficient(d.Y)
	return t
}

func (n negbinDensity) Knee(d Datum) (centre, width float64) {
	return math.Log(d.Y + 1), 1.5 * math.Sqrt(1/(d.Y+1)+1/(n.size+1))
}

func (n negbinDensity) Guess(d Datum) (f, precision float64) {
	return math.Log(d.Y + 0.3), 1 / (1/(d.Y+0.3) + 1/n.size)
}

// expect is the usual quadrature, with the coefficient taken out of its loop.
func (n negbinDensity) expect(d Datum, mean, variance float64) (e Expected) {
	for f, w := range normalNodes(n, d, mean, math.Sqrt(variance)) {
		e.add(w, n.inF(d.Y, f))
	}
	e.Value += n.logCoefficient(d.Y)
	return e
}

func (n negbinDensity) Moments(_ Datum, mean, variance float64) (float64, float64) {
	expected, ofRate := rateMoments(mean, variance)
	return expected, expected + ofRate + (expected*expected+ofRate)/n.size
}

func (n negbinDensity) CDF(d Datum, f float64) float64 {
	if d.Y < 0 {
		return 0
	}
	if n.size > 1e6 { // where the beta function loses its digits, a multiple of a Poisson has the same shape
		multiple := 1 + rate(f)/n.size
		return poissonDensity{}.CDF(Datum{Y: max(0, (d.Y+0.5)/multiple-0.5)}, f-math.Log(multiple))
	}
	return mathext.RegIncBeta(n.size, d.Y+1, n.size/(n.size+rate(f)))
}

// Rand draws a Poisson whose rate is multiplied by a gamma variable of mean 1.
func (n negbinDensity) Rand(d Datum, f float64, random *rand.Rand) float64 {
	multiple := distuv.Gamma{Alpha: n.size, Beta: n.size, Src: random}.Rand()
	return poissonDensity{}.Rand(d, f+math.Log(multiple), random)
}
