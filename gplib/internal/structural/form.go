// Package structural fits and forecasts one family of covariances, in under a
// microsecond for each row of a monthly series: the structural models of Harvey (1989),
//
//	linear + brownian + damped + matern12 + Σ season*matern12 + noise,
//
// with shifts of the level and a mean whose coefficients are integrated out. The general
// engines give the same answers, but a forecast needs a thousand evidences for each series.
package structural

// A Form is what a model fixes before it sees theta.
type Form struct {
	Origin  float64 // the time at which the line, the walk and the damped trend are 0
	Seasons []Season
	Basis   int // the number of functions in the mean
}

// A Season is a pattern of so many harmonics, which drifts.
type Season struct {
	Period    float64
	Harmonics int
}

// The places in theta, which is in the units of time and y. The seasons' numbers follow.
const (
	Noise       = iota // sn
	Line               // sf of linear
	Walk               // sf of brownian
	Slope              // sf of damped
	SlopeLength        // l of damped
	Swing              // sf of matern12
	SwingLength        // l of matern12
	firstSeason
)

// The places of a season's numbers, from [SeasonAt].
const (
	SeasonSize   = iota // sf
	SeasonDecay         // decay
	SeasonLength        // l of its matern12
	perSeason
)

// SeasonAt returns where the numbers of season k begin in theta.
func SeasonAt(k int) int { return firstSeason + k*perSeason }

// IsAmplitude reports whether a number of theta scales with y.
func IsAmplitude(i int) bool {
	if i >= firstSeason {
		return (i-firstSeason)%perSeason == SeasonSize
	}
	return i != SlopeLength && i != SwingLength
}

// The places in the state. The seasons' coefficients come next, and the mean's last.
const (
	level = iota // the walk, the damped trend and the shifts
	slope
	line
	swing
	firstWave
)

// StateSize returns how many numbers are carried from row to row.
func (f *Form) StateSize() int {
	size := firstWave + f.Basis
	for _, s := range f.Seasons {
		size += 2 * s.Harmonics
	}
	return size
}
