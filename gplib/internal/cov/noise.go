package cov

import "github.com/gpnb/gpnb/gplib/internal/param"

var noiseKind = Kind{
	Name: "noise", Aliases: []string{"white"},
	Doc:        "Independent noise on each observation, also where x values repeat; noise[site] has an sn for each level.",
	Formula:    "sn² between an observation and itself, else 0",
	Params:     []Spec{{Name: "sn", Role: param.Amplitude, Doc: "standard deviation of the noise"}},
	Stationary: true, White: true,
	Search:     SearchTraits{Family: NoiseFamily},
	reads:      noColumns,
	withColumn: &noiseByLevelKind,
	levelless:  true,
	latex:      `\delta`,
	build:      func(l *layout, _ *Term) formula { return &noise{l.buffer()} },
}

type noise struct{ k buffer }

func (*noise) prepare([]float64, inputs, features) {}
func (*noise) contract(*strip, float64, []float64) {}

func (t *noise) value(s *strip) []float64 {
	k := s.buffer(t.k)
	clear(k)
	if s.same && s.lo <= s.i && s.i < s.hi {
		k[s.i-s.lo] = 1
	}
	return k
}

func (*noise) modes([]float64) []Mode { return []Mode{{Wave: flat(1).Wave, White: true}} }
