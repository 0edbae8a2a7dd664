package table

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// ErrNoRows matches, by errors.Is, the error of reading a file that is empty or has only a header.
var ErrNoRows = read.ErrNoRows

// Read reads the table in a file. The path "-" is standard input.
//
// The file may be text with commas, semicolons, tabs, pipes or spaces between
// its fields, an xlsx workbook, Parquet, JSON or JSON Lines, and may be
// gzipped. The format, the header, and the spelling of numbers and dates are
// found from the content. Where that is ambiguous, an error or one of
// [Table.Warnings] names the option that settles it.
func Read(ctx context.Context, path string, opts ...Option) (*Table, error) {
	if path == "-" {
		return ReadFrom(ctx, os.Stdin, "standard input", opts...)
	}
	f, err := lookup.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadFrom(ctx, f, path, opts...)
}

// ReadFrom is [Read] for a stream, which messages call name.
func ReadFrom(ctx context.Context, r io.Reader, name string, opts ...Option) (*Table, error) {
	settled, err := settle(opts)
	if err != nil {
		return nil, err
	}
	frame, err := read.From(ctx, r, name, settled)
	if err != nil {
		return nil, err
	}
	t, from := &Table{notes: frame.Notes}, &origin{file: frame.Source, rows: frame.Rows}
	for _, c := range frame.Columns {
		kind := Text
		if c.Numbers != nil {
			kind = Number
		} else if c.Micros != nil {
			kind = Time
		}
		t.cols = append(t.cols, &Column{
			name: c.Name, kind: kind, role: c.Role, origin: from,
			numbers: c.Numbers, micros: c.Micros, zone: c.Zone, texts: c.Texts, fault: c.Fault,
		})
	}
	return t, nil
}

// ParseTime reads one date or time in any spelling that [Read] knows, and
// returns it in UTC. Of the options it heeds [Dates].
func ParseTime(s string, opts ...Option) (time.Time, error) {
	settled, err := settle(opts)
	if err != nil {
		return time.Time{}, err
	}
	return read.Time(s, settled)
}

// ParseDays reads a time of day or a duration, such as "06:00" or "2 days 06:00:00",
// as the number of days that [Read] makes of it.
func ParseDays(s string) (float64, error) {
	days, ok := spelling.ParseDuration(spelling.Trim(s))
	if !ok {
		return 0, fmt.Errorf("%s is not a time of day or a duration; write it as 08:30", phrase.Quote(s))
	}
	return days, nil
}
