package main

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// withSample returns a new folder that holds one of the files in testdata/files, and any others.
func withSample(t *testing.T, name string, others ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "files", name))
	if err != nil {
		t.Fatal(err)
	}
	return folder(t, append(others, name, string(content))...)
}

// plainCSV joins columns, each a name and its values between bars.
func plainCSV(columns ...string) string {
	var rows []string
	for j, column := range columns {
		for i, value := range strings.Split(column, "|") {
			if j == 0 {
				rows = append(rows, value)
			} else {
				rows[i] += "," + value
			}
		}
	}
	return strings.Join(rows, "\n")
}

// Each file must give the model that a plain CSV file of its values gives. Predicting at
// the rows of that file matches the inputs by name, and shows any shift in their values.
func TestFilesGiveTheModelOfTheirValues(t *testing.T) {
	const (
		y      = "y|1.5|2.25|3.75|2.5|0.125|-0.5"
		z      = "z|7|6.5|8.25|9|7.75|6"
		days   = "|2024-01-01|2024-01-02|2024-01-03|2024-01-04|2024-01-05|2024-01-06"
		months = "month|2024-01-01|2024-02-01|2024-03-01|2024-04-01|2024-05-01|2024-06-01"
		hours  = "|00:00|01:00|02:00|03:00|04:00|05:00"
		clock  = "|08:30|09:30|10:30|11:30|12:30|13:30"
	)
	onMayDay := strings.NewReplacer("|", "|2024-05-01 ").Replace
	for _, c := range []struct {
		file, flags string
		columns     []string
		warning     string
	}{
		{"pandas-index-columns.json", "", []string{"index" + days, y, z}, ""},
		{"pandas-orient-index.json", "", []string{"index" + days, y, z}, ""},
		{"pandas-series.json", "", []string{"index" + days, y}, ""},
		{"pandas-rangeindex.parquet", "", []string{"year|2000|2001|2002|2003|2004|2005", y, z}, ""},
		{"pandas-period.parquet", "", []string{months, y}, ""},
		{"pandas-index-last.parquet", "", []string{"time" + days, y}, ""},
		{"pandas-ms-before-1973.json", "", []string{
			"date|1968-01-01|1969-01-01|1970-01-01|1971-01-01|1972-01-01|1973-01-01|1974-01-01|1975-01-01", y + "|1|2"}, ""},
		{"pandas-ms-named-time.json", "", []string{"time" + days, y}, "milliseconds since 1970"},
		{"buoy-two-comment-rows.txt", "-x YY,MM,DD,hh,mm,WDIR,GST -y WSPD", []string{
			"YY" + strings.Repeat("|2024", 6), "MM|1|1|1|1|1|1", "DD|1|1|1|1|1|1", "hh|0|1|2|3|4|5", "mm|0|0|0|0|0|0",
			"WDIR|120|125|130|135|140|145", "GST|8.5|9.2|10.8|9.5|7.1|6.5", "WSPD|6.5|7.2|8.8|7.5|5.1|4.5"}, ""},
		{"comment-as-header.txt", "-y flux", []string{"time|0|1|2|3|4|5", "error" + strings.Repeat("|0.1", 6), y}, "row 1"},
		{"nested-records.json", "", []string{"t|0|1|2|3|4|5", y}, ""},
		{"time-of-day.parquet", "", []string{"clock" + hours, y}, ""},
		{"builtin-date-34.xlsx", "", []string{months, y}, ""},
		{"toa5.dat", "-x TIMESTAMP -y SoilT_Avg", []string{
			onMayDay("TIMESTAMP" + hours), "y|11.5|12.25|13.75||10.125|9.5"}, "rows 3"},
		{"stars-missing.csv", "-x Year -y Feb", []string{"Year|2019|2020|2021|2022|2023", "y|.2|.25|.4|.37|.61"}, ""},
		{"stars-missing.csv", "-x Year -y D-N", []string{"Year|2020|2021|2022|2023", "y|.22|.3|.35|.48"}, ""},
		{"usgs-ice.rdb", "-x datetime -y flow --missing Ice", []string{"datetime" + days, "y|115|122.5|||101.25|95"}, ""},
		{"stars-and-footer.txt", "-x Year -y Mar", []string{"Year|2020|2021|2022|2023|2024", "y|12|22|30|41|58"}, "of notes"},
		{"stars-and-footer.txt", "-x Year -y Mar --skip 2 --skip-last 7", []string{"Year|2020|2021|2022|2023", "y|12|22|30|41"}, ""},
		{"ipac.tbl", "-y mag", []string{"mjd|58000.5|58001.5|58002.5|58003.5|58004.5|58005.5",
			"magerr" + strings.Repeat("|0.02", 6), "y|12.15|12.225|12.375|12.25|12.012|11.95"}, ""},
		{"table.arff", "-c se[dose]*group[plant_kind]+noise", []string{
			"dose|1|2|4|5", "plant kind|moss|tall grass|moss|tall grass", "y|1.5|2.25|2.5|0.125"}, ""},
		{"clock-time.csv", "-x time -y y", []string{"time" + clock, y}, "read as days"},
		{"clock-time.csv", "--join-time date,time", []string{onMayDay("date" + clock), y}, ""},
		{"pandas-timedelta.csv", "", []string{"elapsed|0:00|0:10|0:20|0:30|0:40|0:50", y}, "read as days"},
		{"key-without-value.parquet", "", []string{"x|1|2|3|4|5|6", y}, ""},
		{"lz4-old-codec.parquet", "", []string{"x|1|2|3|4|5|6", y}, ""},
	} {
		t.Run(c.file+" "+c.flags, func(t *testing.T) {
			t.Parallel()
			dir := withSample(t, c.file, "plain.csv", plainCSV(c.columns...))
			flags := strings.Fields(c.flags)
			got := decodeFit(t, dir, append([]string{"fit", c.file, "--at", "plain.csv"}, flags...)...)
			if len(flags) == 0 || flags[0] != "-c" {
				flags = nil
			}
			want := decodeFit(t, dir, append([]string{"fit", "plain.csv", "--at", "plain.csv"}, flags...)...)
			if got.N != want.N || got.Cov != want.Cov || !reflect.DeepEqual(got.Predictions, want.Predictions) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
			if !strings.Contains(strings.Join(got.Warnings, "\n"), c.warning) {
				t.Errorf("the warnings %q lack %q", got.Warnings, c.warning)
			}
		})
	}
}

func TestGroupsOfFiles(t *testing.T) {
	for _, c := range []struct {
		file, flags string
		groups      [2]string
		rows        int
	}{
		{"long-ids.csv", "-x t -y mag --by source_id", [2]string{"4111222333444555009", "4111222333444555137"}, 6},
		{"long-ids.parquet", "-x t -y mag --by source_id", [2]string{"4111222333444555009", "4111222333444555137"}, 6},
		{"long-ids.parquet", "-x t -y mag --by source_id --text source_id", [2]string{"4111222333444555009", "4111222333444555137"}, 6},
		{"string-column.parquet", "-x t -y y --by country", [2]string{"NA", "ZA"}, 3},
		{"pandas-merged-index.xlsx", "-x k -y y --by site", [2]string{"a", "b"}, 3},
	} {
		g := decodeGroups(t, gpnb(t, withSample(t, c.file), append([]string{"fit", c.file, "--json"}, strings.Fields(c.flags)...)...))
		if len(g) != 2 || [2]string{g[0].Group, g[1].Group} != c.groups || g[0].N != c.rows || g[1].N != c.rows {
			t.Errorf("%s %s: got %+v", c.file, c.flags, g)
		}
	}
	dir := folder(t, "d.csv", sensorsCSV(3, "1", "2", "999"))
	out := gpnb(t, dir, "fit", "d.csv", "--by", "sensor", "-c", "se(l=1,sf=1)", "--json")
	if g := decodeGroups(t, out); len(g) != 3 || g[2].Group != "999" || strings.Contains(out.stderr, "missing") {
		t.Errorf("a group of nines: got %+v", out)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	for _, c := range []struct{ file, flags, want string }{
		{"usgs-ice.rdb", "-x datetime -y flow", `row 6, column "flow": "Ice" is not a number`},
		{"usgs-ice.rdb", "-x datetime -y flow", `--missing "Ice"`},
		{"only-lists.parquet", "", "its only columns hold lists"},
		{"header-one-short.csv", "", "the header has 3 names but every row has 4 values"},
		{"clock-time.csv", "--join-time date", "name two columns"},
	} {
		out := gpnb(t, withSample(t, c.file), append([]string{"fit", c.file}, strings.Fields(c.flags)...)...)
		if out.exit == exitOK || !strings.Contains(out.stderr, c.want) {
			t.Errorf("%s: got %+v, want %q", c.file, out, c.want)
		}
	}
}

func TestACodeOfNinesIsNotFitted(t *testing.T) {
	const file = "sentinel-99.csv"
	dir := withSample(t, file)
	f := decodeFit(t, dir, "fit", file, "--at", "2020.29")
	if f.N != 10 || math.Abs(f.Predictions[0]["mean"]-402.52) > 0.1 || !strings.Contains(f.Warnings[0], "-99.99 in 2 rows") {
		t.Errorf("got %+v", f)
	}
	if f := decodeFit(t, dir, "fit", file, "--missing", "none"); f.N != 12 {
		t.Errorf("with --missing none, %d rows are fitted", f.N)
	}
}

func TestEveryCommandTakesMissingCodes(t *testing.T) {
	dir := folder(t, "d.csv", toyCSV+"0.5,gone\n", "at.csv", "x,y\n0,gone\n1,2\n")
	for _, command := range []string{
		"fit d.csv --at at.csv --save m.gpnb", "predict m.gpnb --at at.csv", "search d.csv", "embed d.csv --dims 1",
	} {
		args := strings.Fields(command)
		if out := gpnb(t, dir, append(args, "--missing", "-7,gone")...); out.exit != exitOK || strings.Contains(out.stderr, "gone") {
			t.Errorf("%s: got %+v", command, out)
		}
	}
}

func TestPointsAreReadAsTheDataIs(t *testing.T) {
	dir := withSample(t, "clock-time.csv", "d.csv", "zip,y\n007,1\n007,1.2\n7,5\n7,5.2\n", "at.csv", "zip\n007\n")
	f := decodeFit(t, dir, "fit", "d.csv", "--text", "zip", "-c", "group(w=0,kappa=9)+noise(0.01)", "--at", "at.csv")
	if mean := f.Predictions[0]["mean"]; math.Abs(mean-1.1) > 0.01 {
		t.Errorf("the mean at 007 is %v", mean)
	}
	f = decodeFit(t, dir, "fit", "clock-time.csv", "-x", "time", "-c", "se(l=0.02,sf=1)", "--at", "10:30,0.4375")
	if a, b := f.Predictions[0]["mean"], f.Predictions[1]["mean"]; a != b || math.Abs(a-3.75) > 0.01 {
		t.Errorf("the means at 10:30 are %v and %v", a, b)
	}
}
