package figure

import (
	"strings"
	"testing"
)

func TestRegionsTakeTheLikeliestClass(t *testing.T) {
	ends := []float64{0, 1}
	img := decode(t, New(Regions(ends, ends, [][][]float64{{{1, 0}, {1, 0}}, {{0, 1}, {0, 1}}})))
	size := img.Bounds().Size()
	left, right := pixel(img, size.X/5, size.Y/3), pixel(img, size.X*9/10, size.Y/3)
	if left.B < left.R+30 || right.R < right.B+30 {
		t.Errorf("the left is %v, not blue, or the right %v, not vermilion", left, right)
	}
}

func TestCellsHaveTheFirstRowOnTop(t *testing.T) {
	img := decode(t, New(Cells([]string{"a", "b"}, []string{"c", "d"}, [][]float64{{0, 9}, {0, 0}})))
	if box, size := extentOf(img, rgb(palette[0])), img.Bounds().Size(); box.Empty() || box.Min.X < size.X*2/5 || box.Max.Y > size.Y*3/5 {
		t.Errorf("the largest cell covers %v of %v", box, size)
	}
}

func TestMistakesInClassLayers(t *testing.T) {
	one, ends := []string{"a"}, []float64{0, 1}
	for want, f := range map[string]*Figure{
		"at least 2 classes":  New(Regions(ends, ends, nil)),
		"z has 0 rows":        New(Regions(ends, ends, make([][][]float64, 2))),
		"values[0] has 2":     New(Cells(one, one, [][]float64{ends})),
		"0 by 0 cells":        New(Cells(nil, nil, nil)),
		"they need plain one": New(Cells(one, one, [][]float64{{1}})).XLog(),
	} {
		if _, err := f.PNG(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
