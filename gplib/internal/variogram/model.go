package variogram

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Model is a covariance at some parameters, with the rows whose variogram it explains.
type Model struct {
	Cov    *cov.Covariance // without a mean's trend
	Theta  []float64
	X      cov.Points
	Errors []float64 // the known sd of each row; may be nil
}

// gamma returns the average of (var yᵢ + var yⱼ)/2 − k(xᵢ, xⱼ) over some pairs of rows, whose second points are z.
func (m Model) gamma(from, to []int, z cov.Points) float64 {
	w := linalg.NewWorker(1)
	first, second := m.Cov.Evaluator(w, m.X.Pick(from)), m.Cov.Evaluator(w, z)
	first.Set(m.Theta)
	second.Set(m.Theta)
	_, firstVariance := first.Variances()
	_, secondVariance := second.Variances()
	gamma := (dist.Mean(firstVariance)+dist.Mean(secondVariance))/2 - dist.Mean(first.Paired(z))
	if m.Errors != nil {
		gamma += dist.Mean(list.Map(slices.Concat(from, to), func(i int) float64 { return m.Errors[i] * m.Errors[i] }))
	}
	return gamma
}

// Expected returns what the model expects of each bin's own pairs.
func (m Model) Expected(v *Variogram) []float64 {
	return list.Map(v.Filled, func(b Bin) float64 { return m.gamma(b.from, b.to, m.X.Pick(b.to)) })
}

// Curve returns the model's variogram from distance 0 to the cutoff, averaged over the angles that a
// direction takes in. It returns nil if pairs differ in more than their distance and angle can say.
func (m Model) Curve(v *Variogram, direction int) (distances, gamma []float64) {
	const steps, pairs = 80, 90
	elsewhere := func(j int) bool { return !slices.Contains(v.Space.Columns, j) }
	if len(v.Space.Columns) > 2 || slices.ContainsFunc(m.Cov.Reads(m.Cov.Terms...), elsewhere) || slices.ContainsFunc(v.Space.Columns, m.Cov.Grouped) {
		return nil, nil
	}
	centre := 0.0
	if v.Directions != nil {
		centre = v.Directions[direction]
	}
	rows := list.Make(pairs, func(k int) int { return k * m.X.Len() / pairs })
	distances = list.Make(steps+1, func(k int) float64 { return v.Cutoff * math.Pow(float64(k)/steps, 1.5) })
	return distances, list.Map(distances, func(distance float64) float64 {
		z := m.X.Pick(rows)
		for k := range rows {
			v.Space.move(z, k, distance, centre+v.Tolerance()*(float64(2*k+1)/pairs-1))
		}
		return m.gamma(rows, rows, z)
	})
}
