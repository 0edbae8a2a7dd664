package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// The flood plain, in metres: the land north of a river that lies within reach of it.
const (
	plainEast, plainNorth = 1800, 1000
	floodReach            = 420
)

type place struct{ east, north float64 }

func riverNorth(east float64) float64 { return 290 + 230*math.Sin(east/260) }

// fromRiver is the distance to the nearest point of the river.
func (p place) fromRiver() float64 {
	nearest := math.Inf(1)
	for east := p.east - floodReach; east <= p.east+floodReach; east += 2 {
		nearest = min(nearest, math.Hypot(east-p.east, riverNorth(east)-p.north))
	}
	return nearest
}

func (p place) onPlain() bool {
	return p.north > riverNorth(p.east) && p.fromRiver() < floodReach
}

// soil simulates lead that floods have left:
//
//	log lead = 6.2 − 0.09 √river + matern32(l=200, sf=0.45) + noise(sn=0.12)
func soil() []byte {
	const samples = 150
	random := rand.New(rand.NewPCG(1, 2))
	var places []place
	for len(places) < samples {
		p := place{float64(random.IntN(plainEast)), float64(random.IntN(plainNorth))}
		if p.onPlain() {
			places = append(places, p)
		}
	}
	patches := drawProcess(random, samples, func(i, j int) float64 {
		r := math.Sqrt(3) * math.Hypot(places[i].east-places[j].east, places[i].north-places[j].north) / 200
		return 0.45 * 0.45 * (1 + r) * math.Exp(-r)
	})
	text := []byte("# Simulated by gpnb: lead in mg/kg; places and distances from the river in m\neast,north,river,lead\n")
	for i, p := range places {
		river := math.Round(p.fromRiver())
		lead := math.Exp(6.2 - 0.09*math.Sqrt(river) + patches[i] + 0.12*random.NormFloat64())
		text = fmt.Appendf(text, "%.0f,%.0f,%.0f,%.0f\n", p.east, p.north, river, lead)
	}
	return text
}

func soilGrid() []byte {
	const step = 25
	text := []byte("# Simulated by gpnb: places and distances from the river in m\neast,north,river\n")
	for east := 0.0; east <= plainEast; east += step {
		for north := 0.0; north <= plainNorth; north += step {
			p := place{east, north}
			if p.onPlain() {
				text = fmt.Appendf(text, "%.0f,%.0f,%.0f\n", east, north, p.fromRiver())
			}
		}
	}
	return text
}
