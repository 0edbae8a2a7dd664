package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Level is the prior mean of a latent function at which the classes have given shares.
// The less that is known of the function, the farther from 0 it must lie.
type Level struct {
	Sure  float64 // if the function is known
	Vague float64 // in sds of the function, as those grow large; of Sure's sign
}

// At returns the mean for a function of variance v, ±√(Sure² + Vague² v), and its slope in v.
// That is exact for the probit, and at both ends for the others.
func (l Level) At(v float64) (mean, slope float64) {
	if l.Sure == 0 {
		return 0, 0
	}
	mean = math.Copysign(math.Sqrt(l.Sure*l.Sure+l.Vague*l.Vague*v), l.Sure)
	return mean, l.Vague * l.Vague / (2 * mean)
}

func probitLevels(shares []float64) []Level {
	z := distuv.UnitNormal.Quantile(shares[1])
	return []Level{{Sure: z, Vague: z}}
}

func logitLevels(shares []float64) []Level {
	return []Level{{Sure: math.Log(shares[1] / shares[0]), Vague: distuv.UnitNormal.Quantile(shares[1])}}
}

// softmaxLevels are relative to the commonest class. With vague functions a class is
// seen where its own is the highest, and Newton's method finds the leads that give the shares.
func softmaxLevels(shares []float64) []Level {
	const steps, damping = 40, 0.7
	commonest := floats.MaxIdx(shares)
	leads := make([]float64, len(shares))
	for range steps {
		wins, slopes := winningChances(leads)
		for c := range leads {
			leads[c] += damping * math.Log(shares[c]/wins[c]) * wins[c] / slopes[c] * (1 - wins[c])
		}
		floats.AddConst(-leads[commonest], leads)
	}
	levels := make([]Level, len(shares))
	for c, share := range shares {
		levels[c] = Level{Sure: math.Log(share / shares[commonest]), Vague: leads[c]}
	}
	return levels
}

// winningChances returns the chance that each of some independent normals, of sd 1 and
// these means, is the highest, ∫ φ(t − m_c) ∏_{d≠c} Φ(t − m_d) dt, and its slope in m_c.
func winningChances(means []float64) (wins, slopes []float64) {
	const step, width = 0.25, 7
	wins, slopes = make([]float64, len(means)), make([]float64, len(means))
	below := make([]float64, len(means))
	top := slices.Max(means)
	for t := top - width; t <= top+width; t += step {
		for c, m := range means {
			below[c] = distuv.UnitNormal.CDF(t - m)
		}
		all := floats.Prod(below)
		for c, m := range means {
			mass := step * distuv.UnitNormal.Prob(t-m) * all / below[c]
			wins[c] += mass
			slopes[c] += (t - m) * mass
		}
	}
	return wins, slopes
}
