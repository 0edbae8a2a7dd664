package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Simplex averages the softmax over a Gaussian f by quasi-Monte Carlo. Its points are
// symmetric in sign and under rotation of the classes, so classes about which
// nothing is known get exactly equal shares. One goroutine may use it at a time.
type Simplex struct {
	normal linalg.Matrix // a row for each class, a column for each point
	total  []float64
	eigen  mat.EigenSym
}

// NewSimplex returns an integrator with about so many points.
func NewSimplex(classes, points int) *Simplex {
	base := max(1, points/(2*classes))
	s := &Simplex{normal: linalg.New(classes, 2*classes*base), total: make([]float64, 2*classes*base)}
	// The Kronecker sequence on the root of xᵈ = x + 1 fills the d − 1 contrasts evenly.
	root := 2.0
	for range 60 {
		root = math.Pow(1+root, 1/float64(classes))
	}
	z := make([]float64, classes)
	for k := range base {
		clear(z)
		for j := 1; j < classes; j++ {
			_, u := math.Modf(0.5 + float64(k+1)*math.Pow(root, -float64(j-1)))
			if j == 1 {
				u = (float64(k) + 0.5) / float64(base)
			}
			// Helmert's jth contrast.
			v := distuv.UnitNormal.Quantile(u) / math.Sqrt(float64(j*(j+1)))
			simd.Affine(z[:j], 1, z[:j], v)
			z[j] -= float64(j) * v
		}
		for turn := range classes {
			for c, v := range z {
				row, at := s.normal.Row((c+turn)%classes), 2*(k*classes+turn)
				row[at], row[at+1] = v, -v
			}
		}
	}
	// Make the points' variance exact.
	square := simd.Dot(s.normal.Row(0), s.normal.Row(0)) / float64(s.Points())
	for c := 0; c < classes && square > 0; c++ {
		simd.Affine(s.normal.Row(c), math.Sqrt((1-1/float64(classes))/square), s.normal.Row(c), 0)
	}
	return s
}

// Points returns the number of points.
func (s *Simplex) Points() int { return s.normal.Cols }

// Average returns the probability of each class, and leaves in row c of p that of
// class c at each point. The covariance of f is given row after row.
func (s *Simplex) Average(mean, covariance []float64, p linalg.Matrix) []float64 {
	s.draw(mean, covariance, p)
	shares := make([]float64, len(mean))
	for c := range shares {
		// Points cannot measure a share that is worth only a few of them, and would overstate how unlikely it is.
		const enough = 8
		hits := simd.Sum(p.Row(c))
		shares[c] = hits / float64(s.Points())
		if hits < enough {
			shares[c] += (1 - hits/enough) * (pairwise(mean, covariance, c) - shares[c])
		}
	}
	simd.Affine(shares, 1/simd.Sum(shares), shares, 0)
	return shares
}

// pairwise approximates the probability of class c from its odds against each other class alone.
// It is exact for two classes, and for any number when f is known.
func pairwise(mean, covariance []float64, c int) float64 {
	n, odds := len(mean), 0.0
	for d := range n {
		if d != c {
			variance := max(0, covariance[c*n+c]+covariance[d*n+d]-2*covariance[c*n+d])
			odds += math.Expm1(-logit.At(nil).Tilt(Datum{Y: 1}, mean[c]-mean[d], variance).LogMass)
		}
	}
	return max(1/(1+odds), 1e-300)
}

func (s *Simplex) draw(mean, covariance []float64, p linalg.Matrix) {
	root := s.root(covariance)
	for c, m := range mean {
		linalg.MulVec(linalg.Trans, s.normal, root.Row(c), p.Row(c))
		simd.Affine(p.Row(c), 1, p.Row(c), m)
	}
	copy(s.total, p.Row(0))
	for c := 1; c < p.Rows; c++ {
		for k, f := range p.Row(c) {
			if f > s.total[k] {
				s.total[k] = f
			}
		}
	}
	for c := range p.Rows {
		simd.Axpy(p.Row(c), -1, s.total)
		simd.Exp(p.Row(c), p.Row(c))
	}
	clear(s.total)
	for c := range p.Rows {
		simd.Axpy(s.total, 1, p.Row(c))
	}
	for c := range p.Rows {
		simd.Div(p.Row(c), p.Row(c), s.total)
	}
}

// root returns the symmetric square root of the covariance of f less its average
// over the classes, which the softmax ignores.
func (s *Simplex) root(covariance []float64) linalg.Matrix {
	n := s.normal.Rows
	means := make([]float64, n)
	for c := range n {
		means[c] = simd.Sum(covariance[c*n:(c+1)*n]) / float64(n)
	}
	centred, grand := slices.Clone(covariance), simd.Sum(means)/float64(n)
	for i := range centred {
		centred[i] += grand - means[i/n] - means[i%n]
	}
	root := linalg.New(n, n)
	if !s.eigen.Factorize(mat.NewSymDense(n, centred), true) {
		return root
	}
	var vectors mat.Dense
	s.eigen.VectorsTo(&vectors)
	for k, value := range s.eigen.Values(nil) {
		v := mat.Col(means, k, &vectors)
		for c := range n {
			simd.Axpy(root.Row(c), math.Sqrt(max(0, value))*v[c], v)
		}
	}
	return root
}
