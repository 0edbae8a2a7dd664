package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gpnb/gpnb/gplib/table"
)

const (
	wide   = "day,north,south,east\n2024-01-01,1.5,2,\n2024-01-02,,4,\n"
	places = "site,height,opened,owner\nsouth,20,2001-05-01,Ann\nnorth,10,1999-03-04,Bo\nwest,5,,Cy\nwest,6,,Di\n"
)

// checkCSV wants no quotes, and nothing for a missing value.
func checkCSV(t *testing.T, tab *table.Table, want string) {
	t.Helper()
	var text strings.Builder
	err := tab.WriteCSV(&text)
	if got := swap(text.String(), "NA", "", `"`, ""); err != nil || got != want {
		t.Errorf("got\n%s%v\nwant\n%s", got, err, want)
	}
}

func long(t *testing.T) *table.Table { return must(mustParse(t, wide).Long("site", "speed", "day")) }

func TestLongKeepsKindsAndMissingValues(t *testing.T) {
	tab := long(t)
	checkCSV(t, tab, "day,site,speed\n2024-01-01,north,1.5\n2024-01-01,south,2\n2024-01-01,east,\n"+
		"2024-01-02,north,\n2024-01-02,south,4\n2024-01-02,east,\n")
	for name, want := range map[string]table.Kind{"day": table.Time, "site": table.Text, "speed": table.Number} {
		if got := must(tab.Col(name)).Kind(); got != want {
			t.Errorf("%s holds %v", name, got)
		}
	}
	checkCSV(t, must(mustParse(t, "id,none,a\n1,,x\n").Long("k", "v", "id")), "id,k,v\n1,none,\n1,a,x\n")
	checkCSV(t, must(mustParse(t, wide).Head(0).Long("k", "v", "day")), "day,k,v\n")
}

func TestJoinKeepsTheRows(t *testing.T) {
	joined := must(long(t).Head(4).Join(mustParse(t, places)))
	checkCSV(t, joined, "day,site,speed,height,opened,owner\n2024-01-01,north,1.5,10,1999-03-04,Bo\n"+
		"2024-01-01,south,2,20,2001-05-01,Ann\n2024-01-01,east,,,,\n2024-01-02,north,,10,1999-03-04,Bo\n")
	checkWarning(t, joined, `no match for 1 of 4 rows, such as that with site "east"`)

	left := mustParse(t, "a,day,v\n1,2024-01-01,5\n1,2024-01-02,6\n,2024-01-01,7\n-0,2024-01-01,8\n")
	right := mustParse(t, "Day,A,w\n2024-01-02,1,9\n2024-01-01,,3\n2024-01-01,,4\n2024-01-01,0,2\n")
	checkCSV(t, must(must(left.Join(right, "a", "day")).Select("v", "w")), "v,w\n5,\n6,9\n7,\n8,2\n")
}

func TestSummarize(t *testing.T) {
	checkCSV(t, must(long(t).Summarize("count, count(speed), mean(speed), sd( speed ), sum(speed), max(day), median(day)", "site")),
		"site,count,count speed,mean speed,sd speed,sum speed,max day,median day\n"+
			"east,2,0,,,,2024-01-02,2024-01-01 12:00:00\n"+
			"north,2,1,1.5,,1.5,2024-01-02,2024-01-01 12:00:00\n"+
			"south,2,2,3,1.4142135623730951,6,2024-01-02,2024-01-01 12:00:00\n")
	checkCSV(t, must(mustParse(t, places).Summarize("min(owner), first(owner), last(opened), median(height)")),
		"min owner,first owner,last opened,median height\nAnn,Ann,1999-03-04,8\n")
	checkCSV(t, must(mustParse(t, "g,\"v (a, b)\"\n10,1\n,2\n9,3\n,4\n").Summarize("sum(v (a, b))", "g")), "g,sum v (a, b)\n9,3\n10,1\n,6\n")
}

func TestDeriveTimeAndRename(t *testing.T) {
	tab := must(mustParse(t, "y,m\n61,2\n").DeriveTime("t", func(r table.Row) time.Time {
		return time.Date(1900+int(r.Float("y")), time.Month(r.Float("m")), 1, 0, 0, 0, 0, time.UTC)
	}))
	checkCSV(t, must(tab.Rename("T", "date")), "y,m,date\n61,2,1961-02-01\n")
}

func TestMistakesInReshaping(t *testing.T) {
	w, p, l := mustParse(t, wide), mustParse(t, places), long(t)
	for want, err := range map[string]error{
		`column "day" holds dates but`:               second(w.Long("k", "v")),
		"no column is left to stack":                 second(w.Long("k", "v", w.Names()...)),
		`two columns are named "day"`:                second(w.Long("day", "v", "day")),
		`row 4, column "b": "x" is not a number`:     second(mustParse(t, "a,b\n1,2\n3,4\n5,x\n").Long("k", "v")),
		"no column in common":                        second(w.Join(p)),
		`in the table to join: no column "day"`:      second(l.Join(p, "day")),
		`has site "south" a second time`:             second(p.Head(1).Join(l)),
		`both tables have a column "height"`:         second(p.Join(p, "site")),
		"holds numbers, so no key can match":         second(l.Join(mustParse(t, "site,z\n1,2\n"))),
		"it is nil":                                  second(l.Join(nil)),
		`no statistic "maen" (did you mean "mean"?)`: second(l.Summarize("maen(speed)")),
		"needs a column in brackets":                 second(l.Summarize("mean", "site")),
		"holds text, which can have no mean":         second(l.Summarize("mean(site)")),
		"holds dates, which can have no sum":         second(l.Summarize("sum(day)")),
		`two columns are named "north"`:              second(w.Rename("south", "north")),
	} {
		checkError(t, err, want)
	}
}
