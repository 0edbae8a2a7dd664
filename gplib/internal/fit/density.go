package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Density is a posterior with one peak, for a caller that has its own coordinates and its own quick evidence.
type Density struct {
	Centre    []float64     // the peak
	Precision linalg.Matrix // about minus the Hessian there
	// At returns the theta that a point stands for, and the log density of the point.
	At func(v []float64) (theta []float64, logDensity float64)
}

// LogVolume returns what Laplace's approximation adds to the log density at a peak of that precision.
func LogVolume(precision linalg.Matrix) float64 {
	return exactNormal(make([]float64, precision.Rows), precision).logMass()
}

func exactNormal(centre []float64, precision linalg.Matrix) normal {
	return normalOf(centre, precision, func(v float64) float64 { return 1 / math.Sqrt(max(v, 0.01)) })
}

// logMass returns the log of the integral of exp(−squaredDistance/2).
func (m normal) logMass() float64 { return m.logVolume + float64(len(m.centre))*math.Log(2*math.Pi)/2 }

// Sample returns at most so many weighted draws, the heaviest first, and the log of the density's integral.
// It draws from a normal about the peak, and then from normals with the moments of the sample so far, and
// weighs every point against the mixture of them all (Cornuet, Marin, Mira and Robert 2012).
func (d Density) Sample(ctx context.Context, evaluations, draws int, random *rand.Rand) ([]Draw, float64, error) {
	const rounds = 4
	var (
		proposals      []normal
		points, thetas [][]float64
		values         []float64
		c              cloud
		logMass        float64
	)
	first := exactNormal(d.Centre, d.Precision)
	next := first
	for range rounds {
		proposals = append(proposals, next)
		for _, u := range design.Halton(evaluations/rounds, len(d.Centre), random) {
			for k := range u {
				u[k] = distuv.UnitNormal.Quantile(max(1e-9, min(1-1e-9, u[k])))
			}
			v := next.at(u)
			theta, value := d.At(v)
			if err := ctx.Err(); err != nil {
				return nil, 0, err
			}
			if !math.IsNaN(value - value) {
				points, thetas, values = append(points, v), append(thetas, theta), append(values, value)
			}
		}
		if len(points) == 0 {
			return nil, 0, errors.New("the posterior has no density about its peak")
		}
		c, logMass = weigh(points, values, proposals)
		logMass -= math.Log(float64(evaluations / rounds))
		next = c.matched(first)
	}
	var out []Draw
	if draws >= len(points) {
		for i, w := range c.weights {
			out = append(out, Draw{thetas[i], w})
		}
		return out, logMass, nil
	}
	thinned := c.heavy().thin(draws)
	for k, v := range thinned.points {
		i := slices.IndexFunc(points, func(p []float64) bool { return &p[0] == &v[0] })
		out = append(out, Draw{thetas[i], thinned.weights[k]})
	}
	return out, logMass, nil
}

// weigh divides the density at each point by the sum of the proposals', and returns the log of the total.
// Weights are capped at √n times their mean, which trades a little bias for much variance (Ionides 2008).
func weigh(points [][]float64, values []float64, proposals []normal) (cloud, float64) {
	weights, parts := slices.Clone(values), make([]float64, len(proposals))
	for i, v := range points {
		for j, p := range proposals {
			parts[j] = -p.squaredDistance(v)/2 - p.logMass()
		}
		weights[i] -= floats.LogSumExp(parts)
	}
	total := floats.LogSumExp(weights)
	for i, w := range weights {
		weights[i] = min(math.Exp(w-total), 1/math.Sqrt(float64(len(points))))
	}
	c := cloud{points: points, weights: weights}
	c.normalise()
	return c, total
}

// matched returns a normal a little wider than the cloud. The fewer draws that is worth, the more of a guess's shape it keeps.
func (c cloud) matched(guess normal) normal {
	const widening = 1.1
	n := len(guess.centre)
	trust := c.effectiveSize() / (c.effectiveSize() + 2*float64(n))
	centre := make([]float64, n)
	for i, v := range c.points {
		floats.AddScaled(centre, c.weights[i], v)
	}
	covariance := c.covariance()
	floats.Scale(trust, covariance.Data)
	for k, sd := range guess.sds {
		axis := guess.axes.Row(k)
		for j, a := range axis {
			floats.AddScaled(covariance.Row(j), (1-trust)*sd*sd*a, axis)
		}
	}
	return normalOf(centre, covariance, func(variance float64) float64 { return widening * math.Sqrt(variance) })
}

// heavy returns the cloud without the points that weigh next to nothing.
func (c cloud) heavy() (kept cloud) {
	for i, w := range c.weights {
		if w*float64(len(c.weights)) > 0.1 {
			kept.add(c.points[i], w)
		}
	}
	kept.normalise()
	return kept
}
