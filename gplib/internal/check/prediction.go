package check

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Predict answers a user's query, and adds the reasons to doubt the answer.
func Predict(ctx context.Context, from model.Predictor, q model.Query) (*model.Predictive, error) {
	p, err := from.Predict(ctx, q)
	if err != nil {
		return nil, err
	}
	e := from.About()
	overflow := slices.IndexFunc(p.Latent.SD, func(sd float64) bool { return !dist.Finite(sd) })
	if overflow >= 0 && !e.Classifies() {
		return nil, fmt.Errorf("the prediction at %s overflows; ask nearer to the data", obs.PointText(e.Cov.Columns, p.X, overflow))
	}
	p.Doubts = slices.Concat(p.Doubts, yearsAsDays(e, p.X), FarFromData(e, p.X, p.Unexplained), WildMeans(e, p), belowZero(e, p))
	return p, nil
}

// yearsAsDays warns of the first point that looks like a year.
func yearsAsDays(e *model.Estimate, x cov.Points) []string {
	for j, column := range x {
		first := slices.IndexFunc(column, model.CouldBeYear)
		if first >= 0 && e.YearAdvice(j, column[first]) != "" {
			return []string{e.YearAdvice(j, column[first])}
		}
	}
	return nil
}

// andOthers says that a warning holds for so many points in all.
func andOthers(points int) string {
	if points == 1 {
		return ""
	}
	return fmt.Sprintf(" (and at %s)", phrase.Count(points-1, "other point"))
}

// FarFromData warns of the first point at which the data explain almost none of the prior variance.
func FarFromData(e *model.Estimate, x cov.Points, unexplained []float64) []string {
	const nearlyAll, farLengths = 0.9, 1.5
	far := list.Where(x.Len(), func(i int) bool { return unexplained[i] > nearlyAll })
	if len(far) == 0 {
		return nil
	}
	lengths := lengthsFromData(e, x, far[0])
	if lengths < farLengths || math.IsInf(lengths, 1) {
		return nil
	}
	advice := `; to carry a trend on, try "+linear" or gp.Mean("linear")`
	if e.Classifies() {
		advice = ": the model has seen nothing like it, and its likeliest class means little"
	}
	return []string{fmt.Sprintf("%s is about %.3g length scales from any data, so the prediction there%s is only the prior%s",
		obs.PointText(e.Cov.Columns, x, far[0]), math.RoundToEven(lengths), andOthers(len(far)), advice)}
}

// WildMeans warns of the first expected count that lies far beyond its own interval.
// It is exp(mean + variance/2) of the log rate, which a wide posterior makes absurd. So may a transform.
func WildMeans(e *model.Estimate, p *model.Predictive) []string {
	if e.Transform != nil {
		return skewedMeans(e, p)
	}
	if e.Likelihood.Support != likelihood.Counts {
		return nil
	}
	rate, counts := e.Likelihood.Link.Inverse, p.Observed
	wild := list.Where(p.X.Len(), func(i int) bool {
		highRate := rate(p.Latent.Mean[i] + 2*p.Latent.SD[i]) // which keeps a narrow interval from raising the alarm
		return counts.Mean[i] >= likelihood.MaxRate || counts.Mean[i] > 2*max(1, counts.Upper[i], highRate)
	})
	if len(wild) == 0 {
		return nil
	}
	i := wild[0]
	place := obs.PointText(e.Cov.Columns, p.X, i) + andOthers(len(wild))
	if counts.Mean[i] >= likelihood.MaxRate {
		return []string{fmt.Sprintf("the expected count at %s overflows, and is shown as %.2g; trust only the latent mean and sd there",
			place, counts.Mean[i])}
	}
	return []string{fmt.Sprintf("the expected count at %s is %.3g, though the median rate is %.3g: "+
		"the log rate is so uncertain (sd %.3g) that rare huge rates dominate the mean; trust the interval instead",
		place, counts.Mean[i], rate(p.Latent.Mean[i]), p.Latent.SD[i])}
}

// Integral warns of a box that reaches far from the data.
func Integral(ctx context.Context, r *model.Integral) ([]string, error) {
	p, err := r.Fit.Predict(ctx, model.Query{X: model.Corners(r.Box), Level: r.Level, Draws: 20, Brief: true})
	if err != nil {
		return nil, err
	}
	return FarFromData(r.Fit.Estimate, p.X, p.Unexplained), nil
}
