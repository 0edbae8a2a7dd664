package calendar

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A Length is a number of steps or, on dates, a span of time.
type Length struct {
	Steps float64 `json:"steps,omitempty"`
	Days  float64 `json:"days,omitempty"`
}

type unit struct {
	symbol, name string
	days         float64
}

var (
	units = []unit{
		{"y", "year", Year}, {"q", "quarter", 3 * Month}, {"mo", "month", Month}, {"w", "week", Week},
		{"d", "day", Day}, {"h", "hour", Day / 24}, {"min", "minute", Day / 1440}, {"s", "second", Day / 86400},
	}
	lengthText = regexp.MustCompile(`^(\d*\.?\d+(?:e[-+]?\d+)?)?\s*([a-z]*)$`)
)

// ParseLength reads a length above 0, such as "18", "6w" or "3 months".
func ParseLength(text string) (Length, error) {
	parts := lengthText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts != nil {
		count, err := strconv.ParseFloat(parts[1], 64)
		if parts[1] == "" && parts[2] != "" {
			count, err = 1, nil
		}
		if err == nil && count > 0 && parts[2] == "" {
			return Length{Steps: count}, nil
		}
		for _, u := range units {
			if err == nil && count > 0 && (parts[2] == u.symbol || strings.TrimSuffix(parts[2], "s") == u.name) {
				return Length{Days: count * u.days}, nil
			}
		}
	}
	return Length{}, fmt.Errorf("%s is no length; give a number of steps above 0, or a span in s, min, h, d, w, mo, q or y, such as 6w",
		phrase.Quote(text))
}

// Time returns a length in the units of the times.
func (c Calendar) Time(l Length) (float64, error) {
	switch {
	case l.Days == 0:
		return c.Span(l.Steps), nil
	case !c.Dated:
		return 0, fmt.Errorf("%s needs dates, and the times are plain numbers; give a number of steps", Calendar{Dated: true}.Text(l.Days))
	}
	return l.Days, nil
}

// Text writes a span of time, as in "3 months".
func (c Calendar) Text(span float64) string {
	if !c.Dated {
		return fmt.Sprintf("%.6g", span)
	}
	for _, u := range units {
		if count := span / u.days; count > 0.5 && count < 1e6 && math.Abs(count-math.Round(count)) < 1e-6 {
			return phrase.Count(int(math.Round(count)), u.name)
		}
	}
	return fmt.Sprintf("%.6g days", span)
}

// PeriodText writes the period of a season.
func (c Calendar) PeriodText(period float64) string {
	if c.Dated {
		return c.Text(period)
	}
	return fmt.Sprintf("%.6g steps", period/c.Step)
}

// String describes the step.
func (c Calendar) String() string {
	switch {
	case c.Uneven:
		return "uneven times, about " + c.Text(c.Step) + " apart"
	case c.open != nil:
		return fmt.Sprintf("steps of %s, %d to a week", c.Text(c.Step), countTrue(c.open))
	}
	return "steps of " + c.Text(c.Step)
}
