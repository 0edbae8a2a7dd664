package read

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
	"github.com/gpnb/gpnb/internal/days"
)

// Options settle what a file leaves open. The zero value settles nothing.
type Options struct {
	Sheet     string
	Separator byte
	Decimal   byte
	Dates     *spelling.Order
	Encoding  string

	Header         *int // the row of names, from 1; 0 for none
	Skip, SkipLast int

	Missing   []string
	KeepNines bool

	AsText, AsNumber []string
	JoinTime         [][2]string // a column of dates, and one of times of day
	WherePresent     bool        // the columns named above need not be in the file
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
	Zone    days.Zone // of the latest time
	// Texts holds the text of a text column. Beside numbers or times it is
	// nil, or holds the cells that could not be read.
	Texts []string
	Fault func(cell string) string // says why such a cell was not read
	Role  Role
}

// NoTime marks a missing time.
const NoTime = math.MinInt64

const microsPerDay = 24 * 60 * 60 * 1e6

// A Role says whether a column is data.
type Role int

// The roles of a column.
const (
	Data     Role = iota
	RowNames      // as R and pandas write
	Empty         // a name with nothing under it
)

func (c Column) isText() bool { return c.Numbers == nil && c.Micros == nil }

type fileFormat int

const (
	textFile fileFormat = iota // the one format whose cells have no type
	workbookFile
	jsonFile
	parquetFile
)

// A reader is the state of one reading.
type reader struct {
	ctx context.Context
	Options
	Frame
	format fileFormat
	stored int // the size of the file before any unpacking
	meter  *meter
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.Source, fmt.Errorf(format, args...))
}

// ErrNoRows matches the error of a file that is sound, but has no rows of data.
var ErrNoRows = errors.New("there are no rows of data")

type noRowsError struct{ error }

func (noRowsError) Is(target error) bool { return target == ErrNoRows }

func (r *reader) noRows(message string) error { return noRowsError{r.errorf("%s", message)} }

func (r *reader) errorAt(row int, format string, args ...any) error {
	return fmt.Errorf("%s, row %d: %w", r.Source, row, fmt.Errorf(format, args...))
}

func (r *reader) notef(format string, args ...any) {
	r.Notes = append(r.Notes, r.Source+": "+fmt.Sprintf(format, args...))
}
