package read

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/days"
)

// pandasMetadata is what pandas notes in a Parquet file, under the key "pandas".
type pandasMetadata struct {
	Index   []json.RawMessage `json:"index_columns"` // each a column's name, or a rangeIndex
	Columns []struct {
		Field    string `json:"field_name"`
		Type     string `json:"numpy_type"`
		Metadata struct{ Timezone string }
	}
}

// A rangeIndex is stored as its description alone.
type rangeIndex struct {
	Name              string
	Start, Stop, Step float64
}

// restorePandas gives periods and durations their meaning, and puts the index
// first, where the same frame's CSV has it.
func (r *reader) restorePandas(metadata string, header []string, cols []cells) ([]string, []cells) {
	var meta pandasMetadata
	if json.Unmarshal([]byte(metadata), &meta) != nil {
		return header, cols // the columns are sound without it
	}
	types := map[string]string{}
	for _, c := range meta.Columns {
		types[c.Field] = c.Type
		if j := slices.Index(header, c.Field); j >= 0 && !slices.Contains([]string{"", "UTC"}, c.Metadata.Timezone) {
			// A zone's name means what each machine's database says, so its times are shown in UTC, and marked.
			cols[j].zone = days.ZoneAt(days.Zone(c.Metadata.Timezone).Offset())
		}
	}
	for j, name := range header {
		if kind, unit, ok := strings.Cut(strings.TrimSuffix(types[name], "]"), "["); ok && cols[j].numbers != nil {
			r.restoreType(name, &cols[j], kind, unit)
		}
	}
	for _, level := range slices.Backward(meta.Index) {
		var name string
		var steps rangeIndex
		switch {
		case json.Unmarshal(level, &name) == nil:
			if j := slices.Index(header, name); j >= 0 {
				index := cols[j]
				header = slices.Insert(slices.Delete(header, j, j+1), 0, name)
				cols = slices.Insert(slices.Delete(cols, j, j+1), 0, index)
			}
		case len(meta.Index) == 1 && json.Unmarshal(level, &steps) == nil:
			if values := steps.values(cols[0].len()); values != nil {
				header = slices.Insert(header, 0, steps.Name)
				cols = slices.Insert(cols, 0, cells{numbers: values})
			}
		}
	}
	return header, cols
}

// values returns nil for the default index, and for one that is not of n rows,
// as when another program has filtered the file.
func (x rangeIndex) values(n int) []float64 {
	if x.Name == "" && x.Start == 0 || math.Ceil((x.Stop-x.Start)/x.Step) != float64(n) {
		return nil
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = x.Start + float64(i)*x.Step
	}
	return values
}

var pandasUnits = map[string]time.Duration{
	"D": 24 * time.Hour, "h": time.Hour, "H": time.Hour, "min": time.Minute, "T": time.Minute,
	"s": time.Second, "S": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
}

// restoreType converts the counts that stand for a type such as period[M] or timedelta64[ns].
func (r *reader) restoreType(name string, c *cells, kind, unit string) {
	switch {
	case kind == "timedelta64" && pandasUnits[unit] != 0:
		c.roundLong()
		for i := range c.numbers {
			c.numbers[i] /= float64(24 * time.Hour / pandasUnits[unit])
		}
	case kind == "period":
		start := periodStart(unit)
		if start == nil {
			r.notef("column %s holds pandas' periods of %s, which were read as counts; convert them with to_timestamp",
				phrase.Quote(name), phrase.Quote(unit))
			return
		}
		c.roundLong()
		periods := Column{Numbers: c.numbers}
		periods.convertToDates(func(v float64) (time.Time, bool) { return start(int(v)), true })
		*c = cells{micros: periods.Micros}
	}
}

// periodStart returns the function from a period's ordinal to its first instant, or nil.
// Ordinal 0 is the period that holds 1 January 1970; a frequency such as Q-NOV or W-SAT
// names the month or day in which the year or week ends.
func periodStart(frequency string) func(ordinal int) time.Time {
	unit, end, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	after1970 := func(months, days int) time.Time { return time.Unix(0, 0).UTC().AddDate(0, months, days) }
	lastMonth := slices.Index(strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"), end)
	lastDay := slices.Index(strings.Fields("SUN MON TUE WED THU FRI SAT"), end)
	switch step := pandasUnits[unit]; {
	case (unit == "Y" || unit == "A") && lastMonth >= 0:
		return func(n int) time.Time { return after1970(12*n+lastMonth-11, 0) }
	case unit == "Q" && lastMonth >= 0:
		return func(n int) time.Time { return after1970(3*n+lastMonth-11, 0) }
	case unit == "M":
		return func(n int) time.Time { return after1970(n, 0) }
	case unit == "W" && lastDay >= 0: // weeks count from the one that ends on or after 28 December 1969
		return func(n int) time.Time { return after1970(0, 7*n+lastDay-10) }
	case step >= time.Microsecond:
		return func(n int) time.Time { return time.UnixMicro(int64(n) * step.Microseconds()) }
	}
	return nil
}
