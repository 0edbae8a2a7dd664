package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/modelfile"
)

func predictCommand(flags *pflag.FlagSet) action {
	at := flags.String("at", "", "the rows of a file, or values: `FILE|V,V,...`")
	predicted := newPredictionFlags(flags)
	var picture pictureFlags
	picture.declare(flags, "the prediction or, without --at, the model")
	asJSON := flags.Bool("json", false, "print one JSON object; for groups, one for each")
	read := newReader(flags)

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		if err := wantArgs(args, "MODEL"); err != nil {
			return err
		}
		level := predicted.option()
		err := cmp.Or(checkOptions([]gp.Option{level}), picture.check(predicted.csv))
		switch {
		case *at != "":
			err = cmp.Or(err, picture.checkForPrediction())
		case picture.file == "" || predicted.csv != "" || *asJSON:
			return usagef("missing --at")
		}
		if err := cmp.Or(err, outputFiles{plot: picture.file, predictions: predicted.csv}.check(args[0], *at)); err != nil {
			return err
		}
		ctx = withProgress(ctx, stderr)
		saved, err := load(ctx, args[0])
		if other, ok := errors.AsType[*modelfile.KindError](err); ok && (other.Found == modelfile.Forecast || other.Found == modelfile.Forecasts) {
			f := &forecastFlags{flags: flags, from: args[0], at: *at, predicted: predicted, plot: picture.file, json: *asJSON, read: read}
			if err := picture.checkForPrediction(); err != nil {
				return err
			}
			if picture.above != nil {
				return usagef("--above is for a model, and %s holds a forecast; leave it out", args[0])
			}
			return f.forecast(ctx, nil, nil, stdout, stderr)
		}
		if err != nil {
			return err
		}
		if *at == "" {
			return picture.draw(ctx, saved, level)
		}
		points, warnings, err := read.points(ctx, *at, len(saved.Inputs()), read.options())
		if err != nil {
			return err
		}
		if groups, ok := saved.(*gp.Groups); ok {
			if picture.file != "" {
				return usagef("the predictions of groups have no picture; leave out --at to draw their models")
			}
			out := &groupsOutput{groups: groups, warnings: warnings}
			out.predictions, err = predictGroups(ctx, groups, points, *at, read.options(), level)
			if err != nil {
				return err
			}
			if err := predicted.writeGroups(ctx, out.predictions, picture.above); err != nil {
				return err
			}
			return out.print(stdout, stderr, *asJSON)
		}
		out := &output{warnings: append(warnings, saved.Warnings()...)}
		out.prediction, err = saved.(predictor).Predict(ctx, points, level)
		if err != nil {
			return fmt.Errorf("--at: %w", err)
		}
		if err := predicted.write(ctx, out.prediction, picture.above); err != nil {
			return err
		}
		if err := picture.draw(ctx, out.prediction); err != nil {
			return err
		}
		return out.print(stdout, stderr, *asJSON)
	}
}

// A loaded result is groups, or a predictor.
type loaded interface {
	plotter
	Inputs() []string
	Warnings() []string
}

type predictor interface {
	Predict(ctx context.Context, x any, opts ...gp.Option) (*gp.Prediction, error)
}

// load opens a model, groups of them, or a mixture.
func load(ctx context.Context, path string) (loaded, error) {
	m, err := gp.Load(path, gp.WithContext(ctx))
	other, ok := errors.AsType[*modelfile.KindError](err)
	switch {
	case ok && other.Found == modelfile.Groups:
		return gp.LoadGroups(path, gp.WithContext(ctx))
	case ok && other.Found == modelfile.Mixture:
		return gp.LoadMixture(path, gp.WithContext(ctx))
	}
	return m, err
}
