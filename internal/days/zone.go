package days

import "time"

// A Zone is the offset from UTC in which a column's times are shown, such as "+01:00".
// It is empty for times that were given with none, which are shown in UTC and unmarked.
type Zone string

// zoneLayout writes a Zone.
const zoneLayout = "-07:00"

// ZoneAt returns the zone of an offset, to the minute.
func ZoneAt(offset time.Duration) Zone {
	return Zone(time.Time{}.In(time.FixedZone("", int(offset.Seconds()))).Format(zoneLayout))
}

// ZoneOf returns the offset of the latest of some times, since a forecast continues from there.
// Times that are all in UTC have no zone, and nor have zero times.
func ZoneOf(times ...time.Time) Zone {
	var latest time.Time
	zoned := false
	for _, t := range times {
		if t.IsZero() {
			continue
		}
		_, offset := t.Zone()
		zoned = zoned || offset != 0 || t.Location() != time.UTC && t.Location() != time.Local
		if latest.IsZero() || t.After(latest) {
			latest = t
		}
	}
	if !zoned {
		return ""
	}
	return Zone(latest.Format(zoneLayout))
}

// Offset returns how far the zone's clocks are ahead of UTC.
func (z Zone) Offset() time.Duration {
	t, _ := time.Parse(zoneLayout, string(z)) // anything else is UTC
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// Location returns the zone as package time takes it.
func (z Zone) Location() *time.Location {
	if z == "" {
		return time.UTC
	}
	return time.FixedZone(string(z), int(z.Offset().Seconds()))
}

// Times is [Time] of each, in the zone.
func (z Zone) Times(d []float64) []time.Time {
	location := z.Location()
	times := make([]time.Time, len(d))
	for i := range d {
		times[i] = Time(d[i]).In(location)
	}
	return times
}

// Text is [Text] in the zone. A time in one is never a date alone, and ends with its offset.
func (z Zone) Text(d float64, unit time.Duration) string {
	if z == "" {
		return Text(d, unit)
	}
	t := rounded(d, min(unit, time.Millisecond)).Truncate(unit)
	return t.In(z.Location()).Format(time.DateTime + ".999999" + zoneLayout)
}

// Label marks the name of an axis, whose ticks are in UTC whatever the zone.
func (z Zone) Label(name string) string {
	if z == "" {
		return name
	}
	return name + " (UTC)"
}
