package figure

import (
	"bytes"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

func newSVG(width, height float64) sheet {
	c := vgsvg.New(toLength(width), toLength(height))
	return sheet{
		pen: &pen{canvas: svgCanvas{c}, height: height},
		encode: func() ([]byte, error) {
			var b bytes.Buffer
			if _, err := c.WriteTo(&b); err != nil {
				return nil, err
			}
			// No pattern can match a label, in which < and " are escaped.
			return []byte(strings.NewReplacer(
				`<svg `, `<svg stroke-linejoin="round" xml:space="preserve" `,
				`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
				`"data:image/jpg;`, `"data:image/png;`, // vgsvg mislabels its images
			).Replace(b.String())), nil
		},
	}
}

// svgCanvas keeps out of the file the characters that XML forbids.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) FillString(face font.Face, at vg.Point, s string) {
	c.Canvas.FillString(face, at, oneLine(s))
}
