package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strconv"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func newPDF(width, height float64) sheet {
	size := fpdf.SizeType{Wd: toLength(width).Points(), Ht: toLength(height).Points()}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetAutoPageBreak(false, 0)
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	c := &pdfCanvas{doc: doc, height: size.Ht, fonts: map[string]bool{}, imageWidths: map[int]bool{}}
	c.matrix = identity
	vg.Initialize(c)
	return sheet{
		pen: &pen{canvas: c, height: height},
		encode: func() ([]byte, error) {
			var b bytes.Buffer
			err := doc.Output(&b)
			return b.Bytes(), err
		},
	}
}

// pdfCanvas is a [vg.Canvas] that writes PDF. gonum's own garbles letters outside
// Windows-1252, darkens translucent colours and stamps the file with the time.
type pdfCanvas struct {
	pdfState
	saved       []pdfState
	doc         *fpdf.Fpdf
	height      float64
	fonts       map[string]bool
	imageWidths map[int]bool
}

type pdfState struct {
	matrix     fpdf.TransformMatrix
	color      color.NRGBA
	lineWidth  float64
	dashes     []float64
	dashOffset float64
}

var identity = fpdf.TransformMatrix{A: 1, D: 1}

func (c *pdfCanvas) Push() { c.saved = append(c.saved, c.pdfState) }

func (c *pdfCanvas) Pop() {
	last := len(c.saved) - 1
	c.pdfState, c.saved = c.saved[last], c.saved[:last]
}

func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.lineWidth = w.Points() }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.dashes, c.dashOffset = nil, offset.Points()
	for _, d := range pattern {
		c.dashes = append(c.dashes, d.Points())
	}
}

func (c *pdfCanvas) SetColor(clr color.Color) {
	if clr == nil {
		clr = color.Black
	}
	c.color = color.NRGBAModel.Convert(clr).(color.NRGBA)
}

func (c *pdfCanvas) Translate(by vg.Point) {
	m, x, y := &c.matrix, by.X.Points(), by.Y.Points()
	m.E, m.F = m.E+m.A*x+m.C*y, m.F+m.B*x+m.D*y
}

func (c *pdfCanvas) Scale(x, y float64) {
	m := &c.matrix
	m.A, m.B, m.C, m.D = m.A*x, m.B*x, m.C*y, m.D*y
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	m := &c.matrix
	m.A, m.B, m.C, m.D = m.A*cos+m.C*sin, m.B*cos+m.D*sin, m.C*cos-m.A*sin, m.D*cos-m.B*sin
}

// transformed runs paint under the current matrix. fpdf does not notice that PDF
// restores its settings afterwards, so those must be made outside paint.
func (c *pdfCanvas) transformed(opacity uint8, paint func()) {
	if current, _ := c.doc.GetAlpha(); current != float64(opacity)/255 {
		c.doc.SetAlpha(float64(opacity)/255, "Normal")
	}
	if c.matrix != identity {
		c.doc.TransformBegin()
		defer c.doc.TransformEnd()
		c.doc.Transform(c.matrix)
	}
	paint()
}

// place converts to fpdf's coordinates, which run down the page.
func (c *pdfCanvas) place(a vg.Point) (x, y float64) { return a.X.Points(), c.height - a.Y.Points() }

func (c *pdfCanvas) rgb() (r, g, b int) { return int(c.color.R), int(c.color.G), int(c.color.B) }

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.lineWidth <= 0 {
		return
	}
	c.doc.SetDrawColor(c.rgb())
	c.doc.SetLineWidth(c.lineWidth)
	c.doc.SetDashPattern(c.dashes, c.dashOffset)
	c.drawPath(path, "D")
}

func (c *pdfCanvas) Fill(path vg.Path) {
	c.doc.SetFillColor(c.rgb())
	c.drawPath(path, "F")
}

func (c *pdfCanvas) drawPath(path vg.Path, operation string) {
	if len(path) == 0 {
		return
	}
	c.transformed(c.color.A, func() {
		for i, part := range path {
			x, y := c.place(part.Pos)
			switch part.Type {
			case vg.MoveComp:
				c.doc.MoveTo(x, y)
			case vg.LineComp:
				c.doc.LineTo(x, y)
			case vg.ArcComp:
				c.arc(part, i == 0)
			case vg.CurveComp:
				x0, y0 := c.place(part.Control[0])
				x1, y1 := c.place(part.Control[len(part.Control)-1])
				if len(part.Control) == 1 { // the cubic that equals this quadratic
					fromX, fromY := c.doc.GetXY()
					x0, y0, x1, y1 = (fromX+2*x0)/3, (fromY+2*y0)/3, (x+2*x1)/3, (y+2*y1)/3
				}
				c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
			case vg.CloseComp:
				c.doc.ClosePath()
			}
		}
		c.doc.DrawPath(operation)
	})
}

// arc follows an arc with a cubic curve for each quarter turn or less.
func (c *pdfCanvas) arc(part vg.PathComp, startsPath bool) {
	// at returns the place reached from the circle by going some radii along its tangent.
	at := func(angle, along float64) (x, y float64) {
		sin, cos := math.Sincos(angle)
		return c.place(part.Pos.Add(vg.Point{X: vg.Length(cos - along*sin), Y: vg.Length(sin + along*cos)}.Scale(part.Radius)))
	}
	if startsPath {
		c.doc.MoveTo(at(part.Start, 0))
	} else {
		c.doc.LineTo(at(part.Start, 0))
	}
	pieces := math.Ceil(math.Abs(part.Angle) / (math.Pi / 2))
	turn := part.Angle / pieces
	handle := 4 * math.Tan(turn/4) / 3
	for i := range int(pieces) {
		from := part.Start + turn*float64(i)
		x0, y0 := at(from, handle)
		x1, y1 := at(from+turn, -handle)
		x, y := at(from+turn, 0)
		c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
	}
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	if face.Font.Size == 0 {
		return
	}
	name := face.Name()
	if !c.fonts[name] {
		var file bytes.Buffer
		if _, err := face.Face.WriteSourceTo(nil, &file); err != nil {
			c.doc.SetError(err)
			return
		}
		c.doc.AddUTF8FontFromBytes(name, "", file.Bytes())
		c.fonts[name] = true
	}
	c.doc.SetFont(name, "", face.Font.Size.Points())
	c.doc.SetFillColor(c.rgb())
	c.doc.SetTextColor(c.rgb())
	x, y := c.place(at)
	c.transformed(c.color.A, func() { c.doc.Text(x, y, drawable(face, s)) })
}

func (c *pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	// fpdf orders images by width, and at random where that ties. Clear columns
	// on the right make every width different, and so the file reproducible.
	size := img.Bounds().Size()
	width := size.X
	for c.imageWidths[width] {
		width++
	}
	c.imageWidths[width] = true
	padded := image.NewNRGBA(image.Rect(0, 0, width, size.Y))
	draw.Draw(padded, padded.Rect, img, img.Bounds().Min, draw.Src)

	var file bytes.Buffer
	if err := png.Encode(&file, padded); err != nil {
		c.doc.SetError(err)
		return
	}
	name, options := strconv.Itoa(width), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	c.doc.RegisterImageOptionsReader(name, options, &file)
	x, y := c.place(vg.Point{X: r.Min.X, Y: r.Max.Y})
	w, h := r.Size().X.Points()*float64(width)/float64(size.X), r.Size().Y.Points()
	c.transformed(255, func() { c.doc.ImageOptions(name, x, y, w, h, false, options, 0, "") })
}
