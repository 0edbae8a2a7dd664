package experts

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A region is the problem on the rows of one expert.
type region Problem

// A candidate is a split with the parameters of its two sides, the lower first.
type candidate struct {
	Split
	thetas [2][]float64
	value  float64 // the log evidence less a charge for the axis; −Inf if the split is impossible
}

const (
	finalists = 3
	// hopelessGap is how many nats a start may lie behind the best and still be followed.
	hopelessGap = 15
)

// bestSplit starts from a few cuts along each axis, and improves the best of them.
func (r region) bestSplit(ctx context.Context, w *linalg.Worker, axes []Axis, theta []float64) (*candidate, error) {
	places := []float64{0.15, 0.5, 0.85}
	if len(axes) == 1 {
		places = []float64{0.05, 0.275, 0.5, 0.725, 0.95}
	}
	var starts []*candidate
	for _, a := range axes {
		s, cuts := r.cuts(a, r.order(a))
		for _, place := range places[:min(len(places), len(cuts))] {
			k := cuts[int(place*float64(len(cuts)))]
			starts = append(starts, &candidate{Split: Split{Axis: a, Cut: s[k]}, thetas: [2][]float64{theta, theta}})
		}
	}
	failures := make([]error, len(starts))
	err := w.Each(ctx, len(starts), func(_, i int) { failures[i] = r.step(ctx, linalg.NewWorker(1), starts[i], polish) })
	if err := cmp.Or(append(failures, err)...); err != nil {
		return nil, err
	}
	slices.SortStableFunc(starts, func(a, b *candidate) int { return cmp.Compare(b.value, a.value) })
	var followed []Split
	var best *candidate
	for _, c := range starts {
		if len(followed) == finalists || !(c.value > starts[0].value-hopelessGap) {
			break
		}
		if slices.ContainsFunc(followed, c.resembles) {
			continue
		}
		followed = append(followed, c.Split)
		if err := r.improve(ctx, w, c); err != nil {
			return nil, err
		}
		if best == nil || c.value > best.value {
			best = c
		}
	}
	return best, nil
}

func (s Split) resembles(other Split) bool {
	return slices.Equal(s.Columns, other.Columns) && s.Squared == other.Squared && math.Abs(s.Cut-other.Cut) < 2*min(s.Width, other.Width)
}

// improve fits the sides afresh, and then moves the boundary and the parameters in turns.
func (r region) improve(ctx context.Context, w *linalg.Worker, c *candidate) error {
	const rounds, settled = 5, 0.1
	for round := range rounds {
		next, climb := *c, polish
		if round == 0 {
			climb = refit
		} else if len(c.Columns) > 1 {
			if err := r.turn(ctx, w, &next); err != nil {
				return err
			}
		}
		if err := r.step(ctx, w, &next, climb); err != nil {
			return err
		}
		gain := next.value - c.value
		if gain > 0 {
			*c = next
		}
		if round > 0 && !(gain > settled) {
			break
		}
	}
	return nil
}

// A climber returns better parameters than theta, or nil if it finds none at all.
type climber func(ctx context.Context, p fit.Problem, theta []float64) ([]float64, error)

func polish(ctx context.Context, p fit.Problem, theta []float64) ([]float64, error) {
	p.Screen = nil // the value must be the true one, to compare cuts
	end, _, err := fit.Polish(ctx, p, theta)
	return end.Theta, err
}

func refit(ctx context.Context, p fit.Problem, _ []float64) ([]float64, error) {
	end, err := fit.Maximise(ctx, p)
	if err != nil {
		return nil, unlessSingular(err)
	}
	return end.Theta, nil
}

// step climbs the parameters of each side, and then places the cut for them.
func (r region) step(ctx context.Context, w *linalg.Worker, c *candidate, climb climber) (err error) {
	c.value = math.Inf(-1)
	for side, rows := range (Gate{c.Split}).Rows(r.X) {
		if len(rows) < 2 {
			return nil
		}
		c.thetas[side], err = climb(ctx, r.Fit(r.centred(r.Pick(rows))), c.thetas[side])
		if c.thetas[side] == nil || err != nil {
			return err
		}
	}
	return r.locate(ctx, w, c)
}

// level returns the constant mean of an expert with these values of y.
func (r region) level(y []float64) float64 {
	if !r.Centred || len(y) == 0 {
		return 0
	}
	return stat.Mean(y, nil)
}

func (r region) centred(p exact.Problem) exact.Problem {
	p.Y = slices.Clone(p.Y)
	floats.AddConst(-r.level(p.Y), p.Y)
	return p
}

func sortAlong(a Axis, x cov.Points, rows []int) []int {
	return slices.SortedStableFunc(slices.Values(rows), func(i, j int) int { return cmp.Compare(a.at(x, i), a.at(x, j)) })
}

func (r region) order(a Axis) []int { return sortAlong(a, r.X, Gate{}.Rows(r.X)[0]) }

// cuts returns where the ordered rows lie along an axis, and how many of them may be below a cut.
func (r region) cuts(a Axis, order []int) (s []float64, cuts []int) {
	for _, i := range order {
		s = append(s, a.at(r.X, i))
	}
	backwards := slices.Clone(order)
	slices.Reverse(backwards)
	for k, last := r.shortestSide(order), len(s)-r.shortestSide(backwards); k <= last; k++ {
		if middle := (s[k-1] + s[k]) / 2; s[k-1] < middle {
			cuts = append(cuts, k)
		}
	}
	return s, cuts
}

// shortestSide returns how many of the first rows an expert needs. It must see y vary,
// or its evidence has no bound, and every level of a group, or it cannot predict them.
func (r region) shortestSide(order []int) int {
	need := max(Problem(r).FewestRows(), 1+slices.IndexFunc(order, func(i int) bool { return r.Y[i] != r.Y[order[0]] }))
	for j, column := range r.X {
		seen := map[float64]bool{}
		for k := 0; k < len(order) && r.Cov.Grouped(j); k++ {
			if level := column[order[k]]; !seen[level] {
				seen[level], need = true, max(need, k+1)
			}
		}
	}
	return need
}

// locate weighs every cut along the axis, with the parameters of the sides held.
// One factorisation of the rows in order gives the evidence of each first k of
// them, and one in reverse order that of the rest.
func (r region) locate(ctx context.Context, w *linalg.Worker, c *candidate) error {
	order, sides := r.order(c.Axis), Gate{c.Split}.Rows(r.X)
	s, cuts := r.cuts(c.Axis, order)
	c.value = math.Inf(-1)
	if cuts == nil {
		return nil
	}
	var sums [2][]float64
	for side, theta := range c.thetas {
		p := r.Pick(order)
		floats.AddConst(-r.level(cov.Pick(r.Y, sides[side])), p.Y)
		posterior, err := exact.Solve(ctx, w, p, theta)
		if err != nil {
			return unlessSingular(err)
		}
		sums[side] = floats.CumSum(make([]float64, len(s)), posterior.Sequential())
		slices.Reverse(order)
	}
	evidences := make([]float64, len(cuts))
	for i, k := range cuts {
		evidences[i] = sums[0][k-1] + sums[1][len(s)-k-1]
	}
	c.value = floats.LogSumExp(evidences) - math.Log(float64(len(cuts))) - float64(c.freedom())*math.Log(float64(len(s)))/2
	c.place(s, cuts, evidences)
	return nil
}

// temper widens the posterior of a cut, as the parameters were fitted to one place in it.
const temper = 2

// place makes the split's sigmoid the distribution function of the cut: it matches
// the median, and the distance between the first decile and the last.
func (c *Split) place(s []float64, cuts []int, evidences []float64) {
	top, mass := slices.Max(evidences), make([]float64, len(cuts))
	for i, e := range evidences {
		mass[i] = math.Exp((e - top) / temper)
	}
	floats.CumSum(mass, mass)
	quantile := func(p float64) int {
		i, _ := slices.BinarySearch(mass, p*mass[len(mass)-1])
		return cuts[i]
	}
	middle := func(k int) float64 { return (s[k-1] + s[k]) / 2 }
	k := quantile(0.5)
	c.Cut, c.Gap = middle(k), s[k]-s[k-1]
	// A sure cut may still be anywhere in its gap. Rows that are tied at an edge make that edge surer.
	below, _ := slices.BinarySearch(s, s[k-1])
	above, _ := slices.BinarySearch(s, math.Nextafter(s[k], math.Inf(1)))
	ties := float64(min(k-below, above-k))
	c.Width = max((middle(quantile(0.9))-middle(quantile(0.1)))/(2*math.Log(9)), c.Gap/(2*math.Log(9*ties*ties)))
}
