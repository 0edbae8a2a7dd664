package gplib

import (
	"context"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Ranking is the best covariances that [Search] found.
type Ranking struct {
	Rows  []Candidate // at most ten, the best first
	Tried int         // how many forms were fitted
	Ended Ending

	best            *Model
	fitted          []grammar.Fitted
	rows            int // of the data that the evidences are of
	warnings, notes []string
}

// A Candidate is a covariance of a [Ranking].
type Candidate struct {
	Form string // its structure, as in "se+periodic+noise"
	// Cov has every value fixed, in full precision. Given the same data, mean and
	// errors, Fit gives it the same evidence.
	Cov        string
	Components []string // a sentence for each summand
	Fitted     int      // the number of fitted parameters

	LogEvidence  float64
	EvidenceKind EvidenceKind
	BIC          float64 // as in [Comparison]
	// BacktestRMSE is the error of forecasts from 70%, 80% and 90% of a series; NaN
	// if there is none. The form was chosen on all the rows, so it is optimistic.
	BacktestRMSE float64

	rounded string // Cov, as it is shown
}

// Description returns the sentences as one.
func (c Candidate) Description() string { return strings.Join(c.Components, "; ") }

// String returns the form and what it says.
func (c Candidate) String() string { return c.Form + ": " + c.Description() }

// An Ending says why a search stopped.
type Ending string

// The endings.
const (
	Converged       Ending = "converged" // nothing promising was left
	OutOfCandidates Ending = "out of candidates"
	OutOfTime       Ending = "out of time"
	Interrupted     Ending = "interrupted"
)

// Best returns the model of the first row.
func (r *Ranking) Best() *Model { return r.best }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the ranking.
func (r *Ranking) Warnings() []string { return slices.Clone(r.warnings) }

// Notes returns what the search found that is no cause for doubt.
func (r *Ranking) Notes() []string { return slices.Clone(r.notes) }

// Table returns a row for each candidate, with its description and its string.
func (r *Ranking) Table() *table.Table {
	return tabulate(nil, append(r.scoreColumns(),
		table.Texts("description", apply(r.Rows, Candidate.Description)),
		table.Texts("cov", apply(r.Rows, func(c Candidate) string { return c.Cov })))...)
}

func (r *Ranking) behind() []float64 {
	return apply(r.Rows, func(c Candidate) float64 { return c.BIC - r.Rows[0].BIC })
}

func (r *Ranking) scoreColumns() []*table.Column {
	hundredths := func(v float64) float64 { return math.Round(100*v) / 100 }
	numbers := func(name string, value func(Candidate) float64) *table.Column {
		return table.Numbers(name, apply(r.Rows, value))
	}
	columns := []*table.Column{
		table.Numbers("rank", apply(sequence(len(r.Rows)), func(k int) float64 { return float64(k + 1) })),
		table.Texts("model", apply(r.Rows, func(c Candidate) string { return c.Form })),
		numbers("BIC", func(c Candidate) float64 { return hundredths(c.BIC) }),
		table.Numbers("behind", apply(r.behind(), hundredths)),
		numbers("log evidence", func(c Candidate) float64 { return hundredths(c.LogEvidence) }),
		numbers("fitted", func(c Candidate) float64 { return float64(c.Fitted) }),
	}
	if slices.ContainsFunc(r.Rows, func(c Candidate) bool { return !math.IsNaN(c.BacktestRMSE) }) {
		columns = append(columns, numbers("backtest RMSE", func(c Candidate) float64 { return c.BacktestRMSE }))
	}
	return columns
}

func (r *Ranking) scores() report {
	return report{
		lines: []string{fmt.Sprintf("the best of %s for %s of %s, by BIC", count(r.Tried, "candidate"), count(r.rows, "row"), r.best.output)},
		table: tabulate(nil, r.scoreColumns()...),
	}
}

// String returns the scores, and then each candidate's string and sentences.
func (r *Ranking) String() string {
	var b strings.Builder
	b.WriteString(r.scores().text() + "\n")
	for k, c := range r.Rows {
		fmt.Fprintf(&b, "\n%2d  %s", k+1, c.rounded)
		for _, sentence := range c.Components {
			b.WriteString("\n    - " + sentence)
		}
	}
	return strings.TrimSpace(b.String() + "\n" + report{warnings: r.warnings, notes: r.notes}.text())
}

// HTML is the ranking as a notebook shows it, with all but the first candidate folded.
func (r *Ranking) HTML() string {
	var b strings.Builder
	for k, c := range r.Rows {
		open := ""
		if k == 0 {
			open = " open"
		}
		about := report{code: c.rounded, lines: apply(c.Components, func(sentence string) string { return "• " + sentence })}
		fmt.Fprintf(&b, `<details%s><summary class="tex2jax_ignore mathjax_ignore" style="display:list-item;cursor:pointer">%d. %s</summary><div style="margin-left:1.2em">%s</div></details>`,
			open, k+1, html.EscapeString(c.Form), about.html())
	}
	return "<div>" + r.scores().html() + b.String() + report{warnings: r.warnings, notes: r.notes}.html() + "</div>"
}

// Plot draws how far each candidate is behind the best.
func (r *Ranking) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return figure.New(figure.Bars(apply(r.Rows, func(c Candidate) string { return c.Form }), r.behind())).XLabel("BIC behind the best"), err
}
