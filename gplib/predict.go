package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Prediction describes, at each point, a new observation y* and the function f* beneath it.
type Prediction struct {
	Mean, SD, Lower, Upper []float64 // of y*, noise included; nil for classes

	// Of f*, which for counts is the log of the rate. They are nil under the softmax.
	LatentMean, LatentSD, LatentLower, LatentUpper []float64

	// Cov and LatentCov are the covariances between the points, of y* and of f*.
	// They are nil unless [Joint] asks for them, and Cov is nil for counts and classes.
	Cov, LatentCov [][]float64

	// The rest are for classes only.
	Classes []string // the labels
	Class   []string // the likeliest at each point
	// Probability is by point and class, and has a credible interval.
	Probability, ProbabilityLower, ProbabilityUpper [][]float64
	// FunctionMean and FunctionCov describe at each point the latent functions:
	// one or, under the softmax, one for each class.
	FunctionMean [][]float64
	FunctionCov  [][][]float64

	model    *Model
	x        cov.Points
	level    float64
	warnings []string
}

// Predict returns the posterior at the points x. With several inputs, a flat
// slice is one point, and a table's columns are matched by name.
//
// Options: [Level], [Joint], [Errors] (those of the new observations).
func (m *Model) Predict(ctx context.Context, x any, opts ...Option) (*Prediction, error) {
	s, err := newSettings("Predict", opts, "Level", "Joint", "Errors")
	if err != nil {
		return nil, err
	}
	if m.isOutput(x) {
		return nil, fmt.Errorf("column %q is what the model predicts; give it %q", m.output, m.Inputs())
	}
	points, err := toPoints(m.cov, x)
	if err != nil {
		return nil, err
	}
	if len(s.errors) == 1 {
		s.errors = slices.Repeat(s.errors, points.Len())
	}
	if s.errors != nil && (len(s.errors) != points.Len() || slices.ContainsFunc(s.errors, math.IsNaN)) {
		return nil, fmt.Errorf("x has %s; errors needs one number for all of them, or one for each", count(points.Len(), "row"))
	}
	p, e, err := m.predict(ctx, points, question{level: s.level, known: observations{errors: s.errors}.variances()})
	if err != nil {
		return nil, err
	}
	p.warnings = slices.Concat(p.warnings, m.yearsAsDays(points), m.farFromData(points, e), p.wildMeans())
	if i := slices.IndexFunc(e.latent.sd, func(sd float64) bool { return math.IsNaN(sd - sd) }); i >= 0 && p.Class == nil {
		return nil, fmt.Errorf("the prediction at %s overflows; ask nearer to the data", pointText(m.cov.Columns, points, i))
	}
	if s.joint {
		err = p.addJoint(ctx)
	}
	return p, err
}

// isOutput reports whether x is a lone column with the name of y.
func (m *Model) isOutput(x any) bool {
	if t, ok := x.(*table.Table); ok && t != nil && len(t.Columns()) == 1 {
		x = t.Columns()[0]
	}
	c, ok := x.(*table.Column)
	return ok && c != nil && c.Name() == m.output && !slices.Contains(m.Inputs(), m.output)
}

// predict asks q of the whole model at x.
func (m *Model) predict(ctx context.Context, x cov.Points, q question) (*Prediction, *estimate, error) {
	return m.settings.response.predict(ctx, m, x, q)
}

func (m *Model) predictNumbers(ctx context.Context, x cov.Points, q question) (p *Prediction, e *estimate, err error) {
	q.target = cov.Target{Cov: m.cov, X: x}
	if q.offset, err = m.mean.at(x); err != nil {
		return nil, nil, err
	}
	if e, err = m.estimate(ctx, q); err != nil {
		return nil, nil, err
	}
	return m.numbers(x, q.level, e), e, nil
}

// numbers returns an estimate as a prediction.
func (m *Model) numbers(x cov.Points, level float64, e *estimate) *Prediction {
	p := &Prediction{
		Mean: e.expected, SD: e.observed.sd, Lower: e.observed.lower, Upper: e.observed.upper,
		LatentMean: e.mean, LatentSD: e.latent.sd, LatentLower: e.latent.lower, LatentUpper: e.latent.upper,
		model: m, x: x, level: level,
	}
	if e.negative < 0 {
		p.warnings = []string{fmt.Sprintf(`variances as low as %.2g were taken as 0: the covariance matrix is nearly singular; add "+noise"`, e.negative)}
	}
	return p
}

// addJoint adds the covariances. Those of a mixture are the mean covariance plus the covariance of the means.
func (p *Prediction) addJoint(ctx context.Context) error {
	m, n := p.model, p.x.Len()
	if err := cmp.Or(m.oneFunction("gp.Joint"), m.reserveJoint(n)); err != nil {
		return err
	}
	centre, err := m.mean.at(p.x)
	if err != nil {
		return err
	}
	simd.Axpby(centre, 1, p.LatentMean, -1, centre)
	total, thetas := linalg.New(n, n), m.mixture(0)
	err = m.eachPosterior(ctx, thetas, func(_ int, w *linalg.Worker, post posterior) error {
		mean, joint, err := post.Joint(ctx, w, p.x)
		if err != nil {
			return err
		}
		for i := range n {
			for j, v := range joint.Row(i) {
				if len(thetas) > 1 {
					v += (mean[i] - centre[i]) * (mean[j] - centre[j])
				}
				total.Row(i)[j] += v / float64(len(thetas))
			}
		}
		return nil
	})
	for i := range n {
		latent := slices.Clip(total.Row(i))
		latent[i], p.LatentCov = p.LatentSD[i]*p.LatentSD[i], append(p.LatentCov, latent)
		if m.traits().function == "" {
			p.Cov = append(p.Cov, slices.Clone(latent))
			p.Cov[i][i] = p.SD[i] * p.SD[i]
		}
	}
	return err
}

func (m *Model) reserveJoint(n int) error {
	return reserve(8*float64(n)*float64(3*n+m.Len()), "the joint covariance of "+count(n, "point"), "ask for fewer points")
}

// Warnings returns the reasons to doubt the prediction, apart from the model's own.
func (p *Prediction) Warnings() []string { return slices.Clone(p.warnings) }
