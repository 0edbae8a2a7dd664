package cov

import (
	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// noiseByLevelKind is what noise means with a column in brackets.
var noiseByLevelKind = Kind{
	Name: "noise",
	Params: []Spec{
		{Name: "sn", Role: param.Amplitude, Doc: "standard deviation of the noise at each level", PerLevel: true},
		{Name: "levels", Role: param.Setting, Doc: "the order of the levels in sn; sorted unless given"},
	},
	White: true, Opaque: true,
	reads:     levelColumn,
	levelless: true,
	latex:     `\sigma_{#}^2(@)\,\delta`,
	setUp:     (*binder).findLevels,
	build: func(l *layout, t *Term) formula {
		return &noiseByLevel{
			column: t.Columns[0], sn: t.params["sn"].first, index: t.levelIndex(), place: l.features(1), k: l.buffer(),
		}
	},
}

type noiseByLevel struct {
	column, sn int
	index      map[float64]int
	place      feature // of a point's sn in theta
	k          buffer
}

func (t *noiseByLevel) placeOf(x Points, i int) int { return t.sn + t.index[x[t.column][i]] }

func (t *noiseByLevel) prepare(_ []float64, x inputs, f features) {
	for i := range f[t.place] {
		f[t.place][i] = float64(t.placeOf(x.Points, i))
	}
}

func (t *noiseByLevel) value(s *strip) []float64 {
	k := s.buffer(t.k)
	clear(k)
	if s.same && s.lo <= s.i && s.i < s.hi {
		sn := s.theta[int(s.row(t.place))]
		k[s.i-s.lo] = sn * sn
	}
	return k
}

func (t *noiseByLevel) contract(s *strip, c float64, w []float64) {
	s.grad[int(s.row(t.place))] += 2 * c * simd.Dot(w, s.buffer(t.k))
}

func (t *noiseByLevel) modes(theta []float64) []Mode {
	m := flat(1, factor{
		value: func(x Points, i int) float64 { return theta[t.placeOf(x, i)] },
		contract: func(x Points, i int, w float64, grad []float64) {
			place := t.placeOf(x, i)
			grad[place] += w * theta[place]
		},
	})
	m.White = true
	return []Mode{m}
}

// WithPlainNoise returns a string without the brackets of any noise. One that has none, or is faulty, stays as it is.
func WithPlainNoise(source string) string {
	tree, err := dsl.Parse(source)
	if err != nil {
		return source
	}
	changed := false
	dsl.WalkTerms(tree, func(t *dsl.Term) {
		if k := Find(t.Name); k != nil && k.as(t) != k {
			t.Columns = nil
			changed = true
		}
	})
	if !changed {
		return source
	}
	return tree.String()
}
