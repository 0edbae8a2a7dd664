package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
	"github.com/gpnb/gpnb/internal/progress"
)

// settle climbs forms to their tops, and backtests them along a series. If it is
// stopped, it returns the rest as they were.
func (s *structureSearch) settle(ctx context.Context, d draft, series int, fits []grammar.Fitted) ([]grammar.Fitted, error) {
	fits = slices.Clone(fits)
	attempts := apply(fits, func(f grammar.Fitted) attempt {
		return attempt{Kind: finalist, Cov: s.grammar.String(f.Form), Form: f.Form, Series: series}
	})
	if err := ctx.Err(); err != nil {
		return fits, err
	}
	return fits, s.runAttempts(ctx, s.on, d, attempts, func(f grammar.Fitted) {
		fits[slices.IndexFunc(attempts, func(t attempt) bool { return t.Cov == s.grammar.String(f.Form) })] = f
	})
}

// rankOnAll carries the best forms over from a part of the rows to all of them.
func (s *structureSearch) rankOnAll(ctx context.Context, fits []grammar.Fitted) (*Ranking, error) {
	fits, err := s.settle(ctx, thinned(s.all, s.series, chainRows), -1, leading(fits, largeRankedRows))
	if err != nil {
		return nil, err
	}
	return s.rank(ctx, s.all, fits, largeRankedRows)
}

var errNoForm = errors.New("none of the best forms held up on all the rows; search a part of them")

// rank orders fitted forms by the evidence that Fit would give their strings.
func (s *structureSearch) rank(ctx context.Context, d draft, fits []grammar.Fitted, most int) (*Ranking, error) {
	r := &Ranking{Tried: s.tried, rows: d.Data.len()}
	final, rows := grammar.NewFrontier(s.grammar, r.rows, 0), map[string]Candidate{}
	var failures []error
	for _, f := range fits {
		form := s.grammar.String(f.Form)
		m, err := fittedModel(progress.With(ctx, nil), d, form, f.Form)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", form, err))
			continue
		}
		f.LogEvidence = m.LogEvidence()
		row := Candidate{
			Form: form, Cov: m.Cov(), Components: s.grammar.Sentences(f.Form), Fitted: s.grammar.Params(f.Form),
			LogEvidence: f.LogEvidence, EvidenceKind: m.EvidenceKind(), BIC: final.BIC(f), BacktestRMSE: math.NaN(),
			rounded: m.pasteable(m.theta, shownDigits),
		}
		if rmse, ok := s.rmse[form]; ok {
			row.BacktestRMSE = rmse
		}
		final.Record(f)
		if rows[form], r.fitted = row, leading(final.Ranked(), most); len(r.fitted) > 0 && s.grammar.String(r.fitted[0].Form) == form {
			r.best = m
		}
	}
	if r.best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), errors.Join(failures...), errNoForm)
	}
	for _, err := range failures {
		r.warnings = append(r.warnings, "left out "+err.Error())
	}
	r.Rows = apply(r.fitted, func(f grammar.Fitted) Candidate { return rows[s.grammar.String(f.Form)] })
	return r, nil
}

// review says how the search ended, and what to doubt.
func (s *structureSearch) review(r *Ranking) {
	warn := func(format string, args ...any) { r.warnings = append(r.warnings, fmt.Sprintf(format, args...)) }
	note := func(format string, args ...any) { r.notes = append(r.notes, fmt.Sprintf(format, args...)) }
	r.warnings = slices.Concat(s.all.Warnings, s.warnings, r.warnings,
		suspect.WildValues(s.all.Columns, s.all.Data.x, nil), suspect.WildOutput(s.all.Output, s.all.Data.y))
	all, part := s.all.Data.len(), s.part.Data.len()
	switch {
	case constant(s.all.Data.y):
		warn("%s is %g in every row, so there is no structure to find", s.all.Output, s.all.Data.y[0])
		return
	case r.Ended == Converged && r.Tried == 1:
		warn("the base terms make no form for this data; a changepoint needs other terms for its sides, and a group a column of text")
	case r.Ended == Interrupted:
		warn("the search was interrupted; these are the best so far")
	case r.Ended == OutOfTime:
		warn("the search reached its time limit of %v; these are the best so far, and another machine may give others", s.timeLimit)
	case r.Ended == OutOfCandidates:
		warn("the search used up its %s with more left to try; gp.Budget or gp.Thorough lets it go on", count(s.budget, "candidate"))
	}
	switch {
	case r.rows < all:
		warn("the ranking and the best model are for only %s of the %s", count(part, "row"), count(all, "row"))
	case part < all:
		warn("forms were tried and backtested on %s of the %s; the best were then fitted to %s, and their evidence is that of all",
			phrase.Int(part), count(all, "row"), phrase.Int(min(all, chainRows)))
	case all < 30:
		warn("%s can show only the plainest structure, so forms of over %d parameters were not tried", count(all, "row"), s.grammar.MaxParams)
	}
	if slices.ContainsFunc(r.Rows, func(c Candidate) bool { return c.EvidenceKind != Exact }) {
		warn("at this size the evidence is approximate or a lower bound, so small differences mean little")
	}
	if f, found := s.frontier.Doubted(); found {
		note("%s has a lower BIC, but only by as much as a search gains by chance, so it is not listed", s.grammar.String(f.Form))
	}
	last := r.fitted[0].Form[len(r.fitted[0].Form)-1][0]
	if last.Sides == nil && s.all.Data.errors == nil && last.Size < 1.5*fit.NoiseFloor*spread(s.all.Data.y) {
		note("the noise is at the least that a search allows, %g of the spread of %s; give gp.Fit the form to resolve less", fit.NoiseFloor, s.all.Output)
	}
	if rival := slices.IndexFunc(r.Rows, func(c Candidate) bool { return c.BIC > r.Rows[0].BIC+2*fit.CloseRival }); rival > 1 {
		note("the first %d are within %g of each other in BIC, so the data hardly choose between them", rival, 2*fit.CloseRival)
	}
}
