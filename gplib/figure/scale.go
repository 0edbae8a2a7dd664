package figure

import (
	"fmt"
	"math"
)

// An interval is the range of the values added to it; at first it is empty.
type interval struct {
	lo, hi float64
	filled bool
}

func (in *interval) add(v float64) {
	switch {
	case !in.filled:
		*in = interval{v, v, true}
	case v < in.lo:
		in.lo = v
	case v > in.hi:
		in.hi = v
	}
}

func (in *interval) merge(other interval) {
	if other.filled {
		in.add(other.lo)
		in.add(other.hi)
	}
}

// An extent gathers the values that an axis must show.
type extent struct {
	axis
	lo, hi float64  // the user's limits, or NaN
	padded interval // values that need room around them, like a marker
	flush  interval // values that may touch the frame, like the end of a line
	lost   bool     // a value could not be shown on a log axis
	based  bool     // bars rise from zero, so no room is left beyond it
}

func newExtent(a axis) extent {
	lo, hi, _ := a.limits()
	return extent{axis: a, lo: lo, hi: hi}
}

// usable reports whether v has a place on the axis, were the axis long enough.
func (e *extent) usable(v float64) bool {
	if e.kind == logAxis && v <= 0 {
		e.lost = true
		return false
	}
	return finite(v)
}

func (e *extent) inView(v float64) bool { return !(v < e.lo) && !(v > e.hi) }

func (e *extent) addPadded(v float64) {
	if e.usable(v) {
		e.padded.add(v)
	}
}

func (e *extent) addFlush(v float64) {
	if e.usable(v) {
		e.flush.add(v)
	}
}

// addBase shows the zero from which bars rise, if the axis has one.
func (e *extent) addBase() {
	if e.kind == linearAxis {
		e.based = true
		e.flush.add(0)
	}
}

// bounds gathers the extents of a panel; z is its colour scale.
type bounds struct {
	x, y, z extent
	field   bool // a map fills the panel, so nothing is padded
}

const padding = 0.045 // of the axis, at each end

// largest bounds the ends of an axis, with room to move them apart without overflow.
const largest = math.MaxFloat64 / 1.125

// scale chooses the ends of the axis. name is "x", "y" or "colour".
func (e *extent) scale(name string, pad float64) (scale, error) {
	s := scale{kind: e.kind}
	_, _, s.reversed = e.limits()
	all := e.padded
	all.merge(e.flush)
	if e.kind == logAxis {
		if e.lo <= 0 || e.hi <= 0 {
			return s, fmt.Errorf("the %s range is %g to %g, but a log axis needs positive ends", name, e.from, e.to)
		}
		if e.lost && !all.filled {
			return s, fmt.Errorf("the %s axis is logarithmic but no %s value is positive", name, name)
		}
	}

	s.lo, s.hi = 0, 1
	if all.filled {
		s.lo, s.hi = s.transform(all.lo), s.transform(all.hi)
		if e.padded.filled && !indistinct(s.lo, s.hi) {
			room := pad*s.hi - pad*s.lo
			s.lo = min(s.lo, s.transform(e.padded.lo)-room)
			s.hi = max(s.hi, s.transform(e.padded.hi)+room)
		}
		if e.based && all.lo == 0 {
			s.lo = 0
		} else if e.based && all.hi == 0 {
			s.hi = 0
		}
	}
	fixedLo, fixedHi := finite(e.lo), finite(e.hi)
	if fixedLo {
		s.lo = s.transform(e.lo)
	}
	if fixedHi {
		s.hi = s.transform(e.hi)
	}
	s.lo, s.hi = clamp(s.lo, -largest, largest), clamp(s.hi, -largest, largest)
	if indistinct(s.lo, s.hi) {
		switch {
		case fixedLo && !fixedHi:
			s.hi = s.lo + s.roomAround(s.lo)
		case fixedHi && !fixedLo:
			s.lo = s.hi - s.roomAround(s.hi)
		default:
			s.lo, s.hi = s.lo-s.roomAround(s.lo), s.lo+s.roomAround(s.lo)
		}
	}
	return s, nil
}

// indistinct reports whether hi fails to exceed lo by more than rounding error.
func indistinct(lo, hi float64) bool {
	return hi-lo <= 1e-14*max(math.Abs(lo), math.Abs(hi))+1e-300
}

// A scale maps values to the page.
type scale struct {
	kind     axisKind
	lo, hi   float64 // after transform
	reversed bool

	from, to float64 // where lo and hi fall on the page
}

// roomAround returns how far an axis reaches on each side of constant data.
func (s *scale) roomAround(v float64) float64 {
	if s.kind == logAxis || math.Abs(v) < 1e-290 || s.kind == dateAxis && math.Abs(v) < maxDays {
		return 1
	}
	return 0.1 * math.Abs(v)
}

// span lays the scale on the page.
func (s scale) span(from, to float64) scale {
	if s.reversed {
		from, to = to, from
	}
	s.from, s.to = from, to
	return s
}

func (s *scale) transform(v float64) float64 {
	if s.kind == logAxis {
		return math.Log10(v)
	}
	return v
}

func (s *scale) untransform(t float64) float64 {
	if s.kind == logAxis {
		return math.Pow(10, t)
	}
	return t
}

// farAway bounds positions, in axis lengths, so that geometry cannot overflow.
const farAway = 1e9

// locate returns the position of a transformed value.
func (s *scale) locate(t float64) float64 {
	fraction := (t/2 - s.lo/2) / (s.hi/2 - s.lo/2) // halves cannot overflow
	if math.Abs(fraction) > farAway {
		fraction = math.Copysign(farAway, fraction)
	}
	return s.from + fraction*(s.to-s.from)
}

// at returns the position of v, or NaN if it has none.
func (s *scale) at(v float64) float64 {
	t := s.transform(v)
	if !finite(t) {
		return math.NaN()
	}
	return s.locate(t)
}

// reach is like at for the end of a bar or a band, which runs off the low end of
// a log axis if it is not positive.
func (s *scale) reach(v float64) float64 {
	if s.kind == logAxis && v <= 0 && finite(v) {
		return s.from - (s.to - s.from)
	}
	return s.at(v)
}

// value is the inverse of at.
func (s *scale) value(position float64) float64 {
	fraction := (position - s.from) / (s.to - s.from)
	return s.untransform(s.lo*(1-fraction) + s.hi*fraction)
}

// A view is a panel's data area with its scales.
type view struct {
	area    rect
	x, y, z scale // z spans 0 to 1
	ramp    *ramp
}

func (v *view) at(x, y float64) point { return point{v.x.at(x), v.y.at(y)} }

const (
	secondsPerDay = 86400
	daysPerYear   = 365.2425
	maxDays       = 1e6 * daysPerYear // beyond a million years, days are shown as numbers
)
