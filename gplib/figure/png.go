package figure

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"slices"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

const dotsPerInch = 96 * density

func newBitmap(width, height float64) sheet {
	c := vgimg.NewWith(vgimg.UseWH(toLength(width), toLength(height)), vgimg.UseDPI(dotsPerInch))
	img := c.Image().(*image.RGBA)
	return sheet{
		pen:    &pen{canvas: bitmapCanvas{c}, height: height, bitmap: img},
		encode: func() ([]byte, error) { return encodePNG(img) },
	}
}

// bitmapCanvas shows a box for a missing character, which vgimg would drop silently.
type bitmapCanvas struct{ *vgimg.Canvas }

func (c bitmapCanvas) FillString(face font.Face, at vg.Point, s string) {
	c.Canvas.FillString(face, at, drawable(face, s))
}

// encodePNG favours speed, since a slider waits for it.
func encodePNG(img *image.RGBA) ([]byte, error) {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&file, img); err != nil {
		return nil, err
	}
	const headerEnd = 33 // the signature and the IHDR chunk
	return slices.Insert(file.Bytes(), headerEnd, resolutionChunk()...), nil
}

// resolutionChunk is the pHYs chunk, which image/png does not write. Without it,
// Word and LaTeX would place a saved figure at twice its size or more.
func resolutionChunk() []byte {
	const dotsPerMetre, unitIsMetre = dotsPerInch * 10_000 / 254, 1
	chunk := []byte("\x00\x00\x00\x09pHYs") // the data's length, and the type
	chunk = binary.BigEndian.AppendUint32(chunk, dotsPerMetre)
	chunk = binary.BigEndian.AppendUint32(chunk, dotsPerMetre)
	chunk = append(chunk, unitIsMetre)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}
