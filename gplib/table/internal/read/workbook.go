package read

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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
		sheet := *r
		if len(all) > 1 {
			sheet.Source += ", sheet " + phrase.Quote(name)
		}
		g, err := sheet.rewriteSheet(book, name)
		if err != nil {
			return err
		}
		if strings.TrimSpace(g.text) == "" && len(sheets) > 1 {
			continue
		}
		err = sheet.readGrid(g)
		hasValues := err == nil && slices.ContainsFunc(sheet.Columns, func(c Column) bool { return !c.isText() })
		if first == nil || hasValues {
			first, firstErr = &sheet, err
		}
		if hasValues {
			break
		}
	}
	if first == nil {
		return r.errorf("there is no data in it")
	}
	if *r = *first; len(sheets) > 1 {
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

// A workbook is an open file whose date formats all print as dateMark.
//
// Excelize streams a cell either as stored or as formatted, and tells neither
// its type nor its style. Reading both ways gives numbers in full precision,
// and shows which of them are dates or truth values.
type workbook struct {
	*excelize.File
	needsFormats bool // some cell may be a date or a truth value
	epoch        time.Time
}

const dateMark = "date!"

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
	book := workbook{File: f, epoch: excelEpoch()}
	if props, err := f.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		book.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	if book.needsFormats, err = markDateFormats(f); err != nil {
		return workbook{}, r.damaged("workbook", err)
	}
	for _, part := range f.Pkg.Range {
		if xml, ok := part.([]byte); ok && bytes.Contains(xml, []byte(` t="b"`)) {
			book.needsFormats = true
		}
	}
	return book, nil
}

// markDateFormats points each style, in memory, at dateMark or at no format.
func markDateFormats(f *excelize.File) (found bool, err error) {
	if f.Styles == nil || f.Styles.CellXfs == nil {
		return false, nil
	}
	codes := map[int]string{}
	if f.Styles.NumFmts != nil {
		for _, format := range f.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	code := `"` + dateMark + `"0`
	style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
	if err != nil {
		return false, err
	}
	styles := f.Styles.CellXfs.Xf
	marked, none := styles[style].NumFmtID, -1
	for i, s := range styles {
		if styles[i].NumFmtID = &none; s.NumFmtID != nil && isDateFormat(*s.NumFmtID, codes) {
			styles[i].NumFmtID, found = marked, true
		}
	}
	return found, nil
}

// isDateFormat reports whether a number format shows a day, month or year. A
// time of day or a duration stays a number of days. The built-in formats are
// those of ECMA-376, part 1, 18.8.30.
func isDateFormat(id int, codes map[int]string) bool {
	code, custom := codes[id]
	if !custom {
		return 14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 31 || id == 36 || 50 <= id && id <= 58
	}
	var letters strings.Builder
	for code = strings.ToLower(code); code != ""; {
		first, rest := code[0], code[1:]
		switch {
		case first == '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case first == '[':
			var inside string
			if inside, rest, _ = strings.Cut(rest, "]"); inside != "" && strings.Trim(inside, "hms") == "" {
				return false
			}
		case strings.IndexByte(`\_*`, first) >= 0 && rest != "":
			rest = rest[1:]
		default:
			letters.WriteByte(first)
		}
		code = rest
	}
	return strings.ContainsAny(letters.String(), "dy") || strings.Contains(letters.String(), "mmm")
}

func (r *reader) rewriteSheet(book workbook, name string) (grid, error) {
	stored, err := book.Rows(name)
	if err != nil {
		return grid{}, r.damaged("sheet", err)
	}
	defer stored.Close()
	formatted, err := book.Rows(name)
	if err != nil {
		return grid{}, r.damaged("sheet", err)
	}
	defer formatted.Close()

	var w rewrite
	for stored.Next() && r.ctx.Err() == nil {
		fields, err := stored.Columns(excelize.Options{RawCellValue: true})
		if err == nil && book.needsFormats && formatted.Next() {
			var shown []string
			shown, err = formatted.Columns(excelize.Options{})
			for j := range min(len(fields), len(shown)) {
				fields[j] = book.spell(fields[j], shown[j])
			}
		}
		if err != nil {
			return grid{}, r.damaged("sheet", err)
		}
		w.add(fields)
		if err := w.check(r); err != nil {
			return grid{}, err
		}
	}
	if err := stored.Error(); err != nil {
		return grid{}, r.damaged("sheet", err)
	}
	return w.grid(), r.ctx.Err()
}

// spell returns a cell as a CSV file would have it.
func (book workbook) spell(stored, shown string) string {
	if shown == "TRUE" || shown == "FALSE" {
		return shown
	}
	if !strings.Contains(shown, dateMark) {
		return stored
	}
	days, err := strconv.ParseFloat(stored, 64)
	const lastDay = 2_958_465 // 9999-12-31
	if err != nil || !(math.Abs(days) <= lastDay) {
		return stored
	}
	if book.epoch.Year() == 1899 && 0 < days && days < 60 {
		days++ // Excel counts a 29 February 1900
	}
	return strings.TrimSuffix(afterDays(book.epoch, days).Format(time.DateTime+".999"), " 00:00:00")
}
