// Package read turns the bytes of a file into typed columns.
//
// The format is told from the content, never the name. Text goes through four
// steps: decoding, finding the separator, finding the header and footer, and
// typing each column. Workbooks and JSON are first rewritten as CSV, so that
// the same rules hold for them.
package read

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// Options settle what a file leaves open. The zero value settles nothing.
type Options struct {
	Sheet     string
	Separator byte
	Decimal   byte
	Dates     *spelling.Order
	Header    *int // the row of names, from 1; 0 for none
	Encoding  string
	AsText    []string
}

// A Frame is the content of a file.
type Frame struct {
	Source  string // the file, and the sheet if it has several
	Columns []Column
	Rows    []int32  // where each row stands in the file, from 1
	Notes   []string // what was done on the user's behalf
}

// A Column holds numbers, times, or if it has neither, text.
type Column struct {
	Name    string
	Numbers []float64 // NaN where missing or unread
	Micros  []int64   // NoTime where missing or unread
	// Texts holds the text of a text column. Beside numbers or times it is
	// nil, or holds the cells that could not be read.
	Texts []string
	Fault func(cell string) string // says why such a cell was not read
	Role  Role
}

// NoTime marks a missing time.
const NoTime = math.MinInt64

// A Role says whether a column is data.
type Role int

// The roles of a column.
const (
	Data     Role = iota
	RowNames      // as R and pandas write
	Empty         // a name with nothing under it
)

func (c Column) isText() bool { return c.Numbers == nil && c.Micros == nil }

// A reader is the state of one reading.
type reader struct {
	ctx context.Context
	Options
	Frame
	stored int // the size of the file before any unpacking
}

// From reads the table in src, which messages call name.
func From(ctx context.Context, src io.Reader, name string, opts Options) (*Frame, error) {
	r := &reader{ctx: ctx, Options: opts, Frame: Frame{Source: name}}
	data, err := r.load(src)
	if err != nil {
		return nil, err
	}
	r.stored = len(data)
	if data, err = r.unpack(data); err != nil {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(data, zipMagic):
		err = r.readWorkbook(data)
	case r.Sheet != "":
		err = r.errorf("only an xlsx workbook has sheets; leave out gp.Sheet or --sheet")
	case bytes.HasPrefix(data, parquetMagic) && bytes.IndexByte(data, 0) >= 0:
		err = r.readParquet(data)
	default:
		err = r.readText(data)
	}
	if err != nil {
		return nil, err
	}
	return &r.Frame, ctx.Err()
}

func (r *reader) readText(data []byte) error {
	text, err := r.decode(data)
	if err != nil {
		return err
	}
	if document, ok := asJSON(text); ok && r.Separator == 0 {
		return r.readJSON(document)
	}
	g, err := r.chooseSeparator(text)
	if err != nil {
		return err
	}
	return r.readGrid(g)
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.Source, fmt.Errorf(format, args...))
}

func (r *reader) errorAt(row int, format string, args ...any) error {
	return fmt.Errorf("%s, row %d: %w", r.Source, row, fmt.Errorf(format, args...))
}

func (r *reader) notef(format string, args ...any) {
	r.Notes = append(r.Notes, r.Source+": "+fmt.Sprintf(format, args...))
}
