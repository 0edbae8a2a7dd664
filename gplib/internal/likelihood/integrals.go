package likelihood

import (
	"iter"
	"math"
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

// What a likelihood may have in closed form.
type (
	tilter interface {
		tilt(d Datum, mean, variance float64) Tilted
	}
	expecter interface {
		expect(d Datum, mean, variance float64) Expected
	}
)

// Tilt integrates p(y|f) against a Gaussian.
func Tilt(l Likelihood, d Datum, mean, variance float64) Tilted {
	if t, ok := l.(tilter); ok {
		return t.tilt(d, mean, variance)
	}
	sd := math.Sqrt(variance)
	if sd <= 1e-12*math.Abs(mean) {
		return Tilted{l.Log(d, mean).Value, 0, variance}
	}
	logProduct := func(f float64) float64 { return l.Log(d, f).Value - (f-mean)*(f-mean)/(2*variance) }
	mode, width := mean, sd
	if _, heavy := l.(Scaled); !heavy {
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
	r := newRule(l, d, edge(-reach*width), edge(reach*width))
	r.resolve(mean, sd, 4)
	r.resolve(mode, width, 0)
	var mass, first, second float64
	for f, weight := range r.nodes() {
		w := weight * math.Exp(logProduct(f)-top)
		mass, first, second = mass+w, first+w*(f-mode), second+w*(f-mode)*(f-mode)
	}
	first /= mass
	return Tilted{top + math.Log(mass/sd) - logRoot2Pi, mode - mean + first, second/mass - first*first}
}

// tiltedMode returns the peak of a log-concave p(y|f) N(f; mean, variance), and
// its width there, by Newton's method inside a bracket.
func tiltedMode(l Likelihood, d Datum, mean, variance float64) (mode, width float64) {
	knee, _ := l.Knee(d)
	lo, hi := math.Inf(-1), math.Inf(1)
	mode = knee
	for range 200 {
		t := l.Log(d, mode)
		slope, bend := t.D1-(mode-mean)/variance, 1/variance-t.D2
		if width = 1 / math.Sqrt(bend); math.Abs(slope)*width < 0.1 {
			break
		}
		if slope > 0 {
			lo = mode
		} else {
			hi = mode
		}
		// An exponential likelihood is left only slowly once it is overshot.
		limit := 2 + 4*math.Abs(mode-knee)
		if mode += max(-limit, min(limit, slope/bend)); !(mode > lo && mode < hi) {
			mode = (lo + hi) / 2
		}
	}
	return mode, width
}

// Expect integrates log p(y|f) against a Gaussian.
func Expect(l Likelihood, d Datum, mean, variance float64) (e Expected) {
	if closed, ok := l.(expecter); ok {
		return closed.expect(d, mean, variance)
	}
	for f, w := range gaussian(l, d, mean, math.Sqrt(variance)) {
		t := l.Log(d, f)
		e = Expected{e.Value + w*t.Value, e.Slope + w*t.D1, e.Precision - w*t.D2}
	}
	return e
}

// CDF returns P(y ≤ d.Y) for a Gaussian f.
func CDF(l Numeric, d Datum, mean, sd float64) (p float64) {
	for f, w := range gaussian(l, d, mean, sd) {
		p += w * l.CDF(d, f)
	}
	return p
}

// gaussian yields the nodes and weights for an expectation over N(mean, sd²).
func gaussian(l Likelihood, d Datum, mean, sd float64) iter.Seq2[float64, float64] {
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

func newRule(l Likelihood, d Datum, lo, hi float64) rule {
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
