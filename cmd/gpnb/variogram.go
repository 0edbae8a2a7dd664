package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
)

// variogramFlags ask for a model's variogram.
type variogramFlags struct {
	file       string
	directions []float64
	cutoff     float64
	bins       int
}

func (v *variogramFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.file, "variogram", "", "draw the residuals' variogram under the model's in a .png, .svg or .pdf `FILE`, or write it to a .csv")
	flags.Float64SliceVar(&v.directions, "directions", nil, "the variogram's directions, anticlockwise from east: `DEGREES,...`")
	flags.Lookup("directions").DefValue = ""
	flags.Float64Var(&v.cutoff, "cutoff", 0, "the variogram's longest `DISTANCE` (default: a third of the data's diagonal)")
	flags.IntVar(&v.bins, "bins", 0, "the number `N` of the variogram's bins (default 15)")
}

func (v *variogramFlags) options() (opts []gp.Option) {
	if v.directions != nil {
		opts = append(opts, gp.Directions(v.directions...))
	}
	if v.cutoff != 0 {
		opts = append(opts, gp.Cutoff(v.cutoff))
	}
	if v.bins != 0 {
		opts = append(opts, gp.Bins(v.bins))
	}
	return opts
}

func (v *variogramFlags) check() error {
	switch {
	case v.file == "" && v.options() != nil:
		return usagef("--directions, --cutoff and --bins shape a variogram; add --variogram FILE")
	case v.file != "" && !hasExtension(v.file, ".png", ".svg", ".pdf", ".csv"):
		return usagef("--variogram %s must end in .png, .svg, .pdf or .csv", v.file)
	}
	return checkOptions(v.options())
}

// write saves the picture or the table, if one is asked for.
func (v *variogramFlags) write(ctx context.Context, m *gp.Model, seed int) error {
	if v.file == "" {
		return nil
	}
	variogram, err := m.Variogram(ctx, append(v.options(), gp.Seed(seed))...)
	if err != nil {
		return fmt.Errorf("--variogram: %w", err)
	}
	if hasExtension(v.file, ".csv") {
		return variogram.Table().Save(v.file)
	}
	picture, err := variogram.Plot(ctx)
	if err != nil {
		return err
	}
	return picture.Save(v.file)
}
