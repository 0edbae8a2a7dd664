package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/read"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
	"github.com/gpnb/gpnb/internal/atomicfile"
)

// WriteCSV writes the table as UTF-8 with commas, in a form that [Read] gives
// back: numbers in full precision, times in ISO 8601 and their [Column.Zone], and a missing
// value as NA among numbers and times and as an empty cell among texts.
//
// Text that a spreadsheet would run as a formula gets an apostrophe before it,
// which Read removes. Labels that look like numbers, dates or NA need [AsText]
// to be read back as labels.
func (t *Table) WriteCSV(w io.Writer) error {
	out := bufio.NewWriter(w)
	fields := make([]string, len(t.cols))
	writeRow := func() error {
		_, err := out.WriteString(strings.Join(fields, ",") + "\n")
		return err
	}
	spell := make([]func(int) string, len(t.cols))
	for j, c := range t.cols {
		spell[j] = c.speller()
		fields[j] = csvText(c.name)
		if j == 0 && c.role == read.RowNames {
			fields[j] = ""
		}
	}
	err := writeRow()
	for i := 0; i < t.Len() && err == nil; i++ {
		for j, c := range t.cols {
			fields[j] = spell[j](i)
			switch {
			case c.hasText(i):
				fields[j] = csvText(fields[j])
			case fields[j] == "" && c.kind != Text:
				fields[j] = "NA"
			}
		}
		if len(fields) > 0 && slices.Max(fields) == "" { // an empty row would be skipped
			fields[0] = "NA"
		}
		err = writeRow()
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// csvText spells text as a field. It quotes more than encoding/csv does, as a
// reader that takes semicolons, tabs or spaces for separators could otherwise
// find a formula in the middle of the text.
func csvText(s string) string {
	s = spelling.Defuse(s)
	if !strings.ContainsAny(s, "\",;|\t\r\n #%/[{`") {
		return s
	}
	return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
}

// Save writes the table to a file as [Table.WriteCSV] does, replacing any
// that is there whole or not at all. The path must end in .csv or .txt.
func (t *Table) Save(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".csv" && ext != ".txt" {
		return fmt.Errorf("%s: a table is saved as CSV; end the name with .csv", path)
	}
	var csv bytes.Buffer
	if err := t.WriteCSV(&csv); err != nil {
		return err
	}
	return atomicfile.Write(path, csv.Bytes(), 0o666)
}
