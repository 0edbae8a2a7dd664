package dsl

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// An Error is a mistake at a place in a covariance string or a formula.
type Error struct {
	Source  string
	Offset  int // in bytes
	Message string
}

// Error gives the message, then the text around the mistake with a caret under it.
func (e *Error) Error() string {
	// A line that a window wraps would part from its caret.
	const room, leastAfter = 64, 24
	if strings.TrimSpace(e.Source) == "" {
		return e.Message
	}
	at := min(max(e.Offset, 0), len(e.Source))
	before := []rune(strings.TrimLeft(printable(e.Source[:at]), " "))
	after := []rune(printable(e.Source[at:]))

	slices.Reverse(before)
	before = clip(before, room-min(columns(after...), leastAfter))
	slices.Reverse(before)
	after = clip(after, room-columns(before...))

	// In a browser, only a wide space is as wide as a wide character.
	blanks := []string{"", " ", "\u3000"}
	var under strings.Builder
	for _, r := range before {
		under.WriteString(blanks[columns(r)])
	}
	return e.Message + "\n  " + string(before) + string(after) + "\n  " + under.String() + "^"
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// clip shortens a text to so many columns, the last of them an ellipsis.
func clip(text []rune, room int) []rune {
	if columns(text...) <= room {
		return text
	}
	n := 0
	for used := columns(text[0]); used < room; used += columns(text[n]) {
		n++
	}
	return append(text[:n], '…')
}

// columns returns the width of a text in a terminal.
func columns(text ...rune) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
