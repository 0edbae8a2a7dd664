package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A shock is an outlier or a shift, at a row of those that are kept.
type shock struct {
	row   int
	shift bool
	score float64 // its z as a share of the threshold
}

// findShocks adds the plainest outliers and shifts under a candidate to the structure, and reports
// whether there were any. A shock has echoes, in its neighbours and a season away, so one round takes only
// those that are nearly as plain as the plainest, and one shift. Many shocks are the way of a series, and a forecast
// must allow for more of them, so only a few are ever set aside.
func (f *fitter) findShocks(ctx context.Context, c *candidate) (found bool, err error) {
	const (
		fewestRows, nearRows = 12, 3
		echo                 = 0.7
		outlierShare         = 0.02
		mostShifts           = 3
	)
	n := f.Rows.Len()
	if n < fewestRows || sparse(f.Rows.Y) || mostlyStill(f.Rows.Y) {
		return false, nil
	}
	shocks, err := c.shocks(ctx)
	if err != nil {
		return false, err
	}
	kept := f.kept(n)
	var taken []shock
	f.oddEnd = false
	for _, s := range shocks {
		row := kept[s.row]
		near := func(other shock) bool {
			return max(other.row-s.row, s.row-other.row) <= nearRows || other.shift && s.shift
		}
		switch {
		case s.score < echo*shocks[0].score || slices.ContainsFunc(taken, near):
			continue
		case row == n-1: // it could be of either sort, and is hedged at the end; but its echoes are no shocks
			f.oddEnd = true
		case !s.shift && len(f.Outliers) <= int(outlierShare*float64(n)):
			f.Outliers = append(f.Outliers, row)
			found = true
		case s.shift && len(f.Shifts) < mostShifts && !slices.Contains(f.Shifts, row):
			f.Shifts = append(f.Shifts, row)
			found = true
		}
		taken = append(taken, s)
	}
	slices.Sort(f.Outliers)
	slices.Sort(f.Shifts)
	return found, nil
}

// hedgeOddEnd adds a candidate that leaves out an odd last row. Until the next row comes, an outlier and a
// lasting change fit that row equally well, so the evidence cannot weigh them, and they keep their prior odds.
func (f *fitter) hedgeOddEnd(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	const outlierChance = 0.5
	if !f.oddEnd || f.counts() {
		return candidates, nil
	}
	without := *f
	without.skipsLast = true
	c, err := without.climb(ctx, candidates[0].Transform, candidates[0])
	if err != nil {
		return nil, err
	}
	if err := without.average(ctx, c, f.effort.evaluations, f.effort.draws); err != nil {
		return nil, err
	}
	c.Weight = outlierChance
	for _, other := range candidates {
		other.Weight *= 1 - outlierChance
	}
	return append(candidates, c), nil
}

// shocks returns the shocks that pass their thresholds, the plainest first.
func (c *candidate) shocks(ctx context.Context) ([]shock, error) {
	const outlierZ, shiftZ = 4, 4.5
	outliers, shifts, err := c.form.Shocks(ctx, c.form.NewSeries(c.rows, c.form.Origin), c.Mode)
	if err != nil {
		return nil, err
	}
	n, times := c.rows.Len(), c.rows.T
	// Among many rows, chance alone gives a larger z.
	allowance := max(0, math.Sqrt(2*math.Log(float64(n)))-3)
	var all []shock
	for i := range n {
		outlier, shift := math.Abs(outliers[i]), math.Abs(shifts[i])
		if i > 1 && i < n-1 && times[i] > times[i-1] && shift > outlier {
			all = append(all, shock{row: i, shift: true, score: shift / (shiftZ + allowance)})
		} else {
			all = append(all, shock{row: i, score: outlier / (outlierZ + allowance)})
		}
	}
	all = list.Filter(all, func(s shock) bool { return s.score > 1 })
	slices.SortStableFunc(all, func(a, b shock) int { return cmp.Compare(b.score, a.score) })
	return all, nil
}

// mostlyStill reports whether y seldom changes, as a price or an interest rate does. Shocks are then
// all that ever happens, and a band without them would have no width.
func mostlyStill(y []float64) bool {
	still := list.Filter(changes(y), func(change float64) bool { return change == 0 })
	return 2*len(still) > len(y)
}
