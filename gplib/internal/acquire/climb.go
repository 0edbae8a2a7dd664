package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// A score rates points of the unit cube, in nats.
type score func(ctx context.Context, us [][]float64) ([]float64, error)

// candidates scatters points over the cube and, at every scale, about some good ones.
// Those that would leave the cube land on its faces, where optima often are.
func candidates(d int, good [][]float64, random *rand.Rand) [][]float64 {
	n := min(1500, 150*d)
	us := design.Uniform(n, d, random)
	for i := range n / 2 {
		u, reach := slices.Clone(good[i%len(good)]), 0.5*math.Pow(1e-3, random.Float64())
		for j := range u {
			u[j] = max(0, min(1, u[j]+reach*random.NormFloat64()))
		}
		us = append(us, u)
	}
	return us
}

// maximise climbs from the best few candidates that lie apart.
func maximise(ctx context.Context, f score, us [][]float64) (best []float64, value float64, err error) {
	const climbs, apart, mostSteps, tolerance = 4, 0.1, 40, 1e-3
	values, err := f(ctx, us)
	if err != nil {
		return nil, 0, err
	}
	order := ranking(values)
	slices.Reverse(order)
	d := len(us[0])
	cube, objective := optim.Box{Lo: make([]float64, d), Hi: slices.Repeat([]float64{1}, d)}, &differenced{score: f}
	best, value = us[order[0]], values[order[0]]
	var starts [][]float64
	for _, i := range order {
		if len(starts) == climbs || design.Gap(us[i], starts) < apart {
			continue
		}
		starts = append(starts, us[i])
		climber := optim.LBFGS(slices.Clone(us[i]), cube)
		st := climber.State()
		for !st.Done && st.Steps < mostSteps {
			if err := climber.Step(ctx, objective, tolerance); err != nil {
				return nil, 0, err
			}
		}
		if st.Value > value {
			best, value = st.X, st.Value
		}
	}
	return best, value, nil
}

// differenced takes a score's derivatives by central differences, which serve any
// covariance, in one batch with its value.
type differenced struct {
	score  score
	values []float64 // at the last point, and a step above and below it in each input
}

// difference is long enough to outweigh the rounding of a variance close to the data.
const difference = 1e-5

func (f *differenced) Value(ctx context.Context, u []float64) (_ float64, err error) {
	us := [][]float64{u}
	for j := range u {
		above, below := slices.Clone(u), slices.Clone(u)
		above[j], below[j] = u[j]+difference, u[j]-difference
		us = append(us, above, below)
	}
	f.values, err = f.score(ctx, us)
	if err != nil {
		return 0, err
	}
	return f.values[0], nil
}

func (f *differenced) Curvature(context.Context, linalg.Matrix) (bool, error) { return false, nil }

func (f *differenced) Gradient(_ context.Context, grad []float64) error {
	for j := range grad {
		grad[j] = (f.values[1+2*j] - f.values[2+2*j]) / (2 * difference)
	}
	return nil
}
