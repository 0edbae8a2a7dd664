// Package shrink makes the pictures of the course and the manual about a third of
// their size. The kernel encodes for speed; this keeps 256 colours, and compresses hard.
package shrink

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
)

// mostTint is how far a colour may move, of 255 in any channel. It is less than
// what gpnb run --check allows a picture in 256 colours.
const mostTint = 12

// PNG returns a smaller file of the same picture. One that 256 colours cannot serve keeps all its own.
func PNG(file []byte) ([]byte, error) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if opaque, ok := picture.(*image.RGBA); ok {
		picture = inFewColours(opaque)
	}
	var small bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	err = encoder.Encode(&small, picture)
	return small.Bytes(), err
}

// A use is one of a picture's colours, and the nearest to it in the palette.
type use struct {
	colour color.RGBA
	pixels int
	index  uint8
	tint   int
}

func inFewColours(full *image.RGBA) image.Image {
	uses := usesIn(full)
	palette := choosePalette(uses)
	index := map[color.RGBA]uint8{}
	for _, u := range uses {
		if u.tint > mostTint {
			return full
		}
		index[u.colour] = u.index
	}
	few := image.NewPaletted(full.Rect, palette)
	for y := range full.Rect.Dy() {
		for x := range full.Rect.Dx() {
			few.SetColorIndex(x, y, index[full.RGBAAt(x, y)])
		}
	}
	return few
}

// usesIn lists a picture's colours, the commonest first.
func usesIn(full *image.RGBA) []use {
	pixels := map[color.RGBA]int{}
	for y := range full.Rect.Dy() {
		for x := range full.Rect.Dx() {
			pixels[full.RGBAAt(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(pixels), func(a, b color.RGBA) int {
		return cmp.Or(pixels[b]-pixels[a], cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	})
	uses := make([]use, len(colours))
	for i, c := range colours {
		uses[i] = use{colour: c, pixels: pixels[c], tint: 255}
	}
	return uses
}

// choosePalette first brings every colour within mostTint, which the usual quantisers do
// not promise. The entries that are left go where they remove the most squared error.
func choosePalette(uses []use) (palette color.Palette) {
	for len(palette) < 256 {
		next := slices.MaxFunc(uses, func(a, b use) int { return a.pixels*a.tint*a.tint - b.pixels*b.tint*b.tint })
		if far := slices.IndexFunc(uses, func(u use) bool { return u.tint > mostTint }); far >= 0 {
			next = uses[far]
		}
		if next.tint == 0 {
			break
		}
		for i := range uses {
			if tint := distance(uses[i].colour, next.colour); tint < uses[i].tint {
				uses[i].index, uses[i].tint = uint8(len(palette)), tint
			}
		}
		palette = append(palette, next.colour)
	}
	return palette
}

func distance(a, b color.RGBA) int {
	gap := func(u, v uint8) int { return int(max(u, v) - min(u, v)) }
	return max(gap(a.R, b.R), gap(a.G, b.G), gap(a.B, b.B))
}
