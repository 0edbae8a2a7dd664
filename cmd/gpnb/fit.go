package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

type fitFlags struct {
	x                       []string
	y, errors, cov          string
	mean, method, optimizer string
	likelihood              string
	thorough, bayes, json   bool
	perClass                bool
	seed                    int
	inducing                string
	at, plot, save          string
	by, table               string
	folds                   int
	cluster                 *clusterFlags
	read                    *reader
}

func fitCommand(flags *pflag.FlagSet) action {
	f := &fitFlags{}
	flags.StringSliceVarP(&f.x, "inputs", "x", nil, "the input columns, `COL,...` (default: all that no other flag names)")
	flags.StringVarP(&f.y, "output", "y", "", "the `COL` to predict (default: the last)")
	flags.StringVarP(&f.cov, "cov", "c", "", "the `COVARIANCE` (default: se(ard)+noise; se(ard) for classes and counts)")
	flags.StringVar(&f.likelihood, "likelihood", "", "the `LIKELIHOOD`: gaussian, student, poisson, probit, logit or softmax (default: gaussian; for a text y, probit or softmax)")
	flags.BoolVar(&f.perClass, "per-class", false, "fit the covariance's parameters for each class apart")
	flags.StringVar(&f.mean, "mean", "centre", "the `MEAN`: centre, zero, constant, linear or quadratic")
	flags.StringVar(&f.method, "method", "auto", "the `METHOD`: auto, exact, statespace or sparse; for other likelihoods laplace, ep or variational")
	flags.StringVar(&f.inducing, "inducing", "", "the number of inducing points, or a table of them: `N|FILE`")
	flags.StringVar(&f.errors, "errors", "", "the `COL` with the known standard deviation of each y")
	flags.BoolVar(&f.bayes, "bayes", false, "integrate over the parameters")
	flags.StringVar(&f.optimizer, "optimizer", "lbfgs", "the `OPTIMIZER`: lbfgs, cg or neldermead")
	flags.BoolVar(&f.thorough, "thorough", false, "try about five times as many starts")
	flags.IntVar(&f.seed, "seed", 1, "the seed `N` of starts and chains")
	flags.StringVar(&f.at, "at", "", "predict at the rows of a file, or at values: `FILE|V,V,...`")
	flags.StringVar(&f.plot, "plot", "", "draw the fit in a .png, .svg or .pdf `FILE`")
	flags.StringVar(&f.save, "save", "", "save the model in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object; with --by, one for each group")
	flags.StringVar(&f.by, "by", "", "fit one model for each value of `COL`")
	flags.StringVar(&f.table, "table", "", "with --by, write the row of every group to a CSV `FILE`")
	flags.IntVar(&f.folds, "folds", 0, "cross-validate the model in `K` folds")
	f.cluster = newClusterFlags(flags)
	f.read = newReader(flags)
	return f.run
}

func (f *fitFlags) options() []gp.Option {
	opts := []gp.Option{gp.Mean(f.mean), gp.Method(f.method), gp.Optimizer(f.optimizer), gp.Seed(f.seed)}
	if n, err := strconv.Atoi(f.inducing); err == nil {
		opts = append(opts, gp.Inducing(n))
	}
	if f.likelihood != "" {
		opts = append(opts, gp.Likelihood(f.likelihood))
	}
	if f.perClass {
		opts = append(opts, gp.PerClass())
	}
	if f.thorough {
		opts = append(opts, gp.Thorough())
	}
	if f.bayes {
		opts = append(opts, gp.Bayes())
	}
	return opts
}

func (f *fitFlags) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if err := wantArgs(args, "DATA"); err != nil {
		return err
	}
	opts := f.options()
	on, err := f.cluster.options()
	if err = cmp.Or(checkOptions(opts), err, f.check(on != nil)); err != nil {
		return err
	}
	outputs := outputFiles{plot: f.plot, model: f.save, table: f.table}
	if err := outputs.check(args[0], f.at, f.inducing); err != nil {
		return err
	}
	ctx = withProgress(ctx, stderr)
	data, err := readData(ctx, args[0], f.read.options()...)
	if err != nil {
		return err
	}
	var by *table.Column
	if f.by != "" {
		if data, by, err = readGroups(ctx, data, args[0], f.by, f.read.options()); err != nil {
			return err
		}
	}
	x, y, errors, err := f.columns(data, by)
	if err != nil {
		return err
	}
	fit, cov, err := f.task(y)
	if err != nil {
		return err
	}
	if errors != nil {
		opts = append(opts, gp.Errors(errors))
	}
	out := &output{warnings: data.Warnings()}
	if _, err := strconv.Atoi(f.inducing); err != nil && f.inducing != "" {
		z, err := table.Read(ctx, f.inducing, f.read.besideData()...)
		if err != nil {
			return fmt.Errorf("--inducing takes a whole number or a file: %w", err)
		}
		opts, out.warnings = append(opts, gp.Inducing(z)), slices.Concat(out.warnings, z.Warnings())
	}
	var points any
	if f.at != "" { // before the fit, so that a slip here does not cost it
		var warnings []string
		if points, warnings, err = f.read.points(ctx, f.at, len(x), f.read.besideData()); err != nil {
			return err
		}
		out.warnings = slices.Concat(out.warnings, warnings)
	}
	if by != nil {
		groups, err := gp.FitBy(ctx, cov, x, y, by, slices.Concat(opts, on)...)
		if err != nil {
			return err
		}
		return f.finishGroups(ctx, &groupsOutput{groups: groups, withFits: true, warnings: out.warnings}, points, on, stdout, stderr)
	}
	if f.bayes {
		opts = append(opts, on...)
	}
	began := time.Now()
	if out.model, err = fit(ctx, cov, x, y, opts...); err != nil {
		return err
	}
	out.seconds = time.Since(began).Seconds()
	if err := f.write(ctx, out.model); err != nil {
		return err
	}
	if points != nil {
		if out.prediction, err = out.model.Predict(ctx, points); err != nil {
			return fmt.Errorf("--at: %w", err)
		}
	}
	if f.folds != 0 {
		if out.validation, err = out.model.CrossValidate(ctx, append(on, gp.Folds(f.folds), gp.Seed(f.seed))...); err != nil {
			return fmt.Errorf("--folds: %w", err)
		}
	}
	return out.print(stdout, stderr, f.json)
}

// check refuses flags that do not go together.
func (f *fitFlags) check(onCluster bool) error {
	switch {
	case f.cluster.flags.Changed("folds") && f.folds < 2:
		return usagef("--folds %d: give at least 2", f.folds)
	case f.by != "" && f.folds != 0:
		return usagef("--folds judges one model, and --by makes many; leave one out")
	case f.by == "" && f.table != "":
		return usagef("--table needs --by")
	case f.table != "" && !strings.EqualFold(filepath.Ext(f.table), ".csv"):
		return usagef("--table %s must end in .csv", f.table)
	case onCluster && f.by == "" && f.folds == 0 && !f.bayes:
		return usagef("one fit is one task, so a cluster cannot speed it up; --on serves --by, --folds and --bayes")
	}
	return nil
}

func (f *fitFlags) finishGroups(ctx context.Context, out *groupsOutput, points any, on []gp.Option, stdout, stderr io.Writer) (err error) {
	if f.table != "" {
		if err := out.groups.Table().Save(f.table); err != nil {
			return err
		}
	}
	if err := f.write(ctx, out.groups); err != nil {
		return err
	}
	if points != nil {
		if out.predictions, err = predictGroups(ctx, out.groups, points, f.at, f.read.besideData(), on...); err != nil {
			return err
		}
	}
	return out.print(stdout, stderr, f.json)
}

type fitter func(ctx context.Context, covariance string, x, y any, opts ...gp.Option) (*gp.Model, error)

// task returns the call and the covariance that suit y and the likelihood.
func (f *fitFlags) task(y *table.Column) (fitter, string, error) {
	likelihood := strings.ToLower(strings.TrimSpace(f.likelihood))
	classes := slices.Contains([]string{"probit", "logit", "softmax"}, likelihood)
	switch text := y.Kind() == table.Text; {
	case text && likelihood != "" && !classes:
		return nil, "", fmt.Errorf("the %s likelihood needs numbers, but column %q holds text", likelihood, y.Name())
	case (text || classes) && f.errors != "":
		return nil, "", usagef("--errors means nothing for classes")
	case text || classes:
		return gp.Classify, cmp.Or(f.cov, "se(ard)"), nil
	case f.perClass:
		return nil, "", usagef("--per-class needs classes; if the numbers in %q are labels, add --likelihood softmax", y.Name())
	case likelihood == "poisson":
		return gp.Fit, cmp.Or(f.cov, "se(ard)"), nil
	}
	return gp.Fit, cmp.Or(f.cov, "se(ard)+noise"), nil
}

// columns returns those that the flags name or leave to the defaults.
func (f *fitFlags) columns(data *table.Table, by *table.Column) (x []*table.Column, y, errors *table.Column, err error) {
	if f.errors != "" {
		if errors, err = data.Col(f.errors); err != nil {
			return nil, nil, nil, err
		}
	}
	var named []*table.Column
	if len(f.x) > 0 {
		if named, err = pick(data, f.x); err != nil {
			return nil, nil, nil, err
		}
	}
	if f.y != "" {
		y, err = data.Col(f.y)
	} else if left, _ := pick(data, nil, append(named, errors, by)...); len(left) > 0 {
		y = left[len(left)-1]
	}
	if err == nil {
		x, err = pick(data, f.x, y, errors, by)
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

// write saves and plots a model, or groups of them.
func (f *fitFlags) write(ctx context.Context, m interface {
	Save(path string) error
	Plot(ctx context.Context, opts ...gp.Option) (*figure.Figure, error)
}) error {
	if f.save != "" {
		if err := m.Save(f.save); err != nil {
			return err
		}
	}
	if f.plot == "" {
		return nil
	}
	picture, err := m.Plot(ctx)
	if err != nil {
		return err
	}
	return picture.Save(f.plot)
}

// checkOptions reports a wrong word in a flag as wrong usage.
func checkOptions(opts []gp.Option) error {
	for _, o := range opts {
		if err := o.Err(); err != nil {
			return usageError{err}
		}
	}
	return nil
}
