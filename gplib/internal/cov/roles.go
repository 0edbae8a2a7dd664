package cov

import "github.com/gpnb/gpnb/gplib/internal/param"

// The roles that gplib names through this package.
const (
	Amplitude = param.Amplitude
	Length    = param.Length
	Frequency = param.Frequency
	Period    = param.Period
	Offset    = param.Offset
	Width     = param.Width
	Variance  = param.Variance
	Centre    = param.Centre
	Origin    = param.Origin
	Change    = param.Change
	Weight    = param.Weight
	Real      = param.Real
)
