package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
)

// paletteError is the most that a palette may change a channel, of 255. Only
// rare blends at edges come near it, and it leaves [tint] room for rounding.
const paletteError = 12

// shrinkFigures stores figures in 256 colours, which takes about a third of
// the space. A figure states its size; an image does not, and is left exact.
func (n *Notebook) shrinkFigures() {
	for _, c := range n.Cells {
		for _, o := range c.Outputs {
			var file []byte
			if o.Metadata["image/png"] != nil && json.Unmarshal(o.Data["image/png"], &file) == nil {
				o.Data["image/png"], _ = json.Marshal(shrink(file)) // bytes always encode
			}
		}
	}
}

// shrink returns a PNG file in the fewest bytes that leave it looking the same.
func shrink(file []byte) []byte {
	picture, err := png.Decode(bytes.NewReader(file))
	opaque, ok := picture.(*image.RGBA) // as files with no alpha and no palette decode
	if err != nil || !ok {
		return file
	}
	if paletted := withPalette(opaque); paletted != nil {
		picture = paletted
	}
	var smaller bytes.Buffer
	if (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&smaller, picture) != nil || smaller.Len() >= len(file) {
		return file
	}
	return smaller.Bytes()
}

// A shade is one colour of a picture, and its nearest in the palette so far.
type shade struct {
	color.RGBA
	pixels         int
	nearest, error int
}

// urgency puts first the shades that are too far off, and then those whose
// error shows most. Flat areas thereby keep their colour exactly.
func (s *shade) urgency() float64 {
	u := float64(s.error*s.error) * math.Sqrt(float64(s.pixels))
	if s.error > paletteError {
		u *= 1e9
	}
	return u
}

// withPalette returns nil if 256 colours cannot come within paletteError.
func withPalette(picture *image.RGBA) *image.Paletted {
	shades, pixels := listShades(picture)
	var palette color.Palette
	for len(palette) < 256 {
		next := slices.MaxFunc(shades, func(a, b *shade) int { return cmp.Compare(a.urgency(), b.urgency()) })
		if next.error == 0 {
			break
		}
		for _, s := range shades {
			if e := max(apart(s.R, next.R), apart(s.G, next.G), apart(s.B, next.B)); e < s.error {
				s.nearest, s.error = len(palette), e
			}
		}
		palette = append(palette, next.RGBA)
	}
	if slices.ContainsFunc(shades, func(s *shade) bool { return s.error > paletteError }) {
		return nil
	}
	paletted := image.NewPaletted(picture.Rect, palette)
	for i, s := range pixels {
		paletted.Pix[i] = uint8(s.nearest)
	}
	return paletted
}

// listShades returns the shades in the order of their first pixels, and each pixel's.
func listShades(picture *image.RGBA) (shades, pixels []*shade) {
	seen := map[color.RGBA]*shade{}
	pixels = make([]*shade, 0, len(picture.Pix)/4)
	var s *shade
	for p := range slices.Chunk(picture.Pix, 4) {
		if c := (color.RGBA{p[0], p[1], p[2], p[3]}); s == nil || s.RGBA != c {
			if s = seen[c]; s == nil {
				s = &shade{RGBA: c, error: 256}
				seen[c], shades = s, append(shades, s)
			}
		}
		s.pixels++
		pixels = append(pixels, s)
	}
	return shades, pixels
}

func apart(a, b uint8) int { return int(max(a, b) - min(a, b)) }
