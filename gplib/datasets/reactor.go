package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// react returns the results of a batch, without noise. The stock turns into the
// product, and that into waste, which heat speeds more. Yield and purity are in %.
func react(heat, minutes float64, solvent string) (yield, cost, purity float64) {
	made := 0.025 * math.Exp((heat-100)/35) // rates, a minute
	spoilt := 0.0015 * math.Exp((heat-100)/22)
	cost = 20 + minutes*(heat-20)/150
	if solvent == "ethanol" {
		made *= 1.8
		cost += 12
	}
	stock := math.Exp(-made * minutes)
	product := made / (made - spoilt) * (math.Exp(-spoilt*minutes) - stock)
	return 100 * product, cost, 100 * product / (1 - stock)
}

// reactor simulates a laboratory's sheet, on a Latin hypercube. One run has failed,
// and the last has no results yet.
func reactor() []byte {
	const runs, failed = 20, 7
	random := rand.New(rand.NewPCG(1, 5))
	heats, times := random.Perm(runs), random.Perm(runs)
	text := []byte("# Simulated by gpnb: heat in degrees C; yield and purity in %; cost in euros\nrun,heat,minutes,solvent,yield,cost,purity,status\n")
	for i := range runs {
		run := i + 1
		heat, minutes := float64(62+4*heats[i]), float64(12+4*times[i])
		solvent := []string{"water", "ethanol"}[i%2]
		text = fmt.Appendf(text, "%d,%.0f,%.0f,%s,", run, heat, minutes, solvent)
		switch run {
		case failed:
			text = append(text, ",,,failed\n"...)
		case runs:
			text = append(text, ",,,\n"...)
		default:
			yield, cost, purity := react(heat, minutes, solvent)
			yield += 0.5 * random.NormFloat64()
			purity += 0.1 * random.NormFloat64()
			text = fmt.Appendf(text, "%.1f,%.1f,%.1f,\n", yield, cost, purity)
		}
	}
	return text
}
