package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// An attempt is one warm fit of a search.
type attempt struct {
	Kind attemptKind
	Cov  string
	Form grammar.Form

	Bar    float64    // for a sprout: the log evidence that would take the lead
	Clues  []fit.Clue // for a sprout: from its parent
	Series int        // for a finalist: the column to backtest along, or −1
}

type attemptKind int

const (
	sprout   attemptKind = iota // a new form, given up early if it is hopeless
	resume                      // an old one, likewise, from better values
	refine                      // a parent to be
	finalist                    // climbed to its top
)

// A verdict is the result of an attempt.
type verdict struct {
	grammar.Fitted
	Clues []fit.Clue // of a parent
	RMSE  float64    // of a finalist's backtest, or NaN
}

var attemptTasks = task.Define("attempt", func(ctx context.Context, d draft, t attempt) (verdict, error) { return t.run(ctx, d) })

func (t attempt) run(ctx context.Context, d draft) (verdict, error) {
	m, warm, err := t.prepare(d)
	if err != nil {
		return verdict{}, err
	}
	var best fit.Optimum
	switch t.Kind {
	case sprout, resume:
		best, err = warm.Sprout(ctx, t.Bar)
	case refine:
		best, err = warm.Refine(ctx)
	case finalist:
		best, err = warm.Settle(ctx)
	}
	if err != nil {
		return verdict{}, err
	}
	v := verdict{Fitted: grammar.Fitted{Form: m.bequeath(t.Form, best.Theta, warm.Sizes(best.Theta)), LogEvidence: best.Value}, RMSE: math.NaN()}
	switch {
	case t.Kind == refine:
		v.Clues, err = warm.Clues(ctx, best.Theta)
		v.Focus = m.focus(v.Clues)
	case t.Kind == finalist && t.Series >= 0:
		t.Form = v.Form
		v.RMSE, err = t.backtest(ctx, d)
	}
	return v, err
}

// prepare returns an exact model that lacks only its parameters, and the fit that finds them.
func (t attempt) prepare(d draft) (*Model, *fit.Warm, error) {
	d.Settings.method = "exact"
	m := d.model()
	if err := m.bind(t.Cov, d.Columns); err != nil {
		return nil, nil, err
	}
	if err := m.assemble(newMean(m.settings, m.cov, m.data)); err != nil {
		return nil, nil, err
	}
	p, err := m.problem()
	if err != nil {
		return nil, nil, err
	}
	sizes := apply(t.Form.Terms(), func(t grammar.Term) float64 { return t.Size })
	return m, fit.NewWarm(p, fit.Heritage{Theta: m.inherit(t.Form), Sizes: sizes, Clues: t.Clues}, grammar.MinCycles), nil
}

// inherit returns the values of a form as the model's theta, with NaN where it has none.
func (m *Model) inherit(f grammar.Form) []float64 {
	terms, theta := f.Terms(), make([]float64, len(m.cov.Params))
	for i, p := range m.cov.Params {
		theta[i] = math.NaN()
		if values := terms[p.Term.Index].Values[p.Name]; max(0, p.Element) < len(values) {
			theta[i] = values[max(0, p.Element)]
		}
	}
	return theta
}

// bequeath returns the form with the values of theta.
func (m *Model) bequeath(f grammar.Form, theta, sizes []float64) grammar.Form {
	return f.Map(func(index int, t grammar.Term) grammar.Term {
		t.Values, t.Size = map[string][]float64{}, sizes[index]
		for i, p := range m.cov.Params {
			if p.Term.Index == index {
				t.Values[p.Name] = append(t.Values[p.Name], theta[i])
			}
		}
		return t
	})
}

// focus returns the columns on which to try new terms: the few with the strongest
// clues, and any with dates or texts.
func (m *Model) focus(clues []fit.Clue) []int {
	const few = 3
	order := sequence(len(clues))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(clues[b].Strength, clues[a].Strength) })
	return slices.DeleteFunc(sequence(len(clues)), func(j int) bool {
		return slices.Index(order, j) >= few && !m.cov.Columns[j].Time && m.cov.Columns[j].Levels == nil
	})
}

// backtest returns the RMSE of the forecasts that [Model.Backtest] makes by default,
// but from warm fits. It is NaN if the rows are too few, or a level is new after a cut.
func (t attempt) backtest(ctx context.Context, d draft) (float64, error) {
	series := d.Data.pick(d.Data.order(t.Series))
	x, n := series.x[t.Series], series.len()
	var squares, rows float64
	for end, tenths := n, 9; tenths >= 7; tenths-- {
		first, _ := slices.BinarySearch(x, x[n*tenths/10])
		if first == end {
			continue
		}
		if first < fewestSearchRows {
			return math.NaN(), nil
		}
		d.Data = series.pick(sequence(first))
		m, warm, err := t.prepare(d)
		var best fit.Optimum
		if err == nil {
			best, err = warm.Settle(ctx)
		}
		if err == nil {
			err = m.adopt(ctx, best.Theta)
		}
		test := series.pick(sequence(end)[first:])
		if err != nil || m.cov.CheckLevels(test.x) != nil {
			return math.NaN(), ctx.Err()
		}
		score, err := m.score(ctx, test, defaultLevel)
		if err != nil {
			return math.NaN(), ctx.Err()
		}
		squares, rows = squares+float64(end-first)*score.RMSE*score.RMSE, rows+float64(end-first)
		t.Form, end = m.bequeath(t.Form, best.Theta, warm.Sizes(best.Theta)), first
	}
	return math.Sqrt(squares / rows), nil
}

// adopt completes an assembled model with parameters that were found elsewhere.
func (m *Model) adopt(ctx context.Context, theta []float64) error {
	if dense, ok := m.engine.(exactEngine); ok {
		dense.Absorb(theta)
	}
	m.search = &fit.Result{Optimum: fit.Optimum{Theta: theta}, Converged: true, Evaluations: 1}
	return m.condition(ctx, theta)
}

// fittedModel returns the model of a fitted form, by the method that Fit would
// choose for its string, so that the two give the same evidence.
func fittedModel(ctx context.Context, d draft, source string, f grammar.Form) (*Model, error) {
	m, pasted := d.model(), d.model()
	if err := m.bind(source, d.Columns); err != nil {
		return nil, err
	}
	theta := m.inherit(f)
	fixed := m.format(theta, 0)
	if err := pasted.bind(fixed, d.Columns); err != nil {
		return nil, err
	}
	if m.settings.method = pasted.autoMethod(); m.settings.method == "sparse" { // only a fit chooses inducing points
		return pasted, pasted.fit(ctx, fixed, d.Columns)
	}
	if err := m.assemble(newMean(m.settings, m.cov, m.data)); err != nil {
		return nil, err
	}
	m.settings.method = d.Settings.method
	return m, m.adopt(ctx, theta)
}
