package shrink

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

func TestNoColourMovesFar(t *testing.T) {
	for name, c := range map[string]struct {
		at       func(x, y uint8) color.RGBA
		paletted bool
	}{
		"a gradient":   {func(x, y uint8) color.RGBA { return color.RGBA{x, y / 2, 40, 255} }, true},
		"many colours": {func(x, y uint8) color.RGBA { return color.RGBA{x, y, x * y, 255} }, false},
	} {
		full := image.NewRGBA(image.Rect(0, 0, 256, 256))
		for i := range 256 * 256 {
			full.SetRGBA(i%256, i/256, c.at(uint8(i), uint8(i/256)))
		}
		var file bytes.Buffer
		if err := png.Encode(&file, full); err != nil {
			t.Fatal(err)
		}
		small, err := PNG(file.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		got, err := png.Decode(bytes.NewReader(small))
		if err != nil {
			t.Fatal(err)
		}
		worst := 0
		for i := range 256 * 256 {
			worst = max(worst, distance(full.RGBAAt(i%256, i/256), color.RGBAModel.Convert(got.At(i%256, i/256)).(color.RGBA)))
		}
		_, paletted := got.(*image.Paletted)
		if worst > mostTint || paletted != c.paletted {
			t.Errorf("%s: a colour moved by %d, and paletted is %v", name, worst, paletted)
		}
	}
}
