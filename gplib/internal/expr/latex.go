package expr

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/dsl"
)

// LaTeX writes e as a formula. The symbol of each variable and parameter comes from
// name, or if that is nil from [LaTeXName].
func (e *Expr) LaTeX(name func(Symbol) string) string {
	if name == nil {
		name = func(s Symbol) string {
			if s.Class == Parameter {
				return LaTeXName(e.scope.Parameters[s.Index])
			}
			return LaTeXName(e.scope.Variables[s.Index])
		}
	}
	return typesetter{e, name}.step(len(e.steps) - 1)
}

// LaTeXName writes a user's name as one symbol. Only its letters, digits and points
// are kept, so nothing in it is a command.
func LaTeXName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return r
		}
		return ' '
	}, name)
	if len(plain) == 1 && unicode.IsLetter(rune(plain[0])) {
		return plain
	}
	return `\text{` + plain + `}`
}

type typesetter struct {
	*Expr
	name func(Symbol) string
}

// How tightly a step holds together when it is typeset.
const (
	additive = iota
	signed
	multiplicative
	stacked // a fraction or a power
	atomic
)

func (t typesetter) tightness(k int) int {
	switch t.steps[k].function {
	case &sum, &difference:
		return additive
	case &negation:
		return signed
	case &product:
		return multiplicative
	case &quotient, &power:
		return stacked
	}
	return atomic
}

// operand writes step k, in brackets if it is looser than least.
func (t typesetter) operand(k, least int) string {
	if t.tightness(k) < least {
		return `\left(` + t.step(k) + `\right)`
	}
	return t.step(k)
}

func (t typesetter) step(k int) string {
	s := t.steps[k]
	switch s.function {
	case nil:
		return t.leaf(s)
	case &equality:
		return `\left[` + t.step(s.args[0]) + "=" + LaTeXName(s.syntax.(*dsl.Name).Level) + `\right]`
	case &sum:
		return t.step(s.args[0]) + "+" + t.operand(s.args[1], multiplicative)
	case &difference:
		return t.step(s.args[0]) + "-" + t.operand(s.args[1], multiplicative)
	case &negation:
		return "-" + t.operand(s.args[0], multiplicative)
	case &product:
		return t.operand(s.args[0], signed) + `\cdot ` + t.operand(s.args[1], multiplicative)
	case &quotient:
		return `\frac{` + t.step(s.args[0]) + "}{" + t.step(s.args[1]) + "}"
	case &power:
		return "{" + t.operand(s.args[0], atomic) + "}^{" + t.step(s.args[1]) + "}"
	}
	args := make([]string, len(s.args))
	for a, arg := range s.args {
		args[a] = t.step(arg)
	}
	if s.function.latex != "" {
		return fmt.Sprintf(s.function.latex, strings.Join(args, ","))
	}
	return `\operatorname{` + s.function.Name + `}\left(` + strings.Join(args, ",") + `\right)`
}

func (t typesetter) leaf(s step) string {
	if c, ok := s.syntax.(*dsl.Constant); ok {
		return `\text{` + c.String() + `}`
	}
	if s.symbol.Class == Pi {
		return `\pi `
	}
	return "{" + t.name(s.symbol) + "}"
}
