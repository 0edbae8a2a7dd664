package read

import (
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A rewrite gathers the rows of a workbook or of JSON, to be read as a grid.
type rewrite struct {
	lines  []string
	widths []int
	width  int
	bytes  int64
}

// add appends a row, which may be shorter than others.
func (w *rewrite) add(fields []string) {
	var b strings.Builder
	fields = fields[:filled(fields)]
	for j, f := range fields {
		if j > 0 {
			b.WriteByte(',')
		}
		if _, mark, ok := spelling.Plain(f); f == "" || ok && mark != ',' {
			b.WriteString(f)
		} else {
			b.WriteString(`"` + strings.ReplaceAll(f, `"`, `""`) + `"`)
		}
	}
	w.lines, w.widths = append(w.lines, b.String()), append(w.widths, len(fields))
	w.width, w.bytes = max(w.width, len(fields)), w.bytes+int64(b.Len())
}

// check refuses rows that have outgrown the file they came from, as a few
// cells far apart or one long text used many times do.
func (w *rewrite) check(r *reader) error {
	if err := r.checkShape(len(w.lines), w.width); err != nil {
		return err
	}
	if w.bytes+8*int64(len(w.lines))*int64(w.width) > r.allowance() {
		return r.unpacksTooFar()
	}
	return nil
}

// grid returns the rows, padded to one width.
func (w *rewrite) grid() grid {
	var b strings.Builder
	padding := strings.Repeat(",", w.width)
	for i, line := range w.lines {
		if b.WriteString(line); line != "" {
			b.WriteString(padding[w.widths[i]:])
		}
		b.WriteByte('\n')
	}
	return grid{text: b.String(), sep: ',', typed: true}
}
