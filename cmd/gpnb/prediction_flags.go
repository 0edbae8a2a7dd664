package main

import (
	"slices"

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

// write saves the table of a prediction, or of those of groups, if that was asked for.
func (p *predictionFlags) write(predicted interface{ Table() *table.Table }) error {
	if p.csv == "" {
		return nil
	}
	t := predicted.Table()
	names := t.Names()
	if names[len(names)-1] != "median" { // of classes
		return t.Save(p.csv)
	}
	inputs := names[:slices.Index(names, "mean")]
	t, err := t.Select(slices.Concat(inputs, []string{"mean", "median", "sd", "lower", "upper"})...)
	if err != nil {
		return err
	}
	return t.Save(p.csv)
}
