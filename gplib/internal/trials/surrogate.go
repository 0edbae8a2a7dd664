package trials

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Surrogate is a study's model of one warped result.
type Surrogate struct {
	fit      *model.Fit
	warp     warp
	evidence float64 // of the result in its own units, with the priors
	features func(rows [][]float64) cov.Points
}

const jointCov = "matern52(ard)+noise"

// additiveCov adds a curve along each of d inputs (Duvenaud, Nickisch and Rasmussen 2011).
// Every trial tells about each curve, so it finds basins that no trial has been near.
func additiveCov(d int) string {
	curves := list.Make(d, func(j int) string { return fmt.Sprintf("matern52[%d](l=@l,sf=@sf)+", j) })
	return strings.Join(curves, "") + jointCov
}

// fitSurrogate returns the likeliest model of result m; nil until two of its values differ.
func (l Log) fitSurrogate(ctx context.Context, m int, o Options) (*Surrogate, error) {
	y := Results(l.Those(Trial.Done), m)
	if dist.Constant(y) {
		return nil, nil
	}
	tried := warps(y, l.Goals[m])
	size := math.Abs(tried[0].unit)
	if o.Surrogate != "" && size < obs.MaxMagnitude && size > 1/obs.MaxMagnitude {
		tried = []warp{{unit: sign(l.Goals[m])}} // the string is in the units of y
	}
	frame := l.studyFrame(m, o)
	best := &Surrogate{evidence: math.Inf(-1)}
	try := func(source string, w warp, noises ...float64) error {
		vs := list.Map(y, w.forward)
		f, err := frame.fit(ctx, source, o, vs, noises...)
		if err != nil {
			return err
		}
		if evidence := f.Value + w.logSlope(vs); evidence > best.evidence {
			best = &Surrogate{fit: f, warp: w, evidence: evidence}
		}
		return nil
	}
	for _, w := range tried {
		if err := try(jointCov, w, usualNoise, muchNoise); err != nil {
			return nil, err
		}
	}
	if d := len(frame.columns); o.Surrogate == "" && d > 1 && d <= maxInputs && len(y) >= l.opening() {
		for _, w := range tried {
			if err := try(additiveCov(d), w, math.Sqrt(usualNoise*muchNoise)); err != nil {
				return nil, err
			}
		}
	}
	best.features = func(rows [][]float64) cov.Points { return l.features(o)(list.Map(rows, l.Space.Unit)) }
	return best, nil
}

// seesNoise reports whether the fitted noise is above a share of the spread of the values, and above what rounding adds.
func (s *Surrogate) seesNoise(share float64) bool {
	f := s.fit
	prior, noise := cov.Target{Cov: f.Cov, X: f.Rows.X}.Variances(linalg.NewWorker(1), f.Theta)
	return math.Sqrt(dist.Mean(noise)) > max(share*dist.SD(f.Rows.Y), 1e-5*math.Sqrt(dist.Mean(prior)))
}

// outcome returns the surrogate and its goal in the units of its process.
func (s *Surrogate) outcome(g dsl.Goal) acquire.Outcome {
	f := s.fit
	a, b := s.warp.forward(g.Lo)-f.Mean.Constant, s.warp.forward(g.Hi)-f.Mean.Constant
	return acquire.Outcome{Posterior: infer.Factored(f.Posterior), Spread: dist.SD(f.Rows.Y), Sought: g.Sense != 0, Lo: min(a, b), Hi: max(a, b)}
}

// At returns the result's median and its interval, in its own units.
func (s *Surrogate) At(ctx context.Context, x cov.Points, level float64) (middle, lower, upper []float64, err error) {
	p, err := s.fit.Predict(ctx, model.Query{X: s.features(obs.ByRow(x)), Level: level})
	if err != nil {
		return nil, nil, nil, err
	}
	middle = list.Map(p.Latent.Mean, s.warp.back)
	lower = list.Map(p.Latent.Lower, s.warp.back)
	upper = list.Map(p.Latent.Upper, s.warp.back)
	if s.warp.unit < 0 {
		lower, upper = upper, lower
	}
	return middle, lower, upper, nil
}
