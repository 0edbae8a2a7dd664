package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// predictionFlags say how a command's predictions are given.
type predictionFlags struct {
	level float64
	csv   string
}

func newPredictionFlags(flags *pflag.FlagSet) *predictionFlags {
	p := &predictionFlags{}
	flags.Float64Var(&p.level, "level", 0.95, "the probability `P` inside intervals and bands")
	flags.StringVarP(&p.csv, "out", "o", "", "write the predictions to a CSV `FILE`")
	return p
}

func (p *predictionFlags) option() gp.Option { return gp.Level(p.level) }

// write saves the table of a prediction, if that was asked for, with the chance of exceeding each of some values.
func (p *predictionFlags) write(ctx context.Context, predicted *gp.Prediction, above []float64) error {
	return p.save(ctx, predicted.Table(), []*gp.Prediction{predicted}, above)
}

// writeGroups is write for the predictions of groups.
func (p *predictionFlags) writeGroups(ctx context.Context, predicted *gp.GroupPredictions, above []float64) error {
	made := slices.DeleteFunc(slices.Clone(predicted.Predictions), func(one *gp.Prediction) bool { return one == nil })
	return p.save(ctx, predicted.Table(), made, above)
}

// save writes a table whose rows are those of some predictions.
func (p *predictionFlags) save(ctx context.Context, t *table.Table, predictions []*gp.Prediction, above []float64) (err error) {
	if p.csv == "" {
		return nil
	}
	if names := t.Names(); names[len(names)-1] == "median" { // and so not of classes
		inputs := names[:slices.Index(names, "mean")]
		t, err = t.Select(slices.Concat(inputs, []string{"mean", "median", "sd", "lower", "upper"})...)
		if err != nil {
			return err
		}
	}
	for _, v := range above {
		var chances []float64
		for _, predicted := range predictions {
			own, err := predicted.Above(ctx, v)
			if err != nil {
				return fmt.Errorf("--above: %w", err)
			}
			chances = append(chances, own...)
		}
		t, err = t.With(table.Numbers("above_"+strconv.FormatFloat(v, 'f', -1, 64), chances))
		if err != nil {
			return err
		}
	}
	return t.Save(p.csv)
}
