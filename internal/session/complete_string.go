package session

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/kernel"
)

// completeString goes by what the string is for. Rest is the code after the cursor.
func (s *Session) completeString(c cursor, rest string) kernel.Completions {
	start := c.inside.start + 1
	if c.inImport() {
		return choose(c.code, start, matchesOf("module", s.library.Paths()))
	}
	text := c.code[start:]
	columns := func() []string { return c.columns(rest) }
	f, param := c.stringPurpose()
	switch {
	case isMean(f, param):
		return c.completeFormula(meanWords, columns)
	case isCovariance(param, text):
		return c.completeFormula(covarianceWords, columns)
	case param == "":
		return kernel.Completions{}
	case param == "path" || param == "name" && declaredIn(f.Object, "os"):
		return completePath(c.code, start)
	case param == "statistics" && namesColumn(f.Object, param):
		open := strings.LastIndexAny(text, "()")
		if open < 0 || text[open] == ')' {
			return kernel.Completions{}
		}
		return c.completeColumn(start+open+1, columns())
	case namesColumn(f.Object, param):
		return c.completeColumn(start, columns())
	case declaredIn(f.Object, gplibPath) && choices[f.Object.Name()] != nil:
		return choose(c.code, start, matchesOf("text", choices[f.Object.Name()]()))
	}
	return kernel.Completions{}
}

// choices lists the words that some of gplib's functions take.
var choices = map[string]func() []string{
	"Data": datasets.Names, "DataFile": datasets.Names, "Method": gplib.Methods, "Transform": gplib.Transforms,
	"Likelihood": func() (names []string) {
		for _, l := range gplib.Likelihoods() {
			names = append(names, l.Name)
		}
		return names
	},
}

// completeColumn offers the names that continue the cursor's string from an offset.
func (c cursor) completeColumn(start int, names []string) kernel.Completions {
	return choose(c.code, start, c.escaped(matchesOf("property", names)))
}

// completeFormula completes a covariance or a mean: a column whose quote is open, or else a word.
func (c cursor) completeFormula(words func(text string, columns func() []string) []kernel.Match, columns func() []string) kernel.Completions {
	text := c.code[c.inside.start+1:]
	for _, quote := range []string{"'", `"`} {
		if strings.Count(text, quote)%2 == 1 {
			return c.completeColumn(strings.LastIndex(c.code, quote)+1, columns())
		}
	}
	start := nameStart(c.code, len(c.code))
	matches := c.escaped(words(text, columns))
	found := choose(c.code, start, slices.Clone(matches))
	for _, m := range matches { // the user has not typed the quote that such a name needs
		if name, quoted := strings.CutPrefix(m.Text, "'"); quoted && start < len(c.code) && hasFoldedPrefix(name, c.code[start:]) {
			found.Matches = append(found.Matches, m)
		}
	}
	return found
}

// escaped spells matches as the cursor's Go string needs them.
func (c cursor) escaped(matches []kernel.Match) []kernel.Match {
	if c.code[c.inside.start] == '"' {
		for i, m := range matches {
			quoted := strconv.Quote(m.Text)
			matches[i].Text = quoted[1 : len(quoted)-1]
		}
	}
	return matches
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
