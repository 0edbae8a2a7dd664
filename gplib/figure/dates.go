package figure

import (
	"math"
	"strconv"
	"time"
)

// isCalendar reports whether the scale can be labelled with dates and times.
func (s *scale) isCalendar() bool {
	return s.lo > -maxDays && s.hi < maxDays && (s.hi-s.lo)*secondsPerDay >= 0.004
}

// dateRulings returns the ways to tick the days from lo to hi, densest first.
func dateRulings(lo, hi, length float64) []ruling {
	var rulings []ruling
	suits := func(days float64) bool { return days <= hi-lo && (hi-lo)/days <= max(length/18, 6) }

	const second, minute, hour = 1000, 60_000, 3_600_000
	for _, ms := range []int64{
		1, 2, 5, 10, 20, 50, 100, 200, 500,
		second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
		minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour,
	} {
		if hi-lo > 3 || !suits(float64(ms)/(24*hour)) { // three days read better as dates
			continue
		}
		layout := "15:04"
		switch {
		case ms < 100:
			layout = "15:04:05.000"
		case ms < second:
			layout = "15:04:05.0"
		case ms < minute:
			layout = "15:04:05"
		}
		first := int64(math.Floor(lo*24*hour/float64(ms))) * ms
		rulings = append(rulings, calendarRuling(lo, hi, layout, "2 Jan 2006", func(i int) (time.Time, bool) {
			return time.UnixMilli(first + int64(i)*ms).UTC(), true
		}))
	}

	year, month, _ := time.Unix(int64(math.Floor(lo*secondsPerDay)), 0).UTC().Date()
	for _, days := range []int{1, 2, 7, 14} {
		if !suits(float64(days)) {
			continue
		}
		rulings = append(rulings, calendarRuling(lo, hi, "2 Jan", "2006", func(i int) (time.Time, bool) {
			t := time.Date(year, month, 1+i, 0, 0, 0, 0, time.UTC)
			if days <= 2 {
				return t, (t.Unix()/secondsPerDay)%int64(days) == 0
			}
			return t, (t.Day()-1)%days == 0 && t.Day() < 29
		}))
	}
	for _, months := range []int{1, 2, 3, 6} {
		if suits(float64(months) * daysPerYear / 12) {
			rulings = append(rulings, calendarRuling(lo, hi, "Jan", "2006", func(i int) (time.Time, bool) {
				return time.Date(year, time.Month(1+i*months), 1, 0, 0, 0, 0, time.UTC), true
			}))
		}
	}
	for _, s := range roundSteps(lo/daysPerYear, hi/daysPerYear) {
		if years := int(s.times(1)); years >= 1 {
			rulings = append(rulings, calendarRuling(lo, hi, "", "", func(i int) (time.Time, bool) {
				return time.Date(year-wrap(year, years)+i*years, 1, 1, 0, 0, 0, 0, time.UTC), true
			}))
		}
	}
	return rulings
}

// calendarRuling ticks the rising times nth(0), nth(1), … that nth accepts and
// that lie from lo to hi. An empty layout stands for the bare year.
func calendarRuling(lo, hi float64, layout, contextLayout string, nth func(int) (time.Time, bool)) ruling {
	slack := 1e-6 * (hi - lo)
	var r ruling
	shown := ""
	for i := 0; ; i++ {
		t, ok := nth(i)
		days := float64(t.UnixMilli()) / (1000 * secondsPerDay)
		if days > hi+slack {
			return r
		}
		if !ok || days < lo-slack {
			continue
		}
		mark := tick{at: days, label: t.Format(layout)}
		if layout == "" {
			mark.label = minus(strconv.Itoa(t.Year()))
		}
		if context := t.Format(contextLayout); context != shown {
			mark.context, shown = context, context
		}
		r.ticks = append(r.ticks, mark)
	}
}
