package validate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A Deal shares out the rows among the folds.
type Deal struct {
	Rows  [][]int  // of each fold, sorted
	Names []string // of the folds, if each is one group
	About string   // what a fold leaves out, unless it is rows at random
}

const defaultFolds = 5

func (o Folding) deal(p *model.Problem) (d Deal, err error) {
	switch {
	case o.Blocks:
		d, err = o.dealBlocks(p)
	case o.By.X != nil:
		d, err = o.dealGroups()
	default:
		d, err = o.dealRows(p)
	}
	for _, fold := range d.Rows {
		slices.Sort(fold)
	}
	return d, err
}

// dealRows makes folds whose sizes differ by one at most, as do their numbers of each class.
func (o Folding) dealRows(p *model.Problem) (d Deal, err error) {
	n := p.Len()
	k := cmp.Or(o.Folds, min(defaultFolds, n))
	if n < 2 || k > n {
		return d, fmt.Errorf("%s cannot fill %d folds; each needs a row", phrase.Count(n, "row"), max(2, k))
	}
	rows := dist.Random(o.Seed).Perm(n)
	if p.Classifies() {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(p.Rows.Y[a], p.Rows.Y[b]) })
	}
	d.Rows = make([][]int, k)
	for place, row := range rows {
		d.Rows[place%k] = append(d.Rows[place%k], row)
	}
	return d, nil
}

// dealGroups keeps each group whole. They go from the largest down, each to the fold with the fewest rows.
func (o Folding) dealGroups() (d Deal, err error) {
	const mostAlone, foldsOfMany = 30, 10
	groups := o.By.X.Levels(list.Indices(len(o.By.X)))
	by := strings.Join(obs.Names(o.By.Columns), ":")
	k := cmp.Or(o.Folds, len(groups))
	if o.Folds == 0 && k > mostAlone {
		k = foldsOfMany
	}
	if len(groups) < 2 || k > len(groups) {
		return d, fmt.Errorf("%s has %s, which cannot fill %d folds; each needs a whole one", by, phrase.Count(len(groups), "group"), max(2, k))
	}
	if k == len(groups) {
		names := list.Map(groups, func(rows []int) string { return obs.LevelsText(o.By.Columns, o.By.X, rows[0]) })
		return Deal{Rows: groups, Names: names, About: "each " + by + " in turn"}, nil
	}
	groups = cov.Pick(groups, dist.Random(o.Seed).Perm(len(groups)))
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	d = Deal{Rows: make([][]int, k), About: "whole groups by " + by}
	for _, rows := range groups {
		smallest := 0
		for fold := range d.Rows {
			if len(d.Rows[fold]) < len(d.Rows[smallest]) {
				smallest = fold
			}
		}
		d.Rows[smallest] = append(d.Rows[smallest], rows...)
	}
	return d, nil
}

// dealBlocks makes each fold a box, with about as many rows as the others.
func (o Folding) dealBlocks(p *model.Problem) (d Deal, err error) {
	along := o.By
	if along.X == nil {
		columns := blockColumns(p)
		along = model.Labels{Columns: cov.Pick(p.Cov.Columns, columns), X: cov.Pick(p.Rows.X, columns)}
	}
	if len(along.X) == 0 {
		return d, errors.New("gp.Blocks needs a column of numbers or dates, and the model has none; give one with gp.By")
	}
	if j := slices.IndexFunc(along.Columns, func(c cov.Column) bool { return c.Levels != nil }); j >= 0 {
		return d, fmt.Errorf("gp.Blocks needs numbers or dates, but %q holds text; to leave out its groups, use gp.By alone", along.Columns[j].Name)
	}
	names := strings.Join(obs.Names(along.Columns), ", ")
	k := cmp.Or(o.Folds, defaultFolds)
	places := along.X.Levels(list.Indices(len(along.X)))
	if k > len(places) {
		return d, fmt.Errorf("the rows lie at %s in %s, which cannot fill %d blocks", phrase.Count(len(places), "place"), names, k)
	}
	return Deal{Rows: bisect(along.X, list.Map(along.X, dist.SD), places, k), About: "blocks along " + names}, nil
}

// blockColumns returns the inputs that are likeliest to be space or time: a date, or else those that the covariance reads.
func blockColumns(p *model.Problem) []int {
	numeric := p.NumericColumns()
	if column, plainly := model.TimeColumn(p.Cov.Columns, numeric); plainly {
		return []int{column}
	}
	if read := list.Filter(p.Cov.Reads(p.Cov.Terms...), func(j int) bool { return slices.Contains(numeric, j) }); len(read) > 0 {
		return read
	}
	return numeric
}

// bisect cuts some places, each the rows at one x, into k blocks. It cuts across the column that
// is widest in its own sds and, between equals, in its own units.
func bisect(x cov.Points, sds []float64, places [][]int, k int) [][]int {
	rows := slices.Concat(places...)
	if k == 1 {
		return [][]int{rows}
	}
	widths := list.Make(len(x), func(j int) float64 { return math.Round(100 * dist.SD(cov.Pick(x[j], rows)) / cmp.Or(sds[j], 1)) })
	widest := slices.MaxFunc(list.Indices(len(x)), func(a, b int) int { return cmp.Or(cmp.Compare(widths[a], widths[b]), cmp.Compare(sds[a], sds[b])) })
	slices.SortStableFunc(places, func(a, b []int) int { return cmp.Compare(x[widest][a[0]], x[widest][b[0]]) })
	first := k / 2
	cut, taken := 0, 0
	for cut < first || cut < len(places)-(k-first) && taken+len(places[cut])/2 < len(rows)*first/k {
		taken += len(places[cut])
		cut++
	}
	return append(bisect(x, sds, places[:cut], first), bisect(x, sds, places[cut:], k-first)...)
}

// seenLevels says what the folds measure, for each random effect whose levels most held-out rows share with the fitted ones.
func seenLevels(p *model.Problem, fold []int) (notes []string) {
	for _, r := range p.RandomEffects() {
		seen := 0
		for _, rows := range r.Levels {
			if slices.ContainsFunc(rows, func(i int) bool { return fold[i] != fold[rows[0]] }) {
				seen += len(rows)
			}
		}
		names := cov.Pick(p.Inputs(), r.Columns)
		note := fmt.Sprintf("these folds measure predictions for a level of %s that the fit has seen, and not for a new one, which is harder; "+
			"for that, leave out whole levels with gp.By(%s)", strings.Join(names, ":"), strings.Join(list.Map(names, strconv.Quote), ", "))
		if 2*seen > p.Len() && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
