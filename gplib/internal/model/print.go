package model

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// distinctCovs returns one covariance, or one for each class.
func (p *Problem) distinctCovs() []*cov.Covariance { return slices.Compact(slices.Clone(p.covs)) }

// Format writes the covariances with every parameter fixed at theta, to so many digits; 0 for all.
func (p *Problem) Format(theta []float64, digits int) string {
	return p.formatTo(theta, p.Cov.Digits(digits, digits))
}

func (p *Problem) formatTo(theta []float64, digits cov.Digits) string {
	return strings.Join(list.Map(p.distinctCovs(), func(c *cov.Covariance) string { return c.FormatTo(theta, digits) }), "; ")
}

// LaTeX returns the formula of a model that has one covariance, and else "".
func (p *Problem) LaTeX() string {
	if len(p.distinctCovs()) > 1 {
		return ""
	}
	return p.Cov.LaTeX()
}

// ParamClasses names the class of each parameter, if each class has its own.
func (p *Problem) ParamClasses() []string {
	covs := p.distinctCovs()
	if len(covs) == 1 {
		return nil
	}
	classes := make([]string, len(p.Params))
	for i, param := range p.Cov.Params {
		owner := slices.IndexFunc(covs, func(c *cov.Covariance) bool { return slices.Contains(c.Root.Terms(), param.Term) })
		classes[i] = p.Spec.Classes[owner]
	}
	return classes
}
