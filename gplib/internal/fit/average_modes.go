package fit

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A mode is a peak of the posterior, with Laplace's approximation to it.
type mode struct {
	normal
	value   float64
	logMass float64
}

// findModes climbs the posterior from a few starts, and returns its peaks, the heaviest first.
func (a *averager) findModes(ctx context.Context) ([]mode, error) {
	const negligible = 8 // nats below the highest
	var ends []*optim.State
	for _, theta := range a.modeStarts() {
		end, err := a.climb(ctx, theta, ends)
		if err != nil {
			return nil, err
		}
		if end != nil {
			ends = append(ends, end)
		}
	}
	slices.SortStableFunc(ends, func(a, b *optim.State) int { return cmp.Compare(b.Value, a.Value) })
	var modes []mode
	for _, end := range ends {
		if end.Value < ends[0].Value-negligible || len(modes) > 0 && a.plan.evaluations == 0 {
			break
		}
		h, err := hessian(ctx, a.target, end.X)
		if err != nil {
			return nil, err
		}
		shape := newNormal(end.X, h)
		modes = append(modes, mode{shape, end.Value, end.Value + shape.logVolume})
	}
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(b.logMass, a.logMass) })
	return modes, nil
}

// climb returns the peak above theta, or nil if it is a known one, is far below one, or has no value.
func (a *averager) climb(ctx context.Context, theta []float64, known []*optim.State) (*optim.State, error) {
	const (
		tolerance, mostSteps = 0.02, 30
		hopeless             = 20 // nats
	)
	n := a.space.Len()
	open := optim.Box{Lo: slices.Repeat([]float64{math.Inf(-1)}, n), Hi: slices.Repeat([]float64{math.Inf(1)}, n)}
	margin := slices.Repeat([]float64{1e-4}, n) // any more might step off the peak of a cycle
	c := optim.LBFGS(a.target.locate(a.space.Point(theta), margin), open)
	st := c.State()
	for !st.Done && st.Steps < mostSteps {
		if err := c.Step(ctx, a.target, tolerance); err != nil {
			return nil, err
		}
		for _, other := range known {
			met := a.samePeak(other.X, st.X) && other.Value > st.Value-1
			if met || st.Steps > halvingRounds && projected(st, projectedSteps)+hopeless < other.Value {
				return nil, nil
			}
		}
	}
	if math.IsInf(st.Value, -1) {
		return nil, nil
	}
	return st, nil
}

func (a *averager) samePeak(v, w []float64) bool {
	const near = 0.4
	s := a.space
	return distance(v, w) < near && s.sameCycles(s.Point(a.target.theta(v)), s.Point(a.target.theta(w)))
}

// modeStarts returns the optima of the evidence, and the explanations that they may have
// passed over: the priors' own, one in which few columns matter, and one that is mostly noise.
func (a *averager) modeStarts() [][]float64 {
	s, best := a.space, a.best.Theta
	starts := [][]float64{s.revived(best), s.central(best)}
	if len(s.lists) > 0 {
		starts = append(starts, s.pruned(best))
	}
	if a.plan.evaluations == 0 {
		return starts
	}
	if len(a.best.Rivals) > 0 {
		starts = append(starts, s.revived(a.best.Rivals[0].Theta))
	}
	return append(starts, s.noisy(best))
}

// revived returns theta with what has collapsed or run away brought back within the priors' reach.
func (s *Space) revived(theta []float64) []float64 {
	const leastAmplitude = 1e-3 // as a share of the prior's median
	theta = slices.Clone(theta)
	for _, c := range s.Coordinates {
		if s.params[c.Param].Role == param.Amplitude && !s.isNoise(c.Param) {
			theta[c.Param] = max(theta[c.Param], leastAmplitude*c.Prior.Median())
		}
	}
	for _, list := range s.lists {
		for j, k := range list.coordinates {
			i := s.Coordinates[k].Param
			theta[i] = min(theta[i], math.Exp(list.typical[j]+idleCentre))
		}
	}
	return theta
}

// central returns theta with its amplitudes and lengths at the centres of their priors.
func (s *Space) central(theta []float64) []float64 {
	theta = slices.Clone(theta)
	for k, c := range s.Coordinates {
		switch role := s.params[c.Param].Role; {
		case s.listed(k):
			theta[c.Param] = activeScale * c.Typical
		case role == param.Amplitude, role == param.Length, role == param.Smoothness, role == param.Shape, role == param.Quality,
			role == param.Order:
			theta[c.Param] = c.Prior.Median()
		}
	}
	return theta
}

// pruned returns the central theta, with only the columns that matter most in theta left to matter.
func (s *Space) pruned(theta []float64) []float64 {
	const kept = 1.2 // the log of a length over the shortest
	x, pruned := s.Point(theta), s.central(theta)
	for _, list := range s.lists {
		relative := make([]float64, len(list.coordinates))
		for j, k := range list.coordinates {
			relative[j] = x[k] - list.typical[j]
		}
		shortest := floats.Min(relative)
		for j, k := range list.coordinates {
			i := s.Coordinates[k].Param
			pruned[i] = math.Exp(list.typical[j] + idleCentre)
			if relative[j] < shortest+kept {
				pruned[i] = min(pruned[i], theta[i])
			}
		}
	}
	return pruned
}

// noisy returns the central theta, with the noise as large as y.
func (s *Space) noisy(theta []float64) []float64 {
	theta = s.central(theta)
	for _, c := range s.Coordinates {
		switch {
		case s.params[c.Param].Role != param.Amplitude:
		case s.isNoise(c.Param):
			theta[c.Param] = c.Typical
		default:
			theta[c.Param] /= 3
		}
	}
	return theta
}

// hessian returns minus the Hessian at x, by differences of the gradient. With many
// coordinates it is the engine's own guess, if it has one.
func hessian(ctx context.Context, f optim.Objective, x []float64) (linalg.Matrix, error) {
	const (
		mostDifferences = 40
		step            = 0.03 // in sds, if those are below 1
	)
	n := len(x)
	h := linalg.New(n, n)
	if _, err := f.Value(ctx, x); err != nil {
		return h, err
	}
	known, err := f.Curvature(ctx, h)
	if err != nil || known && n > mostDifferences {
		return h, err
	}
	here := make([]float64, n)
	if err := f.Gradient(ctx, here); err != nil {
		return h, err
	}
	there := make([]float64, n)
	for k := range n {
		// A step that proves long for the peak is taken again, shorter.
		d := step / math.Sqrt(max(1, h.At(k, k)))
		for range 4 {
			near := slices.Clone(x)
			near[k] += d
			value, err := f.Value(ctx, near)
			if err != nil {
				return h, err
			}
			if math.IsInf(value, -1) {
				break
			}
			if err := f.Gradient(ctx, there); err != nil {
				return h, err
			}
			floats.Scale(1/d, floats.SubTo(h.Row(k), here, there))
			sds := d * math.Sqrt(math.Abs(h.At(k, k)))
			if !(sds > 10*step) {
				break
			}
			d *= step / sds
		}
	}
	return h, nil
}

// sigmaPoints returns pairs of opposite points about a mode, one sd out along every axis
// of its normal. A point that has left a curved ridge is drawn back towards the mode.
func (a *averager) sigmaPoints(ctx context.Context, m mode) (cloud, error) {
	n := len(m.centre)
	expected := float64(n) / 2 // the fall in the log density
	var c cloud
	z := make([]float64, n)
	for i := range a.plan.draws {
		for k := range z {
			z[k] = walsh(i, k, a.plan.draws)
		}
		for range 3 {
			v := m.at(z)
			value, err := a.target.Value(ctx, v)
			if err != nil {
				return c, err
			}
			fall := m.value - value
			if fall < 2*expected+1 {
				c.add(v, 1)
				break
			}
			floats.Scale(max(0.3, math.Pow(expected/fall, 1.0/3)), z)
		}
	}
	if len(c.points) == 0 {
		c.add(m.centre, 1)
	}
	c.normalise()
	return c, nil
}

// walsh returns the sign of axis k in point i of a design of count points, a power
// of 2. Points 2j and 2j+1 are opposite, and neighbouring axes are uncorrelated.
func walsh(i, k, count int) float64 {
	column := 2*(k%(count/2)) + 1
	return float64(1 - 2*(bits.OnesCount(uint(i&column))%2))
}
