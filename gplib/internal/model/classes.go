package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

func (f *Fit) predictClasses(ctx context.Context, q Query) (*Predictive, error) {
	const fewestPoints, mostPoints, mostNumbers = 1 << 6, 1 << 13, 1 << 23
	n, size := q.X.Len(), f.Functions()
	bytes := 8 * float64(n) * float64((size+8)*(size+8))
	if err := budget.Reserve(bytes, "predicting "+phrase.Count(n, "point"), "predict fewer at a time"); err != nil {
		return nil, err
	}
	draws := f.Draws(q.Draws)
	s := f.newClassSummary(q, draws)
	batch := max(fewestPoints, min(mostPoints, mostNumbers/(len(draws)*(size+4)*(size+4))))
	prior := f.forDraws(f.meanAt)
	err := inBatches(ctx, f, draws, n, batch,
		func(w *linalg.Worker, p infer.Posterior, theta []float64, lo, hi int) ([]latent.Vector, error) {
			x := q.X.Slice(lo, hi)
			vectors, err := p.(infer.Vectors).Vectors(ctx, w, x)
			if err != nil {
				return nil, err
			}
			values, err := prior(cov.Target{X: x}, lo, theta)
			addPriorMean(vectors, values, f.shares.At(theta))
			return vectors, err
		},
		func(first int, vectors [][]latent.Vector) error { return s.add(ctx, first, vectors) })
	return s.Predictive, err
}

// addPriorMean adds what the functions share at each point and, if there are several, the level of each.
func addPriorMean(vectors []latent.Vector, prior, levels []float64) {
	for i, v := range prior {
		floats.AddConst(v, vectors[i].Mean)
		if len(levels) > 1 {
			floats.Add(vectors[i].Mean, levels)
		}
	}
}

// A classSummary turns the latent functions into a predictive, point by point.
type classSummary struct {
	*Predictive
	query       Query
	classes     []string
	weights     []float64
	likelihoods []likelihood.Likelihood
	prior       []float64 // the mean prior variance of the functions at each point

	// With a function for each class:
	simplex *likelihood.Simplex
	shares  linalg.Matrix // of each class, at the simplex's points for each draw
}

// The softmax is averaged over so many points in all, and at least so many for
// each draw of the parameters. A rough answer takes an eighth of them.
const softmaxPoints, drawPoints = 4096, 256

func (f *Fit) newClassSummary(q Query, draws []Draw) *classSummary {
	n := q.X.Len()
	s := &classSummary{
		Predictive:  &Predictive{X: q.X, Level: q.Level},
		query:       q,
		classes:     f.Spec.Classes,
		weights:     weights(draws),
		likelihoods: list.Map(draws, func(d Draw) likelihood.Likelihood { return f.LikelihoodAt(d.Theta) }),
		prior:       make([]float64, n),
	}
	covs := f.distinctCovs()
	for _, d := range draws {
		for _, c := range covs {
			variances, _ := cov.Target{Cov: c, X: q.X}.Variances(linalg.NewWorker(1), d.Theta)
			floats.AddScaled(s.prior, d.Weight/float64(len(covs)), variances)
		}
	}
	if f.Functions() == 1 {
		s.Latent = NewBand(n)
		return s
	}
	points := max(drawPoints, softmaxPoints/len(draws))
	if q.Brief && q.Draws > 0 {
		points /= 8
	}
	s.simplex = likelihood.NewSimplex(f.Functions(), points)
	s.shares = linalg.New(f.Functions(), len(draws)*s.simplex.Points())
	return s
}

// add appends a batch of points, given their functions under each draw.
func (s *classSummary) add(ctx context.Context, first int, draws [][]latent.Vector) error {
	summarise := s.twoClasses
	if s.simplex != nil {
		summarise = s.manyClasses
	}
	c := &s.Classes
	for j := range draws[0] {
		if err := ctx.Err(); err != nil {
			return err
		}
		i := first + j
		at := list.Column(draws, j)
		logs, lower, upper := summarise(i, at)
		c.Likeliest = append(c.Likeliest, s.classes[floats.MaxIdx(logs)])
		c.Probability = append(c.Probability, list.Map(logs, math.Exp))
		c.Lower = append(c.Lower, lower)
		c.Upper = append(c.Upper, upper)

		mean, covariance := mixVectors(s.weights, at)
		c.Mean = append(c.Mean, mean)
		c.Cov = append(c.Cov, covariance)
		variance := 0.0
		for k := range mean {
			variance += covariance[k][k] / float64(len(mean))
		}
		s.Unexplained = append(s.Unexplained, variance/s.prior[i])
		if s.query.Y != nil {
			s.LogDensity = append(s.LogDensity, logs[int(s.query.Y[i])])
		}
	}
	return nil
}

// mixVectors returns the mean and covariance of a mixture.
func mixVectors(weights []float64, at []latent.Vector) (mean []float64, covariance [][]float64) {
	size := len(at[0].Mean)
	mean = make([]float64, size)
	for k, v := range at {
		floats.AddScaled(mean, weights[k], v.Mean)
	}
	flat := make([]float64, size*size)
	for k, v := range at {
		for entry, within := range v.Cov {
			c, d := entry/size, entry%size
			flat[entry] += weights[k] * (within + (v.Mean[c]-mean[c])*(v.Mean[d]-mean[d]))
		}
	}
	return mean, slices.Collect(slices.Chunk(flat, size))
}

// logChance returns the log probability of a class under draw k, given its functions at a point.
func (s *classSummary) logChance(k int, v latent.Vector, class int) float64 {
	if s.simplex == nil {
		return s.likelihoods[k].Tilt(likelihood.Datum{Y: float64(class)}, v.Mean[0], v.Cov[0]+v.Noise[0]).LogMass
	}
	return math.Log(s.chances(k, v)[class])
}

// chances returns the probability of each of many classes under draw k, and fills in the draw's shares.
func (s *classSummary) chances(k int, v latent.Vector) []float64 {
	points := s.simplex.Points()
	return s.simplex.Average(v.Mean, v.Noisy(), s.shares.View(0, k*points, len(s.classes), points))
}

// twoClasses returns the log probabilities at point i under one function, and their
// intervals: the function's, with its noise, through the link.
func (s *classSummary) twoClasses(i int, at []latent.Vector) (logs, lower, upper []float64) {
	for class := range 2 {
		logs = append(logs, floats.LogSumExp(list.Make(len(at), func(k int) float64 {
			return math.Log(s.weights[k]) + s.logChance(k, at[k], class)
		})))
	}
	floats.AddConst(-floats.LogSumExp(logs), logs)

	z := dist.Z(s.Level)
	f := dist.Mixture{
		Weights: s.weights,
		Means:   list.Map(at, func(v latent.Vector) float64 { return v.Mean[0] }),
		SDs:     list.Map(at, func(v latent.Vector) float64 { return math.Sqrt(v.Cov[0]) }),
	}
	band := f.Summary(z)
	s.Latent.Set(i, band)
	if at[0].Noise[0] > 0 {
		f.SDs = list.Map(at, func(v latent.Vector) float64 { return math.Sqrt(v.Cov[0] + v.Noise[0]) })
		band = f.Summary(z)
	}
	chance := func(class, f float64) float64 {
		return math.Exp(s.likelihoods[0].Log(likelihood.Datum{Y: class}, f).Value)
	}
	lower = []float64{chance(0, band.Upper), chance(1, band.Lower)}
	upper = []float64{chance(0, band.Lower), chance(1, band.Upper)}
	return logs, lower, upper
}

// manyClasses returns the log probabilities under a function for each class and,
// unless the query is brief, their intervals.
func (s *classSummary) manyClasses(_ int, at []latent.Vector) (logs, lower, upper []float64) {
	size := len(s.classes)
	total := make([]float64, size)
	for k, v := range at {
		floats.AddScaled(total, s.weights[k], s.chances(k, v))
	}
	for c := 0; c < size && !s.query.Brief; c++ {
		shares := s.weighted(s.shares.Row(c))
		tail := int((1 - s.Level) / 2 * float64(len(shares)))
		lower = append(lower, dist.Select(shares, tail))
		upper = append(upper, dist.Select(shares, len(shares)-1-tail))
	}
	return list.Map(total, math.Log), lower, upper
}

// weighted thins each draw's shares evenly, in place, to as many as its weight deserves.
func (s *classSummary) weighted(shares []float64) []float64 {
	points, heaviest := s.simplex.Points(), floats.Max(s.weights)
	kept := shares[:0]
	for k, weight := range s.weights {
		for j, share := range shares[k*points:][:points] {
			turns := float64(j) * math.Phi
			if turns-math.Floor(turns) < weight/heaviest {
				kept = append(kept, share)
			}
		}
	}
	return kept
}
