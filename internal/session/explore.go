package session

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/internal/session/machine"
	"github.com/gpnb/gpnb/internal/widget"
	"github.com/gpnb/gpnb/kernel"
)

// A still is an explorer's picture and text. It leaves out the HTML, which a front end would prefer.
type still struct {
	*figure.Figure
	text string
}

func (s still) String() string { return s.text }

func stillOf(e *gplib.Explorer) still {
	f, err := e.Plot(context.Background())
	if err != nil {
		machine.Fail(err)
	}
	return still{f, e.String()}
}

// explorerPanel connects widgets to an explorer, whose still has been rendered as d.
func explorerPanel(m *machine.Machine, e *gplib.Explorer, d kernel.Display) *widget.Panel {
	sliders := e.Sliders()
	if len(sliders) == 0 {
		return nil
	}
	width, _ := stillOf(e).Size()
	read := func() (now []widget.Slider) {
		for _, s := range e.Sliders() {
			now = append(now, widgetSlider(s))
		}
		return now
	}
	move := func(ctx context.Context, values []float64) error {
		byKey := map[string]float64{}
		for i, s := range sliders {
			byKey[s.Key] = values[i] * s.Unit
		}
		// The covariance may call a cell's function, which can fail or never return.
		return m.Do(ctx, func() {
			if err := e.Move(m.Context(), byKey); err != nil {
				machine.Fail(err)
			}
		})
	}
	draw := func(ctx context.Context) (widget.Frame, error) {
		f, err := e.Plot(ctx)
		if err != nil {
			return widget.Frame{}, err
		}
		png, err := f.PNG()
		return widget.Frame{PNG: png, Width: width, Caption: e.HTML()}, err
	}
	first := widget.Frame{PNG: d.Data["image/png"], Width: width, Caption: e.HTML()}
	return &widget.Panel{Sliders: read(), First: first, Move: move, Read: read, Draw: draw}
}

func widgetSlider(s gplib.Slider) widget.Slider {
	w := widget.Slider{Label: s.Label, Value: s.Value / s.Unit, Min: s.Min / s.Unit, Max: s.Max / s.Unit, Log: s.Log}
	if s.Date {
		w.Stops = dateStops(s)
	}
	return w
}

// dateStops returns the slider's value among about one round date for each pixel.
func dateStops(s gplib.Slider) []widget.Stop {
	const most, secondsPerDay = 400, 86400
	perDay, layout := 1.0, time.DateOnly
	switch span := s.Max - s.Min; {
	case span < 0.1:
		perDay, layout = secondsPerDay, time.DateTime
	case span < 100:
		perDay, layout = secondsPerDay/60, "2006-01-02 15:04"
	}
	values := []float64{s.Value}
	for i := range most + 1 {
		if v := math.Round((s.Min+(s.Max-s.Min)*float64(i)/most)*perDay) / perDay; v >= s.Min && v <= s.Max {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	var stops []widget.Stop
	for _, v := range slices.Compact(values) {
		stops = append(stops, widget.Stop{Value: v, Label: time.Unix(int64(math.Round(v*secondsPerDay)), 0).UTC().Format(layout)})
	}
	return stops
}
