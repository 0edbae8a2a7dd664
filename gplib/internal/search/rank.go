package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grammar"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Ranking is the best forms that a search found.
type Ranking struct {
	Rows     []Candidate // the best first
	Best     *model.Fit
	Tried    int
	Ended    Ending
	Findings model.Findings

	forms []grammar.Fitted // of the rows
}

// A Candidate is a row of a ranking.
type Candidate struct {
	Form         string
	Cov, Rounded string // with every value fixed: in full, and as it is shown
	Sentences    []string
	Fitted       int
	LogEvidence  float64
	Evidence     infer.Evidence
	BIC, RMSE    float64
}

// finish climbs forms to their tops, and backtests them along a series. If it is
// stopped, it returns the rest as they were.
func (s *searcher) finish(ctx context.Context, r model.Request, series int, fits []grammar.Fitted) ([]grammar.Fitted, error) {
	fits = slices.Clone(fits)
	attempts := list.Map(fits, func(f grammar.Fitted) attempt {
		return attempt{Kind: finalist, Cov: s.grammar.String(f.Form), Form: f.Form, Series: series}
	})
	if err := ctx.Err(); err != nil {
		return fits, err
	}
	return fits, s.runAttempts(ctx, s.On, r, attempts, func(f grammar.Fitted) {
		fits[slices.IndexFunc(attempts, func(a attempt) bool { return a.Cov == s.grammar.String(f.Form) })] = f
	})
}

// rankOnAll carries the best forms over from a part of the rows to all of them.
func (s *searcher) rankOnAll(ctx context.Context, fits []grammar.Fitted) (*Ranking, error) {
	fits, err := s.finish(ctx, thinned(s.all, s.series, finalRows), -1, list.First(fits, largeRankedRows))
	if err != nil {
		return nil, err
	}
	return s.rank(ctx, s.all, fits, largeRankedRows)
}

var errNoForm = errors.New("none of the best forms held up on all the rows; search a part of them")

// rank orders fitted forms by the evidence that a fit would give their strings.
func (s *searcher) rank(ctx context.Context, request model.Request, fits []grammar.Fitted, most int) (*Ranking, error) {
	r := &Ranking{Tried: s.tried}
	final := grammar.NewFrontier(s.grammar, request.Rows.Len(), 0)
	rows := map[string]Candidate{}
	var failures []error
	for _, f := range fits {
		form := s.grammar.String(f.Form)
		fitted, fair, err := s.finalFit(progress.With(ctx, nil), request, form, f.Form)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", form, err))
			continue
		}
		f.LogEvidence = fitted.LogEvidence()
		rmse, backtested := s.rmse[form]
		if !backtested {
			rmse = math.NaN()
		}
		rows[form] = Candidate{
			Form: form, Cov: fitted.Format(fitted.Theta, 0), Rounded: fitted.Pasteable(fitted.Theta, model.ShownDigits),
			Sentences: s.grammar.Sentences(f.Form), Fitted: s.grammar.Params(f.Form),
			LogEvidence: f.LogEvidence, Evidence: fitted.Evidence(), BIC: final.BIC(f), RMSE: rmse,
		}
		f.LogEvidence = fair
		final.Record(f)
		r.forms = list.First(final.Ranked(), most)
		if len(r.forms) > 0 && s.grammar.String(r.forms[0].Form) == form {
			r.Best = fitted
		}
	}
	if r.Best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), errors.Join(failures...), errNoForm)
	}
	for _, err := range failures {
		r.Findings.Warn("left out %v", err)
	}
	row := func(f grammar.Fitted) Candidate { return rows[s.grammar.String(f.Form)] }
	first := row(r.forms[0])
	r.forms = list.Filter(r.forms, func(f grammar.Fitted) bool { return row(f).BIC >= first.BIC })
	slices.SortStableFunc(r.forms, func(a, b grammar.Fitted) int { return cmp.Compare(row(a).BIC, row(b).BIC) })
	r.Rows = list.Map(r.forms, row)
	return r, nil
}

// finalFit returns a form's fit under the mean that the user would get, and the evidence by which
// to choose it. That does not charge a form for integrating out a level which the others take as known.
func (s *searcher) finalFit(ctx context.Context, r model.Request, source string, f grammar.Form) (_ *model.Fit, fair float64, err error) {
	tried, err := fitOf(ctx, r, source, f)
	if err != nil {
		return nil, 0, err
	}
	if s.askedMean != "" || tried.Mean.User != nil || tried.Cov.CarriesLevel() {
		return tried, tried.LogEvidence(), nil
	}
	r.Spec.Mean = ""
	fitted, err := fitOf(ctx, r, source, f)
	if err != nil {
		return nil, 0, err
	}
	return fitted, max(tried.LogEvidence(), fitted.LogEvidence()), nil
}

// review says how the search ended, and what to doubt.
func (s *searcher) review(r *Ranking) (found model.Findings) {
	spec, rows := s.all.Spec, s.all.Rows
	found.Warnings = slices.Concat(s.all.Warnings, s.warnings, r.Findings.Warnings,
		suspect.WildValues(spec.Columns, rows.X, nil), suspect.WildOutput(spec.Output, rows.Y))
	switch {
	case dist.Constant(rows.Y):
		found.Warn("%s is %g in every row, so there is no structure to find", spec.Output, rows.Y[0])
		return found
	case r.Ended == Converged && r.Tried == 1:
		found.Warn("the base terms make no form for this data; a changepoint needs other terms for its sides, and a group a column of text")
	case r.Ended == Interrupted:
		found.Warn("the search was interrupted; these are the best so far")
	case r.Ended == OutOfTime:
		found.Warn("the search reached its time limit of %v; these are the best so far, and another machine may give others", s.TimeLimit)
	case r.Ended == OutOfCandidates:
		found.Warn("the search used up its %s with more left to try; gp.Budget or gp.Thorough lets it go on", phrase.Count(s.Budget, "candidate"))
	}
	switch all, part := rows.Len(), s.part.Rows.Len(); {
	case r.Best.Len() < all:
		found.Warn("the ranking and the best model are for only %s of the %s", phrase.Count(part, "row"), phrase.Count(all, "row"))
	case part < all:
		found.Warn("forms were tried and backtested on %s of the %s; the best were then fitted to %s, and their evidence is that of all",
			phrase.Int(part), phrase.Count(all, "row"), phrase.Int(min(all, finalRows)))
	case all < 30:
		found.Warn("%s can show only the plainest structure, so forms of over %d parameters were not tried",
			phrase.Count(all, "row"), s.grammar.MaxParams)
	}
	if slices.ContainsFunc(r.Rows, func(c Candidate) bool { return c.Evidence != infer.Exact }) {
		found.Warn("at this size the evidence is approximate or a lower bound, so small differences mean little")
	}
	found.Notes = s.notes(r)
	return found
}

func (s *searcher) notes(r *Ranking) []string {
	var found model.Findings
	if f, doubted := s.frontier.Doubted(); doubted {
		found.Note("%s has a lower BIC, but only by as much as a search gains by chance, so it is not listed", s.grammar.String(f.Form))
	}
	best, rows := r.forms[0].Form, s.all.Rows
	noise := best[len(best)-1][0]
	if noise.Sides == nil && rows.Errors() == nil && noise.Size < 1.5*fit.NoiseFloor*dist.SD(rows.Y) {
		found.Note("the noise is at the least that a search allows, %g of the spread of %s; give gp.Fit the form to resolve less",
			fit.NoiseFloor, s.all.Spec.Output)
	}
	const closeBIC = 2 * fit.CloseRival
	if rivals := slices.IndexFunc(r.Rows, func(c Candidate) bool { return c.BIC > r.Rows[0].BIC+closeBIC }); rivals > 1 {
		found.Note("the first %d are within %g of each other in BIC, so the data hardly choose between them", rivals, closeBIC)
	}
	return found.Notes
}
