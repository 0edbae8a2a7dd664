package read

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A dateTally gathers the evidence for the order of a column's dates.
type dateTally struct {
	valid      [len(spelling.Orders)]int // open dates that exist under each order
	differ     bool                      // some date's meaning depends on the order
	undotted   bool                      // some open date is not like 31.01.2024
	shortYears bool
}

func (t *dateTally) addDate(d spelling.Date) {
	t.shortYears = t.shortYears || d.ShortYear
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

// convertDates fills c from its fields, and may return a note on it.
func (r *reader) convertDates(c *Column, fields []string, t tally) (note string) {
	orders, name := r.orders(t.dateTally), c.Name
	c.Micros = make([]int64, len(fields))
	for i, f := range fields {
		var fault string
		if c.Micros[i], fault = readDate(f, orders); fault != "" && !spelling.IsPlaceholder(f) {
			c.leaveUnread(i, len(fields), f)
		}
		if fault == "" && t.shortYears && note == "" {
			note = fmt.Sprintf("has years of two digits, taken as 1969 to 2068: %s was read as %s",
				phrase.Quote(f), time.UnixMicro(c.Micros[i]).UTC().Format(time.DateOnly))
		}
	}
	c.Fault = func(cell string) string {
		_, fault := readDate(cell, orders)
		if fault == notDate {
			fault += "; " + strayMend(name)
		}
		return fault
	}
	return note
}

// convertDateNumbers turns numbers into dates where the column's name and all
// its values agree that they are, and may return a note on it.
func convertDateNumbers(c *Column) (note string) {
	words := strings.FieldsFunc(strings.ToLower(c.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	named := func(names ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(names, w) }) && !c.isEmpty()
	}
	dated := named("date", "datetime", "datum", "fecha", "日期", "日付")
	if (dated || named("day", "time", "yyyymmdd")) && (c.convertToDates(compactDate) || dated && c.convertToDates(unixMillis)) {
		return ""
	}
	if dated && c.convertToDates(serialDate) {
		return "holds numbers that were read as a spreadsheet's dates (days since 1899-12-30); rename it to keep them as numbers"
	}
	return ""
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

// compactDate reads 20240131, which as a number would jump at each month.
func compactDate(v float64) (time.Time, bool) {
	t, err := time.Parse("20060102", strconv.FormatFloat(v, 'f', -1, 64))
	return t, err == nil && 1700 <= t.Year() && t.Year() < 2200
}

// unixMillis reads the dates, from 1973 to 2128, that pandas writes in JSON.
func unixMillis(v float64) (time.Time, bool) {
	return time.UnixMilli(int64(v)), 1e11 <= v && v < 5e12
}

// serialDate reads a spreadsheet's day numbers from 1982 to 2036. Below that
// range lie R's and SAS's day numbers, and above it Modified Julian Dates.
func serialDate(v float64) (time.Time, bool) {
	return afterDays(excelEpoch(), v), 30_000 <= v && v < 50_000
}

func excelEpoch() time.Time { return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC) }

// afterDays rounds to the millisecond, the finest that a spreadsheet keeps.
func afterDays(epoch time.Time, days float64) time.Time {
	const millisPerDay = 24 * 60 * 60 * 1000
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*millisPerDay))).UTC()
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
