package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

// shopsCSV has months from..to of some shops, whose sales are 50 more in December.
func shopsCSV(from, to int, shops ...string) string {
	text := "shop,month,sales\n"
	for _, shop := range shops {
		for i := from; i < to; i++ {
			text += fmt.Sprintf("%s,%d-%02d-01,%.2f\n", shop, 2020+i/12, 1+i%12, 100+float64(i%12/11*50)+math.Sin(float64(i*i)))
		}
	}
	return text
}

func forecasts(t *testing.T, dir, line string) (all []forecastJSON) {
	t.Helper()
	got := gpnb(t, dir, strings.Fields(line+" --json")...)
	for text := range strings.Lines(got.stdout) {
		var f forecastJSON
		if err := json.Unmarshal([]byte(text), &f); err != nil {
			t.Fatal(err)
		}
		all = append(all, f)
	}
	if got.exit != exitOK {
		t.Fatalf("%s: %+v", line, got)
	}
	return all
}

func TestForecastOneSeries(t *testing.T) {
	dir := folder(t, "old.csv", shopsCSV(0, 46, "a"), "new.csv", shopsCSV(46, 47, "a"))
	f := forecasts(t, dir, "forecast old.csv --horizon 3 --total --backtest --plot f.png --components c.svg --save f.gpnb -o f.csv")[0]
	december := f.Predictions[1]
	if december.Time != "2023-12-01" || math.Abs(december.Median-150) > 3 || !strings.Contains(f.Cov, "season(p=1y") || f.Warnings == nil ||
		math.Abs(f.Total.Mean-350) > 6 || len(f.Backtest.Leads) != 3 {
		t.Errorf("%+v", f)
	}
	if table := readFile(t, dir, "f.csv"); !strings.HasPrefix(table, "month,mean,median,sd,lower,upper\n2023-11-01,") || readFile(t, dir, "c.svg") == "" {
		t.Error(table)
	}
	if again := forecasts(t, dir, "predict f.gpnb --at 2023-12-01")[0].Predictions[0]; math.Abs(again.Upper-december.Upper) > 1e-4 {
		t.Errorf("the saved forecast gives %+v, not %+v", again, december)
	}
	updated := forecasts(t, dir, "forecast new.csv --from f.gpnb --save f.gpnb")[0]
	if updated.N != 47 || len(updated.Predictions) != 3 || updated.Predictions[0].Time != "2023-12-01" {
		t.Errorf("%+v", updated)
	}
	if text := gpnb(t, dir, "forecast", "--from", "f.gpnb", "--horizon", "40").stdout; !strings.Contains(text, "2025-07-01") || !strings.Contains(text, "brownian") {
		t.Errorf("a long forecast is not printed in full:\n%s", text)
	}
}

func TestForecastScoresAndBacktestsWithRegressors(t *testing.T) {
	dir := folder(t, "d.csv", "day,price,y\n1,4,9\n2,5,7\n3,4,8\n4,6,5\n5,5,7\n6,4,9\n", "test.csv", "day,price,y\n7,6,20\n")
	const line = "forecast d.csv -x day,price "
	f := forecasts(t, dir, line+"--at test.csv")[0]
	if f.HeldOut == nil || f.HeldOut.MAE != 20-f.Predictions[0].Median {
		t.Errorf("%+v", f)
	}
	f = forecasts(t, dir, line+"--horizon 2 --backtest --plot b.svg")[0]
	if len(f.Predictions) > 0 || len(f.Backtest.Leads) != 2 || !strings.Contains(readFile(t, dir, "b.svg"), "each cut") {
		t.Errorf("%+v", f)
	}
	if got := gpnb(t, dir, strings.Fields(line+"--backtest -o f.csv")...); got.exit == exitOK || !strings.Contains(got.stderr, "future values") {
		t.Errorf("-o has nothing to write, and gives %+v", got)
	}
}

func TestForecastManySeries(t *testing.T) {
	dir := folder(t, "d.csv", shopsCSV(0, 30, "007", "8")+"9,2020-01-01,5\n")
	all := forecasts(t, dir, "forecast d.csv --by shop --horizon 2 -o out.csv")
	if len(all) != 3 || all[0].Group != "007" || len(all[1].Predictions) != 2 || !strings.Contains(all[2].Error, "only 1 time") {
		t.Errorf("%+v", all)
	}
	if table := readFile(t, dir, "out.csv"); strings.Count(table, "\n") != 5 || !strings.HasPrefix(table, "shop,month,mean,") {
		t.Error(table)
	}
}

func TestForecastRefusals(t *testing.T) {
	dir := folder(t, "d.csv", shopsCSV(0, 30, "a"))
	for flags, want := range map[string]string{
		"--horizon soon":                  "is no length",
		"--horizon 2 --at 2030-01-01":     "leave one out",
		"--by shop --total":               "one series",
		"--on slurm":                      "one task",
		"-o d.csv":                        "is the input",
		"-x month,shop":                   "with --at",
		"-x month,sales -y sales":         "is y",
		"--from f.gpnb --season 12":       "keeps its own",
		"--plot a.png --components a.png": "two outputs",
	} {
		if got := gpnb(t, dir, strings.Fields("forecast d.csv "+flags)...); got.exit == exitOK || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gives %+v, want %q", flags, got, want)
		}
	}
}

func TestSlurmForecastsEqualLocalOnes(t *testing.T) {
	s := onSlurm(t, "d.csv", shopsCSV(0, 30, "a", "b", "c")+"d,2020-01-01,5\n")
	const line = "forecast d.csv --by shop --json"
	s.wantLocal(line, s.run(line+" --on slurm"))
}

func TestForecastReadsMonthsWrittenAsNumbers(t *testing.T) {
	dir := folder(t, "old.csv", "period,y\n202310,4\n202311,6\n202312,5\n202401,7\n", "new.csv", "period,y\n202402,8\n")
	for _, c := range [][2]string{
		{"forecast old.csv --save f.gpnb", "2024-02-01"},
		{"forecast new.csv --from f.gpnb", "2024-03-01"},
		{"forecast --from f.gpnb --at 202501", "2025-01-01"},
	} {
		if got := forecasts(t, dir, c[0])[0].Predictions[0].Time; got != c[1] {
			t.Errorf("%s starts at %v, not %s", c[0], got, c[1])
		}
	}
}

func TestForecastWarnsOfItsGuessAtTheColumns(t *testing.T) {
	dir := folder(t, "untimed.csv", "cost,y\n3,4\n9,6\n2,5\n7,7\n1,6\n8,8\n",
		"priced.csv", "day,price,y\n1,4,9\n2,5,7\n3,4,8\n4,6,5\n", "next.csv", "day,price\n5,4\n")
	for line, want := range map[string]string{
		"forecast untimed.csv":              `"cost", is taken as the time`,
		"forecast priced.csv --at next.csv": "does not use price in next.csv",
	} {
		if got := forecasts(t, dir, line)[0].Warnings; !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s warns %q", line, got)
		}
	}
}
