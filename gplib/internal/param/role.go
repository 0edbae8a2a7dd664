package param

import (
	"cmp"
	"math"
)

// A Role says what a parameter measures, which decides its units, its range
// and where a fit starts it.
type Role int

// The roles.
const (
	Amplitude  Role = iota // a standard deviation that scales its term
	Length                 // a distance in x over which the function changes
	Frequency              // cycles for each unit of x
	Period                 // 1/Frequency
	Smoothness             // a length as a share of one cycle
	Shape                  // a positive number without units
	Quality                // of an oscillator: the radians over which its energy falls by e
	Offset                 // added to x·x′
	Width                  // of a transition in x
	Variance               // of one level
	Centre                 // a place in x about which a term grows
	Origin                 // a place in x at or before the data
	Change                 // a place in x inside the data
	Weight                 // of one level
	Real                   // any number without units
	Exponent               // a power, of about 1 in size
	Order                  // of a Matérn term: about how many derivatives its functions have
	Angle                  // in degrees, by which the axes of two lengths are turned
	Setting                // never fitted, and absent from theta
)

// Scales are what the data say about the columns that a parameter is measured on.
type Scales struct {
	// Of the widest column:
	Min, Max, Span float64
	Quantile       func(p float64) float64

	Mean         float64 // over all the columns
	Square       float64 // the mean of x·x
	Short, Long  float64 // the lengths that the data can tell apart
	Nyquist      float64 // the highest frequency that any column can show
	TopFrequency float64 // the same, kept to as many cycles as a search can cover
}

// MostOrder is where a fit stops raising an [Order], as the term is then all but a squared exponential.
const MostOrder = 50

// Limits are so wide that the evidence is flat beyond them.
type Limits struct {
	Lo, Hi float64
	Unit   float64 // a typical step; 0 for a positive parameter, which moves by its logarithm
}

// traits are all that differs between roles.
type traits struct {
	positive    bool
	span, place bool    // a distance, or a point, on the x axis
	perColumn   bool    // a list has an element for each column
	mayBeZero   bool    // if it is fixed
	cycleSign   float64 // the power that turns it into a frequency
	power       float64 // times s to this power, it multiplies its term's sd by s

	typical func(s Scales, element int) float64 // nil for 1
	limits  func(s Scales, typical float64) Limits
	// starts, if set, are values that may lead to different peaks of the evidence.
	starts func(s Scales) []float64
	slider func(s Scales, typical, value float64) (lo, hi float64)
}

var roles = [...]traits{
	Amplitude: {
		positive: true, mayBeZero: true, power: 1,
		limits: multiples(1e-7, 1e5),
		slider: ratioSlider(100, 10),
	},
	Length: {
		positive: true, span: true, perColumn: true,
		typical: func(s Scales, _ int) float64 { return s.Long / 4 },
		limits:  func(s Scales, _ float64) Limits { return Limits{Lo: 0.02 / s.Nyquist, Hi: 1e5 * s.Span} },
		slider:  ratioSlider(30, 30),
	},
	Frequency: {
		positive: true, cycleSign: 1,
		typical: func(s Scales, _ int) float64 { return 4 / s.Span },
		limits:  func(s Scales, _ float64) Limits { return Limits{Lo: 0.01 / s.Span, Hi: s.TopFrequency} },
		slider:  cycleSlider,
	},
	Period: {
		positive: true, span: true, cycleSign: -1,
		typical: func(s Scales, _ int) float64 { return s.Span / 4 },
		limits:  func(s Scales, _ float64) Limits { return Limits{Lo: 1 / s.TopFrequency, Hi: 100 * s.Span} },
		slider:  cycleSlider,
	},
	Smoothness: {
		positive: true, perColumn: true,
		limits: func(Scales, float64) Limits { return Limits{Lo: 0.02, Hi: 1e4} },
		starts: func(Scales) []float64 { return []float64{1.2, 0.5} },
		slider: ratioSlider(30, 30),
	},
	Shape: {
		positive: true,
		limits:   multiples(1e-7, 1e7),
		starts:   func(Scales) []float64 { return []float64{1, 0.1, 10} },
		slider:   ratioSlider(30, 30),
	},
	Quality: {
		positive: true,
		limits:   func(Scales, float64) Limits { return Limits{Lo: 1e-3, Hi: 1e7} },
		starts:   func(Scales) []float64 { return []float64{0.7, 10} },
		slider:   ratioSlider(30, 100),
	},
	Offset: {
		positive: true, mayBeZero: true,
		typical: func(s Scales, _ int) float64 { return s.Square },
		limits:  multiples(1e-7, 1e7),
		slider:  ratioSlider(30, 30),
	},
	Width: {
		positive: true, span: true,
		typical: func(s Scales, _ int) float64 { return s.Span / 50 },
		limits:  func(s Scales, _ float64) Limits { return Limits{Lo: 0.01 / s.Nyquist, Hi: 10 * s.Span} },
		slider:  ratioSlider(30, 30),
	},
	Variance: {
		positive: true, mayBeZero: true, power: 2,
		typical: func(Scales, int) float64 { return 0.5 },
		limits:  multiples(1e-14, 1e10),
		slider:  ratioSlider(1000, 100),
	},
	Centre: {
		place:   true,
		typical: func(s Scales, _ int) float64 { return s.Mean },
		limits:  placeLimits,
		starts: func(s Scales) []float64 {
			return []float64{s.Quantile(0) - s.Span/4, s.Quantile(1) + s.Span/4}
		},
		slider: placeSlider,
	},
	Origin: {
		place:   true,
		typical: func(s Scales, _ int) float64 { return s.Min - s.Span/10 },
		limits:  placeLimits,
		slider:  placeSlider,
	},
	Change: {
		place:   true,
		typical: func(s Scales, _ int) float64 { return s.Mean },
		limits:  func(s Scales, _ float64) Limits { return Limits{Lo: s.Min, Hi: s.Min + s.Span, Unit: s.Span / 20} },
		starts:  evenQuantiles,
		slider:  insideSlider,
	},
	Weight: {
		power: 1,
		// Unequal, or the columns of W would never part.
		typical: func(_ Scales, element int) float64 { return 1 + 0.3*math.Sin(float64(1+element*element)) },
		limits:  realLimits,
		slider:  realSlider,
	},
	Real: {limits: realLimits, slider: realSlider},
	Exponent: {
		limits: func(_ Scales, typical float64) Limits { return limitsAbout(typical, 0.5) },
		slider: realSlider,
	},
	Order: {
		positive: true,
		limits:   func(Scales, float64) Limits { return Limits{Lo: 0.05, Hi: MostOrder} },
		slider:   ratioSlider(10, 20),
	},
	Angle: {
		typical: func(Scales, int) float64 { return 90 },
		limits:  func(_ Scales, typical float64) Limits { return limitsAbout(typical, 30) },
		starts:  func(Scales) []float64 { return []float64{0, 30, 60, 90, 120, 150} },
		slider:  func(_ Scales, _, value float64) (lo, hi float64) { return min(0, value), max(180, value) },
	},
	Setting: {},
}

// Positive reports whether the parameter is handled by its logarithm.
func (r Role) Positive() bool { return roles[r].positive }

// Place reports whether the parameter is a point on the x axis.
func (r Role) Place() bool { return roles[r].place }

// Span reports whether the parameter is a distance on the x axis.
func (r Role) Span() bool { return roles[r].span }

// PerColumn reports whether each element of a list belongs to one column.
func (r Role) PerColumn() bool { return roles[r].perColumn }

// MayBeZero reports whether a positive parameter may be fixed at 0.
func (r Role) MayBeZero() bool { return roles[r].mayBeZero }

// CycleSign returns the power that turns the parameter into a frequency: 1, −1, or 0 if none does.
func (r Role) CycleSign() float64 { return roles[r].cycleSign }

// Cyclic reports whether the parameter is a frequency or a period.
func (r Role) Cyclic() bool { return roles[r].cycleSign != 0 }

// Power returns the k for which multiplying the parameter by sᵏ multiplies its
// term's standard deviation by s, or 0 if it does not set the term's size.
func (r Role) Power() float64 { return roles[r].power }

// Typical returns the parameter's own value, or else one of the right order of size.
func (p Param) Typical(s Scales) float64 {
	switch typical := roles[p.Role].typical; {
	case p.HasValue():
		return p.Value
	case typical != nil:
		return typical(s, p.Element)
	}
	return 1
}

// Limits returns the range of a parameter that has no bounds.
func (p Param) Limits(s Scales, typical float64) Limits {
	if p.Unit != 0 {
		return limitsAbout(typical, p.Unit)
	}
	return roles[p.Role].limits(s, typical)
}

// Starts returns values that may lead to different peaks of the evidence. It is
// nil for lengths and cycles, whose starts take more than the scales.
func (r Role) Starts(s Scales) []float64 {
	if roles[r].starts == nil {
		return nil
	}
	return roles[r].starts(s)
}

// SliderEnds spans the values that change a picture, and leaves room on both
// sides of the present value. Bounds on both sides take the place of that.
func (p Param) SliderEnds(s Scales, typical, value float64) (lo, hi float64) {
	hasLower := p.Lo > 0 || !p.Role.Positive() && !math.IsInf(p.Lo, 0)
	if hasLower && !math.IsInf(p.Hi, 0) {
		return p.Lo, p.Hi
	}
	lo, hi = roles[p.Role].slider(s, typical, value)
	if p.Unit != 0 {
		lo, hi = value-3*p.Unit, value+3*p.Unit
	}
	return max(lo, p.Lo), min(hi, p.Hi)
}

func multiples(least, most float64) func(Scales, float64) Limits {
	return func(_ Scales, typical float64) Limits { return Limits{Lo: least * typical, Hi: most * typical} }
}

// farUnits is how far a parameter that is not positive may move from its typical value.
const farUnits = 1e4

func limitsAbout(typical, unit float64) Limits {
	return Limits{Lo: typical - farUnits*unit, Hi: typical + farUnits*unit, Unit: unit}
}

func placeLimits(s Scales, typical float64) Limits { return limitsAbout(typical, s.Span/2) }

func realLimits(_ Scales, typical float64) Limits {
	return limitsAbout(typical, cmp.Or(math.Abs(typical), 1))
}

func evenQuantiles(s Scales) []float64 {
	const count = 12
	places := make([]float64, count)
	for k := range places {
		places[k] = s.Quantile((float64(k) + 0.5) / count)
	}
	return places
}

func ratioSlider(down, up float64) func(Scales, float64, float64) (lo, hi float64) {
	return func(_ Scales, typical, value float64) (lo, hi float64) {
		return min(typical/down, value/3), max(typical*up, value*3)
	}
}

// cycleSlider is short: the evidence has sharp peaks, so a pixel must be a small step.
func cycleSlider(_ Scales, _, value float64) (lo, hi float64) { return value / 4, value * 4 }

func placeSlider(s Scales, _, value float64) (lo, hi float64) {
	return min(s.Min-s.Span, value), max(s.Max+s.Span, value)
}

func insideSlider(s Scales, typical, value float64) (lo, hi float64) {
	if s.Min == s.Max {
		return placeSlider(s, typical, value)
	}
	return min(s.Min, value), max(s.Max, value)
}

func realSlider(s Scales, typical, value float64) (lo, hi float64) {
	reach := 3 * max(math.Abs(value), realLimits(s, typical).Unit)
	return -reach, reach
}
