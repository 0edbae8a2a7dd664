package cov

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// MaxLevels is the most levels that a group may have.
const MaxLevels = 500

var groupKind = Kind{
	Name:    "group",
	Doc:     "Covariance between the levels of a column; se[t]*group[site] is a multi-output process.",
	Formula: "WWᵀ + diag(kappa), at the levels of x and x′",
	Params: []Spec{
		{Name: "rank", Role: param.Setting, Doc: "columns of W, 1 unless given"},
		{Name: "w", Role: param.Weight, Doc: "W, row by row: how each level follows the shared functions"},
		{Name: "kappa", Role: param.Variance, Doc: "the variance that each level has alone"},
		{Name: "levels", Role: param.Setting, Doc: "the order of the levels in w and kappa; sorted unless given"},
	},
	Opaque: true,
	Search: SearchTraits{Family: GroupFamily},
	reads:  levelColumn,
	latex:  `\left(W_{#}W_{#}^{T}+\mathrm{diag}\,\kappa_{#}\right)_{@,\,@'}`,
	setUp:  setUpGroup,
	build: func(l *layout, t *Term) formula {
		g := &group{
			column: t.Columns[0], rank: t.whole, w: t.params["w"].first, kappa: t.params["kappa"].first,
			index: map[float64]int{}, level: l.features(1), weights: l.features(t.whole), k: l.buffer(),
		}
		for i, level := range t.levels {
			g.index[level.value] = i
		}
		return g
	},
}

func setUpGroup(b *binder, t *Term, args arguments) {
	column := &b.c.Columns[t.Columns[0]]
	present := slices.Compact(slices.Sorted(slices.Values(b.x[t.Columns[0]])))
	if len(present) > MaxLevels {
		b.fail(t.syntax.Offset, "column %q has %d different values; a group may have %d levels",
			column.Name, len(present), MaxLevels)
	}
	values := present
	if a, given := args["levels"]; given {
		values = b.listedLevels(column, a)
		for _, v := range present {
			if !slices.Contains(values, v) {
				b.fail(a.Offset, "column %q holds %q, which levels does not list", column.Name, column.level(v).label)
			}
		}
	}
	for _, v := range values {
		t.levels = append(t.levels, column.level(v))
	}
	t.whole = b.setting(args, "rank", 1, len(values))
}

// listedLevels reads levels=[...], and adds to a text column those that its data lacks.
func (b *binder) listedLevels(column *Column, a dsl.Arg) []float64 {
	if a.Fixed == nil || !a.Fixed.List || len(a.Fixed.Items) > MaxLevels {
		b.fail(a.Offset, `levels is a list of up to %d of the column's values, as in levels=["north","south"]`, MaxLevels)
	}
	var values []float64
	for _, l := range a.Fixed.Items {
		v := l.Float()
		if (l.Kind == dsl.Text) != (column.Levels != nil) {
			b.fail(l.Offset, "write the levels as column %q holds them: texts in quotes, numbers without", column.Name)
		}
		if l.Kind == dsl.Text {
			if !slices.Contains(column.Levels, l.Text) {
				column.Levels = append(slices.Clip(column.Levels), l.Text)
			}
			v = float64(slices.Index(column.Levels, l.Text))
		}
		if slices.Contains(values, v) {
			b.fail(l.Offset, "this level is listed twice")
		}
		values = append(values, v)
	}
	return values
}

// CheckLevels reports a point whose level a group term does not know.
func (c *Covariance) CheckLevels(x Points) error {
	for _, t := range c.Terms {
		if !t.Kind.ReadsLevels() {
			continue
		}
		for i, v := range x[t.Columns[0]] {
			if !slices.ContainsFunc(t.levels, func(l level) bool { return l.value == v }) {
				column := c.Columns[t.Columns[0]]
				return fmt.Errorf("x, row %d, column %q: the model has no level %s", i+1, column.Name, column.level(v).label)
			}
		}
	}
	return nil
}

// Grouped reports whether a group term reads column j.
func (c *Covariance) Grouped(j int) bool {
	return slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.ReadsLevels() && t.Columns[0] == j })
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
