package session

import (
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/kernel"
)

// completeString goes by what the string is for.
func (s *Session) completeString(c cursor) kernel.Completions {
	start := c.inside.start + 1
	if c.inImport() {
		return choose(c.code, start, matchesOf("module", s.library.Paths()))
	}
	f, param := c.stringPurpose()
	switch {
	case isMean(f, param):
		return choose(c.code, nameStart(c.code, len(c.code)), c.meanWords(c.code[start:]))
	case isCovariance(param, c.code[start:]):
		return choose(c.code, nameStart(c.code, len(c.code)), covarianceWords(c.code[start:]))
	case param == "":
		return kernel.Completions{}
	case f.Object.Name() == "Data" || f.Object.Name() == "DataFile":
		return choose(c.code, start, matchesOf("text", datasets.Names()))
	case f.Object.Name() == "Col":
		return choose(c.code, start, matchesOf("text", c.columnNames(f)))
	case param == "path" || param == "name" && f.Object.Pkg().Path() == "os":
		return completePath(c.code, start)
	}
	return kernel.Completions{}
}

// stringPurpose returns the call and the parameter that the cursor's string is
// passed to, if it is an argument.
func (c cursor) stringPurpose() (f call, param string) {
	open, _ := c.opener(len(c.tokens))
	if f, ok := c.enclosingCall(); ok && f.paren == open {
		return f, f.stringParam()
	}
	return call{}, ""
}

func (c cursor) inImport() bool {
	last := len(c.tokens) - 1
	open, _ := c.opener(len(c.tokens))
	return c.is(last, token.IMPORT) || c.is(last-1, token.IMPORT) || c.is(open, token.LPAREN) && c.is(open-1, token.IMPORT)
}

// columnNames reads the table t in t.Col(...), if t is a variable of an earlier cell.
func (c cursor) columnNames(f call) []string {
	first := c.tokens[c.operandStart(f.paren)]
	if v := c.scope.Variable(c.code[first.start:first.end]); v != nil && v.Addr.IsValid() {
		if t, ok := v.Addr.Interface().(**table.Table); ok && *t != nil {
			return (*t).Names()
		}
	}
	return nil
}

// completePath lists the files that continue code[start:].
func completePath(code string, start int) kernel.Completions {
	dir, name := filepath.Split(code[start:])
	entries, _ := os.ReadDir(expandHome(dir + "."))
	var names []string
	for _, e := range entries {
		switch {
		case strings.HasPrefix(e.Name(), ".") && name == "":
		case e.IsDir():
			names = append(names, e.Name()+"/")
		default:
			names = append(names, e.Name())
		}
	}
	return choose(code, start+len(dir), matchesOf("path", names))
}

func matchesOf(kind string, texts []string) []kernel.Match {
	var matches []kernel.Match
	for _, text := range texts {
		matches = append(matches, kernel.Match{Text: text, Kind: kind})
	}
	return matches
}
