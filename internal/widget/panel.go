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
	// Draw returns the frame for a value of each slider.
	Draw func(ctx context.Context, values []float64) (Frame, error)
}

// A Frame is what a panel shows at one time.
type Frame struct {
	PNG     []byte
	Width   int    // in CSS pixels
	Caption string // HTML
}

// A Board holds the panels that are open. Its zero value is ready for use.
type Board struct {
	mu     sync.Mutex
	panels [][]kernel.Comm // oldest first, each with its outermost box last
}

// Open makes the panel's widgets in out's front end. It returns still with the
// view of them added, which must be the next thing that out displays.
func (b *Board) Open(out kernel.CommOutput, p Panel, still kernel.Display) kernel.Display {
	l := &livePanel{Panel: p, out: out}
	root := l.build()
	b.add(l.comms)
	out.Display(standIn(root.comm.ID(), p.First))
	still.Data = maps.Clone(still.Data)
	still.Data[viewType] = fmt.Appendf(nil, `{"model_id":%q,"version_major":2,"version_minor":0}`, root.comm.ID())
	return still
}

func (b *Board) add(comms []kernel.Comm) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.panels = slices.DeleteFunc(b.panels, func(comms []kernel.Comm) bool { return !slices.ContainsFunc(comms, isOpen) })
	b.panels = append(b.panels, comms)
	b.closeAllBut(maxPanels)
}

func isOpen(c kernel.Comm) bool { return !c.Closed() }

// Close closes every panel, which leaves its still picture.
func (b *Board) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closeAllBut(0)
}

func (b *Board) closeAllBut(latest int) {
	for ; len(b.panels) > latest; b.panels = b.panels[1:] {
		for _, c := range slices.Backward(b.panels[0]) {
			c.Close()
		}
	}
}

type livePanel struct {
	Panel
	out   kernel.CommOutput
	comms []kernel.Comm

	sliders          []*model
	picture, caption *model
	values           []float64
	moved            bool // since the last frame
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
	l.caption = l.open("HTML", state{"value": captionHTML(l.First.Caption)})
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
	for i, s := range l.Sliders {
		name, attributes := s.model()
		attributes["layout"], attributes["style"] = layout, style
		m := l.open(name, attributes)
		m.changed = func(name string, number float64) bool {
			value, ok := s.read(name, number)
			if ok && !s.same(l.values[i], value) {
				l.values[i], l.moved = value, true
			}
			return ok
		}
		l.sliders, l.values, references = append(l.sliders, m), append(l.values, s.Value), append(references, m.reference())
	}
	return references
}

func (l *livePanel) reset() {
	for i, s := range l.Sliders {
		l.values[i], l.moved = s.Value, true
		l.sliders[i].update(s.start())
	}
}

func (l *livePanel) redraw(ctx context.Context) {
	if !l.moved {
		return
	}
	l.moved = false
	frame, err := l.Draw(ctx, slices.Clone(l.values))
	if err != nil {
		l.picture.update(state{"_dom_classes": []string{staleClass}})
		l.caption.update(state{"value": captionHTML(`<div role="alert"><b>No picture at these values:</b> ` + html.EscapeString(err.Error()) + "</div>")})
		return
	}
	l.picture.update(state{"value": frame.PNG, "_dom_classes": []string{}})
	l.caption.update(state{"value": captionHTML(frame.Caption)})
}

func pixels(n int) string { return strconv.Itoa(n) + "px" }
