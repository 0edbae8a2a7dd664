package session

import (
	"context"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"time"
)

// gracePeriod is how long a stopped cell waits for a search or a study to hand over its best so far.
const gracePeriod = 5 * time.Second

// keepPartial shows the results of interrupted work and puts each in a new variable.
// It returns a sentence for each. The variables are those that the interrupted
// statement was about to declare.
func (s *Session) keepPartial(ctx context.Context, results []any, variables []*types.Var) (notes []string) {
	for _, result := range results {
		t, err := s.typeOf(result)
		if err != nil {
			notes = append(notes, fmt.Sprintf("The partial result is lost: %v.", err))
			continue
		}
		name := s.freeName(t, variables)
		s.machine.Define(name, t, result)
		notes = append(notes, fmt.Sprintf("The partial result is kept in the variable %s.", name))
		if err := s.machine.Do(context.WithoutCancel(ctx), func() { s.screen.show(result) }); err != nil {
			notes = append(notes, fmt.Sprintf("It cannot be shown: %v.", err))
		}
	}
	return notes
}

// typeOf returns the type that cells give to a pointer to a library's type.
func (s *Session) typeOf(pointer any) (types.Type, error) {
	named := reflect.TypeOf(pointer).Elem()
	pkg, err := s.library.Import(named.PkgPath())
	if err != nil {
		return nil, err
	}
	return types.NewPointer(pkg.Scope().Lookup(named.Name()).Type()), nil
}

// freeName names a partial result of type t, which must not replace anything:
// r for r := gp.Search(x, y) if there is no r yet, or else partial, partial2 and so on.
func (s *Session) freeName(t types.Type, variables []*types.Var) string {
	i := slices.IndexFunc(variables, func(v *types.Var) bool { return types.Identical(v.Type(), t) })
	if i >= 0 && s.Scope().Lookup(variables[i].Name()) == nil {
		return variables[i].Name()
	}
	name := "partial"
	for n := 2; s.Scope().Lookup(name) != nil; n++ {
		name = fmt.Sprint("partial", n)
	}
	return name
}
