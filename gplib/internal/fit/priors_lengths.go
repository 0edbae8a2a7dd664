package fit

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A lengthList is the joint prior of a term's lengths, one for each of d columns.
// About m of the columns matter, where m is one of 1, 2, 4, ..., d. Given m, each
// matters with chance m/d. Its length is then log-normal about a median that grows
// as √m, which keeps the function as rough whatever m is; an idle column's is far longer.
// As m is summed out, the rows decide whether few columns matter or all do.
type lengthList struct {
	coordinates []int
	typical     []float64 // the logarithm of each length, were all to matter
	cases       []lengthCase
}

// A lengthCase is one value of m.
type lengthCase struct {
	logChance float64
	share     float64 // m/d
	centre    float64 // of the log length of a column that matters, less the typical one
}

const (
	denseChance = 0.3 // that m is d; the other values of m share the rest

	activeScale, activeSD = 2, 0.9 // the median over the typical length when m is d, and the sd of the log
	idleCentre, idleSD    = 4, 1.2 // the mean and sd of the log of an idle length over the typical one
)

// lengthLists finds the lists of lengths about which the string says nothing.
func (s *Space) lengthLists(optimum []float64) (lists []lengthList) {
	byKey := map[string]int{}
	for k, c := range s.Coordinates {
		p := s.params[c.Param]
		if p.Role != param.Length || p.Element < 0 || p.Prior != nil || p.HasValue() || p.Bounded() {
			continue
		}
		if _, seen := byKey[p.Key]; !seen {
			byKey[p.Key] = len(lists)
			lists = append(lists, lengthList{})
		}
		list := &lists[byKey[p.Key]]
		list.coordinates = append(list.coordinates, k)
		list.typical = append(list.typical, math.Log(s.data.typicalNear(c.Param, c.Typical, optimum[c.Param])))
	}
	lists = slices.DeleteFunc(lists, func(l lengthList) bool { return len(l.coordinates) == 1 })
	for i := range lists {
		lists[i].cases = lengthCases(len(lists[i].coordinates))
	}
	return lists
}

func lengthCases(d int) []lengthCase {
	cases := []lengthCase{{math.Log(denseChance), 1, math.Log(activeScale)}}
	sparse := math.Ceil(math.Log2(float64(d)))
	for m := 1; m < d; m *= 2 {
		share := float64(m) / float64(d)
		cases = append(cases, lengthCase{math.Log((1 - denseChance) / sparse), share, math.Log(activeScale * math.Sqrt(share))})
	}
	return cases
}

// listed reports whether coordinate k has its prior from a list.
func (s *Space) listed(k int) bool {
	return slices.ContainsFunc(s.lists, func(l lengthList) bool { return slices.Contains(l.coordinates, k) })
}

// logDensity returns that of the list's coordinates in x, and writes their slopes.
func (l lengthList) logDensity(x, slope []float64) float64 {
	for _, k := range l.coordinates {
		slope[k] = 0
	}
	total := math.Inf(-1)
	own := make([]float64, len(l.coordinates))
	for _, c := range l.cases {
		value := c.logChance
		logActive, logIdle := math.Log(c.share/activeSD), math.Log((1-c.share)/idleSD)
		for j, k := range l.coordinates {
			a := (x[k] - l.typical[j] - c.centre) / activeSD
			b := (x[k] - l.typical[j] - idleCentre) / idleSD
			sum, active := logAdd(logActive-a*a/2, logIdle-b*b/2)
			value += sum
			own[j] = -active*a/activeSD - (1-active)*b/idleSD
		}
		var share float64
		total, share = logAdd(value, total)
		for j, k := range l.coordinates {
			slope[k] += share * (own[j] - slope[k])
		}
	}
	return total - float64(len(l.coordinates))*math.Log(2*math.Pi)/2
}

// logAdd returns log(eᵃ + eᵇ), and the share of eᵃ in the sum.
func logAdd(a, b float64) (sum, share float64) {
	ratio := math.Exp(-math.Abs(a - b))
	if a > b {
		return a + math.Log(1+ratio), 1 / (1 + ratio)
	}
	return b + math.Log(1+ratio), ratio / (1 + ratio)
}
