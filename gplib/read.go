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
func Read(path string, opts ...Option) (*table.Table, error) {
	s, err := newSettings("Read", opts)
	if err != nil {
		return nil, err
	}
	return table.Read(context.Background(), path, s.read...)
}
