package spelling

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestPlainAgreesWithStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// At, and just either side of, the midpoint of two neighbouring floats.
	cases := []string{"9007199254740993", "9007199254740993.001", "9007199254740992.999", "9007199254740995", "9999999999999999999"}
	for range 25_000 {
		digits := strconv.FormatUint(rng.Uint64N(1e19), 10)
		point := rng.IntN(len(digits))
		cases = append(cases, digits[:point]+"."+digits[point:],
			strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(24)-8), "fe"[rng.IntN(2)], rng.IntN(20)-1, 64))
	}
	for _, s := range cases {
		want, _ := strconv.ParseFloat(s, 64)
		if got, _, ok := Plain(s); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("Plain(%q) = %v, %v", s, got, ok)
		}
	}
}

func TestParseNumber(t *testing.T) {
	// The values under a decimal point and under a decimal comma.
	for s, want := range map[string]string{
		"12": "12 12", "+.5": "0.5 NaN", "5.": "5 NaN", "1,5": "NaN 1.5", "0,125": "NaN 0.125",
		"1,234": "1234 1.234", "-1.234": "-1.234 -1234", "1234,567": "NaN 1234.567",
		"1,234,567": "1.234567e+06 NaN", "12,34,567.5": "1.2345675e+06 NaN", "1.234,5": "NaN 1234.5",
		"1 234": "1234 1234", "1,5E-3": "NaN 0.0015", "1.1%": "0.011 NaN", "%5": "0.05 0.05",
		"($1,200.50)": "-1200.5 NaN", "$ (5)": "-5 -5", "3,5 €": "NaN 3.5", "−2e−1": "-0.2 -0.2",
		`="007"`: "7 7", "-Inf": "-Inf -Inf", "1e999": "+Inf +Inf", "٤٢": "42 42",
	} {
		if n, ok := ParseNumber(s); !ok || fmt.Sprint(n.Point, n.Comma) != want {
			t.Errorf("ParseNumber(%q) = %v, %v, want %s", s, n, ok, want)
		}
	}
	for _, s := range []string{
		"", "-", ".", "%", "1,", "e5", "1e", "0x10", "1_000", "1e1_0", "1.2.3", "1,23,4", "1 2", "12 3456",
		"--1", "-1-", "(-1)", "3D2", "1-2", "$5%", "2024-01", "1,234 567", "NaN",
	} {
		if n, ok := ParseNumber(s); ok {
			t.Errorf("ParseNumber(%q) = %v", s, n)
		}
	}
}

func TestParseDate(t *testing.T) {
	const day = "2024-03-05T00:00:00Z"
	for s, want := range map[string]string{
		"2024-03-05": day, "2024/3/5": day, "2024.03.05": day, "5/3/2024": day, "05.03.24": day, "5. 3. 2024": day,
		"5-Mar-24": day, "05MAR2024": day, "Tuesday, March 5th, 2024": day, "5. März 2024": day,
		"5 de marzo de 2024": day, "2024年3月5日": day, "2024-03-04 24:00": day, "5/3/2024 12:00 AM": day,
		"2024-03": "2024-03-01T00:00:00Z", "03/2024": "2024-03-01T00:00:00Z", "Mar-24": "2024-03-01T00:00:00Z",
		"2024Q3": "2024-07-01T00:00:00Z", "5/3/69": "1969-03-05T00:00:00Z", "5/3/68": "2068-03-05T00:00:00Z",
		"1610-01-07":                      "1610-01-07T00:00:00Z",
		"2024-03-05T14:30:15.1234567Z":    "2024-03-05T14:30:15.123457Z",
		"2024-03-05 14:30:15,5":           "2024-03-05T14:30:15.5Z",
		"2024-03-05 14:30+05:30":          "2024-03-05T09:00:00Z",
		"2024-03-05 14:30:00 +0100 CET":   "2024-03-05T13:30:00Z",
		"20240305T143015Z":                "2024-03-05T14:30:15Z",
		"Tue, 05 Mar 2024 14:30:00 -0800": "2024-03-05T22:30:00Z",
		"Tue Mar  5 14:30:00 UTC 2024":    "2024-03-05T14:30:00Z",
		"5/3/2024, 12:30 p.m.":            "2024-03-05T12:30:00Z",
	} {
		d, ok := ParseDate(s)
		micros, exists := d.In(DayFirst)
		if got := time.UnixMicro(micros).UTC().Format(time.RFC3339Nano); !ok || !exists || got != want {
			t.Errorf("%q is %s (%v, %v), want %s", s, got, ok, exists, want)
		}
	}
	for _, s := range []string{
		"12:30:00", "1.2.10", "2024.03", "March 5", "10.0.0.1", "555-123-4567", "2024 03 05", "2024-03/05",
		"2024-03-05 25:00", "2024-03-05 13:00 PM", "2024-03-05 12:61", "2024-03-05 12:00 IST", "Room 5 2024",
	} {
		if d, ok := ParseDate(s); ok {
			t.Errorf("ParseDate(%q) = %+v", s, d)
		}
	}
}
