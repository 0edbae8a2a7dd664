package gplib

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// farFromData warns of the first point at which the data explain almost none of the prior variance.
func (m *Model) farFromData(x cov.Points, e *estimate) []string {
	far := slices.DeleteFunc(sequence(x.Len()), func(i int) bool { return !(e.unexplained[i] > 0.9) })
	if len(far) == 0 {
		return nil
	}
	lengths := m.lengthsFromData(x, far[0])
	if lengths < 1.5 || math.IsInf(lengths, 1) {
		return nil
	}
	others, advice := "", `; to carry a trend on, try "+linear" or gp.Mean("linear")`
	if m.traits().classes != nil {
		advice = ": the model has seen nothing like it, and its likeliest class means little"
	}
	if len(far) > 1 {
		others = fmt.Sprintf(" (and at %s)", count(len(far)-1, "other point"))
	}
	return []string{fmt.Sprintf("%s is about %.3g length scales from any data, so the prediction there%s is only the prior%s",
		pointText(m.cov.Columns, x, far[0]), math.RoundToEven(lengths), others, advice)}
}

// wildMeans warns of the first expected count that lies far beyond its own interval.
// It is exp(mean + variance/2) of the log rate, which a wide posterior makes absurd.
func (p *Prediction) wildMeans() []string {
	wild := slices.DeleteFunc(sequence(len(p.Mean)), func(i int) bool { return !p.wild(i) })
	if len(wild) == 0 {
		return nil
	}
	i, others := wild[0], ""
	if len(wild) > 1 {
		others = fmt.Sprintf(" (and at %s)", count(len(wild)-1, "other point"))
	}
	place := pointText(p.model.cov.Columns, p.x, i) + others
	if p.Mean[i] >= likelihood.MaxRate {
		return []string{fmt.Sprintf("the expected count at %s overflows, and is shown as %.2g; trust only the latent mean and sd there", place, p.Mean[i])}
	}
	return []string{fmt.Sprintf("the expected count at %s is %.3g, though the median rate is %.3g: the log rate is so uncertain (sd %.3g) that rare huge rates dominate the mean; trust the interval instead",
		place, p.Mean[i], math.Exp(p.LatentMean[i]), p.LatentSD[i])}
}

// wild reports whether an expected count is clamped, or is over twice both its upper
// bound and a high rate. The last keeps a narrow interval from raising the alarm.
func (p *Prediction) wild(i int) bool {
	if p.Class != nil || !p.model.traits().discrete {
		return false
	}
	return p.Mean[i] >= likelihood.MaxRate || p.Mean[i] > 2*max(1, p.Upper[i], math.Exp(p.LatentMean[i]+2*p.LatentSD[i]))
}

// lengthsFromData returns the distance from a point to the nearest row, under
// the term that makes it shortest; +Inf if no term has a length.
func (m *Model) lengthsFromData(x cov.Points, row int) float64 {
	nearest := math.Inf(1)
	for _, s := range m.squaredLengths(x, row) {
		nearest = min(nearest, slices.Min(s))
	}
	return math.Sqrt(nearest)
}

// squaredLengths returns, under each term that has a length, the squared distance from a point to each row.
func (m *Model) squaredLengths(x cov.Points, row int) map[*cov.Term][]float64 {
	squares := map[*cov.Term][]float64{}
	for i, p := range m.cov.Params {
		if p.Role != cov.Length {
			continue
		}
		if squares[p.Term] == nil {
			squares[p.Term] = make([]float64, m.Len())
		}
		for _, j := range p.Columns() {
			for k, v := range m.data.x[j] {
				d := (v - x[j][row]) / m.theta[i]
				squares[p.Term][k] += d * d
			}
		}
	}
	return squares
}
