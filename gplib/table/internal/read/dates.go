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

	"github.com/gpnb/gpnb/gplib/table/internal/phrase"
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

// convertCompactDates turns numbers such as 20240131 into dates, if all are
// dates and the column's name agrees. As numbers they would jump at each month.
func convertCompactDates(c *Column) {
	words := strings.FieldsFunc(strings.ToLower(c.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	if !slices.ContainsFunc(words, func(w string) bool {
		return strings.HasSuffix(w, "date") || slices.Contains([]string{"day", "time", "datum", "fecha", "yyyymmdd", "日期", "日付"}, w)
	}) || c.isEmpty() {
		return
	}
	var micros []int64
	for _, v := range c.Numbers {
		if math.IsNaN(v) {
			micros = append(micros, NoTime)
			continue
		}
		t, ok := compactDate(strconv.FormatFloat(v, 'f', -1, 64))
		if !ok {
			return
		}
		micros = append(micros, t.UnixMicro())
	}
	c.Numbers, c.Micros = nil, micros
}

func compactDate(s string) (time.Time, bool) {
	t, err := time.Parse("20060102", s)
	return t, err == nil && 1700 <= t.Year() && t.Year() < 2200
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
