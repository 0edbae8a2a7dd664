package table_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/table"
)

func wells() *table.Table {
	t, err := table.Read(context.Background(), "testdata/wells.csv")
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func ExampleRead() {
	// The file has semicolons, decimal commas and dates such as 31.01.2024.
	t, err := table.Read(context.Background(), "testdata/wells.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t)
	// Output:
	// day         site   depth
	// 2024-01-31  north   1.50
	// 2024-02-01  south   2.25
	// 2024-02-13  north     NA
	// 2024-03-04  north   4.00
}

func ExampleReadFrom() {
	file := strings.NewReader("day,ppm\n01/02/2024,421.5\n01/03/2024,n/a?\n")
	t, err := table.ReadFrom(context.Background(), file, "co2.csv", table.Dates("dmy"))
	if err != nil {
		log.Fatal(err)
	}
	day, _ := t.Col("day")
	ppm, _ := t.Col("PPM")
	_, err = ppm.Floats()
	fmt.Println(day.Strings())
	fmt.Println(err)
	// Output:
	// [2024-02-01 2024-03-01]
	// co2.csv, row 3, column "ppm": "n/a?" is not a number; correct it, or if it means no value, use gp.Missing("n/a?") or --missing "n/a?" (for a column of labels, use gp.AsText("ppm") or --text "ppm")
}

func ExampleParseTime() {
	fmt.Println(table.ParseTime("3 Feb 2030 14:30 +01:00"))
	// Output: 2030-02-03 13:30:00 +0000 UTC <nil>
}

func ExampleNew() {
	t, err := table.New(table.Texts("tree", []string{"oak", "桜"}), table.Numbers("height", []float64{21.5, 8}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t)
	// Output:
	// tree  height
	// oak     21.5
	// 桜       8.0
}

func ExampleFromMatrix() {
	fmt.Println(table.FromMatrix(mat.NewDense(2, 2, []float64{1, 0.5, 0.5, 1})))
	// Output:
	//   0    1
	// 1.0  0.5
	// 0.5  1.0
}

func ExampleTable_Describe() {
	fmt.Println(wells().Describe())
	// Output:
	// column  kind    count  missing    mean      sd  min  median  max  values
	// day     time        4        0      NA      NA   NA      NA   NA  2024-01-31 to 2024-03-04
	// site    text        4        0      NA      NA   NA      NA   NA  2 labels, such as north (3 rows)
	// depth   number      3        1  2.5833  1.2829  1.5    2.25    4
}

func ExampleTable_Filter() {
	t, err := wells().Filter(func(r table.Row) bool { return r.Float("depth") > 2 && r.Time("day").Month() == 2 })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t)
	// Output:
	// day         site   depth
	// 2024-02-01  south   2.25
}

func ExampleTable_Derive() {
	t, err := wells().Head(2).Derive("log depth", func(r table.Row) float64 { return math.Log(r.Float("depth")) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t)
	// Output:
	// day         site   depth  log depth
	// 2024-01-31  north   1.50    0.40547
	// 2024-02-01  south   2.25    0.81093
}

func ExampleTable_SplitAt() {
	past, future, err := wells().SplitAt("day", "2024-03-01")
	fmt.Println(past.Len(), future.Len(), err)
	// Output: 3 1 <nil>
}

func ExampleTable_WriteCSV() {
	if err := wells().Tail(2).WriteCSV(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// day,site,depth
	// 2024-02-13,north,NA
	// 2024-03-04,north,4
}

func ExampleParseDays() {
	fmt.Println(table.ParseDays("2 days 06:00:00"))
	// Output: 2.25 <nil>
}

func ExampleTimes() {
	tokyo := time.FixedZone("JST", 9*60*60)
	c := table.Times("opened", []time.Time{time.Date(2030, 2, 3, 14, 30, 0, 0, tokyo)})
	fmt.Println(c.Strings(), c.Zone())
	// Output: [2030-02-03 14:30:00+09:00] +09:00
}
