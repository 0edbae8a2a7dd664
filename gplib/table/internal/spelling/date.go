package spelling

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// An Order is the sequence of the numbers in a date such as 01/02/03.
type Order int

// The orders, which Orders names.
const (
	DayFirst Order = iota
	MonthFirst
	YearFirst
)

// Orders holds the names by which users choose an Order.
var Orders = [...]string{DayFirst: "dmy", MonthFirst: "mdy", YearFirst: "ymd"}

// A Date is a date and time as written, whose order may still be open.
type Date struct {
	parts [3]int // as written if Open; else year, month, day
	clock time.Duration

	Offset    time.Duration // of its zone, from UTC
	Open      bool          // the meaning depends on an Order
	ShortYear bool          // the year has two digits
	Separator rune          // between the numbers of an open date
}

// In returns the instant under an order, in microseconds since 1970 UTC, if
// the calendar has such a day. Two-digit years run from 1969 to 2068, as in POSIX.
func (d Date) In(order Order) (micros int64, ok bool) {
	year, month, day := d.parts[0], d.parts[1], d.parts[2]
	switch {
	case d.Open && order == DayFirst:
		day, year = year, day
	case d.Open && order == MonthFirst:
		month, day, year = year, month, day
	}
	if d.ShortYear {
		year = 1969 + (year+31)%100
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.UnixMicro() + (d.clock - d.Offset).Microseconds(), 1 <= month && month <= 12 && t.Day() == day
}

// ParseDate reads a date, with a time of day and zone if it has them. It
// checks the form only; In checks the calendar.
func ParseDate(s string) (Date, bool) {
	const shortest, longest = len("1/2/03"), 80
	if len(s) < shortest || len(s) > longest {
		return Date{}, false
	}
	if d, ok := parseISO(s); ok {
		return d, true
	}
	s, clock, offset, ok := cutClock(expandCompact(toASCII(s)))
	if !ok {
		return Date{}, false
	}
	w, ok := splitDate(s)
	if !ok {
		return Date{}, false
	}
	d, ok := w.date()
	d.clock = clock
	d.Offset = offset
	return d, ok
}

// parseISO is a short cut for 2024-01-31 and 2024-01-31 12:05:00, the forms of most large files.
func parseISO(s string) (Date, bool) {
	if len(s) != len(time.DateOnly) && len(s) != len(time.DateTime) {
		return Date{}, false
	}
	var n [6]int
	for i, k := 0, 0; i < len(s); i++ {
		switch want := time.DateTime[i]; {
		case isDigit(want) && isDigit(s[i]):
			n[k] = 10*n[k] + int(s[i]-'0')
		case s[i] == want, want == ' ' && s[i] == 'T':
			k++
		default:
			return Date{}, false
		}
	}
	clock := time.Duration(3600*n[3]+60*n[4]+n[5]) * time.Second
	return Date{parts: [3]int(n[:3]), clock: clock}, n[3] < 24 && n[4] < 60 && n[5] < 60
}

// expandCompact puts the separators into 20240131T1205 and 20240131T120500Z.
func expandCompact(s string) string {
	if len(s) < 13 || s[8] != 'T' || !allDigits(s[:8]) || !allDigits(s[9:13]) {
		return s
	}
	rest := s[13:]
	if len(rest) >= 2 && allDigits(rest[:2]) {
		rest = ":" + rest
	}
	return s[:4] + "-" + s[4:6] + "-" + s[6:11] + ":" + s[11:13] + rest
}

// dateWords are the pieces of a date without its time of day.
type dateWords struct {
	numbers, digits [3]int
	n               int
	month           int  // from a name or a quarter
	separator       rune // the first
	mixed           bool // there are other separators too
}

func splitDate(s string) (w dateWords, ok bool) {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case isDigit(s[0]):
			if w.n == len(w.numbers) {
				return w, false
			}
			w.numbers[w.n], size = leadingInt(s)
			w.digits[w.n] = size
			w.n++
		case r == '年', r == '月', r == '日', r == '년', r == '월', r == '일':
			w.separator = '-'
		case r == '-', r == '/', r == '.', r == ',', r == ' ':
			if w.separator == 0 {
				w.separator = r
			}
			w.mixed = w.mixed || r != w.separator && r != ' '
		case r|0x20 == 'q' && len(s) > 1 && '1' <= s[1] && s[1] <= '4' && w.month == 0:
			w.month, size = 3*int(s[1]-'1')+1, 2
			if len(s) > 2 && isDigit(s[2]) {
				return w, false
			}
		default:
			size = len(s) - len(strings.TrimLeftFunc(s, unicode.IsLetter))
			if size == 0 || !w.addWord(strings.ToLower(s[:size])) {
				return w, false
			}
		}
		s = s[size:]
	}
	return w, true
}

// leadingInt reads up to nine digits.
func leadingInt(s string) (v, digits int) {
	for ; digits < min(len(s), 9) && isDigit(s[digits]); digits++ {
		v = 10*v + int(s[digits]-'0')
	}
	return v, digits
}

// monthNames are in English, German, French and Spanish.
var monthNames = [12][4]string{
	{"january", "januar", "janvier", "enero"},
	{"february", "februar", "février", "febrero"},
	{"march", "märz", "mars", "marzo"},
	{"april", "april", "avril", "abril"},
	{"may", "mai", "mai", "mayo"},
	{"june", "juni", "juin", "junio"},
	{"july", "juli", "juillet", "julio"},
	{"august", "august", "août", "agosto"},
	{"september", "september", "septembre", "septiembre"},
	{"october", "oktober", "octobre", "octubre"},
	{"november", "november", "novembre", "noviembre"},
	{"december", "dezember", "décembre", "diciembre"},
}

// addWord takes a month's name, or skips a word that adds nothing.
func (w *dateWords) addWord(word string) bool {
	switch word {
	case "st", "nd", "rd", "th", "of", "de", "at":
		return w.n > 0
	case "jui": // juin or juillet
		return false
	}
	if len(word) < 3 {
		return false
	}
	for m, names := range monthNames {
		for _, name := range names {
			if strings.HasPrefix(name, word) && w.month == 0 {
				w.month = m + 1
				return true
			}
		}
	}
	for day := range time.Weekday(7) {
		if strings.HasPrefix(strings.ToLower(day.String()), word) {
			return true
		}
	}
	return false
}

func (w dateWords) date() (Date, bool) {
	a, b, c := w.numbers[0], w.numbers[1], w.numbers[2]
	fixed := func(year, month, day int, short bool) (Date, bool) {
		return Date{parts: [3]int{year, month, day}, ShortYear: short}, true
	}
	// The shape has a digit for each number: 4 for a full year, 2 for one or two digits.
	shape := 0
	for _, digits := range w.digits[:w.n] {
		if digits == 3 || digits > 4 {
			return Date{}, false
		}
		shape = 10*shape + max(digits, 2)
	}
	if w.month != 0 {
		switch {
		case shape == 4:
			return fixed(a, w.month, 1, false)
		case shape == 2 && w.digits[0] == 2 && w.separator == '-': // a spreadsheet's Jan-24
			return fixed(a, w.month, 1, true)
		case shape == 42:
			return fixed(a, w.month, b, false)
		case shape == 24, shape == 22 && w.digits[1] == 2:
			return fixed(b, w.month, a, shape == 22)
		}
		return Date{}, false
	}
	dotted := w.separator == '.'
	switch {
	case w.mixed || w.separator == ' ' || w.separator == ',':
	case shape == 422:
		return fixed(a, b, c, false)
	case shape == 42 && !dotted:
		return fixed(a, b, 1, false)
	case shape == 24 && !dotted:
		return fixed(b, a, 1, false)
	case shape == 224, shape == 222 && w.digits[2] == 2 && (!dotted || w.digits[1] == 2): // 1.2.10 is a version
		return Date{parts: w.numbers, Open: true, ShortYear: shape == 222, Separator: w.separator}, true
	}
	return Date{}, false
}
