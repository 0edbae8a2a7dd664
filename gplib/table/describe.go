package table

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Describe returns a table with a row for each column: its kind, how many
// values it has and lacks, and for numbers their mean, sample standard
// deviation, minimum, median and maximum. If there are times or texts, a last
// column gives their range or their commonest labels.
func (t *Table) Describe() *Table {
	var kinds, summaries []string
	names := [...]string{"count", "missing", "mean", "sd", "min", "median", "max"}
	var stats [len(names)][]float64
	for _, c := range t.cols {
		var rows []int
		missing := 0
		for i := range c.Len() {
			if c.Missing(i) {
				missing++
			} else if c.kind == Text || !c.hasText(i) {
				rows = append(rows, i)
			}
		}
		row := append([]float64{float64(len(rows)), float64(missing)}, moments(pick(c.numbers, rows))...)
		for k, v := range row {
			stats[k] = append(stats[k], v)
		}
		kinds, summaries = append(kinds, c.kind.String()), append(summaries, c.summary(rows))
	}
	described := &Table{cols: []*Column{Texts("column", t.Names()), Texts("kind", kinds)}, notes: t.Warnings()}
	for k, name := range names {
		described.cols = append(described.cols, Numbers(name, stats[k]))
	}
	if slices.ContainsFunc(summaries, func(s string) bool { return s != "" }) {
		described.cols = append(described.cols, Texts("values", summaries))
	}
	return described
}

// moments returns the mean, sd, minimum, median and maximum. It sorts values.
func moments(values []float64) []float64 {
	n := len(values)
	if n == 0 {
		return slices.Repeat([]float64{math.NaN()}, 5)
	}
	mean, sd := stat.MeanStdDev(values, nil)
	middle := median(values)
	return []float64{mean, sd, values[0], middle, values[n-1]}
}

// median sorts values.
func median(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	return values[(n-1)/2]/2 + values[n/2]/2
}

// summary describes the times or texts at the rows.
func (c *Column) summary(rows []int) string {
	if len(rows) == 0 || c.kind == Number {
		return ""
	}
	if c.kind == Time {
		micros := pick(c.micros, rows)
		ends := []int64{slices.Min(micros), slices.Max(micros)}
		spell := c.timeSpeller(ends)
		return spell(ends[0]) + " to " + spell(ends[1])
	}
	counts, commonest := map[string]int{}, ""
	for _, i := range rows {
		if counts[c.texts[i]]++; counts[c.texts[i]] > counts[commonest] {
			commonest = c.texts[i]
		}
	}
	return fmt.Sprintf("%s, such as %s (%s)", phrase.Count(len(counts), "label"), commonest, phrase.Count(counts[commonest], "row"))
}
