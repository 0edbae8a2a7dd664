package table_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/gpnb/gpnb/gplib/table"
)

func in2024(month, day int) time.Time {
	return time.Date(2024, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func workbook(fill func(f *excelize.File)) string {
	f := excelize.NewFile()
	defer f.Close()
	fill(f)
	return must(f.WriteToBuffer()).String()
}

func setRows(f *excelize.File, sheet string, rows ...[]any) {
	for i, row := range rows {
		must(0, f.SetSheetRow(sheet, must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
}

func setFormat(f *excelize.File, from, to, code string) {
	must(0, f.SetCellStyle("Sheet1", from, to, must(f.NewStyle(&excelize.Style{CustomNumFmt: &code}))))
}

// cleanWorkbook shows its values rounded, and its dates in an ambiguous order.
func cleanWorkbook() string {
	return workbook(func(f *excelize.File) {
		setRows(f, "Sheet1",
			[]any{"day", "depth", "load", "site"},
			[]any{in2024(1, 31), -1.5, 1200.25, "Zürich"},
			[]any{in2024(2, 1), 0.25, "980", "São Paulo"},
			[]any{in2024(2, 13), 12.125, -15300.5, "Zürich"})
		setFormat(f, "A3", "A3", "mm/dd/yy")
		setFormat(f, "B2", "B4", "0%")
		setFormat(f, "C2", "C4", `#,##0 "days";[Red]-#,##0`)
	})
}

func TestWorkbookCells(t *testing.T) {
	for _, date1904 := range []bool{false, true} {
		book := workbook(func(f *excelize.File) {
			must(0, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
			setRows(f, "Sheet1",
				[]any{"Log"}, nil,
				[]any{nil, nil, "at", "v", "ok", "took"},
				[]any{nil, nil, in2024(2, 29).Add(90*time.Minute + time.Second), nil, true, 1.5},
				[]any{nil, nil, nil, 1.234, false})
			must(0, f.SetCellDefault("Sheet1", "D4", "0.30000000000000004"))
			setFormat(f, "F4", "F4", "[h]:mm")
		})
		tab := mustParse(t, book)
		checkValues(t, tab, "at time [2024-02-29 01:30:01|]; v number [0.30000000000000004|1.234]; ok text [TRUE|FALSE]; took number [1.5|]")
		if got, want := must(tab.Col("v")).Place(1), `f.csv, row 5, column "v"`; got != want {
			t.Errorf("the place is %s, want %s", got, want)
		}
	}
}

func TestWorkbookNumbersAsText(t *testing.T) {
	book := workbook(func(f *excelize.File) {
		setRows(f, "Sheet1", []any{"a", "b", "c"}, []any{"1.467", "2,5", 1.234}, []any{"736", 3.25, 0.5})
	})
	checkWarning(t, mustParse(t, book), `"1.467" could be 1.467 or 1467`)
	checkValues(t, mustParse(t, book, table.Decimal(",")), "a number [1467|736]; b number [2.5|3.25]; c number [1.234|0.5]")
}

func TestWorkbookSheets(t *testing.T) {
	book := workbook(func(f *excelize.File) {
		setRows(f, "Sheet1", []any{"Read me"}, []any{"The data is on the next sheets."})
		for i, name := range []string{"Hidden", "North", "South"} {
			must(f.NewSheet(name))
			setRows(f, name, []any{"y"}, []any{i})
		}
		must(0, f.SetSheetVisible("Hidden", false))
	})
	tab := mustParse(t, book)
	checkValues(t, tab, "y number [1]")
	checkWarning(t, tab, `sheet "North": the workbook has the sheets "Sheet1", "North", "South"; choose another with gp.Sheet or --sheet`)
	for _, sheet := range []string{"south", "4"} {
		tab = mustParse(t, book, table.Sheet(sheet))
		checkValues(t, tab, "y number [2]")
		checkWarning(t, tab, "")
	}
	_, err := parse(book, table.Sheet("Suoth"))
	checkError(t, err, `did you mean "South"`)
	_, err = parse(book[:len(book)/2])
	checkError(t, err, "damaged or cut short")

	_, err = parse(workbook(func(f *excelize.File) {
		must(0, f.SetCellValue("Sheet1", "XFD1", 1))
		must(0, f.SetCellValue("Sheet1", "A5000", 1))
	}))
	checkError(t, err, "unpacks to more than")
}

func parquetFile[Row any](rows ...Row) string {
	return parquetOf(rows, parquet.MaxRowsPerRowGroup(2))
}

func parquetOf[Row any](rows []Row, opts ...parquet.WriterOption) string {
	var b bytes.Buffer
	must(0, parquet.Write(&b, rows, opts...))
	return b.String()
}

func cleanParquet() string {
	type row struct {
		Day   time.Time `parquet:"day,timestamp(millisecond)"`
		Depth float32   `parquet:"depth,snappy"`
		Load  int64     `parquet:"load,decimal(2:12)"`
		Site  string    `parquet:"site,dict"`
		Index int64     `parquet:"__index_level_0__"`
	}
	return parquetFile(
		row{in2024(1, 31), -1.5, 120025, "Zürich", 7},
		row{in2024(2, 1), 0.25, 98000, "São Paulo", 8},
		row{in2024(2, 13), 12.125, -1530050, "Zürich", 9})
}

// The file was written by pyarrow, with zstd, version 2 pages and Spark's times.
func TestParquetFromArrow(t *testing.T) {
	checkValues(t, must(table.Read(t.Context(), "testdata/arrow.parquet")),
		"half number [1.5|-0.000030517578125|]; at time [2020-01-01 12:00:00||1960-06-01 00:00:00]; price number [-12.34|0.5|]")
}

func TestParquetTypes(t *testing.T) {
	type place struct{ Lat float64 }
	type row struct {
		Day   int32 `parquet:"day,date"`
		Count uint32
		Y     *float64
		OK    bool
		At    place
		Tags  []string
	}
	y := 2.5
	file := parquetFile(row{19753, 4e9, nil, true, place{51.5}, []string{"a", "b"}}, row{-1, 0, &y, false, place{}, nil})
	tab := mustParse(t, file)
	checkValues(t, tab, "day time [2024-01-31|1969-12-31]; Count number [4000000000|0]; Y number [|2.5]; OK text [true|false]; At.Lat number [51.5|0]")
	checkWarning(t, tab, `skipped "Tags"`)
	checkValues(t, must(mustParse(t, file, table.AsText("count")).Select("count")), "Count text [4000000000|0]")

	_, err := parse(file[:len(file)-20])
	checkError(t, err, "damaged or cut short")
	// A footer whose list of columns claims two billion entries.
	_, err = parse("PAR1\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x00\x0a\x00\x00\x00PAR1")
	checkError(t, err, "damaged or cut short")
}

func TestStringsStayStrings(t *testing.T) {
	type row struct {
		Code, Land, Rank string
		Y                float64
	}
	book := workbook(func(f *excelize.File) {
		setRows(f, "Sheet1", []any{"Code", "Land", "Rank", "Y"}, []any{"007", "NA", "1", 1}, []any{"7", "NA", "2", 2})
	})
	for _, file := range []string{book, parquetFile(row{"007", "NA", "1", 1}, row{"7", "NA", "2", 2})} {
		checkValues(t, mustParse(t, file), "Code text [007|7]; Land text [NA|NA]; Rank text [1|2]; Y number [1|2]")
		checkValues(t, mustParse(t, file, table.AsNumber("rank"), table.Missing("007")),
			"Code text [|7]; Land text [NA|NA]; Rank number [1|2]; Y number [1|2]")
	}
}

func TestLongIntegersKeepTheirDigits(t *testing.T) {
	const a, b = 4111222333444555009, 4111222333444555137
	const want = "source text [4111222333444555009|4111222333444555137|5]"
	type signed struct {
		ID int64 `parquet:"source"`
	}
	type unsigned struct {
		ID uint64 `parquet:"source"`
	}
	type decimal struct {
		ID int64 `parquet:"source,decimal(0:18)"`
	}
	for _, file := range []string{
		fmt.Sprintf("source\n%d\n%d\n5", a, b),
		fmt.Sprintf(`{"source":[%d,%d,5]}`, a, b),
		fmt.Sprintf(`{"source":["%d","%d","5"]}`, a, b),
		workbook(func(f *excelize.File) {
			setRows(f, "Sheet1", []any{"source"}, []any{int64(a)}, []any{int64(b)}, []any{5})
		}),
		parquetFile(signed{a}, signed{b}, signed{5}),
		parquetFile(unsigned{a}, unsigned{b}, unsigned{5}),
		parquetFile(decimal{a}, decimal{b}, decimal{5}),
	} {
		tab := mustParse(t, file)
		checkValues(t, tab, want)
		checkWarning(t, tab, "more digits than a float64 keeps")
		checkValues(t, mustParse(t, file, table.AsText("source")), want)
		checkValues(t, mustParse(t, file, table.AsNumber("source")), "source number [4111222333444555300|4111222333444555300|5]")
		var csv strings.Builder
		must(0, tab.WriteCSV(&csv))
		checkValues(t, mustParse(t, csv.String()), want)
	}
	// Nanoseconds may be rounded, and round numbers lose nothing.
	checkValues(t, mustParse(t, "time,y\n1704067200000000001,12000000000000000000"), "time number [1704067200000000000]; y number [12000000000000000000]")
	type blob struct{ ID []byte }
	checkValues(t, mustParse(t, parquetFile(blob{[]byte{0xfe}}, blob{[]byte{0xff}})), "ID text [0xfe|0xff]")
}

func TestBuiltInDateFormats(t *testing.T) {
	for id, want := range map[int]string{
		14: "time [2024-01-01]", 34: "time [2024-01-01]", 35: "time [2024-01-01]", 71: "time [2024-01-01]",
		72: "time [2024-01-01]", 81: "time [2024-01-01]", 3: "number [45292]", 46: "number [45292]",
	} {
		book := workbook(func(f *excelize.File) {
			setRows(f, "Sheet1", []any{"a", "b"}, []any{45292, 0.25})
			style := must(f.NewStyle(&excelize.Style{NumFmt: 1}))
			f.Styles.CellXfs.Xf[style].NumFmtID = &id
			must(0, f.SetCellStyle("Sheet1", "A2", "B2", style))
		})
		checkValues(t, mustParse(t, book), "a "+want+"; b number [0.25]")
	}
}

func TestMergedCellsAreFilledInTheDataOnly(t *testing.T) {
	book := workbook(func(f *excelize.File) {
		setRows(f, "Sheet1", []any{"Survey"}, []any{"k", "y", "site"}, []any{1, 5, "a"}, []any{nil, 6}, []any{2, 7})
		for _, span := range [][2]string{{"A1", "C1"}, {"A3", "A4"}, {"C3", "C5"}} {
			must(0, f.MergeCell("Sheet1", span[0], span[1]))
		}
	})
	checkValues(t, mustParse(t, book), "k number [1|1|2]; y number [5|6|7]; site text [a|a|a]")
}

// The values are those that pandas' start_time gives.
func TestPandasPeriodsAndDurations(t *testing.T) {
	type row struct{ V int64 }
	for kind, want := range map[string]string{
		"period[M]":      "time [1978-05-01]",
		"period[Y-DEC]":  "time [2070-01-01]",
		"period[Y-JUN]":  "time [2069-07-01]",
		"period[Q-DEC]":  "time [1995-01-01]",
		"period[Q-NOV]":  "time [1994-12-01]",
		"period[W-SUN]":  "time [1971-11-22]",
		"period[W-WED]":  "time [1971-11-25]",
		"period[W-SAT]":  "time [1971-11-28]",
		"period[D]":      "time [1970-04-11]",
		"period[15min]":  "time [1970-01-01 01:40:00]",
		"timedelta64[s]": fmt.Sprintf("number [%v]", 100.0/86400),
	} {
		metadata := `{"columns":[{"field_name":"V","numpy_type":"` + kind + `"}]}`
		checkValues(t, mustParse(t, parquetOf([]row{{100}}, parquet.KeyValueMetadata("pandas", metadata))), "V "+want)
	}
	stale := parquet.KeyValueMetadata("pandas", `{"index_columns":[{"name":"year","start":2000,"stop":2006,"step":1}]}`)
	checkValues(t, mustParse(t, parquetOf([]row{{1}}, stale)), "V number [1]")
}

func lz4Parquet(pageVersion int) string {
	type row struct {
		Y    *float64
		Site string `parquet:",dict"`
	}
	rows := []row{{new(1.5), "oak"}, {nil, "ash"}, {new(2.5), "oak"}}
	return parquetOf(rows, parquet.Compression(&parquet.Lz4Raw), parquet.DataPageVersion(pageVersion), parquet.MaxRowsPerRowGroup(2))
}

func TestParquetInLZ4(t *testing.T) {
	for _, version := range []int{1, 2} {
		checkValues(t, mustParse(t, lz4Parquet(version)), "Y number [1.5||2.5]; Site text [oak|ash|oak]")
	}
}

// The file, which pyarrow wrote, has 3 million rows of 6 columns.
func TestSmallParquetOfManyRows(t *testing.T) {
	tab := must(table.Read(t.Context(), "testdata/constant.parquet"))
	checkValues(t, tab.Tail(2), "a number [0|1]; b number [0|1]; c number [0|1]; d number [0|1]; e number [0|1]; f number [0|1]")
	if tab.Len() != 3_000_000 {
		t.Errorf("it has %d rows", tab.Len())
	}
}

func TestPandasZonesAreMarked(t *testing.T) {
	type row struct {
		V int64 `parquet:"V,timestamp(millisecond)"`
	}
	for zone, want := range map[string]string{
		"UTC": "1970-01-01", "+05:30": "1970-01-01 05:30:00+05:30", "Europe/Berlin": "1970-01-01 00:00:00+00:00",
	} {
		metadata := `{"columns":[{"field_name":"V","metadata":{"timezone":"` + zone + `"}}]}`
		checkValues(t, mustParse(t, parquetOf([]row{{0}}, parquet.KeyValueMetadata("pandas", metadata))), "V time ["+want+"]")
	}
}
