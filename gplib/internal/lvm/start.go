package lvm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// PCA returns the scores of the centred rows of y on their q leading principal axes.
//
// It iterates a subspace a little wider than q (Halko, Martinsson and Tropp 2011),
// so that wide data costs no d×d matrix. Where that spans all columns it is exact at once.
func PCA(ctx context.Context, y linalg.Matrix, q int) (cov.Points, error) {
	width, rounds := min(y.Cols, q+30), 20
	if width == y.Cols {
		rounds = 0
	}
	w, random := linalg.NewWorker(0), rand.New(rand.NewPCG(1, 1))
	axes, scores := linalg.New(width, y.Cols), linalg.New(width, y.Rows)
	for round := 0; ; round++ {
		orthonormalise(axes, random)
		if err := w.Mul(ctx, 1, linalg.NoTrans, axes, linalg.Trans, y, 0, scores); err != nil {
			return nil, err
		}
		if round == rounds {
			return principal(scores, q), nil
		}
		if err := w.Mul(ctx, 1, linalg.NoTrans, scores, linalg.NoTrans, y, 0, axes); err != nil {
			return nil, err
		}
	}
}

// orthonormalise is Gram-Schmidt on the rows. One that depends on those before it is drawn at random.
func orthonormalise(a linalg.Matrix, random *rand.Rand) {
	for i := 0; i < a.Rows; {
		row := a.Row(i)
		before := floats.Norm(row, 2)
		for j := range 2 * i { // twice, for what rounding left the first time
			simd.Axpy(row, -simd.Dot(row, a.Row(j%i)), a.Row(j%i))
		}
		if after := floats.Norm(row, 2); after > 1e-12*before {
			floats.Scale(1/after, row)
			i++
			continue
		}
		for j := range row {
			row[j] = random.NormFloat64()
		}
	}
}

// principal rotates centred coordinates, a row for each dimension, onto their q leading axes.
func principal(scores linalg.Matrix, q int) cov.Points {
	gram := mat.NewSymDense(scores.Rows, nil)
	for i := range scores.Rows {
		for j := range i + 1 {
			gram.SetSym(i, j, simd.Dot(scores.Row(i), scores.Row(j)))
		}
	}
	_, vectors := leading(gram)
	x := newPoints(q, scores.Cols)
	for k, column := range x[:min(q, scores.Rows)] {
		for j, weight := range vectors[k] {
			simd.Axpy(column, weight, scores.Row(j))
		}
		if -slices.Min(column) > slices.Max(column) { // the sign is free; choose one that rounding does not
			floats.Scale(-1, column)
		}
	}
	return x
}

// leading returns the eigenvalues and eigenvectors, largest first.
func leading(a *mat.SymDense) (values []float64, vectors [][]float64) {
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		panic("lvm: no eigenvalues for a finite symmetric matrix")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	for j, value := range slices.Backward(eigen.Values(nil)) {
		values, vectors = append(values, value), append(vectors, mat.Col(nil, j, &columns))
	}
	return values, vectors
}

// Unflatten gives a small random spread to each dimension of a start in which the
// points do not differ, and so never would.
func Unflatten(x cov.Points, seed uint64) {
	widest := 0.0
	for _, column := range x {
		widest = max(widest, stat.PopStdDev(column, nil))
	}
	random := rand.New(rand.NewPCG(seed, 0x7374617274))
	for _, column := range x {
		if stat.PopStdDev(column, nil) > 1e-6*widest {
			continue
		}
		for i := range column {
			column[i] = 0.01 * widest * random.NormFloat64()
		}
	}
}

// squaredDistances writes those from point i to all the points.
func squaredDistances(out []float64, x cov.Points, i int) {
	clear(out)
	for _, column := range x {
		simd.AddSqDiff(out, column[i], column)
	}
}

// spreadOut picks count different rows, each with a probability that grows with its
// squared distance from those picked before (Arthur and Vassilvitskii 2007).
func spreadOut(x cov.Points, count int, random *rand.Rand) []int {
	nearest, distances := slices.Repeat([]float64{math.Inf(1)}, x.Len()), make([]float64, x.Len())
	rows := []int{random.IntN(x.Len())}
	for len(rows) < count {
		last := rows[len(rows)-1]
		squaredDistances(distances, x, last)
		for i, d := range distances {
			nearest[i] = min(nearest[i], d+1e-300) // a twin of a picked point remains possible
		}
		nearest[last] = 0
		cumulative := floats.CumSum(distances, nearest)
		next, _ := slices.BinarySearch(cumulative, (1-random.Float64())*cumulative[len(cumulative)-1])
		rows = append(rows, next)
	}
	return rows
}

// columnsOf returns a copy of y's columns.
func columnsOf(y linalg.Matrix) cov.Points {
	x := newPoints(y.Cols, y.Rows)
	for i := range y.Rows {
		for j, v := range y.Row(i) {
			x[j][i] = v
		}
	}
	return x
}

// smallest returns the places of the k smallest values, the least first.
func smallest(values []float64, k int) []int {
	best := make([]int, 0, k+1)
	for i, v := range values {
		at := len(best)
		for at > 0 && v < values[best[at-1]] {
			at--
		}
		if at < k {
			best = slices.Insert(best, at, i)
			best = best[:min(k, len(best))]
		}
	}
	return best
}
