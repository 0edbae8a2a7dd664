package model

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// eachJoint visits the mean and covariance of the function at x under each draw.
func (f *Fit) eachJoint(ctx context.Context, x cov.Points, draws []Draw, visit func(k int, mean []float64, joint linalg.Matrix) error) error {
	prior := f.forDraws(f.meanAt)
	unseen := f.unseen(x)
	return f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) error {
		mean, joint, err := p.Joint(ctx, w, x)
		if err != nil {
			return err
		}
		values, err := prior(cov.Target{X: x}, 0, draws[k].Theta)
		if err != nil {
			return err
		}
		floats.Add(mean, values)
		for _, phi := range unseen {
			for i, v := range phi {
				floats.AddScaled(joint.Row(i), v, phi)
			}
		}
		return visit(k, mean, joint)
	})
}

func (f *Fit) reserveJoint(n int) error {
	bytes := 8 * float64(n) * float64(3*n+f.Len())
	return budget.Reserve(bytes, "the joint covariance of "+phrase.Count(n, "point"), "ask for fewer points")
}

// Joint returns the covariances between the points of a predictive: of the function
// and, if that is in the units of y, of new observations. Those of a mixture are
// the mean covariance plus the covariance of the means.
func (f *Fit) Joint(ctx context.Context, p *Predictive) (latent, observed [][]float64, err error) {
	n := p.X.Len()
	if err := cmp.Or(f.RequireOneFunction("gp.Joint"), f.reserveJoint(n)); err != nil {
		return nil, nil, err
	}
	total := linalg.New(n, n)
	draws := f.Draws(0)
	err = f.eachJoint(ctx, p.X, draws, func(k int, mean []float64, joint linalg.Matrix) error {
		floats.Sub(mean, p.Latent.Mean)
		for i := range n {
			floats.AddScaled(total.Row(i), draws[k].Weight, joint.Row(i))
			if len(draws) > 1 {
				floats.AddScaled(total.Row(i), draws[k].Weight*mean[i], mean)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for i := range n {
		row := slices.Clip(total.Row(i))
		row[i] = p.Latent.SD[i] * p.Latent.SD[i]
		latent = append(latent, row)
		if f.Linear() {
			observed = append(observed, slices.Clone(row))
			observed[i][i] = p.Observed.SD[i] * p.Observed.SD[i]
		}
	}
	return latent, observed, nil
}

// Sample draws n functions from the posterior at the points x, without noise. It undoes any transform.
func (f *Fit) Sample(ctx context.Context, x cov.Points, n int, seed uint64) (samples [][]float64, err error) {
	if err := cmp.Or(f.RequireOneFunction("Sample"), checkSampleSize(n, x.Len()), f.reserveJoint(x.Len())); err != nil {
		return nil, err
	}
	random := dist.Random(seed)
	draws, counts := f.allot(n, random)
	err = f.eachJoint(ctx, x, draws, func(k int, mean []float64, joint linalg.Matrix) error {
		prior, _ := cov.Target{Cov: f.Cov, X: x}.Variances(linalg.NewWorker(0), draws[k].Theta)
		more, err := sampleNormal(ctx, random, counts[k], mean, joint, floats.Max(prior))
		if f.Transform != nil {
			g := f.Transform.At(draws[k].Theta)
			more = list.Map(more, func(z []float64) []float64 { return list.Map(z, g.Back) })
		}
		samples = append(samples, more...)
		return err
	})
	if len(draws) > 1 { // so that the first few are a fair sample too
		random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	}
	return samples, err
}

// allot shares n samples among the draws by their weights, by systematic resampling.
// It returns the draws that get any.
func (f *Fit) allot(n int, random *rand.Rand) (draws []Draw, counts []int) {
	all := f.Draws(0)
	if len(all) == 1 {
		return all, []int{n}
	}
	reached := random.Float64()
	given := 0
	for k, d := range all {
		reached += float64(n) * d.Weight
		upTo := min(n, int(reached))
		if k == len(all)-1 {
			upTo = n
		}
		if upTo > given {
			draws = append(draws, d)
			counts = append(counts, upTo-given)
			given = upTo
		}
	}
	return draws, counts
}

func checkSampleSize(n, points int) error {
	if n < 1 {
		return fmt.Errorf("cannot draw %d samples; ask for at least one", n)
	}
	work := fmt.Sprintf("drawing %s at %s", phrase.Count(n, "sample"), phrase.Count(points, "point"))
	return budget.Reserve(8*float64(points)*(float64(n)+2*float64(points)), work, "ask for fewer")
}

// sampleNormal returns n samples, mean + L z, given the largest prior variance.
func sampleNormal(ctx context.Context, random *rand.Rand, n int, mean []float64, k linalg.Matrix, prior float64) ([][]float64, error) {
	l, err := jitteredFactor(ctx, k, prior)
	if err != nil {
		return nil, err
	}
	samples := make([][]float64, n)
	for s := range samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v := list.Make(len(mean), func(int) float64 { return random.NormFloat64() })
		linalg.LowerMulVec(linalg.NoTrans, l, v, v)
		floats.Add(v, mean)
		samples[s] = v
	}
	return samples, nil
}

// jitteredFactor returns L. A smooth covariance at close points is singular, so
// it gets the least jitter that works, as a share of the prior variance.
func jitteredFactor(ctx context.Context, k linalg.Matrix, prior float64) (linalg.Matrix, error) {
	const mostJitter = 1e-6
	l := linalg.New(k.Rows, k.Rows)
	left := 1e-24 // the most of the prior variance that the data leave; the first try is small beside it
	for i := range k.Rows {
		left = max(left, k.At(i, i)/prior)
	}
	w := linalg.NewWorker(0)
	for jitter := min(1e-14, 1e-10*left); prior > 0; jitter *= 10 {
		l.CopyFrom(k)
		for i := range l.Rows {
			l.Row(i)[i] += jitter * prior
		}
		err := w.Cholesky(ctx, l)
		if err == nil || ctx.Err() != nil {
			break
		}
		if jitter > mostJitter {
			return l, infer.ExplainSingular(exact.ErrNotPositive)
		}
	}
	return l, ctx.Err()
}
