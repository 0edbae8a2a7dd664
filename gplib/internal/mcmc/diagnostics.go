package mcmc

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// These follow Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
// "Rank-normalization, folding, and localization".

// RHat returns the rank-normalised split R̂ of one quantity's draws: the greater of
// those for its location and its spread. Above about 1.01 the chains disagree. It
// is NaN if the draws are all equal or not all finite, or if the chains differ in
// length or are shorter than four draws.
func RHat(chains [][]float64) float64 {
	halves := split(chains)
	if halves == nil {
		return math.NaN()
	}
	bulk, tail := plainRHat(normalScores(halves)), plainRHat(normalScores(folded(halves)))
	if tail > bulk {
		return tail
	}
	return bulk
}

// ESS returns the bulk effective sample size of one quantity's draws: how many
// independent ones would locate it as well. It is NaN where [RHat] is.
func ESS(chains [][]float64) float64 {
	halves := split(chains)
	if halves == nil {
		return math.NaN()
	}
	z := normalScores(halves)
	m, n := len(z), len(z[0])
	within, pooled := variances(z)
	for _, chain := range z {
		floats.AddConst(-stat.Mean(chain, nil), chain)
	}
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		covariance := 0.0
		for _, chain := range z {
			covariance += floats.Dot(chain[:n-lag], chain[lag:]) / float64(m*n)
		}
		return 1 - (within-covariance)/pooled
	}

	// Geyer's initial monotone sequence: sum pairs of correlations while they are
	// positive, letting none exceed the one before.
	tau, previous := -1.0, math.Inf(1)
	for lag := 0; lag+1 < n; lag += 2 {
		even := correlation(lag)
		pair := even + correlation(lag+1)
		if pair <= 0 {
			tau += max(even, 0) // steadies the estimate for antithetic chains
			break
		}
		previous = min(previous, pair)
		tau += 2 * previous
	}
	draws := float64(m * n)
	return draws / max(tau, 1/math.Log10(draws))
}

// split cuts each chain in two, so that a drifting chain disagrees with itself.
// It returns nil if the draws cannot be judged.
func split(chains [][]float64) (halves [][]float64) {
	varies := false
	for _, chain := range chains {
		n := len(chain)
		if n < 4 || n != len(chains[0]) || !allFinite(chain) {
			return nil
		}
		halves = append(halves, chain[:n/2], chain[n-n/2:])
	}
	for _, half := range halves {
		varies = varies || slices.ContainsFunc(half, func(v float64) bool { return v != halves[0][0] })
	}
	if !varies {
		return nil
	}
	return halves
}

// normalScores replaces each draw by Φ⁻¹((rank − 3/8) / (S + 1/4)) among all S
// draws, where ties share their mean rank.
func normalScores(chains [][]float64) [][]float64 {
	all := slices.Concat(chains...)
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(all[i], all[j]) })
	scores := make([]float64, len(all))
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && all[order[to]] == all[order[from]] {
			to++
		}
		rank := float64(from+1+to) / 2
		score := math.Sqrt2 * math.Erfinv(2*(rank-0.375)/(float64(len(all))+0.25)-1)
		for _, i := range order[from:to] {
			scores[i] = score
		}
	}
	return slices.Collect(slices.Chunk(scores, len(chains[0])))
}

// folded returns each draw's distance from the median of all.
func folded(chains [][]float64) [][]float64 {
	all := slices.Concat(chains...)
	sorted := slices.Sorted(slices.Values(all))
	median := sorted[(len(all)-1)/2]/2 + sorted[len(all)/2]/2
	for i, v := range all {
		all[i] = math.Abs(v - median)
	}
	return slices.Collect(slices.Chunk(all, len(chains[0])))
}

// variances returns the mean variance within chains, W, and the estimate of the
// density's variance, (n−1)/n·W + Var(chain means).
func variances(chains [][]float64) (within, pooled float64) {
	means := make([]float64, len(chains))
	for i, chain := range chains {
		var variance float64
		means[i], variance = stat.MeanVariance(chain, nil)
		within += variance / float64(len(chains))
	}
	n := float64(len(chains[0]))
	return within, (n-1)/n*within + stat.Variance(means, nil)
}

func plainRHat(chains [][]float64) float64 {
	within, pooled := variances(chains)
	return math.Sqrt(pooled / within)
}
