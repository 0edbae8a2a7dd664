package figure

import (
	"math"
	"strconv"
	"strings"
)

// A tick marks a place on an axis.
type tick struct {
	at      float64 // a transformed value
	label   string  // empty for a minor tick
	context string  // the part of a date that its neighbours share
}

// A ruling is the ticks of an axis.
type ruling struct {
	ticks  []tick
	offset float64 // has been subtracted from the labels
}

// caption returns the lines of the axis label, fitted to width. They end with the
// offset if there is one, and that is never cut.
func (r ruling) caption(label string, width float64) []string {
	if r.offset == 0 {
		return fold(label, labelSize, width)
	}
	number := strconv.FormatFloat(math.Abs(r.offset), 'f', -1, 64)
	if len(number) > 16 {
		number = scientific(math.Abs(r.offset))
	}
	shift := "− " + number
	if r.offset < 0 {
		shift = "+ " + number
	}
	if label == "" {
		label = "value"
	}
	if whole := label + " " + shift; fits([]rune(whole), labelSize, width) {
		return []string{whole}
	}
	return []string{shorten(label, labelSize, width), shift}
}

// A ruler chooses ticks for a scale drawn at some length.
type ruler struct {
	scale
	length     float64
	horizontal bool
}

func (r ruler) rule() ruling {
	r.from, r.to = 0, r.length
	switch {
	case r.kind == logAxis:
		return r.logRuling()
	case (r.kind == longitudeAxis || r.kind == latitudeAxis) && max(-r.lo, r.hi) < 1e3:
		return r.choose(degreeRulings(r.kind, r.lo, r.hi))
	case r.kind == dateAxis && r.isCalendar():
		return r.choose(dateRulings(r.lo, r.hi, r.length))
	}
	return r.choose(roundRulings(r.lo, r.hi))
}

// choose takes, from candidates in order of falling density, the first that is
// roomy; or the last with two labels that do not collide, if no roomy one has two.
func (r ruler) choose(candidates []ruling) ruling {
	var best ruling
	for _, c := range candidates {
		labels, spacing, clearance := r.crowding(c)
		if labels < 2 {
			if labels == 1 && best.ticks == nil {
				best = c
			}
			continue
		}
		if clearance < 4 {
			continue
		}
		roomy := spacing >= clamp(r.length/8, 22, 44)
		if r.horizontal {
			roomy = spacing >= clamp(r.length/9, 34, 64) && clearance >= 14
		}
		if roomy {
			return c
		}
		best = c
	}
	return best
}

// crowding returns the number of labels, the least distance between their
// centres, and the least gap between their edges.
func (r ruler) crowding(c ruling) (labels int, spacing, clearance float64) {
	spacing, clearance = math.Inf(1), math.Inf(1)
	var lastAt, lastSize float64
	for _, t := range c.ticks {
		if t.label == "" {
			continue
		}
		at, size := r.locate(t.at), float64(tickSize)
		if r.horizontal {
			size = textWidth(t.label, tickSize)
		}
		if labels > 0 {
			spacing = min(spacing, at-lastAt)
			clearance = min(clearance, at-lastAt-(size+lastSize)/2)
		}
		labels++
		lastAt, lastSize = at, size
	}
	return labels, spacing, clearance
}

// A step is the round number digit × 10^power.
type step struct{ digit, power int }

// times returns k steps, correctly rounded.
func (s step) times(k float64) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(k*float64(s.digit), 'f', 0, 64)+"e"+strconv.Itoa(s.power), 64)
	return v // an overflow is ±Inf, which falls off the axis
}

// multiples returns the first and last k for which k steps lie from lo to hi.
func (s step) multiples(lo, hi float64) (first, last float64) {
	const slack = 1e-9
	size := s.times(1)
	return math.Ceil(lo/size - slack), math.Floor(hi/size + slack)
}

// roundSteps returns rising steps of 1, 2 or 5 × 10^k, from about a twentieth of
// the range to about all of it.
func roundSteps(lo, hi float64) []step {
	half := hi/2 - lo/2
	power := int(math.Floor(math.Log10(half / 10)))
	var steps []step
	for p := power; p <= power+2; p++ {
		for _, digit := range []int{1, 2, 5} {
			s := step{digit, p}
			if size := s.times(1); size >= half/12 && size/2 <= half {
				steps = append(steps, s)
			}
		}
	}
	return steps
}

func roundRulings(lo, hi float64) []ruling {
	offset := commonOffset(lo, hi)
	lo, hi = lo-offset, hi-offset
	var rulings []ruling
	for _, s := range roundSteps(lo, hi) {
		r := ruling{offset: offset}
		first, last := s.multiples(lo, hi)
		largest := max(math.Abs(s.times(first)), math.Abs(s.times(last)))
		for k := first; k <= last; k++ {
			v := s.times(k)
			r.ticks = append(r.ticks, tick{at: offset + v, label: formatTick(v, s, largest)})
		}
		rulings = append(rulings, r)
	}
	return rulings
}

// commonOffset returns a round number near the range if labels would otherwise
// need more than about six digits to differ, and zero if not.
func commonOffset(lo, hi float64) float64 {
	width := hi - lo
	if width > 2e-5*max(math.Abs(lo), math.Abs(hi)) {
		return 0
	}
	s := step{1, int(math.Ceil(math.Log10(width)))}
	if first, last := s.multiples(lo, hi); first <= last {
		return s.times(first)
	}
	if lo < 0 {
		return s.times(math.Ceil(hi / s.times(1)))
	}
	return s.times(math.Floor(lo / s.times(1)))
}

// formatTick writes v, a multiple of s, in the form that suits labels up to largest.
func formatTick(v float64, s step, largest float64) string {
	lateDigits := largest < 1e10 && largest >= 1e3*math.Pow10(s.power) // as of a Julian date, which a power of ten would only lengthen
	if largest >= 1e-3 && (largest < 1e6 || lateDigits) {
		return minus(strconv.FormatFloat(v, 'f', max(-s.power, 0), 64))
	}
	if v == 0 {
		return "0"
	}
	power := int(math.Floor(math.Log10(largest) + 1e-9))
	mantissa := strconv.FormatFloat(v/math.Pow10(power), 'f', max(power-s.power, 0), 64)
	return minus(mantissa) + "×10" + superscript(power)
}

// scientific writes v like 1.5×10⁹.
func scientific(v float64) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if mantissa == "1" {
		return "10" + superscript(power)
	}
	return minus(mantissa) + "×10" + superscript(power)
}

// logRuling labels powers of ten, with 2 and 5 or 3 between them if there is
// room, and round numbers if the axis spans less than a factor of ten.
func (r ruler) logRuling() ruling {
	if r.hi-r.lo < 1 {
		lo, hi := r.untransform(r.lo), min(r.untransform(r.hi), math.MaxFloat64)
		if indistinct(lo, hi) {
			return ruling{}
		}
		candidates := roundRulings(lo, hi)
		for _, c := range candidates {
			for i := range c.ticks {
				c.ticks[i].at = math.Log10(c.ticks[i].at)
			}
		}
		return r.choose(candidates)
	}
	var candidates []ruling
	if r.hi-r.lo < 3 {
		candidates = append(candidates, r.decades(1, "125"), r.decades(1, "13"))
	}
	for _, stride := range []int{1, 2, 3, 5, 10, 20, 50, 100, 200} {
		if (r.hi-r.lo)/float64(stride) < 40 {
			candidates = append(candidates, r.decades(stride, "1"))
		}
	}
	return r.choose(candidates)
}

// decades labels the given leading digits in every stride-th decade.
func (r ruler) decades(stride int, digits string) ruling {
	const slack = 1e-9
	plain := r.lo > -4 && r.hi < 5
	decade := r.length / (r.hi - r.lo)
	var out ruling
	for power := int(math.Floor(r.lo)); power <= int(math.Ceil(r.hi)); power++ {
		for digit := 1; digit <= 9; digit++ {
			t := tick{at: float64(power) + math.Log10(float64(digit))}
			if t.at < r.lo-slack || t.at > r.hi+slack {
				continue
			}
			labelled := power%stride == 0 && strings.ContainsRune(digits, rune('0'+digit))
			switch {
			case labelled && plain:
				t.label = strconv.FormatFloat(step{digit, power}.times(1), 'f', -1, 64)
			case labelled && digit == 1:
				t.label = "10" + superscript(power)
			case labelled:
				t.label = strconv.Itoa(digit) + "×10" + superscript(power)
			case digit == 1 && decade < 6, digit > 1 && decade < 40:
				continue
			}
			out.ticks = append(out.ticks, t)
		}
	}
	return out
}
