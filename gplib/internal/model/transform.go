package model

import (
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// transform returns the spec's, which has no kind if there is none.
func (s Spec) transform(l *likelihood.Kind) (warp.Choice, error) {
	if s.Transform == "" {
		return warp.Choice{}, nil
	}
	choice, err := warp.Parse(s.Transform)
	if err == nil && l.Support != likelihood.Reals {
		err = fmt.Errorf("a transform is for measured numbers, and the %s likelihood has a link of its own; leave out the transform", l.Name)
	}
	return choice, err
}

// checkTransformable names the first of a complete y that the spec's transform cannot take.
func (s Spec) checkTransformable(l *likelihood.Kind, y input.Column) error {
	choice, err := s.transform(l)
	if err != nil || choice.Kind == nil {
		return err
	}
	for i, v := range y.Values {
		if err := choice.Check(v); err != nil {
			return fmt.Errorf("%s: %w", y.Place(i), err)
		}
	}
	return nil
}

// bindTransform returns the spec's transform for some rows, or nil, and the rows as it makes them at its starts.
func (s Spec) bindTransform(l *likelihood.Kind, rows obs.Rows) (t *warp.Transform, modelled obs.Rows, err error) {
	choice, err := s.transform(l)
	if err != nil || choice.Kind == nil {
		return nil, rows, err
	}
	t = choice.Bind(rows)
	modelled = t.RowsAt(infer.Starts(t.Params))
	return t, modelled, CheckSpread(modelled.Y)
}

func transformParams(t *warp.Transform) []param.Param {
	if t == nil {
		return nil
	}
	return t.Params
}

// fittedTransform returns the transform if it has parameters.
func (p *Problem) fittedTransform() *warp.Transform {
	if transformParams(p.Transform) == nil {
		return nil
	}
	return p.Transform
}

// OfTransform reports whether parameter i is the transform's.
func (p *Problem) OfTransform(i int) bool {
	return i >= len(p.Params)-len(transformParams(p.Transform))
}

// TransformName returns the transform as a user names it, or "".
func (p *Problem) TransformName() string {
	if p.Transform == nil {
		return ""
	}
	return p.Transform.String()
}

// LogJacobian turns an engine's log evidence into that of y.
func (p *Problem) LogJacobian() float64 {
	if p.Transform == nil {
		return 0
	}
	return p.Transform.LogJacobian
}

// Linear reports whether y is the function plus noise.
func (p *Problem) Linear() bool { return p.Transform == nil && p.Likelihood.Link.Identity() }

// response returns what ties y to the function under some draws.
func (p *Problem) response(draws []Draw) likelihood.Response {
	r := likelihood.Response{Likelihoods: list.Map(draws, func(d Draw) likelihood.Likelihood { return p.LikelihoodAt(d.Theta) })}
	if p.Transform != nil {
		r.Transform = p.Transform.Kind
		r.Warps = list.Map(draws, func(d Draw) warp.Func { return p.Transform.At(d.Theta) })
	}
	return r
}

// Standardised returns the errors of predicting y, in sds. A transformed y is
// skewed, so they are then taken on the scale of the model, from the interval.
func (e *Estimate) Standardised(p *Predictive, y []float64) []float64 {
	o := p.Observed
	if e.Transform == nil {
		return list.Make(len(y), func(i int) float64 { return (y[i] - o.Mean[i]) / o.SD[i] })
	}
	g, z := e.Transform.At(e.Theta), dist.Z(p.Level)
	return list.Make(len(y), func(i int) float64 {
		middle := p.Latent.Mean[i]
		return z * (g.Forward(y[i]) - middle) / (g.Forward(o.Upper[i]) - middle)
	})
}

// Middle returns what a picture draws through a band, and its name. The mean of a transformed y may lie outside it.
func (p *Problem) Middle(predicted *Predictive) (values []float64, name string) {
	if p.Transform != nil {
		return predicted.Median, "median"
	}
	return predicted.Observed.Mean, "mean"
}
