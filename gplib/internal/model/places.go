package model

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Places returns the pairs of inputs that are longitude and latitude: those that
// a term reads as a sphere, and then any that plainly are.
func (p *Problem) Places() []geo.Pair {
	numbers := make([][]float64, len(p.Rows.X))
	for _, j := range p.NumericColumns() {
		numbers[j] = p.Rows.X[j]
	}
	pairs := p.Cov.Spheres()
	for _, pair := range geo.Find(p.Inputs(), numbers) {
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// A Plane is the two inputs over which a map is drawn.
type Plane struct {
	X, Y  int
	Globe bool // they are longitude and latitude
	Even  bool // a distance is the same along both
	Plain bool // they are plainly places, so that a map is the model's own picture
}

// Columns returns the two.
func (p Plane) Columns() []int { return []int{p.X, p.Y} }

// Plane returns the inputs that are likeliest to be places: longitude and latitude, columns that
// are named as coordinates, or else the two that a term of distance reads.
func (p *Problem) Plane() (_ Plane, ok bool) {
	if pairs := p.Places(); pairs != nil {
		return Plane{X: pairs[0].Lon, Y: pairs[0].Lat, Globe: true, Even: true, Plain: true}, true
	}
	measured := func(j int) bool { return j < len(p.Rows.X) && !p.Discrete(j) && !p.Cov.Columns[j].Time }
	if x, y, named := geo.FindFlat(p.Inputs()); named && measured(x) && measured(y) {
		return Plane{X: x, Y: y, Even: true, Plain: true}, true
	}
	for _, q := range p.Cov.Params {
		read := q.Term.Columns
		if q.Role == param.Length && len(read) == 2 && measured(read[0]) && measured(read[1]) {
			return Plane{X: read[0], Y: read[1], Even: len(q.Columns()) == 2, Plain: q.Term.Turned()}, true
		}
	}
	return Plane{}, false
}
