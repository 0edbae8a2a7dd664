package cov

import (
	"sync/atomic"

	"github.com/gpnb/gpnb/gplib/internal/bessel"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var maternKind = Kind{
	Name:       "matern",
	Doc:        "Matérn of any smoothness: matern12 at 0.5, matern32 at 1.5, and se in the limit.",
	Formula:    "sf² 2 (a/2)^s Kₛ(a)/Γ(s), with s = smooth and a = √(2s) r",
	Params:     []Spec{lengthSpec, amplitudeSpec, orderSpec},
	Stationary: true, Singular: true,
	Mixture: &ScaleMixture{Power: -0.5},
	misread: map[string]string{"nu": "calls its smoothness smooth, and nu is always a frequency"},
	latex:   `\frac{2^{1-s_{#}}}{\Gamma(s_{#})}\left(\sqrt{2s_{#}}\,r_{#}\right)^{s_{#}}K_{s_{#}}\left(\sqrt{2s_{#}}\,r_{#}\right)`,
	build: func(l *layout, t *Term) formula {
		return &anyMatern{
			radial: newRadial(l, t), order: t.params[orderSpec.Name].first, table: l.table(), k: l.buffer(), g: l.buffer(),
		}
	},
}

var orderSpec = Spec{Name: "smooth", Role: param.Order, Doc: "the function has all derivatives of a lower order than this"}

// RoughAt reports whether the term's functions have no derivative at theta.
func (t *Term) RoughAt(theta []float64) bool {
	order := t.Kind.Param(param.Order)
	return t.Kind.Rough || order != "" && theta[t.params[order].first] <= 1
}

// anyMatern reads its values from a table, which is made once for each smoothness.
type anyMatern struct {
	radial
	order  int
	table  int // its place among a strip's tables
	k, g   buffer
	latest atomic.Pointer[bessel.Matern] // spares other threads and evaluators the making of it
}

func (t *anyMatern) tableFor(s *strip) *bessel.Matern {
	for len(s.tables) <= t.table {
		s.tables = append(s.tables, nil)
	}
	order := s.theta[t.order]
	if own := s.tables[t.table]; own != nil && own.Order() == order {
		return own
	}
	table := t.latest.Load()
	if table == nil || table.Order() != order {
		table = bessel.NewMatern(order)
		t.latest.Store(table)
	}
	s.tables[t.table] = table
	return table
}

func (t *anyMatern) value(s *strip) []float64 {
	k := s.buffer(t.k)
	t.tableFor(s).Values(k, t.squaredDistance(s))
	return k
}

func (t *anyMatern) contract(s *strip, c float64, w []float64) {
	g := s.buffer(t.g)
	table, r2 := t.tableFor(s), s.buffer(t.r2)
	table.OrderSlopes(g, r2)
	s.grad[t.order] += c * simd.Dot(g, w)
	table.Slopes(g, r2)
	simd.Mul(g, g, w)
	t.contractLengths(s, -2*c, g)
}
