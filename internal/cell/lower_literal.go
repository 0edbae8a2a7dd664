package cell

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// Fault: yaegi guesses the types of a literal's elements, wrongly where they are
// elided or are operations, and replaces the variable to which it is assigned.
//
// So a literal has its type written, has only names as elements, and goes into a temporary.

func (f *function) literal(e *ast.CompositeLit) value {
	t := f.typeOf(e)
	if e.Type == nil && is[*types.Pointer](t) { // {…} for &T{…}
		return f.newValue(f.literalOf(e, pointee(t))).as(t)
	}
	return f.literalOf(e, t)
}

func (f *function) literalOf(e *ast.CompositeLit, t types.Type) value {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return f.structLiteral(e, t, u)
	case *types.Map:
		return f.mapLiteral(e, t, u)
	}
	keys, values := make([]int64, len(e.Elts)), make([]value, len(e.Elts))
	next := int64(0)
	for i, elt := range e.Elts {
		key, x := keyAndValue(elt)
		if key != nil {
			next, _ = constant.Int64Val(constant.ToInt(f.info.Types[key].Value))
		}
		keys[i], values[i] = next, f.expr(x)
		next++
	}
	for i, v := range values {
		values[i] = f.atom(f.convert(v, elementType(t)))
		if keys[i] != int64(i) || i > 0 && keys[i-1] != int64(i-1) {
			values[i] = compose(nil, token.LowestPrec, "%d: %s", keys[i], values[i])
		}
	}
	return f.build(t, values)
}

func elementType(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

func keyAndValue(elt ast.Expr) (key, value ast.Expr) {
	if kv, ok := elt.(*ast.KeyValueExpr); ok {
		return kv.Key, kv.Value
	}
	return nil, elt
}

// build returns t{elements}. The parentheses keep it out of the temporary's slot.
func (f *function) build(t types.Type, elements []value) value {
	return f.snapshot(compose(t, token.HighestPrec, "(%s{%s})", f.link.Type(t), list(elements)))
}

func (f *function) structLiteral(e *ast.CompositeLit, t types.Type, s *types.Struct) value {
	if len(e.Elts) == 0 {
		return f.zero(t)
	}
	fields, values := make([]int, len(e.Elts)), make([]value, len(e.Elts))
	for i, elt := range e.Elts {
		key, x := keyAndValue(elt)
		fields[i], values[i] = i, f.expr(x)
		for j := range s.NumFields() {
			if key != nil && s.Field(j).Name() == key.(*ast.Ident).Name {
				fields[i] = j
			}
		}
	}
	var elements []value
	for i, v := range values {
		field := s.Field(fields[i])
		if !Declared(field) {
			v = f.guard(v)
		}
		v = f.atom(f.convert(v, field.Type()))
		if field.Name() != "_" {
			elements = append(elements, compose(nil, token.LowestPrec, "%s: %s", FieldName(s, fields[i]), v))
		}
	}
	return f.build(t, elements)
}

func (f *function) mapLiteral(e *ast.CompositeLit, t types.Type, m *types.Map) value {
	var pairs [][2]value
	for _, elt := range e.Elts {
		key, x := keyAndValue(elt)
		pairs = append(pairs, [2]value{f.expr(key), f.expr(x)})
	}
	result := f.build(t, nil)
	for _, pair := range pairs {
		key := f.convert(pair[0], m.Key())
		f.put(target{place: result, key: &key}, pair[1])
	}
	return result
}

// newValue returns a pointer to a new variable that holds v.
func (f *function) newValue(v value) value {
	p := f.newZero(v.typ)
	f.emit("*%s = %s", p, v)
	return p
}

func (f *function) newZero(t types.Type) value {
	return f.snapshot(compose(types.NewPointer(t), token.HighestPrec, "new(%s)", f.link.Type(t)))
}
