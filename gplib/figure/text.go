package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
)

// Font sizes.
const (
	tickSize  = 12
	labelSize = 13
	titleSize = 14
)

// sans is Liberation Sans, which has the metrics of Arial and Helvetica.
var sans = sync.OnceValue(func() font.Face {
	return font.NewCache(liberation.Collection()).Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, 1)
})

func sansAt(size vg.Length) font.Face {
	face := sans()
	face.Font.Size = size
	return face
}

// The font lacks most of these, so they are set from its ordinary characters.
const (
	ordinary     = "0123456789+−"
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋"
	scriptScale  = 0.75
)

func superscript(n int) string {
	return strings.Map(func(r rune) rune { return translate(r, ordinary, superscripts) }, minus(strconv.Itoa(n)))
}

// translate returns the character of to that stands where r does in from.
func translate(r rune, from, to string) rune {
	return []rune(to)[slices.Index([]rune(from), r)]
}

// A run is a stretch of text on one baseline.
type run struct {
	text string
	rise float64 // above the baseline, in font sizes
}

func (r run) size(base float64) float64 {
	if r.rise != 0 {
		return base * scriptScale
	}
	return base
}

func (r run) width(base float64) float64 {
	face := sansAt(vg.Length(r.size(base)))
	return float64(face.Width(r.text))
}

func runs(s string) []run {
	var out []run
	for _, r := range oneLine(s) {
		rise := 0.0
		switch {
		case strings.ContainsRune(superscripts, r):
			r, rise = translate(r, superscripts, ordinary), 0.36
		case strings.ContainsRune(subscripts, r):
			r, rise = translate(r, subscripts, ordinary), -0.18
		}
		if len(out) == 0 || out[len(out)-1].rise != rise {
			out = append(out, run{rise: rise})
		}
		out[len(out)-1].text += string(r)
	}
	return out
}

// oneLine replaces line breaks, and the characters that XML forbids, with spaces.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, s)
}

// drawable replaces the characters that a font lacks with a box.
func drawable(face font.Face, s string) string {
	return strings.Map(func(r rune) rune {
		if glyph, err := face.Face.GlyphIndex(nil, r); err != nil || glyph == 0 {
			return '□'
		}
		return r
	}, s)
}

func textWidth(s string, size float64) (width float64) {
	for _, r := range runs(s) {
		width += r.width(size)
	}
	return width
}

// fitting returns how many leading characters fit in width when followed by suffix.
func fitting(chars []rune, suffix string, size, width float64) int {
	lo, hi := 0, min(len(chars), int(8*max(width, 0)/size)) // no letter is under an eighth of the size
	for lo < hi {
		if mid := (lo + hi + 1) / 2; textWidth(string(chars[:mid])+suffix, size) <= width {
			lo = mid
		} else {
			hi = mid - 1
		}
	}
	return lo
}

// fits reports whether chars fit in width, without measuring a text that is far too long.
func fits(chars []rune, size, width float64) bool {
	return float64(len(chars)) <= 8*width/size && textWidth(string(chars), size) <= width
}

// shorten cuts s to fit in width, marking the cut with an ellipsis.
func shorten(s string, size, width float64) string {
	chars := []rune(s)
	if s == "" || fits(chars, size, width) {
		return s
	}
	return strings.TrimRight(string(chars[:fitting(chars, "…", size, width)]), " ") + "…"
}

// fold sets s on at most two lines of the given width, breaking after a space or
// a plus sign if it can.
func fold(s string, size, width float64) []string {
	chars := []rune(s)
	switch {
	case s == "":
		return nil
	case fits(chars, size, width):
		return []string{s}
	}
	n := fitting(chars, "", size, width)
	for cut := n; cut > n/3; cut-- {
		if chars[cut-1] == ' ' || chars[cut-1] == '+' || cut < len(chars) && chars[cut] == ' ' {
			return []string{
				strings.TrimSpace(string(chars[:cut])),
				shorten(strings.TrimSpace(string(chars[cut:])), size, width),
			}
		}
	}
	return []string{shorten(s, size, width)}
}

// An anchor says which part of a text lies at the point given for it.
type anchor struct {
	along   float64 // 0 for the start, 1 for the end
	upwards bool
}

var (
	flushLeft  = anchor{along: 0}
	centred    = anchor{along: 0.5}
	flushRight = anchor{along: 1}
	upwards    = anchor{along: 0.5, upwards: true}
)

// text writes one line, with the middle of its capitals level with at.
func (p *pen) text(s string, size float64, c color.NRGBA, at point, a anchor) {
	const halfCapital = 0.35
	origin := p.place(at)
	p.canvas.SetColor(c)
	if a.upwards {
		p.canvas.Push()
		defer p.canvas.Pop()
		p.canvas.Translate(p.place(point{snap(at.x), snap(at.y)}))
		p.canvas.Rotate(math.Pi / 2)
		origin = vg.Point{}
	} else {
		origin.Y = p.place(point{y: snap(at.y)}).Y
	}
	x := -a.along * textWidth(s, size)
	for _, r := range runs(s) {
		shift := vg.Point{X: toLength(x), Y: toLength(math.Round(density*size*(r.rise-halfCapital)) / density)}
		p.canvas.FillString(sansAt(toLength(r.size(size))), origin.Add(shift), r.text)
		x += r.width(size)
	}
}

// minus replaces a leading hyphen with a minus sign, or drops it from a zero.
func minus(number string) string {
	rest, negative := strings.CutPrefix(number, "-")
	if negative && strings.Trim(rest, "0.") != "" {
		return "−" + rest
	}
	return rest
}
