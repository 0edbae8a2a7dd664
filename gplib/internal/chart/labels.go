package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

const (
	maxLabelKinds = 20 // that get a colour and a marker each
	greyColour    = 9  // the palette's last, which no label is given
)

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
	members := map[string][]int{}
	numbers := map[string]float64{"": math.NaN()}
	var kinds []string
	numeric := true
	for i, label := range labels {
		if label != "" && members[label] == nil {
			v, err := strconv.ParseFloat(label, 64)
			numbers[label] = v
			numeric = numeric && err == nil
			kinds = append(kinds, label)
		}
		members[label] = append(members[label], i)
	}
	slices.Sort(kinds)
	prefix := ""
	if numeric {
		slices.SortStableFunc(kinds, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
		prefix = name + " "
	}
	switch {
	case numeric && len(kinds) > maxLabelKinds/2:
		return binnedPoints(x, name, list.Map(labels, func(label string) float64 { return numbers[label] }))
	case len(kinds) == 0 || len(kinds) > maxLabelKinds:
		return []figure.Layer{scatter(x).Color(0)}
	}
	return withUnlabelled(x, members[""], list.Make(len(kinds), func(k int) figure.Layer {
		return scatter(x.Pick(members[kinds[k]])).Color(k % greyColour).Marker(k).Label(prefix + kinds[k])
	}))
}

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
	known := list.Where(len(values), func(i int) bool { return !math.IsNaN(values[i]) })
	slices.SortStableFunc(known, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	for k, colour := range colours {
		rows := known[k*len(known)/len(colours) : (k+1)*len(known)/len(colours)]
		label := fmt.Sprintf("%s %.4g to %.4g", name, values[rows[0]], values[rows[len(rows)-1]])
		layers = append(layers, scatter(x.Pick(rows)).Color(colour).Marker(k).Label(label))
	}
	return withUnlabelled(x, list.Where(len(values), func(i int) bool { return math.IsNaN(values[i]) }), layers)
}
