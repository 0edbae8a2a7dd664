package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/kernel"
)

const (
	maxText     = 64 << 10 // bytes of a value's text
	maxElements = 2000     // of a slice that is turned into text
)

// render returns the forms of a value. It may run a cell's methods, and panics if one fails.
func render(v any) kernel.Display {
	d := kernel.Display{Data: map[string][]byte{}}
	if p := reflect.ValueOf(v); p.Kind() == reflect.Pointer && p.IsNil() {
		d.Data["text/plain"] = fmt.Append(nil, v)
		return d
	}
	v = presentable(v)
	d.Data["text/plain"] = []byte(text(v))
	if v, ok := v.(interface{ HTML() string }); ok {
		d.Data["text/html"] = []byte(v.HTML())
	}
	if v, ok := v.(interface{ Markdown() string }); ok {
		d.Data["text/markdown"] = []byte(v.Markdown())
	}
	if v, ok := v.(interface{ PNG() ([]byte, error) }); ok {
		data, err := v.PNG()
		if err != nil {
			machine.Fail(fmt.Errorf("cannot draw the picture: %w", err))
		}
		d.Data["image/png"] = data
		if v, ok := v.(interface{ Size() (width, height int) }); ok {
			width, height := v.Size()
			d.Metadata = map[string]json.RawMessage{"image/png": fmt.Appendf(nil, `{"width":%d,"height":%d}`, width, height)}
		}
	}
	return d
}

// presentable wraps the types of other libraries in ones that can show themselves.
func presentable(v any) any {
	switch v := v.(type) {
	case *gplib.Explorer:
		return stillOf(v)
	case interface{ HTML() string }, interface{ Markdown() string }, interface{ PNG() ([]byte, error) }:
	case *plot.Plot:
		return figure.FromPlot(v)
	case mat.Matrix:
		return table.FromMatrix(v)
	case mat.Dense:
		return table.FromMatrix(&v)
	case mat.SymDense:
		return table.FromMatrix(&v)
	case mat.TriDense:
		return table.FromMatrix(&v)
	case mat.VecDense:
		return table.FromMatrix(&v)
	case image.Image:
		if size := v.Bounds().Size(); size.X > 0 && size.Y > 0 && size.X <= maxPixels/size.Y && !isRectangle(v) {
			return picture{v}
		}
	}
	return v
}

// maxPixels leaves out images without bounds, such as an image.Uniform.
const maxPixels = 1 << 27

// isRectangle tells the geometry that merely has an image's methods.
func isRectangle(v image.Image) bool {
	_, ok := v.(image.Rectangle)
	return ok
}

type picture struct{ image image.Image }

func (p picture) String() string {
	size := p.image.Bounds().Size()
	return fmt.Sprintf("image of %d×%d pixels", size.X, size.Y)
}

func (p picture) PNG() ([]byte, error) {
	var b bytes.Buffer
	err := png.Encode(&b, p.image)
	return b.Bytes(), err
}

// text returns v as %v prints it, cut if it is huge.
func text(v any) string {
	list := reflect.ValueOf(v)
	if list.Kind() == reflect.Func && !list.IsNil() && list.NumMethod() == 0 {
		return "a function; to call it, add ( ) and any arguments"
	}
	if list.Kind() == reflect.Slice && list.Len() > maxElements && list.NumMethod() == 0 {
		head := strings.TrimSuffix(fmt.Sprint(list.Slice(0, maxElements)), "]")
		if len(head) > maxText {
			head = strings.ToValidUTF8(head[:maxText], "")
		}
		return fmt.Sprintf("%s …] (%d elements in all)", head, list.Len())
	}
	return cut(fmt.Sprint(v))
}

// cut shortens a huge text and states its size.
func cut(s string) string {
	if len(s) <= maxText {
		return s
	}
	return fmt.Sprintf("%s … (%d bytes in all)", strings.ToValidUTF8(s[:maxText], ""), len(s))
}
