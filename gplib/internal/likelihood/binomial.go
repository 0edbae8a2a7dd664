package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/root"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

var binomial = Kind{
	Name:          "binomial",
	Doc:           "the successes among some trials, each with probability 1/(1 + exp(−f))",
	Support:       Successes,
	Link:          Link{Function: "log odds", Mean: "the probability", Inverse: warp.Logit{}.Back, Of: warp.Logit{}.Forward},
	Extras:        []string{obs.Trials},
	LogConcave:    true,
	Centre:        Centre{Name: "the log odds of the mean share", Of: shareCentre},
	Method:        shareMethod,
	Overdispersed: `the shares seem to vary more than a binomial's (overdispersion); add "+noise"`,
	New:           func([]float64) Density { return binomialDensity{} },
}

// shareCentre takes no successes at all as half of one row's, and no failures likewise.
func shareCentre(y, offset []float64) float64 {
	share := dist.Mean(y)
	if share == 0 || share == 1 {
		share = math.Abs(share - 0.5/float64(len(y)+1))
	}
	centre := warp.Logit{}.Forward(share)
	if offset == nil {
		return centre
	}
	search := root.Search{Guess: centre - dist.Mean(offset), Step: 1, Resolution: 1e-9}
	return search.Least(func(c float64) float64 {
		return dist.Mean(list.Map(offset, func(v float64) float64 { return warp.Logit{}.Back(c + v) })) - share
	})
}

// shareMethod avoids Laplace's method if some row bounds the log odds on one side
// only, as its mode is then far from the mean.
func shareMethod(y []float64) string {
	if slices.Contains(y, 0) || slices.Contains(y, 1) {
		return "ep"
	}
	return "laplace"
}

// binomialDensity is p(y|f) = C(n, k) pᵏ (1 − p)ⁿ⁻ᵏ, for k = ny successes among n trials.
type binomialDensity struct{ binomialKernel }

// binomialKernel leaves out the coefficient, which is dear inside an integral.
type binomialKernel struct{}

// outcomes returns the numbers of successes and of failures.
func (d Datum) outcomes() (successes, failures float64) {
	successes = math.Round(d.Y * d.Trials)
	return successes, d.Trials - successes
}

func logBinomialCoefficient(d Datum) float64 {
	successes, failures := d.outcomes()
	return logRise(max(successes, failures)+1, min(successes, failures)) - logFactorial(min(successes, failures))
}

// logitOutcomes returns the log probability of so many successes and failures, in one order, at log odds u.
func logitOutcomes(successes, failures, u float64) Taylor {
	small := math.Exp(-math.Abs(u))
	p, q := 1/(1+small), small/(1+small)
	if u < 0 {
		p, q = q, p
	}
	value := successes*min(u, 0) - failures*max(u, 0) - (successes+failures)*math.Log1p(small)
	bend := -(successes + failures) * p * q
	return Taylor{Value: value, D1: successes*q - failures*p, D2: bend, D3: bend * (q - p)}
}

func (binomialKernel) Log(d Datum, f float64) Taylor {
	successes, failures := d.outcomes()
	return logitOutcomes(successes, failures, f)
}

func (binomialKernel) Knee(d Datum) (centre, width float64) {
	successes, failures := d.outcomes()
	return math.Log((successes + 1) / (failures + 1)), 1.5 * math.Sqrt(1/(successes+1)+1/(failures+1))
}

func (binomialKernel) Guess(d Datum) (f, precision float64) {
	successes, failures := d.outcomes()
	return math.Log((successes + 0.3) / (failures + 0.3)), 1 / (1/(successes+0.3) + 1/(failures+0.3))
}

func (b binomialDensity) kernel() Likelihood {
	return Likelihood{Kind: &logit, Density: b.binomialKernel}
}

func (b binomialDensity) Log(d Datum, f float64) Taylor {
	t := b.binomialKernel.Log(d, f)
	t.Value += logBinomialCoefficient(d)
	return t
}

func (b binomialDensity) tilt(d Datum, mean, variance float64) Tilted {
	t := b.kernel().Tilt(d, mean, variance)
	t.LogMass += logBinomialCoefficient(d)
	return t
}

func (b binomialDensity) expect(d Datum, mean, variance float64) Expected {
	e := b.kernel().Expect(d, mean, variance)
	e.Value += logBinomialCoefficient(d)
	return e
}

func (binomialDensity) Moments(d Datum, mean, variance float64) (float64, float64) {
	p, sd := warp.Logit{}.Moments(mean, math.Sqrt(max(0, variance)))
	return p, sd*sd + max(0, p*(1-p)-sd*sd)/d.Trials
}

func (binomialDensity) CDF(d Datum, f float64) float64 {
	const many = 1000
	successes, failures := d.outcomes()
	switch {
	case successes < 0:
		return 0
	case failures <= 0:
		return 1
	case min(successes, failures) > many: // the beta function converges slowly; Camp and Paulson's cube root is good to 1e-5
		a, b := 1/(9*(successes+1)), 1/(9*failures)
		r := math.Cbrt((successes + 1) / failures * rate(-f))
		return distuv.UnitNormal.CDF(((1-a)*r - (1 - b)) / math.Sqrt(a*r*r+b))
	}
	return mathext.RegIncBeta(failures, successes+1, warp.Logit{}.Back(-f))
}

func (binomialDensity) Rand(d Datum, f float64, random *rand.Rand) float64 {
	p := warp.Logit{}.Back(f)
	if d.Trials == 0 || p == 0 || p == 1 {
		return p
	}
	return distuv.Binomial{N: d.Trials, P: p, Src: random}.Rand() / d.Trials
}

// reading has a closed form for endless trials, whose share is the probability itself.
func (binomialDensity) reading(f dist.Mixture, noise []float64, trials float64) dist.Distribution {
	if trials > 0 {
		return nil
	}
	z := withNoise(f, noise)
	moments := dist.Mixture{Weights: z.Weights, Means: make([]float64, len(noise)), SDs: make([]float64, len(noise))}
	for k := range noise {
		moments.Means[k], moments.SDs[k] = warp.Logit{}.Moments(z.Means[k], z.SDs[k])
	}
	d := warp.Distribution{Parts: []warp.Part{{Func: warp.Logit{}, Z: z, Weight: 1}}}
	d.Mean, d.SD = moments.Moments()
	return d
}
