package spelling

import (
	"strings"
	"time"
)

// cutClock takes the time of day and zone out of s. It returns what is left,
// the time of day, and the zone's offset from UTC.
func cutClock(s string) (date string, clock, offset time.Duration, ok bool) {
	colon := strings.IndexByte(s, ':')
	if colon < 0 {
		return s, 0, 0, true
	}
	start := colon
	for start > 0 && isDigit(s[start-1]) {
		start--
	}
	if start == 0 || start == colon || colon-start > 2 || !strings.Contains("T _", s[start-1:start]) {
		return "", 0, 0, false
	}
	hour, _ := leadingInt(s[start:])
	clock, rest, ok := cutMinutes(s[colon:])
	if !ok {
		return "", 0, 0, false
	}
	hour, rest, ok = cutHalfDay(hour, rest)
	clock += time.Duration(hour) * time.Hour
	offset, rest = cutZone(rest)
	date = strings.TrimRight(s[:start-1], ", ")
	if year := strings.TrimSpace(rest); year != "" { // C's ctime puts it last
		ok = ok && len(year) == 4
		date += " " + year
	}
	return date, clock, offset, ok && clock <= 24*time.Hour
}

// cutHalfDay reads any "am" or "pm", and returns the hour out of 24.
func cutHalfDay(hour int, s string) (of24 int, rest string, ok bool) {
	for half, spellings := range [2][2]string{{"am", "a.m."}, {"pm", "p.m."}} {
		for _, word := range spellings {
			if after, found := cutWord(s, word); found {
				return hour%12 + 12*half, after, hour <= 12
			}
		}
	}
	return hour, s, true
}

// Clock is the unit of a number that was written as a time of day or a duration.
const Clock = ':'

// ParseDuration reads a time of day or a duration, in days: 08:30, 8:30:15 PM,
// 36:00:00, or as pandas and Python write them, "2 days 08:30:00" and "2 days".
func ParseDuration(s string) (days float64, ok bool) {
	const day, mostHourDigits = 24 * time.Hour, 5
	sign := 1.0
	if rest, negative := strings.CutPrefix(s, "-"); negative {
		s, sign = rest, -1
	}
	count, digits := leadingInt(s)
	if rest, found := strings.CutPrefix(s[digits:], " day"); found && digits > 0 {
		days = sign * float64(count)
		s = strings.TrimLeft(strings.TrimPrefix(rest, "s"), ", +")
		if s == "" {
			return days, true
		}
		sign = 1 // "-1 days +23:00:00" is an hour before 0
		count, digits = leadingInt(s)
	}
	if digits == 0 || digits > mostHourDigits || !strings.HasPrefix(s[digits:], ":") {
		return 0, false
	}
	clock, rest, ok := cutMinutes(s[digits:])
	if !ok {
		return 0, false
	}
	hour, rest, ok := cutHalfDay(count, rest)
	clock += time.Duration(hour) * time.Hour
	return days + sign*float64(clock)/float64(day), ok && rest == ""
}

// cutMinutes reads ":mm", ":mm:ss" or ":mm:ss.fff".
func cutMinutes(s string) (d time.Duration, rest string, ok bool) {
	minutes, digits := leadingInt(s[1:])
	if digits != 2 || minutes > 59 {
		return 0, "", false
	}
	d, s = time.Duration(minutes)*time.Minute, s[3:]
	if !strings.HasPrefix(s, ":") {
		return d, s, true
	}
	seconds, digits := leadingInt(s[1:])
	if digits != 2 || seconds > 60 {
		return 0, "", false
	}
	d, s = d+time.Duration(seconds)*time.Second, s[3:]
	if s != "" && (s[0] == '.' || s[0] == ',') {
		fraction, digits := leadingInt(s[1:])
		d += time.Duration(fraction * int(powersOfTen[9-digits])).Round(time.Microsecond)
		s = strings.TrimLeft(s[1:], "0123456789")
	}
	return d, s, true
}

// zones lists the abbreviations that have one meaning. CST and IST have several.
var zones = [...]struct {
	name  string
	hours time.Duration
}{
	{"z", 0}, {"utc", 0}, {"gmt", 0}, {"cet", 1}, {"cest", 2}, {"eet", 2}, {"eest", 3}, {"jst", 9},
	{"est", -5}, {"edt", -4}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7},
}

// cutZone reads a zone's name, an offset such as +01:00, or both.
func cutZone(s string) (offset time.Duration, rest string) {
	offset, s = cutZoneName(s)
	rest = strings.TrimLeft(s, " ")
	if rest == "" || rest[0] != '+' && rest[0] != '-' {
		return offset, s
	}
	hours, digits := leadingInt(rest[1:])
	minutes, after := 0, rest[1+digits:]
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if len(after) >= 3 && after[0] == ':' && allDigits(after[1:3]) {
		minutes, _ = leadingInt(after[1:3])
		after = after[3:]
	}
	if digits == 0 || hours > 14 || minutes > 59 {
		return offset, s
	}
	offset = time.Duration(hours)*time.Hour + time.Duration(minutes)*time.Minute
	if rest[0] == '-' {
		offset = -offset
	}
	_, after = cutZoneName(after)
	return offset, after
}

func cutZoneName(s string) (offset time.Duration, rest string) {
	if s != "" {
		for _, zone := range zones {
			if after, ok := cutWord(s, zone.name); ok {
				return zone.hours * time.Hour, after
			}
		}
	}
	return 0, s
}

// cutWord removes leading spaces and a word in any letter case.
func cutWord(s, word string) (rest string, found bool) {
	s = strings.TrimLeft(s, " ")
	if len(s) < len(word) || !strings.EqualFold(s[:len(word)], word) {
		return "", false
	}
	return s[len(word):], true
}
