package cov

import (
	"fmt"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

var groupKind = Kind{
	Name:    "group",
	Doc:     "Covariance between the levels of a column; se[t]*group[site] is a multi-output process.",
	Formula: "WWᵀ + diag(kappa), at the levels of x and x′",
	Params: []Spec{
		{Name: "rank", Role: param.Setting, Doc: "columns of W, 1 unless given"},
		{Name: "w", Role: param.Weight, Doc: "W, row by row: how each level follows the shared functions"},
		{Name: "kappa", Role: param.Variance, Doc: "the variance that each level has alone", PerLevel: true},
		{Name: "levels", Role: param.Setting, Doc: "the order of the levels in w and kappa; sorted unless given"},
	},
	Opaque: true,
	Search: SearchTraits{Family: GroupFamily},
	reads:  levelColumn,
	latex:  `\left(W_{#}W_{#}^{T}+\mathrm{diag}\,\kappa_{#}\right)_{@,\,@'}`,
	setUp:  setUpGroup,
	build: func(l *layout, t *Term) formula {
		return &group{
			column: t.Columns[0], rank: t.whole, w: t.params["w"].first, kappa: t.params["kappa"].first,
			index: t.levelIndex(), level: l.features(1), weights: l.features(t.whole), k: l.buffer(),
		}
	},
}

func setUpGroup(b *binder, t *Term, args arguments) {
	b.findLevels(t, args)
	t.whole = b.setting(args, "rank", 1, len(t.levels))
}

// LargeGroups points to iid wherever a term fits several numbers for each of many levels.
func (c *Covariance) LargeGroups() (warnings []string) {
	const manyLevels = 10
	for _, t := range c.Terms {
		fitted := len(list.Filter(c.Params, func(p Param) bool { return p.Term == t && !p.Fixed }))
		if len(t.levels) >= manyLevels && fitted > len(t.levels) {
			warnings = append(warnings, fmt.Sprintf(
				"%s (term %d) fits %d parameters to its %d levels, which can stand in for the mean and flatter the evidence; "+
					"if the levels are a sample, such as subjects or sites, write iid[%s], which has one",
				t, t.Index, fitted, len(t.levels), dsl.Column{Name: c.Columns[t.Columns[0]].Name}))
		}
	}
	return warnings
}

type group struct {
	column, rank, w, kappa int
	index                  map[float64]int
	level, weights         feature // a point's level, and that row of W
	k                      buffer
}

func (t *group) prepare(theta []float64, x inputs, f features) {
	for i, v := range x.Points[t.column] {
		level := t.index[v]
		f[t.level][i] = float64(level)
		for r := range t.rank {
			f[t.weights+feature(r)][i] = theta[t.w+level*t.rank+r]
		}
	}
}

func (t *group) value(s *strip) []float64 {
	k, level := s.buffer(t.k), s.row(t.level)
	s.dot(k, t.weights, t.rank)
	for j, other := range s.col(t.level) {
		if other == level {
			k[j] += s.theta[t.kappa+int(level)]
		}
	}
	return k
}

func (t *group) contract(s *strip, c float64, w []float64) {
	a := int(s.row(t.level))
	for j, other := range s.col(t.level) {
		b, weight := int(other), c*w[j]
		for r := range t.rank {
			wa, wb := t.w+a*t.rank+r, t.w+b*t.rank+r
			s.grad[wa] += weight * s.theta[wb]
			s.grad[wb] += weight * s.theta[wa]
		}
		if a == b {
			s.grad[t.kappa+a] += weight * s.theta[t.kappa+a]
		}
	}
}

// modes has one for each column of W, and one for each level.
func (t *group) modes(theta []float64) []Mode {
	all := make([]Mode, t.rank+len(t.index))
	for r := range t.rank {
		place := func(x Points, i int) int { return t.w + t.index[x[t.column][i]]*t.rank + r }
		all[r] = flat(1, factor{
			value:    func(x Points, i int) float64 { return theta[place(x, i)] },
			contract: func(x Points, i int, w float64, grad []float64) { grad[place(x, i)] += w },
		})
	}
	for value, level := range t.index {
		kappa := theta[t.kappa+level]
		all[t.rank+level] = weight(kappa, t.kappa+level, kappa, factor{value: func(x Points, i int) float64 {
			if x[t.column][i] == value {
				return 1
			}
			return 0
		}})
	}
	return all
}
