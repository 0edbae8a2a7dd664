package session

import (
	"cmp"
	"fmt"
	"go/doc/comment"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/kernel"
)

// Inspect returns help on the name or covariance term at the cursor, or else on
// the function whose arguments it is among.
func (s *Session) Inspect(code string, at int) *kernel.Display {
	end := nameEnd(code, at)
	if help := s.helpAt(code[:end], at == end); help != "" {
		return plainText(help)
	}
	return nil
}

func plainText(text string) *kernel.Display {
	return &kernel.Display{Data: map[string][]byte{"text/plain": []byte(strings.TrimRight(text, "\n"))}}
}

// helpAt explains what code ends with. While an argument is being typed, the
// function matters more than the variable.
func (s *Session) helpAt(code string, typing bool) string {
	c := s.cursorAfter(code)
	var obj types.Object
	if c.inside.tok == token.STRING {
		f, param := c.stringPurpose()
		if text := code[c.inside.start+1:]; isMean(f, param) {
			if help := functionHelp(text); help != "" {
				return help
			}
		} else if isCovariance(param, text) {
			if term, ok := termAt(text); ok {
				return termHelp(term)
			}
		}
	} else if name := code[nameStart(code, len(code)):]; name != "" && c.inside.tok != token.COMMENT {
		obj = c.resolve(name)
	}
	if _, isVariable := obj.(*types.Var); obj == nil || isVariable && typing {
		if f, ok := c.enclosingCall(); ok {
			obj = f.Object
		}
	}
	if obj == nil {
		return ""
	}
	return s.objectHelp(obj)
}

// resolve returns what a name at the cursor refers to, or nil.
func (c cursor) resolve(name string) types.Object {
	x, ok := c.selected()
	if !ok {
		return c.scope.Probe(c.code[:len(c.code)-len(name)], "").Lookup(name)
	}
	for _, member := range members(x) {
		if member.Name() == name {
			return member
		}
	}
	return nil
}

// termAt returns the term that text ends with, or whose brackets it ends in.
func termAt(text string) (gplib.TermInfo, bool) {
	term, ok := findTerm(text[nameStart(text, len(text)):])
	for _, b := range slices.Backward(openBrackets(text)) {
		if !ok {
			term, ok = findTerm(b.owner)
		}
	}
	return term, ok
}

func termHelp(t gplib.TermInfo) string {
	var help strings.Builder
	help.WriteString(t.Name + paramList(t))
	if len(t.Aliases) > 0 {
		help.WriteString(", also written " + strings.Join(t.Aliases, " or "))
	}
	fmt.Fprintf(&help, "\n\n%s\n    k(x, x′) = %s\n", wrapped(t.Doc), t.Formula)
	symbols := strings.FieldsFunc(t.Formula, func(r rune) bool { return r < 'a' || r > 'z' })
	if slices.Contains(symbols, "r") {
		help.WriteString("    where r² = Σⱼ (dⱼ/lⱼ)² and d = x − x′\n")
	} else if slices.Contains(symbols, "d") {
		help.WriteString("    where d = x − x′\n")
	}
	help.WriteString("\n")
	for _, p := range t.Params {
		fmt.Fprintf(&help, "  %-7s %s\n", p.Name, p.Doc)
	}
	return help.String() + "\n" + clauseHelp
}

const clauseHelp = "A parameter that is left out is fitted. l=1 fixes it,\nl~1 starts it at 1, and l in [1,5] bounds it.\n"

func (s *Session) objectHelp(obj types.Object) string {
	parts := []string{declaration(obj) + "\n", wrapped(s.docOf(obj))}
	subject := cell.Sight{Object: obj}
	switch obj := obj.(type) {
	case *types.Func:
		if takesContext(obj.Signature()) {
			parts = append(parts, "A cell may leave out the context, and need not take an error: one stops the cell.\n")
		}
	case *types.TypeName:
		subject.Type = obj.Type()
	case *types.Var:
		if named, ok := pointee(obj.Type()).(*types.Named); ok && !obj.IsField() {
			subject.Type = obj.Type()
			parts = append(parts, wrapped(s.docOf(named.Obj())))
		}
	}
	var list strings.Builder
	for _, member := range members(subject) {
		m := matchOf(member)
		if !strings.HasPrefix(m.Signature, "(") {
			m.Text += " "
		}
		fmt.Fprintf(&list, "  %s\n", strings.TrimSpace(m.Text+m.Signature))
	}
	return strings.Join(slices.DeleteFunc(append(parts, list.String()), func(p string) bool { return p == "" }), "\n")
}

// declaration returns an object as Go declares it, without a type's members.
func declaration(obj types.Object) string {
	if t, ok := obj.(*types.TypeName); ok && !t.IsAlias() {
		switch t.Type().Underlying().(type) {
		case *types.Struct:
			return "type " + typeText(t.Type()) + " struct"
		case *types.Interface:
			return "type " + typeText(t.Type()) + " interface"
		}
	}
	text := types.ObjectString(obj, packageName)
	if c, ok := obj.(*types.Const); ok {
		text += " = " + c.Val().String()
	}
	return text
}

func typeText(t types.Type) string { return types.TypeString(t, packageName) }

// packageName returns the name by which a cell knows a package.
func packageName(pkg *types.Package) string {
	switch pkg.Name() {
	case "main", cell.NotebookPath:
		return ""
	case "gplib":
		return "gp"
	case "figure":
		return "fig"
	}
	return pkg.Name()
}

func (s *Session) docOf(obj types.Object) string {
	if obj.Pkg() != nil && obj.Pkg().Path() == cell.NotebookPath {
		return cell.Predeclared[obj.Name()]
	}
	return cmp.Or(s.docs[obj], prelude.Doc(obj))
}

var declaredName = regexp.MustCompile(`^(?:func|type|const|var) ([\pL\pN_]+)`)

// keepDocs remembers the doc comments of what a cell has just declared.
func (s *Session) keepDocs(code string) {
	var doc strings.Builder
	for line := range strings.Lines(code) {
		if text, ok := strings.CutPrefix(line, "//"); ok {
			doc.WriteString(strings.TrimPrefix(text, " "))
			continue
		}
		if m := declaredName.FindStringSubmatch(line); m != nil && doc.Len() > 0 {
			if obj := s.Scope().Lookup(m[1]); obj != nil && cell.Declared(obj) {
				s.docs[obj] = doc.String()
			}
		}
		doc.Reset()
	}
}

// wrapped lays a doc comment out as go doc does.
func wrapped(doc string) string {
	parser := comment.Parser{LookupSym: func(_, _ string) bool { return true }}
	printer := comment.Printer{TextCodePrefix: "    "}
	return string(printer.Text(parser.Parse(doc)))
}
