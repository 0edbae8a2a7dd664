package cell

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A substitution replaces the type parameters of one generic function.
type substitution struct {
	context *types.Context
	within  ast.Node // the function
	args    []types.Type
	types   map[types.Type]types.Type // each type parameter's argument, and the results so far
}

// subst returns t with the type parameters replaced. S may be nil.
func (s *substitution) subst(t types.Type) types.Type {
	if s == nil {
		return t
	}
	if s.types[t] == nil {
		s.types[t] = s.rebuild(types.Unalias(t))
	}
	return s.types[t]
}

func (s *substitution) rebuild(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.TypeParam:
		if arg := s.types[t]; arg != nil {
			return arg
		}
	case *types.Pointer:
		return types.NewPointer(s.subst(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.subst(t.Elem()))
	case *types.Array:
		return types.NewArray(s.subst(t.Elem()), t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), s.subst(t.Elem()))
	case *types.Map:
		return types.NewMap(s.subst(t.Key()), s.subst(t.Elem()))
	case *types.Tuple:
		return s.tuple(t)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, s.tuple(t.Params()), s.tuple(t.Results()), t.Variadic())
	case *types.Struct:
		fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
		for i := range fields {
			f := t.Field(i)
			fields[i], tags[i] = types.NewField(f.Pos(), f.Pkg(), f.Name(), s.subst(f.Type()), f.Embedded()), t.Tag(i)
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		var methods []*types.Func
		for m := range t.Methods() {
			methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), s.rebuild(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case *types.Named:
		return s.named(t)
	}
	return t
}

func (s *substitution) tuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, param(v.Name(), s.subst(v.Type())))
	}
	return types.NewTuple(vars...)
}

func (s *substitution) named(t *types.Named) types.Type {
	args := typeList(t.TypeArgs())
	for i, arg := range args {
		args[i] = s.subst(arg)
	}
	if obj := t.Obj(); Declared(obj) && s.within.Pos() <= obj.Pos() && obj.Pos() < s.within.End() {
		return s.local(t, args)
	}
	if len(args) == 0 {
		return t
	}
	inst, _ := types.Instantiate(s.context, t.Origin(), args, false) // only validation can fail
	return inst
}

// local returns a type that the function declares, which is a new one in each instance.
func (s *substitution) local(t *types.Named, args []types.Type) types.Type {
	for from, to := range s.types {
		if other, ok := from.(*types.Named); ok && to != nil && types.Identical(other, t) {
			return to
		}
	}
	var names []string
	for _, arg := range slices.Concat(s.args, args) {
		names = append(names, types.TypeString(arg, (*types.Package).Name))
	}
	obj := t.Obj()
	fresh := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name()+"["+strings.Join(names, ",")+"]", nil), nil, nil)
	s.types[t], s.types[fresh] = fresh, fresh
	fresh.SetUnderlying(s.subst(t.Underlying()))
	return fresh
}
