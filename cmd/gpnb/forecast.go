package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/modelfile"
)

type forecastFlags struct {
	flags                  *pflag.FlagSet
	x, seasons             []string
	y, by, from            string
	horizon, at            string
	transform, mean        string
	predicted              *predictionFlags
	seed                   int
	total, backtest, json  bool
	plot, components, save string
	cluster                *clusterFlags
	read                   *reader
}

func forecastCommand(flags *pflag.FlagSet) action {
	f := &forecastFlags{flags: flags}
	flags.StringSliceVarP(&f.x, "inputs", "x", nil,
		"the time and then any regressors, `DATE,COL,...` (default: the first column of dates, or else the first column; no regressors)")
	flags.StringVarP(&f.y, "output", "y", "", "the `COL` to forecast (default: the last that no other flag names)")
	flags.StringVar(&f.horizon, "horizon", "", "how far ahead: a number of steps, or a `SPAN` such as 6w or 18mo (default: by the season)")
	flags.StringVar(&f.at, "at", "", "forecast some times, or the rows of a file, which hold any regressors and any y to score: `FILE|V,V,...`")
	flags.StringSliceVar(&f.seasons, "season", nil, "the seasons, as steps or as spans such as 1w: `S,...` or none (default: by the calendar)")
	flags.StringVar(&f.transform, "transform", "", "fit only this `TRANSFORM` of y, such as log or none (default: average over those that suit)")
	flags.StringVar(&f.mean, "mean", "", "a `FORMULA` of the regressors (default: their sum, with the square of any whose effect is bent)")
	f.predicted = newPredictionFlags(flags)
	flags.IntVar(&f.seed, "seed", 1, "the seed `N` of the draws")
	flags.StringVar(&f.by, "by", "", "forecast one series for each value of `COL`")
	flags.StringVar(&f.from, "from", "", "start from the forecast saved in `FILE`; DATA, if given, holds new rows")
	flags.BoolVar(&f.total, "total", false, "also give the sum over the horizon")
	flags.BoolVar(&f.backtest, "backtest", false, "also forecast from ten earlier times, and give the errors by lead; do only that if the regressors' future is unknown")
	flags.StringVar(&f.plot, "plot", "", "draw the forecast in a .png, .svg or .pdf `FILE`")
	flags.StringVar(&f.components, "components", "", "draw the trend and the seasons in such a `FILE`")
	flags.StringVar(&f.save, "save", "", "save the forecast and its series in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object; with --by, one for each series")
	f.cluster = newClusterFlags(flags)
	f.read = newReader(flags)
	return f.run
}

// options returns those that the flags give, but for --at.
func (f *forecastFlags) options() (opts []gp.Option) {
	seasons := make([]any, len(f.seasons))
	for k, s := range f.seasons {
		seasons[k] = s
	}
	add := func(flag string, o gp.Option) {
		if f.flags.Changed(flag) {
			opts = append(opts, o)
		}
	}
	add("horizon", gp.Horizon(f.horizon))
	add("level", f.predicted.option())
	add("season", gp.Seasons(seasons...))
	add("transform", gp.Transform(f.transform))
	add("mean", gp.Mean(f.mean))
	add("seed", gp.Seed(f.seed))
	return opts
}

// check refuses flags that do not go together.
func (f *forecastFlags) check(args []string) error {
	if f.from == "" || len(args) > 0 {
		if err := wantArgs(args, "DATA"); err != nil {
			return err
		}
	}
	if f.at != "" && f.horizon != "" {
		return usagef("--at and --horizon both say what to forecast; leave one out")
	}
	for _, flag := range []string{"season", "transform", "mean", "seed"} {
		if f.from != "" && f.flags.Changed(flag) {
			return usagef("a saved forecast keeps its own --%s; leave that out, or --from", flag)
		}
	}
	inputs := slices.Concat(args, []string{f.at})
	if f.components != "" && !hasExtension(f.components, ".png", ".svg", ".pdf") {
		return usagef("--components %s must end in .png, .svg or .pdf", f.components)
	}
	if f.components != "" && (samePlace(f.components, f.plot) || samePlace(f.components, f.save)) {
		return usagef("two outputs are named %s", f.components)
	}
	return cmp.Or(
		outputFiles{plot: f.plot, model: f.save, predictions: f.predicted.csv}.check(inputs...),
		outputFiles{plot: f.components}.check(inputs...))
}

// checkCount refuses flags that do not suit one series, or many.
func (f *forecastFlags) checkCount(many, onCluster bool) error {
	for _, flag := range []string{"total", "backtest", "components"} {
		if many && f.flags.Changed(flag) {
			return usagef("--%s is for one series, and there are many; leave it out", flag)
		}
	}
	if onCluster && !many && !f.backtest {
		return usagef("one forecast is one task, so a cluster cannot speed it up; --on serves --by and --backtest")
	}
	return nil
}

// A savedForecast is one or many.
type savedForecast interface {
	Inputs() []string
	Output() string
	Table() *table.Table
	Save(path string) error
	Plot(ctx context.Context, opts ...gp.Option) (*figure.Figure, error)
}

func loadForecast(ctx context.Context, path string) (savedForecast, error) {
	one, err := gp.LoadForecast(path, gp.WithContext(ctx))
	if other, ok := errors.AsType[*modelfile.KindError](err); ok && other.Found == modelfile.Forecasts {
		return gp.LoadForecasts(path, gp.WithContext(ctx))
	}
	return one, err
}

func (f *forecastFlags) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	on, err := f.cluster.options()
	if err := cmp.Or(checkOptions(f.options()), err, f.check(args)); err != nil {
		return err
	}
	return f.forecast(withProgress(ctx, stderr), args, on, stdout, stderr)
}

func (f *forecastFlags) forecast(ctx context.Context, args []string, on []gp.Option, stdout, stderr io.Writer) error {
	j, err := f.prepare(ctx, args, f.options())
	if err == nil {
		err = f.checkCount(j.by != "", on != nil)
	}
	if err != nil {
		return err
	}
	if j.by != "" {
		many, err := j.forecastMany(ctx, on)
		if err == nil {
			err = f.write(ctx, many)
		}
		if err != nil {
			return err
		}
		return f.printMany(stdout, stderr, many, j.warnings)
	}
	began := time.Now()
	out := &forecastOutput{warnings: j.warnings}
	out.forecast, err = j.forecastOne(ctx)
	if errors.Is(err, gp.ErrNoFuture) && f.wantsOnlyBacktest() {
		return f.backtestAlone(ctx, j, on, stdout, stderr)
	}
	if err != nil {
		return err
	}
	out.seconds = time.Since(began).Seconds()
	if err := cmp.Or(f.write(ctx, out.forecast), f.elaborate(ctx, out, on)); err != nil {
		return err
	}
	return out.print(stdout, stderr, f.json)
}

// wantsOnlyBacktest reports whether no flag but --backtest needs a forecast of the future.
func (f *forecastFlags) wantsOnlyBacktest() bool {
	return f.backtest && !f.total && cmp.Or(f.from, f.predicted.csv, f.save, f.components) == ""
}

// backtestAlone also draws the backtest in the place of the forecast.
func (f *forecastFlags) backtestAlone(ctx context.Context, j *forecastJob, on []gp.Option, stdout, stderr io.Writer) error {
	b, err := gp.BacktestForecast(ctx, j.x, j.y, slices.Concat(j.opts, on)...)
	if err != nil {
		return fmt.Errorf("--backtest: %w", err)
	}
	picture := pictureFlags{file: f.plot}
	if err := picture.draw(ctx, b); err != nil {
		return err
	}
	return printBacktest(stdout, stderr, b, slices.Concat(j.warnings, b.Warnings()), f.json)
}

// write makes the files that the flags name.
func (f *forecastFlags) write(ctx context.Context, result savedForecast) error {
	if f.predicted.csv != "" {
		if err := result.Table().Save(f.predicted.csv); err != nil {
			return err
		}
	}
	if f.save != "" {
		if err := result.Save(f.save); err != nil {
			return err
		}
	}
	if f.plot == "" {
		return nil
	}
	picture, err := result.Plot(ctx)
	if err != nil {
		return err
	}
	return picture.Save(f.plot)
}

// elaborate does what the flags ask of one series besides its forecast.
func (f *forecastFlags) elaborate(ctx context.Context, out *forecastOutput, on []gp.Option) (err error) {
	if f.total {
		out.total, err = out.forecast.Total(ctx)
		if err != nil {
			return fmt.Errorf("--total: %w", err)
		}
	}
	if f.backtest {
		out.backtest, err = out.forecast.Backtest(ctx, on...)
		if err != nil {
			return fmt.Errorf("--backtest: %w", err)
		}
	}
	if f.components == "" {
		return nil
	}
	parts, err := out.forecast.Components(ctx)
	if err != nil {
		return fmt.Errorf("--components: %w", err)
	}
	picture, err := parts.Plot(ctx)
	if err != nil {
		return err
	}
	return picture.Save(f.components)
}
