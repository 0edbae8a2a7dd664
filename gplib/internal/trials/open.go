package trials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/near"
)

// open names the inputs and the results, and reads whatever trials the options resume from.
func open(ctx context.Context, bounds any, o Options) (l Log, err error) {
	l.Space, l.Columns, err = input.Space(bounds)
	if err != nil {
		return l, err
	}
	l.Box = l.Space.Box()
	l.source, _ = bounds.(string)
	l.textGoals = o.Goals != nil
	l.Goals = slices.Clone(o.Goals)
	if err := l.checkSize(o); err != nil {
		return l, err
	}
	journal, err := l.readJournal(ctx, o.Journal)
	if err != nil {
		return l, err
	}
	if err := l.name(o, cmp.Or(journal, o.Resume)); err != nil {
		return l, err
	}
	if err := l.checkSurrogate(o); err != nil {
		return l, err
	}
	if journal != nil {
		return l.withJournal(journal, o)
	}
	return l.read(o.Resume)
}

func (l Log) checkSize(o Options) error {
	choices := 0
	for _, c := range l.Columns {
		choices += len(c.Levels)
	}
	switch {
	case len(l.Columns) > maxInputs:
		return fmt.Errorf("the bounds are for %d inputs; the limit is %d", len(l.Columns), maxInputs)
	case choices > maxChoices:
		return fmt.Errorf("the space has %d choices in all; the limit is %d", choices, maxChoices)
	case len(l.Goals) > maxGoals:
		return fmt.Errorf("the goals name %d results; the limit is %d", len(l.Goals), maxGoals)
	case len(l.Objectives()) > maxObjectives:
		return fmt.Errorf("the goals have %d of min and max; the limit is %d, so turn some into limits", len(l.Objectives()), maxObjectives)
	case l.textGoals && o.Maximize:
		return errors.New(`gp.Maximize and gp.Goals both say what to seek; write "max" in the goals`)
	}
	return nil
}

// name takes the names from the options, else from the bounds, else from an earlier table.
func (l *Log) name(o Options, earlier *table.Table) error {
	d, given := len(l.Columns), o.Names
	switch {
	case given != nil && len(given) != d && len(given) != d+1:
		return fmt.Errorf("gp.Names has %s for %s; give one for each, and optionally one for the result",
			phrase.Count(len(given), "name"), phrase.Count(d, "input"))
	case len(given) > d && l.textGoals:
		return errors.New("gp.Goals names the results, so give gp.Names only the inputs")
	}
	names := slices.Clone(given)
	if names == nil {
		names = obs.Names(l.Columns)
	}
	if earlier != nil && given == nil && slices.Contains(names, "") {
		names = nil
	}
	wanted := d + 1
	if l.textGoals {
		wanted = d
	}
	if earlier != nil && len(names) < wanted {
		unnamed := list.Make(d, func(j int) string { return input.DefaultName(j, d) }) // a goal may name such an input
		results := list.Filter(l.outputs(), func(name string) bool { return cov.FindColumn(unnamed, name) < 0 })
		known := slices.Concat(names, results, l.ownColumns())
		names = append(names, list.Filter(earlier.Names(), func(name string) bool { return cov.FindColumn(known, name) < 0 })...)
		if len(names) != wanted {
			return fmt.Errorf("the table to resume from has the columns %s, where %s and a result are needed; say which with gp.Names or gp.Goals",
				phrase.List(earlier.Names()), phrase.Count(d, "input"))
		}
	}
	for j := range d {
		names[j] = cmp.Or(names[j], input.DefaultName(j, d))
		l.Columns[j].Name = names[j]
	}
	if !l.textGoals {
		l.Goals = dsl.Goals{soleGoal(names, d, o.Maximize)}
	} else if err := l.bindGoals(o.GoalText); err != nil {
		return err
	}
	names = slices.Concat(names[:d], l.goalNames(l.tabled()))
	all := slices.Concat(names, l.ownColumns())
	folded := slices.Sorted(slices.Values(list.Map(all, near.Fold)))
	if folded[0] == "" || len(slices.Compact(folded)) != len(all) {
		return fmt.Errorf("the names %s must differ from each other and from %s, and none may be empty", phrase.List(names), phrase.List(l.ownColumns()))
	}
	return nil
}

// soleGoal is that of a study with no gp.Goals. It takes the name after those of the d inputs, if there is one.
func soleGoal(names []string, d int, maximise bool) dsl.Goal {
	g := dsl.Goal{Name: "y", Sense: dsl.Min, Lo: math.Inf(-1), Hi: math.Inf(1)}
	switch {
	case len(names) > d:
		g.Name = names[d]
	case cov.FindColumn(names, "y") >= 0:
		g.Name = "result"
	}
	if maximise {
		g.Sense = dsl.Max
	}
	return g
}
