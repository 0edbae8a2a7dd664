package prelude

import (
	"fmt"
	"go/build"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/gpnb/gpnb/internal/near"
	"github.com/gpnb/gpnb/internal/shell"
)

// Refuse returns the error for importing packages that are not built in. It gives the command that adds them.
func (l *Library) Refuse(importPaths []string) error {
	var quoted, flags []string
	hint := ""
	for _, p := range importPaths {
		if meant := l.meantBy(p); meant != "" {
			return fmt.Errorf("package %q is not available; did you mean %q?", p, meant)
		}
		if why := Unimportable(p); why != "" {
			return fmt.Errorf("package %q is not available: %s", p, why)
		}
		if !strings.ContainsAny(p, "./") && !slices.Contains(otherStandard, p) {
			return fmt.Errorf("package %q is not available; Go imports by a whole path, such as \"net/http\" or \"modernc.org/sqlite\", "+
				"or \"./%[1]s\" for a folder of yours", p)
		}
		if meant := l.find(func(known string) bool { return path.Base(known) == path.Base(p) }); meant != "" {
			hint = fmt.Sprintf(" (%q is)", meant)
		}
		quoted = append(quoted, strconv.Quote(p))
		if name, ok := strings.CutPrefix(p, LocalPrefix); ok {
			p = "./" + name
		}
		flags = append(flags, "--with "+shell.Quote(p))
	}
	subject := "package " + quoted[0] + " is not available" + hint
	if len(quoted) > 1 {
		subject = "packages " + strings.Join(quoted, ", ") + " are not available"
	}
	with := strings.Join(flags, " ")
	if self, err := os.Executable(); err == nil && Added().With != nil {
		return fmt.Errorf("%s; run this in a terminal, then restart the kernel:\n    %s build %s -o %[2]s", subject, shell.Quote(self), with)
	}
	return fmt.Errorf("%s; run this in a terminal, then choose the kernel \"Go (mygpnb)\":\n"+
		"    gpnb build %s -o mygpnb && ./mygpnb install --name mygpnb", subject, with)
}

// otherStandard are the standard packages whose paths are one word, and that are not built in.
var otherStandard = []string{"crypto", "embed", "expvar", "flag", "mime", "net", "plugin", "structs", "syscall", "testing", "unique", "weak"}

// meantBy returns the path that another is short for, or a misspelling of, or "".
func (l *Library) meantBy(importPath string) string {
	if folder, ok := strings.CutPrefix(importPath, "./"); ok {
		return l.find(func(known string) bool { return path.Base(known) == path.Base(folder) && isInAddedFolder(known) })
	}
	if meant := l.find(func(known string) bool { return strings.HasSuffix(known, "/"+importPath) }); meant != "" {
		return meant
	}
	// Elsewhere, a path that is near a known one may well be a package too.
	isWord := !strings.Contains(importPath, "/") && !slices.Contains(otherStandard, importPath)
	if !isWord && !strings.HasPrefix(importPath, "gonum.org/v1/") {
		return ""
	}
	parent, name := path.Split(importPath)
	var siblings []string
	for _, known := range l.paths {
		if knownParent, sibling := path.Split(known); knownParent == parent {
			siblings = append(siblings, sibling)
		}
	}
	if meant, ok := near.Name(name, siblings); ok {
		return parent + meant
	}
	return ""
}

func isInAddedFolder(importPath string) bool {
	return slices.ContainsFunc(Added().With, func(a Addition) bool { return a.Dir != "" && strings.HasPrefix(importPath+"/", a.Path+"/") })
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
