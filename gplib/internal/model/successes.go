package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A model holds successes as shares of their trials, which is how they are predicted, drawn and scored.

// asShares divides the successes in some complete rows by their trials, and drops the rows that
// have none. y is the user's column. If single is set, rows may leave out their trials when each is one.
func asShares(l *likelihood.Kind, x []input.Column, y input.Column, rows obs.Rows, single bool) (_ []input.Column, _ obs.Rows, warnings []string, _ error) {
	if l.Support != likelihood.Successes {
		return x, rows, nil, nil
	}
	if rows.Trials() == nil {
		if !single || slices.ContainsFunc(rows.Y, func(v float64) bool { return v != 0 && v != 1 }) {
			return nil, rows, nil, fmt.Errorf("the %s likelihood needs the number of trials of each row; give gp.Trials", l.Name)
		}
		rows.Extras = rows.Extras.With(obs.Trials, slices.Repeat([]float64{1}, rows.Len()))
	}
	trials := rows.Trials()
	for i, successes := range rows.Y {
		if err := likelihood.CheckSuccesses(successes, trials[i]); err != nil {
			return nil, rows, nil, fmt.Errorf("%s: %w", y.Place(rows.Index[i]), err)
		}
	}
	rows.Y = list.Make(rows.Len(), func(i int) float64 { return rows.Y[i] / trials[i] })
	tried := list.Where(rows.Len(), func(i int) bool { return trials[i] > 0 })
	switch len(tried) {
	case rows.Len():
		return x, rows, nil, nil
	case 0:
		return nil, rows, nil, errors.New("no row has any trials; check the column of gp.Trials")
	}
	warning := fmt.Sprintf("%s dropped for having no trials, the first at %s",
		phrase.Count(rows.Len()-len(tried), "row"), y.Place(rows.Index[slices.Index(trials, 0)]))
	return list.Map(x, func(c input.Column) input.Column { return c.Pick(tried) }), rows.Pick(tried), []string{warning}, nil
}

// singleTrials reports whether every row of the data is one trial.
func (p *Problem) singleTrials() bool {
	return !slices.ContainsFunc(p.Rows.Trials(), func(n float64) bool { return n != 1 })
}

// checkTrials refuses a point at which there are none.
func checkTrials(extras input.Extras) error {
	c := extras[obs.Trials]
	if i := slices.Index(c.Values, 0); i >= 0 {
		return fmt.Errorf("%s: there is no share of 0 trials; leave out the point, or gp.Trials", c.Place(i))
	}
	return nil
}

// OutputLabel names what is predicted, for an axis.
func (p *Problem) OutputLabel() string {
	if p.Likelihood.Support == likelihood.Successes {
		return p.Spec.Output + " / trials"
	}
	return p.Spec.Output
}
