package model

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/geo"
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
