package trials

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/atomicfile"
)

// readJournal returns nil if there is none yet. A value such as -999 in it is a result like any other.
func (l Log) readJournal(ctx context.Context, path string) (*table.Table, error) {
	file, err := os.Stat(path)
	if err != nil || file.Size() == 0 {
		return nil, nil
	}
	opts := []table.Option{table.Header(1), table.Missing("none"), table.WherePresent()}
	if choices := list.Filter(l.Columns, func(c cov.Column) bool { return c.Levels != nil }); choices != nil {
		opts = append(opts, table.AsText(obs.Names(choices)...))
	}
	return table.Read(ctx, path, opts...)
}

// withJournal takes in the trials of a journal, and any to resume from that it lacks.
func (l Log) withJournal(journal *table.Table, o Options) (Log, error) {
	if err := l.checkJournal(o.Journal, journal); err != nil {
		return l, err
	}
	resumed, err := l.read(o.Resume)
	if err != nil {
		return l, err
	}
	l, err = l.read(journal)
	if err != nil {
		return l, err
	}
	came := fmt.Sprintf("%s came from %s; delete that file if the function has changed", phrase.Count(journal.Len(), "evaluation"), o.Journal)
	l.warnings = append([]string{came}, l.narrowness(o.Journal)...)
	return l.with(list.Filter(resumed.Trials, func(t Trial) bool {
		return !slices.ContainsFunc(l.Trials, func(known Trial) bool { return slices.Equal(known.X, t.X) && (slices.Equal(known.Y, t.Y) || !t.Done()) })
	})...)
}

// checkJournal refuses a file, read as t, that holds anything which saving the journal would drop.
func (l Log) checkJournal(path string, t *table.Table) error {
	refuse := func(why string, args ...any) error {
		return fmt.Errorf("%s %s, so it is not this run's journal and would be overwritten; choose another path",
			path, fmt.Sprintf(why, args...))
	}
	if want := l.Table().Names(); !slices.Equal(t.Names(), want) {
		return refuse("has the columns %s, not %s", phrase.List(t.Names()), phrase.List(want))
	}
	statuses, err := t.Col(statusColumn)
	if err != nil {
		return err
	}
	for _, status := range statuses.Strings() {
		word := strings.ToLower(strings.TrimSpace(status))
		if !slices.Contains([]string{"", "done", "pending"}, word) && !saysFailed(word) {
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
func (l Log) narrowness(journal string) []string {
	if len(l.Trials) < l.opening() {
		return nil
	}
	for j, x := range l.Points(l.Trials) {
		side := l.Space[j]
		if share := side.Unit(slices.Max(x)) - side.Unit(slices.Min(x)); share < 0.5 && !side.Discrete() {
			return []string{fmt.Sprintf("the points in %s span only %.0f%% of the bounds of %s, yet count towards the budget; "+
				"if the bounds have grown, raise gp.Budget or the rest is never tried", journal, 100*share, l.Columns[j].Name)}
		}
	}
	return nil
}

// save replaces the journal, if there is one.
func (l Log) save(journal string) error {
	if journal == "" {
		return nil
	}
	var text strings.Builder
	if err := l.Table().WriteCSV(&text); err != nil {
		return err
	}
	return atomicfile.Write(journal, []byte(text.String()), 0o644)
}
