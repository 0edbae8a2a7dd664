// Package param describes the numbers that a fit finds. Together they are the
// vector theta: the covariance's, and then any others, such as a likelihood's.
//
// Theta is in the user's units. Gradients are taken in log θ for a positive
// parameter and in θ for any other.
package param

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// A Param is one number in theta. Make one with [New].
type Param struct {
	Key     string // as in "0.l" or "lik.df"; the elements of a list share one
	Role    Role
	Element int    // its place in a list, or -1
	Label   string // the column or level that an element belongs to

	Fixed  bool
	Pinned bool    // fixed by a rule, not by the user
	Value  float64 // fixed or starting; NaN leaves the start to the fit
	Lo, Hi float64 // bounds, which may be infinite; a prior's support lies within them
	Prior  *prior.Prior
	Unit   float64 // if set, a typical step of one that is not positive, in place of its role's
	Leader int     // the place in theta of the first parameter tied to this one, or its own
}

// New returns a free parameter with no start, bounds or prior.
func New(key string, role Role) Param {
	p := Param{Key: key, Role: role, Element: -1, Value: math.NaN(), Lo: math.Inf(-1), Hi: math.Inf(1)}
	if role.Positive() {
		p.Lo = 0
	}
	return p
}

// NewShape returns a positive number without units, which is fitted from start
// and kept between lo and hi. Its default prior is centred on the start.
func NewShape(key string, start, lo, hi float64) Param {
	p := New(key, Shape)
	p.Value = start
	p.Lo, p.Hi = lo, hi
	return p
}

// FixedAt returns the parameter held at v, whatever its bounds were.
func (p Param) FixedAt(v float64) Param {
	p.Fixed = true
	p.Value = v
	p.Lo, p.Hi = min(p.Lo, v), max(p.Hi, v)
	return p
}

// Append returns a list that has the extra parameters after those of theta,
// each tied to no other.
func Append(theta []Param, extra ...Param) []Param {
	all := append([]Param(nil), theta...)
	for _, p := range extra {
		p.Leader = len(all)
		all = append(all, p)
	}
	return all
}

// String names one number, as in "0.sf" or "0.l[age]".
func (p Param) String() string {
	if p.Element < 0 {
		return p.Key
	}
	return p.Key + "[" + p.Label + "]"
}

// HasValue reports whether the parameter was given a fixed or starting value.
func (p Param) HasValue() bool { return !math.IsNaN(p.Value) }

// Bounded reports whether the parameter is kept to less than its role allows.
func (p Param) Bounded() bool {
	return !math.IsInf(p.Hi, 1) || p.Lo != 0 && !math.IsInf(p.Lo, -1)
}

// AtBound returns the bound that a fitted value v has run into, if there is one.
// The data always bound an origin, so it never counts.
func (p Param) AtBound(v float64) (bound float64, ok bool) {
	const tolerance = 1e-6
	if p.Fixed || p.Role == Origin {
		return 0, false
	}
	for _, bound := range []float64{p.Lo, p.Hi} {
		if !math.IsInf(bound, 0) && math.Abs(v-bound) <= tolerance*min(math.Abs(bound), p.Hi-p.Lo) {
			return bound, true
		}
	}
	return 0, false
}
