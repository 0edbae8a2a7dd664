package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// A forecastJob is what the flags and files of gpnb forecast ask for.
type forecastJob struct {
	saved     savedForecast // or nil
	by        string        // "" for one series
	x         any           // nil if the rows are only counted
	y, groups *table.Column // nil without data
	opts      []gp.Option
	warnings  []string
	unread    []string // the data's other columns, if no flag or saved forecast names the inputs
}

// prepare reads every file before the fit, so that a slip in one does not cost it.
func (f *forecastFlags) prepare(ctx context.Context, args []string, opts []gp.Option) (j *forecastJob, err error) {
	j = &forecastJob{by: f.by, opts: opts}
	inputs, output := f.x, f.y
	if f.from != "" {
		j.saved, err = loadForecast(ctx, f.from)
		if err != nil {
			return nil, err
		}
		if many, ok := j.saved.(*gp.Forecasts); ok {
			j.by = cmp.Or(f.by, many.By())
		} else if f.by != "" {
			return nil, usagef("%s holds one series; leave out --by", f.from)
		}
		output = cmp.Or(output, j.saved.Output())
		if inputs == nil {
			inputs = j.saved.Inputs()
		}
	}
	if len(args) > 0 {
		if err := j.readSeries(ctx, f.read, args[0], inputs, output); err != nil {
			return nil, err
		}
	}
	if f.at == "" {
		return j, nil
	}
	points, warnings, err := f.read.points(ctx, f.at, max(1, len(inputs)), f.read.besideData())
	if t, ok := points.(*table.Table); ok && j.by != "" && (j.groups == nil || j.groups.Kind() == table.Text) {
		points = withGroupsAsWritten(ctx, t, j.by, f.at, f.read.besideData())
	}
	if t, ok := points.(*table.Table); ok {
		j.warnOfRegressors(t, f.at)
	}
	j.opts = append(j.opts, gp.At(points))
	j.warnings = slices.Concat(j.warnings, warnings)
	return j, err
}

func (j *forecastJob) readSeries(ctx context.Context, read *reader, path string, inputs []string, output string) error {
	data, err := readData(ctx, path, read.options()...)
	if err == nil && j.by != "" {
		data, j.groups, err = readGroups(ctx, data, path, j.by, read.options())
	}
	if err != nil {
		return err
	}
	j.warnings = data.Warnings()
	rest, err := pick(data, nil, j.groups)
	if err != nil {
		return err
	}
	var x []*table.Column
	if counted := j.saved != nil && len(rest) == 1 && len(inputs) == 1; len(inputs) > 0 && !counted {
		x, err = pick(data, inputs)
		if err != nil {
			return err
		}
	}
	rest = slices.DeleteFunc(rest, func(c *table.Column) bool { return slices.Contains(x, c) })
	isTime := func(c *table.Column) bool { return c.Kind() == table.Time }
	values := slices.DeleteFunc(slices.Clone(rest), isTime)
	switch {
	case output != "":
		j.y, err = data.Col(output)
	case len(values) == 0:
		err = fmt.Errorf("%s has no column left to forecast; name one with -y", path)
	default:
		j.y = values[len(values)-1]
	}
	if err != nil {
		return err
	}
	if slices.Contains(x, j.y) || j.y == j.groups {
		return usagef("column %q is y, and cannot be a time, a regressor or a group too", j.y.Name())
	}
	rest = slices.DeleteFunc(rest, func(c *table.Column) bool { return c == j.y })
	switch {
	case x != nil:
		j.x = x
	case len(rest) > 0:
		j.guessTime(rest, max(0, slices.IndexFunc(rest, isTime)))
	}
	return nil
}

// guessTime takes one of some columns as the time, and warns if it looks like a measurement.
func (j *forecastJob) guessTime(columns []*table.Column, k int) {
	times := columns[k]
	j.x = times
	for _, c := range slices.Concat(columns[:k], columns[k+1:]) {
		j.unread = append(j.unread, c.Name())
	}
	values, _ := times.Floats() // texts have none
	if j.groups == nil && times.Kind() == table.Number && wanders(values) {
		j.warnings = append(j.warnings, fmt.Sprintf(
			"the first column, %q, is taken as the time, but it goes up and down; name the time with -x", times.Name()))
	}
}

// wanders reports whether numbers often rise and often fall, as the times of a series seldom do.
func wanders(values []float64) bool {
	var rises, falls int
	for i := 1; i < len(values); i++ {
		switch {
		case values[i] > values[i-1]:
			rises++
		case values[i] < values[i-1]:
			falls++
		}
	}
	return 4*min(rises, falls) > len(values)
}

// warnOfRegressors tells of columns that the rows to forecast share with the data, and that nothing reads.
func (j *forecastJob) warnOfRegressors(future *table.Table, path string) {
	shared := slices.DeleteFunc(future.Names(), func(name string) bool { return !slices.Contains(j.unread, name) })
	if len(shared) > 0 {
		j.warnings = append(j.warnings, fmt.Sprintf(
			"the forecast does not use %s in %s; to make regressors of them, name them after the time in -x", strings.Join(shared, ", "), path))
	}
}

func (j *forecastJob) forecastOne(ctx context.Context) (*gp.ForecastResult, error) {
	saved, _ := j.saved.(*gp.ForecastResult)
	switch {
	case saved == nil:
		return gp.Forecast(ctx, j.x, j.y, j.opts...)
	case j.y == nil:
		return saved.Forecast(ctx, j.opts...)
	}
	return saved.Add(ctx, j.x, j.y, j.opts...)
}

func (j *forecastJob) forecastMany(ctx context.Context, on []gp.Option) (*gp.Forecasts, error) {
	opts := slices.Concat(j.opts, on)
	saved, _ := j.saved.(*gp.Forecasts)
	switch {
	case saved == nil:
		return gp.ForecastBy(ctx, j.x, j.y, j.groups, opts...)
	case j.y == nil:
		return saved.Forecast(ctx, opts...)
	}
	return saved.Add(ctx, j.x, j.y, j.groups, opts...)
}
