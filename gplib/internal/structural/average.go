package structural

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// An Average stands for the posterior of theta.
type Average struct {
	Draws       []fit.Draw
	LogEvidence float64 // with theta integrated out
}

// Average samples about the mode with so many evaluations, and returns at most so many draws.
// With no evaluations, or on rows without noise, the one draw is the mode, and the evidence is Laplace's.
//
// The rows fix the common scale of the amplitudes far better than their ratios, which bends
// the posterior into a thin shell. One pass gives the evidence at every scale, so the sampler
// works on the ratios, and on a standard normal that places the scale given them.
func (p *Posterior) Average(ctx context.Context, mode []float64, evaluations, draws int, random *rand.Rand) (Average, error) {
	d := len(mode)
	value, err := p.Value(ctx, mode)
	if err != nil {
		return Average{}, err
	}
	h := linalg.New(d, d)
	if _, err := p.Curvature(ctx, h); err != nil {
		return Average{}, err
	}
	if evaluations == 0 || p.noiseless(mode) {
		alone := []fit.Draw{{Theta: list.Map(mode, math.Exp), Weight: 1}}
		return Average{Draws: alone, LogEvidence: value + fit.LogVolume(h)}, nil
	}
	target := fit.Density{Centre: ratios(mode), Precision: ratioPrecision(h), At: func(v []float64) ([]float64, float64) {
		return p.scaled(v, meanAmplitude(mode))
	}}
	sample, logEvidence, err := target.Sample(ctx, evaluations, draws, random)
	return Average{Draws: sample, LogEvidence: logEvidence}, err
}

// noiseless reports whether the rows of the last Value are foreseen so well that only the limits on theta hold up its scale.
func (p *Posterior) noiseless(x []float64) bool {
	const ampleRows = 12 // on fewer, the prior does
	n := p.Len()
	return x[Noise] < p.leastNoise+1 || n >= ampleRows && p.pass.misfit < 0.01*float64(n)
}

// shift adds c to the logarithm of each amplitude.
func shift(x []float64, c float64) {
	for i := range x {
		if IsAmplitude(i) {
			x[i] += c
		}
	}
}

func meanAmplitude(x []float64) float64 {
	amplitudes := list.Where(len(x), IsAmplitude)
	sum := 0.0
	for _, i := range amplitudes {
		sum += x[i]
	}
	return sum / float64(len(amplitudes))
}

// ratios returns x with the amplitudes in units of the noise.
func ratios(x []float64) []float64 {
	v := slices.Clone(x)
	shift(v, -x[Noise])
	return v
}

// ratioPrecision returns the precision of the ratios, given that of x: with u the
// direction of the common scale, H − H u uᵀH/uᵀH u. The noise's place is a standard normal's.
func ratioPrecision(h linalg.Matrix) linalg.Matrix {
	u, hu := make([]float64, h.Rows), make([]float64, h.Rows)
	shift(u, 1)
	linalg.MulVec(linalg.NoTrans, h, u, hu)
	along := linalg.Dot(u, hu)
	out := h.Clone()
	for i := range out.Rows {
		linalg.Axpy(out.Row(i), -hu[i]/along, hu)
		out.Set(i, Noise, 0)
	}
	clear(out.Row(Noise))
	out.Set(Noise, Noise, 1)
	return out
}

// scaled returns theta and the log density at a point of the sampler. The filter runs with the amplitudes
// about a usual size. Shifting them all by c adds n c to half of Σ log D and divides Σ e²/D by exp 2c, for n informative rows.
func (p *Posterior) scaled(v []float64, usual float64) (theta []float64, logDensity float64) {
	x := slices.Clone(v)
	x[Noise] = 0
	shift(x, usual-meanAmplitude(x))
	p.run(x, &p.other)
	misfit := p.other.misfit
	n := float64(p.informativeRows())
	var pull, precision float64 // of the prior on c
	for i, prior := range p.priors {
		if IsAmplitude(i) {
			pull += (prior.Mu - x[i]) / square(prior.Sigma)
			precision += 1 / square(prior.Sigma)
		}
	}
	c := max(-5, min(5, math.Log(misfit/max(1, n))/2))
	var curvature float64
	for range 6 { // Newton's method
		left := misfit * math.Exp(-2*c)
		curvature = 2*left + precision
		c += (left - n + pull - precision*c) / curvature
	}
	sd := 1 / math.Sqrt(curvature)
	c += sd * v[Noise]
	shift(x, c)
	if x[Noise] < p.leastNoise {
		return nil, math.Inf(-1)
	}
	evidence := p.other.logEvidence() + misfit*(1-math.Exp(-2*c))/2 - n*c
	return list.Map(x, math.Exp), evidence + LogPrior(p.priors, x) + math.Log(sd)
}

// informativeRows leaves out one row for each coefficient of the mean and each shift, whose priors are so wide that their scale does not matter.
func (p *Posterior) informativeRows() int {
	n := min(p.Len(), p.series.Len()-len(p.series.Basis))
	for row := range p.series.Shifts {
		if row >= p.given {
			n--
		}
	}
	return max(0, n)
}
