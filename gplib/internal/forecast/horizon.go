package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// MaxHorizon is the most rows that a forecast may have.
const MaxHorizon = 50_000

// ErrNoFuture begins the refusal to forecast without the regressors' values.
var ErrNoFuture = errors.New("the forecast needs the future values")

// A Query says which rows to forecast: the user's own, or those up to a horizon. With
// neither, they are the awaited rows, or the usual number.
type Query struct {
	At      any
	Horizon calendar.Length
	Level   float64
}

// Ask returns the rows of a query, and the request that awaits them if they are the user's own.
func (r Request) Ask(q Query) (_ Request, x cov.Points, err error) {
	if q.At == nil {
		x, err = r.future(q.Horizon)
		return r, x, err
	}
	x, err = r.points(q.At)
	if err == nil {
		err = r.checkFuture(x)
	}
	if err == nil {
		r.Awaited = x
	}
	return r, x, err
}

// points converts the user's data, or the columns into which it has been split already.
func (r Request) points(at any) (x cov.Points, err error) {
	columns, split := at.([]input.Column)
	if split {
		columns, err = r.match(columns)
	} else {
		columns, err = input.Align(r.Columns, at)
	}
	if err == nil {
		err = input.RequireComplete(columns)
	}
	if err != nil {
		return nil, err
	}
	return input.Encode(r.Columns, columns)
}

func (r Request) future(horizon calendar.Length) (cov.Points, error) {
	if r.Awaited != nil && horizon == (calendar.Length{}) {
		return r.Awaited, r.checkFuture(r.Awaited)
	}
	times, err := r.next(horizon)
	switch {
	case err != nil:
		return nil, err
	case len(r.Columns) == 1:
		return cov.Points{times}, nil
	case r.Awaited != nil && r.Awaited.Len() >= len(times):
		return after(r.Awaited, r.Last()).Slice(0, len(times)), nil
	}
	return nil, fmt.Errorf("%w of %s; give those rows with gp.At, or put them in the data with y left empty; gp.BacktestForecast alone needs none",
		ErrNoFuture, phrase.List(obs.Names(r.Columns[1:])))
}

func (r Request) checkFuture(x cov.Points) error {
	if x.Len() > MaxHorizon {
		return fmt.Errorf("there are %s to forecast, and the limit is %s", phrase.Count(x.Len(), "row"), phrase.Int(MaxHorizon))
	}
	if first := slices.Min(x[0]); first <= r.Last() {
		return fmt.Errorf("%s is not after the last row, %s; to look at the past, predict with the forecast's Model",
			r.TimeText(first), r.TimeText(r.Last()))
	}
	return nil
}

// next returns the times up to a horizon.
func (r Request) next(horizon calendar.Length) ([]float64, error) {
	c := r.Calendar()
	if horizon == (calendar.Length{}) {
		horizon.Steps = r.usualHorizon(c)
	}
	span, err := c.Time(horizon)
	if err != nil {
		return nil, fmt.Errorf("a horizon of %w", err)
	}
	steps := cmp.Or(horizon.Steps, math.Floor(span/c.Step+0.1))
	switch {
	case steps > MaxHorizon:
		return nil, fmt.Errorf("the horizon has %.6g steps, and the limit is %s", steps, phrase.Int(MaxHorizon))
	case steps != math.Trunc(steps):
		return nil, fmt.Errorf("a horizon of %g steps is not a whole number", steps)
	}
	times := c.Next(r.Last(), int(steps))
	if horizon.Days > 0 {
		times = list.Filter(times, func(t float64) bool { return t < r.Last()+span+c.Step/2 })
	}
	switch {
	case len(times) == 0:
		return nil, fmt.Errorf("a horizon of %s ends before the next row, as the series has %s", c.Text(span), c)
	case c.Dated && !cov.InCalendar(times[len(times)-1]):
		return nil, fmt.Errorf("a horizon of %.6g steps ends after the year 9999", steps)
	}
	return times, nil
}

// usualHorizon is two cycles of a short season or one of a long one, but no more than half the rows.
func (r Request) usualHorizon(c calendar.Calendar) float64 {
	const withoutSeason, shortSeason, most = 10, 24, 400
	steps := float64(withoutSeason)
	if periods, err := r.periods(c); err == nil && len(periods) > 0 {
		steps = c.Steps(periods[0])
		if steps <= shortSeason {
			steps *= 2
		}
	}
	return min(steps, most, float64(max(fewestTimes, r.Rows.Len()/2)))
}
