package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var changepointKind = Kind{
	Name:    "changepoint",
	Doc:     "changepoint(A, B): one covariance before a place in x and another after it.",
	Formula: "(1−s)(1−s′) A + s s′ B, with s = 1/(1 + exp(−(x − at)/width))",
	Params: []Spec{
		{Name: "at", Role: param.Change, Doc: "where the change is half done"},
		{Name: "width", Role: param.Width, Doc: "how gradual it is, in the units of x"},
	},
	Search:     SearchTraits{Family: ChangeFamily},
	reads:      oneColumn,
	latex:      `(1-s_{#})(1-s'_{#})\left[¹\right]+s_{#}s'_{#}\left[²\right]`,
	latexWhere: `s_{#}=\mathrm{sigmoid}\left(\frac{@-\mathrm{at}_{#}}{\mathrm{width}_{#}}\right)`,
	build: func(l *layout, t *Term) formula {
		c := &changepoint{operandFormulas: formulas(t.parts), column: t.Columns[0], k: l.buffer(), w: l.buffer()}
		c.params = [2]int{t.params["at"].first, t.params["width"].first}
		for side := range 2 {
			c.share[side] = l.features(1)
			c.slope[side] = l.features(1)
			c.part[side] = l.buffer()
		}
		return c
	},
}

type changepoint struct {
	operandFormulas
	column int
	params [2]int     // at and width
	share  [2]feature // 1 − s and s
	slope  [2]feature // ∂s/∂at and ∂s/∂log width
	part   [2]buffer  // A and B
	k, w   buffer
}

func (t *changepoint) prepare(theta []float64, x inputs, f features) {
	t.operandFormulas.prepare(theta, x, f)
	at, width := theta[t.params[0]], theta[t.params[1]]
	for i, v := range x.Points[t.column] {
		u := max(-100, min(100, (v-at)/width)) // beyond this, products would be subnormal
		before, after := 1/(1+math.Exp(u)), 1/(1+math.Exp(-u))
		f[t.share[0]][i], f[t.share[1]][i] = before, after
		f[t.slope[0]][i], f[t.slope[1]][i] = -before*after/width, -before*after*u
	}
}

func (t *changepoint) value(s *strip) []float64 {
	k, w := s.buffer(t.k), s.buffer(t.w)
	clear(k)
	for side, operand := range t.operandFormulas {
		part, share := s.buffer(t.part[side]), t.share[side]
		copy(part, operand.value(s))
		simd.Mul(w, part, s.col(share))
		simd.Axpy(k, s.row(share), w)
	}
	return k
}

func (t *changepoint) contract(s *strip, c float64, w []float64) {
	weighted := s.buffer(t.w)
	for side, operand := range t.operandFormulas {
		part := s.buffer(t.part[side])
		share := t.share[side]
		sign := float64(2*side - 1)
		simd.Mul(weighted, w, s.col(share))
		operand.contract(s, c*s.row(share), weighted)
		for p, slope := range t.slope {
			bothEnds := s.row(slope)*simd.Dot(weighted, part) + s.row(share)*simd.Dot3(w, part, s.col(slope))
			s.grad[t.params[p]] += c * sign * bothEnds
		}
		if s.dx != nil { // ∂s/∂x = −∂s/∂at
			s.dx[t.column] -= c * sign * s.row(t.slope[0]) * simd.Dot(weighted, part)
		}
	}
}

func (t *changepoint) modes(theta []float64) (all []Mode) {
	at, width := theta[t.params[0]], theta[t.params[1]]
	scaled := func(x Points, i int) float64 { return max(-100, min(100, (x[t.column][i]-at)/width)) }
	for side, operand := range t.operandFormulas {
		sign := float64(2*side - 1)
		all = append(all, multiply(modesOf(operand, theta), flat(1, factor{
			value: func(x Points, i int) float64 { return 1 / (1 + math.Exp(-sign*scaled(x, i))) },
			contract: func(x Points, i int, w float64, grad []float64) {
				u := scaled(x, i)
				w *= -sign / (2 + 2*math.Cosh(u))
				grad[t.params[0]] += w / width
				grad[t.params[1]] += w * u
			},
		}))...)
	}
	return all
}
