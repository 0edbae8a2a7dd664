package read

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
	"github.com/gpnb/gpnb/internal/days"
)

// A dateTally gathers the evidence for the order of a column's dates.
type dateTally struct {
	valid      [len(spelling.Orders)]int // open dates that exist under each order
	differ     bool                      // some date's meaning depends on the order
	undotted   bool                      // some open date is not like 31.01.2024
	shortYears bool
	zoned      bool    // some date has an offset from UTC
	settled    []int64 // the dates that have one meaning, by row, which spares parsing them twice
}

func (t *dateTally) addDate(d spelling.Date) {
	t.shortYears = t.shortYears || d.ShortYear
	t.zoned = t.zoned || d.Offset != 0
	if !d.Open {
		return
	}
	t.undotted = t.undotted || d.Separator != '.'
	first, _ := d.In(spelling.DayFirst)
	for _, order := range plausibleOrders(d) {
		at, ok := d.In(order)
		if ok {
			t.valid[order]++
		}
		t.differ = t.differ || at != first
	}
}

// plausibleOrders leaves out a short year in first place unless dashes, as in
// ISO dates, suggest it.
func plausibleOrders(d spelling.Date) []spelling.Order {
	if d.ShortYear && d.Separator == '-' {
		return []spelling.Order{spelling.DayFirst, spelling.MonthFirst, spelling.YearFirst}
	}
	return []spelling.Order{spelling.DayFirst, spelling.MonthFirst}
}

// orders returns those under which most dates exist: one, unless the column is ambiguous.
func (t dateTally) orders() []spelling.Order {
	var best []spelling.Order
	for order, n := range t.valid {
		if n == slices.Max(t.valid[:]) {
			best = append(best, spelling.Order(order))
		}
	}
	// No country writes dots with the month first.
	if !t.differ || t.valid[best[0]] == 0 || !t.undotted && best[0] == spelling.DayFirst {
		return best[:1]
	}
	return best
}

// readDate returns a field's instant, or says why it has none.
func readDate(field string, orders []spelling.Order) (micros int64, fault string) {
	d, ok := spelling.ParseDate(field)
	if !ok {
		return NoTime, notDate
	}
	if d.Open && len(orders) > 1 {
		var choices []string
		for _, order := range orders {
			choices = append(choices, fmt.Sprintf("%s first (gp.Dates(%[2]q) or --dates %[2]s)",
				[...]string{"day", "month", "year"}[order], spelling.Orders[order]))
		}
		return NoTime, "could be " + strings.Join(choices, " or ") + "; say which"
	}
	micros, ok = d.In(orders[0])
	switch {
	case d.Open && (!ok || orders[0] == spelling.YearFirst && !d.ShortYear):
		return NoTime, "is no date in the order " + spelling.Orders[orders[0]] + "; correct it, or name another order with gp.Dates or --dates"
	case !ok:
		return NoTime, "is not in the calendar; correct it"
	}
	return micros, ""
}

const notDate = "is not a date"

func (o Options) orders(t dateTally) []spelling.Order {
	if o.Dates != nil {
		return []spelling.Order{*o.Dates}
	}
	return t.orders()
}

// convertDates fills c from its cells, and may return a note on it.
func (r *reader) convertDates(c *Column, from cells, t tally) (note string) {
	orders, name := r.orders(t.dateTally), c.Name
	if from.numbers != nil {
		from.spellNumbers()
	}
	c.Micros = from.micros
	if c.Micros == nil {
		c.Micros = t.settled
	}
	if c.Micros == nil {
		c.Micros = slices.Repeat([]int64{NoTime}, len(from.fields))
	}
	for i, f := range from.fields {
		if r.meter.stopsAt("dates", i, len(from.fields)) {
			break
		}
		if f == "" || c.Micros[i] != NoTime {
			continue
		}
		micros, fault := readDate(f, orders)
		c.Micros[i] = micros
		if fault != "" && !spelling.IsPlaceholder(f) {
			c.leaveUnread(i, len(from.fields), f)
		}
		if fault == "" && t.shortYears && note == "" {
			note = fmt.Sprintf("has years of two digits, taken as 1969 to 2068: %s was read as %s",
				phrase.Quote(f), time.UnixMicro(c.Micros[i]).UTC().Format(time.DateOnly))
		}
	}
	c.Zone = from.zone
	if t.zoned {
		latest, _ := spelling.ParseDate(from.fields[slices.Index(c.Micros, slices.Max(c.Micros))])
		c.Zone = days.ZoneAt(latest.Offset)
	}
	c.Fault = func(cell string) string {
		_, fault := readDate(cell, orders)
		if fault == notDate {
			fault += "; " + strayMend(name, cell)
		}
		return fault
	}
	return note
}

// convertDateNumbers turns numbers into dates where the column's name, or the user,
// and all its values agree that they are, and may return a note on it.
func (r *reader) convertDateNumbers(c *Column, told bool) (note string) {
	dated := told || hasWord(c.Name, "date", "datetime", "datum", "fecha", "日期", "日付")
	timed := hasWord(c.Name, "time", "timestamp", "day", "month", "modified") || strings.HasSuffix(c.Name, "_at")
	keep := fmt.Sprintf("gp.AsNumber(%[1]q) or --number %[1]q keeps them as numbers", phrase.Short(c.Name))
	switch {
	case c.isEmpty():
	case (dated || hasWord(c.Name, "day", "time", "yyyymmdd")) && c.convertToDates(compactDate):
	case dated && (areRecent(c.Numbers) || areMultiples(c.Numbers, millisPerHour)) && c.convertToDates(unixMillis):
	case timed && r.format == jsonFile && areRecent(c.Numbers) && c.convertToDates(unixMillis):
		return "holds numbers that were read as dates (milliseconds since 1970); " + keep
	case dated && c.convertToDates(serialDate):
		return "holds numbers that were read as a spreadsheet's dates (days since 1899-12-30); " + keep
	}
	return ""
}

const millisPerHour = 60 * 60 * 1000

// areRecent reports whether some number, as milliseconds, lies over three years
// from 1970. No date in seconds or in days is as large.
func areRecent(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) >= 1e11 })
}

// areMultiples reports whether all the numbers, of which one is not 0, are multiples of step.
func areMultiples(values []float64, step float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) > 0 }) &&
		!slices.ContainsFunc(values, func(v float64) bool { return math.Abs(math.Mod(v, step)) > 0 })
}

// convertToDates converts all of c's numbers, or none.
func (c *Column) convertToDates(convert func(float64) (time.Time, bool)) bool {
	var micros []int64
	for _, v := range c.Numbers {
		if math.IsNaN(v) {
			micros = append(micros, NoTime)
			continue
		}
		t, ok := convert(v)
		if !ok {
			return false
		}
		micros = append(micros, t.UnixMicro())
	}
	c.Numbers, c.Micros = nil, micros
	return true
}

// compactDate reads 20240131 and 202401311205, which as numbers would jump at each month.
func compactDate(v float64) (time.Time, bool) {
	digits := strconv.FormatFloat(v, 'f', -1, 64)
	layout := map[int]string{8: "20060102", 12: "200601021504", 14: "20060102150405"}[len(digits)]
	t, err := time.Parse(layout, digits)
	return t, err == nil && 1700 <= t.Year() && t.Year() < 2200
}

// unixMillis reads the dates, from 1677 to 2128, that pandas writes in JSON.
func unixMillis(v float64) (time.Time, bool) {
	return time.UnixMilli(int64(v)), -9.3e12 < v && v < 5e12
}

// serialDate reads a spreadsheet's day numbers from 1982 to 2036. Below that
// range lie R's and SAS's day numbers, and above it Modified Julian Dates.
func serialDate(v float64) (time.Time, bool) {
	return afterDays(excelEpoch(), v), 30_000 <= v && v < 50_000
}

func excelEpoch() time.Time { return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC) }

// afterDays rounds to the millisecond, the finest that a spreadsheet keeps.
func afterDays(epoch time.Time, days float64) time.Time {
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*millisPerHour))).UTC()
}

// Time reads one date or time, as a cell of a date column is read.
func Time(s string, opts Options) (time.Time, error) {
	s = spelling.Trim(s)
	var t dateTally
	if d, ok := spelling.ParseDate(s); ok {
		t.addDate(d)
	}
	micros, fault := readDate(s, opts.orders(t))
	if fault == notDate {
		fault += "; write it as 2030-01-31 or 2030-01-31 14:30"
	}
	if fault != "" {
		return time.Time{}, errors.New(phrase.Quote(s) + " " + fault)
	}
	return time.UnixMicro(micros).UTC(), nil
}
