package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/structural"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Bound is a member as the problem that a user would pose with its string, and as package structural takes that.
type Bound struct {
	Member
	Problem *model.Problem

	places []int // in the member's theta, of each free parameter of the problem
	warp   warp.Func
	form   *structural.Form
	rows   structural.Rows // transformed, and less the prior mean
}

func (s Structure) bind(r Request, m Member) (*Bound, error) {
	kept := s.keptBy(m, r.Rows.Len())
	b := &Bound{Member: m}
	spec := model.DefaultSpec()
	spec.Cov, b.places = s.covariance(r, m)
	spec.Columns, spec.Output, spec.Seed = r.Columns, r.Output, r.Seed
	spec.Mean, spec.Transform = s.MeanText(r), specTransform(m.Transform)
	spec.Method = methodFor(len(kept))
	p, err := model.New(model.Request{Spec: spec, Rows: r.Rows.Pick(kept)})
	if err != nil {
		return nil, err
	}
	if len(list.Where(len(p.Params), func(i int) bool { return !p.Params[i].Fixed })) != len(b.places) {
		return nil, errors.New("a forecast fits no parameter of a mean or a transform; fix its value, or write the model for gp.Fit")
	}
	if p.Cov.Trend() == nil {
		return nil, fmt.Errorf("the mean %.40q has no coefficient to carry the level of the series; leave it out", spec.Mean)
	}
	b.Problem = p
	b.warp = unchanged{least: leastOf(p.Rows.Y)}
	if p.Transform != nil {
		b.warp = p.Transform.At(infer.Starts(p.Params))
	}
	var offset []float64
	b.rows, offset, err = b.rowsAt(p.Rows.X)
	if err != nil {
		return nil, err
	}
	b.rows.Y = floats.SubTo(offset, list.Map(p.Rows.Y, b.warp.Forward), offset)
	for _, row := range s.Shifts {
		if b.rows.Shifts == nil {
			b.rows.Shifts = map[int]float64{}
		}
		at, _ := slices.BinarySearch(kept, row)
		b.rows.Shifts[at] += m.ShiftSD * m.ShiftSD
	}
	b.form = &structural.Form{
		Origin: b.rows.T[0], Basis: len(b.rows.Basis),
		Seasons: list.Map(s.Seasons, func(s Season) structural.Season { return structural.Season{Period: s.Period, Harmonics: s.Harmonics} }),
	}
	return b, nil
}

// methodFor keeps a long series from the dense matrix that its large state would otherwise get it.
func methodFor(rows int) string {
	const mostDenseRows = 400
	if rows > mostDenseRows {
		return "statespace"
	}
	return infer.Auto
}

// rowsAt returns some points as package structural takes them, and the prior mean there.
func (b *Bound) rowsAt(x cov.Points) (rows structural.Rows, offset []float64, err error) {
	offset, err = b.Problem.Mean.At(x, infer.Starts(b.Problem.Params))
	if err != nil {
		return rows, nil, err
	}
	return structural.Rows{T: x[0], Basis: b.Problem.Cov.Trend().At(x)}, offset, nil
}

// latest returns the last n rows, with a form that begins where they do.
func (b *Bound) latest(n int) (*structural.Form, structural.Rows) {
	skip := b.rows.Len() - n
	if skip <= 0 {
		return b.form, b.rows
	}
	rows := structural.Rows{
		T: b.rows.T[skip:], Y: b.rows.Y[skip:], Shifts: map[int]float64{},
		Basis: list.Map(b.rows.Basis, func(function []float64) []float64 { return function[skip:] }),
	}
	for row, variance := range b.rows.Shifts {
		if row > skip {
			rows.Shifts[row-skip] = variance
		}
	}
	form := *b.form
	form.Origin = rows.T[0]
	return &form, rows
}

// theta returns the problem's, given the member's.
func (b *Bound) theta(own []float64) []float64 {
	theta, places := infer.Starts(b.Problem.Params), b.places
	for i, p := range b.Problem.Params {
		if !p.Fixed {
			theta[i], places = own[places[0]], places[1:]
		}
	}
	return theta
}

// estimate returns the problem at the member's mode.
func (b *Bound) estimate() *model.Estimate {
	return &model.Estimate{Problem: b.Problem, Result: fit.Result{Optimum: fit.Optimum{Theta: b.theta(b.Mode)}, Converged: true}}
}

// Fit returns the member as a fit of the general engines, with the same draws.
func (b *Bound) Fit(ctx context.Context) (*model.Fit, error) {
	e := b.estimate()
	if len(b.Draws) > 1 {
		e.Average = &fit.Averaged{
			Draws: list.Map(b.Draws, func(d fit.Draw) fit.Draw { return fit.Draw{Theta: b.theta(d.Theta), Weight: d.Weight} }),
			Lower: b.theta(b.quantiles(0.025)), Upper: b.theta(b.quantiles(0.975)),
		}
	}
	method, err := b.Problem.Method()
	if err != nil {
		return nil, err
	}
	return e.Resume(ctx, infer.State{Method: method.Name})
}

func (b *Bound) quantiles(p float64) []float64 {
	return list.Make(len(b.Mode), func(i int) float64 {
		values := list.Map(b.Draws, func(d fit.Draw) float64 { return d.Theta[i] })
		weights := weightsOf(b.Draws)
		stat.SortWeighted(values, weights)
		return stat.Quantile(p, stat.Empirical, values, weights)
	})
}

func weightsOf(draws []fit.Draw) []float64 {
	return list.Map(draws, func(d fit.Draw) float64 { return d.Weight })
}

// leastOf returns 0 for a series that is never negative, and else −Inf.
func leastOf(y []float64) float64 {
	if slices.Min(y) >= 0 {
		return 0
	}
	return math.Inf(-1)
}
