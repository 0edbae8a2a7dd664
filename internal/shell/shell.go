// Package shell words the commands that messages offer to the user.
package shell

import (
	"path/filepath"
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./+:-][\w./+:~-]*$`)

// Quote quotes a word, if a shell would not read it as it stands.
func Quote(word string) string {
	if plainWord.MatchString(filepath.ToSlash(word)) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
