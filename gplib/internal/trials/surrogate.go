package trials

import (
	"context"
	"fmt"
	"math"
	"slices"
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
	fit       *model.Fit
	warp      warp
	noise     float64 // as a share of the spread of the values; 0 if rounding may be all of it
	features  func(rows [][]float64) cov.Points
	plausible []entrant // those of its contest that cannot be ruled out, itself among them
}

// An entrant is a model in a contest.
type entrant struct {
	fit      *model.Fit
	warp     warp
	evidence float64
}

// A form writes a covariance from the name of its stationary term.
type form func(term string) string

func joint(term string) string { return term + "(ard)+noise" }

// quadratic adds a response surface, which settles a bowl in few more trials than it has coefficients.
func quadratic(term string) string { return "poly(c=0.5)+" + joint(term) }

// additive adds a curve along each of d inputs (Duvenaud, Nickisch and Rasmussen 2011).
// Every trial tells about each curve, so it finds basins that no trial has been near.
func additive(d int) form {
	return func(term string) string {
		curves := list.Make(d, func(j int) string { return fmt.Sprintf("%s[%d](l=@l,sf=@sf)+", term, j) })
		return strings.Join(curves, "") + joint(term)
	}
}

const roughTerm, smoothTerm = "matern52", "se"

// clearEvidence is the lead, in nats, that a noisy model needs over an exact one before its noise is believed.
const clearEvidence = 3

// decisiveEvidence is the lead that rules a model out.
const decisiveEvidence = 5

// A contest keeps the likeliest of the models that it has fitted to one result.
type contest struct {
	frame   frame
	options Options
	y       []float64

	best     Surrogate
	form     form
	evidence float64 // of the result in its own units, with the priors
	exact    float64 // the best evidence of a model that sees no noise
	near     []entrant
}

// enter fits a model from some starts of its noise.
func (c *contest) enter(ctx context.Context, shape form, term string, w warp, noises ...float64) error {
	vs := list.Map(c.y, w.forward)
	f, err := c.frame.fit(ctx, shape(term), c.options, vs, noises...)
	if err != nil {
		return err
	}
	evidence, noise := f.Value+w.logSlope(vs), noiseShare(f)
	if noise <= faintNoise {
		c.exact = max(c.exact, evidence)
	}
	if evidence > c.evidence {
		c.best = Surrogate{fit: f, warp: w, noise: noise}
		c.form = shape
		c.evidence = evidence
	}
	c.near = append(c.near, entrant{f, w, evidence})
	c.near = slices.DeleteFunc(c.near, func(e entrant) bool { return e.evidence < c.evidence-decisiveEvidence })
	return nil
}

// enterWarps takes them in order, for as long as each is the best so far.
func (c *contest) enterWarps(ctx context.Context, tried []warp) error {
	for _, w := range tried {
		err := c.enter(ctx, joint, roughTerm, w, usualNoise, muchNoise)
		if err != nil || c.best.warp != w {
			return err
		}
	}
	return nil
}

// enterForms tries the other forms, and then the best of all with a smoother term.
func (c *contest) enterForms(ctx context.Context, straight warp) error {
	someNoise := math.Sqrt(usualNoise * muchNoise)
	if d := len(c.frame.columns); d > 1 && d <= maxInputs {
		for _, w := range slices.Compact([]warp{straight, c.best.warp}) {
			if err := c.enter(ctx, additive(d), roughTerm, w, someNoise); err != nil {
				return err
			}
		}
	}
	if err := c.enter(ctx, quadratic, roughTerm, straight, someNoise); err != nil {
		return err
	}
	return c.enter(ctx, c.form, smoothTerm, c.best.warp, max(someNoise, c.best.noise))
}

// fitSurrogate returns the likeliest model of result m; nil if it is known, or until two of its values differ.
func (l Log) fitSurrogate(ctx context.Context, m int, o Options) (*Surrogate, error) {
	y := Results(l.Those(Trial.Done), m)
	if l.isKnown(m) || dist.Constant(y) {
		return nil, nil
	}
	tried := warps(y, l.Goals[m])
	size := math.Abs(tried[0].unit)
	if o.Surrogate != "" && size < obs.MaxMagnitude && size > 1/obs.MaxMagnitude {
		tried = []warp{{unit: sign(l.Goals[m])}} // the string is in the units of y
	}
	c := contest{frame: l.studyFrame(m, o), options: o, y: y, evidence: math.Inf(-1), exact: math.Inf(-1)}
	if err := c.enterWarps(ctx, tried); err != nil {
		return nil, err
	}
	plain := entrant{fit: c.best.fit, warp: c.best.warp} // it assumes least, so it is never ruled out
	if o.Surrogate == "" && len(y) >= l.opening() {
		if err := c.enterForms(ctx, tried[0]); err != nil {
			return nil, err
		}
	}
	best := c.best
	best.plausible = append(slices.DeleteFunc(c.near, func(e entrant) bool { return e.fit == plain.fit }), plain)
	if c.evidence-c.exact < clearEvidence {
		best.noise = 0
	}
	best.features = func(rows [][]float64) cov.Points { return l.features(o)(list.Map(rows, l.Space.Unit)) }
	return &best, nil
}

func noiseShare(f *model.Fit) float64 {
	const rounding = 1e-5
	priors, noises := cov.Target{Cov: f.Cov, X: f.Rows.X}.Variances(linalg.NewWorker(1), f.Theta)
	noise := math.Sqrt(dist.Mean(noises))
	if noise <= rounding*math.Sqrt(dist.Mean(priors)) {
		return 0
	}
	return noise / dist.SD(f.Rows.Y)
}

// seesNoise reports whether the fitted noise is above a share of the spread of the values.
func (s *Surrogate) seesNoise(share float64) bool { return s.noise > share }

// outcome returns the surrogate and its goal in the units of its process.
func (s *Surrogate) outcome(g dsl.Goal) acquire.Outcome {
	f := s.fit
	a, b := s.warp.forward(g.Lo)-f.Mean.Constant, s.warp.forward(g.Hi)-f.Mean.Constant
	o := acquire.Outcome{Posterior: infer.Factored(f.Posterior), Spread: dist.SD(f.Rows.Y), Sought: g.Sense != 0, Lo: min(a, b), Hi: max(a, b)}
	if s.warp.bent {
		bend := warp{unit: 1, bent: true}
		o.Bend = &acquire.Bend{
			Forward: func(y float64) float64 { return (bend.forward(y) - f.Mean.Constant) / o.Spread },
			Back:    func(v float64) float64 { return bend.back(v*o.Spread + f.Mean.Constant) },
			Spread:  dist.SD(list.Map(f.Rows.Y, bend.back)),
		}
	}
	return o
}
