package cell

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Fault: yaegi gives an operand the type of the whole expression, even a shift's
// count, and takes a negative count for a huge one. Its && and || can read a
// stale operand. It compares an interface with a concrete value by that value's kind.
//
// So a count is a checked variable, && and || are if statements unless they join
// plain comparisons, and the two sides of a comparison have one type.

func (f *function) unary(e *ast.UnaryExpr) value {
	if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
		return f.newValue(f.literal(lit))
	}
	x := f.expr(e.X)
	switch e.Op {
	case token.AND:
		return f.address(x)
	case token.ARROW:
		return f.receive(x)[0]
	case token.ADD:
		return x
	}
	return compose(x.typ, token.UnaryPrec, "%s %s", e.Op, x.operand(token.UnaryPrec))
}

func (f *function) binary(e *ast.BinaryExpr) value {
	switch e.Op {
	case token.LAND, token.LOR:
		return f.shortCircuit(e)
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return f.convert(f.compare(e.Op, f.expr(e.X), f.expr(e.Y)), types.Default(f.typeOf(e)))
	}
	return f.arithmetic(e.Op, f.operandOf(e.Op, e.X), f.operandOf(e.Op, e.Y))
}

// operandOf lowers an operand of op. In a shift's count a constant can stay
// untyped, and be written 2.0 or be too large for an int.
func (f *function) operandOf(op token.Token, e ast.Expr) value {
	if tv := f.info.Types[e]; (op == token.SHL || op == token.SHR) && tv.Value != nil && hasInfo(tv.Type, types.IsUntyped) {
		return f.constant(tv.Value, types.Typ[types.Uint])
	}
	return f.expr(e)
}

func infix(t types.Type, op token.Token, x, y value) value {
	prec := op.Precedence()
	return compose(t, prec, "%s %s %s", x.operand(prec), op, y.operand(prec+1))
}

func (f *function) arithmetic(op token.Token, x, y value) value {
	if x.kind == symbol && y.kind == symbol {
		x = f.snapshot(x) // or yaegi would fold them, in its own way
	}
	return infix(x.typ, op, x, f.rightOperand(op, x.typ, y))
}

// rightOperand readies y for an operation on a value of type t.
func (f *function) rightOperand(op token.Token, t types.Type, y value) value {
	switch op {
	case token.SHL, token.SHR:
		y = f.atom(y)
		if y.kind != symbol && !hasInfo(y.typ, types.IsUnsigned) {
			y.risky = true
			y.checks = []string{compose(nil, 0, "if %s < %s { %s }", y, f.zero(y.typ), f.fault("negative shift amount")).text}
		}
	case token.QUO, token.REM:
		y.risky = y.risky || y.kind != symbol && hasInfo(t, types.IsInteger)
	}
	return y
}

func (f *function) compare(op token.Token, x, y value) value {
	if x.kind == untypedNil {
		x, y = y, x
	}
	if y.kind == untypedNil {
		if x.kind == symbol {
			x = f.snapshot(x)
		}
		return infix(boolType, op, x, y)
	}
	common := x.typ
	switch {
	case types.IsInterface(x.typ) != types.IsInterface(y.typ), types.IsInterface(x.typ) && !types.Identical(x.typ, y.typ):
		common = anyType
	case !types.AssignableTo(y.typ, x.typ):
		common = y.typ
	}
	v := infix(boolType, op, f.convert(x, common), f.convert(y, common))
	v.risky = v.risky || !is[*types.Basic](common) // an interface may hold what cannot be compared
	return v
}

func (f *function) shortCircuit(e *ast.BinaryExpr) value {
	t := types.Default(f.typeOf(e))
	x := f.expr(e.X)
	var y value
	setup := f.aside(func() { y = f.expr(e.Y) })
	if !f.ordered && setup == "" && y.checks == nil && isTest(x, e.Op.Precedence()) && isTest(y, e.Op.Precedence()+1) {
		return f.convert(infix(boolType, e.Op, x, y), t)
	}
	result := f.snapshot(f.convert(x, t))
	undecided := result
	if e.Op == token.LOR {
		undecided = compose(boolType, token.UnaryPrec, "!%s", result)
	}
	f.when(undecided, func() {
		f.body.WriteString(setup)
		f.noted = 0
		f.store(result, y)
	})
	return result
}

// isTest reports whether v is a comparison, or several joined at least as tightly as prec.
func isTest(v value, prec int) bool {
	return v.kind == compound && prec <= v.prec && v.prec <= token.EQL.Precedence()
}
