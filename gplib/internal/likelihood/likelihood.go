// Package likelihood says how an observation y depends on the latent function f.
//
// A likelihood is one file. It gives log p(y|f) with three derivatives, and
// where that bends; the integrals against a Gaussian that the engines need then
// come by quadrature, unless the file has them in closed form.
package likelihood

// A Datum is one observation. A class is 0 or 1.
type Datum struct {
	Y     float64
	Scale float64 // of the noise, for a [Scaled] likelihood
}

// A Taylor is a function's value and its first three derivatives.
type Taylor struct{ Value, D1, D2, D3 float64 }

// A Likelihood is a density p(y|f).
type Likelihood interface {
	// Log returns log p(y|f) and its derivatives in f.
	Log(d Datum, f float64) Taylor
	// Knee returns the f at which log p(y|f) bends most, and over what distance.
	Knee(d Datum) (centre, width float64)
	// Guess returns a rough f for the datum alone, and its precision.
	Guess(d Datum) (f, precision float64)
}

// A Scaled likelihood takes its scale from the covariance's noise. Unlike the
// others it need not be log-concave, so it serves the variational method only.
type Scaled interface {
	Likelihood
	// ScaleSlope returns the derivative of the value of [Expect] in the squared scale.
	ScaleSlope(d Datum, mean, variance float64) float64
	// Reshape returns the likelihood whose own parameters, if it has any to fit,
	// maximise the sum of [Expect] over the data.
	Reshape(data []Datum, mean, variance []float64) Scaled
}

// A Settler can maximise the variational bound for one datum alone, which makes
// that method converge where its plain steps would overshoot.
type Settler interface {
	// Settle returns the mean of the best Gaussian under a Gaussian prior, and the
	// slope and precision of [Expect] there. It starts from a guess at that precision.
	Settle(d Datum, mean, variance, guess float64) (f float64, e Expected)
}

// A Numeric likelihood describes numbers, not classes.
type Numeric interface {
	Likelihood
	// Check reports a y that cannot occur.
	Check(y float64) error
	// Centre returns the constant f that suits the observations.
	Centre(y []float64) float64
	// Level returns E(y|f), which rises with f.
	Level(f float64) float64
	// Moments returns the mean and variance of y for a Gaussian f.
	Moments(mean, variance, scale float64) (float64, float64)
	// CDF returns P(y ≤ d.Y | f).
	CDF(d Datum, f float64) float64
	// Whole reports whether y is a whole number.
	Whole() bool
}

// sign turns a class into −1 or 1.
func (d Datum) sign() float64 { return 2*d.Y - 1 }
