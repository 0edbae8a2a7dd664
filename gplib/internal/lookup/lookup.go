// Package lookup finds a name as a user typed it among those of a file.
package lookup

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Fold returns the form in which names are compared: one letter case, one
// spelling of each accent, and one space, for any spaces or underscores, between words.
func Fold(name string) string {
	name = strings.Join(strings.Fields(strings.ReplaceAll(norm.NFKC.String(name), "_", " ")), " ")
	return strings.ToLower(strings.ToUpper(name)) // by way of upper case, ς meets σ
}

// Find returns the index of name among the names of some things, such as
// columns or sheets. An exact match wins over one that differs in case.
func Find(thing, name string, names []string) (int, error) {
	if j := slices.Index(names, name); j >= 0 {
		return j, nil
	}
	want, found := Fold(name), -1
	for j, other := range names {
		if Fold(other) != want {
			continue
		}
		if found >= 0 {
			return 0, fmt.Errorf("%s %q could be %q or %q; write it exactly", thing, name, names[found], other)
		}
		found = j
	}
	if found >= 0 {
		return found, nil
	}
	if len(names) == 0 {
		return 0, fmt.Errorf("no %s %q: there are no %ss", thing, phrase.Short(name), thing)
	}
	hint := ""
	if near, ok := Nearest(name, names); ok {
		hint = fmt.Sprintf(" (did you mean %q?)", phrase.Short(near))
	}
	return 0, fmt.Errorf("no %s %q%s; the %ss are %s", thing, phrase.Short(name), hint, thing, phrase.List(names))
}

// Nearest returns the name that want is most likely a slip for: one that
// starts with it, or is a few edits away.
func Nearest(want string, names []string) (string, bool) {
	want = Fold(want)
	a := []rune(phrase.Short(want))
	best, least := "", len(a)/3+1
	for _, name := range names {
		other := phrase.Short(Fold(name))
		d := edits(a, []rune(other))
		if len(a) >= 3 && strings.HasPrefix(other, want) {
			d = min(d, 1)
		}
		if d < least {
			best, least = name, d
		}
	}
	return best, best != ""
}

// edits counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b (the optimal string alignment distance).
func edits(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
