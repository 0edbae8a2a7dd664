package notebook

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/figure"
)

// A sketch is a small plot, with the ways in which a test changes it.
type sketch struct {
	lift, widen, movePoint float64
	color, width           int
	label                  string
}

func (s sketch) draw(t *testing.T) string {
	t.Helper()
	var x, y, lower, upper []float64
	for i := range 40 {
		v := math.Sin(float64(i) / 6)
		x, y, lower, upper = append(x, float64(i)), append(y, v+s.lift), append(lower, v-0.4), append(upper, v+0.4+s.widen)
	}
	file, err := figure.New(figure.Band(x, lower, upper), figure.Line(x, y).Color(s.color), figure.Points([]float64{20}, []float64{1 + s.movePoint})).
		YRange(-2, 2).XLabel("l = 0.9"+s.label).Resize(200+s.width, 180).PNG()
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(file)
}

func TestPicturesDifferOnlyBeyondRounding(t *testing.T) {
	stored := sketch{label: "3"}.draw(t)
	for s, want := range map[sketch]string{
		{label: "3", lift: 0.004, widen: 0.004}: "", // a quarter of a pixel
		{label: "3", lift: 0.04}:                "pixels differ",
		{label: "3", widen: 0.04}:               "pixels differ",
		{label: "3", movePoint: 0.04}:           "pixels differ",
		{label: "3", color: 5}:                  "pixels differ",
		{label: "8"}:                            "pixels differ",
		{label: "3", width: 1}:                  "it had 400×360 pixels and has 402×360",
	} {
		fresh := s.draw(t)
		got, comparison := comparePictures(stored, fresh)
		if fresh == stored || !strings.Contains(got, want) || (got == "") != (want == "") || (got == "") != (comparison == nil) {
			t.Errorf("%+v: got %q, want %q", s, got, want)
		}
	}
	if got, _ := comparePictures(stored[:400], stored); !strings.Contains(got, "the stored one cannot be read") {
		t.Errorf("got %q for a damaged picture", got)
	}
}

func TestAColourIsHeldToThePrecisionItWasStoredIn(t *testing.T) {
	square := image.Rect(0, 0, 4, 4)
	filled := func(picture draw.Image, grey uint8) string {
		draw.Draw(picture, square, image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		return base64.StdEncoding.EncodeToString(file.Bytes())
	}
	exact := filled(image.NewRGBA(square), 100)
	paletted := filled(image.NewPaletted(square, color.Palette{color.Gray{Y: 100}}), 100)
	for _, c := range []struct {
		stored string
		now    uint8
		same   bool
	}{{exact, 104, true}, {exact, 105, false}, {paletted, 116, true}, {paletted, 117, false}} {
		if what, _ := comparePictures(c.stored, filled(image.NewRGBA(square), c.now)); (what == "") != c.same {
			t.Errorf("from 100 to %d: got %q", c.now, what)
		}
	}
}

func TestAFigureIsStoredAsItWasDrawn(t *testing.T) {
	drawn := sketch{}.draw(t)
	n, _ := run(t, "a.go", "png p", Options{})
	n.Cells[0].Outputs[0].Data["image/png"] = []byte(`"` + drawn + `"`)
	path := filepath.Join(t.TempDir(), "a.ipynb")
	if err := n.Save(path); err != nil {
		t.Fatal(err)
	}
	if saved, _ := os.ReadFile(path); !bytes.Contains(saved, []byte(drawn)) {
		t.Error("the picture has changed")
	}
}
