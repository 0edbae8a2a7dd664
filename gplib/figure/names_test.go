package figure_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/figure"
)

func TestNamesAndLateDigitsOnTheAxes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.svg")
	f := figure.New(figure.Points([]float64{0, 1}, []float64{2457780, 2457850})).XNames("a<b", "placebo")
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{">a&lt;b<", ">placebo<", ">2457800<"} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("the figure lacks %s", want)
		}
	}
}
