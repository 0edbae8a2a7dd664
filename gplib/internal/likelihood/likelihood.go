// Package likelihood says how an observation y depends on the latent function f.
//
// A likelihood is one file and one row of [Catalog]. The file has a [Kind], and a
// [Density] that gives log p(y|f) with three derivatives, and where that bends.
// The integrals against a Gaussian that the engines need then come by quadrature,
// unless the file has them in closed form.
package likelihood

import "math/rand/v2"

// A Kind is all that the rest of the library knows of a likelihood.
type Kind struct {
	Name    string
	Doc     string // y in terms of f, for the manual
	Support Support
	Link    Link
	Params  []Spec
	Extras  []string // those of a row's extras that it reads; any other is refused

	// Conjugate says that the posterior is Gaussian, so that the exact methods serve it.
	Conjugate bool
	// LogConcave says that log p(y|f) bends down everywhere. If it does not, the
	// density needs an expect method whose precision is positive.
	LogConcave bool
	// ScaleFromNoise gives the covariance's noise to the density, as [Datum.Scale].
	// Only the dense "variational" method fits that. Otherwise any noise is added to f.
	ScaleFromNoise bool
	// PerClass gives each class a latent function.
	PerClass bool

	// Centre is the default prior mean. Without one, that is 0.
	Centre Centre
	// Levels, which a kind for classes has, returns the prior mean of each latent function for the classes' shares.
	Levels func(shares []float64) []Level
	// Method names the dense method that suits the observations best, unless the kind is conjugate.
	Method func(y []float64) string
	// Overdispersed, if set, is the advice for a y that varies more than the density allows.
	Overdispersed string
	// Collapsed, if set, is the advice for a fit that passes through most rows and ignores the rest.
	Collapsed string

	// New returns the density at psi, the values of Params.
	New func(psi []float64) Density
}

// A Spec describes a parameter of a likelihood: a positive number without units.
type Spec struct {
	Name          string
	Doc           string // completes "the likelihood needs …"
	Start, Lo, Hi float64
	// Least, if set, raises Lo for some observations, and may give a warning about it.
	Least func(y []float64, output string) (least float64, warning string)
	// Note, if set, returns what a fitted value says of the observations, or "".
	Note func(value float64, y []float64) string
}

// A Centre is the constant f that suits some observations.
type Centre struct {
	Name string
	// Of takes it for f = offset + constant. A nil offset is 0.
	Of func(y, offset []float64) float64
}

// A Density is p(y|f).
type Density interface {
	// Log returns log p(y|f) and its derivatives in f.
	Log(d Datum, f float64) Taylor
	// Knee returns the f at which p(y|f) peaks or, if it has no peak, turns, and over what
	// distance. The nodes of each integral crowd there.
	Knee(d Datum) (centre, width float64)
	// Guess returns a rough f for the datum alone, and its precision.
	Guess(d Datum) (f, precision float64)
}

// Numeric is what the density of any support but [Classes] must have besides.
type Numeric interface {
	// Moments returns the mean and variance of y for a Gaussian f. It does not read d.Y.
	Moments(d Datum, mean, variance float64) (float64, float64)
	// CDF returns P(y ≤ d.Y | f).
	CDF(d Datum, f float64) float64
	// Rand draws a y, given f. It does not read d.Y.
	Rand(d Datum, f float64, random *rand.Rand) float64
}

// A Settler is a density that can maximise the variational bound for one datum
// alone, which makes that method converge where its plain steps would overshoot.
type Settler interface {
	// Settle returns the mean of the best Gaussian under a Gaussian prior, and the
	// slope and precision of [Likelihood.Expect] there. It starts from a guess at that precision.
	Settle(d Datum, mean, variance, guess float64) (f float64, e Expected)
}

// A Datum is one observation. A class is 0 or 1.
type Datum struct {
	Y      float64
	Scale  float64 // the sd of the noise, if the kind takes its scale from that
	Trials float64 // of which Y is a share, under [Successes]
}

// sign turns a class into −1 or 1.
func (d Datum) sign() float64 { return 2*d.Y - 1 }

// A Taylor is a function's value and its first three derivatives.
type Taylor struct{ Value, D1, D2, D3 float64 }

// A Likelihood is a kind at some values of its parameters.
type Likelihood struct {
	Kind *Kind
	Density
}

// At returns the likelihood whose parameters are the first of psi.
func (k *Kind) At(psi []float64) Likelihood {
	return Likelihood{Kind: k, Density: k.New(psi[:len(k.Params)])}
}

// Moments returns the mean and variance of a numeric y for a Gaussian f.
func (l Likelihood) Moments(d Datum, mean, variance float64) (float64, float64) {
	return l.Density.(Numeric).Moments(d, mean, variance)
}

// SuitsAnySites reports whether Laplace's method, EP and inducing points can follow the density.
func (k *Kind) SuitsAnySites() bool { return k.LogConcave && !k.ScaleFromNoise }

// always is a [Kind.Method] that does not depend on the observations.
func always(method string) func([]float64) string {
	return func([]float64) string { return method }
}
