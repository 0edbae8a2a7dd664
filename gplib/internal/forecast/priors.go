package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// Learnt are the priors for the series that have so many steps in their season, or 1 for none.
type Learnt struct {
	Season int
	// Priors are for theta with time counted in steps, and y in units of its roughness.
	Priors []structural.Prior
	// A model's weight is proportional to exp(Temper × log evidence + Bias of its transform).
	Temper float64
	Bias   map[string]float64
}

// learntFor returns the priors for a series like those that they were learnt on, or nil.
func learntFor(tables []Learnt, r Request, c calendar.Calendar, seasons []Season) *Learnt {
	const mostPlainRows = 150 // a longer series without dates is seldom of months or years
	if len(r.Columns) > 1 || len(seasons) > 1 || c.Months == 0 && (c.Dated || c.Uneven || r.Rows.Len() > mostPlainRows) {
		return nil
	}
	steps := 1.0
	switch {
	case len(seasons) == 1:
		steps = seasons[0].Period / c.Step
	case c.Dated && c.Months != 12:
		return nil
	}
	k := slices.IndexFunc(tables, func(l Learnt) bool { return math.Abs(float64(l.Season)-steps) < 0.01 })
	if k < 0 {
		return nil
	}
	return &tables[k]
}

// scales are the sizes of a transformed series, on which its priors are centred.
type scales struct {
	step, rows float64
	spread     float64 // the sd
	roughness  float64 // the mean size of the change, from one row to the next, in the seasonal naive error
}

func newScales(times, z []float64, step float64, seasons []Season) scales {
	const fewestErrors, leastRoughness = 4, 3e-4
	s := scales{step: step, rows: (times[len(times)-1]-times[0])/step + 1, spread: cmp.Or(dist.SD(z), math.Abs(z[0]), 1)}
	errs := changes(z)
	if len(seasons) > 0 {
		if seasonal := seasonalChanges(times, z, seasons[0].Period, step); len(seasonal) >= fewestErrors {
			errs = seasonal
		}
	}
	// A few rows may lie on a line by chance, so the errors themselves count for a little.
	chance := 2 * meanSize(errs) / float64(len(z)*len(z))
	s.roughness = max(meanSize(changes(errs))+chance, leastRoughness*s.spread)
	return s
}

func changes(v []float64) []float64 {
	return list.Make(len(v)-1, func(i int) float64 { return v[i+1] - v[i] })
}

func meanSize(v []float64) float64 { return dist.Mean(list.Map(v, math.Abs)) }

// seasonalChanges returns the change at each row from that one period before, where there is one.
func seasonalChanges(times, z []float64, period, step float64) (all []float64) {
	for i, t := range times {
		if j, ok := rowAt(times, t-period, step); ok {
			all = append(all, z[i]-z[j])
		}
	}
	return all
}

// rowAt returns the first row within half a step of a time.
func rowAt(times []float64, t, step float64) (row int, ok bool) {
	row, _ = slices.BinarySearch(times, t-step/2)
	return row, row < len(times) && times[row] < t+step/2
}

// broad returns priors for any series, in the units of [Learnt]. Their centres share the spread
// among the slow terms, whatever the number of rows, and they are wide enough for the rows to decide.
func (s scales) broad(seasons []Season) []structural.Prior {
	about := func(centre, sigma float64) structural.Prior {
		return structural.Prior{Mu: math.Log(centre), Sigma: sigma}
	}
	spread := s.spread / s.roughness
	priors := []structural.Prior{
		structural.Noise:       about(0.3, 1.2),
		structural.Line:        about(0.4*spread/s.rows, 1.5),
		structural.Walk:        about(min(0.3, 0.3*spread/math.Sqrt(s.rows)), 1.5),
		structural.Slope:       about(0.4*spread/s.rows, 1.5),
		structural.SlopeLength: about(math.Sqrt(s.rows), 1.2),
		structural.Swing:       about(0.4, 1.3),
		structural.SwingLength: about(3, 1.3),
	}
	for _, season := range seasons {
		steps := season.Period / s.step
		size, length := about(0.25*spread, 1.5), about(100*steps, 1.5)
		if season.Passing {
			size, length = about(0.3, 1.5), about(steps, 0.7)
		}
		priors = append(priors, size, about(1.7, 0.6), length)
	}
	return priors
}

// logUnits returns what takes the logarithm of each number of theta from the units of [Learnt] to the user's.
func (s scales) logUnits(n int) []float64 {
	step := math.Log(s.step)
	units := make([]float64, n)
	units[structural.Line] = -step
	units[structural.Walk] = -step / 2
	units[structural.Slope] = -step
	units[structural.SlopeLength] = step
	units[structural.SwingLength] = step
	for k := 0; structural.SeasonAt(k) < n; k++ {
		units[structural.SeasonAt(k)+structural.SeasonLength] = step
	}
	for i := range units {
		if structural.IsAmplitude(i) {
			units[i] += math.Log(s.roughness)
		}
	}
	return units
}

// place returns priors in the user's units, rounded as a string shows them.
func (s scales) place(priors []structural.Prior) []structural.Prior {
	round := func(v float64) float64 { return math.Round(100*v) / 100 }
	units := s.logUnits(len(priors))
	return list.Make(len(priors), func(i int) structural.Prior {
		return structural.Prior{Mu: round(priors[i].Mu + units[i]), Sigma: round(priors[i].Sigma)}
	})
}
