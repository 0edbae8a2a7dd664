package session

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/kernel"
)

// isCovariance reports whether the start of a string is in the covariance
// language: by the parameter that it is for, or as it begins with a term and an operator.
func isCovariance(param, text string) bool {
	if param == "covariance" || param == "cov" {
		return true
	}
	end := nameEnd(text, 0)
	_, known := findTerm(text[:end])
	return known && strings.IndexAny(strings.TrimSpace(text[end:]), "([+*") == 0
}

func findTerm(name string) (gplib.TermInfo, bool) {
	name = strings.ToLower(name)
	for _, t := range gplib.Terms() {
		if t.Name == name || slices.Contains(t.Aliases, name) {
			return t, true
		}
	}
	return gplib.TermInfo{}, false
}

// A bracket is one that an unfinished covariance string has left open.
type bracket struct {
	char   rune
	owner  string // the name before it: se in se(, se[ and se[0](
	commas int
}

func openBrackets(text string) []bracket {
	var open []bracket
	var closed bracket
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			before := strings.TrimSpace(text[:i])
			owner := before[nameStart(before, len(before)):]
			if strings.HasSuffix(before, "]") {
				owner = closed.owner
			}
			open = append(open, bracket{char: r, owner: owner})
		case len(open) == 0:
		case r == ',':
			open[len(open)-1].commas++
		case r == ')' || r == ']':
			open, closed = open[:len(open)-1], open[len(open)-1]
		}
	}
	return open
}

// holdsTerms reports whether the bracket is at a place for a covariance: it
// only groups, or it is at one of a changepoint's two parts.
func (b bracket) holdsTerms() bool {
	return b.char == '(' && (b.owner == "" || strings.EqualFold(b.owner, "changepoint") && b.commas < 2)
}

// holdsInputs reports whether the bracket is the one for a term's columns.
func (b bracket) holdsInputs() bool {
	_, isTerm := findTerm(b.owner)
	return b.char == '[' && isTerm
}

// inputWords returns the words that may stand where text ends, in a term's square brackets.
func inputWords(text string, columns []string) []kernel.Match {
	start := nameStart(text, len(text))
	before := strings.TrimSpace(text[:start])
	switch {
	case !strings.ContainsAny(before[len(before)-1:], "[(,+-*/^"):
		return nil
	case start == len(text): // the functions would bury the columns
		return columnWords(columns)
	}
	meanOnly := func(m kernel.Match) bool { return m.Text == "factor" || m.Text == "offset" }
	sphere := kernel.Match{Text: "sphere", Kind: "function", Signature: "(lon, lat)"}
	return slices.Concat(columnWords(columns), slices.DeleteFunc(functionWords(), meanOnly), []kernel.Match{sphere})
}

var priors = []string{"lognormal", "gamma", "invgamma", "halfnormal", "normal", "uniform"}

// covarianceWords returns the words that may stand where text ends.
func covarianceWords(text string, columns func() []string) []kernel.Match {
	before := strings.TrimSpace(text[:nameStart(text, len(text))])
	open := openBrackets(before)
	if slices.ContainsFunc(open, bracket.holdsInputs) {
		return inputWords(text, columns())
	}
	var matches []kernel.Match
	if len(open) == 0 || open[len(open)-1].holdsTerms() {
		for _, t := range gplib.Terms() {
			for _, name := range append(t.Aliases, t.Name) {
				matches = append(matches, kernel.Match{Text: name, Kind: "function", Signature: paramList(t)})
			}
		}
		return matches
	}
	inner := open[len(open)-1]
	term, ok := findTerm(inner.owner)
	switch last := before[len(before)-1:]; {
	case !ok || inner.char != '(' || strings.Contains("=~@", last):
		return nil
	case strings.HasSuffix(before, "prior"):
		return matchesOf("function", priors)
	case last != "(" && last != ",":
		return matchesOf("keyword", []string{"in", "prior"})
	}
	for _, p := range term.Params {
		matches = append(matches, kernel.Match{Text: p.Name, Kind: "param"})
		if p.Name == "nu" { // a frequency may be given as a period
			matches = append(matches, kernel.Match{Text: "p", Kind: "param"})
		}
		if p.Name == "l" && term.Name != "periodic" {
			matches = append(matches, kernel.Match{Text: "ard", Kind: "keyword"}, kernel.Match{Text: "angle", Kind: "param"})
		}
	}
	return matches
}

func paramList(t gplib.TermInfo) string {
	var names []string
	for _, p := range t.Params {
		names = append(names, p.Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}
