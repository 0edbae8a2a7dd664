package lvm

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	// A fit has converged when window steps gain less than tolerance nats for each step and cell of Y.
	tolerance = 1e-6
	window    = 20

	// A fit goes in rounds, and measures its units before each. They double in
	// length, as the curvature changes most at first.
	firstRound, longestRound = 25, 200

	startNoise = 0.3 // as a share of the data's root mean square
	startSD    = 0.3 // of each coordinate in the variational model, whose prior has 1
)

// A Problem is what to fit.
type Problem struct {
	Cov *cov.Covariance
	Y   linalg.Matrix // centred
	X   cov.Points    // the start
	// Rough says that the start is only a sketch: its dimensions are stretched to
	// equal spreads, and the parameters wait while the points take their first steps.
	// Fitted to a sketch, the length shrinks at once and traps the points where they are.
	Rough bool

	Inducing   int  // the number of inducing points, or 0 for the exact model
	SCG        bool // scaled conjugate gradients, not L-BFGS
	Iterations int  // at most
	Seed       uint64
}

// A Result is a finished fit.
type Result struct {
	Solution
	Iterations, Evaluations int
	Converged               bool
	Gain                    float64 // over the last steps, for each of them
	AtBound                 []int   // the places in theta of the fitted parameters that ended on a bound
}

// Fit climbs from the start.
func Fit(ctx context.Context, p Problem) (*Result, error) {
	defer progress.Report(ctx, progress.Update{Task: "embedding", Fraction: 1, Done: true})
	r := &run{Problem: p, random: rand.New(rand.NewPCG(p.Seed, 0x6c766d))}
	start, space := r.start()
	r.f = newObjective(newModel(linalg.NewWorker(0), p.Cov, p.Y, start), space)
	r.x = r.f.vector(start.Theta)
	if steps := min(firstRound, p.Iterations/2); p.Rough && steps > 0 {
		if err := r.round(ctx, steps, true); err != nil {
			return nil, err
		}
		r.converged, r.values = false, nil
	}
	for length := firstRound; r.steps < p.Iterations && !r.converged; length = min(2*length, longestRound) {
		if err := r.round(ctx, min(length, p.Iterations-r.steps), false); err != nil {
			return nil, err
		}
	}
	r.f.set(r.x)
	result := &Result{
		Solution:   r.f.model.solution(space.Theta(r.f.u)),
		Iterations: r.steps, Evaluations: r.f.evaluations, Converged: r.converged, Gain: r.gain(),
	}
	for k, u := range r.f.u {
		if min(u-space.Lo[k], space.Hi[k]-u) < corner(space.Lo[k], space.Hi[k])/10 {
			result.AtBound = append(result.AtBound, space.Coordinates[k].Param)
		}
	}
	return result, nil
}

// A run is a fit in progress.
type run struct {
	Problem
	random    *rand.Rand
	f         *objective
	x         []float64
	values    []float64 // after each step
	steps     int
	converged bool
}

// start returns where to climb from, and the space of the parameters.
func (r *run) start() (Solution, *fit.Space) {
	s := Solution{X: clone(r.X)}
	spreads := make([]float64, len(r.X))
	for k, column := range r.X {
		spreads[k] = stat.PopStdDev(column, nil)
		if r.Rough {
			simd.Affine(s.X[k], 1/spreads[k], column, 0)
		}
		if r.Inducing > 0 {
			s.SD = append(s.SD, slices.Repeat([]float64{startSD}, len(column)))
		}
	}
	sizes := make([]float64, r.Y.Rows)
	for i := range sizes {
		sizes[i] = RootMeanSquare(rowsOf(r.Y, i, i+1))
	}
	space, size := fit.NewSpace(fit.Problem{Cov: r.Cov, X: s.X, Y: sizes}), RootMeanSquare(r.Y)
	u := make([]float64, space.Len())
	for k, c := range space.Coordinates {
		p, value := r.Cov.Params[c.Param], c.Typical
		switch open := math.IsNaN(p.Value); {
		case c.Unit != 0:
			continue
		case p.Term.Kind.White:
			if floor := math.Log(NoiseFloor * size); p.Lo == 0 && floor < space.Hi[k] && (open || p.Value > NoiseFloor*size) {
				space.Lo[k] = max(space.Lo[k], floor)
			}
			if open {
				value *= startNoise
			}
		case open && p.Role == param.Length && p.Element >= 0 && r.Rough:
			value *= slices.Max(spreads) / spreads[p.Columns()[0]] // so the start's distances still hold
		}
		u[k] = math.Log(value)
	}
	space.Clamp(u)
	s.Theta = space.Theta(u)
	if r.Inducing > 0 {
		s.Inducing = s.X.Pick(spreadOut(r.X, r.Inducing, r.random))
	}
	return s, space
}

// round takes up to so many steps, in units measured where it begins.
func (r *run) round(ctx context.Context, steps int, holdParameters bool) error {
	grad, x := make([]float64, len(r.x)), make([]float64, len(r.x))
	value, err := r.f.evaluate(ctx, r.x, grad)
	if err != nil {
		return err
	}
	if math.IsInf(value, -1) {
		return ErrNotPositive
	}
	units, err := r.f.units(ctx, r.x, grad, r.random)
	if err != nil {
		return err
	}
	if holdParameters {
		clear(units[:len(r.f.u)])
	}
	climber := optim.NewLimitedMemory(x, math.Inf(1))
	if r.SCG {
		climber = optim.NewSCG(x)
	}
	for c := climber.Where(); ; {
		before := c.Steps
		simd.Mul(grad, grad, units)
		climber.Tell(value, grad)
		if c.Steps > before {
			r.record(ctx, c.Value)
		}
		if c.Done || c.Steps == steps || r.converged {
			// Fresh units may still find a way on, unless these were fresh.
			r.converged = r.converged || c.Done && c.Steps < window
			simd.MulAdd(r.x, c.X, units)
			return nil
		}
		copy(x, r.x)
		simd.MulAdd(x, c.Trial, units)
		value, err = r.f.evaluate(ctx, x, grad)
		if err != nil {
			return err
		}
	}
}

func (r *run) record(ctx context.Context, value float64) {
	r.steps++
	r.values = append(r.values, value)
	r.converged = len(r.values) > window && r.gain() < tolerance*float64(r.Y.Rows*r.Y.Cols)
	what := "log likelihood"
	if r.Inducing > 0 {
		what = "bound"
	}
	progress.Report(ctx, progress.Update{
		Task: "embedding", Fraction: float64(r.steps) / float64(r.Iterations), Detail: fmt.Sprintf("%s %.1f", what, value),
	})
}

// gain is the mean over the last steps.
func (r *run) gain() float64 {
	last := r.values[max(0, len(r.values)-1-window):]
	if len(last) < 2 {
		return 0
	}
	return (last[len(last)-1] - last[0]) / float64(len(last)-1)
}
