package cov

import "slices"

// A Split sorts the summands of a covariance, with its trend, by whether they need a matrix.
type Split struct {
	// Rest are the summands that are neither noise nor weighted sums of a few functions.
	Rest []*Node

	cov  *Covariance
	flat []*Node
}

// Split returns the split of a covariance.
func (c *Covariance) Split() Split {
	s := Split{cov: c}
	nodes := c.Summands()
	if c.trend != nil {
		nodes = append(slices.Clip(nodes), c.trend)
	}
	for _, n := range nodes {
		if c.isFlat(n) {
			s.flat = append(s.flat, n)
		} else {
			s.Rest = append(s.Rest, n)
		}
	}
	return s
}

// isFlat reports whether no mode of a node depends on the lag between two points.
func (c *Covariance) isFlat(n *Node) bool {
	for _, t := range n.Terms() {
		_, isModal := t.Kind.build(new(layout), t).(modal)
		if !isModal || len(t.Columns) > 1 && !t.Kind.additive && !t.Kind.IsRandomEffect() {
			return false
		}
	}
	modes := modesOf(n.formula, c.ones())
	lagged := func(m Mode) bool { return m.markovs != nil || m.origins != nil || m.Rate != 0 || len(m.Coef) > 1 }
	return len(modes) <= MaxModes && !slices.ContainsFunc(modes, lagged)
}

func (c *Covariance) ones() []float64 { return slices.Repeat([]float64{1}, len(c.Params)) }

// Flat returns the modes of all but the rest. Each is its [Mode.Level] times its envelope at both
// points, where those agree in its [Mode.Within]. A nil theta serves to learn their number and form.
func (s Split) Flat(theta []float64) (basis, noise []Mode) {
	if theta == nil {
		theta = s.cov.ones()
	}
	for _, n := range s.flat {
		for _, m := range modesOf(n.formula, theta) {
			m.summand = n
			if m.White {
				noise = append(noise, m)
			} else {
				basis = append(basis, m)
			}
		}
	}
	return basis, noise
}

// Having returns those of the model's summands that c has, which may be a part of it.
func (c *Covariance) Having(summands []*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(summands), func(n *Node) bool { return !c.Includes(&Mode{summand: n}) })
}

// HasNoise reports whether any term at or below the node is noise.
func (n *Node) HasNoise() bool {
	return slices.ContainsFunc(n.Terms(), func(t *Term) bool { return t.Kind.White })
}

// Fitted reports whether the mode's envelope depends on theta.
func (m *Mode) Fitted() bool {
	return slices.ContainsFunc(m.factors, func(f factor) bool { return f.contract != nil })
}
