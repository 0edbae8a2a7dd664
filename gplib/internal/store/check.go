package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// check refuses a record that no fit gives, before anything indexes by it.
func (m *Model) check() error {
	n := len(m.Y)
	if n == 0 || len(m.Inputs) == 0 || len(m.Inputs) > input.MaxColumns {
		return Damaged("it holds no data, or too many columns")
	}
	agree := Usable(m.Y, n)
	for _, values := range m.Extras {
		agree = agree && Usable(values, n)
	}
	for _, in := range m.Inputs {
		agree = agree && in.holds(in.Values, n)
	}
	methods := infer.Methods()
	switch {
	case !agree:
		return Damaged("its columns do not agree")
	case m.SharedNoise < 0 || m.SharedNoise >= 1:
		return Damaged("its shared noise is not a correlation")
	case m.Mean.Trend != nil && !m.Mean.Trend.valid(len(m.Inputs)):
		return Damaged("its mean function is not valid")
	case !slices.Contains(methods, m.Method) || !slices.Contains(methods, m.Fit.Method) || model.Optimizers[m.Fit.Optimizer] == nil:
		return Damaged("its method is not valid")
	case m.Fit.Draws < 0 || m.Fit.Draws > model.MaxDraws:
		return Damaged("its method is not valid")
	case m.Fit.BestFit && m.Fit.Bayes, m.Average != nil && (m.Fit.BestFit || m.Chains != nil):
		return Damaged("its draws do not suit its method")
	case m.Inducing != nil && !m.Inducing.valid(m.Inputs):
		return Damaged("its inducing points do not agree")
	}
	_, errMean := mean.Find(m.Mean.Name)
	l, errLikelihood := likelihood.Parse(m.Likelihood)
	if err := cmp.Or(errMean, errLikelihood); err != nil {
		return fmt.Errorf("%w; the file may need a newer gpnb", err)
	}
	return cmp.Or(m.checkOutput(l.Kind), m.checkTransform())
}

func (m *Model) checkTransform() error {
	if m.Transform == "" {
		return nil
	}
	t, err := warp.Parse(m.Transform)
	if err != nil {
		return fmt.Errorf("%w; the file may need a newer gpnb", err)
	}
	if slices.ContainsFunc(m.Y, func(y float64) bool { return !t.Takes(y) }) {
		return Damaged("its y does not suit its transform")
	}
	return nil
}

func (m *Model) checkOutput(l *likelihood.Kind) error {
	if l.Support == likelihood.Successes && !areShares(m.Y, m.Extras[obs.Trials]) {
		return Damaged("its y does not suit its trials")
	}
	if l.Support != likelihood.Classes {
		if m.Classes != nil || slices.ContainsFunc(m.Y, func(y float64) bool { return l.Check(y) != nil }) {
			return Damaged("its y does not suit its likelihood")
		}
		return nil
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(m.Classes)))
	if len(distinct) < max(2, len(m.Classes)) || !indexes(m.Y, len(m.Classes)) {
		return Damaged("its classes are not valid")
	}
	return nil
}

// areShares reports whether each y is a whole number of successes over its trials.
func areShares(y, trials []float64) bool {
	for i, n := range trials {
		successes := math.Round(y[i] * n)
		if cmp.Or(likelihood.CheckTrials(n), likelihood.CheckSuccesses(successes, n)) != nil || successes/n != y[i] {
			return false
		}
	}
	return len(trials) == len(y)
}

// Usable reports whether there are n values, none too large.
func Usable(values []float64, n int) bool {
	return len(values) == n && !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) > obs.MaxMagnitude })
}

// indexes reports whether the values are all places among n things.
func indexes(values []float64, n int) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v < 0 || v >= float64(n) || v != math.Trunc(v) })
}

// holds reports whether the column could have these n values.
func (in Input) holds(values []float64, n int) bool {
	return Usable(values, n) && (in.Levels == nil || indexes(values, len(in.Levels)))
}

func (t *Trend) valid(inputs int) bool {
	const maxDegree = 10
	return t.Degree >= 0 && t.Degree <= maxDegree && len(t.Centres) == len(t.Columns) && len(t.Scales) == len(t.Columns) &&
		!slices.ContainsFunc(t.Columns, func(j int) bool { return j < 0 || j >= inputs })
}

func (z *Inducing) valid(inputs []Input) bool {
	if len(z.Points) != len(inputs) || z.Count < 0 || z.Count > infer.MaxInducing {
		return false
	}
	n := z.Points.Len()
	for j, values := range z.Points {
		if !inputs[j].holds(values, n) {
			return false
		}
	}
	return n > 0 && n <= infer.MaxInducing
}
