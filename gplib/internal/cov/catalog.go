// Package cov gives meaning to a covariance string. [Bind] resolves its terms
// against the catalog and the data's columns; an [Evaluator] then computes the
// covariance and contracts its derivatives, one strip of a row at a time.
//
// A covariance holds no parameter values. They come as a vector theta, in the
// user's units and the order of [Covariance.Params]. Gradients are taken in
// log θ for a positive parameter and in θ for any other.
package cov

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
	Role      Role
	Doc       string
	PerColumn bool
}

// A Role says what a parameter measures, which decides its units, its range
// and where a fit starts it.
type Role int

// The roles.
const (
	Amplitude  Role = iota // a standard deviation that scales its term
	Length                 // a distance in x over which the function changes
	Frequency              // cycles for each unit of x
	Period                 // 1/Frequency
	Smoothness             // a length as a share of one cycle
	Shape                  // a positive pure number
	Offset                 // added to x·x′
	Width                  // of a transition in x
	Variance               // of one level
	Centre                 // a place in x about which a term grows
	Origin                 // a place in x at or before the data
	Change                 // a place in x inside the data
	Weight                 // of one level
	Real                   // any pure number
	Setting                // never fitted, and absent from theta
)

// Positive reports whether the parameter is handled by its logarithm.
func (r Role) Positive() bool { return r < Centre }

// Place reports whether the parameter is a point on the x axis.
func (r Role) Place() bool { return r == Centre || r == Origin || r == Change }

// Span reports whether the parameter is a distance on the x axis.
func (r Role) Span() bool { return r == Length || r == Period || r == Width }

// CycleSign returns the power that turns the parameter into a frequency: 1, −1, or 0 if none does.
func (r Role) CycleSign() float64 {
	switch r {
	case Frequency:
		return 1
	case Period:
		return -1
	}
	return 0
}

var (
	amplitudeSpec = Spec{Name: "sf", Role: Amplitude, Doc: "standard deviation of the function"}
	lengthSpec    = Spec{Name: "l", Role: Length, Doc: "length scale, in the units of x", PerColumn: true}
	frequencySpec = Spec{Name: "nu", Role: Frequency, Doc: "cycles for each unit of x; or give the period p = 1/nu"}
)
