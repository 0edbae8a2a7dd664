package gplib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Term adds a term written in Go to the language, for the one call that is given it. The
// signature names it and lists its parameters, which k gets in p:
//
//	ou := gp.Term("ou(l)", func(x, z, p []float64) float64 { return math.Exp(-math.Abs(x[0]-z[0]) / p[0]) })
//	m := gp.Fit("ou+noise", x, y, ou)
//
// Clauses in the signature, as in "ou(l~2 in [1,9])", hold where a string leaves
// the parameter out. A parameter is positive unless they say otherwise, and one
// called l is started as a length. The term is multiplied by sf², unless it has
// an sf of its own. Calls of k never overlap. Its derivatives are taken by
// differences. A model refuses to predict once k gives other values than it did.
//
// A term that is a formula needs no Go, and is faster: "custom(exp(-r/l) where l)+noise".
func Term(signature string, k func(x, z, p []float64) float64) Option {
	return TermWithGradient(signature, k, nil)
}

// TermWithGradient is [Term] with a function that writes ∂k/∂p to grad.
func TermWithGradient(signature string, k func(x, z, p []float64) float64, gradient func(x, z, p, grad []float64)) Option {
	return newOption("Term", signature, func(s *settings) error {
		if k == nil {
			return errors.New("gp.Term needs a function, not nil")
		}
		kind, err := cov.Custom(signature, k, gradient)
		if err != nil {
			return err
		}
		terms := &s.Spec.Functions.Terms
		if slices.ContainsFunc(*terms, func(other *cov.Kind) bool { return other.Name == kind.Name }) {
			return fmt.Errorf("gp.Term defines %q twice; leave one out", kind.Name)
		}
		*terms = append(*terms, kind)
		return nil
	}).adding()
}
