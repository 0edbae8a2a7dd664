package notebook

import "fmt"

const (
	lookAhead    = 60 // lines within which two texts are brought back into step
	mostChanges  = 24 // lines of a diff that are shown
	longestShown = 200
)

// diff returns the lines that are only in old, after "- ", and only in now,
// after "+ ", with the line before each group. It is nil if there are none.
// Diff libraries compare lines exactly, which would list every rounding too.
func diff(old, now []string, same func(a, b string) bool) []string {
	var lines, before []string
	add := func(mark string, texts []string) {
		for _, text := range texts {
			lines = append(lines, mark+shorten(text, longestShown))
		}
	}
	for len(old)+len(now) > 0 {
		if len(lines) > mostChanges {
			return append(lines[:mostChanges], "… and more")
		}
		i, j := nextMatch(old, now, same)
		if i+j == 0 {
			before, old, now = old[:1], old[1:], now[1:]
			continue
		}
		add("  ", before)
		add("- ", firstFew(old[:i]))
		add("+ ", firstFew(now[:j]))
		old, now = old[i:], now[j:]
	}
	return lines
}

// nextMatch returns the nearest places at which the texts agree, or their ends.
func nextMatch(old, now []string, same func(a, b string) bool) (i, j int) {
	for distance := range lookAhead {
		for i := range distance + 1 {
			if j := distance - i; i < len(old) && j < len(now) && same(old[i], now[j]) {
				return i, j
			}
		}
	}
	return len(old), len(now)
}

func firstFew(lines []string) []string {
	const few = mostChanges/2 - 2
	if len(lines) <= few+1 {
		return lines
	}
	return append(lines[:few:few], fmt.Sprintf("… %d more lines", len(lines)-few))
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
