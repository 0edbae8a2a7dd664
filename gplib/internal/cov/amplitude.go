package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// scaled is sf² times a term's formula.
type scaled struct {
	formula
	sf int
	k  buffer
}

func (t *scaled) value(s *strip) []float64 {
	k := s.buffer(t.k)
	simd.Affine(k, s.theta[t.sf]*s.theta[t.sf], t.formula.value(s), 0)
	return k
}

func (t *scaled) contract(s *strip, c float64, w []float64) {
	s.grad[t.sf] += 2 * c * simd.Dot(w, s.buffer(t.k))
	t.formula.contract(s, c*s.theta[t.sf]*s.theta[t.sf], w)
}

// amplitude returns the place of the term's sf or sn in theta.
func (t *Term) amplitude() (index int, ok bool) {
	for _, spec := range t.Kind.Params {
		if spec.Role == param.Amplitude && !spec.PerLevel {
			return t.params[spec.Name].first, true
		}
	}
	return 0, false
}

// Sizers returns parameters that, scaled together (see [param.Role.Power]), scale the
// whole of n. It uses only those that accept allows, and is nil if they do not suffice.
func (c *Covariance) Sizers(n *Node, accept func(Param) bool) []int {
	var sizers []int
	for _, child := range n.Children {
		s := c.Sizers(child, accept)
		switch {
		case n.IsProduct() && s != nil:
			return s
		case !n.IsProduct() && s == nil:
			return nil
		}
		sizers = append(sizers, s...)
	}
	for i, p := range c.Params {
		if p.Term == n.Term && p.Role.Power() != 0 && !p.switchedOff() {
			if !accept(p) {
				return nil
			}
			sizers = append(sizers, i)
		}
	}
	return sizers
}

// switchedOff reports whether the parameter is a part of a group that is fixed at 0,
// as in group(w=0). The other part then scales the term alone.
func (p Param) switchedOff() bool {
	return p.Fixed && p.Value == 0 && (p.Role != param.Amplitude || p.Element >= 0)
}

// Open reports whether the parameter is fitted with nothing said about it.
func (p Param) Open() bool { return p.Unconstrained() && !p.HasValue() }

// Unconstrained reports whether the parameter is fitted with no bounds, prior or tie.
func (p Param) Unconstrained() bool {
	return !p.Fixed && !p.Bounded() && p.Prior == nil && p.tie == ""
}

// pinnable reports whether the parameter is a term's one amplitude, and open.
func (p Param) pinnable() bool { return p.Open() && p.Role == param.Amplitude && p.Element < 0 }

// pin leaves each product one free overall amplitude. It goes to a number if
// there is one; else to a factor whose amplitude cannot be pinned, because it
// differs by level or the user said how to fit it; else to the first open factor.
func (b *binder) pin(n *Node) {
	for _, child := range n.Children {
		b.pin(child)
	}
	if !n.IsProduct() {
		return
	}
	if n.White() {
		b.pinWeights(n)
	}
	var pinnable []int
	taken := false
	for _, factor := range n.Children {
		sizers := b.c.Sizers(factor, func(p Param) bool { return !p.Fixed })
		i := slices.IndexFunc(sizers, func(i int) bool { return b.c.Params[i].pinnable() })
		if _, isNumber := factor.syntax.(*dsl.Scale); isNumber || sizers != nil && i < 0 {
			taken = true
		} else if i >= 0 {
			pinnable = append(pinnable, sizers[i])
		}
	}
	for k, i := range pinnable {
		if taken || k > 0 {
			b.c.Params[i].pinTo(1)
		}
	}
}

// pinWeights pins to 0 the w of each group in a product with noise. That sees only
// the diagonal, w² + kappa, which kappa can give alone.
func (b *binder) pinWeights(product *Node) {
	for _, t := range product.Terms() {
		spokenFor := slices.ContainsFunc(b.c.Params, func(p Param) bool { return p.Term == t && !p.Open() })
		for i, p := range b.c.Params {
			if p.Term == t && p.Role == param.Weight && !spokenFor {
				b.c.Params[i].pinTo(0)
			}
		}
	}
}

// Unpinned returns the covariance with the named parameters fitted after all.
func (c *Covariance) Unpinned(names []string) *Covariance {
	free := *c
	free.Params = slices.Clone(c.Params)
	for i := range free.Params {
		if p := &free.Params[i]; p.Pinned && slices.Contains(names, p.String()) {
			p.Fixed = false
			p.Pinned = false
			p.Value = math.NaN()
		}
	}
	return &free
}

func (p *Param) pinTo(value float64) {
	p.Fixed = true
	p.Pinned = true
	p.Value = value
}

func (t *scaled) modes(theta []float64) []Mode {
	variance := theta[t.sf] * theta[t.sf]
	return multiply(modesOf(t.formula, theta), weight(variance, t.sf, 2*variance))
}
