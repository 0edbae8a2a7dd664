package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A cloud is a weighted sample, in the unbounded coordinates.
type cloud struct {
	points  [][]float64
	weights []float64
}

func (c *cloud) add(v []float64, weight float64) {
	c.points = append(c.points, v)
	c.weights = append(c.weights, weight)
}

// normalise makes the weights add up to 1.
func (c *cloud) normalise() { floats.Scale(1/floats.Sum(c.weights), c.weights) }

// effectiveSize is the number of independent draws that the cloud is worth (Kish 1965).
func (c cloud) effectiveSize() float64 {
	if len(c.points) == 0 {
		return 0
	}
	return 1 / floats.Dot(c.weights, c.weights)
}

func (c cloud) coordinate(k int) []float64 {
	values := make([]float64, len(c.points))
	for i, v := range c.points {
		values[i] = v[k]
	}
	return values
}

// quantiles returns that of each coordinate.
func (c cloud) quantiles(p float64) []float64 {
	quantiles := make([]float64, len(c.points[0]))
	for k := range quantiles {
		values, weights := c.coordinate(k), slices.Clone(c.weights)
		stat.SortWeighted(values, weights)
		quantiles[k] = stat.Quantile(p, stat.Empirical, values, weights)
	}
	return quantiles
}

func (c cloud) covariance() linalg.Matrix {
	n := len(c.points[0])
	mean, covariance := make([]float64, n), linalg.New(n, n)
	for i, v := range c.points {
		floats.AddScaled(mean, c.weights[i], v)
	}
	d := make([]float64, n)
	for i, v := range c.points {
		floats.SubTo(d, v, mean)
		for k := range d {
			floats.AddScaled(covariance.Row(k), c.weights[i]*d[k], d)
		}
	}
	return covariance
}

// thin returns at most count points that stand for the cloud, the heaviest first. Each
// in turn is the one that brings those chosen nearest to the cloud in energy distance
// (Mak and Joseph 2018), so that every prefix stands for it too.
func (c cloud) thin(count int) cloud {
	n := len(c.points)
	scaled := c.standardised()
	distances := linalg.New(n, n)
	for i := range n {
		for j := range i {
			distances.Set(i, j, math.Sqrt(design.SquaredDistance(scaled[i], scaled[j])))
		}
	}
	distances.MirrorLower()
	toCloud, toChosen, loss := make([]float64, n), make([]float64, n), make([]float64, n)
	linalg.MulVec(linalg.NoTrans, distances, c.weights, toCloud)
	var chosen []int
	times := make([]int, n)
	for k := range count {
		floats.AddScaledTo(loss, toCloud, -1/float64(k+1), toChosen)
		i := floats.MinIdx(loss)
		if times[i] == 0 {
			chosen = append(chosen, i)
		}
		times[i]++
		floats.Add(toChosen, distances.Row(i))
	}
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(times[j], times[i]) })
	var thinned cloud
	for _, i := range chosen {
		thinned.add(c.points[i], float64(times[i])/float64(count))
	}
	return thinned
}

// standardised returns the points with each coordinate in units of its sd.
func (c cloud) standardised() [][]float64 {
	units := make([]float64, len(c.points[0]))
	for k := range units {
		units[k] = cmp.Or(stat.PopStdDev(c.coordinate(k), c.weights), 1)
		if math.IsNaN(units[k]) {
			units[k] = 1
		}
	}
	scaled := make([][]float64, len(c.points))
	for i, v := range c.points {
		scaled[i] = floats.DivTo(make([]float64, len(v)), v, units)
	}
	return scaled
}
