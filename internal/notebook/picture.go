package notebook

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"
)

// Rounding can tint a pixel, or move an edge into the next one. So a pixel has
// changed only if no blend of its neighbours in the other picture comes close.
const (
	exactTint   = 4  // of 255, in any channel
	paletteTint = 16 // for a picture that was stored in 256 colours
	strayPixels = 2
	mostPixels  = 1 << 27
)

// comparePictures says how two PNG files in base64 differ beyond rounding, or
// "". If both can be read, it also draws them and their difference.
func comparePictures(stored, fresh string) (what string, comparison []byte) {
	if stored == fresh {
		return "", nil
	}
	old, err := decodePicture(stored)
	if err != nil {
		return "the stored one cannot be read: " + err.Error(), nil
	}
	now, err := decodePicture(fresh)
	if err != nil {
		return "the new one cannot be read: " + err.Error(), nil
	}
	if old.Rect != now.Rect {
		a, b := old.Rect.Max, now.Rect.Max
		return fmt.Sprintf("it had %d×%d pixels and has %d×%d", a.X, a.Y, b.X, b.Y), stack(old, now)
	}
	tint := tintFor(stored)
	var changed []image.Point
	var box image.Rectangle
	for y := range old.Rect.Dy() {
		for x := range old.Rect.Dx() {
			if old.RGBAAt(x, y) != now.RGBAAt(x, y) && (standsOut(old, now, x, y, tint) || standsOut(now, old, x, y, tint)) {
				changed, box = append(changed, image.Pt(x, y)), box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if len(changed) <= strayPixels {
		return "", nil
	}
	size := old.Rect.Max
	what = fmt.Sprintf("%d pixels differ, %d%% to %d%% of the way across and %d%% to %d%% down", len(changed),
		100*box.Min.X/size.X, 100*box.Max.X/size.X, 100*box.Min.Y/size.Y, 100*box.Max.Y/size.Y)
	return what, stack(old, now, highlighted(now, changed))
}

// tintFor returns how far a colour may be from that in a stored picture.
func tintFor(stored string) int {
	config, _ := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(stored)))
	if _, ok := config.ColorModel.(color.Palette); ok {
		return paletteTint
	}
	return exactTint
}

// decodePicture returns a picture as it looks on a white page.
func decodePicture(encoded string) (*image.RGBA, error) {
	file, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	if c, err := png.DecodeConfig(bytes.NewReader(file)); err == nil && c.Width > mostPixels/c.Height {
		return nil, fmt.Errorf("%d×%d pixels are too many", c.Width, c.Height)
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	page := whitePage(decoded.Bounds())
	draw.Draw(page, page.Rect, decoded, image.Point{}, draw.Over)
	return page, nil
}

func whitePage(bounds image.Rectangle) *image.RGBA {
	page := image.NewRGBA(bounds)
	draw.Draw(page, bounds, image.White, image.Point{}, draw.Src)
	return page
}

// standsOut reports whether a's pixel is outside the range of the nine around it in b.
func standsOut(a, b *image.RGBA, x, y, tint int) bool {
	around := image.Rect(x-1, y-1, x+2, y+2).Intersect(b.Rect)
	for channel := range 3 {
		low, high := 255, 0
		for v := around.Min.Y; v < around.Max.Y; v++ {
			for u := around.Min.X; u < around.Max.X; u++ {
				level := int(b.Pix[b.PixOffset(u, v)+channel])
				low, high = min(low, level), max(high, level)
			}
		}
		if level := int(a.Pix[a.PixOffset(x, y)+channel]); level < low-tint || level > high+tint {
			return true
		}
	}
	return false
}

// highlighted returns a faded copy of a picture with some pixels in red.
func highlighted(picture *image.RGBA, pixels []image.Point) *image.RGBA {
	marked := whitePage(picture.Rect)
	draw.DrawMask(marked, marked.Rect, picture, image.Point{}, image.NewUniform(color.Alpha{A: 50}), image.Point{}, draw.Over)
	for _, p := range pixels {
		marked.SetRGBA(p.X, p.Y, color.RGBA{R: 220, A: 255})
	}
	return marked
}

// stack returns a PNG file of the pictures, one above another.
func stack(pictures ...*image.RGBA) []byte {
	var width, height int
	for _, p := range pictures {
		width, height = max(width, p.Rect.Dx()), height+p.Rect.Dy()
	}
	page, top := whitePage(image.Rect(0, 0, width, height)), 0
	for _, p := range pictures {
		draw.Draw(page, p.Rect.Add(image.Pt(0, top)), p, image.Point{}, draw.Src)
		top += p.Rect.Dy()
	}
	var file bytes.Buffer
	_ = png.Encode(&file, page) // only an empty picture fails, and none decodes
	return file.Bytes()
}
