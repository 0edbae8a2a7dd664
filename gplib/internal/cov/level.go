package cov

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/param"
)

// CarriesLevel reports whether some summand can add a constant to the function, and
// so allows for not knowing its level. A line through a point, a wave and noise cannot.
func (c *Covariance) CarriesLevel() bool { return c.carriesLevel(c.Root) }

func (c *Covariance) carriesLevel(n *Node) bool {
	if n.Term != nil && (n.Term.Kind.levelless || c.zeroed(n.Term)) {
		return false
	}
	if n.Term == nil && !n.IsProduct() && len(n.Children) > 0 { // a sum
		return slices.ContainsFunc(n.Children, c.carriesLevel)
	}
	return !slices.ContainsFunc(n.Children, func(child *Node) bool { return !c.carriesLevel(child) })
}

// zeroed reports whether a term's amplitude, or its constant part, is fixed at 0.
func (c *Covariance) zeroed(t *Term) bool {
	return slices.ContainsFunc(c.Params, func(p Param) bool {
		return p.Term == t && p.Fixed && p.Value == 0 && (p.Role == param.Amplitude || p.Role == param.Offset)
	})
}
