package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	memory      = 12
	maxSteps    = 300
	firstRadius = 1.5
	maxRadius   = 3
	minRadius   = 1e-9
	longStep    = 0.3 // after which the curvature is asked for afresh

	poorStep, goodStep = 0.25, 0.7 // shares of its promise that a step keeps
)

// A trustRegion climbs by BFGS updates of a dense matrix, within a radius (Nocedal
// and Wright 2006, chapters 4 and 6). Its updates start from the objective's own
// curvature, which makes it indifferent to the scale of the coordinates, and it
// takes a gradient only at points that it accepts.
type trustRegion struct {
	state  State
	grad   []float64
	radius float64

	base    linalg.Matrix // the curvature that the pairs correct
	hasBase bool
	s, y    [memory][]float64 // recent steps, and the fall in gradient over each
	pairs   int

	model       *quadratic
	trial, work []float64
}

// LBFGS is the default [Method], named as users choose it. It remembers only a few
// steps, but holds n×n matrices; for thousands of coordinates see [NewLimitedMemory].
// It allocates nothing after it starts.
func LBFGS(x []float64, box Box) Climber {
	n := len(x)
	vector := func() []float64 { return make([]float64, n) }
	o := &trustRegion{
		state: State{X: x}, grad: vector(), radius: firstRadius,
		base: linalg.New(n, n), model: newQuadratic(box), trial: vector(), work: vector(),
	}
	for i := range memory {
		o.s[i], o.y[i] = vector(), vector()
	}
	return o
}

// Bytes is the memory that a climb of the default method holds, in n coordinates.
func Bytes(n int) int {
	const matrices, vectors = 3, 2*memory + 8
	return 8 * (matrices*n*n + vectors*n)
}

func (o *trustRegion) State() *State { return &o.state }

func (o *trustRegion) Step(ctx context.Context, f Objective, tolerance float64) (err error) {
	st := &o.state
	st.Steps++
	if st.Steps == 1 {
		st.Value, err = f.Value(ctx, st.X)
		if err != nil || math.IsInf(st.Value, -1) {
			st.Done = true
			return err
		}
		return o.differentiate(ctx, f, math.Inf(1))
	}
	for {
		value, err := f.Value(ctx, o.trial)
		if err != nil {
			return err
		}
		gain, last := value-st.Value, st.Promise < tolerance
		o.resize(gain/st.Promise, o.model.length)
		if gain > 0 {
			floats.SubTo(o.work, o.trial, st.X)
			copy(st.X, o.trial)
			st.Value = value
		}
		st.Stuck = st.Steps >= maxSteps
		if last && gain < 2*tolerance || o.radius < minRadius || st.Stuck {
			st.Done, st.Promise = true, 0
			if o.hasBase {
				st.Curvature = o.model.b
			}
			return nil
		}
		if gain > 0 {
			return o.differentiate(ctx, f, o.model.length)
		}
		o.propose()
	}
}

// resize adapts the trust region to how much of its promise a step kept.
func (o *trustRegion) resize(kept, length float64) {
	switch {
	case !(kept > 0):
		o.radius = length / 3
	case kept < poorStep:
		o.radius = length / 2
	case kept > goodStep:
		o.radius = min(maxRadius, max(o.radius, 2*length))
	}
}

// differentiate updates the model after the step in o.work, and proposes the next.
func (o *trustRegion) differentiate(ctx context.Context, f Objective, length float64) (err error) {
	if length > longStep || o.pairs == memory {
		o.hasBase, err = f.Curvature(ctx, o.base)
		if err != nil {
			return err
		}
		if o.hasBase {
			o.pairs = 0
		} else if o.pairs == memory {
			o.forgetOldest()
		}
	}
	s, y := o.s[o.pairs], o.y[o.pairs]
	copy(s, o.work)
	copy(y, o.grad)
	if err := f.Gradient(ctx, o.grad); err != nil {
		return err
	}
	if slices.ContainsFunc(o.grad, func(g float64) bool { return math.IsNaN(g - g) }) {
		o.state.Done = true
		o.state.Stuck = true
		o.state.Promise = 0
		return nil
	}
	floats.Sub(y, o.grad)
	if o.state.Steps > 1 {
		o.pairs++
	}
	o.rebuild()
	o.propose()
	return nil
}

func (o *trustRegion) forgetOldest() {
	s, y := o.s[0], o.y[0]
	copy(o.s[:], o.s[1:])
	copy(o.y[:], o.y[1:])
	o.s[memory-1], o.y[memory-1] = s, y
	o.pairs--
}

// rebuild applies the remembered pairs to the base: B ← B − Bs sᵀB/sᵀBs + y yᵀ/sᵀy.
func (o *trustRegion) rebuild() {
	b := o.model.b
	bs := o.work
	y := o.trial
	if o.hasBase {
		b.CopyFrom(o.base)
	} else {
		b.Zero()
		for i := range b.Rows {
			b.Set(i, i, o.typicalCurvature())
		}
	}
	for k, s := range o.s[:o.pairs] {
		linalg.MulVec(linalg.NoTrans, b, s, bs)
		sbs, sy := simd.Dot(s, bs), simd.Dot(s, o.y[k])
		if !(sbs > 0) {
			continue
		}
		share := 1.0 // Powell's damping keeps B positive where the function is not concave
		if sy < 0.2*sbs {
			share = 0.8 * sbs / (sbs - sy)
		}
		simd.Axpby(y, share, o.y[k], 1-share, bs)
		sy = simd.Dot(s, y)
		for i := range b.Rows {
			simd.Axpy(b.Row(i), -bs[i]/sbs, bs)
			simd.Axpy(b.Row(i), y[i]/sy, y)
		}
	}
}

// typicalCurvature is sᵀy/sᵀs along the last step.
func (o *trustRegion) typicalCurvature() float64 {
	if k := o.pairs - 1; k >= 0 && simd.Dot(o.s[k], o.y[k]) > 0 {
		return simd.Dot(o.s[k], o.y[k]) / simd.Dot(o.s[k], o.s[k])
	}
	return 1
}

func (o *trustRegion) propose() {
	o.state.Promise = o.model.maximise(o.state.X, o.grad, o.radius, o.trial)
}
