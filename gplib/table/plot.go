package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Plot draws a quick scatter plot. The names are those of the columns for x,
// for y and, optionally, for the colour of the points. One name alone gives a
// histogram.
//
// With no names, the last column of numbers is drawn against each other column
// of numbers or times, up to twelve, in the colours of the last column of text
// if that has few labels.
func (t *Table) Plot(ctx context.Context, names ...string) (*figure.Figure, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cols, err := t.named(names)
	if err != nil {
		return nil, err
	}
	switch len(cols) {
	case 0:
		return t.overview()
	case 1:
		return histogram(cols[0])
	case 2:
		return scatter(cols[0], cols[1], nil, true)
	case 3:
		return scatter(cols[0], cols[1], cols[2], true)
	}
	return nil, fmt.Errorf("a plot takes the columns for x, y and colour, not %d columns", len(cols))
}

const (
	mostPanels = 12
	mostLabels = 10 // that colours can tell apart
)

func (t *Table) overview() (*figure.Figure, error) {
	cols, err := t.named(t.DataNames())
	if err != nil {
		return nil, err
	}
	var y, colour *Column
	for _, c := range cols {
		if c.kind == Number {
			y = c
		} else if c.kind == Text && c.groups() != nil {
			colour = c
		}
	}
	if y == nil {
		return nil, fmt.Errorf("there is no column of numbers to plot among %s", phrase.List(t.Names()))
	}
	xs := slices.DeleteFunc(cols, func(c *Column) bool { return c == y || c.kind == Text })
	switch len(xs) {
	case 0:
		return histogram(y)
	case 1:
		return scatter(xs[0], y, colour, true)
	}
	panels := make([]*figure.Figure, min(len(xs), mostPanels))
	for k := range panels {
		panels[k], err = scatter(xs[k], y, colour, k == 0)
		if err != nil {
			return nil, err
		}
	}
	grid := figure.Grid(min(len(panels), 3), panels...)
	if len(xs) > len(panels) {
		grid = grid.Title(fmt.Sprintf("%s against the first %d of %d columns", y.name, len(panels), len(xs)))
	}
	return grid, nil
}

func histogram(c *Column) (*figure.Figure, error) {
	values, err := c.Floats()
	if err != nil {
		return nil, err
	}
	f := figure.New(figure.Histogram(values)).XLabel(c.zone.Label(c.name)).YLabel("density")
	if c.kind == Time {
		f = f.XDates()
	}
	return f, nil
}

func scatter(x, y, colour *Column, legend bool) (*figure.Figure, error) {
	xs, err := x.Floats()
	if err != nil {
		return nil, err
	}
	ys, err := y.Floats()
	if err != nil {
		return nil, err
	}
	layers, err := points(xs, ys, colour, legend)
	if err != nil {
		return nil, err
	}
	f := figure.New(layers...).XLabel(x.zone.Label(x.name)).YLabel(y.zone.Label(y.name))
	if x.kind == Time {
		f = f.XDates()
	}
	if y.kind == Time {
		f = f.YDates()
	}
	return f, nil
}

func points(xs, ys []float64, colour *Column, legend bool) ([]figure.Layer, error) {
	switch {
	case colour == nil:
		return []figure.Layer{figure.Points(xs, ys)}, nil
	case colour.kind == Number:
		values, err := colour.Floats()
		return []figure.Layer{figure.Points(xs, ys).ColorBy(values).Label(colour.name)}, err
	}
	groups := colour.groups()
	if groups == nil && len(xs) > 0 {
		return nil, fmt.Errorf("%s has more than %d different values; colour by numbers or by fewer labels", colour.title(), mostLabels)
	}
	var layers []figure.Layer
	for k, g := range groups {
		layer := figure.Points(pick(xs, g.rows), pick(ys, g.rows)).Color(k).Marker(k)
		if legend {
			layer = layer.Label(printable(phrase.Short(g.label)))
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// A group is the rows that share a label.
type group struct {
	label string
	rows  []int
}

// groups returns the labels, or nil if there are too many. They are sorted, as a
// model's levels are, so that a label has one colour in the pictures of both.
func (c *Column) groups() []group {
	var groups []group
	spell := c.speller()
	for i := range c.Len() {
		label := spell(i)
		if label == "" {
			label = missingMark
		}
		k := slices.IndexFunc(groups, func(g group) bool { return g.label == label })
		if k < 0 {
			k = len(groups)
			if k == mostLabels {
				return nil
			}
			groups = append(groups, group{label: label})
		}
		groups[k].rows = append(groups[k].rows, i)
	}
	slices.SortFunc(groups, func(a, b group) int { return strings.Compare(a.label, b.label) })
	return groups
}
