package prelude

import (
	"fmt"
	"go/build"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
)

// Refuse returns the error for importing packages that are not built in. It gives the command that adds them.
func (l *Library) Refuse(importPaths []string) error {
	var quoted, flags []string
	hint := ""
	for _, p := range importPaths {
		short := "/" + strings.TrimPrefix(p, "./")
		if meant := l.find(func(known string) bool { return strings.HasSuffix(known, short) }); meant != "" {
			return fmt.Errorf("package %q is not available; did you mean %q?", p, meant)
		}
		if why := Unimportable(p); why != "" {
			return fmt.Errorf("package %q is not available: %s", p, why)
		}
		if meant := l.find(func(known string) bool { return path.Base(known) == path.Base(p) }); meant != "" {
			hint = fmt.Sprintf(" (%q is)", meant)
		}
		quoted = append(quoted, strconv.Quote(p))
		if name, ok := strings.CutPrefix(p, LocalPrefix); ok {
			p = "./" + name
		}
		flags = append(flags, "--with "+shellWord(p))
	}
	subject := "package " + quoted[0] + " is not available" + hint
	if len(quoted) > 1 {
		subject = "packages " + strings.Join(quoted, ", ") + " are not available"
	}
	with := strings.Join(flags, " ")
	if self, err := os.Executable(); err == nil && Added().With != nil {
		return fmt.Errorf("%s; run this in a terminal, then restart the kernel:\n    %s build %s -o %[2]s", subject, shellWord(self), with)
	}
	return fmt.Errorf("%s; run this in a terminal, then choose the kernel \"Go (mygpnb)\":\n"+
		"    gpnb build %s -o mygpnb && ./mygpnb install --name mygpnb", subject, with)
}

// find returns the shortest import path that matches, or "".
func (l *Library) find(matches func(string) bool) (shortest string) {
	for _, p := range l.paths {
		if matches(p) && (shortest == "" || len(p) < len(shortest)) {
			shortest = p
		}
	}
	return shortest
}

// Unimportable says why no build could let cells import a package or a folder, or returns "".
func Unimportable(importPath string) string {
	switch elements := strings.Split(importPath, "/"); {
	case importPath == "unsafe":
		return "a cell cannot use unsafe; use it in a package of your own, and add that with gpnb build"
	case importPath == "C":
		return "gpnb is built without cgo"
	case build.IsLocalImport(importPath) || path.IsAbs(importPath):
		return ""
	case module.CheckImportPath(importPath) != nil:
		return "that is not an import path"
	case slices.Contains(elements, "internal") || slices.Contains(elements, "vendor"):
		return "it is internal to its module"
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w./+:-][\w./+:~-]*$`)

// shellWord quotes s, if a shell would not read it as it stands.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
