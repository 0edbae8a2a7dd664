package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/search"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Ranking is the best covariances that [Search] found.
type Ranking struct {
	Rows  []Candidate // at most ten, the best first
	Tried int         // how many forms were fitted
	Ended Ending

	best     *Model
	findings model.Findings
}

func newRanking(r *search.Ranking) *Ranking {
	rows := list.Map(r.Rows, func(c search.Candidate) Candidate {
		return Candidate{
			Form: c.Form, Cov: c.Cov, Components: c.Sentences, Fitted: c.Fitted,
			LogEvidence: c.LogEvidence, EvidenceKind: EvidenceKind(c.Evidence), BIC: c.BIC, BacktestRMSE: c.RMSE,
			rounded: c.Rounded,
		}
	})
	return &Ranking{Rows: rows, Tried: r.Tried, Ended: Ending(r.Ended), best: &Model{r.Best}, findings: r.Findings}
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
	Converged       = Ending(search.Converged) // nothing promising was left
	OutOfCandidates = Ending(search.OutOfCandidates)
	OutOfTime       = Ending(search.OutOfTime)
	Interrupted     = Ending(search.Interrupted)
)

// Best returns the model of the first row. It averages over its parameters as one from [Fit] does.
func (r *Ranking) Best() *Model { return r.best }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the ranking.
func (r *Ranking) Warnings() []string { return slices.Clone(r.findings.Warnings) }

// Notes returns what the search found that is no cause for doubt.
func (r *Ranking) Notes() []string { return slices.Clone(r.findings.Notes) }

// Table returns a row for each candidate, with its description and its string.
func (r *Ranking) Table() *table.Table {
	return report.Table(nil, append(r.scoreColumns(),
		table.Texts("description", list.Map(r.Rows, Candidate.Description)),
		table.Texts("cov", list.Map(r.Rows, func(c Candidate) string { return c.Cov })))...)
}

func (r *Ranking) forms() []string {
	return list.Map(r.Rows, func(c Candidate) string { return c.Form })
}

func (r *Ranking) behind() []float64 {
	return list.Map(r.Rows, func(c Candidate) float64 { return c.BIC - r.Rows[0].BIC })
}

func (r *Ranking) scoreColumns() []*table.Column {
	columns := []*table.Column{
		report.Integers("rank", list.Indices(len(r.Rows) + 1)[1:]),
		table.Texts("model", r.forms()),
		report.Rounded("BIC", list.Map(r.Rows, func(c Candidate) float64 { return c.BIC }), 2),
		report.Rounded("behind", r.behind(), 2),
		report.Rounded("log evidence", list.Map(r.Rows, func(c Candidate) float64 { return c.LogEvidence }), 2),
		report.Integers("fitted", list.Map(r.Rows, func(c Candidate) int { return c.Fitted })),
	}
	if slices.ContainsFunc(r.Rows, func(c Candidate) bool { return !math.IsNaN(c.BacktestRMSE) }) {
		columns = append(columns, table.Numbers("backtest RMSE", list.Map(r.Rows, func(c Candidate) float64 { return c.BacktestRMSE })))
	}
	return columns
}

// reports returns what stands before the candidates, and what after.
func (r *Ranking) reports() (scores, findings report.Report) {
	line := fmt.Sprintf("the best of %s for %s of %s, by BIC",
		phrase.Count(r.Tried, "candidate"), phrase.Count(r.best.Len(), "row"), r.best.fit.Spec.Output)
	scores = report.Report{Lines: []string{line}, Table: report.Table(nil, r.scoreColumns()...)}
	return scores, report.Report{Warnings: r.findings.Warnings, Notes: r.findings.Notes}
}

// String returns the scores, and then each candidate's string and sentences.
func (r *Ranking) String() string {
	scores, findings := r.reports()
	var b strings.Builder
	b.WriteString(scores.Text() + "\n")
	for k, c := range r.Rows {
		fmt.Fprintf(&b, "\n%2d  %s", k+1, c.rounded)
		for _, sentence := range c.Components {
			b.WriteString("\n    - " + sentence)
		}
	}
	return strings.TrimSpace(b.String() + "\n" + findings.Text())
}

// HTML is the ranking as a notebook shows it, with all but the first candidate folded.
func (r *Ranking) HTML() string {
	scores, findings := r.reports()
	var b strings.Builder
	for k, c := range r.Rows {
		about := report.Report{Code: c.rounded, Lines: list.Map(c.Components, func(sentence string) string { return "• " + sentence })}
		b.WriteString(about.Folded(fmt.Sprintf("%d. %s", k+1, c.Form), k == 0))
	}
	return "<div>" + scores.HTML() + b.String() + findings.HTML() + "</div>"
}

// Plot draws how far each candidate is behind the best.
func (r *Ranking) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return figure.New(figure.Bars(r.forms(), r.behind())).XLabel("BIC behind the best"), noOptions("Plot", opts)
}
