package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// bakery simulates daily sales, as the product of a level that wanders, the day of
// the week, an offer and noise. The last days have offers planned, and no sales yet.
func bakery() []byte {
	const (
		past, future = 210, 14
		offerGain    = 1.25
		drift, walk  = 0.001, 0.012 // of the log of the level, each day
		noise        = 0.05
	)
	weekday := [7]float64{0.75, 0.9, 0.85, 0.9, 0.95, 1.15, 1.5} // from Sunday
	random := rand.New(rand.NewPCG(1, 1))
	text := []byte("# Simulated by gpnb: loaves sold, and the offers that are planned\ndate,offer,loaves\n")
	level := 180.0
	for i := range past + future {
		day := time.Date(2024, time.January, 1+i, 0, 0, 0, 0, time.UTC)
		level *= math.Exp(drift + walk*random.NormFloat64())
		sold := level * weekday[day.Weekday()] * math.Exp(noise*random.NormFloat64())
		offer := "no"
		if random.IntN(7) == 0 {
			offer = "yes"
			sold *= offerGain
		}
		loaves := ""
		if i < past {
			loaves = fmt.Sprintf("%.0f", sold)
		}
		text = fmt.Appendf(text, "%s,%s,%s\n", day.Format(time.DateOnly), offer, loaves)
	}
	return text
}
