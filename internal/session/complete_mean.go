package session

import (
	"go/token"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/kernel"
)

// isMean reports whether a string is the argument of gp.Mean.
func isMean(f call, param string) bool { return param == "mean" && f.Object.Name() == "Mean" }

// meanWords returns the words that may stand where the text of a mean ends.
func meanWords(text string, columns func() []string) []kernel.Match {
	before := strings.TrimSpace(text[:nameStart(text, len(text))])
	last := before[max(0, len(before)-1):]
	afterOperand := !strings.Contains("+-*/^(,=~[", last)
	switch declaring := slices.Contains(strings.FieldsFunc(before, func(r rune) bool { return r == ' ' || r == ')' }), "where"); {
	case last == "[" || strings.HasSuffix(before, "where") || declaring && !afterOperand:
		return nil
	case declaring && strings.HasSuffix(before, "prior"):
		return matchesOf("function", priors)
	case declaring:
		return matchesOf("keyword", []string{"in", "prior"})
	case afterOperand:
		return matchesOf("keyword", []string{"where"})
	}
	matches := append(columnWords(columns()), functionWords()...)
	if before == "" {
		for _, m := range gplib.Means() {
			matches = append(matches, matchesOf("text", []string{m.Name})...)
		}
	}
	return matches
}

// columnWords spells columns as a formula reads them. Single quotes need no escape in a Go string.
func columnWords(names []string) []kernel.Match {
	matches := matchesOf("property", names)
	for i, name := range names {
		if !token.IsIdentifier(name) && !token.IsKeyword(name) || name == "pi" || name == "where" {
			matches[i].Text = "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(name) + "'"
		}
	}
	return matches
}

func functionWords() []kernel.Match {
	matches := matchesOf("keyword", []string{"pi"})
	for _, f := range gplib.Functions() {
		matches = append(matches, kernel.Match{Text: f.Name, Kind: "function", Signature: "(" + strings.Join(f.Args, ", ") + ")"})
	}
	return matches
}

// functionHelp explains the function that a formula ends with, or whose brackets it ends in; else it is "".
func functionHelp(text string) string {
	names := []string{text[nameStart(text, len(text)):]}
	for _, b := range slices.Backward(openBrackets(text)) {
		names = append(names, b.owner)
	}
	for _, name := range names {
		for _, f := range gplib.Functions() {
			if strings.EqualFold(f.Name, name) {
				return f.Name + "(" + strings.Join(f.Args, ", ") + ")\n\n" + wrapped(f.Doc)
			}
		}
	}
	return ""
}
