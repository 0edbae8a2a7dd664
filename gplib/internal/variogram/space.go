package variogram

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/geo"
)

// A Space is the columns in which distance is measured.
type Space struct {
	Columns []int
	Globe   bool // they are longitude and latitude, and distances are km along the ground
}

// places returns the points in Cartesian coordinates.
func (s Space) places(x cov.Points) cov.Points {
	if !s.Globe {
		return cov.Pick(x, s.Columns)
	}
	n := x.Len()
	p := cov.Points{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i := range n {
		p[0][i], p[1][i], p[2][i] = geo.Cartesian(x[s.Columns[0]][i], x[s.Columns[1]][i])
	}
	return p
}

// along returns the distance between places that a straight line of some length joins.
func (s Space) along(straight float64) float64 {
	if s.Globe {
		return geo.Arc(straight)
	}
	return straight
}

// angle returns the direction from place i to place j, in degrees. On the globe it is taken half way.
func (s Space) angle(p cov.Points, i, j int) float64 {
	east, north := p[0][j]-p[0][i], p[1][j]-p[1][i]
	if s.Globe {
		x, y, z := p[0][j]+p[0][i], p[1][j]+p[1][i], p[2][j]+p[2][i]
		east, north = x*north-y*east, (p[2][j]-p[2][i])*math.Sqrt(x*x+y*y+z*z)
	}
	return geo.Degrees(math.Atan2(north, east))
}

// move takes point i of x some distance in a direction. The space has one column or two.
func (s Space) move(x cov.Points, i int, distance, angle float64) {
	first := &x[s.Columns[0]][i]
	if len(s.Columns) == 1 {
		*first += distance
		return
	}
	second := &x[s.Columns[1]][i]
	if s.Globe {
		*first, *second = geo.Travel(*first, *second, distance, angle)
		return
	}
	sin, cos := math.Sincos(geo.Radians(angle))
	*first += distance * cos
	*second += distance * sin
}
