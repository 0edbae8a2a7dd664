package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/warp"
	"github.com/gpnb/gpnb/internal/progress"
)

// Predict implements [Predictor].
func (f *Fit) Predict(ctx context.Context, q Query) (*Predictive, error) {
	if err := checkExtras(q.Extras, f.Likelihood.Kind); err != nil {
		return nil, err
	}
	if f.Classifies() {
		return f.predictClasses(ctx, q)
	}
	draws := f.Draws(q.Draws)
	s := f.newNumberSummary(q, draws)
	share := f.sharingNoise(q.X, s.response.Warps)
	unseen := f.unseen(q.X)
	err := f.eachMarginals(ctx, cov.Target{Cov: f.Cov, X: q.X}, f.meanAt, draws, func(first int, parts []cov.Marginals) {
		addUnseen(unseen, first, parts)
		s.addLatent(first, parts)
		s.addUnwarped(first, parts)
		share(first, parts)
		s.addErrorBars(first, parts)
		s.addObserved(first, parts)
	})
	return s.Predictive, err
}

// A visitor looks at the posterior under draw k.
type visitor func(k int, w *linalg.Worker, p infer.Posterior) error

// eachPosterior visits the posterior at each of some draws.
func (f *Fit) eachPosterior(ctx context.Context, draws []Draw, visit visitor) error {
	if err := f.CheckFunctions(); err != nil {
		return err
	}
	w := linalg.NewWorker(0)
	for k, d := range draws {
		p, err := f.posteriorAt(ctx, w, d.Theta)
		if err != nil {
			return err
		}
		if err := visit(k, w, p); err != nil {
			return err
		}
	}
	return nil
}

// inBatches goes over n points so many at a time, which bounds the memory. For each
// batch it asks the posterior of every draw, and hands the answers to collect.
func inBatches[T any](ctx context.Context, f *Fit, draws []Draw, n, batch int,
	ask func(w *linalg.Worker, p infer.Posterior, theta []float64, lo, hi int) (T, error),
	collect func(first int, answers []T) error,
) error {
	defer progress.Report(ctx, progress.Update{Task: "predicting", Fraction: 1, Done: true})
	for lo := 0; lo < n; lo += batch {
		hi := min(n, lo+batch)
		answers := make([]T, len(draws))
		err := f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) (err error) {
			done := float64(lo) + float64(k*(hi-lo))/float64(len(draws))
			progress.Report(ctx, progress.Update{Task: "predicting", Fraction: done / float64(n)})
			answers[k], err = ask(w, p, draws[k].Theta, lo, hi)
			return err
		})
		if err != nil {
			return err
		}
		if err := collect(lo, answers); err != nil {
			return err
		}
	}
	return nil
}

// An offset is what the prior mean adds to a target under theta.
type offset func(t cov.Target, theta []float64) ([]float64, error)

func (f *Fit) meanAt(t cov.Target, theta []float64) ([]float64, error) {
	return f.priorMean(t.X, theta)
}

func (p *Problem) meanHasParams() bool { return len(p.Mean.Params) > 0 || p.shares != nil }

// forDraws evaluates an offset once for a batch, unless the mean depends on theta.
func (f *Fit) forDraws(at offset) func(t cov.Target, first int, theta []float64) ([]float64, error) {
	var values []float64
	batch := -1
	return func(t cov.Target, first int, theta []float64) (_ []float64, err error) {
		if first != batch || f.meanHasParams() {
			batch = first
			values, err = at(t, theta)
		}
		return values, err
	}
}

// eachMarginals hands over the marginals of a target under each draw, batch by batch. A nil offset is 0.
func (f *Fit) eachMarginals(ctx context.Context, t cov.Target, at offset, draws []Draw, collect func(first int, parts []cov.Marginals)) error {
	const fewestPoints, mostPoints, mostNumbers = 1 << 10, 1 << 14, 1 << 21
	batch := max(fewestPoints, min(mostPoints, mostNumbers/len(draws)))
	prior := f.forDraws(at)
	return inBatches(ctx, f, draws, t.Len(), batch,
		func(w *linalg.Worker, p infer.Posterior, theta []float64, lo, hi int) (cov.Marginals, error) {
			part, err := p.Marginals(ctx, w, t.Slice(lo, hi))
			if err != nil || at == nil {
				return part, err
			}
			values, err := prior(t.Slice(lo, hi), lo, theta)
			if err != nil {
				return part, err
			}
			floats.Add(part.Mean, values)
			return part, nil
		},
		func(first int, parts []cov.Marginals) error {
			collect(first, parts)
			return ctx.Err()
		})
}

// A numberSummary mixes the marginals under the draws into a predictive.
type numberSummary struct {
	*Predictive
	query     Query
	response  likelihood.Response
	transform *warp.Transform // may be nil
	function  dist.Mixture    // at one point
	noise     []float64
	weights   [][]float64 // of the draws at each point; nil if they are the same at all
}

func (f *Fit) newNumberSummary(q Query, draws []Draw) *numberSummary {
	n := len(draws)
	p := NewNumeric(q.X, q.Level)
	p.OfTrials = q.Extras[obs.Trials] != nil
	return &numberSummary{
		Predictive: p,
		query:      q,
		response:   f.response(draws),
		transform:  f.Transform,
		function:   dist.Mixture{Weights: weights(draws), Means: make([]float64, n), SDs: make([]float64, n)},
		noise:      make([]float64, n),
	}
}

// load takes point j of a batch.
func (s *numberSummary) load(parts []cov.Marginals, first, j int) {
	if s.weights != nil {
		s.function.Weights = s.weights[first+j]
	}
	for k, p := range parts {
		s.function.Means[k] = p.Mean[j]
		s.function.SDs[k] = math.Sqrt(max(0, p.Variance[j]))
		s.noise[k] = p.Noise[j]
	}
}

// addLatent summarises the function at a batch of points.
func (s *numberSummary) addLatent(first int, parts []cov.Marginals) {
	const rounding = 1e-8 // of the prior variance
	z := dist.Z(s.Level)
	for j := range parts[0].Mean {
		s.load(parts, first, j)
		s.Latent.Set(first+j, s.function.Summary(z))
		for k, p := range parts {
			if p.Variance[j] < -rounding*p.Prior[j] {
				s.Negative = min(s.Negative, p.Variance[j])
			}
			s.Unexplained[first+j] += s.function.Weights[k] * max(0, p.Variance[j]) / p.Prior[j]
		}
	}
}

// addUnwarped takes the function's interval back through the transform, which may differ between the draws.
func (s *numberSummary) addUnwarped(first int, parts []cov.Marginals) {
	if s.transform == nil || s.query.Brief {
		return
	}
	if first == 0 {
		s.Unwarped = Band{Lower: make([]float64, s.X.Len()), Upper: make([]float64, s.X.Len())}
	}
	z := dist.Z(s.Level)
	for j := range parts[0].Mean {
		s.load(parts, first, j)
		function := s.response.Unwarped(s.function)
		s.Unwarped.Lower[first+j] = function.Quantile(-z)
		s.Unwarped.Upper[first+j] = function.Quantile(z)
	}
}

// addErrorBars adds those of the query to the noise. They go through a transform
// by its slope: at the observation if there is one, and else at the median.
func (s *numberSummary) addErrorBars(first int, parts []cov.Marginals) {
	sds := s.query.Extras[obs.Errors]
	if sds == nil {
		return
	}
	for k, part := range parts {
		for j := range part.Noise {
			sd := sds[first+j]
			if s.transform != nil {
				g := s.response.Warps[k]
				y := g.Back(part.Mean[j])
				if s.query.Y != nil {
					y = s.query.Y[first+j]
				}
				sd *= s.transform.Slope(g, y)
			}
			part.Noise[j] += sd * sd
		}
	}
}

// addObserved summarises a new observation at a batch of points.
func (s *numberSummary) addObserved(first int, parts []cov.Marginals) {
	z := dist.Z(s.Level)
	for j := range parts[0].Mean {
		i := first + j
		s.load(parts, first, j)
		y := s.response.Reading(s.function, s.noise, s.query.Extras.TrialsAt(i))
		if s.query.Ask != nil {
			s.Answers = append(s.Answers, s.query.Ask(y))
			continue
		}
		s.Observed.Mean[i], s.Observed.SD[i] = y.Moments()
		if !s.query.Brief {
			s.Observed.Lower[i] = y.Quantile(-z)
			s.Observed.Upper[i] = y.Quantile(z)
		}
		if !s.query.Brief || s.transform != nil {
			s.Median[i] = y.Quantile(0)
		}
		if s.query.Y != nil {
			s.LogDensity[i] = y.LogDensity(s.query.Y[i])
		}
	}
}
