package gplib

import (
	"errors"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// TermInfo describes a built-in term of the covariance language.
type TermInfo struct {
	Name    string
	Aliases []string
	Doc     string
	Formula string      // with d = x − x′ and r² = Σⱼ (dⱼ/lⱼ)²
	Params  []ParamInfo // in positional order
}

// ParamInfo describes a parameter of a term.
type ParamInfo struct{ Name, Doc string }

// Terms returns the built-in terms.
func Terms() []TermInfo {
	return apply(cov.Catalog, func(k *cov.Kind) TermInfo {
		params := apply(k.Params, func(s cov.Spec) ParamInfo { return ParamInfo{s.Name, s.Doc} })
		return TermInfo{k.Name, slices.Clone(k.Aliases), k.Doc, k.Formula, params}
	})
}

// Term adds a term to the language for one call of Fit, Cov or Load. The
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
func Term(signature string, k func(x, z, p []float64) float64) Option {
	return TermWithGradient(signature, k, nil)
}

// TermWithGradient is [Term] with a function that writes ∂k/∂p to grad.
func TermWithGradient(signature string, k func(x, z, p []float64) float64, gradient func(x, z, p, grad []float64)) Option {
	return Option{"Term", func(s *settings) error {
		if k == nil {
			return errors.New("gp.Term needs a function, not nil")
		}
		kind, err := cov.Custom(signature, k, gradient)
		s.terms = append(s.terms, kind)
		return err
	}}
}
