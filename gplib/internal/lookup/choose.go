package lookup

import (
	"fmt"
	"slices"
	"strings"
)

// Choose returns the place of a word among the choices of a setting, in any letter case.
func Choose(setting, word string, choices []string) (int, error) {
	k := slices.Index(choices, strings.ToLower(strings.TrimSpace(word)))
	if k < 0 {
		return 0, fmt.Errorf("there is no %s %.40q; choose from %s", setting, word, strings.Join(choices, ", "))
	}
	return k, nil
}
