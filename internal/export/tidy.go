package export

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

const supportName = "support.go"

// tidy mends the draft until the checker has no complaint, and makes the program's files.
func (t *translator) tidy(text string) error {
	for {
		d, err := t.check(text)
		if err != nil {
			return err
		}
		// One kind at a time, as their edits could overlap.
		switch {
		case len(d.unused) > 0:
			d.mendUnused()
		case len(d.needless) > 0:
			d.mendDeclarations()
		default:
			return t.finish(d)
		}
		if d.all() == text {
			return unfit(text, token.Position{Line: 1 + strings.Count(text[:d.offset(slices.Concat(d.unused, d.needless)[0])], "\n")}, "a declaration is of no use")
		}
		text = d.all()
	}
}

// pathTo returns the nodes around a position, innermost first.
func (d *draft) pathTo(pos token.Pos) []ast.Node {
	path, _ := astutil.PathEnclosingInterval(d.main, pos, pos+1)
	return path
}

// mendUnused keeps the name of an unused variable where a statement can follow to use it, since
// whoever extends the program will want it. Elsewhere the variable becomes blank.
func (d *draft) mendUnused() {
	uses := map[types.Object][]*ast.Ident{}
	for id, obj := range d.info.Uses {
		uses[obj] = append(uses[obj], id)
	}
	kept := map[ast.Node][]string{}
	for _, pos := range d.unused {
		path := d.pathTo(pos)
		id := path[0].(*ast.Ident)
		at := slices.IndexFunc(path, isA[ast.Stmt])
		stmt, assigned := path[at], uses[d.info.Defs[id]]
		assign, _ := stmt.(*ast.AssignStmt)
		oneOfSeveral := assign != nil && len(assign.Lhs) > len(assign.Rhs) && len(assigned) == 0
		switch typeSwitch, _ := path[at+1].(*ast.TypeSwitchStmt); {
		case typeSwitch != nil && typeSwitch.Assign == stmt:
			d.splice(d.offset(id.Pos()), d.offset(assign.Rhs[0].Pos()), "")
		case !is[*ast.RangeStmt](stmt) && inList(stmt, path[at+1]) && !oneOfSeveral:
			kept[stmt] = append(kept[stmt], "_ = "+id.Name)
		default:
			for _, mention := range append(assigned, id) {
				d.replace(mention, "_")
			}
		}
	}
	postorder(d.main, func(n ast.Node, _ []ast.Node) { d.surround(n, nil, kept[n]) })
}

// mendDeclarations makes an assignment of each := that declares nothing.
func (d *draft) mendDeclarations() {
	for _, pos := range d.needless {
		path := d.pathTo(pos)
		switch stmt := path[slices.IndexFunc(path, isA[ast.Stmt])].(type) {
		case *ast.AssignStmt:
			d.retype(stmt.TokPos, ":=", "=")
		case *ast.RangeStmt:
			d.splice(d.offset(stmt.Key.Pos()), d.offset(stmt.Range), "")
		}
	}
}

func (t *translator) finish(d *draft) error {
	clauseEnd := d.offset(d.main.Name.End())
	t.Files = map[string]string{"main.go": d.src[:clauseEnd] + t.importBlock(d, d.main, t.names.blank) + d.src[clauseEnd:]}
	if d.supportText != "" {
		t.Files[supportName] = "package main" + t.importBlock(d, d.support, nil) + d.supportText
	}
	for name, text := range t.Files {
		formatted, err := format.Source([]byte(text))
		if err != nil {
			return err
		}
		t.Files[name] = string(formatted)
	}
	slices.Sort(t.Imports)
	t.Imports = slices.Compact(t.Imports)
	return nil
}

// importBlock imports what a file uses, in groups: the standard library, other modules, and gpnb.
func (t *translator) importBlock(d *draft, file *ast.File, blank []string) string {
	used := map[imported]bool{}
	for _, path := range blank {
		used[imported{"_", path}] = true
	}
	for n := range ast.Preorder(file) {
		id, _ := n.(*ast.Ident)
		if pkg, ok := d.info.Uses[id].(*types.PkgName); ok {
			used[imported{pkg.Name(), t.names.imports[pkg.Name()]}] = true
		}
	}
	var groups [3]string
	for _, i := range slices.SortedFunc(maps.Keys(used), func(a, b imported) int { return strings.Compare(a.path+" "+a.name, b.path+" "+b.name) }) {
		t.Imports = append(t.Imports, i.path)
		if i.name == t.names.packageName(i.path) {
			i.name = ""
		}
		group := 0
		if source.Within(i.path, source.Module) {
			group = 2
		} else if !isStandard(i.path) {
			group = 1
		}
		groups[group] += fmt.Sprintf("%s %q\n", i.name, i.path)
	}
	if len(used) == 0 {
		return "\n\n"
	}
	return "\n\nimport (\n" + strings.TrimSpace(strings.Join(groups[:], "\n")) + "\n)\n\n"
}

// isStandard tells the standard library by its paths, which have no domain. Nor need a user's folder.
func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".") && !slices.ContainsFunc(prelude.Added().With, func(a prelude.Addition) bool {
		return a.Dir != "" && source.Within(a.Path, first)
	})
}
