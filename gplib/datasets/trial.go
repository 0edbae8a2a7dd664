package datasets

import (
	"fmt"
	"math/rand/v2"
)

// trial simulates blood pressure at fortnightly visits. Each patient has a line of
// their own, which the drug tilts, and may drop out at random after any visit.
func trial() []byte {
	const (
		patients       = 24
		level, levelSD = 152, 8
		slope, slopeSD = -0.2, 0.4 // a week
		drugSlope      = -0.8
		noise, dropOut = 3, 0.03
	)
	random := rand.New(rand.NewPCG(1, 3))
	text := []byte("# Simulated by gpnb: systolic blood pressure in mmHg\npatient,arm,week,pressure\n")
	for patient := 1; patient <= patients; patient++ {
		start := level + levelSD*random.NormFloat64()
		change := slope + slopeSD*random.NormFloat64()
		arm := "control"
		if patient > patients/2 {
			arm = "drug"
			change += drugSlope
		}
		for week := 0.0; week <= 12; week += 2 {
			text = fmt.Appendf(text, "P%02d,%s,%.0f,%.0f\n", patient, arm, week, start+change*week+noise*random.NormFloat64())
			if random.Float64() < dropOut {
				break
			}
		}
	}
	return text
}
