package table_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/table"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// checkAnyFile reads a file under one choice of options. It may be refused, but
// not at great cost, and a table that comes of it must be whole.
func checkAnyFile(t *testing.T, file string, choice uint8) {
	choices := []options{
		nil, {table.Header(0)}, {table.Header(2)}, {table.Sep("space")},
		{table.Sep(";"), table.Decimal(",")}, {table.Dates("ymd"), table.AsText("y"), table.WherePresent()},
		{table.Skip(1), table.SkipLast(1)}, {table.Header(1), table.Skip(2)},
		{table.Missing("1", "a", "2024-01-31"), table.AsNumber("y"), table.WherePresent()},
		{table.JoinTime("day", "depth"), table.JoinTime("date", "time"), table.WherePresent()},
	}
	before := allocated()
	tab, err := parse(file, choices[int(choice)%len(choices)]...)
	if used := allocated() - before; used > 1<<30 {
		t.Fatalf("reading %d bytes allocated %d", len(file), used)
	}
	if err != nil {
		return
	}
	if _, err := table.New(tab.Columns()...); err != nil || tab.Len() == 0 {
		t.Fatalf("read a table of %d rows: %v", tab.Len(), err)
	}
	for _, c := range tab.Columns() {
		c.Place(tab.Len() - 1)
	}
	if tab.String() == "" && tab.HTML() == "" || tab.Describe().Len() != len(tab.Names()) {
		t.Fatal("the table does not show")
	}
	if err := tab.WriteCSV(io.Discard); err != nil {
		t.Fatal(err)
	}
}

// fuzzFiles starts from those of the tests' files that are of one format.
func fuzzFiles(f *testing.F, isOfFormat func(file string) bool) {
	for i, file := range sampleFiles() {
		if isOfFormat(file) {
			f.Add(file, uint8(0))
			f.Add(file, uint8(i))
		}
	}
	f.Fuzz(checkAnyFile)
}

func sampleFiles() []string {
	files := []string{lz4Parquet(1), lz4Parquet(2), string(must(os.ReadFile("testdata/arrow.parquet")))}
	for _, path := range must(filepath.Glob("../../cmd/gpnb/testdata/files/*")) {
		files = append(files, string(must(os.ReadFile(path))))
	}
	for _, form := range cleanForms() {
		files = append(files, form.text)
	}
	for _, c := range readings {
		files = append(files, c.text)
	}
	for _, c := range refusals {
		files = append(files, c.text)
	}
	return files
}

func isParquet(file string) bool  { return strings.HasPrefix(file, "PAR1") }
func isWorkbook(file string) bool { return strings.Contains(file, "xl/workbook.xml") }
func isJSON(file string) bool     { return strings.HasPrefix(file, "{") || strings.HasPrefix(file, "[") }

func FuzzText(f *testing.F) {
	fuzzFiles(f, func(file string) bool { return !isParquet(file) && !isWorkbook(file) && !isJSON(file) })
}

func FuzzJSON(f *testing.F)    { fuzzFiles(f, isJSON) }
func FuzzParquet(f *testing.F) { fuzzFiles(f, isParquet) }

// FuzzWorkbook changes the XML within a workbook, as a change to the packed file only breaks its checksum.
func FuzzWorkbook(f *testing.F) {
	names := [...]string{
		"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels",
	}
	for i, file := range sampleFiles() {
		if !isWorkbook(file) {
			continue
		}
		archive := must(zip.NewReader(strings.NewReader(file), int64(len(file))))
		var parts [len(names)]string
		for k, name := range names {
			if part, err := archive.Open(name); err == nil {
				parts[k] = string(must(io.ReadAll(part)))
			}
		}
		if _, err := parse(repack(names[:], parts[:])); err != nil {
			f.Fatalf("a seed is not read: %v", err)
		}
		f.Add(parts[0], parts[1], parts[2], parts[3], parts[4], uint8(0))
		f.Add(parts[0], parts[1], parts[2], parts[3], parts[4], uint8(i))
	}
	f.Fuzz(func(t *testing.T, sheet, shared, styles, book, links string, choice uint8) {
		checkAnyFile(t, repack(names[:], []string{sheet, shared, styles, book, links}), choice)
	})
}

func repack(names, parts []string) string {
	const root = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
		`<Relationship Id="rId1" Target="xl/workbook.xml" ` +
		`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	add := func(name, part string) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), part))
	}
	add("_rels/.rels", root)
	for k, name := range names {
		add(name, parts[k])
	}
	must(0, w.Close())
	return b.String()
}
