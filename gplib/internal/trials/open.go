package trials

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// open names the inputs, and reads whatever trials the options resume from.
func open(ctx context.Context, bounds any, o Options) (l Log, err error) {
	l.Box, l.Columns, err = input.Box(bounds)
	if err != nil {
		return l, err
	}
	if len(l.Columns) > maxInputs {
		return l, fmt.Errorf("the bounds are for %d inputs; the limit is %d", len(l.Columns), maxInputs)
	}
	journal, err := readJournal(ctx, o.Journal)
	if err != nil {
		return l, err
	}
	if err := l.name(o.Names, cmp.Or(journal, o.Resume)); err != nil {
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

// name takes the names from the option, else from the bounds, else from an earlier table.
func (l *Log) name(given []string, earlier *table.Table) error {
	d := len(l.Columns)
	if given != nil && len(given) != d && len(given) != d+1 {
		return fmt.Errorf("gp.Names has %s for %s; give one for each, and optionally one for the result",
			phrase.Count(len(given), "name"), phrase.Count(d, "input"))
	}
	names := slices.Clone(given)
	if names == nil {
		names = obs.Names(l.Columns)
	}
	if earlier != nil {
		if given == nil && slices.Contains(names, "") {
			names = nil
		}
		others := list.Filter(earlier.Names(), func(name string) bool {
			return lookup.Fold(name) != statusColumn && cov.FindColumn(names, name) < 0
		})
		if len(names) <= d && len(names)+len(others) != d+1 {
			return fmt.Errorf("the table to resume from has the columns %s, where %s and a result are needed; say which with gp.Names",
				phrase.List(earlier.Names()), phrase.Count(d, "input"))
		}
		names = append(names, others...)
	}
	for j := range d {
		names[j] = cmp.Or(names[j], input.DefaultName(j, d))
		l.Columns[j].Name = names[j]
	}
	switch {
	case len(names) > d:
		l.Output = names[d]
	case cov.FindColumn(names, "y") >= 0:
		l.Output = "result"
	default:
		l.Output = "y"
	}
	names = append(names[:d], l.Output)
	folded := slices.Sorted(slices.Values(list.Map(slices.Concat(names, []string{statusColumn}), lookup.Fold)))
	if folded[0] == "" || len(slices.Compact(folded)) != d+2 {
		return fmt.Errorf("the names %s must differ from each other and from %q, and none may be empty", phrase.List(names), statusColumn)
	}
	return nil
}

// read takes in the rows of a table, which may be nil.
func (l Log) read(t *table.Table) (Log, error) {
	if t == nil || t.Len() == 0 {
		return l, nil
	}
	for _, c := range l.Columns {
		if _, err := t.Col(c.Name); err != nil {
			return l, err
		}
	}
	xs, err := l.Rows(t)
	if err != nil {
		return l, err
	}
	ys, err := readResults(t, l.Output)
	if err != nil {
		return l, err
	}
	statuses := make([]string, t.Len())
	if c, err := t.Col(statusColumn); err == nil {
		statuses = c.Strings()
	}
	return l.with(list.Make(t.Len(), func(i int) Trial {
		switch {
		case saysFailed(statuses[i]):
			return failed(xs[i], strings.TrimSpace(statuses[i]))
		case math.IsNaN(ys[i]):
			return pending(xs[i])
		}
		return outcome(xs[i], ys[i])
	})...)
}

func saysFailed(status string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(status)), "fail")
}

// readResults allows a column that is empty, and so of no kind.
func readResults(t *table.Table, name string) ([]float64, error) {
	results, err := t.Col(name)
	if err != nil {
		return nil, err
	}
	if len(list.Where(t.Len(), results.Missing)) == t.Len() {
		return slices.Repeat([]float64{math.NaN()}, t.Len()), nil
	}
	ys, err := results.Floats()
	if err != nil {
		return nil, fmt.Errorf(`%w; for an experiment that failed, leave the result empty and write "failed" under %s`, err, statusColumn)
	}
	return ys, nil
}
