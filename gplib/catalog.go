package gplib

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// TermInfo describes a built-in term of the covariance language.
type TermInfo struct {
	Name    string
	Aliases []string
	Doc     string
	Formula string      // with d = x − x′ and r² = Σⱼ (dⱼ/lⱼ)²
	Params  []ParamInfo // in positional order

	ReadsColumns bool // with no brackets it reads the columns of x, as noise does not
}

// ParamInfo describes a parameter of a term.
type ParamInfo struct{ Name, Doc string }

// Terms returns the built-in terms.
func Terms() []TermInfo {
	return list.Map(cov.Catalog, func(k *cov.Kind) TermInfo {
		params := list.Map(k.Params, func(s cov.Spec) ParamInfo { return ParamInfo{Name: s.Name, Doc: s.Doc} })
		return TermInfo{
			Name: k.Name, Aliases: slices.Clone(k.Aliases), Doc: k.Doc, Formula: k.Formula, Params: params,
			ReadsColumns: k.ReadsColumns(),
		}
	})
}

// LikelihoodInfo describes a choice of [Likelihood].
type LikelihoodInfo struct {
	Name    string
	Doc     string // what y is, given the function f
	Classes bool   // y is a label
	Trials  bool   // y counts the successes among [Trials]
}

// Likelihoods returns the choices of [Likelihood]. The first is the default of [Fit].
func Likelihoods() []LikelihoodInfo {
	return list.Map(likelihood.Catalog, func(k *likelihood.Kind) LikelihoodInfo {
		return LikelihoodInfo{
			Name: k.Name, Doc: k.Doc, Classes: k.Support == likelihood.Classes, Trials: k.Support == likelihood.Successes,
		}
	})
}

// Transforms returns the choices of [Transform].
func Transforms() []string { return warp.Names() }

// MeanInfo describes a word that [Mean] takes.
type MeanInfo struct {
	Name    string
	Aliases []string
	Doc     string

	ReadsColumns bool // it varies with every numeric column of x
}

// Means returns the words that [Mean] takes, besides formulas.
func Means() []MeanInfo {
	return list.Map(mean.Catalog, func(k *mean.Kind) MeanInfo {
		return MeanInfo{Name: k.Name, Aliases: slices.Clone(k.Aliases), Doc: k.Doc, ReadsColumns: k.ReadsColumns}
	})
}

// A FunctionInfo describes a function of the expression language.
type FunctionInfo struct {
	Name string
	Args []string
	Doc  string
}

// Functions returns the functions that a formula may call. The last two, factor and offset, are for a [Mean] only.
func Functions() []FunctionInfo {
	return list.Map(slices.Concat(expr.Functions, mean.Calls), func(f *expr.Function) FunctionInfo {
		return FunctionInfo{Name: f.Name, Args: slices.Clone(f.Args), Doc: f.Doc}
	})
}

// Methods returns the choices of [Method].
func Methods() []string { return infer.Methods() }
