package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A normal is a distribution given by its centre and principal axes.
type normal struct {
	centre    []float64
	axes      linalg.Matrix // unit vectors, one in each row
	sds       []float64     // along each axis
	logVolume float64       // Σ log sd
}

// widestSD is about that of the default priors. No direction is taken as wider, however flat it is at a peak.
const widestSD = 1.5

// newNormal returns the normal whose precision is h.
func newNormal(centre []float64, h linalg.Matrix) normal {
	return normalOf(centre, h, func(precision float64) float64 {
		return 1 / math.Sqrt(max(precision, 1/(widestSD*widestSD)))
	})
}

// normalOf takes the axes from the symmetric part of m, and each sd from an eigenvalue.
func normalOf(centre []float64, m linalg.Matrix, sd func(eigenvalue float64) float64) normal {
	n := len(centre)
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			v := (m.At(i, j) + m.At(j, i)) / 2
			if !math.IsNaN(v - v) {
				symmetric.SetSym(i, j, v)
			}
		}
	}
	out := normal{centre: centre, axes: linalg.New(n, n), sds: make([]float64, n)}
	var eigen mat.EigenSym
	factorised := eigen.Factorize(symmetric, true)
	for k := range n {
		axis, value := out.axes.Row(k), symmetric.At(k, k)
		axis[k] = 1
		if factorised {
			mat.Col(axis, k, eigen.RawQ())
			value = eigen.RawValues()[k]
		}
		// Rounding, and so a change of units, must not choose the sign.
		if floats.Max(axis) < -floats.Min(axis) {
			floats.Scale(-1, axis)
		}
		out.sds[k] = sd(value)
		out.logVolume += math.Log(out.sds[k])
	}
	return out
}

// at returns the point that lies z[k] sds along each axis k.
func (m normal) at(z []float64) []float64 {
	v := slices.Clone(m.centre)
	for k, sd := range m.sds {
		floats.AddScaled(v, z[k]*sd, m.axes.Row(k))
	}
	return v
}

// squaredDistance returns that of v from the centre, in sds.
func (m normal) squaredDistance(v []float64) (sum float64) {
	for k, sd := range m.sds {
		along := 0.0
		for j, a := range m.axes.Row(k) {
			along += a * (v[j] - m.centre[j])
		}
		sum += along * along / (sd * sd)
	}
	return sum
}

// interval returns the ends of each coordinate's.
func (m normal) interval() (from, to []float64) {
	for j, centre := range m.centre {
		reach := tailSDs * m.sd(j)
		from = append(from, centre-reach)
		to = append(to, centre+reach)
	}
	return from, to
}

// sd returns the marginal one of coordinate j.
func (m normal) sd(j int) float64 {
	variance := 0.0
	for k, sd := range m.sds {
		part := sd * m.axes.At(k, j)
		variance += part * part
	}
	return math.Sqrt(variance)
}
