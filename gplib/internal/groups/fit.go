// Package groups fits one model to each group of rows, and predicts from them all.
package groups

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Fit fits each group. One that fails has an error in place of its model; the call fails only if all do.
func Fit(ctx context.Context, r model.Reader, x, y, by any, on task.Cluster) (*Set, error) {
	r.Spec.Functions = r.Spec.Functions.Shared()
	d, err := read(r, x, y, by)
	if err != nil {
		return nil, err
	}
	r.Spec.Cov = r.CovFor(d.inputs, d.Len/len(d.Names))
	saved := store.Groups{Kind: modelfile.Groups, By: d.By, Numeric: d.Numeric, Warnings: d.warnings, Groups: make([]store.Group, len(d.Names))}
	job := task.Job[struct{}, fitTask]{Title: "fitting groups", Seconds: func(t fitTask) float64 { return t.seconds }}
	var places []int // of the tasks among the groups
	for k, rows := range d.Rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		saved.Groups[k] = store.Group{Name: d.Names[k], Rows: len(rows)}
		request, cost, err := d.request(r, rows)
		if err != nil {
			saved.Groups[k].Error = err.Error()
			continue
		}
		job.Tasks = append(job.Tasks, fitTask{Request: request, seconds: cost.Seconds})
		job.Bytes = max(job.Bytes, cost.Bytes)
		places = append(places, k)
	}
	err = fitTasks.Run(ctx, on, job, func(i int, fitted *store.Fitted, err error) error {
		g := &saved.Groups[places[i]]
		if err != nil {
			g.Error = err.Error()
		} else {
			g.Fitted = fitted
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(saved.Groups, func(g store.Group) bool { return g.Fitted != nil }) {
		first := saved.Groups[0]
		return nil, fmt.Errorf("no group could be fitted; %s %s: %s", saved.By, phrase.Quote(first.Name), first.Error)
	}
	return newSet(ctx, saved, r.Spec.Functions)
}

type fitTask struct {
	Request model.Request
	seconds float64
}

// A group's result is its model as a file holds it: without the n×n factor, which
// would be too large to keep or send for thousands of groups.
var fitTasks = task.Define("group", func(ctx context.Context, _ struct{}, t fitTask) (_ *store.Fitted, err error) {
	if t.Request.Spec.Functions.CheckPortable() == nil { // a panic in the user's function is theirs to see
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a fault in gpnb: %v", cause)
			}
		}()
	}
	began := time.Now()
	f, err := check.Fit(ctx, t.Request, nil)
	if err != nil {
		return nil, err
	}
	fitted := &store.Fitted{Model: store.NewModel(f), Evidence: f.Evidence(), Warnings: f.Warnings(), Seconds: time.Since(began).Seconds()}
	if f.Spec.Mean != "" && f.HasCoefficients() {
		fitted.Coefficients, err = f.Coefficients(ctx, model.DefaultLevel)
	}
	return fitted, err
})

// data is the user's, before it is cut into groups.
type data struct {
	input.Grouping
	inputs   []input.Column
	output   input.Column
	warnings []string
}

// read checks the shape of the data. A value that cannot be fitted is left for its group to find.
func read(r model.Reader, x, y, by any) (d data, err error) {
	d.Grouping, err = input.Groups(by)
	if err != nil {
		return d, err
	}
	if len(d.Names) == 0 {
		return d, fmt.Errorf("%s is missing in every row, so there are no groups", d.By)
	}
	d.inputs, err = d.Columns(r.Narrow(r.Spec.Cov, x), "x")
	if err != nil {
		return d, err
	}
	outputs, err := d.Columns(y, "y")
	if err != nil {
		return d, err
	}
	d.output = outputs[0]
	if r.Classes() || len(outputs) > 1 || d.output.Texts != nil {
		d.output, err = r.Output(y)
		if err != nil {
			return d, err
		}
	}
	if _, err := r.Extras.Fill(d.Len, "y"); err != nil {
		return d, err
	}
	var leftOut []string
	d.inputs, d.warnings = input.InputsOnly(d.inputs, d.output, r.Extras)
	d.inputs, leftOut = input.Without(d.inputs, d.By, "holds the groups")
	d.warnings = append(d.warnings, leftOut...)
	if d.Missing > 0 {
		d.warnings = append(d.warnings, fmt.Sprintf("%s dropped: %s is missing", phrase.Count(d.Missing, "row"), d.By))
	}
	return d, nil
}

// request prepares one group's fit, and finds what is wrong with it before any cluster is asked.
func (d data) request(r model.Reader, rows []int) (request model.Request, cost infer.Cost, err error) {
	inputs := list.Map(d.inputs, func(c input.Column) input.Column { return c.Pick(rows) })
	output := d.output.Pick(rows)
	for _, c := range append(slices.Clip(inputs), output) {
		if err := c.CheckMagnitude(); err != nil {
			return request, cost, err
		}
	}
	r.Extras = r.Extras.Pick(rows)
	request, err = r.Request(inputs, output)
	if err != nil {
		return request, cost, err
	}
	request.Rows.Index = cov.Pick(rows, request.Rows.Index)
	p, err := model.New(request)
	if err != nil {
		return request, cost, err
	}
	return request, p.Cost(), nil
}
