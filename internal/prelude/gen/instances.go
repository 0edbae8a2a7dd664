package main

import (
	"go/types"
	"slices"

	"github.com/gpnb/gpnb/internal/cell"
)

// A generic has no compiled form but its instances, and which of them cells will
// want is not known. So an added package's are compiled for the usual types.
var usualTypes = []types.Type{types.Typ[types.Float64], types.Typ[types.Int], types.Typ[types.String]}

// maxFreeParams holds a generic to nine instances.
const maxFreeParams = 2

func typeParams(obj types.Object) []*types.TypeParam {
	if generic, ok := obj.Type().(interface {
		TypeParams() *types.TypeParamList
		TypeArgs() *types.TypeList
	}); ok && generic.TypeArgs().Len() > 0 {
		return nil // a variable's type, or an alias's, may be an instance
	}
	if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		return slices.Collect(generic.TypeParams().TypeParams())
	}
	return nil
}

// instances returns the names of a generic's instances for the usual types that it takes.
func instances(obj types.Object) (names []string) {
	params := typeParams(obj)
	free := slices.DeleteFunc(slices.Clone(params), func(p *types.TypeParam) bool { return elementParam(p) != nil })
	if len(free) > maxFreeParams {
		return nil
	}
	for _, choice := range choices(len(free)) {
		args := make([]types.Type, len(params))
		for i, p := range free {
			args[p.Index()] = choice[i]
		}
		for i, p := range params {
			if element := elementParam(p); element != nil && args[element.Index()] != nil {
				args[i] = types.NewSlice(args[element.Index()])
			}
		}
		if slices.Contains(args, nil) {
			continue
		}
		if _, err := types.Instantiate(nil, obj.Type(), args, true); err == nil {
			names = append(names, cell.InstanceName(obj, args))
		}
	}
	return names
}

// elementParam returns E for the parameter S ~[]E, or nil.
func elementParam(p *types.TypeParam) *types.TypeParam {
	constraint := p.Constraint().Underlying().(*types.Interface)
	if constraint.NumEmbeddeds() != 1 {
		return nil
	}
	t := constraint.EmbeddedType(0)
	if union, ok := t.(*types.Union); ok && union.Len() == 1 {
		t = union.Term(0).Type()
	}
	slice, ok := t.(*types.Slice)
	if !ok {
		return nil
	}
	element, _ := slice.Elem().(*types.TypeParam)
	return element
}

// choices returns every list of n usual types.
func choices(n int) [][]types.Type {
	if n == 0 {
		return [][]types.Type{nil}
	}
	var all [][]types.Type
	for _, rest := range choices(n - 1) {
		for _, t := range usualTypes {
			all = append(all, append(slices.Clone(rest), t))
		}
	}
	return all
}
