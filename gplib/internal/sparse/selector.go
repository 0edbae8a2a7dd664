package sparse

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	// exhausted is the share of the largest prior variance below which a row adds nothing.
	exhausted = 1e-11
	// Under a tiny noise, a row still counts down to noiseShare of that noise, and to
	// roundingShare of the largest prior variance.
	noiseShare, roundingShare = 1e-3, 1e-13
	// slack is how far a pivot may fall below the largest, so that many are taken at once.
	slack        = 0.5
	shortlistLen = 192  // rows factorised in one round
	firstStage   = 64   // rows chosen before the data are looked over again
	minPool      = 2048 // rows that a stage chooses among
)

// A Selector chooses rows of x to serve as inducing points. Each is where those
// before it leave about the most variance unexplained: a pivoted Cholesky
// factorisation of K (Burt, Rasmussen and van der Wilk 2020). It never chooses
// two rows that are alike. For m points it takes O(n m²) time and O(n + m²) memory.
type Selector struct {
	worker *linalg.Worker
	cov    *cov.Covariance
	theta  []float64
	x      cov.Points
	random *rand.Rand

	prior []float64
	floor float64
	rows  []int
	l     linalg.Matrix // the Cholesky factor of K at rows, with room to grow
}

// NewSelector returns a selector that has chosen nothing yet.
func NewSelector(w *linalg.Worker, c *cov.Covariance, theta []float64, x cov.Points) *Selector {
	s := &Selector{worker: w, cov: c, theta: theta, x: x, random: rand.New(rand.NewPCG(1, 1))}
	noise := 0.0 // the mean variance
	for lo, hi := range blocks(x.Len()) {
		latent, observed := s.at(x.Slice(lo, hi)).Variances()
		for i, v := range latent {
			noise += (observed[i] - v) / float64(x.Len())
		}
		s.prior = append(s.prior, latent...)
	}
	largest := slices.Max(s.prior)
	s.floor = exhausted * largest
	if noise > 0 {
		s.floor = max(roundingShare*largest, min(s.floor, noiseShare*noise))
	}
	return s
}

func (s *Selector) at(x cov.Points) *cov.Evaluator { return evaluator(s.worker, s.cov, s.theta, x) }

// Grow adds rows until there are m, and returns them all. Each stage looks over
// all the data once, and then doubles the rows from a pool of the neediest.
func (s *Selector) Grow(ctx context.Context, m int) ([]int, error) {
	m = min(m, s.x.Len())
	for len(s.rows) < m {
		before, goal := len(s.rows), min(m, max(firstStage, 2*len(s.rows)))
		l := linalg.New(goal, goal)
		for i := range before {
			copy(l.Row(i), s.l.Row(i)[:i+1])
		}
		s.l = l
		left, err := s.unexplained(ctx)
		if err == nil {
			err = s.stage(ctx, s.neediest(left, max(minPool, 4*goal)), left, goal)
		}
		if err != nil {
			return nil, err
		}
		if len(s.rows) == before {
			break
		}
	}
	if len(s.rows) == 0 { // K is zero
		return []int{0}, nil
	}
	return slices.Clone(s.rows), nil
}

// project sets V = K(x, Z) L⁻ᵀ.
func (s *Selector) project(ctx context.Context, x cov.Points, v linalg.Matrix) error {
	if v.Cols == 0 {
		return ctx.Err()
	}
	if err := s.at(s.x.Pick(s.rows)).Cross(ctx, x, v); err != nil {
		return err
	}
	return s.worker.SolveRight(ctx, linalg.Trans, s.l.View(0, 0, v.Cols, v.Cols), v)
}

// unexplained returns the variance of each row given the chosen ones.
func (s *Selector) unexplained(ctx context.Context) ([]float64, error) {
	left := slices.Clone(s.prior)
	if len(s.rows) == 0 {
		return left, nil
	}
	block := linalg.New(min(blockRows, len(left)), len(s.rows))
	for lo, hi := range blocks(len(left)) {
		v := block.View(0, 0, hi-lo, block.Cols)
		if err := s.project(ctx, s.x.Slice(lo, hi), v); err != nil {
			return nil, err
		}
		for i := range v.Rows {
			left[lo+i] -= simd.Dot(v.Row(i), v.Row(i))
		}
	}
	for _, row := range s.rows {
		left[row] = 0
	}
	return left, nil
}

// neediest returns up to count places in left, the largest first. The largest
// values crowd together, so most places are drawn with a chance that grows with the value.
func (s *Selector) neediest(left []float64, count int) []int {
	var places []int
	priority := make([]float64, len(left))
	for i, v := range left {
		if v > s.floor {
			places = append(places, i)
			priority[i] = v * v / s.random.Float64()
		}
	}
	if len(places) == 0 {
		return nil
	}
	top := floats.MaxIdx(left)
	places = slices.DeleteFunc(places, func(i int) bool { return i == top })
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(priority[b], priority[a]), a-b) })
	return append([]int{top}, places[:min(count-1, len(places))]...)
}

// stage chooses rows from a pool. Each round factors a shortlist, and then
// updates the pool by matrix products.
func (s *Selector) stage(ctx context.Context, pool []int, left []float64, goal int) error {
	if len(pool) == 0 {
		return nil
	}
	x := s.x.Pick(pool)
	v := linalg.New(len(pool), goal)
	left = cov.Pick(left, pool)
	if err := s.project(ctx, x, v.View(0, 0, v.Rows, len(s.rows))); err != nil {
		return err
	}
	for m := len(s.rows); m < goal; m = len(s.rows) {
		list := s.neediest(left, shortlistLen)
		if list == nil {
			break
		}
		k := linalg.New(len(list), len(list))
		xList, vList := x.Pick(list), pickRows(v, list, m)
		if err := s.conditional(ctx, xList, vList, xList, vList, k); err != nil {
			return err
		}
		picks, l := pivot(k, goal-m, max(s.floor, slack*left[list[0]]))
		picks = cov.Pick(list, picks)
		if len(picks) == 0 {
			left[list[0]] = 0 // rounding had kept it above the floor
			continue
		}
		added := v.View(0, m, v.Rows, len(picks))
		known := v.View(0, 0, v.Rows, m)
		if err := s.conditional(ctx, x, known, x.Pick(picks), pickRows(v, picks, m), added); err != nil {
			return err
		}
		if err := s.worker.SolveRight(ctx, linalg.Trans, l, added); err != nil {
			return err
		}
		for i := range left {
			left[i] -= simd.Dot(added.Row(i), added.Row(i))
		}
		for j, i := range picks {
			copy(s.l.Row(m+j), v.Row(i)[:m])
			copy(s.l.Row(m + j)[m:], l.Row(j)[:j+1])
			s.rows = append(s.rows, pool[i])
			left[i] = 0
		}
	}
	return nil
}

// conditional sets k to K(a, b) − Va Vbᵀ, the covariance given the chosen rows.
func (s *Selector) conditional(
	ctx context.Context, a cov.Points, va linalg.Matrix, b cov.Points, vb, k linalg.Matrix,
) error {
	if err := s.at(b).Cross(ctx, a, k); err != nil || va.Cols == 0 {
		return err
	}
	return s.worker.Mul(ctx, -1, linalg.NoTrans, va, linalg.Trans, vb, 1, k)
}

// pickRows returns the first cols columns of some rows of a.
func pickRows(a linalg.Matrix, rows []int, cols int) linalg.Matrix {
	picked := linalg.New(len(rows), cols)
	for i, row := range rows {
		copy(picked.Row(i), a.Row(row))
	}
	return picked
}

// pivot runs a pivoted Cholesky factorisation of k for at most so many steps,
// while the pivots exceed least. It returns their rows and the factor at them.
func pivot(k linalg.Matrix, steps int, least float64) (picks []int, l linalg.Matrix) {
	factor, left := linalg.New(k.Rows, min(steps, k.Rows)), make([]float64, k.Rows)
	for i := range left {
		left[i] = k.At(i, i)
	}
	for j := range factor.Cols {
		p := floats.MaxIdx(left)
		if !(left[p] > least) {
			break
		}
		root := math.Sqrt(left[p])
		for i := range left {
			if left[i] > 0 {
				v := (k.At(p, i) - simd.Dot(factor.Row(i)[:j], factor.Row(p)[:j])) / root
				factor.Set(i, j, v)
				left[i] -= v * v
			}
		}
		picks = append(picks, p)
		left[p] = 0
		factor.Set(p, j, root)
	}
	return picks, pickRows(factor, picks, len(picks))
}
