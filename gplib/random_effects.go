package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// RandomEffects returns how far each level lies from the population, under each random
// intercept and slope: a table of term, level, rows, estimate, sd, lower and upper.
// A slope is for each unit of its input. For a curve such as se*iid, use [Model.Components].
//
// Options: [Level].
func (m *Model) RandomEffects(ctx context.Context, opts ...Option) (*table.Table, error) {
	s, err := newSettings("Model.RandomEffects", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireOneFunction("RandomEffects"); err != nil {
		return nil, err
	}
	var terms []string
	var tables []*table.Table
	for _, r := range m.fit.RandomEffects() {
		if r.Shape == model.AnyCurve {
			continue
		}
		b, err := m.fit.LevelEffects(ctx, r, s.Level)
		if err != nil {
			return nil, err
		}
		terms = append(terms, r.Node.String())
		tables = append(tables, report.Table(nil,
			table.Texts("level", levelNames(m.fit.Problem, r)),
			report.Integers("rows", list.Map(r.Levels, func(rows []int) int { return len(rows) })),
			table.Numbers("estimate", b.Mean), table.Numbers("sd", b.SD), table.Numbers("lower", b.Lower), table.Numbers("upper", b.Upper)))
	}
	if tables == nil {
		return nil, errors.New("RandomEffects needs a random intercept, iid[col], or slope, linear[t]*iid[col], and the model has neither; " +
			"Components shows a curve for each level")
	}
	return report.Stack("term", terms, tables), nil
}

func levelNames(p *model.Problem, r model.RandomEffect) []string {
	columns, x := cov.Pick(p.Cov.Columns, r.Columns), cov.Pick(p.Rows.X, r.Columns)
	return list.Map(r.Levels, func(rows []int) string { return obs.LevelsText(columns, x, rows[0]) })
}

// randomEffectLines gives the summary one for each.
func randomEffectLines(e *model.Estimate) []string {
	return list.Map(e.RandomEffects(), func(r model.RandomEffect) string {
		by := fmt.Sprintf("by %s (%s): sd %.5g", strings.Join(cov.Pick(e.Inputs(), r.Columns), ":"), phrase.Count(len(r.Levels), "level"), e.EffectSD(r))
		switch r.Shape {
		case model.Intercept:
			return "random intercept " + by
		case model.Slope:
			input := e.Cov.Input(r.Input)
			if input.Time {
				return fmt.Sprintf("random slope %s for each day of %s", by, input.Name)
			}
			return fmt.Sprintf("random slope %s for each unit of %s", by, input.Name)
		}
		return "random curve " + by
	})
}

// withoutPinnedEffects drops the rows of the amplitudes that random effects leave to their other factors.
func withoutPinnedEffects(p *model.Problem, params *table.Table) *table.Table {
	var pinned []string
	for _, q := range p.Cov.Params {
		if q.Pinned && q.Term.Kind.IsRandomEffect() {
			pinned = append(pinned, q.String())
		}
	}
	shown, err := params.Filter(func(r table.Row) bool { return !slices.Contains(pinned, r.Text("parameter")) })
	if err != nil {
		panic(err) // the table has that column
	}
	return shown
}

// newLevelNotes tells of points at levels that the data lack, which may be slips of spelling.
func newLevelNotes(p *model.Problem, x cov.Points) []string {
	rows := p.NewLevels(x)
	if len(rows) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("a level that the data lack is predicted as a fresh draw, as at %s (%s in all)",
		obs.PointText(p.Cov.Columns, x, rows[0]), phrase.Count(len(rows), "point"))}
}
