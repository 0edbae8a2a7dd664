// Package mean has the prior means of a model. A mean is a [Formula], or a word:
// one file with a [Kind], and one row of [Catalog].
//
// Coefficients are integrated out under normal priors. A polynomial's have an sd of 10 sd(y),
// on standardised x. A formula's prior stands in for a flat one, so that the evidence is the
// restricted likelihood up to a constant: it is centred on least squares, and on orthonormal
// regressors its sd is 100 times the scatter about that, or 30 inside a link. The default
// prior of a curve's parameter is normal about the optimum, and twice as wide as one row
// alone would leave it.
//
// The mean "shares" is the constant at which the prior gives the classes their shares of the
// rows, counting half a row more for each. For the probit that is Φ⁻¹(p) √(1 + v), where v is
// the mean prior variance. For the logit and the softmax it is exact for small and large v.
package mean

import "github.com/gpnb/gpnb/gplib/internal/cov"

// A Kind is all that the rest of the library knows of a mean. A word's mean is the sum
// of a constant and a polynomial that is integrated out.
type Kind struct {
	Name    string
	Aliases []string
	Doc     string

	// Settle takes the constant and the polynomial from the data. Without it there are none.
	Settle func(Data) State
	// Follows makes a model settle the constant again when it gains rows.
	Follows bool
	// Shares gives each function of a classifier the level at which the prior has the classes' shares.
	Shares bool
	// ReadsColumns says that it varies with every numeric input.
	ReadsColumns bool

	// Describe writes the mean for a summary, given the name of the likelihood's centre.
	// Without it, the summary has Doc.
	Describe func(s State, centre string) string
}

// Data are what a mean may look at. They are on the scale of the latent function,
// less any function of the user's.
type Data struct {
	X       cov.Points
	Numeric []int     // the columns that are not levels
	Sketch  []float64 // a rough view of the function at each row
	Centre  float64   // the constant that suits all the rows
}

// State is what a mean takes from the data before any fit.
type State struct {
	Constant float64
	Trend    *cov.Trend // what is integrated out, which the covariance carries
	Design   *Design    // of a formula
}
