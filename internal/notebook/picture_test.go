package notebook

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math"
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

func TestAFigureIsStoredSmallerAndLooksTheSame(t *testing.T) {
	rainbow := image.NewRGBA(image.Rect(0, 0, 32, 32))
	for i := range 32 * 32 {
		rainbow.Set(i%32, i/32, color.RGBA{uint8(i % 10 * 25), uint8(i / 10 % 10 * 25), uint8(i / 100 * 25), 255})
	}
	var loose bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&loose, rainbow); err != nil {
		t.Fatal(err)
	}
	for encoded, allowed := range map[string]int{sketch{}.draw(t): paletteError, base64.StdEncoding.EncodeToString(loose.Bytes()): 0} {
		file, _ := base64.StdEncoding.DecodeString(encoded)
		small := shrink(file)
		before, _ := decodePicture(encoded)
		after, err := decodePicture(base64.StdEncoding.EncodeToString(small))
		if err != nil || len(small) > len(file)/2 || !bytes.Equal(small, shrink(file)) {
			t.Fatalf("%d bytes became %d: %v", len(file), len(small), err)
		}
		for i, level := range before.Pix {
			if apart(level, after.Pix[i]) > allowed {
				t.Fatalf("%d became %d", level, after.Pix[i])
			}
		}
	}
}
