// Package lookup finds a name as a user typed it among those of a file.
package lookup

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/near"
)

// Find returns the index of name among the names of some things, such as
// columns or sheets. An exact match wins over one that differs in case.
func Find(thing, name string, names []string) (int, error) {
	if j := slices.Index(names, name); j >= 0 {
		return j, nil
	}
	want, found := near.Fold(name), -1
	for j, other := range names {
		if near.Fold(other) != want {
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
	if meant, ok := near.Name(name, names); ok {
		hint = fmt.Sprintf(" (did you mean %q?)", phrase.Short(meant))
	}
	return 0, fmt.Errorf("no %s %q%s; the %ss are %s", thing, phrase.Short(name), hint, thing, phrase.List(names))
}
