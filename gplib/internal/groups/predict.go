package groups

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

// Predictions hold what each group's model predicts, in the order of the groups.
type Predictions struct {
	Set       *Set
	Predicted []*model.Predictive // nil where there is an error, or the group was given no points
	Errs      []error

	warnings []string
}

type predictShared struct {
	Functions model.Functions `json:"-"`
	Level     float64
}

type predictTask struct {
	Model *store.Model
	X     cov.Points
}

var predictTasks = task.Define("prediction", func(ctx context.Context, s predictShared, t predictTask) (*model.Predictive, error) {
	f, err := t.Model.Restore(ctx, s.Functions)
	if err != nil {
		return nil, err
	}
	if err := f.Cov.CheckPoints(t.X); err != nil {
		return nil, err
	}
	return check.Predict(ctx, f, model.Query{X: t.X, Level: s.Level})
})

// Predict returns each group's posterior at the points x. If x is a table that has
// the column of the groups, each predicts at its own rows, and else at all of them.
func (s *Set) Predict(ctx context.Context, x any, level float64, on task.Cluster) (*Predictions, error) {
	p := &Predictions{Set: s, Predicted: make([]*model.Predictive, s.Len()), Errs: make([]error, s.Len())}
	job, places, err := p.tasks(x)
	if err != nil {
		return nil, err
	}
	job.Shared = predictShared{Functions: s.Functions, Level: level}
	err = predictTasks.Run(ctx, on, job, func(i int, predicted *model.Predictive, err error) error {
		if err != nil {
			p.Errs[places[i]] = err
		} else {
			p.Predicted[places[i]] = predicted
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Predicted, func(one *model.Predictive) bool { return one != nil }) {
		return p, nil
	}
	for _, k := range s.Fitted() {
		if p.Errs[k] != nil {
			return nil, fmt.Errorf("%s: %w", s.About(k), p.Errs[k])
		}
	}
	return nil, fmt.Errorf("no row of x is of a %s that has a model; those are %s", s.Saved.By, phrase.List(cov.Pick(s.Names(), s.Fitted())))
}

// tasks makes one for each group that can predict, and returns their places.
func (p *Predictions) tasks(x any) (job task.Job[predictShared, predictTask], places []int, err error) {
	s := p.Set
	x, own, err := p.ownRows(x)
	if err != nil {
		return job, nil, err
	}
	aligned, err := input.Align(s.First().Cov.Columns, x)
	if err != nil {
		return job, nil, err
	}
	if err := input.RequireComplete(aligned); err != nil {
		return job, nil, err
	}
	all := list.Indices(aligned[0].Len())
	if own == nil {
		const numbersInARow = 12
		work := fmt.Sprintf("predicting %s for %s", phrase.Count(len(all), "point"), phrase.Count(s.Len(), "group"))
		bytes := 8 * numbersInARow * float64(len(all)) * float64(s.Len())
		if err := budget.Reserve(bytes, work, "ask for fewer points, or Select some groups"); err != nil {
			return job, nil, err
		}
	}
	job.Title = "predicting groups"
	for k, g := range s.Saved.Groups {
		if g.Fitted == nil {
			p.Errs[k] = errors.New(g.Error)
			continue
		}
		rows := all
		if own != nil {
			rows = own[g.Name]
		}
		if rows == nil {
			continue
		}
		e := s.Estimates[k]
		points, err := input.Encode(e.Cov.Columns, list.Map(aligned, func(c input.Column) input.Column { return c.Pick(rows) }))
		if err != nil {
			p.Errs[k] = err
			continue
		}
		job.Tasks = append(job.Tasks, predictTask{Model: &g.Fitted.Model, X: points})
		job.Bytes = max(job.Bytes, e.Cost().Bytes)
		places = append(places, k)
	}
	return job, places, nil
}

// ownRows takes the column of the groups out of a table that has it, and returns each group's rows.
func (p *Predictions) ownRows(x any) (rest any, own map[string][]int, err error) {
	by := p.Set.Saved.By
	t, ok := x.(*table.Table)
	if !ok || t == nil || cov.FindColumn(t.Names(), by) < 0 || cov.FindColumn(p.Set.First().Inputs(), by) >= 0 {
		return x, nil, nil
	}
	asked, err := input.Groups(t.Columns()[cov.FindColumn(t.Names(), by)])
	if err != nil {
		return nil, nil, err
	}
	own = map[string][]int{}
	for k, name := range asked.Names {
		own[name] = asked.Rows[k]
	}
	unanswered := t.Len()
	for _, name := range p.Set.Names() {
		unanswered -= len(own[name])
	}
	if unanswered > 0 {
		p.warnings = []string{fmt.Sprintf("%s of x left out: %s is missing, or is not one of the groups", phrase.Count(unanswered, "row"), by)}
	}
	rest, err = t.Drop(by)
	return rest, own, err
}

// Warnings returns the first few errors and reasons for doubt, apart from those of the fits.
func (p *Predictions) Warnings() []string {
	var failed, doubted []string
	for k, one := range p.Predicted {
		if one != nil && len(one.Warnings()) > 0 {
			doubted = append(doubted, p.Set.About(k)+": "+strings.Join(one.Warnings(), "; "))
		} else if p.Errs[k] != nil && p.Set.Estimates[k] != nil {
			failed = append(failed, fmt.Sprintf("%s has no prediction: %v", p.Set.About(k), p.Errs[k]))
		}
	}
	return slices.Concat(p.warnings,
		report.FirstFew(failed, "group", "could not predict"),
		report.FirstFew(doubted, "group", "had warnings about their predictions"))
}
