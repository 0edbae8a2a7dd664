package cov

import (
	"fmt"
	"math/cmplx"
	"slices"
)

const (
	// MaxModes is the number of modes past which a list of them is cut short.
	MaxModes = 400
	// ModeTolerance bounds the error of a term whose modes are not exact, as a share of its sf².
	ModeTolerance = 1e-8
)

// A Wave is the function Re Σₘ Coef[m] dᵐ exp(−Rate d) of a lag d ≥ 0.
type Wave struct {
	Coef []complex128
	Rate complex128
}

// A Mode is one summand of a covariance in state-space form. For x at or after
// x′ along one column, it is a wave in their lag times an envelope at each. A
// filter can carry that from row to row in a state of fixed size.
type Mode struct {
	Wave
	Slopes []Slope
	Turns  bool  // its numbers may be complex
	White  bool  // it joins an observation only to itself
	Within []int // it joins only points that agree in these columns

	factors []factor
	markovs []markov  // terms whose waves are yet to be multiplied in
	origins []float64 // of the random walks among the factors
	summand *Node
}

// A Slope is the derivative of a wave's numbers in one parameter.
type Slope struct {
	Param int
	Wave
}

// A factor of an envelope depends on one point alone.
type factor struct {
	value func(x Points, i int) float64
	// contract, if set, adds w times the derivatives of value to grad.
	contract    func(x Points, i int, w float64, grad []float64)
	earlierOnly bool
}

// A modal formula has a state-space form, if its operands do.
type modal interface{ modes(theta []float64) []Mode }

func modesOf(f formula, theta []float64) []Mode { return f.(modal).modes(theta) }

// A StateSpace says how a covariance can be filtered.
type StateSpace struct {
	Column int   // along which the rows are ordered
	Near   *Term // the first term whose modes are not exact, or nil
}

// StateSpace returns an error that names the term, if one has no state-space form.
func (c *Covariance) StateSpace() (StateSpace, error) {
	var form StateSpace
	var first *Term
	for _, t := range c.Terms {
		_, isModal := t.Kind.build(new(layout), t).(modal)
		lagged := t.lagged()
		switch {
		case !isModal || t.Kind.IsRandomEffect():
			return form, fmt.Errorf("%s (term %d) has no state-space form", t, t.Index)
		case len(t.Columns) > 1 && !t.Kind.additive:
			return form, fmt.Errorf("%s (term %d) has a state-space form for one column, but reads %d",
				t, t.Index, len(t.Columns))
		case lagged && first == nil:
			first, form.Column = t, t.Columns[0]
		case lagged && t.Columns[0] != form.Column:
			return form, fmt.Errorf("%s (term %d) and %s (term %d) run along different columns, and a state-space form has one",
				first, first.Index, t, t.Index)
		}
		if t.Kind.nearModes && form.Near == nil {
			form.Near = t
		}
	}
	return form, c.Root.checkUnmixed()
}

// lagged reports whether the term's state-space form needs the rows in order.
func (t *Term) lagged() bool { return t.Kind.Stationary && len(t.Columns) > 0 || t.Kind.ordered }

// checkUnmixed names a product at or below the node whose factors' state-space forms do not combine.
func (n *Node) checkUnmixed() error {
	for i, child := range n.Children {
		if err := child.checkUnmixed(); err != nil {
			return err
		}
		if !n.IsProduct() || !slices.ContainsFunc(child.Terms(), func(t *Term) bool { return t.Kind.unmixed }) {
			continue
		}
		for j, other := range n.Children {
			if j != i && slices.ContainsFunc(other.Terms(), (*Term).lagged) {
				return fmt.Errorf("%s times %s has no state-space form", child, other)
			}
		}
	}
	return nil
}

// Modes returns a covariance that has a [StateSpace] as a sum of waves.
func (c *Covariance) Modes(theta []float64) []Mode {
	var all []Mode
	for _, component := range c.Components(theta) {
		if len(all) > MaxModes {
			break
		}
		terms := component.markovs
		component.markovs = nil
		modes := []Mode{component}
		for _, term := range terms {
			modes = multiply(modes, term.waves(theta)...)
		}
		for _, m := range modes {
			m.summand = component.summand
			all = append(all, m)
		}
	}
	return all
}

// Components returns a covariance that has a [StateSpace] as a sum of independent
// processes. Unlike a wave, each is a valid covariance by itself: that of its
// [Mode.Process], times its [Mode.Level], the later envelope at both points, and its
// [Mode.Clock] at the earlier.
func (c *Covariance) Components(theta []float64) []Mode {
	nodes := c.Summands()
	if c.trend != nil {
		nodes = append(slices.Clip(nodes), c.trend)
	}
	var all []Mode
	for _, n := range nodes {
		for _, m := range modesOf(n.formula, theta) {
			m.summand = n
			all = append(all, m)
		}
	}
	return all
}

// Level returns the variance of a component, apart from its envelope and its clock.
func (m *Mode) Level() float64 { return real(m.Coef[0]) }

// Walks reports whether the mode has a random walk among its factors.
func (m *Mode) Walks() bool { return len(m.origins) > 0 }

// Clock returns the variance of those random walks at a place along the column.
func (m *Mode) Clock(t float64) float64 {
	variance := 1.0
	for _, origin := range m.origins {
		variance *= max(0, t-origin)
	}
	return variance
}

// Includes reports whether a mode of the whole covariance belongs to c, which may be a part.
func (c *Covariance) Includes(m *Mode) bool {
	return m.summand == c.Root || m.summand == c.trend || slices.Contains(c.Summands(), m.summand)
}

// Stationary reports whether the envelopes are 1 everywhere.
func (m *Mode) Stationary() bool { return len(m.factors) == 0 }

// Envelopes returns what point i contributes as the later of a pair, and as the earlier.
func (m *Mode) Envelopes(x Points, i int) (later, earlier float64) { return m.envelopes(x, i, -1) }

func (m *Mode) envelopes(x Points, i, without int) (later, earlier float64) {
	later, earlier = 1, 1
	for k, f := range m.factors {
		if k == without {
			continue
		}
		v := f.value(x, i)
		earlier *= v
		if !f.earlierOnly {
			later *= v
		}
	}
	return later, earlier
}

// ContractEnvelopes adds to grad the derivatives of both envelopes, times their weights.
func (m *Mode) ContractEnvelopes(x Points, i int, ofLater, ofEarlier float64, grad []float64) {
	for k, f := range m.factors {
		if f.contract == nil {
			continue
		}
		later, earlier := m.envelopes(x, i, k)
		if f.earlierOnly {
			later = 0
		}
		f.contract(x, i, ofLater*later+ofEarlier*earlier, grad)
	}
}

// flat returns the mode that is level at every lag, under the given envelope.
func flat(level float64, factors ...factor) Mode {
	return Mode{Wave: Wave{Coef: []complex128{complex(level, 0)}}, factors: factors}
}

// markovMode returns the one component of a term that forgets its past.
func markovMode(term markov) []Mode {
	m := flat(1)
	m.markovs = []markov{term}
	return []Mode{m}
}

// stretched returns the mode of a wave that is given in d·θ^power.
func stretched(w Wave, theta float64, param int, power float64) Mode {
	scale := complex(theta, 0)
	if power < 0 {
		scale = 1 / scale
	}
	m := Mode{Wave: Wave{slices.Clone(w.Coef), w.Rate * scale}, Turns: imag(w.Rate) != 0}
	slope := Slope{param, Wave{make([]complex128, len(w.Coef)), m.Rate * complex(power, 0)}}
	unit := complex(1, 0)
	for k := range m.Coef {
		m.Coef[k] *= unit
		slope.Coef[k] = m.Coef[k] * complex(power*float64(k), 0)
		unit *= scale
	}
	m.Slopes = []Slope{slope}
	return m
}

// weight returns the flat mode of a level that has the given derivative in one parameter.
func weight(level float64, param int, derivative float64, factors ...factor) Mode {
	m := flat(level, factors...)
	m.Slopes = []Slope{{param, flat(derivative).Wave}}
	return m
}

// multiply returns the modes of a product, by Re a Re b = ½ Re(a b) + ½ Re(a b̄).
func multiply(as []Mode, bs ...Mode) []Mode {
	var all []Mode
	for _, a := range as {
		for _, b := range bs {
			switch {
			case len(all) > MaxModes:
				return all
			case a.Turns && b.Turns:
				half := a.times(flat(0.5))
				all = append(all, half.times(b), half.times(b.conjugate()))
			default:
				all = append(all, a.times(b))
			}
		}
	}
	return all
}

func (m *Mode) times(o Mode) Mode {
	p := Mode{
		Wave:    Wave{convolve(m.Coef, o.Coef), m.Rate + o.Rate},
		Turns:   m.Turns || o.Turns,
		White:   m.White || o.White,
		Within:  slices.Concat(m.Within, o.Within),
		factors: slices.Concat(m.factors, o.factors),
		markovs: slices.Concat(m.markovs, o.markovs),
		origins: slices.Concat(m.origins, o.origins),
	}
	for _, s := range m.Slopes {
		p.Slopes = append(p.Slopes, Slope{s.Param, Wave{convolve(s.Coef, o.Coef), s.Rate}})
	}
	for _, s := range o.Slopes {
		p.Slopes = append(p.Slopes, Slope{s.Param, Wave{convolve(s.Coef, m.Coef), s.Rate}})
	}
	return p
}

func (m *Mode) conjugate() Mode {
	mirror := func(w Wave) Wave {
		w = Wave{slices.Clone(w.Coef), cmplx.Conj(w.Rate)}
		for k, c := range w.Coef {
			w.Coef[k] = cmplx.Conj(c)
		}
		return w
	}
	c := *m
	c.Wave, c.Slopes = mirror(m.Wave), nil
	for _, s := range m.Slopes {
		c.Slopes = append(c.Slopes, Slope{s.Param, mirror(s.Wave)})
	}
	return c
}

func convolve(a, b []complex128) []complex128 {
	c := make([]complex128, len(a)+len(b)-1)
	for i, u := range a {
		for j, v := range b {
			c[i+j] += u * v
		}
	}
	return c
}
