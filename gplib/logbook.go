package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/atomicfile"
)

// Limits on the calls that choose their own points, each step of which fits a dense model.
const maxTrials, maxTrialInputs = 2000, 50

const statusColumn = "status"

// A trial is one evaluation of a function.
type trial struct {
	x       []float64
	y       float64 // NaN unless it is done
	failure string  // the status, if it failed
}

func (t trial) done() bool    { return !math.IsNaN(t.y) }
func (t trial) failed() bool  { return t.failure != "" }
func (t trial) pending() bool { return !t.done() && !t.failed() }

func (t trial) status() string {
	if t.done() {
		return "done"
	}
	return cmp.Or(t.failure, "pending")
}

// outcome returns the trial that gave y at x.
func outcome(x []float64, y float64) trial {
	if !(math.Abs(y) <= 1e300) {
		return trial{x, math.NaN(), fmt.Sprintf("failed: the value is %.3g", y)}
	}
	return trial{x: x, y: y}
}

// A logbook is the trials of a function over a box. Its methods return changed copies.
type logbook struct {
	box      design.Box
	columns  []cov.Column
	output   string
	trials   []trial
	warnings []string
}

// openLogbook names the inputs, and reads whatever trials the settings resume from.
func openLogbook(ctx context.Context, bounds any, s settings) (b logbook, err error) {
	if b.box, b.columns, err = toBox(bounds); err != nil {
		return b, err
	}
	if len(b.columns) > maxTrialInputs {
		return b, fmt.Errorf("the bounds are for %d inputs; the limit is %d", len(b.columns), maxTrialInputs)
	}
	earlier, journal := s.design.resume, s.design.journal
	file, err := os.Stat(journal)
	journalled := err == nil && file.Size() > 0
	if journalled {
		if earlier, err = table.Read(ctx, journal, table.Header(1), table.Missing("none")); err != nil {
			return b, err
		}
		b.warnings = []string{fmt.Sprintf("%s came from %s; delete that file if the function has changed", count(earlier.Len(), "evaluation"), journal)}
	}
	if err := b.name(s.design.names, earlier); err != nil {
		return b, err
	}
	if journalled {
		if err := b.checkJournal(journal, earlier); err != nil {
			return b, err
		}
	}
	if err := b.checkSurrogate(s); err != nil || earlier == nil {
		return b, err
	}
	if b, err = b.read(earlier); err == nil && journalled {
		b.warnings = append(b.warnings, b.narrowness(journal)...)
	}
	return b, err
}

// checkJournal refuses a file, read as t, that holds anything which saving the journal would drop.
func (b logbook) checkJournal(path string, t *table.Table) error {
	refuse := func(why string, args ...any) error {
		return fmt.Errorf("%s %s, so it is not this run's journal and would be overwritten; choose another path",
			path, fmt.Sprintf(why, args...))
	}
	if want := b.table().Names(); !slices.Equal(t.Names(), want) {
		return refuse("has the columns %s, not %s", phrase.List(t.Names()), phrase.List(want))
	}
	statuses, err := t.Col(statusColumn)
	if err != nil {
		return err
	}
	for _, status := range statuses.Strings() {
		word := strings.ToLower(strings.TrimSpace(status))
		if !slices.Contains([]string{"", "done", "pending"}, word) && !strings.HasPrefix(word, "fail") {
			return refuse("has the status %.40q", status)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines := 0
	for line := range strings.Lines(string(text)) {
		if strings.Trim(line, ",; \t\r\n") != "" {
			lines++
		}
	}
	if lines > 1+t.Len() {
		return refuse("has lines that are not evaluations")
	}
	return nil
}

// narrowness warns of a journal that was written under tighter bounds. Under these,
// its opening points alone would span more than half of each side.
func (b logbook) narrowness(journal string) []string {
	for j := 0; j < len(b.columns) && len(b.trials) >= b.opening(); j++ {
		x := apply(b.trials, func(t trial) float64 { return t.x[j] })
		if share := (slices.Max(x) - slices.Min(x)) / b.box.Width(j); share < 0.5 {
			return []string{fmt.Sprintf("the points in %s span only %.0f%% of the bounds of %s, yet count towards the budget; if the bounds have grown, raise gp.Budget or the rest is never tried",
				journal, 100*share, b.columns[j].Name)}
		}
	}
	return nil
}

// name takes the names from the option, else from the bounds, else from an earlier table.
func (b *logbook) name(given []string, earlier *table.Table) error {
	d := len(b.columns)
	if given != nil && len(given) != d && len(given) != d+1 {
		return fmt.Errorf("gp.Names has %s for %s; give one for each, and optionally one for the result", count(len(given), "name"), count(d, "input"))
	}
	names := slices.Clone(given)
	if names == nil {
		names = apply(b.columns, func(c cov.Column) string { return c.Name })
	}
	if earlier != nil {
		unnamed := given == nil && slices.Contains(names, "")
		others := slices.DeleteFunc(earlier.Names(), func(name string) bool {
			return lookup.Fold(name) == statusColumn || !unnamed && cov.FindColumn(names, name) >= 0
		})
		if unnamed {
			names = nil
		}
		if len(names) <= d && len(names)+len(others) != d+1 {
			return fmt.Errorf("the table to resume from has the columns %s, where %s and a result are needed; say which with gp.Names",
				phrase.List(earlier.Names()), count(d, "input"))
		}
		names = append(names, others...)
	}
	names = append(names, "y")[:d+1]
	for j := range d {
		names[j] = cmp.Or(names[j], defaultName(j, d))
		b.columns[j].Name = names[j]
	}
	if b.output = names[d]; len(given) <= d && earlier == nil && cov.FindColumn(names[:d], "y") >= 0 {
		b.output, names[d] = "result", "result"
	}
	folded := apply(append(names, statusColumn), lookup.Fold)
	if slices.Sort(folded); folded[0] == "" || len(slices.Compact(folded)) != d+2 {
		return fmt.Errorf("the names %s must differ from each other and from %q, and none may be empty", phrase.List(names), statusColumn)
	}
	return nil
}

// read takes in the rows of a table.
func (b logbook) read(t *table.Table) (logbook, error) {
	if t.Len() == 0 {
		return b, nil
	}
	for _, c := range b.columns {
		if _, err := t.Col(c.Name); err != nil {
			return b, err
		}
	}
	xs, err := b.rows(t)
	if err != nil {
		return b, err
	}
	results, err := t.Col(b.output)
	if err != nil {
		return b, err
	}
	ys, statuses := slices.Repeat([]float64{math.NaN()}, t.Len()), make([]string, t.Len())
	if slices.ContainsFunc(sequence(t.Len()), func(i int) bool { return !results.Missing(i) }) {
		if ys, err = results.Floats(); err != nil {
			return b, fmt.Errorf(`%w; for an experiment that failed, leave the result empty and write "failed" under %s`, err, statusColumn)
		}
	}
	if c, err := t.Col(statusColumn); err == nil {
		statuses = c.Strings()
	}
	return b.with(apply(sequence(t.Len()), func(i int) trial {
		switch status := strings.TrimSpace(statuses[i]); {
		case strings.HasPrefix(strings.ToLower(status), "fail"):
			return trial{xs[i], math.NaN(), status}
		case math.IsNaN(ys[i]):
			return trial{x: xs[i], y: ys[i]}
		}
		return outcome(xs[i], ys[i])
	})...)
}

// rows converts the user's points.
func (b logbook) rows(x any) ([][]float64, error) {
	points, err := toPoints(&cov.Covariance{Columns: b.columns}, x)
	if err != nil {
		return nil, err
	}
	return rowsOf(points), nil
}

// with adds trials.
func (b logbook) with(more ...trial) (logbook, error) {
	if n := len(b.trials) + len(more); n > maxTrials {
		return b, fmt.Errorf("that makes %s; the limit is %s", count(n, "evaluation"), phrase.Int(maxTrials))
	}
	b.trials = slices.Concat(b.trials, more)
	return b, nil
}

// replacing changes trial i.
func (b logbook) replacing(i int, t trial) logbook {
	b.trials = slices.Clone(b.trials)
	b.trials[i] = t
	return b
}

// those returns the trials in some state.
func (b logbook) those(in func(trial) bool) []trial {
	return slices.DeleteFunc(slices.Clone(b.trials), func(t trial) bool { return !in(t) })
}

// units returns the points of some trials in the unit cube.
func (b logbook) units(trials []trial) [][]float64 {
	return apply(trials, func(t trial) []float64 { return b.box.Unit(t.x) })
}

// points returns the points of some trials, column by column.
func (b logbook) points(trials []trial) cov.Points {
	return apply(sequence(len(b.columns)), func(j int) []float64 { return apply(trials, func(t trial) float64 { return t.x[j] }) })
}

func resultsOf(trials []trial) []float64 { return apply(trials, func(t trial) float64 { return t.y }) }

// plain returns copies of the points and the results, for users.
func (b logbook) plain() (x [][]float64, y []float64) {
	return apply(b.trials, func(t trial) []float64 { return slices.Clone(t.x) }), resultsOf(b.trials)
}

func (b logbook) text(t trial) string { return pointText(b.columns, b.points([]trial{t}), 0) }

// replicates reports whether any point was evaluated twice, and whether its results differ.
func (b logbook) replicates() (exist, differ bool) {
	done := b.those(trial.done)
	slices.SortStableFunc(done, func(p, q trial) int { return slices.Compare(p.x, q.x) })
	for i := 1; i < len(done); i++ {
		if p, q := done[i-1], done[i]; slices.Equal(p.x, q.x) {
			exist, differ = true, differ || math.Abs(p.y-q.y) > 1e-13*math.Abs(p.y)
		}
	}
	return exist, differ
}

// failures describes the trials that failed, or is empty.
func (b logbook) failures() string {
	failed := b.those(trial.failed)
	if len(failed) == 0 {
		return ""
	}
	why := ""
	if _, reason, ok := strings.Cut(failed[0].failure, ":"); ok {
		why = " (" + strings.TrimSpace(reason) + ")"
	}
	return fmt.Sprintf("%d of %s failed, the first at %s%s", len(failed), count(len(failed)+len(b.those(trial.done)), "evaluation"), b.text(failed[0]), why)
}

func (b logbook) table() *table.Table {
	return tabulate(inputColumns(b.columns, b.points(b.trials)),
		table.Numbers(b.output, resultsOf(b.trials)), table.Texts(statusColumn, apply(b.trials, trial.status)))
}

// save replaces the journal, if there is one.
func (b logbook) save(journal string) error {
	if journal == "" {
		return nil
	}
	var text strings.Builder
	if err := b.table().WriteCSV(&text); err != nil {
		return err
	}
	return atomicfile.Write(journal, []byte(text.String()), 0o644)
}
