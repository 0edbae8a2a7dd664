package fit

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// An Objective is the log evidence plus the log prior density of the
// coordinates. It implements optim.Objective without allocating.
type Objective struct {
	Evaluations int

	space       *Space
	engine      Engine
	profile     bool
	theta, grad []float64
	x           []float64
	listSlope   []float64 // of the priors that join coordinates, at x
	h           linalg.Matrix
}

// Objective returns the function to climb or sample. With profile, Value moves
// its argument to the best overall amplitude where that has a closed form.
func (s *Space) Objective(e Engine, profile bool) *Objective {
	n := len(s.fixed)
	x := make([]float64, s.Len())
	return &Objective{
		space: s, engine: e, profile: profile, theta: s.Theta(x), grad: make([]float64, n),
		x: x, listSlope: make([]float64, len(x)), h: linalg.New(n, n),
	}
}

// Value implements optim.Objective.
func (f *Objective) Value(ctx context.Context, x []float64) (float64, error) {
	f.Evaluations++
	f.space.setTheta(f.theta, x)
	value, err := f.engine.Evidence(ctx, f.theta)
	if err != nil || math.IsInf(value, -1) {
		return value, err
	}
	if e, ok := f.engine.(scalable); ok && f.profile && f.space.sizers != nil {
		value += f.rescale(e, x)
	}
	copy(f.x, x)
	for k, c := range f.space.Coordinates {
		logPrior, _ := f.logPrior(c, x[k])
		value += logPrior
	}
	for _, list := range f.space.lists {
		value += list.logDensity(x, f.listSlope)
	}
	if math.IsNaN(value) {
		return math.Inf(-1), nil
	}
	return value, nil
}

// rescale multiplies K by the best s² that the box allows, and returns the
// gain: ½ yᵀK⁻¹y (1 − 1/s²) − n log s.
func (f *Objective) rescale(e scalable, x []float64) float64 {
	s := f.space
	misfit, n := e.Misfit()
	logScale := max(-50, math.Log(misfit/n)/2)
	for _, i := range s.sizers {
		if k, power := s.of[i], s.cov.Params[i].Role.Power(); s.Coordinates[k].Unit == 0 {
			logScale = max((s.Lo[k]-x[k])/power, min((s.Hi[k]-x[k])/power, logScale))
		}
	}
	if math.IsNaN(logScale) {
		return 0
	}
	for _, i := range s.sizers {
		x[s.of[i]] = s.Coordinates[s.of[i]].at(f.theta[i] * math.Exp(s.cov.Params[i].Role.Power()*logScale))
	}
	s.setTheta(f.theta, x)
	e.Rescale(f.theta, math.Exp(logScale))
	return -misfit*math.Expm1(-2*logScale)/2 - n*logScale
}

// logPrior returns the log density of the coordinate u, and its derivative.
func (f *Objective) logPrior(c Coordinate, u float64) (value, slope float64) {
	if c.Prior == nil {
		return 0, 0
	}
	theta := max(c.Prior.Lo, min(c.Prior.Hi, c.Value(u)))
	value, slope = c.Prior.LogDensity(theta)
	if c.Unit == 0 {
		return value + u, slope*theta + 1
	}
	return value + math.Log(c.Unit), slope * c.Unit
}

// jacobian is ∂(the engine's coordinate)/∂(the space's).
func (s *Space) jacobian(k int) float64 {
	if unit := s.Coordinates[k].Unit; unit != 0 {
		return unit
	}
	return 1
}

// Gradient implements optim.Objective.
func (f *Objective) Gradient(ctx context.Context, grad []float64) error {
	for k, c := range f.space.Coordinates {
		_, slope := f.logPrior(c, f.x[k])
		grad[k] = slope + f.listSlope[k]
	}
	err := f.engine.Gradient(ctx, f.grad)
	for i, k := range f.space.of {
		if k >= 0 {
			grad[k] += f.space.jacobian(k) * f.grad[i]
		}
	}
	return err
}

// Curvature implements optim.Objective.
func (f *Objective) Curvature(ctx context.Context, h linalg.Matrix) (bool, error) {
	e, ok := f.engine.(curved)
	if !ok {
		return false, nil
	}
	f.h.Zero()
	if err := e.Curvature(ctx, 1, f.h); err != nil {
		return false, err
	}
	h.Zero()
	s := f.space
	for i, k := range s.of {
		for j, m := range s.of {
			if k >= 0 && m >= 0 {
				h.Row(k)[m] += s.jacobian(k) * s.jacobian(m) * f.h.At(max(i, j), min(i, j))
			}
		}
	}
	for k, c := range s.Coordinates {
		if c.Param >= len(s.cov.Params) && h.At(k, k) == 0 {
			h.Set(k, k, 1) // the engine knows the curvature only in the covariance
		}
	}
	f.addPriorCurvature(h)
	return true, nil
}

// addPriorCurvature adds that of the priors at the x of the last Value, where they are concave.
func (f *Objective) addPriorCurvature(h linalg.Matrix) {
	for k, c := range f.space.Coordinates {
		const step = 1e-4
		_, below := f.logPrior(c, f.x[k]-step)
		_, above := f.logPrior(c, f.x[k]+step)
		h.Row(k)[k] += max(0, (below-above)/(2*step))
	}
	for _, list := range f.space.lists {
		for _, k := range list.coordinates {
			h.Row(k)[k] += 1 / (idleSD * idleSD)
		}
	}
}
