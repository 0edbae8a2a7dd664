package cov

import "slices"

var iidKind = Kind{
	Name:       "iid",
	Doc:        "A random effect; linear*iid[id] is a random slope, and se*iid[id] a curve for each level.",
	Formula:    "sf² if x and x′ have the same level, else 0",
	Params:     []Spec{amplitudeSpec},
	Stationary: true, Opaque: true,
	reads:     anyLevels,
	levelless: true,
	misnamed: map[string]string{
		"random": "a random effect is written iid[column]",
		"re":     "a random effect is written iid[column]",
	},
	latex: `\delta_{@,\,@'}`,
	build: func(l *layout, t *Term) formula { return &iid{t.Columns, l.features(len(t.Columns)), l.buffer()} },
}

// IsRandomEffect reports whether the term is 0 between rows of different levels, and takes any level.
func (k *Kind) IsRandomEffect() bool { return k.reads == anyLevels }

// HasRandomEffect reports whether any term is one.
func (c *Covariance) HasRandomEffect() bool {
	return slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.IsRandomEffect() })
}

// LevelColumns returns the columns in all of which two rows must agree for the node to join them, in order.
func (n *Node) LevelColumns() []int {
	if n.Term != nil && n.Term.Kind.IsRandomEffect() {
		return slices.Sorted(slices.Values(n.Term.Columns))
	}
	var columns []int
	for k, child := range n.Children {
		own := child.LevelColumns()
		if k == 0 || n.IsProduct() {
			columns = append(columns, own...)
			continue
		}
		columns = slices.DeleteFunc(columns, func(j int) bool { return !slices.Contains(own, j) })
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

type iid struct {
	columns []int
	level   feature // one for each column
	k       buffer
}

func (t *iid) prepare(_ []float64, x inputs, f features) {
	for j, column := range t.columns {
		copy(f[t.level+feature(j)], x.Points[column])
	}
}

func (t *iid) value(s *strip) []float64 {
	k := s.buffer(t.k)
	fill(k, 1)
	for f := t.level; f < t.level+feature(len(t.columns)); f++ {
		level := s.row(f)
		for j, other := range s.col(f) {
			if other != level {
				k[j] = 0
			}
		}
	}
	return k
}

func (*iid) contract(*strip, float64, []float64) {}

// modes serves a [Split]. No filter can follow it.
func (t *iid) modes([]float64) []Mode {
	m := flat(1)
	m.Within = t.columns
	return []Mode{m}
}
