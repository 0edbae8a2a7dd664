package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// A fitJob is what the flags and files of gpnb fit ask for.
type fitJob struct {
	fit      func(ctx context.Context, covariance string, x, y any, opts ...gp.Option) (*gp.Model, error)
	x        []*table.Column
	y, by    *table.Column
	opts     []gp.Option
	folds    []gp.Option
	points   any // where to predict, or nil
	warnings []string
}

// prepare reads every file before the fit, so that a slip in one does not cost it.
func (f *fitFlags) prepare(ctx context.Context, path string, opts []gp.Option) (*fitJob, error) {
	j := &fitJob{opts: opts}
	data, err := readData(ctx, path, f.read.options()...)
	if err != nil {
		return nil, err
	}
	if f.by != "" {
		data, j.by, err = readGroups(ctx, data, path, f.by, f.read.options())
		if err != nil {
			return nil, err
		}
	}
	j.warnings = data.Warnings()
	j.folds, err = f.folds.options(data)
	if err != nil {
		return nil, fmt.Errorf("--fold-by: %w", err)
	}
	var errors *table.Column
	j.x, j.y, errors, err = f.columns(data, j.by)
	if err != nil {
		return nil, err
	}
	if err := f.chooseCall(j); err != nil {
		return nil, err
	}
	trials, err := f.trialsColumn(data)
	switch {
	case err != nil:
		return nil, err
	case trials == j.y:
		return nil, usagef("column %q cannot be both y and its trials", trials.Name())
	case trials != nil:
		j.opts = append(j.opts, gp.Trials(trials))
	}
	j.opts = append(j.opts, f.meanOnly(data, j.x)...)
	if errors != nil {
		j.opts = append(j.opts, gp.Errors(errors))
	}
	if _, err := strconv.Atoi(f.inducing); err != nil && f.inducing != "" {
		z, err := table.Read(ctx, f.inducing, f.read.besideData()...)
		if err != nil {
			return nil, fmt.Errorf("--inducing takes a whole number or a file: %w", err)
		}
		j.opts = append(j.opts, gp.Inducing(z))
		j.warnings = slices.Concat(j.warnings, z.Warnings())
	}
	if f.at == "" {
		return j, nil
	}
	points, warnings, err := f.read.points(ctx, f.at, len(j.x), f.read.besideData())
	j.points = points
	j.warnings = slices.Concat(j.warnings, warnings)
	return j, err
}

// chooseCall sets the call that suits y and the likelihood.
func (f *fitFlags) chooseCall(j *fitJob) error {
	text := j.y.Kind() == table.Text
	l := namedLikelihood(f.likelihood, text)
	switch {
	case text && !l.Classes:
		return fmt.Errorf("the %s likelihood needs numbers, but column %q holds text", l.Name, j.y.Name())
	case l.Classes && f.errors != "":
		return usagef("--errors means nothing for classes")
	case !l.Trials && f.trials != "":
		return usagef("--trials needs --likelihood binomial")
	case l.Classes && f.transform != "":
		return usagef("--transform means nothing for classes")
	case f.perClass && !l.Classes:
		return usagef("--per-class needs classes; if the numbers in %q are labels, add --likelihood softmax", j.y.Name())
	}
	j.fit = gp.Fit
	if l.Classes {
		j.fit = gp.Classify
	}
	return nil
}

// namedLikelihood looks up a flag that is known to be valid, such as "student(df=3)".
// Without one, it returns the first likelihood that suits y.
func namedLikelihood(flag string, classes bool) gp.LikelihoodInfo {
	name, _, _ := strings.Cut(flag, "(")
	name = strings.TrimSpace(name)
	all := gp.Likelihoods()
	k := slices.IndexFunc(all, func(l gp.LikelihoodInfo) bool { return strings.EqualFold(l.Name, name) })
	if k < 0 {
		k = slices.IndexFunc(all, func(l gp.LikelihoodInfo) bool { return l.Classes == classes })
	}
	return all[k]
}

// trialsColumn returns the one that the flag names, or nil.
func (f *fitFlags) trialsColumn(data *table.Table) (*table.Column, error) {
	if f.trials == "" {
		return nil, nil
	}
	return data.Col(f.trials)
}

// columns returns those that the flags name or leave to the defaults.
func (f *fitFlags) columns(data *table.Table, by *table.Column) (x []*table.Column, y, errors *table.Column, err error) {
	if f.errors != "" {
		errors, err = data.Col(f.errors)
		if err != nil {
			return nil, nil, nil, err
		}
	}
	trials, err := f.trialsColumn(data)
	if err != nil {
		return nil, nil, nil, err
	}
	var named []*table.Column
	if len(f.x) > 0 {
		named, err = pick(data, f.x)
		if err != nil {
			return nil, nil, nil, err
		}
	}
	inMean, err := meanColumns(data, f.mean)
	if err != nil {
		return nil, nil, nil, err
	}
	inCov := readCovColumns(data, f.cov)
	foldBy, err := f.folds.columns(data)
	if err != nil {
		return nil, nil, nil, err
	}
	named = slices.Concat(named, inMean, inCov.named, foldBy)
	if f.folds.blocks { // they are space or time, and so inputs
		foldBy = nil
	}
	if f.y != "" {
		y, err = data.Col(f.y)
	} else if left, _ := pick(data, nil, append(named, errors, trials, by)...); len(left) > 0 {
		y = left[len(left)-1]
	}
	if err == nil {
		x, err = f.inputs(data, inCov, inMean, foldBy, y, errors, trials, by)
	}
	if err == nil && (y == nil || len(x) == 0) {
		err = fmt.Errorf("a fit needs a column for x and another for y, but the data has only %q", data.DataNames())
		if len(data.Names()) > len(data.DataNames()) {
			err = fmt.Errorf("%w; an empty column or row names count only if -x or -y names them, out of %q", err, data.Names())
		}
	}
	if err == nil && slices.Contains(x, y) {
		err = usagef("column %q cannot be both x and y", y.Name())
	}
	if err == nil && y == errors {
		err = usagef("column %q cannot be both y and its errors", y.Name())
	}
	if err == nil && by != nil && (by == y || by == errors || slices.Contains(x, by)) {
		err = usagef("column %q holds the groups, so it cannot also be x, y or the errors", by.Name())
	}
	return x, y, errors, err
}
