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
)

type fitFlags struct {
	x                       []string
	y, errors, cov          string
	mean, method, optimizer string
	likelihood, transform   string
	trials                  string
	thorough, bayes, json   bool
	perClass, bestFit       bool
	seed                    int
	inducing                string
	at, save                string
	by, table               string
	effects                 string
	variogram               variogramFlags
	picture                 pictureFlags
	folds                   foldFlags
	predicted               *predictionFlags
	cluster                 *clusterFlags
	read                    *reader
}

func fitCommand(flags *pflag.FlagSet) action {
	f := &fitFlags{}
	flags.StringSliceVarP(&f.x, "inputs", "x", nil, "the input columns, `COL,...` (default: all that no other flag names)")
	flags.StringVarP(&f.y, "output", "y", "", "the `COL` to predict (default: the last that no other flag names)")
	flags.StringVarP(&f.cov, "cov", "c", "", "the `COVARIANCE` (default: se(ard)+noise; se(ard) for classes and counts; a Matérn term for large tables, and for longitude and latitude)")
	flags.StringVar(&f.likelihood, "likelihood", "", "the `LIKELIHOOD`: "+oneOf(likelihoodNames())+" (default: gaussian; for a text y, probit or softmax)")
	flags.StringVar(&f.trials, "trials", "", "the `COL` with the number of trials among which y counts the successes")
	flags.StringVar(&f.transform, "transform", "", "model a `TRANSFORM` of y, and predict in the units of y: "+oneOf(gp.Transforms()))
	flags.BoolVar(&f.perClass, "per-class", false, "fit the covariance's parameters for each class apart")
	flags.StringVar(&f.mean, "mean", "", meanUsage()+
		" (default: centre, or shares for classes; constant if the covariance can carry no level)")
	flags.StringVar(&f.method, "method", "auto", "the `METHOD`: "+oneOf(gp.Methods()))
	flags.StringVar(&f.inducing, "inducing", "", "the number of inducing points, or a table of them: `N|FILE`")
	flags.StringVar(&f.errors, "errors", "", "the `COL` with the known standard deviation of each y")
	flags.BoolVar(&f.bestFit, "best-fit", false, "predict at the best parameters, and do not average over them")
	flags.BoolVar(&f.bayes, "bayes", false, "integrate over the parameters by NUTS")
	flags.StringVar(&f.optimizer, "optimizer", "lbfgs", "the `OPTIMIZER`: lbfgs, cg or neldermead")
	flags.BoolVar(&f.thorough, "thorough", false, "try about five times as many starts")
	flags.IntVar(&f.seed, "seed", 1, "the seed `N` of starts and chains")
	flags.StringVar(&f.at, "at", "", "predict at the rows of a file, or at values: `FILE|V,V,...`")
	f.predicted = newPredictionFlags(flags)
	f.picture.declare(flags, "the fit, or a map at the points of --at,")
	f.variogram.declare(flags)
	flags.StringVar(&f.save, "save", "", "save the model in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object; with --by, one for each group")
	flags.StringVar(&f.by, "by", "", "fit one model for each value of `COL`")
	flags.StringVar(&f.table, "table", "", "with --by, write the row of every group to a CSV `FILE`")
	flags.StringVar(&f.effects, "random-effects", "", "write each level's random intercept and slope to a CSV `FILE`")
	f.folds.define(flags)
	f.cluster = newClusterFlags(flags)
	f.read = newReader(flags)
	return f.run
}

func (f *fitFlags) options() []gp.Option {
	opts := []gp.Option{gp.Method(f.method), gp.Optimizer(f.optimizer), gp.Seed(f.seed)}
	if f.mean != "" {
		opts = append(opts, gp.Mean(f.mean))
	}
	if n, err := strconv.Atoi(f.inducing); err == nil {
		opts = append(opts, gp.Inducing(n))
	}
	if f.likelihood != "" {
		opts = append(opts, gp.Likelihood(f.likelihood))
	}
	if f.transform != "" {
		opts = append(opts, gp.Transform(f.transform))
	}
	if f.perClass {
		opts = append(opts, gp.PerClass())
	}
	if f.thorough {
		opts = append(opts, gp.Thorough())
	}
	if f.bestFit {
		opts = append(opts, gp.BestFit())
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
	err = cmp.Or(checkOptions(append(opts, f.predicted.option())), err, f.folds.check(), f.picture.check(f.predicted.csv), f.variogram.check(), f.check(on != nil))
	if err != nil {
		return err
	}
	outputs := outputFiles{plot: f.picture.file, model: f.save, table: cmp.Or(f.table, f.effects), predictions: f.predicted.csv, variogram: f.variogram.file}
	if err := outputs.check(args[0], f.at, f.inducing); err != nil {
		return err
	}
	ctx = withProgress(ctx, stderr)
	j, err := f.prepare(ctx, args[0], opts)
	if err != nil {
		return err
	}
	if err := f.picture.checkColumns(j.x); err != nil {
		return err
	}
	if j.by == nil {
		return f.fitOne(ctx, j, on, stdout, stderr)
	}
	groups, err := gp.FitBy(ctx, f.cov, j.x, j.y, j.by, slices.Concat(j.opts, on)...)
	if err != nil {
		return err
	}
	out := &groupsOutput{groups: groups, withFits: true, warnings: j.warnings}
	return f.finishGroups(ctx, out, j.points, on, stdout, stderr)
}

func (f *fitFlags) fitOne(ctx context.Context, j *fitJob, on []gp.Option, stdout, stderr io.Writer) (err error) {
	opts := j.opts
	if f.bayes {
		opts = slices.Concat(opts, on)
	}
	out := &output{warnings: j.warnings}
	began := time.Now()
	out.model, err = j.fit(ctx, f.cov, j.x, j.y, opts...)
	if err != nil {
		return err
	}
	out.seconds = time.Since(began).Seconds()
	level := f.predicted.option()
	if f.json && out.model.HasCoefficients() {
		out.coefficients, err = out.model.Coefficients(ctx, level)
		if err != nil {
			return err
		}
	}
	if err := f.store(out.model); err != nil {
		return err
	}
	if err := f.variogram.write(ctx, out.model, f.seed); err != nil {
		return err
	}
	if err := f.writeEffects(ctx, out.model); err != nil {
		return err
	}
	if j.points != nil {
		out.prediction, err = out.model.Predict(ctx, j.points, level)
		if err != nil {
			return fmt.Errorf("--at: %w", err)
		}
		if err := f.predicted.write(ctx, out.prediction, f.picture.above); err != nil {
			return err
		}
	}
	if err := f.draw(ctx, out); err != nil {
		return err
	}
	if f.folds.given() {
		out.validation, err = out.model.CrossValidate(ctx, slices.Concat(on, j.folds, []gp.Option{gp.Seed(f.seed), level})...)
		if err != nil {
			return fmt.Errorf("--folds: %w", err)
		}
	}
	return out.print(stdout, stderr, f.json)
}

func (f *fitFlags) writeEffects(ctx context.Context, m *gp.Model) error {
	if f.effects == "" {
		return nil
	}
	effects, err := m.RandomEffects(ctx)
	if err != nil {
		return fmt.Errorf("--random-effects: %w", err)
	}
	return effects.Save(f.effects)
}

// check refuses flags that do not go together.
func (f *fitFlags) check(onCluster bool) error {
	switch {
	case f.bestFit && f.bayes:
		return usagef("--best-fit predicts at one value of each parameter, and --bayes integrates over them; leave one out")
	case f.by != "" && f.folds.given():
		return usagef("--folds judges one model, and --by makes many; leave one out")
	case f.by != "" && f.effects != "":
		return usagef("--random-effects lists those of one model, and --by makes many; leave one out")
	case f.by != "" && f.variogram.file != "":
		return usagef("--variogram checks one model, and --by makes many; leave one out")
	case f.predicted.csv != "" && f.at == "":
		return usagef("-o writes predictions, so it needs --at")
	case f.by == "" && f.table != "":
		return usagef("--table needs --by")
	case f.table != "" && !strings.EqualFold(filepath.Ext(f.table), ".csv"):
		return usagef("--table %s must end in .csv", f.table)
	case onCluster && f.by == "" && !f.folds.given() && !f.bayes:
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
	level := f.predicted.option()
	if err := f.write(ctx, out.groups, level); err != nil {
		return err
	}
	if points != nil {
		out.predictions, err = predictGroups(ctx, out.groups, points, f.at, f.read.besideData(), append(on, level)...)
		if err != nil {
			return err
		}
		if err := f.predicted.writeGroups(ctx, out.predictions, f.picture.above); err != nil {
			return err
		}
	}
	return out.print(stdout, stderr, f.json)
}

// write saves and plots a model, or groups of them.
func (f *fitFlags) write(ctx context.Context, m interface {
	saver
	plotter
}, opts ...gp.Option) error {
	if err := f.store(m); err != nil {
		return err
	}
	return f.picture.draw(ctx, m, opts...)
}

type saver interface{ Save(path string) error }

func (f *fitFlags) store(m saver) error {
	if f.save == "" {
		return nil
	}
	return m.Save(f.save)
}

// draw plots the prediction if that is a map, and else the model.
func (f *fitFlags) draw(ctx context.Context, out *output) error {
	if f.picture.mapsPrediction(out.prediction) {
		return f.picture.draw(ctx, out.prediction)
	}
	return f.picture.draw(ctx, out.model, f.predicted.option())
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

func likelihoodNames() (names []string) {
	for _, l := range gp.Likelihoods() {
		names = append(names, l.Name)
	}
	return names
}

// oneOf lists the words that a flag takes.
func oneOf(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
