package experts

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// So many inputs are each tried alone, and so many together.
const mostAlone, mostTogether = 4, 3

// axes returns those along which to look for a cut: the inputs that best tell one GP's
// small errors from its large ones, each alone, and together as a plane and a quadric.
func (r region) axes(ctx context.Context, w *linalg.Worker, one *exact.Posterior) ([]Axis, error) {
	columns := slices.DeleteFunc(slices.Clone(r.Columns), func(j int) bool { return slices.Min(r.X[j]) == slices.Max(r.X[j]) })
	var axes []Axis
	if len(columns) > 1 {
		errors, variances, err := one.LeaveOneOut(ctx, w)
		if err != nil {
			return nil, err
		}
		for i, v := range variances {
			errors[i] = (one.Y[i] - errors[i]) / math.Sqrt(v)
		}
		odds, gains := logOdds(errors, 0.25, 1.75), map[int]float64{}
		for _, j := range columns {
			_, gains[j], err = r.lean(ctx, odds, []int{j}, true)
			if err != nil {
				return nil, err
			}
		}
		slices.SortStableFunc(columns, func(i, j int) int { return cmp.Compare(gains[j], gains[i]) })
		for n := 2; n <= min(len(columns), mostTogether); n++ {
			for _, squared := range []bool{false, true} {
				split, _, err := r.lean(ctx, odds, slices.Sorted(slices.Values(columns[:n])), squared)
				if err != nil {
					return nil, err
				}
				axes = append(axes, split.Axis)
			}
		}
	}
	for _, j := range columns[:min(len(columns), mostAlone)] {
		axes = append(axes, columnAxis(j))
	}
	return axes, nil
}

// turn refits the shape of a boundary to the sizes of the errors that its two experts make.
func (r region) turn(ctx context.Context, w *linalg.Worker, c *candidate) error {
	errors := make([]float64, len(r.Y))
	var variances [2]float64
	for side, rows := range (Gate{c.Split}).Rows(r.X) {
		posterior, err := exact.Solve(ctx, w, r.centred(r.Pick(rows)), c.thetas[side])
		if err != nil {
			return unlessSingular(err)
		}
		means, _, err := posterior.LeaveOneOut(ctx, w)
		if err != nil {
			return err
		}
		for k, i := range rows {
			errors[i] = posterior.Y[k] - means[k]
			variances[side] += errors[i] * errors[i] / float64(len(rows))
		}
	}
	split, _, err := r.lean(ctx, logOdds(errors, variances[0], variances[1]), c.Columns, c.Squared)
	c.Axis, c.Cut = split.Axis, split.Cut
	return err
}

// logOdds returns how much likelier each error is under the variance above a cut than under that below.
func logOdds(errors []float64, below, above float64) []float64 {
	const most = 6 // nats, so that one outlier cannot set a boundary
	odds := make([]float64, len(errors))
	for i, e := range errors {
		odds[i] = max(-most, min(most, (e*e/below-e*e/above+math.Log(below/above))/2))
	}
	return odds
}

// lean fits a logistic gate on some columns to the odds of each row's being above it.
func (r region) lean(ctx context.Context, odds []float64, columns []int, squared bool) (Split, float64, error) {
	g := logistic{odds: odds, features: [][]float64{slices.Repeat([]float64{1}, len(odds))}}
	s := Split{Axis: Axis{Columns: columns, Squared: squared}}
	for _, j := range columns {
		mean, sd := stat.PopMeanStdDev(r.X[j], nil)
		u := slices.Clone(r.X[j])
		floats.AddConst(-mean, u)
		floats.Scale(1/sd, u)
		s.Centres, s.Weights, g.features = append(s.Centres, mean), append(s.Weights, 1/sd), append(g.features, u)
		if squared {
			g.features = append(g.features, floats.MulTo(slices.Clone(u), u, u))
		}
	}
	n := len(g.features)
	climber := optim.LBFGS(make([]float64, n), optim.Box{Lo: slices.Repeat([]float64{-1e3}, n), Hi: slices.Repeat([]float64{1e3}, n)})
	for !climber.State().Done {
		if err := climber.Step(ctx, &g, 1e-4); err != nil {
			return s, 0, err
		}
	}
	beta := climber.State().X
	s.Cut = -beta[0]
	for k, scale := range s.Weights {
		if !squared {
			s.Weights[k] *= beta[1+k]
			continue
		}
		// b u + a u² = a (u + b/2a)² − b²/4a
		b, a := beta[1+2*k], math.Copysign(max(1e-4, math.Abs(beta[2+2*k])), beta[2+2*k])
		s.Centres[k], s.Weights[k], s.Cut = s.Centres[k]-b/(2*a)/scale, a*scale*scale, s.Cut+b*b/(4*a)
	}
	return s, climber.State().Value, nil
}

// logistic is the optim.Objective Σ log(σ(−t) + σ(t) exp odds) − |β|²/2τ², where t = Σ β·feature.
type logistic struct {
	odds     []float64
	features [][]float64
	beta     []float64
	slopes   []float64 // in each t
}

// steepness is τ, for standardised inputs.
const steepness = 10

func (g *logistic) Value(_ context.Context, beta []float64) (float64, error) {
	g.beta, g.slopes = slices.Clone(beta), make([]float64, len(g.odds))
	for k, f := range g.features {
		floats.AddScaled(g.slopes, beta[k], f)
	}
	value := -floats.Dot(beta, beta) / (2 * steepness * steepness)
	for i, t := range g.slopes {
		before, after := logSigmoid(-t), logSigmoid(-t-g.odds[i])
		value, g.slopes[i] = value+before-after, math.Exp(before)-math.Exp(after)
	}
	return value, nil
}

func (*logistic) Curvature(context.Context, linalg.Matrix) (bool, error) { return false, nil }

func (g *logistic) Gradient(_ context.Context, grad []float64) error {
	for k, f := range g.features {
		grad[k] = floats.Dot(f, g.slopes) - g.beta[k]/(steepness*steepness)
	}
	return nil
}
