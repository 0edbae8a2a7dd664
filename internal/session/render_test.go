package session

import (
	"bytes"
	"encoding/json"
	"image/png"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestFormsOfAValue(t *testing.T) {
	n := open(t)
	mustRun(t, n, `import ("image"; "gonum.org/v1/plot"; "gonum.org/v1/plot/plotter")
type note string
func (n note) HTML() string { return "<b>" + string(n) + "</b>" }
func (n note) Markdown() string { return "*" + string(n) + "*" }
type curve []float64
func (c curve) Len() int { return len(c) }
func (c curve) XY(i int) (x, y float64) { return float64(i), c[i] }`)
	for code, want := range map[string]string{
		"1.5":                                   "text/plain",
		`note("a")`:                             "text/html text/markdown text/plain",
		"(*note)(nil)":                          "text/plain",
		"mat.NewDense(1, 2, nil).T()":           "text/html text/plain",
		"*mat.NewVecDense(2, nil)":              "text/html text/plain",
		"image.NewGray(image.Rect(0, 0, 2, 2))": "image/png text/plain",
		"image.Rect(0, 0, 2, 2)":                "text/plain",
		"image.Black":                           "text/plain",
		"p := plot.New(); p.Add(plotter.NewLine(curve{1, 4, 2})); p": "image/png text/plain",
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(mustRun(t, n, code).Result.Data)), " "); got != want {
			t.Errorf("%s shows as %s, want %s", code, got, want)
		}
	}
}

func TestFailureToDrawIsAnError(t *testing.T) {
	o := open(t).Run(t.Context(), "type bad int\nfunc (bad) PNG() ([]byte, error) { return nil, errors.New(\"no ink\") }\nbad(0)")
	if o.Err == nil || o.Err.Error() != "In[1]:3: cannot draw the picture: no ink" {
		t.Errorf("got %v", o.Err)
	}
}

func TestHugeResultsAreCut(t *testing.T) {
	n := open(t)
	for code, want := range map[string]string{
		"make([]int, 1e6)":                    " 0 …] (1000000 elements in all)",
		`strings.Repeat("é", 1e6)`:            "é … (2000000 bytes in all)",
		"[][]float64{make([]float64, 50000)}": " … (100003 bytes in all)",
	} {
		if got := mustRun(t, n, code).Text(); !strings.HasSuffix(got, want) || len(got) > maxText+99 {
			t.Errorf("%s gives %d bytes, ending %q", code, len(got), got[len(got)-40:])
		}
	}
}

func TestDisplaysUpdateAndClear(t *testing.T) {
	o := mustRun(t, open(t), `showAs("loss", 3); showAs("step", 1); showAs("loss", 2); clearOutput(); showAs("loss", 1)`)
	want := []string{"display 3", "display 1", "update 2", "clear ", "display 1"}
	if got := timeline(o); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if id := o.Events[0].Display.ID; id == "" || id != o.Events[2].Display.ID || id == o.Events[1].Display.ID {
		t.Error("an update does not name its display")
	}
}

func TestPlotsOfModels(t *testing.T) {
	o := mustRun(t, open(t), `type series []float64
x := series{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
var y []float64
for _, v := range x { y = append(y, math.Sin(v)) }
for _, k := range []string{"se+noise", "matern32+noise"} { fmt.Println(k); show(gp.Fit(k, x, y).Plot()) }`)
	var kinds []string
	for _, e := range o.Events {
		if kinds = append(kinds, e.Kind); e.Kind != "display" {
			continue
		}
		picture, err := png.DecodeConfig(bytes.NewReader(e.Display.Data["image/png"]))
		var shown struct{ Width, Height int }
		if err != nil || json.Unmarshal(e.Display.Metadata["image/png"], &shown) != nil || picture.Width != 2*shown.Width || picture.Height != 2*shown.Height {
			t.Errorf("a picture of %d×%d is shown at %v: %v", picture.Width, picture.Height, shown, err)
		}
	}
	if want := []string{"stdout", "display", "stdout", "display"}; !reflect.DeepEqual(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}
