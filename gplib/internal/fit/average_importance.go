package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/design"
)

// proposalDF gives proposals heavier tails than the posterior's, which keeps the weights bounded.
const proposalDF = 4

// A proposal is a Student's t with a normal's shape, and the number of points taken from it.
type proposal struct {
	normal
	count int
}

// logWeight returns the log of its count times its density at v, up to a constant.
func (p proposal) logWeight(v []float64) float64 {
	power := (proposalDF + float64(len(v))) / 2
	return math.Log(float64(p.count)) - p.logVolume - power*math.Log(1+p.squaredDistance(v)/proposalDF)
}

// An importanceSample weighs every point against the mixture of all the proposals
// so far (Cornuet, Marin, Mira and Robert 2012).
type importanceSample struct {
	proposals []proposal
	points    [][]float64
	values    []float64
}

// importanceSample draws about each mode, and then again and again about the heaviest point
// so far, which is where the proposals fall shortest (Raftery and Bao 2010). It needs no gradients.
func (a *averager) importanceSample(ctx context.Context, modes []mode) (cloud, error) {
	const (
		batches, rounds, mostPoints = 10, 6, 600 // the modes have the batches that the rounds leave
		narrowing                   = 0.7        // of the cloud's sd, about its heaviest point
	)
	batch := min(mostPoints, a.plan.evaluations) / batches
	var s importanceSample
	for i, share := range modeShares(modes) {
		// Laplace's masses are rough, so half of the points go to the modes alike.
		count := math.Ceil(float64((batches-rounds)*batch) * (share + 1/float64(len(modes))) / 2)
		if err := a.propose(ctx, &s, proposal{modes[i].normal, int(count)}); err != nil {
			return cloud{}, err
		}
	}
	for range rounds {
		c := s.cloud()
		if len(c.points) <= 2*a.space.Len() {
			break
		}
		shape := normalOf(c.points[floats.MaxIdx(c.weights)], c.covariance(), func(variance float64) float64 {
			return narrowing * math.Sqrt(max(variance, 1e-24))
		})
		if err := a.propose(ctx, &s, proposal{shape, batch}); err != nil {
			return cloud{}, err
		}
	}
	return s.cloud(), nil
}

// modeShares returns each mode's share of the mass.
func modeShares(modes []mode) []float64 {
	shares := make([]float64, len(modes))
	for i, m := range modes {
		shares[i] = math.Exp(m.logMass - modes[0].logMass)
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// propose adds a proposal's quasi-random points to the sample.
func (a *averager) propose(ctx context.Context, s *importanceSample, p proposal) error {
	n := len(p.centre)
	s.proposals = append(s.proposals, p)
	z := make([]float64, n)
	for _, u := range design.Halton(p.count, n+1, a.random) {
		for k := range u {
			u[k] = max(1e-9, min(1-1e-9, u[k]))
		}
		stretch := math.Sqrt(proposalDF / distuv.ChiSquared{K: proposalDF}.Quantile(u[n]))
		for k := range z {
			z[k] = stretch * distuv.UnitNormal.Quantile(u[k])
		}
		v := p.at(z)
		value, err := a.target.Value(ctx, v)
		if err != nil {
			return err
		}
		if !math.IsInf(value, 0) {
			s.points = append(s.points, v)
			s.values = append(s.values, value)
		}
	}
	return nil
}

// cloud returns the points that have any weight to speak of.
func (s *importanceSample) cloud() (c cloud) {
	const negligible = 7 // nats below the heaviest
	if len(s.points) == 0 {
		return c
	}
	logWeights, parts := slices.Clone(s.values), make([]float64, len(s.proposals))
	for i, v := range s.points {
		for j, p := range s.proposals {
			parts[j] = p.logWeight(v)
		}
		logWeights[i] -= floats.LogSumExp(parts)
	}
	heaviest := floats.Max(logWeights)
	for i, w := range logWeights {
		if w > heaviest-negligible {
			c.add(s.points[i], math.Exp(w-heaviest))
		}
	}
	c.normalise()
	return c
}
