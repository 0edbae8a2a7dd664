package fit

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// A Space maps the coordinates that are climbed or sampled to theta. There is
// one for each free parameter or tie: its logarithm, or its value in a unit taken
// from the data. A change in the units of x or y only shifts the space.
type Space struct {
	optim.Box
	Coordinates []Coordinate

	cov    *cov.Covariance
	params []param.Param
	data   *dataScales
	fixed  []float64
	of     []int // the coordinate of each parameter, or -1
	sizers []int // parameters that together scale the whole covariance

	lists []lengthList // priors that join several coordinates
}

// A Coordinate is a free parameter.
type Coordinate struct {
	Param   int // its place in theta; the first, of a tie
	Typical float64
	Unit    float64 // 0 for a logarithm
	Prior   *prior.Prior
}

// Value returns the parameter at coordinate u.
func (c Coordinate) Value(u float64) float64 {
	if c.Unit == 0 {
		return math.Exp(u)
	}
	return c.Typical + c.Unit*u
}

func (c Coordinate) at(value float64) float64 {
	if c.Unit == 0 {
		return math.Log(value)
	}
	return (value - c.Typical) / c.Unit
}

// NewSpace lays out the free parameters of a problem.
func NewSpace(p Problem) *Space {
	s := &Space{cov: p.Cov, data: newDataScales(p)}
	s.params = s.data.params
	s.fixed = make([]float64, len(s.params))
	s.of = make([]int, len(s.params))
	typical := s.data.typical()
	for i, q := range s.params {
		switch {
		case q.Fixed:
			s.fixed[i], s.of[i] = q.Value, -1
		case q.Leader != i:
			s.of[i] = s.of[q.Leader]
		default:
			s.of[i] = len(s.Coordinates)
			s.add(i, typical[i])
		}
	}
	s.sizers = p.Cov.Sizers(p.Cov.Root, cov.Param.Unconstrained)
	return s
}

// add gives a parameter the user's bounds or, failing those, ones so wide that
// the evidence is flat beyond them.
func (s *Space) add(i int, typical float64) {
	p := s.params[i]
	limits := s.data.limits(i, typical)
	c := Coordinate{Param: i, Typical: typical, Unit: limits.Unit, Prior: p.Prior}
	lo, hi := c.at(limits.Lo), c.at(limits.Hi)
	hints := []float64{c.at(p.Value), c.at(p.Lo), c.at(p.Hi)}
	if p.Prior != nil {
		hints = append(hints, c.at(p.Prior.Median()))
	}
	// Reach past whatever the user said; a bound then closes its own side.
	const beyond = 5
	for _, u := range hints {
		switch {
		case math.IsInf(u, 0):
		case u < lo:
			lo = u - beyond
		case u > hi:
			hi = u + beyond
		}
	}
	if bound := c.at(p.Lo); !math.IsInf(bound, 0) {
		lo = bound
	}
	if bound := c.at(p.Hi); !math.IsInf(bound, 0) {
		hi = bound
	}
	s.Coordinates = append(s.Coordinates, c)
	s.Lo = append(s.Lo, lo)
	s.Hi = append(s.Hi, hi)
}

// isNoise reports whether parameter i belongs to a white term.
func (s *Space) isNoise(i int) bool { return i < len(s.cov.Params) && s.cov.Params[i].Term.Kind.White }

// Len returns the number of coordinates.
func (s *Space) Len() int { return len(s.Coordinates) }

// Of returns the coordinate of parameter i, or -1 if it is fixed.
func (s *Space) Of(i int) int { return s.of[i] }

// AtLimits returns the places in theta of the parameters that are on a wall of the box which is no bound of their own.
func (s *Space) AtLimits(theta []float64) (places []int) {
	const tolerance = 1e-6
	for k, c := range s.Coordinates {
		p, value := s.params[c.Param], theta[c.Param]
		u := c.at(value)
		_, bounded := p.AtBound(value)
		onWall := math.Abs(u-s.Lo[k]) < tolerance || math.Abs(u-s.Hi[k]) < tolerance
		if onWall && !bounded && value > p.Lo && value < p.Hi {
			places = append(places, c.Param)
		}
	}
	return places
}

// SliderEnds returns a range for coordinate k that suits a slider which stands at value.
func (s *Space) SliderEnds(k int, value float64) (lo, hi float64) {
	c := s.Coordinates[k]
	p, typical := s.params[c.Param], c.Typical
	if p.Role.Positive() {
		typical = s.data.typicalNear(c.Param, typical, value)
	}
	return p.SliderEnds(s.data.bulk.scales[c.Param], typical, value)
}

// Theta returns all the parameters at the point x.
func (s *Space) Theta(x []float64) []float64 {
	theta := slices.Clone(s.fixed)
	s.setTheta(theta, x)
	return theta
}

func (s *Space) setTheta(theta, x []float64) {
	for i, k := range s.of {
		if k >= 0 {
			p := &s.params[i]
			theta[i] = max(p.Lo, min(p.Hi, s.Coordinates[k].Value(x[k])))
		}
	}
}

// Point returns the point of the box that is nearest to theta.
func (s *Space) Point(theta []float64) []float64 {
	x := make([]float64, s.Len())
	for k, c := range s.Coordinates {
		x[k] = c.at(theta[c.Param])
	}
	s.Clamp(x)
	return x
}

func (s *Space) optimum(st *optim.State) Optimum {
	theta := s.Theta(st.X)
	s.cov.Straighten(theta)
	return Optimum{theta, st.Value}
}
