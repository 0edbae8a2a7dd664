package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A Backtest is forecasts of a series from its own past, each fitted afresh.
type Backtest struct {
	Request Request
	Level   float64
	Period  float64 // of the naive forecast, or 0 if that is the last value
	Trials  []Trial
}

// A Trial is the forecast from one origin, at the rows that followed.
type Trial struct {
	Cut float64 // the time of the first row that it did not see
	*Prediction
	Leads    []int // in steps, from 1
	Y, Naive []float64
}

// Backtest forecasts up to a horizon from each cut or, with none, from about ten in the later half of the rows.
func (f *Forecaster) Backtest(ctx context.Context, cuts []float64, horizon calendar.Length, level float64, on task.Cluster) (*Backtest, error) {
	r, c := f.Request, f.Request.Calendar()
	b := f.newBacktest(level)
	ahead, err := r.next(horizon)
	if err != nil {
		return nil, err
	}
	origins := list.Map(dist.Sorted(cuts), func(cut float64) int {
		row, _ := slices.BinarySearch(r.Times(), cut)
		return row
	})
	if cuts == nil {
		origins = r.origins(len(ahead), int(math.Round(b.Period/c.Step)))
	}
	var tasks []forecastTask
	for _, origin := range slices.Compact(origins) {
		t, trial, err := b.prepare(c, origin, len(ahead))
		if err != nil {
			return nil, fmt.Errorf("the backtest cannot start from %s: %w", r.TimeText(r.Times()[min(origin, r.Rows.Len()-1)]), err)
		}
		tasks = append(tasks, t)
		b.Trials = append(b.Trials, trial)
	}
	return b, forecastTasks.Run(ctx, on, newJob("backtesting", level, tasks), func(i int, o Outcome, err error) error {
		if err != nil {
			return fmt.Errorf("the forecast from %s: %w", r.TimeText(b.Trials[i].Cut), err)
		}
		b.Trials[i].Prediction = o.Prediction
		return nil
	})
}

func (f *Forecaster) newBacktest(level float64) *Backtest {
	b := &Backtest{Request: f.Request, Level: level}
	if periods := lasting(f.Estimate.Seasons); len(periods) > 0 {
		b.Period = periods[0]
	}
	return b
}

// Score compares a prediction with what was observed, where that is not NaN. It also names the naive forecast.
func (f *Forecaster) Score(p *Prediction, observed []float64) (s Score, naive string) {
	b, step := f.newBacktest(p.Level), f.Request.Calendar().Step
	trial := Trial{Prediction: p, Y: observed}
	for i, t := range p.X[0] {
		trial.Naive = append(trial.Naive, f.Request.naive(t, b.Period, step))
		if !math.IsNaN(observed[i]) {
			s.add(trial, i)
		}
	}
	return s.averaged(), b.NaiveName()
}

// origins returns how many rows each forecast sees. The last forecast ends with the data, and the others
// start at different places in the season, so that a lead is not always the same day of the week.
func (r Request) origins(steps, season int) []int {
	const usual, fewest, mostSeconds = 10, 3, 60
	n, times := r.Rows.Len(), r.Times()
	count := int(max(fewest, min(usual, mostSeconds/r.effort().seconds)))
	earliest := min(n-1, max(fewestTimes, n/2))
	latest := max(n-steps, min(n-1, earliest+count-1))
	stride := max(1, min(steps, (latest-earliest)/(count-1)))
	for season > 1 && stride > 1 && (stride%season == 0 || season%stride == 0) {
		stride--
	}
	var origins []int
	for origin := latest; origin >= earliest && len(origins) < count; origin -= stride {
		first, _ := slices.BinarySearch(times, times[origin])
		origins = append(origins, first)
	}
	slices.Reverse(origins)
	return origins
}

func (b *Backtest) prepare(c calendar.Calendar, origin, steps int) (t forecastTask, trial Trial, err error) {
	r := b.Request
	times := r.Times()
	if origin == len(times) {
		return t, trial, errors.New("that is the last row, and the cut lies after it")
	}
	t.Request, err = r.Before(origin)
	if err != nil {
		return t, trial, err
	}
	trial.Cut = times[origin]
	grid := c.Next(times[origin-1], steps)
	end := origin
	for ; end < len(times); end++ {
		lead, _ := slices.BinarySearch(grid, times[end]-c.Step/2)
		if lead == steps && end > origin {
			break
		}
		trial.Leads = append(trial.Leads, min(steps, lead+1))
		trial.Naive = append(trial.Naive, t.Request.naive(times[end], b.Period, c.Step))
	}
	t.X = r.Rows.X.Slice(origin, end)
	trial.Y = r.Rows.Y[origin:end]
	return t, trial, nil
}

// naive returns the latest y at the same place in the season as a time or, if there is none, the last.
func (r Request) naive(t, period, step float64) float64 {
	times := r.Times()
	for cycles := math.Floor((t - r.Last()) / period); period > 0 && t-cycles*period > times[0]-step; cycles++ {
		if row, ok := rowAt(times, t-cycles*period, step); ok {
			return r.Rows.Y[row]
		}
	}
	return r.Rows.Y[len(times)-1]
}

// A Score sums up some of the forecasts. The absolute error is the median's, and the squared one the mean's.
type Score struct {
	Lead, N             int
	MAE, RMSE, Coverage float64
	NaiveMAE, NaiveRMSE float64
}

// Scores returns that of all the forecasts, and that of each lead that has any.
func (b *Backtest) Scores() (all Score, byLead []Score) {
	for _, trial := range b.Trials {
		for i, lead := range trial.Leads {
			for len(byLead) < lead {
				byLead = append(byLead, Score{Lead: len(byLead) + 1})
			}
			all.add(trial, i)
			byLead[lead-1].add(trial, i)
		}
	}
	return all.averaged(), list.Map(list.Filter(byLead, func(s Score) bool { return s.N > 0 }), Score.averaged)
}

func (s *Score) add(t Trial, i int) {
	y := t.Y[i]
	s.N++
	s.MAE += math.Abs(y - t.Median[i])
	s.RMSE += (y - t.Mean[i]) * (y - t.Mean[i])
	s.NaiveMAE += math.Abs(y - t.Naive[i])
	s.NaiveRMSE += (y - t.Naive[i]) * (y - t.Naive[i])
	if t.Lower[i] <= y && y <= t.Upper[i] {
		s.Coverage++
	}
}

func (s Score) averaged() Score {
	n := float64(s.N)
	return Score{
		Lead: s.Lead, N: s.N, MAE: s.MAE / n, RMSE: math.Sqrt(s.RMSE / n), Coverage: s.Coverage / n,
		NaiveMAE: s.NaiveMAE / n, NaiveRMSE: math.Sqrt(s.NaiveRMSE / n),
	}
}

// NaiveName says what the forecasts are compared with.
func (b *Backtest) NaiveName() string {
	if b.Period == 0 {
		return "naive"
	}
	return "seasonal naive"
}
