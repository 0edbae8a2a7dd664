package vecchia

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A space is where neighbours are found: a covariance's coordinates, turned to their principal
// axes. That keeps distances, and leaves a tree few axes to cut when terms read the same inputs.
type space struct {
	locator cov.Locator
	centre  []float64
	axes    [][]float64
}

// newSpace also returns the places of the points x in it.
func newSpace(c *cov.Covariance, theta []float64, x cov.Points) (space, cov.Points) {
	s := space{locator: c.Locator(theta, x)}
	z := s.locator.Coordinates(x)
	s.centre = list.Map(z, dist.Mean)
	s.subtractCentre(z)
	s.axes = principalAxes(z)
	return s, s.turn(z)
}

func (s space) places(x cov.Points) cov.Points {
	z := s.locator.Coordinates(x)
	s.subtractCentre(z)
	return s.turn(z)
}

func (s space) subtractCentre(z cov.Points) {
	for j, column := range z {
		simd.Affine(column, 1, column, -s.centre[j])
	}
}

func (s space) turn(z cov.Points) cov.Points {
	return list.Map(s.axes, func(axis []float64) []float64 {
		along := make([]float64, z.Len())
		for j, share := range axis {
			for i, v := range z[j] { // not by vectors, whose rounding may depend on a point's place in the list
				along[i] += share * v
			}
		}
		return along
	})
}

// principalAxes returns those along which some centred points vary, and at least one.
func principalAxes(z cov.Points) (axes [][]float64) {
	const (
		flat = 1e-13 // as a share of the largest variance
		tilt = 1e-6  // so that rounding does not choose among axes that tie
	)
	d := len(z)
	scatter := mat.NewSymDense(d, nil)
	for j := range d {
		for k := range j + 1 {
			scatter.SetSym(j, k, linalg.Dot(z[j], z[k])*math.Pow(1+tilt, float64(j+k)))
		}
	}
	var eigen mat.EigenSym
	if !dist.Finite(mat.Trace(scatter)) || !eigen.Factorize(scatter, true) {
		scatter.Zero()
		eigen.Factorize(scatter, true)
	}
	variances := eigen.RawValues() // rising
	for k := d - 1; k >= 0 && variances[k] >= flat*variances[d-1]; k-- {
		axis := mat.Col(nil, k, eigen.RawQ())
		if floats.Max(axis) < -floats.Min(axis) { // nor their signs
			floats.Scale(-1, axis)
		}
		axes = append(axes, axis)
	}
	return axes
}
