package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Span is a growing list of orthogonal vectors, each with a root mean square of 1.
// The zero value is empty, and a copy may grow apart from the original.
type Span struct{ Vectors [][]float64 }

// dependent is the share of a vector below which what is left of it is taken for rounding.
const dependent = 1e-10

// RMS returns the root mean square of v.
func RMS(v []float64) float64 { return floats.Norm(v, 2) / math.Sqrt(float64(len(v))) }

// Remove subtracts from v its part in the span, and returns the coefficients of that part.
// It is modified Gram–Schmidt, twice over so that what is left is orthogonal to rounding.
func (s Span) Remove(v []float64) []float64 {
	coefficients := make([]float64, len(s.Vectors))
	for range 2 {
		for k, q := range s.Vectors {
			c := floats.Dot(q, v) / float64(len(v))
			floats.AddScaled(v, -c, q)
			coefficients[k] += c
		}
	}
	return coefficients
}

// Add extends the span by v, unless v lies in it. It returns v's coefficients on the vectors.
func (s *Span) Add(v []float64) (coefficients []float64, added bool) {
	rest := slices.Clone(v)
	coefficients = s.Remove(rest)
	size := RMS(rest)
	if !(size > dependent*RMS(v)) {
		return coefficients, false
	}
	floats.Scale(1/size, rest)
	s.Vectors = append(slices.Clip(s.Vectors), rest)
	return append(coefficients, size), true
}

// Holds reports whether v lies in the span.
func (s Span) Holds(v []float64) bool {
	_, added := s.Add(v)
	return !added
}
