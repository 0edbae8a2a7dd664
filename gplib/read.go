package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
)

// Data returns a bundled data set, such as "co2". An unknown name lists them all.
func Data(name string) (*table.Table, error) { return datasets.Load(name) }

// Read reads a table from a file, or from standard input if path is "-". It
// works out the format; where a file is ambiguous, its error names the option
// that settles it.
//
// Options: [Sheet], [Sep], [Decimal], [Dates], [Header], [Encoding], [AsText].
func Read(path string, opts ...Option) (*table.Table, error) {
	s, err := newSettings("Read", opts, "Sheet", "Sep", "Decimal", "Dates", "Header", "Encoding", "AsText")
	if err != nil {
		return nil, err
	}
	return table.Read(context.Background(), path, s.read...)
}

func readOption(name string, o table.Option) Option {
	return set(name, func(s *settings) { s.read = append(s.read, o) })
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

// Encoding names the encoding of a text file, such as "windows-1251".
func Encoding(name string) Option { return readOption("Encoding", table.Encoding(name)) }

// AsText reads columns as labels, whatever they look like.
func AsText(columns ...string) Option { return readOption("AsText", table.AsText(columns...)) }
