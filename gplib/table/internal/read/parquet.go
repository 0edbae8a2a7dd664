package read

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// readParquet takes numbers and times as they are stored. Strings are typed
// as the fields of a CSV file are.
func (r *reader) readParquet(data []byte) (err error) {
	defer r.recoverAs("Parquet file", &err)
	f, err := r.openParquet(data)
	if err != nil {
		return err
	}
	var leaves []*parquet.Column
	var header, lists []string
	for queue := f.Root().Columns(); len(queue) > 0; {
		c := queue[0]
		switch queue = queue[1:]; {
		case c.Repeated():
			lists = append(lists, c.Path()[0])
		case c.Leaf():
			leaves, header = append(leaves, c), append(header, strings.Join(c.Path(), "."))
		default:
			queue = append(append([]*parquet.Column{}, c.Columns()...), queue...)
		}
	}
	if lists != nil {
		r.notef("skipped %s, which hold lists", phrase.List(lists))
	}
	if f.NumRows() <= 0 || len(leaves) == 0 {
		return r.errorf("there is no data in it")
	}
	n := int(min(f.NumRows(), math.MaxInt32))
	if err := r.checkShape(n, len(leaves)); err != nil {
		return err
	}
	if 8*int64(n)*int64(len(leaves)) > r.allowance() {
		return r.unpacksTooFar()
	}
	names := r.nameColumns(header, len(header))
	forced, err := r.forcedText(names)
	if err != nil {
		return err
	}
	types := parquetTypes(f)
	cols, times := make([]cells, len(leaves)), make([][]int64, len(leaves))
	for j, leaf := range leaves {
		if cols[j], times[j], err = r.parquetColumn(leaf, types[leaf.Index()], n, forced[j]); err != nil {
			return r.damaged("Parquet file", fmt.Errorf("column %s: %w", phrase.Quote(names[j]), err))
		}
	}
	r.typeColumns(grid{sep: ',', typed: true}, names, forced, cols)
	for j, micros := range times {
		if micros != nil {
			r.Columns[j].Micros = micros
		}
	}
	r.Rows = make([]int32, n)
	for i := range r.Rows {
		r.Rows[i] = int32(i + 1)
	}
	return r.assignRoles(header)
}

// parquetColumn reads a column of n rows as cells or as times.
func (r *reader) parquetColumn(leaf *parquet.Column, t parquetType, n int, asText bool) (c cells, micros []int64, err error) {
	toTime, toNumber := t.toTime(), t.toNumber()
	var add func(v parquet.Value)
	switch {
	case toTime != nil && !asText:
		micros = make([]int64, 0, n)
		add = func(v parquet.Value) { micros = append(micros, orMissing(v, toTime, NoTime)) }
	case toNumber != nil && !asText:
		c.numbers = make([]float64, 0, n)
		add = func(v parquet.Value) { c.numbers = append(c.numbers, orMissing(v, toNumber, math.NaN())) }
	default:
		toText := parquetText(toTime, toNumber)
		c.fields = make([]string, 0, n)
		add = func(v parquet.Value) { c.fields = append(c.fields, orMissing(v, toText, "")) }
	}
	pages := leaf.Pages()
	defer pages.Close()
	values, rows := make([]parquet.Value, 1024), 0
	for rows <= n && r.ctx.Err() == nil {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return c, nil, err
		}
		for src, read := page.Values(), 1; err == nil && read > 0 && rows <= n; rows += read {
			read, err = src.ReadValues(values)
			for _, v := range values[:read] {
				add(v)
			}
		}
		if parquet.Release(page); err != nil && !errors.Is(err, io.EOF) {
			return c, nil, err
		}
	}
	if rows != n {
		return c, nil, fmt.Errorf("it does not have %s", phrase.Count(n, "row"))
	}
	return c, micros, nil
}

func orMissing[T any](v parquet.Value, convert func(parquet.Value) T, missing T) T {
	if v.IsNull() {
		return missing
	}
	return convert(v)
}
