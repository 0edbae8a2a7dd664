package figure

import (
	"slices"
	"testing"
)

func TestAnAspectShrinksThePanel(t *testing.T) {
	for aspect, want := range map[float64][2]float64{0: {400, 300}, 1: {400, 200}, 3: {200, 300}} {
		pn, err := newPanel(New().XRange(0, 20).YRange(5, 15).Aspect(aspect))
		if err != nil {
			t.Fatal(err)
		}
		if width, height := pn.fitted(400, 300); [2]float64{width, height} != want {
			t.Errorf("at %v, the area is %v by %v, want %v", aspect, width, height, want)
		}
	}
}

func TestLongitudeIsLabelledAcrossTheDateLine(t *testing.T) {
	var labels []string
	for _, tick := range (ruler{scale{kind: longitudeAxis, lo: 168, hi: 192}, 200, true}).rule().ticks {
		labels = append(labels, tick.label)
	}
	if want := []string{"170°E", "180°", "170°W"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}
