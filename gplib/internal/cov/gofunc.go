package cov

import (
	"fmt"
	"math"
	"sync"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Custom makes a kind from a user's function k(x, z, p). The signature is a
// term such as "wave(l, a~2 in [0,5])": its name, and its parameters in the
// order of p, each with the clauses that hold when a string leaves it out. A
// parameter is positive unless those clauses say otherwise. Unless one is
// called sf, the term gets an amplitude sf of its own.
//
// gradient, which may be nil, writes ∂k/∂p.
func Custom(signature string, k func(x, z, p []float64) float64, gradient func(x, z, p, grad []float64)) (*Kind, error) {
	tree, err := dsl.Parse(signature)
	if err != nil {
		return nil, err
	}
	mistake := func(offset int, format string, args ...any) (*Kind, error) {
		return nil, &dsl.Error{Source: signature, Offset: offset, Message: fmt.Sprintf(format, args...)}
	}
	t, ok := tree.(*dsl.Term)
	if !ok || t.Columns != nil {
		return mistake(0, `write the new term as a name and its parameters, as in "wave(l, a~2)"`)
	}
	if Find(t.Name) != nil {
		return mistake(t.Offset, "%s is a built-in term; choose another name", t.Name)
	}
	kind := &Kind{Name: t.Name, Signature: t.String(), Opaque: true, latex: `k_{#}(@,\,@')`, defaults: arguments{}}
	for _, a := range t.Args {
		if _, seen := kind.defaults[a.Name]; seen || a.Name == "" {
			return mistake(a.Offset, "each parameter needs a name of its own")
		}
		kind.defaults[a.Name] = a
		kind.Params = append(kind.Params, Spec{Name: a.Name, Role: customRole(a)})
	}
	if _, own := kind.defaults[amplitudeSpec.Name]; !own {
		kind.Params = append(kind.Params, amplitudeSpec)
	}
	oneAtATime := new(sync.Mutex) // so that k may keep a cache
	kind.build = func(l *layout, term *Term) formula {
		c := &custom{
			columns: term.Columns, x: l.features(len(term.Columns)), k: l.buffer(),
			function: k, gradient: gradient, calls: oneAtATime,
		}
		for _, spec := range kind.Params[:len(t.Args)] {
			c.params = append(c.params, term.params[spec.Name].first)
			c.positive = append(c.positive, spec.Role.Positive())
		}
		return c
	}
	return kind, nil
}

func customRole(a dsl.Arg) param.Role {
	for _, v := range []*dsl.Value{a.Fixed, a.Start} {
		if v != nil && v.Items[0].Float() <= 0 {
			return param.Real
		}
	}
	switch {
	case a.Bounds != nil && a.Bounds[0].Float() < 0:
		return param.Real
	case a.Name == lengthSpec.Name:
		return param.Length
	}
	return param.Shape
}

type custom struct {
	columns, params []int
	positive        []bool
	x               feature
	k               buffer
	function        func(x, z, p []float64) float64
	gradient        func(x, z, p, grad []float64)
	calls           *sync.Mutex
}

func (t *custom) prepare(_ []float64, x inputs, f features) {
	for j, column := range t.columns {
		copy(f[t.x+feature(j)], x.Points[column])
	}
}

// each visits the pairs of a strip. It lays the arguments out afresh for every
// pair, in case the user's function changes them.
func (t *custom) each(s *strip, visit func(j int, x, z, p []float64)) {
	t.calls.Lock()
	defer t.calls.Unlock()
	d := len(t.columns)
	x := make([]float64, d)
	z := make([]float64, d)
	p := make([]float64, len(t.params))
	for j := range s.hi - s.lo {
		for c := range d {
			x[c], z[c] = s.row(t.x+feature(c)), s.col(t.x + feature(c))[j]
		}
		for i, index := range t.params {
			p[i] = s.theta[index]
		}
		visit(j, x, z, p)
	}
}

func (t *custom) value(s *strip) []float64 {
	k := s.buffer(t.k)
	t.each(s, func(j int, x, z, p []float64) { k[j] = t.function(x, z, p) })
	return k
}

func (t *custom) contract(s *strip, c float64, w []float64) {
	grad := make([]float64, len(t.params))
	gradient := t.gradient
	if gradient == nil {
		gradient = t.differences
	}
	t.each(s, func(j int, x, z, p []float64) {
		clear(grad)
		gradient(x, z, p, grad)
		for i, index := range t.params {
			if t.positive[i] {
				grad[i] *= s.theta[index]
			}
			s.grad[index] += c * w[j] * grad[i]
		}
	})
}

// differences estimates ∂k/∂p by central differences.
func (t *custom) differences(x, z, p, grad []float64) {
	args := make([]float64, 0, len(x)+len(z)+len(p))
	at := func(i int, v float64) float64 {
		args = append(append(append(args[:0], x...), z...), p...)
		d := len(x)
		args[2*d+i] = v
		return t.function(args[:d:d], args[d:2*d:2*d], args[2*d:])
	}
	for i, v := range p {
		h := 1e-6 * v
		if !t.positive[i] {
			h = 1e-6 * max(1, math.Abs(v))
		}
		grad[i] = (at(i, v+h) - at(i, v-h)) / (2 * h)
	}
}
