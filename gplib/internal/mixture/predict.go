package mixture

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// About returns all the rows, with the parameters of the expert that has the finest detail, for a plot's grid.
func (m *Mixture) About() *model.Estimate {
	finest := slices.MinFunc(m.Experts, func(a, b *model.Fit) int { return cmp.Compare(a.FinestStep(), b.FinestStep()) })
	return &model.Estimate{Problem: m.Single.Problem, Result: finest.Result}
}

// Weights returns the gate's at each point.
func (m *Mixture) Weights(x cov.Points) [][]float64 {
	return list.Make(x.Len(), func(i int) []float64 { return list.Map(m.Gate.LogWeights(x, i), math.Exp) })
}

// Predict implements [model.Predictor]. It warns of points that are far from the rows of the expert that rules there.
func (m *Mixture) Predict(ctx context.Context, q model.Query) (*model.Predictive, error) {
	if len(m.Experts) == 1 {
		return m.Single.Predict(ctx, q)
	}
	parts, err := m.askEach(ctx, q)
	if err != nil {
		return nil, err
	}
	p := m.blend(q, parts)
	for k, ruled := range m.Gate.Rows(q.X) {
		if q.Y == nil && len(ruled) > 0 {
			far := check.FarFromData(m.Experts[k].Estimate, q.X.Pick(ruled), cov.Pick(parts[k].Unexplained, ruled))
			p.Doubts = append(p.Doubts, far...)
		}
	}
	return p, nil
}

// LeftOut lets each expert predict its own rows from its others, and the rest from all of its own.
func (m *Mixture) LeftOut(ctx context.Context, level float64) (*model.Predictive, error) {
	if len(m.Experts) == 1 {
		return m.Single.LeftOut(ctx, level)
	}
	q := model.QueryOf(m.Single.Rows, level)
	parts, err := m.askEach(ctx, q)
	if err != nil {
		return nil, err
	}
	for k, rows := range m.Gate.Rows(q.X) {
		own, err := m.Experts[k].LeftOut(ctx, level)
		if err != nil {
			return nil, err
		}
		for j, place := range rows {
			parts[k].Latent.Mean[place] = own.Latent.Mean[j]
			parts[k].Latent.SD[place] = own.Latent.SD[j]
			parts[k].Observed.SD[place] = own.Observed.SD[j]
		}
	}
	return m.blend(q, parts), nil
}

func (m *Mixture) askEach(ctx context.Context, q model.Query) (parts []*model.Predictive, err error) {
	q.Ask = nil // it is put to the blend
	parts = make([]*model.Predictive, len(m.Experts))
	for k, expert := range m.Experts {
		parts[k], err = expert.Predict(ctx, q)
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// blend weighs the experts' predictions by the gate.
func (m *Mixture) blend(q model.Query, parts []*model.Predictive) *model.Predictive {
	type part = *model.Predictive
	p := model.NewNumeric(q.X, q.Level)
	p.Negative = slices.Min(list.Map(parts, func(p part) float64 { return p.Negative }))
	z := dist.Z(q.Level)
	for i, weights := range m.Weights(q.X) {
		d := dist.Mixture{
			Weights: weights,
			Means:   list.Map(parts, func(p part) float64 { return p.Latent.Mean[i] }),
			SDs:     list.Map(parts, func(p part) float64 { return p.Latent.SD[i] }),
		}
		p.Latent.Set(i, d.Summary(z))
		d.SDs = list.Map(parts, func(p part) float64 { return p.Observed.SD[i] })
		p.Observed.Set(i, d.Summary(z))
		p.Median[i] = d.Quantile(0)
		if q.Ask != nil {
			p.Answers = append(p.Answers, q.Ask(d))
		}
		if q.Y != nil {
			p.LogDensity[i] = d.LogDensity(q.Y[i])
		}
	}
	return p
}
