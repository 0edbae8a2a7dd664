package gplib

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
)

// maxLabelKinds is the most labels that get a colour and a marker each.
const maxLabelKinds = 20

const uncertaintyLabel = "sd of the map"

// Plot draws the rows by label in the two most relevant dimensions, over the
// standard deviation of the map from there to the centred and scaled data.
//
// Options: [PCA], [Labels], [Range] (for the first axis, then for the second).
func (e *Embedding) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	return e.plot(ctx, nil, opts)
}

// Plot draws the points over the embedding.
//
// Options: those of [Embedding.Plot].
func (r *Reconstruction) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	return r.embedding.plot(ctx, r.x, opts)
}

func (e *Embedding) plot(ctx context.Context, extra cov.Points, opts []Option) (*figure.Figure, error) {
	s, err := newSettings("Plot", opts, "PCA", "Labels", "Range")
	if err != nil {
		return nil, err
	}
	name, labels, err := e.plotLabels(s.embed.labels)
	if err != nil {
		return nil, err
	}
	dims := e.byRelevance()[:min(2, len(e.solution.X))]
	slices.Sort(dims)
	f, err := e.background(ctx, dims, extra, s.ranges)
	if err != nil {
		return nil, err
	}
	f = f.Add(labelledPoints(cov.Pick(e.solution.X, dims), name, labels)...)
	if extra != nil {
		f = f.Add(scatter(cov.Pick(extra, dims)).Dark().Marker(6).Label("new points"))
	}
	if !s.embed.pca {
		return f, nil
	}
	scores, err := lvm.PCA(ctx, e.data.y, len(dims))
	if err != nil {
		return nil, err
	}
	upwards := "second principal component"
	if len(dims) == 1 {
		scores, upwards = append(scores, apply(e.data.rows, func(i int) float64 { return float64(i) })), "row"
	}
	linear := figure.New(labelledPoints(scores, name, labels)...).XLabel("first principal component").YLabel(upwards)
	return figure.Grid(2, f.Title("GP-LVM"), linear.Title("PCA")), nil
}

// plotLabels returns the labels that a plot was given, or else the embedding's.
func (e *Embedding) plotLabels(given *series) (name string, labels []string, err error) {
	d := e.data
	switch {
	case given == nil || given.values == nil && cov.FindColumn([]string{d.labelName}, given.name) == 0:
		return d.labelName, d.labels, nil
	case given.values == nil:
		j := cov.FindColumn(e.Columns(), given.name)
		if j < 0 {
			return "", nil, fmt.Errorf("the embedding has no column %.40q; give the labels themselves", given.name)
		}
		return d.columns[j].Name, labelTexts(series{values: d.values[j]}), nil
	}
	name, labels = cmp.Or(given.name, "label"), labelTexts(*given)
	switch {
	case len(labels) == e.Len():
		return name, labels, nil
	case len(labels) == d.given:
		return name, cov.Pick(labels, d.rows), nil
	}
	return "", nil, fmt.Errorf("the embedding has %s but labels has %d", count(e.Len(), "row"), len(labels))
}

// background draws the map's uncertainty along one dimension or over two.
func (e *Embedding) background(ctx context.Context, dims []int, extra cov.Points, ranges [][2]float64) (*figure.Figure, error) {
	axes := make([][]float64, len(dims))
	for a, k := range dims {
		shown := e.solution.X[k]
		if extra != nil {
			shown = slices.Concat(shown, extra[k])
		}
		lo, hi := slices.Min(shown), slices.Max(shown)
		margin := cmp.Or(0.08*(hi-lo), 1)
		if lo, hi = lo-margin, hi+margin; a < len(ranges) {
			lo, hi = ranges[a][0], ranges[a][1]
		}
		axes[a] = floats.Span(make([]float64, []int{400, 70}[len(dims)-1]), lo, hi)
	}
	grid, width := make(cov.Points, len(e.solution.X)), len(axes[0])
	if grid[dims[0]] = axes[0]; len(dims) == 2 {
		grid[dims[0]] = slices.Repeat(axes[0], len(axes[1]))
		grid[dims[1]] = apply(sequence(width*len(axes[1])), func(i int) float64 { return axes[1][i/width] })
		e.fillHidden(grid, dims)
	}
	at, err := e.toData.At(ctx, grid)
	if err != nil {
		return nil, err
	}
	sd, names := apply(at.Variance, math.Sqrt), cov.Pick(e.dimensionNames(), dims)
	f := figure.New().XLabel(names[0]).XRange(axes[0][0], axes[0][width-1])
	if len(dims) == 1 {
		return f.Add(figure.Band(axes[0], make([]float64, width), sd).Color(greyColour)).YLabel(uncertaintyLabel), nil
	}
	heat := figure.Heat(axes[0], axes[1], slices.Collect(slices.Chunk(sd, width))).Grey().Label(uncertaintyLabel)
	return f.Add(heat).YLabel(names[1]).YRange(axes[1][0], axes[1][len(axes[1])-1]), nil
}

// fillHidden gives the grid, in the dimensions that are not drawn, the coordinates
// of the rows that are drawn nearby. A flat slice would pass far from most rows.
func (e *Embedding) fillHidden(grid cov.Points, dims []int) {
	if len(grid) == len(dims) {
		return
	}
	sample := min(e.Len(), 1000)
	x := e.solution.X.Pick(apply(sequence(sample), func(i int) int { return i * e.Len() / sample }))
	across, up, weights := grid[dims[0]], grid[dims[1]], make([]float64, sample)
	width, height := across[len(across)-1]-across[0], up[len(up)-1]-up[0]
	hidden := slices.DeleteFunc(sequence(len(grid)), func(k int) bool { return slices.Contains(dims, k) })
	for g := range across {
		for i := range weights {
			dx, dy := (x[dims[0]][i]-across[g])/width, (x[dims[1]][i]-up[g])/height
			square := dx*dx + dy*dy + 1e-3
			weights[i] = 1 / (square * square * square)
		}
		total := floats.Sum(weights)
		for _, k := range hidden {
			grid[k] = append(grid[k], floats.Dot(weights, x[k])/total)
		}
	}
}

// scatter draws points of two dimensions, or of one along the line y = 0.
func scatter(x cov.Points) figure.Layer {
	if len(x) == 1 {
		return figure.Points(x[0], make([]float64, x.Len()))
	}
	return figure.Points(x[0], x[1])
}

// labelledPoints gives each of a few labels a colour and a marker. Many labels
// that are numbers are put in bins; many texts are not told apart.
func labelledPoints(x cov.Points, name string, labels []string) []figure.Layer {
	members, numeric := map[string][]int{}, true
	for i, label := range labels {
		members[label] = append(members[label], i)
	}
	unlabelled := members[""]
	delete(members, "")
	numbers := map[string]float64{"": math.NaN()}
	for label := range members {
		v, err := strconv.ParseFloat(label, 64)
		numbers[label], numeric = v, numeric && err == nil
	}
	kinds := slices.Sorted(maps.Keys(members))
	if numeric {
		slices.SortStableFunc(kinds, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	if numeric && len(kinds) > maxLabelKinds/2 {
		return binnedPoints(x, name, apply(labels, func(label string) float64 { return numbers[label] }))
	}
	if len(kinds) == 0 || len(kinds) > maxLabelKinds {
		return []figure.Layer{scatter(x).Color(0)}
	}
	return withUnlabelled(x, unlabelled, apply(sequence(len(kinds)), func(k int) figure.Layer {
		label := kinds[k]
		if numeric {
			label = name + " " + label
		}
		return scatter(x.Pick(members[kinds[k]])).Color(k % greyColour).Marker(k).Label(label)
	}))
}

// greyColour is the palette's last, which no label is given.
const greyColour = 9

// withUnlabelled adds the rows whose label is missing, in grey.
func withUnlabelled(x cov.Points, rows []int, layers []figure.Layer) []figure.Layer {
	if len(rows) == 0 {
		return layers
	}
	return append(layers, scatter(x.Pick(rows)).Color(greyColour).Marker(5).Label("label missing"))
}

// binnedPoints colours the fifths of a measurement, from cool to warm. The colour
// bar is not free for it: that is the background's.
func binnedPoints(x cov.Points, name string, values []float64) (layers []figure.Layer) {
	colours := []int{8, 5, 2, 4, 1}
	known := slices.DeleteFunc(sequence(len(values)), func(i int) bool { return !isKnown(values[i]) })
	slices.SortStableFunc(known, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	for k, colour := range colours {
		rows := known[k*len(known)/len(colours) : (k+1)*len(known)/len(colours)]
		label := fmt.Sprintf("%s %.4g to %.4g", name, values[rows[0]], values[rows[len(rows)-1]])
		layers = append(layers, scatter(x.Pick(rows)).Color(colour).Marker(k).Label(label))
	}
	return withUnlabelled(x, slices.DeleteFunc(sequence(len(values)), func(i int) bool { return isKnown(values[i]) }), layers)
}
