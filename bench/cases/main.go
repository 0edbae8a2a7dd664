// Cases fits real tables that hold a trap for a default fit, and fails if it falls in.
// They cannot be bundled: GPNB_DATA names their folder.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

var cases = []struct {
	file  string
	check func(ctx context.Context, t *table.Table) (result string, right bool)
}{
	{"k2-131.txt", planet},
	{"k2-131.txt", orbit},
	{"bikes.csv", season},
	{"winered.csv.gz", copies},
	{"protein.csv.gz", detail},
}

// Arguments pick cases by the start of their file's name.
func main() {
	ctx := context.Background()
	folder := os.Getenv("GPNB_DATA")
	allRight := true
	for _, c := range cases {
		if len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], func(s string) bool { return strings.HasPrefix(c.file, s) }) {
			continue
		}
		path := filepath.Join(folder, c.file)
		if _, err := os.Stat(path); err != nil {
			fmt.Printf("%s: skipped, as it is not in DATA\n", c.file)
			continue
		}
		began := time.Now()
		result, right := c.check(ctx, must(table.Read(ctx, path)))
		fmt.Printf("%s: %s (%.1f s)\n", c.file, result, time.Since(began).Seconds())
		allRight = allRight && right
	}
	if !allRight {
		log.Fatal("a case went wrong")
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// planet looks for a weak period of 0.3693 days, on uneven times and under a star's activity.
func planet(ctx context.Context, t *table.Table) (string, bool) {
	const cov = "se[time](l=6.885,sf=24.6)*periodic[time](p=9.636,l=0.74)+const(sf=10000)*group[tel](w=0,kappa=1)" +
		"+group[tel](w=0)*noise+cosine[time](p in [0.2,1])"
	x, y, errors := must(t.Select("time", "tel")), must(t.Col("mnvel")), gp.Errors(must(t.Col("errvel")))
	usual := must(must(gp.Fit(ctx, cov, x, y, errors)).Param("6.p"))
	thorough := must(must(gp.Fit(ctx, cov, x, y, errors, gp.Thorough())).Param("6.p"))
	return fmt.Sprintf("a period of %.4f days, and %.4f if thorough", usual, thorough),
		math.Abs(usual-0.3693) < 0.001 && math.Abs(thorough-0.3693) < 0.001
}

// orbit looks for the same planet with its eccentricity free, which lets a row of spikes compete.
func orbit(ctx context.Context, t *table.Table) (string, bool) {
	mean := gp.Mean("tel + K*kepler(time,P,tc,e,w) where K, P in [0.2,1], tc, e, w")
	m := must(gp.Fit(ctx, "sho[time]+noise[tel]", must(t.Select("time", "tel")), must(t.Col("mnvel")), gp.Errors(must(t.Col("errvel"))), mean))
	period, e := must(m.Param("mean.P")), must(m.Param("mean.e"))
	return fmt.Sprintf("an orbit of %.4f days, with e = %.2f", period, e), math.Abs(period-0.3693) < 0.001 && e < 0.3 && !warns(m, "a rival optimum")
}

func warns(m *gp.Model, text string) bool {
	return slices.ContainsFunc(m.Warnings(), func(w string) bool { return strings.Contains(w, text) })
}

// season fits a yearly cycle to under two years, where it may replay the weather.
func season(ctx context.Context, t *table.Table) (string, bool) {
	const cov = "matern32[date]+periodic[date](p=1y)+periodic[date](p=7d)+se[temp]+linear[holiday]+noise"
	past, _, err := t.SplitAt("date", "2012-11-02")
	past = must(past, err)
	m := must(gp.Fit(ctx, cov, must(past.Select("date", "temp", "holiday")), must(past.Col("rides"))))
	l := must(m.Param("1.l"))
	warned := warns(m, "so rough")
	return fmt.Sprintf("a yearly l of %.2g; warned: %t", l, warned), l > 0.3 || warned
}

// copies has rows that repeat others exactly.
func copies(ctx context.Context, t *table.Table) (string, bool) {
	rmse := heldOut(ctx, t, "se(ard)+noise")
	return fmt.Sprintf("RMSE %.3f", rmse), rmse <= 0.58
}

// detail has more of it than the sparse method can hold.
func detail(ctx context.Context, t *table.Table) (string, bool) {
	rmse, line := heldOut(ctx, t, "se(ard)+noise"), heldOut(ctx, t, "noise", gp.Mean("linear"))
	return fmt.Sprintf("RMSE %.3f, and %.3f for a straight line", rmse, line), rmse <= line
}

// heldOut returns the RMSE on the rows that the column test0 marks.
func heldOut(ctx context.Context, t *table.Table, cov string, opts ...gp.Option) float64 {
	part := func(mark float64) (*table.Table, *table.Column) {
		rows := must(t.Filter(func(r table.Row) bool { return r.Float("test0") == mark }))
		return must(rows.Drop("y", "test0", "test1", "test2")), must(rows.Col("y"))
	}
	x, y := part(0)
	testX, testY := part(1)
	return must(must(gp.Fit(ctx, cov, x, y, opts...)).Score(ctx, testX, testY)).RMSE
}
