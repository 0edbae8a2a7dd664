package check

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// couldTransform reports whether y is positive in enough rows to suggest that it always is, and is fitted as it stands.
func couldTransform(p *model.Problem) bool {
	const fewestRows = 6
	return p.Linear() && p.Len() >= fewestRows && slices.Min(p.Rows.Y) > 0
}

// belowZero warns of the first interval that reaches below 0, for a y that has always been positive.
func belowZero(e *model.Estimate, p *model.Predictive) []string {
	below := list.Where(len(p.Observed.Lower), func(i int) bool { return p.Observed.Lower[i] < 0 })
	if len(below) == 0 || !couldTransform(e.Problem) {
		return nil
	}
	place := obs.PointText(e.Cov.Columns, p.X, below[0]) + andOthers(len(below))
	return []string{fmt.Sprintf(`%s is positive in every row, but the interval at %s goes below zero; %s`, e.Spec.Output, place, tryLog)}
}

const tryLog = `if it cannot be negative, try the log transform, gp.Transform("log")`

// bandBelowZero looks at the band at the rows with the least y.
func bandBelowZero(ctx context.Context, f *model.Fit, found *model.Findings) error {
	const rows, farSDs = 5, 3
	y := f.Rows.Y
	if len(f.Free()) == 0 || !couldTransform(f.Problem) || slices.Min(y) > farSDs*dist.SD(y) {
		return nil
	}
	limit := dist.Select(slices.Clone(y), rows-1)
	least := list.First(list.Where(len(y), func(i int) bool { return y[i] <= limit }), rows)
	p, err := f.Predict(ctx, model.Query{X: f.Rows.X.Pick(least), Level: model.DefaultLevel, Draws: 1})
	if err != nil {
		return err
	}
	if slices.Max(p.Observed.Lower) < 0 {
		found.Note("%s is positive in every row, but its band goes below zero; %s", f.Spec.Output, tryLog)
	}
	return nil
}

// skewedMeans warns of the first mean of a transformed y that is far above its median.
func skewedMeans(e *model.Estimate, p *model.Predictive) []string {
	const far = 10
	if !e.Transform.Exponential {
		return nil
	}
	skewed := list.Where(p.X.Len(), func(i int) bool {
		return p.Observed.Mean[i] > far*p.Median[i] && p.Median[i] > 0
	})
	if len(skewed) == 0 {
		return nil
	}
	i := skewed[0]
	return []string{fmt.Sprintf("the mean at %s is %.3g, though the median is %.3g: "+
		"%s is so uncertain that rare huge values dominate the mean and sd; trust the median and the interval instead",
		obs.PointText(e.Cov.Columns, p.X, i)+andOthers(len(skewed)), p.Observed.Mean[i], p.Median[i], e.FunctionName())}
}

// transformLimits says where a transform makes a result approximate.
func transformLimits(f *model.Fit, found *model.Findings) {
	if f.Transform == nil {
		return
	}
	if !f.Likelihood.Conjugate && f.Transform.Exponential {
		found.Note("under these heavy tails %s has no finite expectation, so the mean and sd are those under normal noise of the same variance; "+
			"the median and the interval allow for the tails", f.Spec.Output)
	}
	if bent := bentErrorBars(f); len(bent) > 0 {
		found.Warn("the error bars of %s, such as %g ± %g, are too wide to be carried through the transform by its slope, "+
			"so their weights are rough; if such errors are normal, fit with no transform",
			phrase.Count(len(bent), "row"), f.Rows.Y[bent[0]], f.Rows.Errors()[bent[0]])
	}
}

// bentErrorBars returns the rows along whose error bars the transform's slope changes much.
func bentErrorBars(f *model.Fit) []int {
	const mostChange = 0.4 // in its logarithm
	sds, g := f.Rows.Errors(), f.Transform.At(f.Theta)
	return list.Where(len(sds), func(i int) bool {
		y := f.Rows.Y[i]
		return slices.ContainsFunc([]float64{y - sds[i], y + sds[i]}, func(end float64) bool {
			return !f.Transform.Takes(end) || math.Abs(g.LogSlope(end)-g.LogSlope(y)) > mostChange
		})
	})
}
