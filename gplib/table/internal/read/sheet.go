package read

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A cell is a value with the type that its file gives it. The zero cell is empty.
type cell struct {
	sort   sort
	text   string // a string, or the digits of a number
	micros int64  // a date
}

func wordCell(text string) cell {
	text = spelling.Trim(text)
	if text == "" {
		return cell{}
	}
	return cell{sort: word, text: text}
}

func (c cell) String() string {
	if c.sort == date {
		return spellTime(c.micros)
	}
	return c.text
}

// A sheet is a source whose rows are already cells. They may differ in length.
type sheet struct {
	rows   [][]cell
	above  int // the number of the row before the first
	width  int
	bytes  int64
	merges []merge
}

// A merge is a cell that spans rows, which are numbered from 1.
type merge struct{ column, first, last int }

// add appends a row, and keeps it.
func (s *sheet) add(row []cell) {
	for len(row) > 0 && row[len(row)-1].sort == blank {
		row = row[:len(row)-1]
	}
	s.rows = append(s.rows, row)
	s.width = max(s.width, len(row))
	for _, c := range row {
		s.bytes += int64(len(c.text))
	}
}

// checkSheet refuses rows that have outgrown the file they came from, as a few
// cells far apart or one long text used many times do.
func (r *reader) checkSheet(s *sheet) error {
	if err := r.checkShape(len(s.rows), s.width); err != nil {
		return err
	}
	if s.bytes+8*int64(len(s.rows))*int64(s.width) > r.allowance() {
		return r.unpacksTooFar()
	}
	return r.ctx.Err()
}

// readSheet finds the table in a sheet, and reads it.
func (r *reader) readSheet(s sheet) error {
	return r.readRows(s.withoutLast(r.SkipLast).below(r.rowsAbove()))
}

// record spells row i, counted from 0, as a person sees it.
func (s sheet) record(i int) record {
	fields := make([]string, max(s.width, 1))
	for j, c := range s.rows[i] {
		fields[j] = c.String()
	}
	return record{row: s.above + i + 1, line: fields[0], fields: fields, afterBlank: i > 0 && len(s.rows[i-1]) == 0}
}

// separator gives numbers that a sheet holds as strings the conventions of CSV.
func (sheet) separator() byte { return ',' }

func (s sheet) sample() ([]record, error) {
	var records []record
	for i := 0; i < len(s.rows) && len(records) < sampleRows; i++ {
		if len(s.rows[i]) == 0 {
			continue
		}
		if row := s.record(i); !isBlank(row.fields) {
			records = append(records, row)
		}
	}
	return records, nil
}

func (s sheet) below(row int) source {
	n := min(max(row-s.above, 0), len(s.rows))
	s.rows = s.rows[n:]
	s.above += n
	return s
}

func (s sheet) cutLast() (last record, rest source, ok bool) {
	s = s.withoutLast(0)
	if len(s.rows) < 2 {
		return record{}, nil, false
	}
	return s.record(len(s.rows) - 1), s.withoutLast(1), true
}

// withoutLast drops n rows, counted from the last that is not empty.
func (s sheet) withoutLast(n int) sheet {
	end := len(s.rows)
	for end > 0 && len(s.rows[end-1]) == 0 {
		end--
	}
	s.rows = s.rows[:max(end-n, 0)]
	return s
}

func (s sheet) mentions(label string) bool {
	return slices.ContainsFunc(s.rows, func(row []cell) bool {
		return slices.ContainsFunc(row, func(c cell) bool { return c.text == label })
	})
}

func (sheet) uncomment(row record) []string {
	fields := slices.Clone(row.fields)
	fields[0] = strings.TrimLeft(fields[0], commentMarks)
	return fields
}

func (s sheet) columns(r *reader, l layout, _ []sort) ([]cells, error) {
	var kept [][]cell
	repeats := 0
	for i, row := range s.rows {
		if r.meter.stopsAt("rows", i, len(s.rows)) {
			return nil, r.ctx.Err()
		}
		if len(row) == 0 {
			continue
		}
		if row[0].sort < number { // no other can be a rule, a comment or the header again
			spelled := s.record(i)
			if l.isFiller(spelled.line, spelled.fields) {
				continue
			}
			if l.repeatsHeader(spelled.fields) {
				repeats++
				continue
			}
		}
		kept = append(kept, row)
		r.Rows = append(r.Rows, int32(s.above+i+1))
	}
	r.noteRepeats(repeats)
	if err := s.fillMerges(r, kept); err != nil {
		return nil, err
	}
	return r.transpose(kept, l.width), nil
}

// fillMerges gives a merged cell's value to each of the kept rows that it spans.
// One that starts above them is part of the header.
func (s sheet) fillMerges(r *reader, kept [][]cell) error {
	left := len(s.rows) * s.width
	for _, m := range s.merges {
		top, found := slices.BinarySearch(r.Rows, int32(m.first))
		if !found || m.column >= len(kept[top]) {
			continue
		}
		for i := top + 1; i < len(kept) && int(r.Rows[i]) <= m.last; i++ {
			left--
			if left < 0 {
				return r.errorf("its merged cells overlap; save it again")
			}
			for len(kept[i]) <= m.column {
				kept[i] = append(kept[i], cell{})
			}
			kept[i][m.column] = kept[top][m.column]
		}
	}
	return nil
}

// transpose turns rows into columns.
func (r *reader) transpose(rows [][]cell, width int) []cells {
	cols := make([]cells, width)
	for i, row := range rows {
		if r.meter.stopsAt("columns", i, len(rows)) {
			break
		}
		for j, c := range row[:min(len(row), width)] {
			cols[j].set(i, len(rows), c)
		}
	}
	for j := range cols {
		if cols[j].len() == 0 {
			cols[j].numbers = slices.Repeat([]float64{math.NaN()}, len(rows))
		}
	}
	return cols
}

// set puts a cell in row i of n.
func (c *cells) set(i, n int, v cell) {
	switch v.sort {
	case word:
		c.setField(i, n, v.text)
	case number:
		if c.numbers == nil {
			c.numbers = slices.Repeat([]float64{math.NaN()}, n)
		}
		if spelling.LosesDigits(v.text) {
			c.setField(i, n, v.text)
		} else {
			c.numbers[i], _ = strconv.ParseFloat(v.text, 64) // ±Inf on overflow
		}
	case date:
		if c.micros == nil {
			c.micros = slices.Repeat([]int64{NoTime}, n)
		}
		c.micros[i] = v.micros
	}
}
