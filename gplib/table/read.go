package table

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"
)

// An Option settles something that a file leaves open.
type Option func(*settings)

type settings struct{}

// Read reads the table in a file. The path "-" is standard input.
func Read(ctx context.Context, path string, opts ...Option) (*Table, error) {
	if path == "-" {
		return ReadFrom(ctx, os.Stdin, "standard input", opts...)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadFrom(ctx, f, path, opts...)
}

// ReadFrom reads a table from r, which messages call name.
func ReadFrom(_ context.Context, r io.Reader, name string, _ ...Option) (*Table, error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(records) < 2 {
		return nil, fmt.Errorf("%s has no rows of data", name)
	}
	from := &origin{file: name}
	for i := range records[1:] {
		from.rows = append(from.rows, int32(i+2))
	}
	var cols []*Column
	for j, name := range records[0] {
		var texts []string
		var numbers []float64
		for _, record := range records[1:] {
			texts = append(texts, record[j])
			if v, err := strconv.ParseFloat(record[j], 64); err == nil {
				numbers = append(numbers, v)
			}
		}
		c := Texts(name, texts)
		if len(numbers) == len(texts) {
			c = Numbers(name, numbers)
		}
		c.origin = from
		cols = append(cols, c)
	}
	return New(cols...)
}

// ParseTime reads one date or time.
func ParseTime(s string, _ ...Option) (time.Time, error) {
	return time.Parse(time.DateOnly, s)
}
