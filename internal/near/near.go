// Package near finds the name that a mistyped one was meant to be.
package near

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which names are compared: one letter case, one
// spelling of each accent, and one space, for any spaces or underscores, between words.
func Fold(name string) string {
	name = strings.Join(strings.Fields(strings.ReplaceAll(norm.NFKC.String(name), "_", " ")), " ")
	return strings.ToLower(strings.ToUpper(name)) // by way of upper case, ς meets σ
}

// Name returns the name that want is most likely a slip for: one that
// starts with it, or is a few edits away.
func Name(want string, names []string) (string, bool) {
	want = Fold(want)
	a := start(want)
	best, least := "", len(a)/3+1
	for _, name := range names {
		other := Fold(name)
		d := edits(a, start(other))
		if len(a) >= 3 && strings.HasPrefix(other, want) {
			d = min(d, 1)
		}
		if d < least {
			best, least = name, d
		}
	}
	return best, best != ""
}

// start returns as much of a name as is compared, which bounds the time that edits takes.
func start(name string) []rune {
	const most = 60
	runes := []rune(name)
	return runes[:min(len(runes), most)]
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
