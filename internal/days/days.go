// Package days converts between times and the numbers that stand for them in a
// model: days since 1970-01-01 UTC.
package days

import (
	"math"
	"strings"
	"time"
)

const secondsPerDay = 86400

// Of returns the days from 1970 to t.
func Of(t time.Time) float64 {
	return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / secondsPerDay
}

// Time returns the time at d, to the millisecond.
func Time(d float64) time.Time { return rounded(d, time.Millisecond) }

// Text writes the time at d, cut to whole units such as time.Second. Midnight is a date alone.
func Text(d float64, unit time.Duration) string {
	t := rounded(d, min(unit, time.Millisecond)).Truncate(unit)
	return strings.TrimSuffix(t.Format(time.DateTime+".999999"), " 00:00:00")
}

// rounded takes a unit of at most a second.
func rounded(d float64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	units := int64(math.Round(d * secondsPerDay * float64(perSecond)))
	return time.Unix(units/perSecond, units%perSecond*int64(unit)).UTC()
}
