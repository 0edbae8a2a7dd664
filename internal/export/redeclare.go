package export

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A cell may declare a name again. With another type it is a new thing, and gets a new name. With
// the same, earlier functions see the new one while pointers keep the old, and the program does
// the least that gives both:
//
//	                        no function uses it    a function uses it
//	a variable              assign to it           assign to it
//	... that is pointed to  a new name             hold it by a pointer, and set that
//	a function              a new name             hold it in a variable, and set that
//
// No variable can hold a method or a generic function, so those choose a body by a counter.

// An entity is what has one name in the program.
type entity struct {
	versions []*version
	name     string
	captured bool
	global   bool   // a variable that is declared outside func run
	pointer  bool   // the variable points to the storage of the current version
	late     bool   // a String method that values of its type lack at first
	counter  string // if it has several bodies, the variable that chooses one
}

func (e *entity) first() *version { return e.versions[0] }
func (e *entity) last() *version  { return e.versions[len(e.versions)-1] }

func (e *entity) any(test func(*version) bool) bool { return slices.ContainsFunc(e.versions, test) }

// distinct returns the versions that are not repeats.
func (e *entity) distinct() []*version {
	return slices.DeleteFunc(slices.Clone(e.versions), func(v *version) bool { return v.repeat })
}

// isSwitched reports whether it chooses a body by a counter.
func (e *entity) isSwitched() bool {
	v := e.first()
	return e.isAtTimesAbsent() || len(e.distinct()) > 1 && v.decl != nil && (v.isMethod() || v.decl.Type.TypeParams != nil)
}

func (e *entity) isVariable() bool {
	return is[*types.Var](e.first().obj) || len(e.distinct()) > 1 && !e.isSwitched()
}

// isEarly reports whether it is a local variable that must be declared before the function that
// encloses its first unit.
func (e *entity) isEarly() bool {
	shared := len(e.versions) > 1 || e.first().elsewhere
	return e.isVariable() && !e.global && e.first().unit.enclosed && shared
}

// resolve gathers the versions into entities.
func (t *translator) resolve() {
	latest := map[any]*entity{}
	for _, v := range t.versions {
		thing := v.thing
		if v.isStringer() { // which stays one thing even if it is removed for a while
			thing = [2]any{v.owner(), v.hasPointerReceiver()}
		}
		e := latest[thing]
		if e == nil || !e.takes(v) {
			e = new(entity)
			latest[thing] = e
			t.entities = append(t.entities, e)
		}
		v.entity = e
		e.versions = append(e.versions, v)
		e.captured = e.captured || v.captured || v.recursive && v.asValue
	}
	for _, e := range t.entities {
		e.global = e.isVariable() && e.any(func(v *version) bool { return v.byFunction || v.decl != nil })
	}
	t.reviewMethods()
}

// takes reports whether v, which declares the same thing again, can join e.
func (e *entity) takes(v *version) bool {
	addressed := e.any(func(v *version) bool { return v.addressed })
	// A function may be called before the statement that declares its variable again.
	watched := e.captured || v.decl == nil && v.byFunction
	switch {
	case v.decl != nil && !e.isVariable() && !e.last().removed && v.fingerprint() == e.last().fingerprint():
		v.repeat = true
	case v.isMethod(): // an interface may call it from anywhere
	case watched:
		e.pointer = addressed
	default:
		return !addressed && v.decl == nil && e.last().decl == nil
	}
	return true
}

// fingerprint returns a function's text and the meanings of its names.
func (v *version) fingerprint() string {
	u := v.unit
	var b strings.Builder
	b.WriteString(u.Code[u.Offset(v.decl.Pos()):u.Offset(v.decl.End())])
	for n := range ast.Preorder(v.decl) {
		id, _ := n.(*ast.Ident)
		obj := u.Info.Uses[id]
		if pkg, ok := obj.(*types.PkgName); ok {
			b.WriteString(" " + pkg.Imported().Path())
		} else if used := u.refers[id]; used != nil {
			fmt.Fprintf(&b, " %v", used.thing)
		} else {
			b.WriteString(" " + pathOf(obj))
		}
	}
	return b.String()
}
