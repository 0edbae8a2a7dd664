package calendar

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/days"
)

// leastCycles is how much of a season the rows must span, to tell it from their trend at all.
const leastCycles = 1.2

// Periods returns those of a day, a week and a year that the step and the span of some times can show.
func (c Calendar) Periods(times []float64) []float64 {
	first, last := times[0], times[len(times)-1]
	shown := func(period float64) bool { return period > 1.9*c.Step && last-first+c.Step >= leastCycles*period }
	switch {
	case c.Dated:
		return list.Filter([]float64{Day, Week, Year}, shown)
	case first >= 1000 && last < 3000 && slices.Contains([]float64{4, 12, 52, 365}, math.Round(1/c.Step)): // years with fractions
		return list.Filter([]float64{1}, shown)
	}
	return nil
}

// Seasons returns the periods that a series may repeat in, the shortest first: the calendar's or, failing those, any that y shows.
func (c Calendar) Seasons(times, y []float64) []float64 {
	periods := c.Periods(times)
	if len(periods) > 0 || c.Months > 0 || c.Uneven {
		return periods
	}
	return c.search(times, y)
}

// search finds the whole number of steps over which the changes of y most surely repeat, by the
// F test of their means at each phase. Then it looks for a second one in what that leaves.
func (c Calendar) search(times, y []float64) (periods []float64) {
	const mostRows, longest, mostSeasons = 20_000, 400, 2
	var changes []float64
	var places []int
	for i := max(1, len(y)-mostRows); i < len(y); i++ {
		if math.Abs((times[i]-times[i-1])/c.Step-1) < 0.5 {
			changes = append(changes, y[i]-y[i-1])
			places = append(places, int(math.Round((times[i]-times[0])/c.Step)))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	for range mostSeasons {
		best, bestScore := 0, 0.0
		for steps := 2; steps <= min(longest, len(changes)*10/18); steps++ {
			if score := repetition(changes, places, steps); score > bestScore {
				best, bestScore = steps, score
			}
		}
		if best == 0 {
			break
		}
		periods = append(periods, float64(best)*c.Step)
		means := phaseMeans(changes, places, best)
		for i, place := range places {
			changes[i] -= means[place%best]
		}
	}
	slices.Sort(periods)
	return periods
}

func phaseMeans(values []float64, places []int, steps int) []float64 {
	means, counts := make([]float64, steps), make([]float64, steps)
	for i, place := range places {
		phase := place % steps
		counts[phase]++
		means[phase] += (values[i] - means[phase]) / counts[phase]
	}
	return means
}

// repetition returns by how many sds the test of a period passes its threshold, which is lower for a calendar's.
// The F statistic is made normal by the cube root of Paulson (1942), which keeps its order far out in the tail.
func repetition(changes []float64, places []int, steps int) float64 {
	chance := 1e-4 / float64(steps)
	if slices.Contains([]int{4, 7, 12, 24, 48, 52, 168}, steps) {
		chance = 0.02
	}
	means, mean := phaseMeans(changes, places, steps), dist.Mean(changes)
	var between, within float64
	for i, place := range places {
		between += (means[place%steps] - mean) * (means[place%steps] - mean)
		within += (changes[i] - means[place%steps]) * (changes[i] - means[place%steps])
	}
	if between < 1e-18*mean*mean*float64(len(changes)) {
		return 0
	}
	above, below := float64(steps-1), float64(len(changes)-steps)
	root := math.Cbrt(between / above / (within + 1e-12*between) * below)
	a, b := 2/(9*above), 2/(9*below)
	return ((1-b)*root-(1-a))/math.Sqrt(a+b*root*root) + distuv.UnitNormal.Quantile(chance)
}

// Cycle returns how to tell the place of a time in a season, and what that is called.
func (c Calendar) Cycle(period float64) (name string, place func(t float64) float64) {
	name, local := c.localCycle(period)
	return name, func(t float64) float64 { return local(t + c.ahead) }
}

// The names of the places in a week and in a year.
var (
	Weekdays = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}
	Months   = []string{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"}
)

// PlaceNames returns the names of the places 1, 2 and so on that [Calendar.Cycle] gives, or nil.
func (c Calendar) PlaceNames(period float64) []string {
	switch {
	case c.Dated && period == Week:
		return Weekdays
	case c.Dated && period == Year:
		return Months
	}
	return nil
}

func (c Calendar) localCycle(period float64) (name string, place func(t float64) float64) {
	const monday = 4                    // the first after 1970-01-01
	within := func(t float64) float64 { // a time that rounding has left just short of a cycle begins the next
		return math.Round(1e6*(t-period*math.Floor(t/period+1e-9))/c.Step) / 1e6 * c.Step
	}
	switch {
	case !c.Dated:
		return "time within the season", within
	case period == Day:
		return "hour of the day", func(t float64) float64 { return 24 * within(t) }
	case period == Week:
		return "day of the week, from Monday as 1", func(t float64) float64 { return 1 + within(t-monday) }
	case period == Year && c.Months > 0:
		return "month", func(t float64) float64 { return float64(days.Time(t).Month()) }
	case period == Year:
		return "month", func(t float64) float64 {
			date := days.Time(t)
			return float64(date.Month()) + float64(date.Day()-1)/float64(lastDay(monthOf(date)))
		}
	}
	return "days into the season", within
}
