package session

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/widget"
)

func TestAnExplorerIsAStillPictureWithoutComms(t *testing.T) {
	o := mustRun(t, open(t), `gp.Explore("se(l=1,sf=2)+noise(sn=0.5)", []int{1, 2, 3}, []int{1, 4, 2})`)
	forms := slices.Sorted(maps.Keys(o.Result.Data))
	if len(o.Events) > 0 || !slices.Equal(forms, []string{"image/png", "text/plain"}) || !strings.Contains(o.Text(), "log evidence") {
		t.Errorf("got %q as %v, after %d other outputs", o.Text(), forms, len(o.Events))
	}
}

func TestDateStopsSuitTheirSpanAndKeepTheStart(t *testing.T) {
	const start = 18262.01 // 2020-01-01 00:14:24
	for span, want := range map[float64]string{3650: "2020-01-01", 2: "2020-01-01 00:14", 0.02: "2020-01-01 00:14:24"} {
		stops := dateStops(gplib.Slider{Value: start, Min: 18262, Max: 18262 + span})
		if !slices.Contains(stops, widget.Stop{Value: start, Label: want}) || len(stops) < 400 || stops[0].Value != 18262 {
			t.Errorf("over %g days there are %d stops, from %v; want one at %s", span, len(stops), stops[0], want)
		}
	}
}
