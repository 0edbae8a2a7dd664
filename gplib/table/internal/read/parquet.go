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

// readParquet takes numbers, times and strings as they are stored.
func (r *reader) readParquet(data []byte) (err error) {
	defer r.recoverAs("Parquet file", &err)
	f, values, err := r.openParquet(data)
	if err != nil {
		return err
	}
	var leaves []*parquet.Column
	var header, lists []string
	for queue := f.Root().Columns(); len(queue) > 0; {
		c := queue[0]
		queue = queue[1:]
		switch {
		case c.Repeated():
			lists = append(lists, c.Path()[0])
		case c.Leaf():
			leaves, header = append(leaves, c), append(header, strings.Join(c.Path(), "."))
		default:
			queue = append(append([]*parquet.Column{}, c.Columns()...), queue...)
		}
	}
	switch {
	case lists != nil && leaves == nil:
		return r.errorf("its only columns hold lists (%s); save it with one value in each cell", phrase.List(lists))
	case lists != nil:
		r.notef("skipped %s, which hold lists", phrase.List(lists))
	}
	if f.NumRows() <= 0 || len(leaves) == 0 {
		return r.noRows("there is no data in it")
	}
	n := int(min(f.NumRows(), math.MaxInt32))
	if err := r.checkShape(n, len(leaves)); err != nil {
		return err
	}
	if int64(n)*int64(len(leaves)) > values {
		return r.damaged("Parquet file", fmt.Errorf("it does not have %s", phrase.Count(n, "row")))
	}
	types := parquetTypes(f)
	cols := make([]cells, len(leaves))
	for j, leaf := range leaves {
		store := types[leaf.Index()].store(&cols[j], n)
		stop := func(row int) bool { return r.meter.stopsAt("columns", j*n+row, len(leaves)*n) }
		if err := eachValue(leaf, n, store, stop); err != nil {
			return r.damaged("Parquet file", fmt.Errorf("column %s: %w", phrase.Quote(header[j]), err))
		}
	}
	if metadata, ok := f.Lookup("pandas"); ok {
		header, cols = r.restorePandas(metadata, header, cols)
	}
	return r.readRecords(header, cols)
}

// eachValue hands the values of a column of n rows to store, all but the nulls.
func eachValue(leaf *parquet.Column, n int, store func(row int, v parquet.Value), stop func(row int) bool) error {
	wrongLength := fmt.Errorf("it does not have %s", phrase.Count(n, "row"))
	pages := leaf.Pages()
	defer pages.Close()
	values, row := make([]parquet.Value, 1024), 0
	readPage := func(src parquet.ValueReader) error {
		for {
			count, err := src.ReadValues(values)
			for _, v := range values[:count] {
				if row == n || stop(row) {
					return wrongLength
				}
				if !v.IsNull() {
					store(row, v)
				}
				row++
			}
			if count == 0 || err != nil {
				return err
			}
		}
	}
	for {
		page, err := pages.ReadPage()
		switch {
		case errors.Is(err, io.EOF) && row == n:
			return nil
		case errors.Is(err, io.EOF):
			return wrongLength
		case err != nil:
			return err
		}
		err = readPage(page.Values())
		parquet.Release(page)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
}
