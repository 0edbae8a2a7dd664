package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

// pictureFlags say what --plot draws.
type pictureFlags struct {
	file                 string
	along, panels, phase string
	hold                 []string
	average              bool
	plane, show          []string
	above                []float64
}

// eachCycle is the value of --phase that leaves the period to the model.
const eachCycle = "auto"

func (p *pictureFlags) declare(flags *pflag.FlagSet, subject string) {
	flags.StringVar(&p.file, "plot", "", "draw "+subject+" in a .png, .svg or .pdf `FILE`")
	flags.StringVar(&p.along, "along", "", "draw along this input `COL`")
	flags.StringSliceVar(&p.hold, "hold", nil, "keep other inputs at `COL=V,...` (default: at typical values)")
	flags.BoolVar(&p.average, "average", false, "average the plot over the rows' other inputs")
	flags.StringVar(&p.panels, "panels", "", "draw a panel for each level of a column, or for some: `COL[=V,...]`")
	flags.StringVar(&p.phase, "phase", "", "fold the plot at `PERIOD[,ORIGIN]`, or with "+eachCycle+" at the model's own cycles")
	flags.StringSliceVar(&p.plane, "map", nil, "draw a map over the inputs `COL,COL` (default: over any that are plainly places)")
	flags.StringSliceVar(&p.show, "show", nil, "what the map shows, `WHAT,...`: mean, median, sd, lower, upper, components or sample")
	flags.Float64SliceVar(&p.above, "above", nil, "map, and write with -o, the chance that y is above each of `V,...`")
	flags.Lookup("above").DefValue = ""
}

// options returns those of Plot.
func (p *pictureFlags) options() (opts []gp.Option, err error) {
	if p.along != "" {
		opts = append(opts, gp.Along(p.along))
	}
	for _, pair := range p.hold {
		column, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, usagef("--hold %.40s: give a column and its value, as in --hold dose=2", pair)
		}
		opts = append(opts, gp.Hold(column, value))
	}
	if p.average {
		opts = append(opts, gp.Average())
	}
	if column, levels, some := strings.Cut(p.panels, "="); some {
		opts = append(opts, gp.Panels(column, strings.Split(levels, ",")))
	} else if column != "" {
		opts = append(opts, gp.Panels(column))
	}
	switch period, origin, placed := strings.Cut(p.phase, ","); {
	case p.phase == eachCycle:
		opts = append(opts, gp.Phase())
	case placed:
		opts = append(opts, gp.Phase(period, origin))
	case period != "":
		opts = append(opts, gp.Phase(period))
	}
	if opts != nil && p.file == "" {
		return nil, usagef("--along, --hold, --average, --panels and --phase say what to draw; add --plot FILE")
	}
	maps, err := p.mapOptions()
	opts = append(opts, maps...)
	return opts, cmp.Or(err, checkOptions(opts))
}

func (p *pictureFlags) mapOptions() (opts []gp.Option, err error) {
	if p.plane != nil {
		if len(p.plane) != 2 {
			return nil, usagef("--map takes two columns, as in --map x,y")
		}
		opts = append(opts, gp.Map(p.plane[0], p.plane[1]))
	}
	if p.show != nil {
		opts = append(opts, gp.Show(p.show...))
	}
	if opts != nil && p.file == "" {
		return nil, usagef("--map and --show say what to draw; add --plot FILE")
	}
	for _, v := range p.above {
		opts = append(opts, gp.Above(v))
	}
	return opts, nil
}

// mapsPrediction reports whether gpnb fit draws its prediction, which may be nil, in place of the model.
func (p *pictureFlags) mapsPrediction(predicted *gp.Prediction) bool {
	if predicted == nil || p.file == "" || p.along != "" || p.checkForPrediction() != nil {
		return false
	}
	return p.plane != nil || predicted.IsMap()
}

// check refuses flags that make no picture, and no column in a file of predictions, which may be "".
func (p *pictureFlags) check(predictions string) error {
	if p.above != nil && p.file == "" && predictions == "" {
		return usagef("--above gives a map or a column; add --plot FILE, or -o FILE")
	}
	_, err := p.options()
	return err
}

// checkColumns refuses a column that is no input, before a fit is spent on it.
func (p *pictureFlags) checkColumns(x []*table.Column) error {
	if p.file == "" {
		return nil
	}
	inputs, err := table.New(x...)
	if err != nil {
		return err
	}
	names := append([]string{p.along}, p.plane...)
	for _, flag := range append([]string{p.panels}, p.hold...) {
		name, _, _ := strings.Cut(flag, "=")
		names = append(names, name)
	}
	for _, name := range names {
		if _, err := inputs.Col(name); name != "" && err != nil {
			return fmt.Errorf("--plot draws along the inputs, and among them is %w", err)
		}
	}
	return nil
}

// checkForPrediction refuses the flags that need a model.
func (p *pictureFlags) checkForPrediction() error {
	if p.hold != nil || p.average || p.panels != "" || p.phase != "" {
		return usagef("with --at, --plot draws the prediction, which takes only --along or the flags of a map; leave out --at to draw the model")
	}
	return nil
}

type plotter interface {
	Plot(ctx context.Context, opts ...gp.Option) (*figure.Figure, error)
}

// draw saves the picture, if one is asked for.
func (p *pictureFlags) draw(ctx context.Context, of plotter, more ...gp.Option) error {
	opts, err := p.options()
	if err != nil || p.file == "" {
		return err
	}
	picture, err := of.Plot(ctx, append(opts, more...)...)
	if err != nil {
		return fmt.Errorf("--plot: %w", err)
	}
	return picture.Save(p.file)
}
