package dsl

import (
	"strings"
	"unicode"
)

// An Error is a mistake at a place in a covariance string or a formula.
type Error struct {
	Source  string
	Offset  int // in bytes
	Message string
}

// Error gives the message, then the text around the mistake with a caret under it.
func (e *Error) Error() string {
	if strings.TrimSpace(e.Source) == "" {
		return e.Message
	}
	const context = 50
	at := min(max(e.Offset, 0), len(e.Source))
	before, after := []rune(e.Source[:at]), []rune(e.Source[at:])
	if len(before) > context {
		before = append([]rune("…"), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], '…')
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(before)+string(after))
	return e.Message + "\n  " + line + "\n  " + strings.Repeat(" ", len(before)) + "^"
}
