package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// FitBy fits one model to each group of rows: those that share a value of by,
// which holds texts, numbers or dates. Each is the model that [Fit] gives for those
// rows or, if y is text, [Classify]. A group that fails has an error in place of its
// model; the call fails only if all do. Rows with no group are dropped.
//
// Options: those of [Fit], [PerClass], and for the groups [On], [Jobs], [JobFolder].
func FitBy(ctx context.Context, covariance string, x, y, by any, opts ...Option) (*Groups, error) {
	if columns, _ := split(y, "y"); len(columns) == 1 && columns[0].texts != nil {
		opts = append([]Option{set("Likelihood", func(s *settings) { s.response = classResponse{} })}, opts...)
	}
	s, err := newSettings("FitBy", opts, append([]string{"PerClass"}, fitOptions...)...)
	if err != nil {
		return nil, err
	}
	if _, classes := s.response.(classResponse); s.perClass && !classes {
		return nil, errors.New(`gp.PerClass needs classes; if the numbers in y are labels, add gp.Likelihood("softmax")`)
	}
	on, err := s.cluster()
	if err = cmp.Or(err, checkCovs(covariance, s.terms)); err != nil {
		return nil, err
	}
	s.fitSettings = s.shareable()
	data, err := readGrouped(x, y, by, s)
	if err != nil {
		return nil, err
	}

	saved := savedGroups{Kind: groupsKind, By: data.by, Numeric: data.numeric, Warnings: data.warnings, Groups: make([]savedGroup, len(data.names))}
	job := task.Job[struct{}, draft]{Title: "fitting groups", Seconds: draft.seconds}
	var places []int // of the tasks among the groups
	for k, rows := range data.rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		saved.Groups[k] = savedGroup{Name: data.names[k], Rows: len(rows)}
		if d, err := data.draft(covariance, rows, s); err != nil {
			saved.Groups[k].Error = err.Error()
		} else {
			job.Tasks, job.Bytes, places = append(job.Tasks, d), max(job.Bytes, d.bytes()), append(places, k)
		}
	}
	err = groupTasks.Run(ctx, on, job, func(i int, fitted *savedFitted, err error) error {
		if g := &saved.Groups[places[i]]; err != nil {
			g.Error = err.Error()
		} else {
			g.Fitted = fitted
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if first := saved.Groups[0]; !slices.ContainsFunc(saved.Groups, func(g savedGroup) bool { return g.Fitted != nil }) {
		return nil, fmt.Errorf("no group could be fitted; %s %s: %s", saved.By, phrase.Quote(first.Name), first.Error)
	}
	return newGroups(saved, s.fitSettings)
}

// A group's result is its model as a file holds it: without the n×n factor, which
// would be too large to keep or send for thousands of groups.
var groupTasks = task.Define("group", func(ctx context.Context, _ struct{}, d draft) (_ *savedFitted, err error) {
	if d.Settings.checkPortable() == nil { // a panic in the user's function is theirs to see
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a fault in gpnb: %v", cause)
			}
		}()
	}
	began := time.Now()
	m, err := d.fit(ctx, nil)
	if err != nil {
		return nil, err
	}
	return &savedFitted{Model: m.saved(), EvidenceKind: m.EvidenceKind(), Warnings: m.Warnings(), DF: m.DF(), Seconds: time.Since(began).Seconds()}, nil
})

// grouped is the user's data before it is cut into groups.
type grouped struct {
	grouping
	input    []series
	output   series
	warnings []string
}

// A grouping is the groups in a column, in the order of their values.
type grouping struct {
	by      string // the column's name
	numeric bool
	length  int
	names   []string
	rows    [][]int
	missing int // rows in no group
}

func readGrouping(by any) (g grouping, err error) {
	columns, err := toSeries(by, "by")
	if err != nil {
		return g, err
	}
	c := columns[0]
	if len(columns) > 1 {
		return g, fmt.Errorf("by must be one column, but has %s of %d; join them into one text", count(len(c.values), "row"), len(columns))
	}
	if i := slices.IndexFunc(c.values, func(v float64) bool { return math.Abs(v) >= 1<<53 }); i >= 0 {
		return g, fmt.Errorf("%s: a number as large as %g cannot be told from its neighbours; give the groups as text", c.place(i), c.values[i])
	}
	labels, err := toLabels(by)
	if err != nil {
		return g, err
	}
	g = grouping{by: cmp.Or(c.name, "group"), numeric: c.texts == nil && !c.time && !c.boolean, length: len(c.values)}
	rowsOf := map[string][]int{}
	for i, name := range labels.texts {
		if math.IsNaN(c.values[i]) {
			g.missing++
		} else if rowsOf[name] = append(rowsOf[name], i); len(rowsOf[name]) == 1 {
			g.names = append(g.names, name)
		}
	}
	slices.SortFunc(g.names, func(a, b string) int {
		return cmp.Or(cmp.Compare(c.values[rowsOf[a][0]], c.values[rowsOf[b][0]]), cmp.Compare(a, b))
	})
	g.rows = apply(g.names, func(name string) []int { return rowsOf[name] })
	return g, nil
}

// readGrouped checks the shape of the data. A value that cannot be fitted is left for its group to find.
func readGrouped(x, y, by any, s settings) (g grouped, err error) {
	if g.grouping, err = readGrouping(by); err != nil {
		return g, err
	}
	if g.names == nil {
		return g, fmt.Errorf("%s is missing in every row, so there are no groups", g.by)
	}
	if g.input, err = g.columns(x, "x"); err != nil {
		return g, err
	}
	output, err := g.columns(y, "y")
	if err != nil {
		return g, err
	}
	_, classes := s.response.(classResponse)
	if g.output = output[0]; classes || len(output) > 1 || g.output.texts != nil {
		if g.output, err = s.response.read(y); err != nil {
			return g, err
		}
	}
	if n := len(s.errors); n > 1 && n != g.length {
		return g, fmt.Errorf("y has %s but errors has %d", count(g.length, "row"), n)
	}
	var leftOut []string
	g.input, g.warnings = inputsOnly(g.input, g.output, s)
	g.input, leftOut = without(g.input, g.by, "holds the groups")
	if g.warnings = append(g.warnings, leftOut...); g.missing > 0 {
		g.warnings = append(g.warnings, fmt.Sprintf("%s dropped: %s is missing", count(g.missing, "row"), g.by))
	}
	return g, nil
}

func (g grouping) columns(data any, role string) ([]series, error) {
	columns, err := split(data, role)
	if err == nil && len(columns) == 0 {
		err = fmt.Errorf("%s is empty; it needs at least one row", role)
	}
	for j := 0; j < len(columns) && err == nil; j++ {
		if c := &columns[j]; len(c.values) != g.length {
			err = fmt.Errorf("%s has %s but by has %d", role, count(len(c.values), "row"), g.length)
		} else if c.place == nil {
			c.place = func(row int) string { return fmt.Sprintf("%s, row %d (counting from 0)", role, row) }
		}
	}
	return columns, err
}

// pick returns some rows, which messages still name as in the whole.
func (c series) pick(rows []int) series {
	place := c.place
	c.values, c.texts, c.place = cov.Pick(c.values, rows), cov.Pick(c.texts, rows), func(i int) string { return place(rows[i]) }
	return c
}

// draft prepares one group's fit, and finds what is wrong with it before any cluster is asked.
func (g grouped) draft(covariance string, rows []int, s settings) (d draft, err error) {
	input, output := apply(g.input, func(c series) series { return c.pick(rows) }), g.output.pick(rows)
	for _, c := range append(slices.Clip(input), output) {
		if i := slices.IndexFunc(c.values, func(v float64) bool { return math.Abs(v) > maxMagnitude }); i >= 0 {
			return d, fmt.Errorf("%s: %g is beyond the limit of %g; make it NaN or empty to skip the row", c.place(i), c.values[i], maxMagnitude)
		}
	}
	if r, ok := s.response.(numericResponse); ok {
		for i, v := range output.values {
			if err := r.Check(v); err != nil && !math.IsNaN(v) {
				return d, fmt.Errorf("%s: %w", output.place(i), err)
			}
		}
	}
	if len(s.errors) > 1 {
		s.errors = cov.Pick(s.errors, rows)
	}
	if d, err = newDraft(covariance, input, output, s); err != nil {
		return d, err
	}
	d.Data.rows = cov.Pick(rows, d.Data.rows)
	m := d.model()
	if err := m.bind(d.Cov, d.Columns); err != nil {
		return d, err
	}
	err = d.Settings.inducing.resolve(m.cov)
	return d, err
}
