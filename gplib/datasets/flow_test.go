package datasets

import (
	"fmt"
	"log"
	"math"
	"testing"
)

// Beams side by side sweep out the area that the fluid fills.
func TestPathsAddUpToTheShare(t *testing.T) {
	const count = 2000
	for _, pattern := range patterns {
		for _, vertical := range []bool{true, false} {
			for _, share := range []float64{0, 0.15, 0.5, 0.9, 1} {
				area := 0.0
				for i := range count {
					area += pattern.path(beam{vertical, (2*float64(i)+1)/count - 1}, share) * 2 / count
				}
				if math.Abs(area/math.Pi-share) > 1e-3 {
					t.Errorf("%s, vertical %v: the beams find %.4f of the pipe, not %g", pattern.name, vertical, area/math.Pi, share)
				}
			}
		}
	}
}

func TestFlowRefusesNoRows(t *testing.T) {
	if _, err := SimulateFlow(0, 1); err == nil {
		t.Error("there is no error")
	}
}

func ExampleSimulateFlow() {
	flow, err := SimulateFlow(3, 1)
	if err != nil {
		log.Fatal(err)
	}
	firstBeam, _ := flow.Select("oil1", "water1", "pattern")
	fmt.Println(firstBeam)
	// Output:
	//   oil1  water1  pattern
	// 0.4154  0.4001  stratified
	// 0.1053  0.0553  annular
	// 0.3295  0.2080  mixed
}
