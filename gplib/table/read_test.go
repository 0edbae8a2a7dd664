package table_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

const clean = `day,depth,load,site
2024-01-31,-1.5,1200.25,Zürich
2024-02-01,0.25,980,São Paulo
2024-02-13,12.125,-15300.5,Zürich
`

const cleanValues = `day time [2024-01-31|2024-02-01|2024-02-13]; depth number [-1.5|0.25|12.125]; ` +
	`load number [1200.25|980|-15300.5]; site text [Zürich|São Paulo|Zürich]`

func parse(text string, opts ...table.Option) (*table.Table, error) {
	return table.ReadFrom(context.Background(), strings.NewReader(text), "f.csv", opts...)
}

func mustParse(t testing.TB, text string, opts ...table.Option) *table.Table {
	t.Helper()
	tab, err := parse(text, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return tab
}

// values spells out the data columns, or fails as using them would.
func values(tab *table.Table) (string, error) {
	var parts []string
	for _, name := range tab.DataNames() {
		c, err := tab.Col(name)
		if err == nil && c.Kind() != table.Text {
			_, err = c.Floats()
		}
		if err != nil {
			return "", err
		}
		parts = append(parts, fmt.Sprintf("%s %v [%s]", name, c.Kind(), strings.Join(c.Strings(), "|")))
	}
	return strings.Join(parts, "; "), nil
}

func checkValues(t *testing.T, tab *table.Table, want string) {
	t.Helper()
	if got, err := values(tab); err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

// checkWarning wants no warnings if want is empty.
func checkWarning(t *testing.T, tab *table.Table, want string) {
	t.Helper()
	if got := strings.Join(tab.Warnings(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("warnings are %q, want %q", got, want)
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error is %v, want %q", err, want)
	}
}

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// eachLine rewrites the lines of the clean file; the header is line 0.
func eachLine(change func(i int, line string) string) string {
	var b strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(clean), "\n") {
		b.WriteString(change(i, line) + "\n")
	}
	return b.String()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encode(e encoding.Encoding, text string) string { return must(e.NewEncoder().String(text)) }

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return b.String()
}

func zipped(text string, names ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		must(must(w.Create(name)).Write([]byte(text)))
	}
	must(0, w.Close())
	return b.String()
}

const cleanLines = `{"day": "2024-01-31", "depth": -1.5, "load": 1200.25, "site": "Z\u00fcrich"}
{"depth": 0.25, "day": "2024-02-01", "load": 980, "site": "São Paulo"}
{"day": "2024-02-13", "depth": 12.125, "load": "-15300.5", "site": "Zürich"}`

type form struct{ name, text, warning string }

// cleanForms are ways to save the clean file.
func cleanForms() []form {
	semicolons := swap(clean, ",", ";")
	commas := swap(semicolons, ".", ",")
	header, body, _ := strings.Cut(clean, "\n")
	records := "[" + swap(cleanLines, "\n", ",\n") + "]"
	dates := func(a, b, c string) string { return swap(clean, "2024-01-31", a, "2024-02-01", b, "2024-02-13", c) }
	return []form{
		{"clean", clean, ""},
		{"semicolons", semicolons, ""},
		{"tabs", swap(clean, ",", "\t"), ""},
		{"pipes", swap(clean, ",", "|"), ""},
		{"spaces", swap(clean, ",", " ", "São Paulo", `"São Paulo"`), ""},
		{"aligned", eachLine(func(_ int, l string) string { return "  " + swap(l, ",", "    ") + " " }), ""},
		{"Markdown", swap(eachLine(func(_ int, l string) string { return "| " + swap(l, ",", " | ") + " |" }), "site |\n", "site |\n|---|--:|--:|---|\n"), ""},
		{"code fence", "```csv\n" + clean + "```\n", ""},
		{"space after commas", swap(clean, ",", ", "), ""},
		{"all quoted", eachLine(func(_ int, l string) string { return `"` + swap(l, ",", `","`) + `"` }), ""},
		{"sep line", "sep=;\n" + semicolons, ""},
		{"gzip", gzipped(clean), ""},
		{"zip", zipped(clean, "data.csv", "__MACOSX/._data.csv"), ""},

		{"CRLF", swap(clean, "\n", "\r\n"), ""},
		{"CR", swap(clean, "\n", "\r"), ""},
		{"CRCRLF", swap(clean, "\n", "\r\r\n"), ""},
		{"no last line end", strings.TrimSpace(clean), ""},
		{"BOM", "\uFEFF" + clean, ""},
		{"UTF-16", encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), swap(clean, ",", "\t", "\n", "\r\n")), ""},
		{"UTF-16 big-endian", encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean), ""},
		{"separate accents", swap(clean, "ü", "u\u0308"), ""},

		{"decimal commas", commas, ""},
		{"quoted decimal commas", swap(clean, "-1.5", `"-1,5"`, "1200.25", `"1200,25"`, "0.25", `"0,25"`, "12.125", `"12,125"`, "-15300.5", `"-15300,5"`), ""},
		{"thousands commas", swap(clean, "1200.25", `"1,200.25"`, "-15300.5", `"-15,300.5"`), ""},
		{"thousands points", swap(commas, "1200", "1.200", "15300", "15.300"), ""},
		{"thousands spaces", swap(commas, "1200", "1\u00a0200", "15300", "15\u202f300"), ""},
		{"thousands apostrophes", swap(semicolons, "1200", "1'200", "15300", "15’300"), ""},
		{"percent", swap(clean, "-1.5", "-150%", ",0.25", ",25 %", "12.125", "1212.5%"), ""},
		{"currency", swap(clean, "1200", "$1200", "980", "$ 980", "-15300", "-$15300"), ""},
		{"Unicode minus", swap(clean, ",-", ",−"), ""},
		{"accountant's minus", swap(clean, "-1.5", "(1.5)", "-15300.5", "15300.5-"), ""},
		{"exponents", swap(clean, "980", "9.8E+02", "12.125", "1.2125D+01"), ""},
		{"full-width digits", swap(clean, "980", "９８０"), ""},

		{"day first", dates("31/01/2024", "01/02/2024", "13/02/2024"), ""},
		{"month first", dates("1/31/2024", "2/1/2024", "2/13/2024"), ""},
		{"dotted dates", dates("31.01.2024", "01.02.2024", "13.02.2024"), ""},
		{"short years", dates("31/01/24", "01/02/24", "13/02/24"), "years of two digits"},
		{"month names", dates("31 Jan 2024", `"February 1st, 2024"`, "13-FEB-2024"), ""},
		{"zones", dates("2024-01-31T00:00:00Z", "2024-02-01 00:00+00:00", "2024-02-12 24:00 GMT"), ""},
		{"compact dates", dates("20240131", "20240201", "20240213"), ""},

		{"title", "Survey of wells, 2024\n\n" + clean, "starts at row 3"},
		{"padded title", "Survey,,,\n,,,\n" + clean, "starts at row 3"},
		{"settings", "Gain,5\nRate,100\n" + clean, "skipped 2 rows"},
		{"comments", "# made by a logger, v2\n#\n" + header + "\n# restart\n" + body, ""},
		{"header in a comment", "# " + clean, ""},
		{"group names", "When,Readings,,\n" + clean, "starts at row 2"},
		{"units", header + "\n,m,[kN],\n" + body, "second row of the header"},
		{"repeated header", swap(clean, "\n2024-02-13", "\n"+header+"\n2024-02-13"), "repeated the header"},
		{"empty rows", "\n" + swap(clean, "\n", "\n,,,\n  \n"), ""},
		{"empty columns", eachLine(func(_ int, l string) string { return "," + swap(l, ",", ",,") + "," }), ""},
		{"named empty column", swap(swap(clean, "\n", ",\n"), "site,", "site,notes"), `no values under "notes"`},
		{"comma ends rows only", header + "\n" + swap(body, "\n", ",\n"), ""},
		{"total", clean + "Total,10.875,-13120.25,\n", "below the data"},
		{"source note", clean + "\nSource: own work, 2024\n", "below the data"},
		{"padded names", swap(clean, "depth", " depth\u00a0"), ""},
		{"pandas row names", eachLine(func(i int, l string) string { return []string{"", "0", "1", "2"}[i] + "," + l }), ""},
		{"pandas twice", eachLine(func(i int, l string) string { return []string{"Unnamed: 0", "0", "1", "2"}[i] + "," + l }), ""},
		{"R write.csv", eachLine(func(i int, l string) string { return []string{`""`, `"1"`, `"2"`, `"3"`}[i] + "," + l }), ""},
		{"R write.table", eachLine(func(i int, l string) string {
			return []string{"", `"1" `, `"2" `, `"3" `}[i] + swap(l, ",", " ", "São Paulo", `"São Paulo"`)
		}), ""},

		{"JSON Lines", cleanLines, ""},
		{"JSON records", records, ""},
		{"JSON wrapped", `{"count": 3, "data": ` + records + "}", ""},
		{"JSON columns", `{"day": ["2024-01-31", "2024-02-01", "2024-02-13"], "depth": [-1.5, 0.25, 12.125],
			"load": [1200.25, 980, -15300.5], "site": ["Zürich", "São Paulo", "Zürich"]}`, ""},
		{"xlsx", cleanWorkbook(), ""},
		{"Parquet", cleanParquet(), ""},
	}
}

func TestFormsOfOneFile(t *testing.T) {
	for _, f := range cleanForms() {
		t.Run(f.name, func(t *testing.T) {
			tab := mustParse(t, f.text)
			checkValues(t, tab, cleanValues)
			checkWarning(t, tab, f.warning)
		})
	}
}

type options = []table.Option

var readings = []struct {
	text    string
	opts    options
	want    string
	warning string
}{
	{"1,2\n3,4\n", nil, "V1 number [1|3]; V2 number [2|4]", "no header"},
	{"oak,1\nash,2\n", nil, "V1 text [oak|ash]; V2 number [1|2]", "no header"},
	{"Site 1,5\nSite 2,7", nil, "V1 text [Site 1|Site 2]; V2 number [5|7]", "no header"},
	{"1,5 2,5\n3,5 4,5\n", nil, "V1 number [1.5|3.5]; V2 number [2.5|4.5]", "no header"},
	{"1,5;2,5\n3,5;4,5\n", nil, "V1 number [1.5|3.5]; V2 number [2.5|4.5]", "no header"},
	{"a,b\nc,d\n", options{table.Header(0)}, "V1 text [a|c]; V2 text [b|d]", ""},
	{"7,9\n1,2\n", options{table.Header(1)}, "7 number [1]; 9 number [2]", ""},
	{"Title\ny\n1\n2\n", options{table.Header(2)}, "y number [1|2]", ""},
	{",0,1\n0,1.5,2\n1,2.5,3", nil, "0 number [1.5|2.5]; 1 number [2|3]", "taken as the header"},
	{"land,2019,2020\nA,1.5,2\nB,3,4", nil, "land text [A|B]; 2019 number [1.5|3]; 2020 number [2|4]", "taken as the header"},
	{"Device,XR\nUser,Bob\nGain,5\nt,volts\n1,2\n3,4\n5,6", nil, "t number [1|3|5]; volts number [2|4|6]", "starts at row 4"},
	{"   x  blood pressure      city\n9  1             2.5  New York\n10 2                      Rome\n", nil,
		"x number [1|2]; blood pressure number [2.5|]; city text [New York|Rome]", ""},
	{"Title\nx   y\n1   2\n3   4", nil, "x number [1|3]; y number [2|4]", "starts at row 2"},
	{"My data\nx  y\n1  2\n3  4", nil, "x number [1|3]; y number [2|4]", "starts at row 2"},
	{`[{"date":1706659200000}]`, nil, "date time [2024-01-31]", ""},
	{"sex,y\nM,-\nF,1\nM,2", nil, "sex text [M|F|M]; y number [|1|2]", ""},
	{"y\nNA\nNA", nil, "", `no values under "y"`},
	{"x,y\n1,2;\n3,4;", nil, "x number [1|3]; y text [2;|4;]", ""},
	{"x,x,,y\n1,2,3,4", nil, "x number [1]; x_2 number [2]; V3 number [3]; y number [4]", `named "x_2"`},
	{"t\n2021-01-03 12:00\n2021-01-04 13:00", nil, "t time [2021-01-03 12:00:00|2021-01-04 13:00:00]", ""},
	{"id,y\n#1,2\n#2,3\n#3,4", nil, "id text [#1|#2|#3]; y number [2|3|4]", ""},
	{"a,y\n\"p,\"\"q\"\"\nr\",1\n5\" nail,2", nil, "a text [p,\"q\"\nr|5\" nail]; y number [1|2]", ""},
	{"x,y\n1,NA\n2,\n3,NaN\n4,null\n5,-\n6,#N/A\n7,8", nil, "x number [1|2|3|4|5|6|7]; y number [||||||8]", ""},
	{"x,y\n1,None\n2,NA\n3,some", nil, "x number [1|2|3]; y text [None||some]", ""},
	{"x,y\n007,NA\n1.10,EU", options{table.AsText("X", "y")}, "x text [007|1.10]; y text [NA|EU]", ""},
	{"x,y\n1,1st\n2,2nd", nil, "x number [1|2]; y text [1st|2nd]", ""},
	{"y\nA\nB\n3\nA", nil, "y text [A|B|3|A]", "1 number among them"},
	{"y\noak\nOak\nash", nil, "y text [oak|Oak|ash]", "count as two labels"},
	{"x,y\n1.234,2\n2.345,3", nil, "x number [1.234|2.345]; y number [2|3]", ""},
	{"x;y\n1.234;2,5\n950;3", nil, "x number [1234|950]; y number [2.5|3]", ""},
	{"x;y\n1.234;2\n950;3", options{table.Decimal(",")}, "x number [1234|950]; y number [2|3]", ""},
	{"x,y\n\"1,234\",2", nil, "x number [1234]; y number [2]", "was read as 1234"},
	{"x;y\n1,234;2", nil, "x number [1.234]; y number [2]", "was read as 1.234"},
	{"x\n1,5\n2,5", options{table.Decimal(",")}, "x number [1.5|2.5]", ""},
	{"x:y\n1:2", options{table.Sep(":")}, "x number [1]; y number [2]", ""},
	{"d\n01/02/2024", options{table.Dates("mdy")}, "d time [2024-01-02]", ""},
	{"d\n01/02/2024", options{table.Dates("DMY")}, "d time [2024-02-01]", ""},
	{"d\n01.02.2024", nil, "d time [2024-02-01]", ""},
	{"date\n45322\n45323.5", nil, "date time [2024-01-31 00:00:00|2024-02-01 12:00:00]", "spreadsheet's dates"},
	{"price\n20240131", nil, "price number [20240131]", ""},
	{"\xe2\xe5\xf1\n1", options{table.Encoding("cp1251")}, "вес number [1]", ""},
	{`{"x":{"0":1,"1":2},"y":{"0":NaN,"1":-Infinity}}`, nil, "x number [1|2]; y number [|-Inf]", ""},
	{`{"columns":["x","y"],"index":[0],"data":[[1.234,2]]}`, nil, "x number [1.234]; y number [2]", ""},
	{`[{"a":1},{"at":{"lat":2},"ok":true}]`, nil, "a number [1|]; at.lat number [|2]; ok text [|true]", ""},

	// Rows to skip.
	{"a,b\n7,8\nx,y\n1,2\n3,4\n9,9\n\n", options{table.Skip(2), table.SkipLast(1)}, "x number [1|3]; y number [2|4]", ""},
	{"say \"\nx,y\n0,0\n;;;\n1,2", options{table.Header(2), table.Skip(4)}, "x number [1]; y number [2]", ""},
	{"x,y\n1,2,3\n4,5,6", options{table.Header(0), table.Skip(1)}, "V1 number [1|4]; V2 number [2|5]; V3 number [3|6]", ""},
	{`{"y":[1,2,3,4]}`, options{table.Skip(1), table.SkipLast(2)}, "y number [2]", ""},
	{`[["a"],["y"],[1],[2]]`, options{table.Skip(1), table.SkipLast(1)}, "y number [1]", ""},

	// Headers of several rows, as yfinance and loggers write them.
	{"Price,Close,Volume\nTicker,AB,AB\nDate,,\n2024-01-02,1.5,30\n2024-01-03,2.5,40", nil,
		"Date time [2024-01-02|2024-01-03]; Close number [1.5|2.5]; Volume number [30|40]", "rows 2"},
	{"Price,Close,Close\nTicker,AB,CD\nDate,,\n2024-01-02,1.5,3\n2024-01-03,2.5,4", nil,
		"Date time [2024-01-02|2024-01-03]; Close AB number [1.5|2.5]; Close CD number [3|4]", "rows 2"},
	{"Price,Close\nTicker,AB\nDate,\n2024-01-02,1.5\n2024-01-03,2.5", nil,
		"Date time [2024-01-02|2024-01-03]; Close number [1.5|2.5]", "rows 2"},
	{"at,n,a,b\nTS,RN,,\n,,,Avg\n2024-01-02,0,1,2\n2024-01-03,1,3,4", nil,
		"at time [2024-01-02|2024-01-03]; n number [0|1]; a number [1|3]; b number [2|4]", "to 3 were skipped"},
	{"#x y\n#a b\n1 2\n3 4", options{table.Header(1)}, "x number [1|3]; y number [2|4]", ""},
	{"# written by hand\n# bx by bz\n1 2 3\n4 5 6", nil, "bx number [1|4]; by number [2|5]; bz number [3|6]", "row 2"},

	// Times of day and durations.
	{"t\n06:00\n6:00:00 PM\n36:00\n-0:45", nil, "t number [0.25|0.75|1.5|-0.03125]", "read as days"},
	{"t\n2 days 06:00:00\n-1 days +18:00:00\n3 days\nNaT", options{table.Sep(",")}, "t number [2.25|-0.25|3|]", "read as days"},
	{"id,00:00,00:30\na,1,2\nb,3,4", nil, "id text [a|b]; 00:00 number [1|3]; 00:30 number [2|4]", ""},
	{"d,t,y\n20240131,08:30,1\n20240201,,2", options{table.JoinTime("D", "t")}, "d time [2024-01-31 08:30:00|]; y number [1|2]", ""},
	{"date\n202401311205", nil, "date time [2024-01-31 12:05:00]", ""},
	{"date\n20240131", options{table.AsNumber("date")}, "date number [20240131]", ""},
	{"y\n1", options{table.AsText("x"), table.JoinTime("d", "t"), table.WherePresent()}, "y number [1]", ""},

	// Types that JSON gives its values.
	{`[{"a":"007","b":"NA","c":"1","y":1},{"a":"7","b":NaN,"c":"2","y":"NA"}]`, nil,
		"a text [007|7]; b text [NA|]; c text [1|2]; y number [1|]", `--number "c"`},
	{`[{"c":"1","y":1}]`, options{table.AsNumber("c")}, "c number [1]; y number [1]", ""},
	{`[{"year":"2020","y":"1.5"},{"year":"2021","y":"."}]`, nil, "year number [2020|2021]; y number [1.5|]", ""},
	{`{"version":["1.1","1.10"]}`, nil, "version text [1.1|1.10]", "stored as text"},
	{`[{"a":"# 1","b":"---"},{"a":"a","b":"b"}]`, nil, "a text [# 1|a]; b text [---|b]", ""},
	{`[{"date":-86400000},{"date":0}]`, nil, "date time [1969-12-31|1970-01-01]", ""},
	{`[{"time":3600000},{"time":7200000}]`, nil, "time number [3600000|7200000]", ""},

	// The shapes of JSON.
	{`{"columns":["y","z"],"index":[0,86400000],"data":[[1,2],[3,4]]}`, nil,
		"index time [1970-01-01|1970-01-02]; y number [1|3]; z number [2|4]", ""},
	{`{"name":null,"index":[0.5,1.5],"data":[1,2]}`, nil, "index number [0.5|1.5]; y number [1|2]", ""},
	{`{"y":{"2000":1,"2001":2},"z":{"2000":3,"2001":4}}`, nil, "y number [1|2]; z number [3|4]", `"index" holds row names`},
	{`{"0":{"y":1,"z":3},"1":{"y":2,"z":4}}`, nil, "y number [1|2]; z number [3|4]", ""},
	{`{"p":{"kind":"oak","y":1},"q":{"kind":"ash","y":2}}`, nil, "kind text [oak|ash]; y number [1|2]", "row names"},
	{`{"y":{"p":1,"q":2},"z":{"p":3,"q":4}}`, nil, "y number [1|2]; z number [3|4]", "taken for columns"},
	{`{"lat":52,"units":{"y":"m"},"hourly":{"x":[1,2],"y":[3,4]}}`, nil, "x number [1|2]; y number [3|4]", ""},

	{"\\k = 1\n|  a b|   y|\n| char| int|\n|     |    |\n| null| -77|\n   p q  -77\n  null    2\n", nil, "a b text [p q|]; y number [|2]", ""},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		t.Run(c.text, func(t *testing.T) {
			tab := mustParse(t, c.text, c.opts...)
			checkValues(t, tab, c.want)
			checkWarning(t, tab, c.warning)
		})
	}
}

// refusals fail when they are read, or when the faulty column is used.
var refusals = []struct {
	text string
	opts options
	want string
}{
	{"", nil, "f.csv: there is no data"},
	{"\n#\n1,2,3", options{table.Header(2)}, "row 2: the header has 1 name but every row has 3 values"},
	{"x,y\n", nil, "no rows of data"},
	{"x,y\n1,2\n3\n4,5", nil, "row 3: 1 value where the table has 2 columns"},
	{"x,y\n1,2\n3,4,5", nil, "row 3: 3 values"},
	{"x,y\n1,2,5\n2,3,7", nil, "2 names but every row has 3 values; give each column one name, and quote any decimal comma"},
	{"x,y,z\n1,2\n3,4", nil, "3 names but every row has 2 values"},
	{"t y\n2021-01-03 12:00 1.5\n2021-01-04 13:00 2.5", nil, "every row has 3 values; give each column one name, and quote any value that holds a space"},
	{"x,y\n1,\"a\n2,b", nil, "row 2: a quote"},
	{"x,y\n1,2\n\n# note\n2,n/a?\n3,4", nil, `f.csv, row 5, column "y": "n/a?" is not a number`},
	{"x,y\n1,2\n2,oops", nil, `gp.AsText("y") or --text "y"`},
	{"x,y\noops,1\n2,3\n3,4", nil, `row 2, column "x"`},
	{"name,y\nann,oops\nbob,2\ncy,3", nil, `row 2, column "y"`},
	{"x,y\n1,2\nfoo,bar\n3,4", nil, `row 3, column "x"`},
	{"x,y\n1,ND\n2,ND\n3,ND\n4,0.5", nil, `"ND" is not a number`},
	{"x,y\n1,12 kg\n2,13 kg", nil, `"12 kg" is not a number`},
	{"x,y\n1,#DIV/0!\n2,#DIV/0!\n3,1", nil, `"#DIV/0!" is not a number`},
	{"x,y\n1,12%\n2,13\n3,14%", nil, `"13" is not in the same unit`},
	{"x;y\n1;2,5\n2;3.5\n3;4,5", nil, `"3.5" is not a number where the decimal mark is ","`},
	{"x;y\n1.234;2\n2.345;3", nil, "could be 1.234 or 1234; name the decimal mark with gp.Decimal"},
	{"x\ty\n1,234\t2", nil, "--decimal"},
	{"x\n1,5\n2,5", nil, "could be one number or two"},
	{"d,y\n01/02/2024,1\n02/02/2024,2", nil, `day first (gp.Dates("dmy") or --dates dmy) or month first`},
	{"d\n24-01-15\n24-01-16", nil, "or year first"},
	{"d\n13/01/2024\n14/01/2024\n01/15/2024", nil, `row 4, column "d": "01/15/2024" is no date in the order dmy`},
	{"d\n2023-02-28\n2023-02-29", nil, "not in the calendar"},
	{"d\n2023-02-28\nsoon", nil, `"soon" is not a date`},
	{"{\"a\":1}\n{\"a\":2}\n{\"a\":}", nil, "line 3: not valid JSON"},
	{`[{"y":1},{"y":"oops"}]`, nil, `row 2, column "y"`},
	{`{"x":[1,2],"y":[1]}`, nil, "do not have the same rows"},
	{gzipped(clean)[:40], nil, "damaged or cut short"},
	{zipped(clean, "a.csv", "b.csv"), nil, "holds 2 files"},
	{zipped("", "content.xml"), nil, "save it as xlsx or CSV"},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", nil, "old xls workbook"},
	{"\n<!DOCTYPE html>\n<html>", nil, "web page"},
	{"\x89PNG\r\n\x1a\n\x00\x01\x02\x03", nil, "not text"},
	{clean, options{table.Sheet("a")}, "only an xlsx workbook has sheets"},
	{clean, options{table.Sep("ab")}, "--sep"},
	{clean, options{table.Decimal(";")}, "--decimal"},
	{clean, options{table.Dates("us")}, "--dates"},
	{clean, options{table.Header(-1)}, "--header"},
	{clean, options{table.Header(9)}, "row 9 is empty"},
	{clean, options{table.Encoding("runes")}, "--encoding"},
	{clean, options{table.AsText("stie")}, `did you mean "site"`},
	{clean, options{table.Skip(-1)}, "--skip"},
	{clean, options{table.SkipLast(9)}, "no rows of data are left"},
	{cleanLines, options{table.Skip(2), table.SkipLast(1)}, "no rows of data are left"},
	{clean, options{table.JoinTime("site", "depth")}, `column "site" holds no dates`},
	{clean, options{table.JoinTime("day", "depth")}, `row 2: column "depth" holds no time of day`},
	{`{"x":[1,2],"y":["0.5 m","0.7 m"]}`, nil, `"0.5 m" is not a number`},
	{"x,y\n1,2\n2,3\n3,4\noops,5,6", nil, "row 5: 3 values"},
	{"t\n08:30\n09:30\n5", nil, `"5" is not in the same unit`},
	{`{"a":{"rows":[[1]]},"b":{"rows":[[2]]}}`, nil, `the tables "a.rows" and "b.rows"`},
	{`{"columns":["y"],"index":[1,2],"data":[[1]]}`, nil, "1 row but an index of 2"},
	{`{"columns":["y"],"data":[[1,2]]}`, nil, "names 1 column but has a row of 2 values"},
	{"@relation r\n@attribute y real\n@data\n{0 1}", nil, "row 4: sparse ARFF"},
	{"@relation r\n@attribute y real\n@data\n1,2", nil, "row 4: 2 values"},
	{"|  x|  y|\n  1234  5\n", nil, "row 2: a value stands under a bar"},
	{gzipped("<html>"), nil, "f.csv: this is a web page"},

	// No option cancels another, or goes unheeded.
	{clean, options{table.Sep(";"), table.Sep(",")}, `Sep is given twice, as ";" and as ","`},
	{clean, options{table.AsText("load"), table.AsNumber("Load")}, `column "load" in two ways`},
	{clean, options{table.AsText("day"), table.JoinTime("day", "depth")}, `column "day" in two ways`},
	{cleanLines, options{table.Header(2)}, "names its own columns"},
	{cleanParquet(), options{table.Header(0)}, "names its own columns"},
	{cleanWorkbook(), options{table.Sep(";")}, "only a text file has a separator"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.want, func(t *testing.T) {
			tab, err := parse(c.text, c.opts...)
			if err == nil {
				_, err = values(tab)
			}
			checkError(t, err, c.want)
		})
	}
}

func TestBadColumnSparesTheOthers(t *testing.T) {
	tab := mustParse(t, "x,bad,y\n1,2,3\n4,oops,6\n")
	checkWarning(t, tab, `row 3, column "bad"`)
	checkValues(t, must(tab.Drop("bad")), "x number [1|4]; y number [3|6]")
	checkWarning(t, must(tab.Drop("bad")), "")
}

func TestFilesAndStandardInput(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "wells.csv")
	must(0, os.WriteFile(path, []byte(clean), 0o600))
	checkValues(t, must(table.Read(t.Context(), path)), cleanValues)

	stdin := os.Stdin
	defer func() { os.Stdin = stdin }()
	os.Stdin = must(os.Open(path))
	defer os.Stdin.Close()
	checkValues(t, must(table.Read(t.Context(), "-")), cleanValues)

	_, err := table.Read(t.Context(), filepath.Join(dir, "well.csv"))
	if checkError(t, err, `wells.csv"?`); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
	_, err = table.Read(t.Context(), dir)
	checkError(t, err, "is a folder")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Read(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, the error is %v", err)
	}
}

// A file of some megabytes is read in chunks, and its late rows are past the
// sample that chooses the layout.
func TestLargeFile(t *testing.T) {
	const n = 20_000
	for _, label := range []string{strings.Repeat("a", 100), `"` + strings.Repeat("a\n", 50) + `b"`} {
		var b strings.Builder
		b.WriteString("i,label,y\n")
		want := make([]float64, n)
		for i := range n {
			want[i] = float64(i)
			fmt.Fprintf(&b, "%d,%s,%d.5\n", i, label, i)
			if i%1000 == 0 {
				b.WriteString("\n")
			}
		}
		tab := mustParse(t, swap(b.String(), ",19998.5", ",oops"))
		if got := must(must(tab.Col("i")).Floats()); !slices.Equal(got, want) {
			t.Errorf("the %d rows are not those written", len(got))
		}
		checkWarning(t, tab, `row 20020, column "y": "oops"`)
		_, err := parse(swap(b.String(), ",19998.5", ""))
		checkError(t, err, "row 20020: 2 values")
	}
}

// hugeFile claims a size, and fails the test if it is read.
type hugeFile struct {
	fs.FileInfo
	t *testing.T
}

func (f hugeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (hugeFile) IsDir() bool                  { return false }
func (hugeFile) Mode() fs.FileMode            { return 0 }
func (hugeFile) Size() int64                  { return 5 << 30 }
func (f hugeFile) Read([]byte) (int, error) {
	f.t.Error("the file was read")
	return 0, fs.ErrClosed
}

func TestLimits(t *testing.T) {
	_, err := table.ReadFrom(t.Context(), hugeFile{t: t}, "huge.csv")
	checkError(t, err, "limit of 4 GiB")

	_, err = parse(strings.Repeat(gzipped(strings.Repeat("0", 1<<20)), 200))
	checkError(t, err, "unpacks to more than 128 MiB")

	_, err = parse(strings.Repeat("a,", 100_000)+"a\n", table.Sep(","))
	checkError(t, err, "limit of 100,000 columns")

	var sparse strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&sparse, "{\"k%d\":1}\n", i)
	}
	_, err = parse(sparse.String())
	checkError(t, err, "unpacks to more than 128 MiB")
}

func TestEncodingsAreNamedNotGuessed(t *testing.T) {
	for name, e := range map[string]encoding.Encoding{
		"windows-1252": charmap.Windows1252,
		"utf-16le":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"utf-16be":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf-32":       utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	} {
		for _, file := range []string{encode(e, clean), gzipped(encode(e, clean))} {
			_, err := parse(file)
			checkError(t, err, "--encoding")
			checkValues(t, mustParse(t, file, table.Encoding(name)), cleanValues)
		}
	}
	for _, mark := range []string{"", "\uFEFF"} {
		_, err := parse(mark + "town,y\r\nKöln,1\r\n\uFFFD,2\r\nK\xf6ln,3\r\n")
		checkError(t, err, "row 4: it holds bytes that are not UTF-8")
	}
	_, err := parse("y\n1\n\x81", table.Encoding("shift_jis"))
	checkError(t, err, "row 3: it holds bytes that are not shift_jis")
	checkValues(t, mustParse(t, "\uFEFF"+clean, table.Encoding("latin1")), cleanValues)
}

func TestLongReadingsShowProgressAndStop(t *testing.T) {
	const n = 40_000
	for name, file := range map[string]string{
		"CSV":     "y\n" + strings.Repeat("1.5\n", 20*n),
		"JSON":    "[" + strings.Repeat("1,", n) + "1]",
		"Parquet": parquetOf(make([]struct{ Y float64 }, n)),
		"xlsx":    workbook(func(f *excelize.File) { must(0, f.SetCellValue("Sheet1", fmt.Sprint("A", n), 1)) }),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var updates, ends atomic.Int64
		ctx = progress.With(ctx, func(u progress.Update) {
			cancel()
			updates.Add(1)
			if u.Done {
				ends.Add(1)
			}
		})
		_, err := table.ReadFrom(ctx, strings.NewReader(file), name)
		if !errors.Is(err, context.Canceled) || updates.Load() != 2 || ends.Load() != 1 {
			t.Errorf("%s: %d updates, of which %d end the work; the error is %v", name, updates.Load(), ends.Load(), err)
		}
	}
}

func TestTimesAreShownInTheZoneOfTheLatest(t *testing.T) {
	tab := mustParse(t, "day\n2024-01-31T00:00:00Z\n2024-02-12 7:00 PM EST\n2024-02-01 01:00+01:00\n")
	checkValues(t, tab, "day time [2024-01-30 19:00:00-05:00|2024-02-12 19:00:00-05:00|2024-01-31 19:00:00-05:00]")
}
