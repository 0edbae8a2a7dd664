package gplib

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

const (
	defaultIterations = 1000
	maxIterations     = 1_000_000
)

// embedSettings are those that only Embed and an embedding's methods read.
type embedSettings struct {
	noScale, pca bool
	start        string
	startAt      []series
	labels       *series
	iterations   *int
}

// NoScale makes Embed only centre the columns. Use it when they share a unit.
func NoScale() Option { return set("NoScale", func(s *settings) { s.embed.noScale = true }) }

// Start chooses the coordinates from which Embed climbs: "pca", the default;
// "isomap", which unrolls the graph of nearest neighbours; or your own, with a
// row for each row of the data.
func Start(from any) Option {
	return Option{"Start", func(s *settings) (err error) {
		if word, ok := from.(string); ok {
			s.embed.startAt = nil
			return choose(&s.embed.start, "start", word, "pca", "isomap")
		}
		if s.embed.startAt, err = toSeries(from, "the start"); err != nil {
			return err
		}
		return requireNumbers(s.embed.startAt)
	}}
}

// Iterations is the most steps that Embed takes. The default is 1,000. With 0 it
// only evaluates its start.
func Iterations(n int) Option {
	return Option{"Iterations", func(s *settings) error {
		if s.embed.iterations = &n; n < 0 || n > maxIterations {
			return fmt.Errorf("gp.Iterations(%d): give from 0 to %d", n, maxIterations)
		}
		return nil
	}}
}

// Labels gives each row of an embedding a class or a number, which marks it in
// tables and plots and plays no part in the fit. A single string names a column
// of the data.
func Labels(labels any) Option {
	return Option{"Labels", func(s *settings) error {
		if name, ok := labels.(string); ok {
			s.embed.labels = &series{name: name}
			return nil
		}
		columns, err := toSeries(labels, "labels")
		if err != nil {
			return err
		}
		if s.embed.labels = &columns[0]; len(columns) > 1 {
			return fmt.Errorf("labels must be one column, not %d", len(columns))
		}
		return nil
	}}
}

// PCA makes an embedding's Plot draw the principal components beside it.
func PCA() Option { return set("PCA", func(s *settings) { s.embed.pca = true }) }

func requireNumbers(columns []series) error {
	for _, c := range columns {
		if c.texts != nil {
			i := max(0, slices.IndexFunc(c.texts, func(text string) bool { return text != "" }))
			return fmt.Errorf("%s: %.40q is text, where a number is needed", c.place(i), c.texts[i])
		}
	}
	return nil
}

// labelTexts returns labels as text, with "" where one is missing.
func labelTexts(c series) []string {
	if c.texts != nil {
		return c.texts
	}
	return apply(c.values, func(v float64) string {
		if math.IsNaN(v) {
			return ""
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	})
}
