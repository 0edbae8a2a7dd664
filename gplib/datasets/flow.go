package datasets

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gpnb/gpnb/gplib/table"
)

const (
	maxFlowRows = 10_000_000
	flowNoise   = 0.02 // the standard deviation of a reading, in pipe diameters
)

// A beam crosses the pipe, a circle of radius 1, at some distance from its centre.
type beam struct {
	vertical bool
	offset   float64
}

var beams = []beam{{true, -0.55}, {true, 0.05}, {true, 0.7}, {false, -0.55}, {false, 0.05}, {false, 0.7}}

// Each pattern gives the length of a beam that lies in the heaviest fluids, which
// fill the given share of the pipe.
var patterns = []struct {
	name string
	path func(b beam, share float64) float64
}{
	{"mixed", func(b beam, share float64) float64 { return share * chord(1, b.offset) }},
	{"annular", func(b beam, share float64) float64 { return chord(1, b.offset) - chord(math.Sqrt(1-share), b.offset) }},
	{"stratified", func(b beam, share float64) float64 {
		length, level := chord(1, b.offset), fillLevel(share)
		if b.vertical {
			return max(0, min(length, level+length/2))
		}
		if b.offset < level {
			return length
		}
		return 0
	}},
}

// chord is the length of a beam inside a circle about the pipe's centre.
func chord(radius, offset float64) float64 {
	return 2 * math.Sqrt(max(0, radius*radius-offset*offset))
}

// fillLevel returns the height above the centre below which that share of the pipe lies.
func fillLevel(share float64) float64 {
	lo, hi := -1.0, 1.0
	for range 40 {
		if h := (lo + hi) / 2; 0.5+(math.Asin(h)+h*math.Sqrt(1-h*h))/math.Pi < share {
			lo = h
		} else {
			hi = h
		}
	}
	return lo
}

// SimulateFlow simulates a pipe that carries oil, water and gas, after Bishop and
// James (1993). It is not their data.
//
// Each row has random shares of the three, in one of three patterns: evenly mixed,
// in rings with the water outermost, or in layers with the water lowest. Three
// vertical and three horizontal gamma beams cross the pipe, and each reads how far
// it runs through oil and through water, in diameters and with noise. So the twelve
// readings depend on only two numbers and the pattern.
func SimulateFlow(rows, seed int) (*table.Table, error) {
	if rows < 1 || rows > maxFlowRows {
		return nil, fmt.Errorf("cannot simulate %d rows; give from 1 to %d", rows, maxFlowRows)
	}
	random := rand.New(rand.NewPCG(uint64(seed), 1993))
	read := func(length float64) float64 { return math.Round(1e4*(length/2+flowNoise*random.NormFloat64())) / 1e4 }
	oil, water, names := make([][]float64, len(beams)), make([][]float64, len(beams)), make([]string, rows)
	for i := range names {
		pattern := patterns[random.IntN(len(patterns))]
		w, o, g := random.Float64(), random.Float64(), random.Float64()
		for j, b := range beams {
			inWater, inLiquid := pattern.path(b, w/(w+o+g)), pattern.path(b, (w+o)/(w+o+g))
			oil[j], water[j] = append(oil[j], read(inLiquid-inWater)), append(water[j], read(inWater))
		}
		names[i] = pattern.name
	}
	var columns []*table.Column
	for j := range beams {
		columns = append(columns, table.Numbers(fmt.Sprint("oil", j+1), oil[j]), table.Numbers(fmt.Sprint("water", j+1), water[j]))
	}
	return table.New(append(columns, table.Texts("pattern", names))...)
}

func flow() []byte {
	var text bytes.Buffer
	t, _ := SimulateFlow(1000, 1) // the count is valid
	_ = t.WriteCSV(&text)         // a buffer takes any write
	return text.Bytes()
}
