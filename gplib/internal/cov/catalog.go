// Package cov gives meaning to a covariance string. [Bind] resolves its terms
// against the catalog and the data's columns; an [Evaluator] then computes the
// covariance and contracts its derivatives, one strip of a row at a time.
//
// A covariance holds no parameter values. They come as a vector theta, in the
// user's units and the order of [Covariance.Params]. Theta may go on with numbers
// that are not the covariance's, in which its gradient is 0. See package param.
package cov

import "github.com/gpnb/gpnb/gplib/internal/param"

// Catalog lists the built-in terms. A row feeds binding, help, completion,
// LaTeX and the manual.
var Catalog = []*Kind{
	&seKind,
	&matern12Kind,
	&matern32Kind,
	&matern52Kind,
	&rqKind,
	&periodicKind,
	&cosineKind,
	&linearKind,
	&polyKind,
	&constKind,
	&brownianKind,
	&changepointKind,
	&groupKind,
	&noiseKind,
}

// A Kind describes a term.
type Kind struct {
	Name    string
	Aliases []string
	Doc     string
	Formula string // with d = x − x′ and r² = Σⱼ (dⱼ/lⱼ)²
	Params  []Spec // in positional order
	// Signature is set for a term that a user wrote in Go.
	Signature string

	Stationary bool // its variance is the same at every x
	Rough      bool // its functions have no derivative
	Opaque     bool // it gives no gradient in x
	White      bool // it joins an observation only to itself

	reads reading
	// nearModes says that its state-space form holds only to ModeTolerance.
	nearModes bool
	// latex leaves out the amplitude. In it # stands for the term's number,
	// @ for x, % for its whole number, and ¹ and ² for its parts.
	latex string
	// defaults hold for the parameters that a string leaves out.
	defaults arguments
	// settle, if set, fixes what the term needs before its parameters are made.
	settle func(*binder, *Term, arguments)
	// build makes the term's formula, without the amplitude.
	build func(*layout, *Term) formula
}

// reading is how many columns a term reads.
type reading int

const (
	anyColumns reading = iota
	oneColumn
	noColumns
)

// A Spec describes a parameter of a term.
type Spec struct {
	Name      string
	Role      param.Role
	Doc       string
	PerColumn bool
}

var (
	amplitudeSpec = Spec{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the function"}
	lengthSpec    = Spec{Name: "l", Role: param.Length, Doc: "length scale, in the units of x", PerColumn: true}
	frequencySpec = Spec{Name: "nu", Role: param.Frequency, Doc: "cycles for each unit of x; or give the period p = 1/nu"}
)
