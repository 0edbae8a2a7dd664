package export

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// A speller writes types with the program's names, which [types.TypeString] cannot: a cell's type
// may have been renamed.
type speller struct {
	*translator
	hidden types.Type // a part that the program has no name for
}

func (s *speller) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		if name, ok := s.nameOfType(t.Obj(), t.TypeArgs()); ok {
			return name
		}
		return s.spell(t.Rhs())
	case *types.Named:
		name, ok := s.nameOfType(t.Obj(), t.TypeArgs())
		if !ok {
			s.hidden = t
		}
		return name
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", s.spell(t.Key()), s.spell(t.Elem()))
	case *types.Chan:
		element := s.spell(t.Elem())
		if strings.HasPrefix(element, "<-") {
			element = "(" + element + ")"
		}
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + element
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return s.fields(t)
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			s.needAccess(m, t)
			methods = append(methods, m.Name()+s.signature(m.Signature()))
		}
		if methods == nil {
			return "any"
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return t.String()
}

func (s *speller) nameOfType(obj *types.TypeName, arguments *types.TypeList) (name string, ok bool) {
	switch v := s.current[obj]; {
	case obj.Pkg() == nil:
		name = obj.Name()
	case v != nil:
		name = v.entity.name
	case cell.Declared(obj) || !obj.Exported() || !s.canImport(pathOf(obj)):
		return "", false
	default:
		name = s.names.pkg(pathOf(obj)) + "." + obj.Name()
	}
	var list []string
	for t := range arguments.Types() {
		list = append(list, s.spell(t))
	}
	if list != nil {
		name += "[" + strings.Join(list, ", ") + "]"
	}
	return name, true
}

func (s *speller) canImport(path string) bool {
	_, err := s.library.Import(path)
	return err == nil
}

// needAccess notes that t cannot be written if it has another package's unexported member.
func (s *speller) needAccess(member types.Object, t types.Type) {
	if !member.Exported() && !cell.Declared(member) {
		s.hidden = t
	}
}

func (s *speller) signature(sig *types.Signature) string {
	list := func(tuple *types.Tuple) (all []string) {
		for v := range tuple.Variables() {
			all = append(all, s.spell(v.Type()))
		}
		return all
	}
	params := list(sig.Params())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	return "(" + strings.Join(params, ", ") + ") (" + strings.Join(list(sig.Results()), ", ") + ")" // gofmt drops needless brackets
}

func (s *speller) fields(t *types.Struct) string {
	var fields []string
	for i := range t.NumFields() {
		f := t.Field(i)
		s.needAccess(f, t)
		field := s.spell(f.Type())
		if !f.Embedded() {
			field = f.Name() + " " + field
		}
		if t.Tag(i) != "" {
			field += " " + strconv.Quote(t.Tag(i))
		}
		fields = append(fields, field)
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}
