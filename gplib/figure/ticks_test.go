package figure

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func labels(r ruling) string {
	var out []string
	for _, t := range r.ticks {
		if t.label != "" {
			out = append(out, t.upright())
		}
	}
	if r.offset != 0 {
		out = append(out, r.caption("x", 500)...)
	}
	return strings.Join(out, " | ")
}

func day(t *testing.T, s string) float64 {
	at, err := time.Parse(time.DateTime, s)
	if err != nil {
		t.Fatal(err)
	}
	return float64(at.Unix()) / secondsPerDay
}

func TestTickLabels(t *testing.T) {
	dates := func(from, to string) scale { return scale{kind: dateAxis, lo: day(t, from), hi: day(t, to)} }
	for _, c := range []struct {
		scale scale
		want  string
	}{
		{scale{lo: -0.3, hi: 0.3}, "−0.3 | −0.2 | −0.1 | 0.0 | 0.1 | 0.2 | 0.3"},
		{scale{lo: 1958, hi: 2020}, "1960 | 1970 | 1980 | 1990 | 2000 | 2010 | 2020"},
		{scale{lo: 0, hi: 3e-9}, "0 | 1×10⁻⁹ | 2×10⁻⁹ | 3×10⁻⁹"},
		{scale{lo: 0, hi: 1.6e7}, "0 | 0.5×10⁷ | 1.0×10⁷ | 1.5×10⁷"},
		{scale{lo: 1.7e9 - 1, hi: 1.7e9 + 30}, "0 | 5 | 10 | 15 | 20 | 25 | 30 | x − 1700000000"},
		{scale{lo: -5e8 - 2.9, hi: -5e8 + 0.9}, "−2.5 | −2.0 | −1.5 | −1.0 | −0.5 | 0.0 | 0.5 | x + 500000000"},
		{scale{kind: logAxis, lo: -2, hi: 1}, "0.01 | 0.1 | 1 | 10"},
		{scale{kind: logAxis, lo: -12, hi: 0}, "10⁻¹² | 10⁻¹⁰ | 10⁻⁸ | 10⁻⁶ | 10⁻⁴ | 10⁻² | 10⁰"},
		{scale{kind: logAxis, lo: 0, hi: 1}, "1 | 2 | 5 | 10"},
		{dates("2019-12-31 23:59:45", "2020-01-01 00:00:15"), "23:59:50 31 Dec 2019 | 00:00:00 1 Jan 2020 | 00:00:10"},
		{dates("1969-12-30 20:00:00", "1970-01-03 01:00:00"), "31 Dec 1969 | 1 Jan 1970 | 2 Jan | 3 Jan"},
		{dates("2020-06-10 00:00:00", "2021-05-01 00:00:00"), "Jul 2020 | Sep | Nov | Jan 2021 | Mar | May"},
		{dates("1580-01-01 00:00:00", "1950-01-01 00:00:00"), "1600 | 1700 | 1800 | 1900"},
	} {
		if got := labels(ruler{c.scale, 300, true}.rule()); got != c.want {
			t.Errorf("%g to %g:\n got %s\nwant %s", c.scale.lo, c.scale.hi, got, c.want)
		}
	}
}

func TestTicksSuitAnyRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := scale{kind: axisKind(rapid.IntRange(0, 2).Draw(t, "kind"))}
		uniform := func(name string, lo, hi float64) float64 {
			return lo + (hi-lo)*float64(rapid.IntRange(0, 9973).Draw(t, name))/9973
		}
		switch s.kind {
		case linearAxis:
			size := math.Pow(10, uniform("size", -200, 200))
			s.lo = size * uniform("lo", -1, 1)
			s.hi = s.lo + size*math.Pow(10, uniform("width", -12, 1))
		case logAxis:
			s.lo = uniform("lo", -100, 100)
			s.hi = s.lo + math.Pow(10, uniform("width", -6, 2))
		case dateAxis:
			s.lo = uniform("lo", -1e5, 1e5)
			s.hi = s.lo + math.Pow(10, uniform("width", -7, 7))
		}
		r := ruler{s.span(0, 400), 400, rapid.Bool().Draw(t, "horizontal")}
		ruling := r.rule()
		if n, _, clearance := r.crowding(ruling); n < 2 || n > 12 || clearance < 4 {
			t.Fatalf("%d labels, %g apart: %s", n, clearance, labels(ruling))
		}
		previous := ""
		for _, tick := range ruling.ticks {
			if at := r.locate(tick.at); at < -0.5 || at > 400.5 || tick.label != "" && tick.upright() == previous {
				t.Fatalf("tick %+v at %g of %s", tick, at, labels(ruling))
			}
			previous = tick.upright()
		}
	})
}

func TestLongLabelKeepsItsOffset(t *testing.T) {
	lines := ruling{offset: 1.7e9}.caption(strings.Repeat("time ", 50), 200)
	if len(lines) != 2 || lines[1] != "− 1700000000" || textWidth(lines[0], labelSize) > 200 {
		t.Errorf("caption = %q", lines)
	}
}
