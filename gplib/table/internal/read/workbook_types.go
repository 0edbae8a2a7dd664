package read

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// typeCells gives a sheet's cells their types, and finds those that are merged.
//
// Excelize streams the values but tells neither, unless it holds the whole sheet
// as a tree. So the attributes are read here (ECMA-376, part 1, 18.3.1.4 and 55).
func (r *reader) typeCells(book workbook, name string, s *sheet) error {
	part, err := book.sheetXML(name)
	if err != nil {
		return err
	}
	dec := xml.NewDecoder(r.meter.watch("kinds of cell", bytes.NewReader(part), int64(len(part))))
	dec.CharsetReader = book.CharsetReader
	var row, column int // from 1; a row or cell without a place follows the last
	for {
		token, err := dec.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "row":
			row++
			column = 0
			if n, err := strconv.Atoi(attribute(element, "r")); err == nil && n > 0 {
				row = n
			}
		case "c":
			column++
			if j, _, err := excelize.CellNameToCoordinates(attribute(element, "r")); err == nil {
				column = j
			}
			if 0 < row && row <= len(s.rows) && column <= len(s.rows[row-1]) {
				style, _ := strconv.Atoi(attribute(element, "s")) // 0 if it has none
				c := &s.rows[row-1][column-1]
				*c = book.typed(*c, attribute(element, "t"), style)
			}
		case "mergeCell":
			from, to, _ := strings.Cut(attribute(element, "ref"), ":")
			j, first, fromErr := excelize.CellNameToCoordinates(from)
			_, last, toErr := excelize.CellNameToCoordinates(to)
			if fromErr == nil && toErr == nil {
				s.merges = append(s.merges, merge{column: j - 1, first: first, last: last})
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// typed returns a cell, which holds its stored text, as its type and style make it.
func (book workbook) typed(c cell, kind string, style int) cell {
	switch kind {
	case "", "n":
	case "b":
		return wordCell(strings.NewReplacer("0", "FALSE", "1", "TRUE").Replace(c.text))
	case "e":
		if spelling.IsMissing(c.text) {
			return cell{}
		}
		return c
	default:
		return c
	}
	days, err := strconv.ParseFloat(c.text, 64)
	if err != nil {
		return c
	}
	const lastDay = 2_958_465 // 9999-12-31
	is1900 := book.epoch.Year() == 1899
	if !book.dateStyles[style] || !(math.Abs(days) <= lastDay) || is1900 && 0 <= days && days < 1 { // a time of day
		return cell{sort: number, text: c.text}
	}
	if is1900 && 0 < days && days < 60 {
		days++ // Excel counts a 29 February 1900
	}
	return cell{sort: date, micros: afterDays(book.epoch, days).UnixMicro()}
}

// sheetXML returns the part of the package that holds a sheet.
func (book workbook) sheetXML(name string) ([]byte, error) {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	linksPath, linksXML := book.part("_rels/workbook.xml.rels")
	dec := xml.NewDecoder(bytes.NewReader(linksXML))
	dec.CharsetReader = book.CharsetReader
	if err := dec.Decode(&links); err != nil {
		return nil, err
	}
	for _, s := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if s.Name != name || s.ID != link.ID {
				continue
			}
			target, absolute := strings.CutPrefix(strings.ReplaceAll(link.Target, `\`, "/"), "/")
			if !absolute {
				target = path.Join(linksPath, "../..", target)
			}
			if _, content := book.part(target); content != nil {
				return content, nil
			}
		}
	}
	return nil, errors.New("its cells are not in the file")
}

// part returns the first part of the package, by name, whose path ends so.
func (book workbook) part(suffix string) (name string, content []byte) {
	for key, value := range book.Pkg.Range {
		if other, _ := key.(string); strings.HasSuffix(other, suffix) && (name == "" || other < name) {
			name = other
			content, _ = value.([]byte)
		}
	}
	return name, content
}

// dateStyles returns the set of styles that show a date.
func dateStyles(f *excelize.File) map[int]bool {
	if f.Styles == nil || f.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]bool{}
	if f.Styles.NumFmts != nil {
		for _, format := range f.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = showsDate(format.FormatCode)
		}
	}
	dates := map[int]bool{}
	for i, s := range f.Styles.CellXfs.Xf {
		if s.NumFmtID == nil {
			continue
		}
		isDate, isCustom := custom[*s.NumFmtID]
		dates[i] = isDate || !isCustom && isBuiltInDate(*s.NumFmtID)
	}
	return dates
}

// isBuiltInDate knows the formats of ECMA-376, part 1, 18.8.30. Some, such as 34, show a
// date in Japan and Korea but a time of day in China, which its value below 1 then tells.
func isBuiltInDate(id int) bool {
	for _, ids := range [][2]int{{14, 17}, {22, 22}, {27, 31}, {34, 36}, {50, 58}, {71, 74}, {77, 77}, {81, 81}} {
		if ids[0] <= id && id <= ids[1] {
			return true
		}
	}
	return false
}

// showsDate reports whether a number format shows a day, month or year. A time
// of day or a duration stays a number of days.
func showsDate(code string) bool {
	var letters strings.Builder
	for code = strings.ToLower(code); code != ""; {
		first, rest := code[0], code[1:]
		switch {
		case first == '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case first == '[':
			var inside string
			inside, rest, _ = strings.Cut(rest, "]")
			if inside != "" && strings.Trim(inside, "hms") == "" {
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
