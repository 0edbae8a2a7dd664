package cov

import "github.com/gpnb/gpnb/gplib/internal/param"

var constKind = Kind{
	Name:       "const",
	Doc:        "An unknown constant level.",
	Formula:    "sf²",
	Params:     []Spec{{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the level"}},
	Stationary: true,
	Search:     SearchTraits{Family: ConstantFamily},
	reads:      noColumns,
	build:      func(l *layout, _ *Term) formula { return newConstant(l, 1) },
}

// constant also serves for the 4 of 4*se.
type constant struct {
	level float64
	k     buffer
}

func newConstant(l *layout, level float64) formula { return &constant{level, l.buffer()} }

func (*constant) prepare([]float64, inputs, features) {}
func (*constant) contract(*strip, float64, []float64) {}

func (t *constant) value(s *strip) []float64 {
	k := s.buffer(t.k)
	fill(k, t.level)
	return k
}

func (t *constant) modes([]float64) []Mode { return []Mode{flat(t.level)} }
