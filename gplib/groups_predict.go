package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/groups"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// GroupPredictions holds what each group's model predicts, in the order of the groups.
type GroupPredictions struct {
	Names       []string
	Predictions []*Prediction // nil where there is an error, or the group was given no points
	Errs        []error

	all *groups.Predictions
}

// Predict returns each group's posterior at the points x. If x is a table that has
// the column of the groups, each predicts at its own rows, and else at all of them.
//
// Options: [Range], [Level], [On], [Jobs], [JobFolder].
func (g *Groups) Predict(ctx context.Context, x any, opts ...Option) (*GroupPredictions, error) {
	s, x, err := pointSettings("Groups.Predict", x, opts)
	if err == nil && s.Ranges != nil {
		x, err = s.groupGrid(g.set.First())
	}
	if err != nil {
		return nil, err
	}
	on, err := s.tasks.cluster(g.set.Functions)
	if err != nil {
		return nil, err
	}
	all, err := g.set.Predict(ctx, x, s.Level, on)
	if err != nil {
		return nil, err
	}
	p := &GroupPredictions{Names: g.Names(), Predictions: make([]*Prediction, g.Len()), Errs: all.Errs, all: all}
	for k, predicted := range all.Predicted {
		if predicted != nil {
			restore := func(ctx context.Context) (model.Predictor, error) { return g.set.Restore(ctx, k) }
			p.Predictions[k] = newPrediction(g.set.Estimates[k], model.Query{X: predicted.X, Level: s.Level}, predicted, restore)
		}
	}
	return p, nil
}

// Warnings returns the first few errors and reasons for doubt, apart from those of the fits.
func (p *GroupPredictions) Warnings() []string { return p.all.Warnings() }

// Table returns the groups' tables one above another.
func (p *GroupPredictions) Table() *table.Table { return p.stack((*Prediction).Table) }

func (p *GroupPredictions) stack(of func(*Prediction) *table.Table) *table.Table {
	places := list.Where(len(p.Names), func(k int) bool { return p.Predictions[k] != nil })
	tables := list.Map(cov.Pick(p.Predictions, places), of)
	return report.Stack(p.all.Set.Saved.By, cov.Pick(p.Names, places), tables)
}

func (p *GroupPredictions) report() report.Report {
	return report.Report{Table: p.stack((*Prediction).plainTable), Warnings: p.Warnings()}
}

// String returns the table as text, with any warnings.
func (p *GroupPredictions) String() string { return p.report().Text() }

// HTML returns the table as a notebook shows it.
func (p *GroupPredictions) HTML() string { return p.report().HTML() }
