// Package known has test functions whose minima are known, and which gonum lacks.
package known

import "math"

// Hartmann's functions on the unit cube.
var (
	Hartmann3 = hartmann(
		[][]float64{{3, 10, 30}, {0.1, 10, 35}, {3, 10, 30}, {0.1, 10, 35}},
		[][]float64{{3689, 1170, 2673}, {4699, 4387, 7470}, {1091, 8732, 5547}, {381, 5743, 8828}})
	Hartmann6 = hartmann(
		[][]float64{{10, 3, 17, 3.5, 1.7, 8}, {0.05, 10, 17, 0.1, 8, 14}, {3, 3.5, 1.7, 10, 17, 8}, {17, 8, 0.05, 10, 0.1, 14}},
		[][]float64{{1312, 1696, 5569, 124, 8283, 5886}, {2329, 4135, 8307, 3736, 1004, 9991}, {2348, 1451, 3522, 2883, 3047, 6650}, {4047, 8828, 8732, 5743, 1091, 381}})
)

// Their minima.
const Hartmann3Least, Hartmann6Least = -3.8627798, -3.32236801

func hartmann(sharpness, centres [][]float64) func([]float64) float64 {
	return func(x []float64) (y float64) {
		for i, depth := range []float64{1, 1.2, 3, 3.2} {
			r2 := 0.0
			for j, v := range x {
				gap := v - centres[i][j]/1e4
				r2 += sharpness[i][j] * gap * gap
			}
			y -= depth * math.Exp(-r2)
		}
		return y
	}
}
