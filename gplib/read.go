package gplib

import (
	"context"
	"fmt"
	"strconv"

	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
)

// Data returns a bundled data set, such as "co2". An unknown name lists them all.
func Data(name string) (*table.Table, error) { return datasets.Load(name) }

// DataFile writes a bundled data set as a CSV file in the folder gpnb-data, and returns
// its path, for [Read] or a command. A copy that is there already is kept, with any edits.
func DataFile(name string) (string, error) { return datasets.File(name) }

// Read reads a table from a file, or from standard input if path is "-". It
// works out the format; where a file is ambiguous, its error names the option
// that settles it.
//
// Options: [Sheet], [Sep], [Decimal], [Dates], [Encoding], [Header], [Skip],
// [SkipLast], [Missing], [AsText], [AsNumber], [JoinTime], [WithContext].
func Read(path string, opts ...Option) (*table.Table, error) {
	s, err := newSettings("Read", opts)
	if err != nil {
		return nil, err
	}
	return table.Read(s.ctx, path, s.read...)
}

// WithContext lets a program stop [Read], [Load] and the other calls that open a file, by
// cancelling ctx. A cell needs none: the stop button ends them. If several are given, the last counts.
func WithContext(ctx context.Context) Option {
	return set("WithContext", nil, func(s *settings) { s.ctx = ctx })
}

func readOption(name string, o table.Option) Option {
	return set(name, nil, func(s *settings) { s.read = append(s.read, o) }).adding() // the reader judges repeats
}

// Sheet chooses a sheet of a workbook, by its name or by its number from 1.
func Sheet(name string) Option { return readOption("Sheet", table.Sheet(name)) }

// Sep names what separates fields: one character, "tab" or "space".
func Sep(separator string) Option { return readOption("Sep", table.Sep(separator)) }

// Decimal names the decimal mark, "." or ",".
func Decimal(mark string) Option { return readOption("Decimal", table.Decimal(mark)) }

// Dates names the order in dates such as 01/02/03: "dmy", "mdy" or "ymd".
func Dates(order string) Option { return readOption("Dates", table.Dates(order)) }

// Header names the row that holds the columns' names, counted from 1; 0 for none.
func Header(row int) Option { return readOption("Header", table.Header(row)) }

// Encoding names the encoding of a text file, such as "windows-1252".
func Encoding(name string) Option { return readOption("Encoding", table.Encoding(name)) }

// AsText reads columns as labels, whatever they look like.
func AsText(columns ...string) Option { return readOption("AsText", table.AsText(columns...)) }

// AsNumber reads columns as numbers, though they are stored as text or have more digits than a float64 keeps.
func AsNumber(columns ...string) Option { return readOption("AsNumber", table.AsNumber(columns...)) }

// JoinTime adds a column of times of day to a column of dates, and drops it.
func JoinTime(date, clock string) Option { return readOption("JoinTime", table.JoinTime(date, clock)) }

// Skip skips the first rows of a file. [Header] still counts from the top.
func Skip(rows int) Option { return readOption("Skip", table.Skip(rows)) }

// SkipLast skips the last rows of a file, counted from the last that is not empty.
func SkipLast(rows int) Option { return readOption("SkipLast", table.SkipLast(rows)) }

// Missing names further numbers or words that mean "no value", as in Missing(-1, "Ice").
// A code of nines, such as -99.99, that lies far outside the rest of its column is
// missing without being named; Missing("none") turns that off.
func Missing(codes ...any) Option {
	var texts []string
	for _, code := range codes {
		switch code := code.(type) {
		case []string:
			texts = append(texts, code...)
		case float64:
			texts = append(texts, strconv.FormatFloat(code, 'f', -1, 64))
		case string, int, int64:
			texts = append(texts, fmt.Sprint(code))
		default:
			err := fmt.Errorf("gp.Missing takes numbers and strings, not a %T", code)
			return Option{name: "Missing", apply: func(*settings) error { return err }}
		}
	}
	return readOption("Missing", table.Missing(texts...))
}
