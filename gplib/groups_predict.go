package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

// GroupPredictions holds what each group's model predicts, in the order of the groups.
type GroupPredictions struct {
	Names       []string
	Predictions []*Prediction // nil where there is an error, or the group was given no points
	Errs        []error

	groups   *Groups
	warnings []string
}

// A groupQuestion is a model and where it is to predict.
type groupQuestion struct {
	Model *savedModel
	X     cov.Points
}

type groupAsking struct {
	Functions fitSettings
	Level     float64
}

type groupAnswer struct {
	Prediction *Prediction
	Warnings   []string
}

var predictionTasks = task.Define("prediction", func(ctx context.Context, a groupAsking, q groupQuestion) (r groupAnswer, err error) {
	m, err := q.Model.restore(ctx, a.Functions)
	if err != nil {
		return r, err
	}
	x := apply(sequence(len(q.X)), func(j int) any {
		if levels := m.cov.Columns[j].Levels; levels != nil {
			return apply(q.X[j], func(v float64) string { return levels[int(v)] })
		}
		return q.X[j]
	})
	if r.Prediction, err = m.Predict(ctx, x, Level(a.Level)); err == nil {
		r.Warnings, r.Prediction.model = r.Prediction.warnings, nil // the matrix is let go
	}
	return r, err
})

// Predict returns each group's posterior at the points x. If x is a table that has
// the column of the groups, each predicts at its own rows, and else at all of them.
//
// Options: [Level], [On], [Jobs], [JobFolder].
func (g *Groups) Predict(ctx context.Context, x any, opts ...Option) (*GroupPredictions, error) {
	s, err := newSettings("Predict", opts, withTaskOptions("Level")...)
	if err != nil {
		return nil, err
	}
	s.fitSettings = g.functions
	on, err := s.cluster()
	if err != nil {
		return nil, err
	}
	p := &GroupPredictions{Names: g.Names(), Predictions: make([]*Prediction, g.Len()), Errs: make([]error, g.Len()), groups: g}
	job, places, err := p.ask(x)
	if err != nil {
		return nil, err
	}
	job.Shared = groupAsking{g.functions, s.level}
	err = predictionTasks.Run(ctx, on, job, func(i int, r groupAnswer, err error) error {
		if k := places[i]; err != nil {
			p.Errs[k] = err
		} else {
			one := r.Prediction
			one.model, one.x, one.level, one.warnings, p.Predictions[k] = g.outlines[k], job.Tasks[i].X, s.level, r.Warnings, one
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Predictions, func(one *Prediction) bool { return one != nil }) {
		return p, nil
	}
	for _, k := range g.fitted() {
		if p.Errs[k] != nil {
			return nil, fmt.Errorf("%s: %w", g.about(k), p.Errs[k])
		}
	}
	return nil, fmt.Errorf("no row of x is of a %s that has a model; those are %s", g.saved.By, phrase.List(cov.Pick(p.Names, g.fitted())))
}

// ask makes a task of each group that can predict, and returns their places.
func (p *GroupPredictions) ask(x any) (job task.Job[groupAsking, groupQuestion], places []int, err error) {
	g := p.groups
	x, own, err := p.ownRows(x)
	if err != nil {
		return job, nil, err
	}
	input, err := align(g.outlines[g.fitted()[0]].cov.Columns, x)
	if err == nil {
		err = requireComplete(input)
	}
	if err != nil {
		return job, nil, err
	}
	all := sequence(len(input[0].values))
	if own == nil {
		const numbersInARow = 12
		work := fmt.Sprintf("predicting %s for %s", count(len(all), "point"), count(g.Len(), "group"))
		if err := reserve(8*numbersInARow*float64(len(all))*float64(g.Len()), work, "ask for fewer points, or Select some groups"); err != nil {
			return job, nil, err
		}
	}
	job.Title = "predicting groups"
	for k, m := range g.outlines {
		rows := all
		if own != nil {
			rows = own[p.Names[k]]
		}
		if m == nil {
			p.Errs[k] = errors.New(g.saved.Groups[k].Error)
		}
		if m == nil || rows == nil {
			continue
		}
		q := groupQuestion{Model: &g.saved.Groups[k].Fitted.Model}
		if q.X, p.Errs[k] = encode(m.cov, apply(input, func(c series) series { return c.pick(rows) })); p.Errs[k] == nil {
			job.Tasks, job.Bytes, places = append(job.Tasks, q), max(job.Bytes, m.draft().bytes()), append(places, k)
		}
	}
	return job, places, nil
}

// ownRows takes the column of the groups out of a table that has it, and returns each group's rows.
func (p *GroupPredictions) ownRows(x any) (rest any, own map[string][]int, err error) {
	by := p.groups.saved.By
	t, ok := x.(*table.Table)
	if !ok || t == nil || cov.FindColumn(t.Names(), by) < 0 || cov.FindColumn(p.groups.Inputs(), by) >= 0 {
		return x, nil, nil
	}
	asked, err := readGrouping(t.Columns()[cov.FindColumn(t.Names(), by)])
	if err != nil {
		return nil, nil, err
	}
	own = map[string][]int{}
	for k, name := range asked.names {
		own[name] = asked.rows[k]
	}
	unanswered := t.Len()
	for _, name := range p.Names {
		unanswered -= len(own[name])
	}
	if unanswered > 0 {
		p.warnings = append(p.warnings, fmt.Sprintf("%s of x left out: %s is missing, or is not one of the groups", count(unanswered, "row"), by))
	}
	rest, err = t.Drop(by)
	return rest, own, err
}

// Warnings returns the first few errors and reasons for doubt, apart from those of the fits.
func (p *GroupPredictions) Warnings() []string {
	var failed, doubted []string
	for k, one := range p.Predictions {
		if one != nil && len(one.warnings) > 0 {
			doubted = append(doubted, p.groups.about(k)+": "+strings.Join(one.warnings, "; "))
		} else if p.Errs[k] != nil && p.groups.outlines[k] != nil {
			failed = append(failed, fmt.Sprintf("%s has no prediction: %v", p.groups.about(k), p.Errs[k]))
		}
	}
	return slices.Concat(p.warnings, firstFew(failed, "could not predict"), firstFew(doubted, "had warnings about their predictions"))
}

// Table returns the groups' tables one above another.
func (p *GroupPredictions) Table() *table.Table {
	places := slices.DeleteFunc(sequence(len(p.Names)), func(k int) bool { return p.Predictions[k] == nil })
	return stack(p.groups.saved.By, cov.Pick(p.Names, places), apply(cov.Pick(p.Predictions, places), (*Prediction).Table))
}

func (p *GroupPredictions) report() report { return report{table: p.Table(), warnings: p.Warnings()} }

// String returns the table as text, with any warnings.
func (p *GroupPredictions) String() string { return p.report().text() }

// HTML returns the table as a notebook shows it.
func (p *GroupPredictions) HTML() string { return p.report().html() }
