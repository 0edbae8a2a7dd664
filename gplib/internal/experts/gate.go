// Package experts shares the inputs out among a few Gaussian processes. The gate
// is a tree of logistic splits (Jordan and Jacobs 1994), and each expert is fitted
// to the rows of its own region, as in a treed GP (Gramacy and Lee 2008).
//
// Each split cuts one expert's region in two along an axis: one input, or a plane or a
// quadric in two or three. Of many inputs, the four that best tell one GP's large errors from
// its small ones are tried. For given parameters on the two sides, two factorisations give the
// evidence of every cut along an axis, and the parameters and the cut then move in turns. The
// gate's sigmoid follows the posterior of the cut, so it is steep where the data are sure.
//
// A split is kept if its evidence, averaged over the cuts, gains more than ½ log n for each new
// parameter, plus the log of the number of axes tried. An expert needs three rows for each
// fitted number, and at least 10. In a region of over 800 rows, splits are compared on a sample.
// A few rows can hardly tell noise from a length below their spacing, so such a length is raised
// to two spacings unless that costs over 5 nats. The gate does not read levels.
package experts

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// An Axis orders points by s = Σ weight·(x − centre), or with each difference squared.
type Axis struct {
	Columns []int     `json:"columns"`
	Centres []float64 `json:"centres"`
	Weights []float64 `json:"weights"`
	Squared bool      `json:"squared,omitempty"`
}

func columnAxis(j int) Axis {
	return Axis{Columns: []int{j}, Centres: []float64{0}, Weights: []float64{1}}
}

func (a Axis) at(x cov.Points, row int) (s float64) {
	for k, j := range a.Columns {
		d := x[j][row] - a.Centres[k]
		if a.Squared {
			d *= d
		}
		s += float64(a.Weights[k] * d) // unfused, so that a saved gate parts the rows alike on any processor
	}
	return s
}

// freedom counts the numbers that set the axis's shape.
func (a Axis) freedom() int {
	if a.Squared {
		return 2*len(a.Columns) - 1
	}
	return len(a.Columns) - 1
}

// A Split passes the share 1/(1 + exp(−(s − Cut)/Width)) of an expert's weight to
// a new expert, which is numbered next after it.
type Split struct {
	Expert int `json:"expert"`
	Axis
	Cut   float64 `json:"cut"`
	Width float64 `json:"width"`
	Gap   float64 `json:"gap"` // between the rows on the two sides of the cut
}

// A Gate is splits, in the order that they apply. It has one expert more than it has splits.
type Gate []Split

// Valid reports whether the gate can be applied to points of so many columns.
func (g Gate) Valid(columns int) bool {
	for k, s := range g {
		n := len(s.Columns)
		if s.Expert < 0 || s.Expert > k || n == 0 || len(s.Centres) != n || len(s.Weights) != n ||
			slices.Min(s.Columns) < 0 || slices.Max(s.Columns) >= columns || !(s.Width > 0 && s.Gap > 0) {
			return false
		}
	}
	return len(g) < Most
}

// LogWeights returns the log of each expert's weight at a point.
func (g Gate) LogWeights(x cov.Points, row int) []float64 {
	logs := make([]float64, 1, len(g)+1)
	for _, s := range g {
		t := (s.at(x, row) - s.Cut) / s.Width
		logs = slices.Insert(logs, s.Expert+1, logs[s.Expert]+logSigmoid(t))
		logs[s.Expert] += logSigmoid(-t)
	}
	return logs
}

func logSigmoid(t float64) float64 { return min(t, 0) - math.Log1p(math.Exp(-math.Abs(t))) }

// Ruler returns the expert in whose region a point lies.
func (g Gate) Ruler(x cov.Points, row int) (expert int) {
	for _, s := range g {
		if expert > s.Expert || expert == s.Expert && s.at(x, row) >= s.Cut {
			expert++
		}
	}
	return expert
}

// Rows returns the points in each expert's region.
func (g Gate) Rows(x cov.Points) [][]int {
	rows := make([][]int, len(g)+1)
	for i := range x.Len() {
		k := g.Ruler(x, i)
		rows[k] = append(rows[k], i)
	}
	return rows
}

// A Side is one side of a split.
type Side struct {
	Split
	Above bool
}

// Regions returns the sides that bound each expert's region.
func (g Gate) Regions() [][]Side {
	regions := make([][]Side, 1)
	for _, s := range g {
		bounds := slices.Clip(regions[s.Expert])
		regions = slices.Replace(regions, s.Expert, s.Expert+1, append(bounds, Side{s, false}), append(bounds, Side{s, true}))
	}
	return regions
}
