package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

// operandFormulas are the formulas that a sum, a product or a changepoint combines.
type operandFormulas []formula

func formulas(nodes []*Node) operandFormulas {
	list := make(operandFormulas, len(nodes))
	for i, n := range nodes {
		list[i] = n.formula
	}
	return list
}

func (list operandFormulas) prepare(theta []float64, x inputs, f features) {
	for _, operand := range list {
		operand.prepare(theta, x, f)
	}
}

type sum struct {
	operandFormulas
	k buffer
}

func newSum(l *layout, nodes []*Node) formula { return &sum{formulas(nodes), l.buffer()} }

func (t *sum) value(s *strip) []float64 {
	k, total := s.buffer(t.k), t.operandFormulas[0].value(s)
	for _, summand := range t.operandFormulas[1:] {
		simd.Axpby(k, 1, total, 1, summand.value(s))
		total = k
	}
	return k
}

func (t *sum) contract(s *strip, c float64, w []float64) {
	for _, summand := range t.operandFormulas {
		summand.contract(s, c, w)
	}
}

func (t *sum) modes(theta []float64) (all []Mode) {
	for _, summand := range t.operandFormulas {
		all = append(all, modesOf(summand, theta)...)
	}
	return all
}

// A product has two factors; longer ones nest.
type product struct {
	operandFormulas
	a, b, k, w buffer
}

func newProduct(l *layout, nodes []*Node) formula {
	f := nodes[0].formula
	for _, n := range nodes[1:] {
		f = &product{operandFormulas{f, n.formula}, l.buffer(), l.buffer(), l.buffer(), l.buffer()}
	}
	return f
}

func (t *product) value(s *strip) []float64 {
	a := s.buffer(t.a)
	b := s.buffer(t.b)
	k := s.buffer(t.k)
	copy(a, t.operandFormulas[0].value(s))
	copy(b, t.operandFormulas[1].value(s))
	simd.Mul(k, a, b)
	return k
}

// contract weights each factor by the other: ∂(ab) = b ∂a + a ∂b.
func (t *product) contract(s *strip, c float64, w []float64) {
	weighted := s.buffer(t.w)
	simd.Mul(weighted, w, s.buffer(t.b))
	t.operandFormulas[0].contract(s, c, weighted)
	simd.Mul(weighted, w, s.buffer(t.a))
	t.operandFormulas[1].contract(s, c, weighted)
}

func (t *product) modes(theta []float64) []Mode {
	return multiply(modesOf(t.operandFormulas[0], theta), modesOf(t.operandFormulas[1], theta)...)
}
