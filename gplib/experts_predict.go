package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/experts"
)

// Predict returns the mixture's density at the points x. Its mean and sd are the
// true moments, and its intervals the true quantiles, so near a boundary they
// need not be symmetric about the mean.
//
// Options: [Level], [Errors] (those of the new observations).
func (mix *Mixture) Predict(ctx context.Context, x any, opts ...Option) (*Prediction, error) {
	if _, err := newSettings("Predict", opts, "Level", "Errors"); err != nil {
		return nil, err
	}
	return mix.asModel().Predict(ctx, x, opts...)
}

// Score predicts test data and compares. The log score is that of the mixture's density.
//
// Options: [Level], [Errors] (those of the test rows).
func (mix *Mixture) Score(ctx context.Context, x, y any, opts ...Option) (*Score, error) {
	return mix.asModel().Score(ctx, x, y, opts...)
}

// LeaveOneOut predicts each row of the data from all the others. The gate and the
// parameters stay those of the whole fit, which flatters a mixture a little.
//
// Options: [Level].
func (mix *Mixture) LeaveOneOut(ctx context.Context, opts ...Option) (*Score, error) {
	return mix.asModel().LeaveOneOut(ctx, opts...)
}

// CrossValidate is [Model.CrossValidate], with the gate and the experts chosen
// afresh in each fold. [Mixture.Single] gets the same folds, so the scores compare.
//
// Options: [Folds], [Seed] (of the dealing), [Level], [On], [Jobs], [JobFolder].
func (mix *Mixture) CrossValidate(ctx context.Context, opts ...Option) (*CrossValidation, error) {
	if err := mix.single.checkFunctions(); err != nil {
		return nil, err
	}
	return mix.single.crossValidate(ctx, mixtureFolds, mix.asked, opts)
}

var mixtureFolds = defineFolds("mixture fold", func(ctx context.Context, single *Model, asked int) (*Model, []string, error) {
	mix, err := divide(ctx, single, asked)
	if err != nil {
		return nil, nil, err
	}
	return mix.asModel(), mix.Warnings(), nil
})

// asModel returns a model of all the rows that answers with the mixture's density,
// to predict, score and plot. Its parameters are those of the expert with the
// finest detail, for a plot's grid, and it has no posterior of its own.
func (mix *Mixture) asModel() *Model {
	if len(mix.experts) == 1 {
		return mix.single
	}
	finest := slices.MinFunc(mix.experts, func(a, b *Model) int { return cmp.Compare(a.finestStep(), b.finestStep()) })
	m := &Model{output: finest.output, data: mix.single.data, settings: finest.settings, cov: finest.cov, theta: finest.theta}
	m.settings.response = mixtureResponse{mix: mix}
	return m
}

// mixtureResponse is the function plus Gaussian noise, under an expert that the gate draws.
type mixtureResponse struct {
	gaussianResponse
	mix *Mixture
}

func (r mixtureResponse) predict(ctx context.Context, m *Model, x cov.Points, q question) (*Prediction, *estimate, error) {
	parts, warnings, err := r.consult(ctx, x, q)
	if err != nil {
		return nil, nil, err
	}
	e := r.blend(x, q, parts)
	p := m.numbers(x, q.level, e)
	p.warnings = append(p.warnings, warnings...)
	return p, e, nil
}

// consult asks each expert about every point. It warns of points that are far from the rows of the one that rules there.
func (r mixtureResponse) consult(ctx context.Context, x cov.Points, q question) (parts []*estimate, warnings []string, err error) {
	for k, ruled := range r.mix.gate.Rows(x) {
		expert := r.mix.experts[k]
		_, e, err := expert.predict(ctx, x, q)
		if err != nil {
			return nil, nil, err
		}
		if parts = append(parts, e); q.y == nil && len(ruled) > 0 {
			warnings = append(warnings, expert.farFromData(x.Pick(ruled), &estimate{unexplained: cov.Pick(e.unexplained, ruled)})...)
		}
	}
	return parts, warnings, nil
}

// leftOut lets each expert predict its own rows from its others, and the rest from all of its own.
func (r mixtureResponse) leftOut(ctx context.Context, m *Model, level float64) (*Prediction, *estimate, error) {
	q := question{level: level, y: m.data.y, known: m.data.variances()}
	parts, _, err := r.consult(ctx, m.data.x, q)
	if err != nil {
		return nil, nil, err
	}
	for k, rows := range r.mix.gate.Rows(m.data.x) {
		_, own, err := r.gaussianResponse.leftOut(ctx, r.mix.experts[k], level)
		if err != nil {
			return nil, nil, err
		}
		for j, i := range rows {
			parts[k].mean[i], parts[k].latent.sd[i], parts[k].observed.sd[i] = own.mean[j], own.latent.sd[j], own.observed.sd[j]
		}
	}
	e := r.blend(m.data.x, q, parts)
	return m.numbers(m.data.x, level, e), e, nil
}

// blend weighs the experts' estimates by the gate.
func (r mixtureResponse) blend(x cov.Points, q question, parts []*estimate) *estimate {
	e, tail := newEstimate(x.Len()), (1-q.level)/2
	for _, part := range parts {
		e.negative = math.Min(e.negative, part.negative)
	}
	for i := range e.mean {
		d := experts.Density{LogWeights: r.mix.gate.LogWeights(x, i), Means: apply(parts, func(p *estimate) float64 { return p.mean[i] })}
		d.SDs = apply(parts, func(p *estimate) float64 { return p.latent.sd[i] })
		e.mean[i], e.latent.sd[i] = d.Moments()
		e.latent.lower[i], e.latent.upper[i] = d.Quantile(tail), d.Quantile(1-tail)
		d.SDs = apply(parts, func(p *estimate) float64 { return p.observed.sd[i] })
		e.expected[i], e.observed.sd[i] = d.Moments()
		e.observed.lower[i], e.observed.upper[i] = d.Quantile(tail), d.Quantile(1-tail)
		if q.y != nil {
			e.logDensity[i] = d.Log(q.y[i])
		}
	}
	return e
}
