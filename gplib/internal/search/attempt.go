package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/internal/validate"
)

// An attempt is one fit of a form, from a warm start.
type attempt struct {
	Kind attemptKind
	Cov  string
	Form grammar.Form

	Bar    float64    // for a new or old form: the log evidence that would take the lead
	Clues  []fit.Clue // for those too: from the parent
	Series int        // for a finalist: the column to backtest along, or −1
}

type attemptKind int

const (
	newForm  attemptKind = iota // given up early if it is hopeless
	oldForm                     // likewise, from better values than before
	parent                      // refined, so that new forms may grow from it
	finalist                    // climbed to its top
)

// A result is what an attempt found.
type result struct {
	grammar.Fitted
	NoStart bool       // the evidence was −Inf at every start, and the rest is empty
	Clues   []fit.Clue // of a parent
	RMSE    float64    // of a finalist's backtest, or NaN
}

var attemptTasks = task.Define("attempt", func(ctx context.Context, r model.Request, a attempt) (result, error) {
	return a.run(ctx, r)
})

func (a attempt) run(ctx context.Context, r model.Request) (res result, err error) {
	w, err := newWarmFit(ctx, r, a.Cov, a.Form, a.Clues)
	if err != nil {
		return res, err
	}
	var best fit.Optimum
	switch a.Kind {
	case newForm, oldForm:
		best, err = w.Sprout(ctx, a.Bar)
	case parent:
		best, err = w.Refine(ctx)
	case finalist:
		best, err = w.Settle(ctx)
	}
	if errors.Is(err, fit.ErrNoStart) {
		return result{NoStart: true}, nil
	}
	if err != nil {
		return res, err
	}
	res = result{Fitted: grammar.Fitted{Form: w.withValues(a.Form, best.Theta), LogEvidence: best.Value}, RMSE: math.NaN()}
	switch {
	case a.Kind == parent:
		res.Clues, err = w.Clues(ctx, best.Theta)
		res.Clues = res.Clues[:len(r.Spec.Columns)] // the rest are of this form's own spheres
		res.Focus = focus(r, res.Clues)
	case a.Kind == finalist && a.Series >= 0:
		res.RMSE, err = a.backtest(ctx, r, res.Form)
	}
	return res, err
}

// A warmFit finds the parameters of a form by exact inference, from the values that it has.
type warmFit struct {
	*fit.Warm
	problem *model.Problem
	solver  *infer.Solver
}

func newWarmFit(ctx context.Context, r model.Request, source string, f grammar.Form, clues []fit.Clue) (w warmFit, err error) {
	r.Spec.Cov = source
	w.problem, err = model.New(r)
	if err != nil {
		return w, err
	}
	theta := valuesOf(f, w.problem)
	w.solver, err = w.problem.Solver(ctx, infer.Dense, theta)
	if err != nil {
		return w, err
	}
	search, err := w.problem.Search(w.solver)
	if err != nil {
		return w, err
	}
	sizes := list.Map(f.Terms(), func(t grammar.Term) float64 { return t.Size })
	w.Warm = fit.NewWarm(search, fit.Heritage{Theta: theta, Sizes: sizes, Clues: clues}, grammar.MinCycles)
	return w, nil
}

// valuesOf returns those of a form as a problem's theta, with NaN where it has none.
func valuesOf(f grammar.Form, p *model.Problem) []float64 {
	terms := f.Terms()
	own := list.Map(p.Cov.Params, func(q cov.Param) float64 {
		values, k := terms[q.Term.Index].Values[q.Name], max(0, q.Element)
		if k >= len(values) {
			return math.NaN()
		}
		return values[k]
	})
	return append(own, infer.Starts(p.Mean.Params)...) // which are fixed
}

// withValues returns the form with the values of theta.
func (w warmFit) withValues(f grammar.Form, theta []float64) grammar.Form {
	sizes := w.Sizes(theta)
	return f.Map(func(index int, t grammar.Term) grammar.Term {
		t.Size = sizes[index]
		t.Values = map[string][]float64{}
		for i, p := range w.problem.Cov.Params {
			if p.Term.Index == index {
				t.Values[p.Name] = append(t.Values[p.Name], theta[i])
			}
		}
		return t
	})
}

// focus returns the columns on which to try new terms: the few with the strongest
// clues, and any with dates, texts or places.
func focus(r model.Request, clues []fit.Clue) []int {
	const few = 3
	columns, places := r.Spec.Columns, placesOf(r)
	order := list.Indices(len(clues))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(clues[b].Strength, clues[a].Strength) })
	return list.Where(len(clues), func(j int) bool {
		isPlace := slices.ContainsFunc(places, func(p geo.Pair) bool { return p.Lon == j })
		return slices.Index(order, j) < few || isPlace || columns[j].Time || columns[j].Levels != nil
	})
}

// backtest returns the RMSE of a model's default backtest, from warm fits that go
// back through the cuts. It is NaN if the rows are too few, or a level is new after a cut.
func (a attempt) backtest(ctx context.Context, r model.Request, form grammar.Form) (float64, error) {
	var forecasts []*validate.Score
	for _, origin := range slices.Backward(validate.Origins(r.Rows, a.Series, nil)) {
		if origin.First < fewestRows {
			return math.NaN(), nil
		}
		w, err := newWarmFit(ctx, r.On(origin.Past()), a.Cov, form, nil)
		if err != nil {
			return math.NaN(), ctx.Err()
		}
		best, err := w.Settle(ctx)
		if err != nil {
			return math.NaN(), ctx.Err()
		}
		past, err := w.problem.At(ctx, w.solver, fit.Result{Optimum: best})
		if err != nil {
			return math.NaN(), ctx.Err()
		}
		score, err := origin.Forecast(ctx, past, model.DefaultLevel)
		if err != nil {
			return math.NaN(), ctx.Err()
		}
		forecasts = append(forecasts, score)
		form = w.withValues(form, past.Theta)
	}
	return validate.Pool(forecasts).RMSE, nil
}

// fitOf returns the fit of a form that has its values, by the method that its string
// would get, so that the two give the same evidence.
func fitOf(ctx context.Context, r model.Request, source string, f grammar.Form) (*model.Fit, error) {
	r.Spec.Cov = source
	p, err := model.New(r)
	if err != nil {
		return nil, err
	}
	theta := valuesOf(f, p)
	r.Spec.Cov = p.Format(theta, 0)
	pasted, err := model.New(r)
	if err != nil {
		return nil, err
	}
	method, err := pasted.Method()
	if err != nil {
		return nil, err
	}
	if method.Adapts() { // a fit chooses its inducing points or neighbours as the user's would
		return pasted.Fit(ctx, nil)
	}
	solver, err := p.Solver(ctx, method, theta)
	if err != nil {
		return nil, err
	}
	return p.At(ctx, solver, fit.Result{Optimum: fit.Optimum{Theta: theta}, Converged: true})
}
