// Package sampler is a loop such as a user writes by hand. It is timed compiled, and as a cell.
package sampler

import (
	"math"
	"math/rand/v2"
)

// Metropolis walks over the mean and log sd of 20 normal data, and returns the average of the mean.
func Metropolis(steps int) float64 {
	data := make([]float64, 20)
	for i := range data {
		data[i] = 3 + math.Sin(float64(i))
	}
	logDensity := func(mean, logSD float64) float64 {
		squares := 0.0
		for _, y := range data {
			squares += (y - mean) * (y - mean)
		}
		return -float64(len(data))*logSD - 0.5*squares*math.Exp(-2*logSD)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	mean, logSD, sum := 3.0, 0.0, 0.0
	current := logDensity(mean, logSD)
	for range steps {
		newMean := mean + 0.3*rng.NormFloat64()
		newLogSD := logSD + 0.3*rng.NormFloat64()
		proposed := logDensity(newMean, newLogSD)
		if rng.Float64() < math.Exp(proposed-current) {
			mean, logSD, current = newMean, newLogSD, proposed
		}
		sum += mean
	}
	return sum / float64(steps)
}
