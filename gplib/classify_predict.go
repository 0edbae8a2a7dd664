package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// The softmax is averaged over so many points: in all, for a rough answer, and
// at least for each draw of the parameters.
const softmaxPoints, roughPoints, drawPoints = 4096, 512, 256

func (r classResponse) predict(ctx context.Context, m *Model, x cov.Points, q question) (*Prediction, *estimate, error) {
	if q.known != nil {
		return nil, nil, refuseErrors(q.known, r.traits())
	}
	n, thetas, size := x.Len(), m.mixture(q.draws), r.traits().functions
	if err := reserve(8*float64(n)*float64((size+8)*(size+8)), "predicting "+count(n, "point"), "predict fewer at a time"); err != nil {
		return nil, nil, err
	}
	prior, err := m.mean.at(x)
	if err != nil {
		return nil, nil, err
	}
	s := r.newClassSummary(m, x, q, len(thetas))
	defer progress.Report(ctx, progress.Update{Task: "predicting", Fraction: 1, Done: true})
	batch := max(64, min(1<<13, 1<<23/(len(thetas)*(size+4)*(size+4))))
	for lo := 0; lo < n; lo += batch {
		hi, parts := min(n, lo+batch), make([][]latent.Vector, len(thetas))
		err := m.eachPosterior(ctx, thetas, func(k int, w *linalg.Worker, p posterior) (err error) {
			done := float64(lo) + float64(k*(hi-lo))/float64(len(thetas))
			progress.Report(ctx, progress.Update{Task: "predicting", Fraction: done / float64(n)})
			if parts[k], err = p.(vectorPosterior).Vectors(ctx, w, x.Slice(lo, hi)); err == nil {
				addPriorMean(parts[k], prior[lo:hi])
			}
			return err
		})
		if err == nil {
			err = s.add(ctx, parts)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return s.p, s.e, nil
}

func (r classResponse) leftOut(ctx context.Context, m *Model, level float64) (*Prediction, *estimate, error) {
	vectors, err := m.leftOutVectors(ctx)
	if err != nil {
		return nil, nil, err
	}
	s := r.newClassSummary(m, m.data.x, question{level: level, y: m.data.y, brief: true}, 1)
	return s.p, s.e, s.add(ctx, [][]latent.Vector{vectors})
}

// A classSummary turns the latent functions into a prediction, point by point.
type classSummary struct {
	classResponse
	q       question
	p       *Prediction
	e       *estimate
	prior   []float64 // the mean prior variance of the functions at each point
	simplex *likelihood.Simplex
	shares  linalg.Matrix // of each class, at the simplex's points for each draw
}

func (r classResponse) newClassSummary(m *Model, x cov.Points, q question, draws int) *classSummary {
	s := &classSummary{classResponse: r, q: q, p: &Prediction{Classes: slices.Clone(r.classes), model: m, x: x, level: q.level}, e: &estimate{}}
	covs := slices.Compact(m.classCovs())
	s.prior = make([]float64, x.Len())
	for _, c := range covs {
		variances, _ := cov.Target{Cov: c, X: x}.Variances(linalg.NewWorker(1), m.theta)
		floats.AddScaled(s.prior, 1/float64(len(covs)), variances)
	}
	if size := r.traits().functions; size > 1 {
		points := softmaxPoints
		if q.brief && q.draws > 0 {
			points = roughPoints
		}
		s.simplex = likelihood.NewSimplex(size, max(drawPoints, points/draws))
		s.shares = linalg.New(size, draws*s.simplex.Points())
	}
	return s
}

// add appends some points, given their functions under each draw of the parameters.
func (s *classSummary) add(ctx context.Context, draws [][]latent.Vector) error {
	p := s.p
	for j := range draws[0] {
		if err := ctx.Err(); err != nil {
			return err
		}
		i, at := len(p.Class), apply(draws, func(d []latent.Vector) latent.Vector { return d[j] })
		summarise := s.twoClasses
		if s.simplex != nil {
			summarise = s.manyClasses
		}
		logs, lower, upper := summarise(at)
		p.Class, p.Probability = append(p.Class, s.classes[floats.MaxIdx(logs)]), append(p.Probability, apply(logs, math.Exp))
		p.ProbabilityLower, p.ProbabilityUpper = append(p.ProbabilityLower, lower), append(p.ProbabilityUpper, upper)
		mean, covariance := mixVectors(at)
		p.FunctionMean, p.FunctionCov = append(p.FunctionMean, mean), append(p.FunctionCov, covariance)
		variance := stat.Mean(apply(sequence(len(mean)), func(c int) float64 { return covariance[c][c] }), nil)
		if s.e.unexplained = append(s.e.unexplained, variance/s.prior[i]); s.q.y != nil {
			s.e.logDensity = append(s.e.logDensity, logs[int(s.q.y[i])])
		}
	}
	return nil
}

// mixVectors returns the mean and covariance of a mixture.
func mixVectors(at []latent.Vector) (mean []float64, covariance [][]float64) {
	size, weight := len(at[0].Mean), 1/float64(len(at))
	mean, flat := make([]float64, size), make([]float64, size*size)
	for _, v := range at {
		floats.AddScaled(mean, weight, v.Mean)
	}
	for _, v := range at {
		for k, c := range v.Cov {
			flat[k] += weight * (c + (v.Mean[k/size]-mean[k/size])*(v.Mean[k%size]-mean[k%size]))
		}
	}
	return mean, slices.Collect(slices.Chunk(flat, size))
}

// twoClasses returns the log probabilities under one function, and their intervals:
// the function's, with its noise, through the link.
func (s *classSummary) twoClasses(at []latent.Vector) (logs, lower, upper []float64) {
	link, p := s.link(), s.p
	for class := range 2 {
		d := likelihood.Datum{Y: float64(class)}
		logs = append(logs, floats.LogSumExp(apply(at, func(v latent.Vector) float64 {
			return likelihood.Tilt(link, d, v.Mean[0], v.Cov[0]+v.Noise[0]).LogMass
		})))
	}
	floats.AddConst(-floats.LogSumExp(logs), logs)

	z, means := distuv.UnitNormal.Quantile((1+s.q.level)/2), apply(at, func(v latent.Vector) float64 { return v.Mean[0] })
	f := normalMixture{means, apply(at, func(v latent.Vector) float64 { return math.Sqrt(v.Cov[0]) })}
	sd, lo, hi := f.interval(z)
	p.LatentMean, p.LatentSD = append(p.LatentMean, f.mean()), append(p.LatentSD, sd)
	p.LatentLower, p.LatentUpper = append(p.LatentLower, lo), append(p.LatentUpper, hi)
	if at[0].Noise[0] > 0 {
		_, lo, hi = normalMixture{means, apply(at, func(v latent.Vector) float64 { return math.Sqrt(v.Cov[0] + v.Noise[0]) })}.interval(z)
	}
	chance := func(class, f float64) float64 { return math.Exp(link.Log(likelihood.Datum{Y: class}, f).Value) }
	return logs, []float64{chance(0, hi), chance(1, lo)}, []float64{chance(0, lo), chance(1, hi)}
}

// manyClasses returns the log probabilities under the softmax and, unless the question is brief, their intervals.
func (s *classSummary) manyClasses(at []latent.Vector) (logs, lower, upper []float64) {
	size, points := len(s.classes), s.simplex.Points()
	total := make([]float64, size)
	for k, v := range at {
		floats.AddScaled(total, 1/float64(len(at)), s.simplex.Average(v.Mean, v.Noisy(), s.shares.View(0, k*points, size, points)))
	}
	for c := 0; c < size && !s.q.brief; c++ {
		shares := s.shares.Row(c)
		tail := int((1 - s.q.level) / 2 * float64(len(shares)))
		lower, upper = append(lower, nthSmallest(shares, tail)), append(upper, nthSmallest(shares, len(shares)-1-tail))
	}
	return apply(total, math.Log), lower, upper
}

// nthSmallest returns what sorting would put at place n, in linear time, and reorders v (Hoare's Find).
func nthSmallest(v []float64, n int) float64 {
	for lo, hi := 0, len(v)-1; lo < hi; {
		i, j, pivot := lo, hi, v[n]
		for i <= j {
			for v[i] < pivot {
				i++
			}
			for pivot < v[j] {
				j--
			}
			if i <= j {
				v[i], v[j] = v[j], v[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
	return v[n]
}

// classView shows classes and their probabilities.
type classView struct{}

func (classView) outcome(p *Prediction) ([]float64, float64) {
	m, variance := p.model, 0.0
	for _, n := range m.settings.response.(classResponse).counts(m.data.y) {
		share := float64(n) / float64(m.Len())
		variance += share * (1 - share)
	}
	return slices.Concat(p.Probability...), math.Sqrt(variance)
}

// byClass returns one class's column of a table by point and class.
func byClass(rows [][]float64, c int) []float64 {
	return apply(rows, func(row []float64) float64 { return row[c] })
}

// probabilityColumns are headed by the labels.
func probabilityColumns(classes []string, probability [][]float64) []*table.Column {
	return apply(sequence(len(classes)), func(c int) *table.Column { return table.Numbers(classes[c], byClass(probability, c)) })
}

func (classView) predictionColumns(p *Prediction) []*table.Column {
	ends := func(ends [][]float64) []float64 {
		return apply(sequence(len(ends)), func(i int) float64 { return ends[i][slices.Index(p.Classes, p.Class[i])] })
	}
	columns := slices.Concat([]*table.Column{table.Texts("class", p.Class)}, probabilityColumns(p.Classes, p.Probability))
	return append(columns, table.Numbers("probability lower", ends(p.ProbabilityLower)), table.Numbers("probability upper", ends(p.ProbabilityUpper)))
}
