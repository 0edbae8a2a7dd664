package cell

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Go's parser takes declarations or statements, and a cell mixes them. So the
// cell is copied twice, each copy with the other's text blanked, which keeps
// every line and column. A var declaration counts as a statement: it runs in
// its turn.

// A source is a parsed cell.
type source struct {
	code  string
	decls *ast.File      // imports, constants, types and functions; in a program, everything
	stmts *ast.BlockStmt // nil in a program
	fset  *token.FileSet
}

// isProgram reports whether the cell is a whole Go program.
func (s *source) isProgram() bool { return s.stmts == nil }

// roots returns the cell's syntax trees.
func (s *source) roots() []ast.Node {
	if s.isProgram() {
		return []ast.Node{s.decls}
	}
	return []ast.Node{s.decls, s.stmts}
}

// text returns the source of a node.
func (s *source) text(from, to token.Pos) string {
	return s.code[s.offset(from):s.offset(to)]
}

// start returns the position of the cell's first byte.
func (s *source) start() token.Pos { return s.decls.Pos() - token.Pos(s.offset(s.decls.Pos())) }

// offset returns the place of pos in the cell.
func (s *source) offset(pos token.Pos) int {
	file := s.fset.File(pos)
	return file.Offset(pos) - (file.Size() - len(s.code) - len(fileTail))
}

// fileTail follows the cell in a parsed file; a comment fills it where nothing is to be closed.
const fileTail, idleTail = "\n;}", "\n//"

type lexeme struct {
	tok    token.Token
	text   string
	offset int
}

func scan(code string) []lexeme {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, 0) // the parser reports errors
	var all []lexeme
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return all
		}
		all = append(all, lexeme{tok, text, file.Offset(pos)})
	}
}

// nesting is how a token changes the depth of brackets.
func nesting(tok token.Token) int {
	switch tok {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// items cuts tokens at each semicolon outside brackets.
func items(all []lexeme) (cut [][]lexeme) {
	start, depth := 0, 0
	for i, l := range all {
		depth += nesting(l.tok)
		if depth <= 0 && l.tok == token.SEMICOLON || i == len(all)-1 {
			cut = append(cut, all[start:i+1])
			start = i + 1
		}
	}
	return cut
}

// declaresFunc tells a function or method declaration from a function literal.
func declaresFunc(item []lexeme) bool {
	if item[0].tok != token.FUNC || len(item) < 2 {
		return false
	}
	if item[1].tok == token.IDENT {
		return true
	}
	// After a receiver come a name and parameters; after a literal's parameters, never both.
	rest := skipBrackets(item[1:])
	if len(rest) < 2 || rest[0].tok != token.IDENT {
		return false
	}
	rest = rest[1:]
	if rest[0].tok == token.LBRACK {
		rest = skipBrackets(rest)
	}
	return len(rest) > 0 && rest[0].tok == token.LPAREN
}

// skipBrackets returns what follows the bracket that closes the first token.
func skipBrackets(tokens []lexeme) []lexeme {
	depth := 0
	for i, l := range tokens {
		depth += nesting(l.tok)
		if depth == 0 {
			return tokens[i+1:]
		}
	}
	return nil
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

// split parses a cell, whose positions will carry the given name.
func split(fset *token.FileSet, name, code string) (*source, error) {
	whole, decls, stmts := []byte(code), []byte(code), []byte(code)
	var hasClause, hasMain, hasStatements bool
	all := items(scan(code))
	for i, item := range all {
		from, to := item[0].offset, len(code)
		if i+1 < len(all) {
			to = all[i+1][0].offset
		}
		switch first := item[0].tok; {
		case first == token.PACKAGE && i == 0:
			hasClause = true
			blank(whole[from:to])
			blank(decls[from:to])
			blank(stmts[from:to])
		case first == token.IMPORT, first == token.CONST, first == token.TYPE, declaresFunc(item):
			hasMain = hasMain || first == token.FUNC && item[1].text == "main"
			blank(stmts[from:to])
		default:
			hasStatements = hasStatements || first != token.VAR && first != token.SEMICOLON
			blank(decls[from:to])
		}
	}

	src := &source{code: code, fset: fset}
	p := cellParser{src: src, name: name}
	if (hasClause || hasMain) && !hasStatements {
		src.decls = p.parse("", whole, idleTail)
	} else {
		src.decls = p.parse("", decls, idleTail)
		if file := p.parse("func _(){", stmts, fileTail); p.err == nil {
			src.stmts = file.Decls[0].(*ast.FuncDecl).Body
			src.moveDependents()
		}
	}
	if p.err != nil {
		return nil, Errors{*p.err}
	}
	return src, nil
}

// moveDependents puts among the statements each constant or type that needs one
// of their variables, as const n = len(array) does.
func (s *source) moveDependents() {
	variables, moved := map[string]bool{}, map[string]bool{}
	for _, stmt := range s.stmts.List {
		for _, id := range variablesOf(stmt) {
			variables[id.Name] = true
		}
	}
	s.decls.Decls = slices.DeleteFunc(s.decls.Decls, func(decl ast.Decl) bool {
		if _, isFunc := decl.(*ast.FuncDecl); isFunc || !mentions(decl, moved) && !measures(decl, variables) {
			return false
		}
		for _, id := range declaredNames(decl) {
			moved[id.Name] = true
		}
		at, _ := slices.BinarySearchFunc(s.stmts.List, s.offset(decl.Pos()), func(stmt ast.Stmt, offset int) int { return s.offset(stmt.Pos()) - offset })
		s.stmts.List = slices.Insert(s.stmts.List, at, ast.Stmt(&ast.DeclStmt{Decl: decl}))
		return true
	})
}

func variablesOf(stmt ast.Stmt) (names []*ast.Ident) {
	switch stmt := stmt.(type) {
	case *ast.DeclStmt:
		return declaredNames(stmt.Decl)
	case *ast.AssignStmt:
		for _, e := range stmt.Lhs {
			if id, ok := e.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				names = append(names, id)
			}
		}
	}
	return names
}

func mentions(root ast.Node, names map[string]bool) bool {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && names[id.Name] {
			return true
		}
	}
	return false
}

// measures reports whether a call in decl mentions one of the names: only len and cap can.
func measures(decl ast.Decl, names map[string]bool) bool {
	for n := range ast.Preorder(decl) {
		if call, ok := n.(*ast.CallExpr); ok && mentions(call, names) {
			return true
		}
	}
	return false
}

// A cellParser keeps the first syntax error, as the rest mostly follow from it.
type cellParser struct {
	src  *source
	name string
	err  *Error
}

func (p *cellParser) parse(opening string, text []byte, tail string) *ast.File {
	head := "package main;" + opening + "/*line " + p.name + ":1:1*/"
	file, err := parser.ParseFile(p.src.fset, "", head+string(text)+tail, parser.SkipObjectResolution|parser.AllErrors)
	list, _ := err.(scanner.ErrorList) //nolint:errorlint // the parser's documented type
	for _, e := range list {
		if strings.HasPrefix(e.Msg, "imports must appear before") {
			continue // in a cell they need not, and the parser has kept them
		}
		offset := e.Pos.Offset - len(head)
		if offset > len(strings.TrimRight(string(text), " \t\r\n")) && !strings.Contains(e.Msg, "newline") {
			p.fail(len(strings.TrimRight(p.src.code, " \t\r\n")), "unexpected end of cell")
		} else {
			p.fail(offset, e.Msg)
		}
	}
	depth := 0
	for _, l := range scan(string(text)) {
		depth += nesting(l.tok)
		if depth < 0 {
			p.fail(l.offset, "unexpected "+l.tok.String())
			break
		}
	}
	return file
}

func (p *cellParser) fail(offset int, msg string) {
	offset = max(0, min(offset, len(p.src.code)))
	if p.err == nil || offset < p.err.Pos.Offset {
		before := p.src.code[:offset]
		p.err = &Error{
			Pos: token.Position{Filename: p.name, Offset: offset, Line: strings.Count(before, "\n") + 1, Column: offset - strings.LastIndexByte(before, '\n')},
			Msg: "syntax error: " + msg,
		}
	}
}
