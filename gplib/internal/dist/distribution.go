package dist

// A Distribution is that of one number.
type Distribution interface {
	Moments() (mean, sd float64)
	// Quantile returns the least value whose cdf reaches Φ(z).
	Quantile(z float64) float64
	// Above returns the probability of more than v.
	Above(v float64) float64
	// LogDensity is a log probability if the values are discrete.
	LogDensity(v float64) float64
}
