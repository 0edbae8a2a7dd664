package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"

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

// encodePNG writes an opaque image. image/png tries five filters on every row, which
// takes longer than drawing the figure, and cannot record the resolution. The Up
// filter alone suits plots, most of whose pixels equal the one above.
func encodePNG(img *image.RGBA) ([]byte, error) {
	const filterUp, bitDepth, trueColor, perMetre = 2, 8, 2, 1
	width, height := img.Rect.Dx(), img.Rect.Dy()

	var pixels bytes.Buffer
	z, err := zlib.NewWriterLevel(&pixels, 2)
	if err != nil {
		return nil, err
	}
	filtered := make([]byte, 1+3*width)
	filtered[0] = filterUp
	above := make([]byte, 4*width)
	for y := range height {
		row := img.Pix[y*img.Stride:][:4*width]
		for x := range width {
			out, a, b := filtered[1+3*x:4+3*x], row[4*x:4*x+3], above[4*x:4*x+3]
			out[0], out[1], out[2] = a[0]-b[0], a[1]-b[1], a[2]-b[2]
		}
		if _, err := z.Write(filtered); err != nil {
			return nil, err
		}
		above = row
	}
	if err := z.Close(); err != nil {
		return nil, err
	}

	pair := func(a, b int, rest ...byte) []byte {
		return append(binary.BigEndian.AppendUint64(nil, uint64(a)<<32|uint64(b)), rest...)
	}
	const dotsPerMetre = dotsPerInch * 10_000 / 254
	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", pair(width, height, bitDepth, trueColor, 0, 0, 0))
	file = appendChunk(file, "pHYs", pair(dotsPerMetre, dotsPerMetre, perMetre))
	file = appendChunk(file, "IDAT", pixels.Bytes())
	return appendChunk(file, "IEND", nil), nil
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
