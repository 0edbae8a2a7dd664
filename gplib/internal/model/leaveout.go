package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// LeftOut implements [Predictor]. Each row is left out of the draws' weights too.
func (f *Fit) LeftOut(ctx context.Context, level float64) (*Predictive, error) {
	q := QueryOf(f.Rows, level)
	draws := f.Draws(f.BySize(CurveDraws, 100, 40))
	if f.Classifies() {
		return f.leftOutClasses(ctx, q, draws)
	}
	parts := make([]cov.Marginals, len(draws))
	err := f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) error {
		prior, err := f.priorMean(q.X, draws[k].Theta)
		if err != nil {
			return err
		}
		parts[k], err = p.LeftOut(ctx, w)
		if err != nil {
			return err
		}
		floats.Add(parts[k].Mean, prior)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s := f.newNumberSummary(q, draws)
	if len(draws) > 1 {
		s.weights = list.Make(len(q.Y), func(i int) []float64 {
			return weightsWithout(draws, func(k int) float64 { return logDensity(s.response.Draw(k), parts[k], i, q) })
		})
	}
	s.addLatent(0, parts)
	s.addObserved(0, parts)
	return s.Predictive, nil
}

// logDensity returns that of a query's y at point i, under one draw.
func logDensity(r likelihood.Response, m cov.Marginals, i int, q Query) float64 {
	f := dist.Mixture{Weights: []float64{1}, Means: []float64{m.Mean[i]}, SDs: []float64{math.Sqrt(max(0, m.Variance[i]))}}
	return r.Reading(f, []float64{m.Noise[i]}, q.Extras.TrialsAt(i)).LogDensity(q.Y[i])
}

func (f *Fit) leftOutClasses(ctx context.Context, q Query, draws []Draw) (*Predictive, error) {
	vectors := make([][]latent.Vector, len(draws))
	err := f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) error {
		prior, err := f.priorMean(q.X, draws[k].Theta)
		if err != nil {
			return err
		}
		vectors[k], err = p.(infer.Vectors).LeftOutVectors(ctx, w)
		if err != nil {
			return err
		}
		addPriorMean(vectors[k], prior, f.shares.At(draws[k].Theta))
		return nil
	})
	if err != nil {
		return nil, err
	}
	q.Brief = true
	s := f.newClassSummary(q, draws)
	for i, y := range q.Y {
		if len(draws) > 1 {
			s.weights = weightsWithout(draws, func(k int) float64 { return s.logChance(k, vectors[k][i], int(y)) })
		}
		row := list.Map(vectors, func(v []latent.Vector) []latent.Vector { return v[i : i+1] })
		if err := s.add(ctx, i, row); err != nil {
			return nil, err
		}
	}
	return s.Predictive, nil
}

// weightsWithout returns the weights that the draws would have without a row, given its log density
// from the other rows under each: p(θ | others) ∝ p(θ | all) / p(row | others, θ) (Gelfand, Dey and
// Chang 1992). Ratios are cut at √draws times their mean, which bounds their variance (Ionides 2008).
func weightsWithout(draws []Draw, logDensity func(k int) float64) []float64 {
	logRatios := list.Make(len(draws), func(k int) float64 { return -logDensity(k) })
	top := floats.Max(logRatios)
	if !dist.Finite(top) || floats.HasNaN(logRatios) {
		return weights(draws)
	}
	ratios := list.Map(logRatios, func(r float64) float64 { return math.Exp(r - top) })
	limit := math.Sqrt(float64(len(draws))) * floats.Dot(ratios, weights(draws))
	without := list.Make(len(draws), func(k int) float64 { return draws[k].Weight * min(ratios[k], limit) })
	floats.Scale(1/floats.Sum(without), without)
	return without
}
