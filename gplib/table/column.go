package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
	"github.com/gpnb/gpnb/internal/days"
)

// A Kind says what a column holds.
type Kind int

// The kinds of column.
const (
	Number Kind = iota
	Text
	Time
)

// String returns "number", "text" or "time".
func (k Kind) String() string {
	switch k {
	case Number:
		return "number"
	case Text:
		return "text"
	case Time:
		return "time"
	}
	return "Kind(" + strconv.Itoa(int(k)) + ")"
}

// A Column is a named list of numbers, texts or times, any of which may be
// missing.
//
// A number or time column from a file may hold cells that could not be read,
// such as a stray word. They are shown as written, and are an error only when
// the column's values are asked for, so they do not stop work on other columns.
type Column struct {
	name string
	kind Kind

	numbers []float64 // of a Number column; NaN where missing or unread
	micros  []int64   // of a Time column, since 1970 UTC; noTime where missing or unread
	zone    days.Zone // in which those are shown
	// texts holds all of a Text column, with "" where missing. In another
	// kind it is nil, or holds the unread cells and "" elsewhere.
	texts []string
	fault func(cell string) string // completes a sentence that starts with an unread cell

	role   read.Role
	origin *origin // nil unless read from a file
}

const (
	noTime       = read.NoTime
	microsPerDay = 24 * 60 * 60 * 1e6
)

// An origin records where the rows of some columns stand in their file.
type origin struct {
	file string
	rows []int32 // counted from 1, as an editor or spreadsheet does
}

// Numbers returns a column of numbers, in which NaN is a missing value.
func Numbers(name string, values []float64) *Column {
	return &Column{name: name, kind: Number, numbers: slices.Clone(values)}
}

// Texts returns a column of texts, in which "" is a missing value.
func Texts(name string, values []string) *Column {
	return &Column{name: name, kind: Text, texts: slices.Clone(values)}
}

// Times returns a column of instants, kept to the microsecond, in which the zero
// time.Time is a missing value. They are shown in the [Column.Zone] of the latest.
func Times(name string, values []time.Time) *Column {
	micros := make([]int64, len(values))
	for i, t := range values {
		micros[i] = noTime
		if !t.IsZero() {
			micros[i] = t.Round(time.Microsecond).UnixMicro()
		}
	}
	return &Column{name: name, kind: Time, micros: micros, zone: days.ZoneOf(values...)}
}

// Name returns the column's name.
func (c *Column) Name() string { return c.name }

// Kind returns what the column holds.
func (c *Column) Kind() Kind { return c.kind }

// Len returns the number of rows.
func (c *Column) Len() int {
	switch c.kind {
	case Number:
		return len(c.numbers)
	case Time:
		return len(c.micros)
	}
	return len(c.texts)
}

// Missing reports whether row i, counted from 0, has no value. A cell that
// could not be read is not missing.
func (c *Column) Missing(i int) bool {
	switch {
	case c.hasText(i):
		return false
	case c.kind == Number:
		return math.IsNaN(c.numbers[i])
	case c.kind == Time:
		return c.micros[i] == noTime
	}
	return true
}

func (c *Column) hasText(i int) bool { return c.texts != nil && c.texts[i] != "" }

// Place names row i, counted from 0, for an error message:
//
//	co2.csv, row 14, column "ppm"
//
// The row is the one that an editor or spreadsheet shows for the file, also
// after sorting and filtering. Without a file, rows are named from 1.
func (c *Column) Place(i int) string {
	if c.origin == nil {
		return fmt.Sprintf("row %d, column %q", i+1, c.name)
	}
	return fmt.Sprintf("%s, row %d, column %q", c.origin.file, c.origin.rows[i], c.name)
}

// title names the whole column for an error message.
func (c *Column) title() string {
	if c.origin == nil {
		return fmt.Sprintf("column %q", c.name)
	}
	return fmt.Sprintf("%s, column %q", c.origin.file, c.name)
}

// Floats returns the values as numbers, with NaN where one is missing. Times
// are given as days since 1970-01-01 UTC. It fails for a Text column, and
// where a cell could not be read.
func (c *Column) Floats() ([]float64, error) {
	if c.kind == Text {
		return nil, c.wrongKind("numbers")
	}
	if err := c.unread(); err != nil {
		return nil, err
	}
	if c.kind == Number {
		return slices.Clone(c.numbers), nil
	}
	values := make([]float64, len(c.micros))
	for i := range values {
		values[i] = c.float(i)
	}
	return values, nil
}

func (c *Column) float(i int) float64 {
	if c.kind == Number {
		return c.numbers[i]
	}
	return inDays(c.micros[i])
}

func inDays(micros int64) float64 {
	if micros == noTime {
		return math.NaN()
	}
	return float64(micros) / microsPerDay
}

// Times returns the values of a Time column in UTC, with the zero time.Time
// where one is missing. It fails for another kind of column, and where a cell
// could not be read.
func (c *Column) Times() ([]time.Time, error) {
	if c.kind != Time {
		return nil, c.wrongKind("dates")
	}
	if err := c.unread(); err != nil {
		return nil, err
	}
	times := make([]time.Time, len(c.micros))
	for i := range times {
		times[i] = c.time(i)
	}
	return times, nil
}

// Zone returns the zone in which times are shown and written, with their offset marked. It is the
// offset of the latest time, if any was given with one, and otherwise time.UTC, which is not marked.
func (c *Column) Zone() *time.Location { return c.zone.Location() }

func (c *Column) time(i int) time.Time {
	if c.micros[i] == noTime {
		return time.Time{}
	}
	return time.UnixMicro(c.micros[i]).UTC()
}

// Strings returns the values as text, with "" where one is missing. Numbers
// keep their full precision and times are in ISO 8601 form.
func (c *Column) Strings() []string {
	spell := c.speller()
	texts := make([]string, c.Len())
	for i := range texts {
		texts[i] = spell(i)
	}
	return texts
}

// speller returns a function that spells a row's value in full.
func (c *Column) speller() func(i int) string {
	spellTime := c.timeSpeller(c.micros)
	return func(i int) string {
		switch {
		case c.hasText(i):
			return c.texts[i]
		case c.Missing(i):
			return ""
		case c.kind == Time:
			return spellTime(c.micros[i])
		}
		return spellNumber(c.numbers[i])
	}
}

// unread returns an error for the first cell that could not be read, if any.
func (c *Column) unread() error {
	if c.kind == Text {
		return nil
	}
	for i, text := range c.texts {
		if text != "" {
			return c.unreadAt(i)
		}
	}
	return nil
}

func (c *Column) unreadAt(i int) error {
	return fmt.Errorf("%s: %s %s", c.Place(i), phrase.Quote(c.texts[i]), c.fault(c.texts[i]))
}

func (c *Column) wrongKind(wanted string) error {
	holds := "text"
	if c.kind == Number {
		holds = "numbers"
	}
	spell := c.speller()
	for i := range c.Len() {
		if !c.Missing(i) {
			holds += fmt.Sprintf(" such as %q", phrase.Short(spell(i)))
			break
		}
	}
	return fmt.Errorf("%s holds %s, not %s; choose another column", c.title(), holds, wanted)
}

// String shows the column as a table of one column.
func (c *Column) String() string { return c.alone().String() }

// HTML shows the column as a table of one column.
func (c *Column) HTML() string { return c.alone().HTML() }

func (c *Column) alone() *Table { return &Table{cols: []*Column{c}} }
