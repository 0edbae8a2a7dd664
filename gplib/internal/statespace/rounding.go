package statespace

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// The fast filter finds each variance as the prior's less what the rows explain, so
// it needs the two to be within reach of each other. This file decides when they
// are not, and the square-root filter of package kalman takes over.

// A loss says by how much the fast filter magnifies rounding.
type loss struct {
	// ratio is a row's prior variance over the variance that the earlier rows leave.
	// The evidence and leave-one-out lose that factor. A prediction before the rows,
	// or in a gap, loses its square.
	ratio float64
	// drift is the factor that the function's variance loses, as errors add up over
	// the rows that the filter remembers.
	drift float64
}

// The most that the fast filter may lose. Times 10⁻¹⁶, they are about a relative error.
var (
	searchLoss     = loss{ratio: 1e9, drift: 1e13}
	evidenceLoss   = loss{ratio: 1e8, drift: 1e13}
	predictionLoss = loss{ratio: 1e5, drift: 1e11}
	// The modes of a term that is not exact cancel each other, which costs two more digits.
	nearEvidenceLoss = loss{ratio: 1e6, drift: 1e13}
	// A large state makes the square-root filter so dear that fewer digits will do.
	largePredictionLoss = loss{ratio: 1e6, drift: 1e12}
)

// A handover says when the square-root filter takes over: past a loss, if its state is at most size.
type handover struct {
	limit loss
	size  int
}

// solveHandover returns the handover for the evidence that is reported.
func (s *Series) solveHandover(sys *system) handover {
	switch {
	case sys.size > searchRootSize:
		return handover{searchLoss, MaxState}
	case s.Near != nil && !sys.varies:
		return handover{nearEvidenceLoss, MaxState}
	}
	return handover{evidenceLoss, MaxState}
}

// searchRootSize is the largest state for which a search uses the square-root filter.
const searchRootSize = 32

func (l loss) exceeds(limit loss) bool { return !(l.ratio <= limit.ratio && l.drift <= limit.drift) }

func (l loss) worst(o loss) loss { return loss{max(l.ratio, o.ratio), max(l.drift, o.drift)} }

// lossAt estimates the loss at row k of the chunk. If the function is left with a
// variance P beside the noise R, the filter remembers about R/P rows. Over them
// the errors of a decay add up, and the others partly cancel.
func (f *filter) lossAt(k int) loss {
	p, q := f.rowVectors(k)
	var moving, still float64 // shares of the prior variance
	gross := 0.0              // moving, before the modes of a term cancel each other
	opposed := 0.0            // what real modes take away, as the fast one of an overdamped oscillator does
	for _, t := range f.tracks {
		if !t.Turns {
			opposed += max(0, -p[t.first]*q[t.first])
		}
		if t.Rate != 0 {
			moving += p[t.first] * q[t.first]
			gross += math.Sqrt(linalg.Dot(p[t.first:][:t.width], p[t.first:])) * math.Abs(q[t.first])
		} else {
			still += p[t.first] * q[t.first]
		}
	}
	noise := max(0, f.prior[k]-moving-still)
	left := max(f.variances[k]-noise, f.variances[k]/float64(len(f.Y)))
	memory := max(1, noise/left)
	cancelled := 1 + 2*opposed/f.prior[k]
	return loss{
		ratio: cancelled * cancelled * f.prior[k] / f.variances[k],
		drift: (gross*memory + still*math.Sqrt(memory)) / left,
	}
}

// forRoot returns the series as package kalman takes it.
func (s *Series) forRoot(jitter float64) *kalman.Series {
	return &kalman.Series{Cov: s.Cov, Column: s.Column, X: s.X, Y: s.Y, Known: s.Known, Rows: s.rows, Jitter: jitter}
}

// maxJitter is the largest share of the prior variance that may be added to the noise.
const maxJitter = 1e-6

// minJitter is the share of the prior variance that outweighs the rounding errors of
// the fast filter. The modes of a term that is not exact cancel each other, and need more.
func (s *Series) minJitter() float64 {
	if s.Near != nil {
		return 2e-10
	}
	return 1e-12
}

// searchesByRoot reports whether a search may use the square-root filter. A large state
// makes it too dear. A stationary covariance with a term that is not exact has no
// use for it, as the fast filter's jitter is far below that term's own error.
func (s *Series) searchesByRoot(sys *system) bool {
	return sys.size <= searchRootSize && (s.Near == nil || sys.varies)
}

// searchJitter returns the jitter that an [Engine] adds, which keeps the evidence smooth
// where K is nearly singular. The square-root filter needs none, given any noise.
func (s *Series) searchJitter(sys *system) float64 {
	if s.searchesByRoot(sys) && !s.noiseless {
		return 0
	}
	return s.minJitter()
}

// Absorb is as for [exact.Problem], for the jitter that an [Engine] adds.
func (s *Series) Absorb(theta []float64) (share float64) {
	jitter := s.searchJitter(newSystem(s.Cov, theta))
	if jitter == 0 {
		return 0
	}
	return s.AddNoise(theta, jitter*s.MeanVariance(s.Cov, theta))
}
