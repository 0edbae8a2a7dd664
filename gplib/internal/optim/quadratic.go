package optim

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A quadratic is the local model gᵀd − ½ dᵀBd of the gain from a step d.
type quadratic struct {
	box    Box
	b      linalg.Matrix
	length float64 // of the last step

	worker      *linalg.Worker
	factor      linalg.Matrix
	free        []int
	d, rhs, use []float64
}

func newQuadratic(box Box) *quadratic {
	n := len(box.Lo)
	return &quadratic{
		box: box, b: linalg.New(n, n), worker: linalg.NewWorker(1), factor: linalg.New(n, n),
		free: make([]int, 0, n), d: make([]float64, n), rhs: make([]float64, n), use: make([]float64, n),
	}
}

// maximise writes the best point within radius of x and inside the box, and
// returns the model's gain there. A coordinate that would leave the box stops
// at its wall, and the rest are solved for again.
func (q *quadratic) maximise(x, g []float64, radius float64, best []float64) float64 {
	q.free = q.free[:0]
	for i, v := range x {
		if !(v <= q.box.Lo[i] && g[i] <= 0 || v >= q.box.Hi[i] && g[i] >= 0) {
			q.free = append(q.free, i)
		}
	}
	clear(q.d)
	for len(q.free) > 0 {
		step := q.solve(g, radius)
		inside := q.free[:0]
		for k, i := range q.free {
			q.d[i] = max(q.box.Lo[i]-x[i], min(q.box.Hi[i]-x[i], step[k]))
			if q.d[i] == step[k] {
				inside = append(inside, i)
			}
		}
		if len(inside) == len(q.free) {
			break
		}
		q.free = inside
	}
	floats.AddTo(best, x, q.d)
	q.box.Clamp(best)
	q.length = floats.Norm(q.d, 2)
	linalg.MulVec(linalg.NoTrans, q.b, q.d, q.use)
	gain := simd.Dot(g, q.d) - simd.Dot(q.d, q.use)/2
	if gain < 0 && radius > minRadius { // the walls bent the step too far
		return q.maximise(x, g, min(radius, q.length)/4, best)
	}
	return gain
}

// solve returns the step in the free coordinates: (B + λI)⁻¹g, with the least
// λ that keeps it about within radius (Moré and Sorensen 1983).
func (q *quadratic) solve(g []float64, radius float64) []float64 {
	n := len(q.free)
	l := q.factor.View(0, 0, n, n)
	step := q.rhs[:n]
	u := q.use[:n]
	for _, i := range q.free {
		q.d[i] = 0
	}
	lambda := 1e-9
	for range 60 {
		for k, i := range q.free {
			for m, j := range q.free[:k+1] {
				l.Set(k, m, q.b.At(i, j))
			}
			l.Row(k)[k] += lambda + 1e-13*math.Abs(l.At(k, k))
			step[k] = g[i] - simd.Dot(q.b.Row(i), q.d)
		}
		if q.worker.Cholesky(context.Background(), l) != nil {
			lambda *= 10
			continue
		}
		linalg.SolveVec(linalg.NoTrans, l, step)
		linalg.SolveVec(linalg.Trans, l, step)
		length := floats.Norm(step, 2)
		if length <= 1.1*radius {
			return step
		}
		copy(u, step)
		linalg.SolveVec(linalg.NoTrans, l, u)
		lambda += length * length / simd.Dot(u, u) * (length - radius) / radius
	}
	clear(step)
	return step
}
