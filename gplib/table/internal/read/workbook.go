package read

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// readWorkbook reads the sheet that was asked for, or else the first visible
// one that holds numbers or dates.
func (r *reader) readWorkbook(data []byte) (err error) {
	defer r.recoverAs("workbook", &err)
	book, err := r.openWorkbook(data)
	if err != nil {
		return err
	}
	defer book.Close()
	all := book.GetSheetList()
	sheets, err := r.candidateSheets(book, all)
	if err != nil {
		return err
	}
	var first *reader
	var firstErr error
	for _, name := range sheets {
		trial := *r
		if len(all) > 1 {
			trial.Source += ", sheet " + phrase.Quote(name)
		}
		s, err := trial.loadSheet(book, name)
		if err != nil {
			return err
		}
		if s.width == 0 && len(sheets) > 1 {
			continue
		}
		err = trial.readSheet(s)
		hasValues := err == nil && slices.ContainsFunc(trial.Columns, func(c Column) bool { return !c.isText() })
		if first == nil || hasValues {
			first, firstErr = &trial, err
		}
		if hasValues {
			break
		}
	}
	if first == nil {
		return r.noRows("there is no data in it")
	}
	*r = *first
	if len(sheets) > 1 {
		r.notef("the workbook has the sheets %s; choose another with gp.Sheet or --sheet", phrase.List(sheets))
	}
	return firstErr
}

// recoverAs reports a panic in a format's library as the damage that caused it.
func (r *reader) recoverAs(what string, err *error) {
	if p := recover(); p != nil {
		*err = r.damaged(what, fmt.Errorf("%v", p))
	}
}

func (r *reader) candidateSheets(book workbook, all []string) ([]string, error) {
	if r.Sheet == "" {
		return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			visible, err := book.GetSheetVisible(name)
			return err == nil && !visible
		}), nil
	}
	j, err := lookup.Find("sheet", r.Sheet, all)
	if n, _ := strconv.Atoi(r.Sheet); err != nil && 1 <= n && n <= len(all) {
		j, err = n-1, nil
	}
	if err != nil {
		return nil, r.errorf("%w", err)
	}
	return all[j : j+1], nil
}

// A workbook is an open xlsx file.
type workbook struct {
	*excelize.File
	dateStyles map[int]bool
	epoch      time.Time
}

func (r *reader) openWorkbook(data []byte) (workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return workbook{}, r.damaged("workbook", err)
	}
	left := uint64(r.allowance())
	for _, f := range archive.File {
		if f.UncompressedSize64 > left {
			return workbook{}, r.unpacksTooFar()
		}
		left -= f.UncompressedSize64
	}
	// With both limits equal, nothing is unpacked to temporary files.
	f, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: r.allowance(), UnzipXMLSizeLimit: r.allowance()})
	if err != nil {
		return workbook{}, r.damaged("workbook", err)
	}
	book := workbook{File: f, epoch: excelEpoch(), dateStyles: dateStyles(f)}
	if props, err := f.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		book.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return book, nil
}

// loadSheet returns the cells of a sheet as they are stored, not as they are shown.
func (r *reader) loadSheet(book workbook, name string) (sheet, error) {
	var s sheet
	rows, err := book.Rows(name)
	if err != nil {
		return s, r.damaged("sheet", err)
	}
	defer rows.Close()
	for rows.Next() && !r.meter.stopsAt("cells", len(s.rows), 0) {
		stored, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return s, r.damaged("sheet", err)
		}
		row := make([]cell, len(stored))
		for j, text := range stored {
			row[j] = wordCell(text)
		}
		s.add(row)
		if err := r.checkSheet(&s); err != nil {
			return s, err
		}
	}
	if err := cmp.Or(rows.Error(), r.typeCells(book, name, &s)); err != nil {
		return s, r.damaged("sheet", err)
	}
	return s, nil
}
