package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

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
	Singular   bool // it is not smooth in the lag above 0, so a Gauss rule converges slowly
	Opaque     bool // it gives no gradient in x
	White      bool // it joins an observation only to itself
	Empty      bool // it is 0 everywhere
	Polynomial bool // its functions are polynomials in x

	Degree int // in x, if it is a polynomial whose degree is fixed; else 0

	// Mixture is set for a term that depends on r alone and is a mixture of squared exponentials.
	Mixture *ScaleMixture
	// Search is left empty for a term that no structure search tries.
	Search SearchTraits

	reads reading
	// withColumn, if set, is what the name means when a column follows it in brackets.
	withColumn *Kind
	// perUse, if set, makes a kind for each use of the name, from what that use declares.
	perUse func(*binder, Kind, *dsl.Term) *Kind
	// body is the formula of such a kind.
	body *expr.Expr
	// levelless says that none of its functions is a constant.
	levelless bool
	// nearModes says that its state-space form holds only to ModeTolerance.
	nearModes bool
	// ordered says that its state-space form needs the rows in order, as a stationary term's does.
	ordered bool
	// unmixed says that its state-space form cannot be multiplied by another that needs the rows in order.
	unmixed bool
	// additive says that it is a sum over its columns, so its state-space form may read several.
	additive bool
	// misnamed holds the advice for names that users wrongly give to the term, and misread to its parameters.
	misnamed, misread map[string]string
	// latex leaves out the amplitude. In it # stands for the term's number,
	// @ for x, % for its whole number, and ¹ and ² for its parts.
	latex string
	// latexWhere, if set, defines a symbol of latex, after the whole formula.
	latexWhere string
	// defaults hold for the parameters that a string leaves out.
	defaults arguments
	// setUp, if set, fixes what the term needs before its parameters are made.
	setUp func(*binder, *Term, arguments)
	// build makes the term's formula, without the amplitude.
	build func(*layout, *Term) formula
}

// reading is how many columns a term reads.
type reading int

const (
	anyColumns reading = iota
	oneColumn
	noColumns
	levelColumn // one column, whose values are only names; it may hold text
	anyLevels   // columns of names, which need not all be known at the fit
)

func (k *Kind) isCalled(name string) bool { return k.Name == name || slices.Contains(k.Aliases, name) }

// as returns the kind that a use of k's name means.
func (k *Kind) as(t *dsl.Term) *Kind {
	if k.withColumn != nil && len(t.Columns) > 0 {
		return k.withColumn
	}
	return k
}

// ReadsColumns reports whether the term reads any when it has no brackets.
func (k *Kind) ReadsColumns() bool { return k.reads != noColumns }

// ReadsLevels reports whether the term treats the values of its column as names.
func (k *Kind) ReadsLevels() bool { return k.reads == levelColumn || k.reads == anyLevels }

// Param returns the name of the term's first parameter in a role, or "".
func (k *Kind) Param(role param.Role) string {
	for _, spec := range k.Params {
		if spec.Role == role {
			return spec.Name
		}
	}
	return ""
}

// HasStateSpace reports whether the term has a state-space form, on one column at least.
func (k *Kind) HasStateSpace() bool {
	if k.perUse != nil {
		return false
	}
	_, ok := k.build(new(layout), &Term{Kind: k, Columns: []int{0}}).(modal)
	return ok && !k.IsRandomEffect()
}

// A ScaleMixture writes a term as E exp(−(g^Power r)²/2), where g has a gamma
// distribution of mean 1.
type ScaleMixture struct {
	Shape float64 // of that distribution: +Inf for g = 1, or 0 for the term's own shape or order
	Power float64
}

// IsSquaredExponential reports whether the term is exp(−r²/2), which has many closed forms.
func (k *Kind) IsSquaredExponential() bool { return k.Mixture != nil && math.IsInf(k.Mixture.Shape, 1) }

// A Family is the part that a term plays in a structure search. The forms that it
// makes list their factors in this order.
type Family int

// The families.
const (
	NoFamily       Family = iota
	ConstantFamily        // has only an amplitude
	LineFamily            // has a centre
	SmoothFamily          // has a length for each column; members differ in how rough their functions are
	CycleFamily           // has a frequency
	GroupFamily           // reads levels
	ChangeFamily          // has two parts, a place and a width
	NoiseFamily           // is white
)

// SearchTraits are what a structure search knows of a term.
type SearchTraits struct {
	Family   Family
	Optional bool // it is tried only if the user names it

	// Of a smooth term:
	Derivatives float64 // how many its functions have
	Texture     string  // an adjective for them
	// Onset, if set, gives the share of a length over which they begin to change, from the term's shape.
	Onset func(shape float64) float64
}

// A Spec describes a parameter of a term.
type Spec struct {
	Name      string
	Role      param.Role
	Doc       string
	PerColumn bool
	PerLevel  bool
}

var (
	amplitudeSpec = Spec{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the function"}
	lengthSpec    = Spec{Name: "l", Role: param.Length, Doc: "length scale, in the units of x", PerColumn: true}
	frequencySpec = Spec{Name: "nu", Role: param.Frequency, Doc: "cycles for each unit of x; or give the period p = 1/nu"}
)
