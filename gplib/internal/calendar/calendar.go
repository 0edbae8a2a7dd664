// Package calendar finds the step and the seasons of a series from its times, and continues them.
//
// Times that are whole months apart go on at the same day of the month, or its last. Other dates on a
// grid go on by their step, and skip the days or hours of the week that never have a row. Uneven times
// go on by their median gap. A day, a week or a year is a season if it has two steps or more, and the
// rows span 1.2 cycles of it.
package calendar

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/days"
)

// Spans of dates, in days.
const (
	Day   = 1.0
	Week  = 7.0
	Year  = 365.25
	Month = Year / 12
)

// A Calendar is the rule by which a series takes its times.
type Calendar struct {
	Dated  bool    // times are days since 1970
	Step   float64 // from one row to the next, where none is missing; on average, if it is in months
	Months int     // in a step, or 0 if all steps are equally long
	Uneven bool    // the times follow no rule, and Step is their median gap

	ahead float64 // of UTC, in days: the rest is by the clocks of the series
	day   int     // of the month; a shorter month has its last instead
	open  []bool  // by step of the week, whether it has rows; nil if all do
}

// Read returns the calendar of some times in rising order, at least two of which differ.
func Read(times []float64, dated bool, zone days.Zone) Calendar {
	ahead := zone.Offset().Hours() / 24
	c := readLocal(slices.Compact(list.Map(times, func(t float64) float64 { return t + ahead })), dated)
	c.ahead = ahead
	return c
}

func readLocal(times []float64, dated bool) Calendar {
	if dated {
		if c, ok := monthly(times, true); ok {
			return c
		}
	}
	c := Calendar{Dated: dated}
	c.Step, c.Uneven = findStep(times, dated)
	if !dated {
		c.Step = plainStep(c.Step)
		return c
	}
	exact := !c.Uneven && !slices.ContainsFunc(gaps(times), func(gap float64) bool {
		return math.Abs(math.Remainder(gap, math.Round(c.Step))) > 0.1 // more than summer time explains
	})
	if loose, ok := monthly(times, false); ok && !exact {
		return loose
	}
	c.Step = datedStep(c.Step, c.Uneven)
	if !c.Uneven {
		c.open = c.openSteps(times)
	}
	return c
}

func gaps(times []float64) []float64 {
	return list.Make(len(times)-1, func(i int) float64 { return times[i+1] - times[i] })
}

// findStep returns the short gap of which nearly all are multiples or, failing that, their median.
func findStep(times []float64, dated bool) (step float64, uneven bool) {
	const slack, strays = 0.2, 0.1 // in steps, for times that were rounded; and as a share of the gaps
	all := dist.Sorted(gaps(times))
	short := all[len(all)/10]
	single := list.Filter(all, func(gap float64) bool { return math.Abs(gap/short-1) < 2*slack })
	step = dist.Mean(single) // numbers are rounded, where dates are exact but for a few
	if dated {
		step = single[len(single)/2]
	}
	whole := list.Filter(all, func(gap float64) bool { return gap > step/2 && math.Abs(math.Remainder(gap/step, 1)) < slack })
	if float64(len(whole)) < (1-strays)*float64(len(all)) {
		return dist.Median(all), true
	}
	return step, false
}

// plainStep mends the rounding of times such as 1949.083.
func plainStep(step float64) float64 {
	if parts := math.Round(1 / step); parts >= 2 && parts <= 400 && math.Abs(parts*step-1) < 0.01 {
		return 1 / parts
	}
	step, _ = strconv.ParseFloat(strconv.FormatFloat(step, 'g', 9, 64), 64)
	return step
}

// datedStep rounds a step to whole days, hours, minutes or seconds, if it is near to that.
func datedStep(step float64, uneven bool) float64 {
	slack := 0.01
	if uneven {
		slack = 0.2
	}
	for _, perDay := range []float64{1, 24, 24 * 60, 24 * 60 * 60} {
		if whole := math.Round(step * perDay); math.Abs(whole/(step*perDay)-1) < slack {
			return whole / perDay
		}
	}
	return step
}

func monthOf(t time.Time) int { return 12*t.Year() + int(t.Month()) - 1 }

func lastDay(month int) int {
	return time.Date(month/12, time.Month(month%12+2), 0, 0, 0, 0, 0, time.UTC).Day()
}

// monthly reports whether times are whole months apart: strictly, on one day of the month
// or on its last; or loosely, within a few days of that, as the last working days are.
func monthly(times []float64, strictly bool) (Calendar, bool) {
	const slack = 5 // days
	c := Calendar{Dated: true}
	for _, gap := range gaps(times) {
		months := int(math.Round(gap / Month))
		if months == 0 || math.Abs(gap-float64(months)*Month) > slack {
			return c, false
		}
		c.Months = gcd(c.Months, months)
	}
	c.Step = float64(c.Months) * Month
	dates := list.Map(times, days.Time)
	c.day = slices.Max(list.Map(dates, time.Time.Day))
	offDay := func(day int) func(time.Time) bool {
		return func(t time.Time) bool { return t.Day() != min(day, lastDay(monthOf(t))) }
	}
	switch {
	case !slices.ContainsFunc(dates, offDay(31)):
		c.day = 31
	case !slices.ContainsFunc(dates, offDay(c.day)):
	case strictly:
		return c, false
	default:
		c.day = int(dist.Select(list.Map(dates, func(t time.Time) float64 { return float64(t.Day()) }), len(dates)/2))
	}
	return c, true
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// stepOfWeek returns the place of a time among so many steps of a week.
func stepOfWeek(t float64, steps int) int {
	const offGrid = 0.01 // so that rounding does not move a time to the step before
	turns := t/Week + offGrid/float64(steps)
	return min(steps-1, int((turns-math.Floor(turns))*float64(steps)))
}

// openSteps finds the days or hours of the week that never have a row, if the others nearly always do.
func (c Calendar) openSteps(times []float64) []bool {
	const leastWeeks, leastFull, mostSteps = 2, 0.75, 7 * 24 * 60
	steps := int(math.Round(Week / c.Step))
	weeks := (times[len(times)-1] - times[0]) / Week
	if c.Step > Day || steps > mostSteps || math.Abs(float64(steps)*c.Step-Week) > 1e-6 || weeks < leastWeeks {
		return nil
	}
	open := make([]bool, steps)
	for _, t := range times {
		open[stepOfWeek(t, steps)] = true
	}
	count := countTrue(open)
	if count == steps || float64(len(times)) < leastFull*weeks*float64(count) {
		return nil
	}
	return open
}

func countTrue(values []bool) int { return len(list.Filter(values, func(v bool) bool { return v })) }

// Next returns the n times that follow one of the series.
func (c Calendar) Next(last float64, n int) []float64 {
	return list.Map(c.nextLocal(last+c.ahead, n), func(t float64) float64 { return t - c.ahead })
}

func (c Calendar) nextLocal(last float64, n int) []float64 {
	if c.Months > 0 {
		return c.nextMonths(last, n)
	}
	var next []float64
	for k := 1.0; len(next) < n; k++ {
		t := last + k*c.Step
		if c.Dated && c.Step >= 1e-3/86400 {
			t = days.Of(days.Time(t))
		}
		if c.open == nil || c.open[stepOfWeek(t, len(c.open))] {
			next = append(next, t)
		}
	}
	return next
}

func (c Calendar) nextMonths(last float64, n int) []float64 {
	clock := last - math.Floor(last)
	on := func(month int) float64 {
		return days.Of(time.Date(month/12, time.Month(month%12+1), min(c.day, lastDay(month)), 0, 0, 0, 0, time.UTC)) + clock
	}
	month := monthOf(days.Time(last))
	month += int(math.Round((last - on(month)) / Month)) // a loose time may lie just across a month's end
	return list.Make(n, func(k int) float64 { return on(month + (k+1)*c.Months) })
}

// Steps returns how many rows a span of time holds. A week of working days holds five.
func (c Calendar) Steps(span float64) float64 {
	if c.open == nil {
		return math.Round(span / c.Step)
	}
	if span >= Week {
		return math.Round(span / Week * float64(countTrue(c.open)))
	}
	most := 0
	for part := range slices.Chunk(c.open, max(1, int(math.Round(span/c.Step)))) {
		most = max(most, countTrue(part))
	}
	return float64(most)
}

// Span returns the time that so many steps take. A week of five working days takes seven days.
func (c Calendar) Span(steps float64) float64 {
	if c.open == nil {
		return steps * c.Step
	}
	perWeek := float64(countTrue(c.open))
	if steps >= perWeek {
		return steps / perWeek * Week
	}
	perDay := math.Round(Day / c.Step)
	for day := range slices.Chunk(c.open, int(perDay)) {
		if perDay > 1 && steps == float64(countTrue(day)) {
			return Day
		}
	}
	return steps * c.Step
}
