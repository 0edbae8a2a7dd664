package datasets

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// drawProcess draws n values of a Gaussian process with mean 0, whose covariance
// between values i and j is k(i, j).
func drawProcess(random *rand.Rand, n int, k func(i, j int) float64) []float64 {
	K := mat.NewSymDense(n, nil)
	z := mat.NewVecDense(n, nil)
	for i := range n {
		for j := range i {
			K.SetSym(i, j, k(i, j))
		}
		K.SetSym(i, i, k(i, i)*(1+1e-6)) // or rounding would rule a smooth process
		z.SetVec(i, random.NormFloat64())
	}
	var chol mat.Cholesky
	if !chol.Factorize(K) {
		panic("datasets: k is not a covariance")
	}
	var f mat.VecDense
	f.MulVec(chol.RawU().T(), z)
	return f.RawVector().Data
}
