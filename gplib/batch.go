package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/trials"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Batch is points to evaluate. It serves as x, as in [Model.Predict].
type Batch struct {
	X        [][]float64      // by row
	Settings []map[string]any // the same by name, as in [Study.Setting]

	batch *trials.Batch
}

func newBatch(b *trials.Batch, err error) (*Batch, error) {
	if err != nil {
		return nil, err
	}
	x, _ := b.Plain()
	return &Batch{X: x, Settings: list.Map(b.Trials, b.Setting), batch: b}, nil
}

// Round returns the batch as a laboratory would set it: in steps of a 200th to a 2,000th of each
// range, or three digits on a logarithmic one. A point keeps more digits if it would
// else break a limit on the inputs, or repeat a trial.
func (b *Batch) Round(ctx context.Context) (*Batch, error) { return newBatch(b.batch.Round(ctx)) }

func (b *Batch) beside(more ...*table.Column) *table.Table {
	return report.Table(report.Inputs(b.batch.Columns, b.batch.Points(b.batch.Trials)), more...)
}

// Table returns the points.
func (b *Batch) Table() *table.Table { return b.beside() }

// Expected returns the points with what the study expects of each result: its median and its 95%
// interval, as in "yield", "yield lower" and "yield upper". There are none until the opening points are done.
func (b *Batch) Expected() *table.Table {
	var columns []*table.Column
	for _, e := range b.batch.Expected {
		columns = append(columns, table.Numbers(e.Name, e.Value))
		if e.Lower != nil {
			columns = append(columns, table.Numbers(e.Name+" lower", e.Lower), table.Numbers(e.Name+" upper", e.Upper))
		}
	}
	return b.beside(columns...)
}

func (b *Batch) report() report.Report {
	r := report.Report{Table: b.beside(list.Map(b.batch.Expected, expectationColumn)...)}
	if slices.ContainsFunc(b.batch.Expected, func(e trials.Expectation) bool { return e.Lower != nil }) {
		r.Lines = []string{fmt.Sprintf("%s to try, with the results expected and their 95%% intervals", phrase.Count(len(b.X), "setting"))}
	}
	return r
}

func expectationColumn(e trials.Expectation) *table.Column {
	if e.Lower == nil {
		return table.Numbers(e.Name, e.Value)
	}
	return table.Texts(e.Name, list.Make(len(e.Value), func(i int) string {
		text := func(v float64) string { return phrase.ToError(v, min(e.Upper[i]-e.Value[i], e.Value[i]-e.Lower[i])) }
		return fmt.Sprintf("%s (%s to %s)", text(e.Value[i]), text(e.Lower[i]), text(e.Upper[i]))
	}))
}

// String gives the points, and what is expected of them.
func (b *Batch) String() string { return b.report().Text() }

// HTML is the same as a notebook shows it.
func (b *Batch) HTML() string { return b.report().HTML() }
