// Package mean has the prior means of a model. A mean is one file with a [Kind],
// and one row of [Catalog].
package mean

import (
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Kind is all that the rest of the library knows of a mean. The mean is the sum
// of a constant, a polynomial that is integrated out, and a curve that is fitted.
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

	// Params, if set, are the curve's. Each needs a start, taken from the data in the
	// user's units, and its key begins with [KeyPrefix].
	Params func(Data) []param.Param
	// Curve returns the curve at one row of x, in the user's units, for psi, the values of Params.
	Curve func(psi, x []float64) float64

	// Describe writes the mean for a summary, given the name of the likelihood's centre.
	// Without it, the summary has Doc.
	Describe func(s State, centre string) string
}

// KeyPrefix begins the key of a mean's parameter, as in "mean.a".
const KeyPrefix = "mean."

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
	Trend    *cov.Trend // a polynomial about the constant, which the covariance carries
}
