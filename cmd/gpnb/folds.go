package main

import (
	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

type foldFlags struct {
	flags  *pflag.FlagSet
	count  int
	by     []string
	blocks bool
}

func (f *foldFlags) define(flags *pflag.FlagSet) {
	f.flags = flags
	flags.IntVar(&f.count, "folds", 0, "cross-validate the model in `K` folds")
	flags.StringSliceVar(&f.by, "fold-by", nil, "cross-validate by leaving out whole groups of `COL,...`")
	flags.BoolVar(&f.blocks, "fold-blocks", false, "cross-validate by leaving out blocks of space or time, along any columns of --fold-by")
}

// given reports whether any flag asks for cross-validation.
func (f *foldFlags) given() bool { return f.count != 0 || len(f.by) > 0 || f.blocks }

func (f *foldFlags) check() error {
	if f.flags.Changed("folds") && f.count < 2 {
		return usagef("--folds %d: give at least 2", f.count)
	}
	return nil
}

// columns returns those of --fold-by.
func (f *foldFlags) columns(data *table.Table) ([]*table.Column, error) {
	if len(f.by) == 0 {
		return nil, nil
	}
	return pick(data, f.by)
}

func (f *foldFlags) options(data *table.Table) (opts []gp.Option, err error) {
	by, err := f.columns(data)
	if by != nil {
		opts = append(opts, gp.By(by))
	}
	if f.count != 0 {
		opts = append(opts, gp.Folds(f.count))
	}
	if f.blocks {
		opts = append(opts, gp.Blocks())
	}
	return opts, err
}
