// Package phrase words the parts of messages about tables.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// Int spells n ≥ 0 with commas between thousands.
func Int(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count spells a number of things, as "1 row" or "1,200 rows".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Int(n) + " " + thing
}

// Short cuts a user's text to a length that suits a message or a cell.
func Short(s string) string {
	const most = 60
	runes := 0
	for i := range s {
		if runes++; runes > most {
			return s[:i] + "…"
		}
	}
	return s
}

// Quote quotes a user's text, cut short.
func Quote(s string) string { return strconv.Quote(Short(s)) }

// List quotes the first of some names.
func List(names []string) string {
	const most = 15
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %s more", Int(len(names)-most)))
	}
	return strings.Join(quoted, ", ")
}
