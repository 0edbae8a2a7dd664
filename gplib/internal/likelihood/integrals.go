package likelihood

import (
	"iter"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/root"
)

const logRoot2Pi = 0.91893853320467274178

// Tilted describes p(y|f) N(f; mean, variance) as a function of f.
type Tilted struct {
	LogMass  float64 // log p(y)
	Shift    float64 // its mean, less the Gaussian's
	Variance float64
}

// Expected describes E log p(y|f) for a Gaussian f, or a lower bound on it.
type Expected struct {
	Value     float64
	Slope     float64 // its derivative in the mean
	Precision float64 // −2 times its derivative in the variance
}

func (e *Expected) add(weight float64, t Taylor) {
	e.Value += weight * t.Value
	e.Slope += weight * t.D1
	e.Precision -= weight * t.D2
}

// What a density may have in closed form.
type (
	tilter interface {
		tilt(d Datum, mean, variance float64) Tilted
	}
	expecter interface {
		expect(d Datum, mean, variance float64) Expected
	}
)

// Tilt integrates p(y|f) against a Gaussian.
func (l Likelihood) Tilt(d Datum, mean, variance float64) Tilted {
	if t, ok := l.Density.(tilter); ok {
		return t.tilt(d, mean, variance)
	}
	sd := math.Sqrt(variance)
	if sd <= 1e-12*math.Abs(mean) {
		return Tilted{l.Log(d, mean).Value, 0, variance}
	}
	logProduct := func(f float64) float64 { return l.Log(d, f).Value - (f-mean)*(f-mean)/(2*variance) }
	mode, width := mean, sd
	if l.Kind.LogConcave {
		mode, width = tiltedMode(l, d, mean, variance)
	}
	top := logProduct(mode)
	// A log-concave product falls away from its mode, so the first negligible value ends it.
	edge := func(step float64) float64 {
		for math.Abs(step) < reach*sd && logProduct(mode+step) > top-reach*reach/2 {
			step *= 2
		}
		return mode + max(-reach*sd, min(reach*sd, step))
	}
	r := newRule(l.Density, d, edge(-reach*width), edge(reach*width))
	r.resolve(mean, sd, 4)
	r.resolve(mode, width, 5) // one side may be steeper than the peak shows
	var mass, first, second float64
	for f, weight := range r.nodes() {
		w := weight * math.Exp(logProduct(f)-top)
		mass += w
		first += w * (f - mode)
		second += w * (f - mode) * (f - mode)
	}
	first /= mass
	return Tilted{top + math.Log(mass/sd) - logRoot2Pi, mode - mean + first, second/mass - first*first}
}

// tiltedMode returns the peak of a log-concave p(y|f) N(f; mean, variance), and
// its width there, by Newton's method inside a bracket.
func tiltedMode(l Likelihood, d Datum, mean, variance float64) (mode, width float64) {
	knee, _ := l.Knee(d)
	bracket := root.Unbounded()
	mode = knee
	for range 200 {
		t := l.Log(d, mode)
		slope, bend := t.D1-(mode-mean)/variance, 1/variance-t.D2
		width = 1 / math.Sqrt(bend)
		if math.Abs(slope)*width < 0.1 {
			break
		}
		// An exponential likelihood is left only slowly once it is overshot.
		limit := 2 + 4*math.Abs(mode-knee)
		mode = bracket.Step(mode, -slope, max(-limit, min(limit, slope/bend)))
	}
	return mode, width
}

// Expect integrates log p(y|f) against a Gaussian.
func (l Likelihood) Expect(d Datum, mean, variance float64) (e Expected) {
	if closed, ok := l.Density.(expecter); ok {
		return closed.expect(d, mean, variance)
	}
	for f, w := range normalNodes(l.Density, d, mean, math.Sqrt(variance)) {
		e.add(w, l.Log(d, f))
	}
	return e
}

// ScaleSlope returns the derivative of the value of Expect in the squared scale.
func (l Likelihood) ScaleSlope(d Datum, mean, variance float64) float64 {
	above, below := d, d
	above.Scale *= math.Exp(LogStep)
	below.Scale *= math.Exp(-LogStep)
	inLog := (l.Expect(above, mean, variance).Value - l.Expect(below, mean, variance).Value) / (2 * LogStep)
	return inLog / (2 * d.Scale * d.Scale)
}

// LogStep is the step of a central difference in the logarithm of a scale or of a
// parameter. The error is about 10⁻⁹, and a density need not give those derivatives.
const LogStep = 1e-4

// CDF returns P(y ≤ d.Y) for a Gaussian f.
func (l Likelihood) CDF(d Datum, mean, sd float64) (p float64) {
	numeric := l.Density.(Numeric)
	mass := 0.0 // which falls just short of 1, and would leave the highest quantiles out of reach
	for f, w := range normalNodes(l.Density, d, mean, sd) {
		p += w * numeric.CDF(d, f)
		mass += w
	}
	return p / mass
}

// normalNodes yields the nodes and weights for an expectation over N(mean, sd²).
func normalNodes(l Density, d Datum, mean, sd float64) iter.Seq2[float64, float64] {
	return func(yield func(f, weight float64) bool) {
		if sd <= 1e-12*math.Abs(mean) {
			yield(mean, 1)
			return
		}
		r := newRule(l, d, mean-reach*sd, mean+reach*sd)
		r.resolve(mean, sd, 4)
		for f, weight := range r.nodes() {
			if z := (f - mean) / sd; !yield(f, weight/sd*math.Exp(-z*z/2-logRoot2Pi)) {
				return
			}
		}
	}
}

const (
	reach    = 7.5 // standard deviations that an integral covers each way
	maxNodes = 2000
)

// A rule is the trapezoid rule in u, where f = centre + width·sinh u. Its nodes
// crowd about the likelihood's knee, so it stays exact for a Gaussian thousands
// of times wider than that, where Gauss–Hermite nodes would step over it.
type rule struct{ centre, width, lo, hi, step float64 }

func newRule(l Density, d Datum, lo, hi float64) rule {
	centre, width := l.Knee(d)
	return rule{centre, width, lo, hi, 0.2}
}

// resolve brings the nodes close enough for a bump of that width, out to so many widths from its peak.
func (r *rule) resolve(peak, width, widths float64) {
	farthest := min(math.Abs(peak-r.centre)+widths*width, max(r.hi-r.centre, r.centre-r.lo))
	r.step = min(r.step, 0.8*width/math.Hypot(r.width, farthest))
}

func (r rule) nodes() iter.Seq2[float64, float64] {
	return func(yield func(f, weight float64) bool) {
		from, to := math.Asinh((r.lo-r.centre)/r.width), math.Asinh((r.hi-r.centre)/r.width)
		if to-from < 1e-6 { // so far from the knee that the map is a straight line, and would only cost digits
			const count = 24
			for k := range count + 1 {
				if !yield(r.lo+(r.hi-r.lo)*float64(k)/count, (r.hi-r.lo)/count) {
					return
				}
			}
			return
		}
		step := max(r.step, (to-from)/maxNodes)
		e, growth := math.Exp(from), math.Exp(step)
		for u := from; u < to+step; u, e = u+step, e*growth {
			if !yield(r.centre+r.width*(e-1/e)/2, step*r.width*(e+1/e)/2) {
				return
			}
		}
	}
}
