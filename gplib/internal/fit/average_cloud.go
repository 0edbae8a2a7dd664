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

// thin returns at most count points that stand for the cloud, the heaviest first. The
// outskirts get more points than their mass deserves, each lighter for it, since an
// unlikely theta with a wide band is what saves a prediction that misses.
func (c cloud) thin(count int) cloud {
	const outerMass, outerPoints = 0.06, 0.2 // as shares of the whole
	distances := c.distances()
	remoteness := make([]float64, len(c.points))
	linalg.MulVec(linalg.NoTrans, distances, c.weights, remoteness)
	order := make([]int, len(c.points))
	floats.ArgsortStable(remoteness, order)
	inner, outer := slices.Clone(c.weights), make([]float64, len(c.points))
	left := outerMass
	for _, i := range slices.Backward(order) {
		outer[i] = min(left, inner[i])
		inner[i] -= outer[i]
		left -= outer[i]
	}
	outerCount := int(outerPoints * float64(count))
	innerCount := count - outerCount
	var chosen []int
	weights := make([]float64, len(c.points))
	take := func(points []int, mass float64) {
		for _, i := range points {
			if weights[i] == 0 {
				chosen = append(chosen, i)
			}
			weights[i] += mass / float64(len(points))
		}
	}
	take(herd(distances, inner, innerCount), 1-outerMass)
	take(herd(distances, outer, outerCount), outerMass)
	slices.SortStableFunc(chosen, func(i, j int) int { return cmp.Compare(weights[j], weights[i]) })
	var thinned cloud
	for _, i := range chosen {
		thinned.add(c.points[i], weights[i])
	}
	return thinned
}

// herd chooses count points, with repeats, to stand for some weights. Each in turn is the one
// that brings those chosen nearest to the weights in energy distance (Mak and Joseph 2018),
// so that every prefix stands for them too.
func herd(distances linalg.Matrix, weights []float64, count int) (chosen []int) {
	n := len(weights)
	toAll, toChosen, loss := make([]float64, n), make([]float64, n), make([]float64, n)
	linalg.MulVec(linalg.NoTrans, distances, weights, toAll)
	floats.Scale(1/floats.Sum(weights), toAll)
	for i, w := range weights {
		if w == 0 {
			toAll[i] = math.Inf(1)
		}
	}
	for k := range count {
		floats.AddScaledTo(loss, toAll, -1/float64(k+1), toChosen)
		i := floats.MinIdx(loss)
		chosen = append(chosen, i)
		floats.Add(toChosen, distances.Row(i))
	}
	return chosen
}

// distances returns that between each two points, in the cloud's own sds.
func (c cloud) distances() linalg.Matrix {
	scaled := c.standardised()
	distances := linalg.New(len(scaled), len(scaled))
	for i, v := range scaled {
		for j, w := range scaled[:i] {
			distances.Set(i, j, math.Sqrt(design.SquaredDistance(v, w)))
		}
	}
	distances.MirrorLower()
	return distances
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
