// Package widget shows a picture with sliders through the standard Jupyter
// widgets: version 2 of their protocol, and the models of ipywidgets 8.
//
// Both are specified under packages/schema in
// https://github.com/jupyter-widgets/ipywidgets.
package widget

import (
	"context"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/gpnb/gpnb/kernel"
)

const (
	viewType = "application/vnd.jupyter.widget-view+json"
	// maxPanels bounds what a loop can leave behind, as each holds on to its data.
	maxPanels = 20
)

// A Panel is a picture that follows some sliders.
type Panel struct {
	Sliders []Slider
	First   Frame // at the sliders' starts

	// Move gives the picture a value of each slider.
	Move func(ctx context.Context, values []float64) error
	// Read returns the sliders as the picture has them. Code, or another panel, may have moved it.
	Read func() []Slider
	// Draw returns the picture as it now is.
	Draw func(ctx context.Context) (Frame, error)
}

// A Frame is what a panel shows at one time.
type Frame struct {
	PNG     []byte
	Width   int    // in CSS pixels
	Caption string // HTML. A button copies its first code element
}

// A Board holds the panels that are open. Its zero value is ready for use.
type Board struct {
	mu     sync.Mutex
	panels []*livePanel // oldest first
}

// Open makes the panel's widgets in out's front end. It returns still with the
// view of them added, which must be the next thing that out displays.
func (b *Board) Open(out kernel.CommOutput, p Panel, still kernel.Display) kernel.Display {
	l := &livePanel{Panel: p, board: b, out: out, seen: valuesOf(p.Sliders)}
	root := l.build()
	b.add(l)
	out.Display(standIn(root.comm.ID(), p.First))
	still.Data = maps.Clone(still.Data)
	still.Data[viewType] = fmt.Appendf(nil, `{"model_id":%q,"version_major":2,"version_minor":0}`, root.comm.ID())
	return still
}

func (b *Board) add(l *livePanel) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.panels = append(slices.DeleteFunc(b.panels, (*livePanel).closed), l)
	b.closeAllBut(maxPanels)
}

// Follow moves the sliders of each panel whose picture has been moved by something else.
// Like a comm's handler, it must not be called while a cell runs.
func (b *Board) Follow(ctx context.Context) {
	b.mu.Lock()
	b.panels = slices.DeleteFunc(b.panels, (*livePanel).closed)
	panels := slices.Clone(b.panels)
	b.mu.Unlock()
	for _, l := range panels {
		l.follow(ctx)
	}
}

// Close closes every panel, which leaves its still picture.
func (b *Board) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closeAllBut(0)
}

func (b *Board) closeAllBut(latest int) {
	for len(b.panels) > latest {
		for _, c := range slices.Backward(b.panels[0].comms) {
			c.Close()
		}
		b.panels = slices.Delete(b.panels, 0, 1)
	}
}

type livePanel struct {
	Panel
	board *Board
	out   kernel.CommOutput
	comms []kernel.Comm // the outermost box is last

	sliders          []*model
	picture, caption *model
	shown            []Slider  // as the front end has them
	seen             []float64 // the picture's values, when it was last read
	moved            bool      // since the last frame
}

func (l *livePanel) closed() bool {
	return !slices.ContainsFunc(l.comms, func(c kernel.Comm) bool { return !c.Closed() })
}

func valuesOf(sliders []Slider) []float64 {
	values := make([]float64, len(sliders))
	for i, s := range sliders {
		values[i] = s.Value
	}
	return values
}

func (l *livePanel) open(name string, attributes state) *model {
	m := openModel(l.out, name, attributes, l.redraw)
	l.comms = append(l.comms, m.comm)
	return m
}

func (l *livePanel) layout(attributes state) string { return l.open("Layout", attributes).reference() }

// build puts the sliders beside the picture or, in a narrow window, under it.
// The caption is last, so that nothing moves when its length changes.
func (l *livePanel) build() (root *model) {
	controls := l.buildSliders()
	reset := l.open("Button", state{
		"description": "Reset", "tooltip": "Put the sliders back where they began",
		"layout": l.layout(state{"width": "auto", "align_self": "flex-end", "margin": "6px 2px"}),
	})
	reset.clicked = l.reset
	l.caption = l.open("HTML", state{"value": captionHTML(copyButton + l.First.Caption)})
	column := l.open("VBox", state{
		"children": append(controls, reset.reference(), l.caption.reference()),
		"layout":   l.layout(state{"flex": "1 1 320px", "max_width": pixels(l.First.Width)}),
	})
	l.picture = l.open("Image", state{
		"value": l.First.PNG, "format": "png", "width": strconv.Itoa(l.First.Width),
		"layout": l.layout(state{"max_width": "100%", "margin": "0 16px 8px 0"}),
	})
	return l.open("HBox", state{
		"children": []string{l.picture.reference(), column.reference()}, "_dom_classes": []string{panelClass},
		"layout": l.layout(state{"flex_flow": "row wrap", "align_items": "flex-start"}),
	})
}

func (l *livePanel) buildSliders() (references []string) {
	longest := 0
	for _, s := range l.Sliders {
		longest = max(longest, utf8.RuneCountInString(s.Label))
	}
	layout := l.layout(state{"width": "auto"})
	style := l.open("SliderStyle", state{
		"description_width": fmt.Sprintf("min(%.1fch, 45%%)", 0.85*float64(longest)+1), // letters are narrower than a 0
		"handle_color":      "#0072b2",
	}).reference()
	l.shown = slices.Clone(l.Sliders)
	for i, s := range l.Sliders {
		name, attributes := s.model()
		attributes["layout"], attributes["style"] = layout, style
		m := l.open(name, attributes)
		m.changed = func(name string, number float64) bool {
			now := &l.shown[i]
			value, ok := now.read(name, number)
			if ok && !now.same(now.Value, value) {
				now.Value, l.moved = value, true
			}
			return ok
		}
		l.sliders = append(l.sliders, m)
		references = append(references, m.reference())
	}
	return references
}

func (l *livePanel) reset() {
	l.place(l.Sliders)
	l.moved = true
}

// place moves the handles, and any ends that are too near for them.
func (l *livePanel) place(sliders []Slider) {
	copy(l.shown, sliders)
	for i, s := range sliders {
		_, attributes := s.model()
		l.sliders[i].change(attributes)
	}
}

func (l *livePanel) follow(ctx context.Context) {
	sliders := l.Read()
	if slices.Equal(valuesOf(sliders), l.seen) {
		return
	}
	l.seen = valuesOf(sliders)
	l.place(sliders)
	l.show(l.Draw(ctx))
}

func (l *livePanel) redraw(ctx context.Context) {
	if !l.moved {
		return
	}
	l.moved = false
	if err := l.Move(ctx, valuesOf(l.shown)); err != nil {
		l.show(Frame{}, err)
		return
	}
	l.seen = valuesOf(l.Read())
	l.show(l.Draw(ctx))
	l.board.Follow(ctx)
}

func (l *livePanel) show(frame Frame, err error) {
	if err != nil {
		l.picture.update(state{"_dom_classes": []string{staleClass}})
		l.caption.update(state{"value": captionHTML(`<div role="alert"><b>No picture at these values:</b> ` + html.EscapeString(err.Error()) + "</div>")})
		return
	}
	l.picture.update(state{"value": frame.PNG, "_dom_classes": []string{}})
	l.caption.update(state{"value": captionHTML(copyButton + frame.Caption)})
}

func pixels(n int) string { return strconv.Itoa(n) + "px" }
