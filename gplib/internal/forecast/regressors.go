package forecast

import (
	"context"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
)

// MeanText returns the user's mean, or a level with a coefficient for each regressor that varies.
func (s Structure) MeanText(r Request) string {
	if r.Mean != "" {
		return r.Mean
	}
	var summands []string
	for _, j := range r.regressors(true) {
		name := dsl.Column{Name: r.Columns[j].Name}.String()
		summands = append(summands, name)
		if slices.Contains(s.Curved, j) {
			summands = append(summands, name+"^2")
		}
	}
	if summands == nil {
		return "constant"
	}
	formula := strings.Join(summands, " + ")
	if kind, err := mean.Find(formula); err != nil || !kind.IsFormula() { // a column may have the name of a mean
		return "1 + " + formula
	}
	return formula
}

// regressors returns the columns of those that vary, or of those that do not.
func (r Request) regressors(varying bool) []int {
	return list.Where(len(r.Columns), func(j int) bool { return j > 0 && dist.Constant(r.Rows.X[j]) != varying })
}

// curve adds the square of each measured regressor whose effect the evidence finds bent, as that of temperature on demand is.
// The wide prior of a coefficient costs several nats, so only a plain bend gains.
func (f *fitter) curve(ctx context.Context, c *candidate) (*candidate, error) {
	const fewestValues, mostTried = 10, 20
	measured := list.Filter(f.regressors(true), func(j int) bool {
		return f.Mean == "" && f.Columns[j].Levels == nil && len(slices.Compact(dist.Sorted(f.Rows.X[j]))) >= fewestValues
	})
	for _, j := range list.First(measured, mostTried) {
		trial := *f
		trial.Curved = append(slices.Clip(f.Curved), j)
		rival, err := trial.newCandidate(c.Transform)
		if err != nil || rival.lead(ctx, c) <= 0 { // an error means that the square is among the regressors already
			continue
		}
		f.Curved = trial.Curved
		if err := f.climbFrom(ctx, rival, c); err != nil {
			return nil, err
		}
		c = rival
	}
	return c, ctx.Err()
}
