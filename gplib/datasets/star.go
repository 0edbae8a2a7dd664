package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// star simulates radial velocities in m/s: a planet on a circular orbit, spots that
// turn with the star and fade, and each instrument's zero, jitter and error bars.
func star() []byte {
	const (
		rows, nights      = 90, 130
		period, K, tc     = 4.35, 5, 2
		rotation, spotsSD = 19, 6
		life, l           = 45, 0.9 // the lengths of se*periodic
	)
	instruments := []struct {
		name                string
		zero, jitter, error float64
	}{{"north", 0, 1, 1}, {"south", 12, 2, 1.5}}

	random := rand.New(rand.NewPCG(1, 4))
	times := make([]float64, rows)
	for i, night := range random.Perm(nights)[:rows] {
		times[i] = float64(night) + float64(random.IntN(300))/1000
	}
	slices.Sort(times)
	spots := drawProcess(random, rows, func(i, j int) float64 {
		lag := times[i] - times[j]
		turn := math.Sin(math.Pi * lag / rotation)
		return spotsSD * spotsSD * math.Exp(-lag*lag/(2*life*life)-2*turn*turn/(l*l))
	})
	text := []byte("# Simulated by gpnb: time in days; velocity and its error in m/s\ntime,velocity,error,instrument\n")
	for i, t := range times {
		by := instruments[random.IntN(len(instruments))]
		bar := math.Round(100*by.error*(0.8+0.5*random.Float64())) / 100
		planet := -K * math.Sin(2*math.Pi*(t-tc)/period)
		velocity := by.zero + planet + spots[i] + math.Hypot(bar, by.jitter)*random.NormFloat64()
		text = fmt.Appendf(text, "%.3f,%.2f,%.2f,%s\n", t, velocity, bar, by.name)
	}
	return text
}
