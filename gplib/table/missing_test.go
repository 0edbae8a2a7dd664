package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/table"
)

func column(name, cells string) string { return name + "\n" + swap(cells, " ", "\n") }

func TestCodesOfNinesAreMissing(t *testing.T) {
	for _, c := range []struct{ cells, want string }{
		{"315.7 317.4 -99.99 317.5", "315.7|317.4||317.5"},
		{"0 0 0 -9999", "0|0|0|"},
		{"-31 -2 14 35 -99.9", "-31|-2|14|35|"},
		{"0.2 0.3 0.1 -9.99", "0.2|0.3|0.1|"},
		{"10 355 999 180 90", "10|355||180|90"},
		{"6.5 7.2 99.0 8.8 24", "6.5|7.2||8.8|24"},
		{"1013 1002 9999.0 998 999", "1013|1002||998|999"},
		{"1 2 -9999 3 4 9999 -99", "1|2||3|4||"},
		{"5 900 8000 40 20000 3 70 600 10 0 -999", "5|900|8000|40|20000|3|70|600|10|0|"},
	} {
		tab := mustParse(t, column("y", c.cells))
		checkValues(t, tab, "y number ["+c.want+"]")
		checkWarning(t, tab, "--missing none")
		for _, none := range []table.Option{table.Missing("none"), table.Missing()} {
			checkNoneMissing(t, mustParse(t, column("y", c.cells), none))
		}
	}
	checkValues(t, mustParse(t, "x;y\n1;4,5\n2;-99,99\n3;5\n4;6"), "x number [1|2|3|4]; y number [4.5||5|6]")
	checkValues(t, mustParse(t, column("date", "20240101 99999999 20240103 20240104 20240105")),
		"date time [2024-01-01||2024-01-03|2024-01-04|2024-01-05]")
	checkValues(t, mustParse(t, column("site_id", "1 2 3 -999 4")), "site_id number [1|2|3||4]")
	checkValues(t, mustParse(t, column("UV index", "1 2 3 999 4")), "UV index number [1|2|3||4]")
	type single struct{ Y float32 }
	file := parquetFile(single{1}, single{-99.99}, single{2}, single{3}, single{0.1})
	checkValues(t, mustParse(t, file, table.Missing("0.1")), "Y number [1||2|3|]")
}

func checkNoneMissing(t *testing.T, tab *table.Table) {
	t.Helper()
	if got := must(tab.Columns()[0].Floats()); slices.ContainsFunc(got, math.IsNaN) {
		t.Errorf("a value was taken for missing: %v", got)
	}
	checkWarning(t, tab, "")
}

func TestNinesThatAreDataStay(t *testing.T) {
	for name, cells := range map[string]string{
		"purity":     "97.2 98.5 99 99.9 99.99 98.8",
		"score":      "55 61 58 64 60 99",
		"age":        "18 25 31 44 52 99",
		"pressure":   "1013 1009 999 1011 1012",
		"year":       "999 1450 1460 1470 1480",
		"signal":     "-60 -71 -65 -68 -99",
		"longitude":  "-99.99 -80.2 -80.2 -80.2",
		"price":      "4.99 9.99 14.99 19.99 99.99",
		"draws":      "9 99 999 9999 99999",
		"balance":    "-99 1500 420 3800",
		"subject_id": "1 2 3 4 999",
		"PatientID":  "1 2 3 4 9999",
		"constant":   "999 999 999 999 999",
		"few":        "1 2 99",
	} {
		checkNoneMissing(t, mustParse(t, column(name, cells)))
	}
	// A sample stays whole when it is scaled so that its extreme is a code.
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float64, 30)
		for i := range values {
			values[i] = math.Abs(rng.NormFloat64())
		}
		code := []float64{99, 999, -99.9, -9999}[rng.IntN(4)]
		var cells []string
		for _, v := range values {
			cells = append(cells, fmt.Sprint(v/slices.Max(values)*code))
		}
		checkNoneMissing(t, mustParse(t, column("y", strings.Join(cells, " "))))
	}
}

func TestNamedCodes(t *testing.T) {
	for _, c := range []struct {
		text string
		opts options
		want string
	}{
		{column("y", "Ice Ice Ice 4 -1.0"), options{table.Missing("Ice", "-1")}, "y number [|||4|]"},
		{"a,b\nIce,Eqp\n1,2\n3,4", options{table.Missing("Ice"), table.Missing("Eqp")}, "a number [|1|3]; b number [|2|4]"},
		{"x;y\n1;-1,5\n2;2,5", options{table.Missing("-1.5")}, "x number [1|2]; y number [|2.5]"},
		{column("d", "1900-01-01 2024-01-31"), options{table.Missing("1900-01-01")}, "d time [|2024-01-31]"},
		{column("c", "007 unknown NA"), options{table.AsText("c"), table.Missing("unknown")}, "c text [007||NA]"},
		{column("y", "1 2 3 -1 -9999"), options{table.Missing("-1")}, "y number [1|2|3||]"},
		{column("y", "1 2 3 -1 -9999"), options{table.Missing("none", "-1")}, "y number [1|2|3||-9999]"},
		{`{"y":[1,-1,"M"]}`, options{table.Missing("-1", "M")}, "y number [1||]"},
		{column("y", "1 NA ***"), options{table.Missing("none")}, "y number [1||]"},
	} {
		checkValues(t, mustParse(t, c.text, c.opts...), c.want)
	}
}
