package embedding

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Dimensions returns the names of the latent dimensions.
func (e *Embedding) Dimensions() []string { return obs.Names(e.Cov.Columns) }

// Spreads returns the sd of the points along each dimension.
func (e *Embedding) Spreads() []float64 {
	return list.Map(e.X, func(x []float64) float64 { return stat.PopStdDev(x, nil) })
}

// Lengths returns the shortest length of any term along each dimension, or NaN.
func (e *Embedding) Lengths() []float64 {
	lengths := slices.Repeat([]float64{math.NaN()}, len(e.X))
	for i, p := range e.Cov.Params {
		for _, k := range p.Columns() {
			if p.Role == param.Length && !(e.Theta[i] > lengths[k]) {
				lengths[k] = e.Theta[i]
			}
		}
	}
	return lengths
}

// Relevance returns each dimension's spread over its length, as a share of the most.
// Unless every dimension has a length, it takes the spreads alone.
func (e *Embedding) Relevance() []float64 {
	relevance := e.Spreads()
	if lengths := e.Lengths(); !slices.ContainsFunc(lengths, math.IsNaN) {
		floats.Div(relevance, lengths)
	}
	most := cmp.Or(slices.Max(relevance), 1)
	return list.Map(relevance, func(v float64) float64 { return v / most })
}

// ByRelevance returns the dimensions, the most relevant first.
func (e *Embedding) ByRelevance() []int {
	relevance := e.Relevance()
	dims := list.Indices(len(e.X))
	slices.SortStableFunc(dims, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	return dims
}

// Uncertainty returns the mean sd of the coordinates along each dimension, for the variational method.
func (e *Embedding) Uncertainty() []float64 {
	return list.Map(e.SD, func(sd []float64) float64 { return stat.Mean(sd, nil) })
}

// Notes says which dimensions the variational method uses: those in which the data
// place the rows to within half the variance of the prior.
func (e *Embedding) Notes() []string {
	if !e.Variational() || e.Iterations == 0 {
		return nil
	}
	uncertainty := e.Uncertainty()
	used := list.Filter(e.ByRelevance(), func(k int) bool { return uncertainty[k] <= math.Sqrt(0.5) })
	switch dims := len(e.X); {
	case len(used) == 0:
		return []string{"no dimension is in use: the fit explains the data as noise"}
	case len(used) < dims:
		return []string{fmt.Sprintf("the data use %d of the %d dimensions: %s", len(used), dims, strings.Join(cov.Pick(e.Dimensions(), used), ", "))}
	case dims+1 < len(e.Data.Varying):
		return []string{"the data use every dimension, and may need more"}
	}
	return nil
}
