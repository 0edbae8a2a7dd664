package gpnb

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The manual's page of warnings quotes a few words of each, in bold. A warning is
// recognised in the source as a sentence that is given to Warn or to the reader's
// notef, is put in a variable or a field named for warnings, or is returned as a
// list of one. One that is worded elsewhere and passed on escapes the test.

const warningsPage = "docs/guide/warnings.md"

var (
	quoted      = regexp.MustCompile(`\*\*([^*]+)\*\*`)
	warningName = regexp.MustCompile(`(?i)(warn|warnings?|doubts|notef)$`)
)

func TestTheManualExplainsEveryWarning(t *testing.T) {
	var phrases []string
	for _, found := range quoted.FindAllStringSubmatch(string(readFile(t, warningsPage)), -1) {
		phrases = append(phrases, strings.Join(strings.Fields(found[1]), " "))
	}
	var all []string
	warnings := 0
	for _, path := range projectFiles(t, ".go") {
		if strings.HasSuffix(path, "_test.go") || !under(filepath.ToSlash(path), "gplib", "cmd", "internal/cell") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, sentencesIn(file)...)
		for _, w := range warningsIn(file) {
			warnings++
			if !slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(w, p) }) {
				t.Errorf("%s quotes nothing of this warning in %s: %s", warningsPage, path, w)
			}
		}
	}
	if warnings == 0 {
		t.Error("no warning was recognised")
	}
	for _, p := range phrases {
		if !slices.ContainsFunc(all, func(s string) bool { return strings.Contains(s, p) }) {
			t.Errorf("%s quotes %q, which no message says", warningsPage, p)
		}
	}
}

func warningsIn(file *ast.File) (warnings []string) {
	named := func(e ast.Expr) bool { return warningName.MatchString(types.ExprString(e)) }
	ast.Inspect(file, func(node ast.Node) bool {
		isWarning := false
		switch node := node.(type) {
		case *ast.FuncDecl:
			return !strings.HasSuffix(node.Name.Name, "Notes")
		case *ast.CallExpr:
			isWarning = named(node.Fun)
		case *ast.AssignStmt:
			isWarning = node.Tok != token.ADD_ASSIGN && named(node.Lhs[0])
		case *ast.KeyValueExpr:
			isWarning = named(node.Key)
		case *ast.ReturnStmt:
			isWarning = slices.ContainsFunc(node.Results, isListOfOne)
		}
		if isWarning {
			sentences := sentencesIn(node)
			warnings = append(warnings, sentences[:min(1, len(sentences))]...)
		}
		return true
	})
	return warnings
}

func isListOfOne(e ast.Expr) bool {
	list, ok := e.(*ast.CompositeLit)
	return ok && list.Type != nil && types.ExprString(list.Type) == "[]string" && len(list.Elts) == 1
}

// sentencesIn returns the strings of three words or more, with those that + joins as one.
func sentencesIn(root ast.Node) (sentences []string) {
	threeWords := regexp.MustCompile(`(\b[a-z]{2,}\b.*){3}`)
	ast.Inspect(root, func(node ast.Node) bool {
		text := literalText(node)
		if !threeWords.MatchString(text) {
			return true
		}
		sentences = append(sentences, text)
		return false
	})
	return sentences
}

func literalText(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value) // a number gives ""
		return text
	case *ast.BinaryExpr:
		return literalText(node.X) + literalText(node.Y)
	}
	return ""
}
