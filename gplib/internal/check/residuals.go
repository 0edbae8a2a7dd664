package check

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// correlatedResiduals tests a series for structure that the model missed.
func correlatedResiduals(ctx context.Context, f *model.Fit, found *model.Findings) error {
	const fewestRows, high = 20, 0.2
	if !f.Likelihood.Conjugate || len(f.NumericColumns()) != 1 || len(f.Posterior.Warnings()) > 0 {
		return nil
	}
	z, err := f.Whitened(ctx)
	if err != nil || len(z) < fewestRows {
		return err
	}
	r := dist.Autocorrelation(z, 1)
	if r > high && r*math.Sqrt(float64(len(z))) > clearSigmas {
		found.Warn("the residuals are correlated (%.2f between neighbours): the model misses some structure, "+
			"so its bands are too narrow and its forecasts doubtful; try adding a term, such as rq or matern32", r)
	}
	return nil
}

// collapse warns if heavy tails have let the scale shrink onto rows that the fit passes through.
func collapse(ctx context.Context, f *model.Fit, found *model.Findings) error {
	const (
		tinyScale    = 1e-4 // of the spread of y
		farSDs       = 100
		ignoredShare = 0.05
	)
	if f.Likelihood.Collapsed == "" || f.Rows.Errors() != nil {
		return nil
	}
	rows := f.Rows.Sample(200)
	p, err := f.Predict(ctx, model.Query{X: rows.X, Level: model.DefaultLevel, Brief: true, Draws: 1})
	if err != nil {
		return err
	}
	_, noise := cov.Target{Cov: f.Cov, X: rows.X}.Variances(linalg.NewWorker(1), f.Theta)
	spread := f.FunctionSpread()
	ignored := list.Where(rows.Len(), func(i int) bool {
		return math.Sqrt(noise[i]) < tinyScale*spread && math.Abs(rows.Y[i]-p.Observed.Mean[i]) > farSDs*p.Observed.SD[i]
	})
	if share := float64(len(ignored)) / float64(rows.Len()); share > ignoredShare {
		found.Warn("the fit has collapsed: it passes exactly through most rows and ignores the other %s as outliers, "+
			"so its intervals have almost no width; unless that is right, %s", phrase.Percent(math.Round(100*share)/100), f.Likelihood.Collapsed)
	}
	return nil
}

// overdispersion warns of a y that varies more than its likelihood allows. With no noise to take
// that up, a length shrinks until the function is noise; or if it cannot, the errors are too large.
func overdispersion(ctx context.Context, f *model.Fit, found *model.Findings) error {
	const (
		fewestRows = 10
		wideErrors = 1.5 // their mean square, standardised
		mostSquare = 25  // so that one count where the rate is tiny does not decide alone
	)
	advice := f.Likelihood.Overdispersed
	if advice == "" || f.Cov.HasNoise() || f.Len() < fewestRows {
		return nil
	}
	if t, _ := TermLikeNoise(f.Estimate); t != nil {
		found.Warn("the length of %s (term %d) is below the spacing of the rows, so it acts as noise: %s", t, t.Index, advice)
		return nil
	}
	left, err := f.Posterior.LeftOut(ctx, linalg.NewWorker(0))
	if err != nil {
		return err
	}
	prior, err := f.PriorMean(f.Rows.X)
	if err != nil {
		return err
	}
	l := f.LikelihoodAt(f.Theta)
	n := float64(f.Len())
	meanSquare := 0.0
	for i, y := range f.Rows.Y {
		trials := f.Rows.Extras.TrialsAt(i)
		mean, variance := l.Moments(likelihood.Datum{Trials: trials}, prior[i]+left.Mean[i], left.Variance[i])
		meanSquare += min(mostSquare, (y-mean)*(y-mean)/max(variance, 1e-9/max(1, trials*trials))) / n
	}
	if meanSquare > max(wideErrors, 1+clearSigmas*math.Sqrt(2/n)) {
		found.Warn("the leave-one-out errors have %.2g times the variance that the model expects: %s", meanSquare, advice)
	}
	return nil
}

// Added warns of a new row that a fit holds all but impossible.
func Added(ctx context.Context, f *model.Fit, more obs.Rows) (found model.Findings, err error) {
	const impossibleSDs, mostRows = 10, 1000
	if !f.Likelihood.Conjugate {
		return found, nil
	}
	more = more.Sample(mostRows)
	p, err := f.Predict(ctx, model.Query{X: more.X, Extras: more.Extras, Level: model.DefaultLevel, Draws: 20})
	if err != nil {
		return found, err
	}
	sds := f.Standardised(p, more.Y)
	for i, y := range more.Y {
		mean, sd := p.Observed.Mean[i], p.Observed.SD[i]
		if math.Abs(sds[i]) > impossibleSDs && math.Abs(y-mean) > 1e-6*dist.SD(f.Rows.Y) {
			found.Warn("the added row at %s has %s = %g, where the model expected %.4g ± %.2g; its parameters no longer suit the data, so fit again",
				obs.PointText(f.Cov.Columns, more.X, i), f.Spec.Output, y, mean, sd)
			break
		}
	}
	return found, nil
}
