package notebook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/kernel"
)

// variesTag marks a cell whose numbers depend on the last bit of the arithmetic.
const variesTag = "varies"

// ErrNotRun is the answer of [Notebook.Check] where there is nothing to compare with.
var ErrNotRun = errors.New("it has no stored outputs")

// A Change is how a cell's output differs from the stored one.
type Change struct {
	Count    int      // the n of In[n]
	Code     string   // the cell's first line
	Varies   bool     // only the form was compared
	Lines    []string // a diff, from stored (-) to new (+), then what changed in each picture
	Pictures [][]byte // for each changed picture, a PNG of it as stored, as it is now, and where they differ
}

func (c Change) String() string {
	what := "changed"
	if c.Varies {
		what = "changed in form"
	}
	return fmt.Sprintf("cell %d %s: %s\n  %s", c.Count, what, c.Code, strings.Join(c.Lines, "\n  "))
}

// Check is like [Notebook.Run], and also returns the cells whose outputs have
// changed beyond rounding. If a cell fails, these are among the cells before it.
func (n *Notebook) Check(ctx context.Context, eval kernel.Evaluator, opts Options) ([]Change, error) {
	wasRun := func(c *Cell) bool { return c.runs() && (c.Count != nil || len(c.Outputs) > 0) }
	if !slices.ContainsFunc(n.Cells, wasRun) {
		return nil, ErrNotRun
	}
	stored := make([][]*Output, len(n.Cells))
	for i, c := range n.Cells {
		if c.runs() {
			stored[i] = settle(c.Outputs)
		}
	}
	err := n.Run(ctx, eval, opts)
	if ctx.Err() != nil {
		return nil, err
	}
	failure, _ := errors.AsType[*CellError](err)
	var changes []Change
	for i, c := range n.Cells {
		if !c.runs() || c.Count == nil || failure != nil && failure.Count == *c.Count {
			continue
		}
		if change := c.changeFrom(stored[i]); change.Lines != nil {
			changes = append(changes, change)
		}
	}
	return changes, err
}

func (c *Cell) changeFrom(stored []*Output) Change {
	first, _, _ := strings.Cut(strings.TrimSpace(string(c.Source)), "\n")
	change := Change{Count: *c.Count, Code: shorten(first, 80), Varies: c.hasTag(variesTag)}
	old, now := transcribe(stored), transcribe(c.Outputs)
	if change.Varies {
		change.Lines = diff(old.form, now.form, sameWords)
		return change
	}
	// A table says the same as text and as HTML, so one diff is enough.
	change.Lines = diff(old.plain, now.plain, sameToRounding(old.plain))
	if change.Lines == nil {
		change.Lines = diff(old.rich, now.rich, sameToRounding(old.rich))
	}
	for i := range min(len(old.pictures), len(now.pictures)) {
		what, picture := comparePictures(old.pictures[i], now.pictures[i])
		if what != "" {
			change.Lines = append(change.Lines, fmt.Sprintf("picture %d: %s", i+1, what))
		}
		if picture != nil {
			change.Pictures = append(change.Pictures, picture)
		}
	}
	return change
}
