package days

import (
	"testing"
	"time"
)

func TestATimeSurvivesTheRoundTrip(t *testing.T) {
	for _, want := range []time.Time{
		time.Date(2024, 2, 29, 23, 59, 59, 999e6, time.UTC),
		time.Date(1851, 3, 15, 6, 0, 0, 250e6, time.UTC),
	} {
		if got := Time(Of(want)); !got.Equal(want) {
			t.Errorf("%v became %v", want, got)
		}
	}
}

func TestText(t *testing.T) {
	noon := Of(time.Date(2024, 5, 1, 12, 0, 7, 250_100e3, time.UTC))
	for _, c := range []struct {
		days float64
		unit time.Duration
		want string
	}{
		{-1, time.Second, "1969-12-31"},
		{noon, time.Second, "2024-05-01 12:00:07"},
		{noon, time.Microsecond, "2024-05-01 12:00:07.2501"},
	} {
		if got := Text(c.days, c.unit); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
