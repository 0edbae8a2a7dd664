package figure

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// PNG renders the figure with twice as many pixels each way as [Figure.Size]
// says, to be sharp on a high-density screen.
func (f *Figure) PNG() ([]byte, error) { return f.render(newBitmap) }

// Save writes the figure in the format that path's extension names: .png, .svg or .pdf.
func (f *Figure) Save(path string) error {
	var format func(width, height float64) sheet
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		format = newBitmap
	case ".svg":
		format = newSVG
	case ".pdf":
		format = newPDF
	default:
		return fmt.Errorf("figure: cannot tell the format of %q; end the name with .png, .svg or .pdf", path)
	}
	data, err := f.render(format)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data, 0o666); err != nil {
		return fmt.Errorf("figure: %w", err)
	}
	return nil
}

func (f *Figure) render(format func(width, height float64) sheet) ([]byte, error) {
	if f == nil {
		return nil, fmt.Errorf("figure: %w", errNilFigure)
	}
	if err := f.checkSize(); err != nil {
		return nil, fmt.Errorf("figure: %w", err)
	}
	width, height := f.Size()
	page := rect{0, 0, float64(width), float64(height)}
	s := format(page.x1, page.y1)
	if s.pen.bitmap == nil {
		s.pen.fill(page.corners(), white)
	}
	if err := f.draw(s.pen, page); err != nil {
		return nil, fmt.Errorf("figure: %w", err)
	}
	data, err := s.encode()
	if err != nil {
		return nil, fmt.Errorf("figure: %w", err)
	}
	return data, nil
}

func (f *Figure) checkSize() error {
	if f.resized && (min(f.width, f.height) < minSide || max(f.width, f.height) > maxSide) {
		return fmt.Errorf("the size is %d×%d, but each side must be from %d to %d pixels", f.width, f.height, minSide, maxSide)
	}
	for i, cell := range f.cells {
		if cell == nil {
			continue
		}
		if err := cell.checkSize(); err != nil {
			return fmt.Errorf("panel %d: %w", i+1, err)
		}
	}
	return nil
}
