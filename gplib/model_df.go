package gplib

import "github.com/gpnb/gpnb/gplib/internal/likelihood"

// DF returns the degrees of freedom of a Student's t likelihood, fitted or fixed; 0 under any other.
func (m *Model) DF() (df float64) {
	if p, ok := m.posterior.(vectorPosterior); ok {
		if t, ok := p.Shape().(likelihood.Student); ok {
			df, _ = t.DF()
		}
	}
	return df
}
