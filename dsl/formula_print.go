package dsl

import (
	"strconv"
	"strings"
	"unicode"
)

func (f *Formula) String() string {
	if len(f.Where) == 0 {
		return f.Body.String()
	}
	return f.Body.String() + " where " + join(f.Where, ", ")
}

func (c *Constant) String() string { return c.Value.String() }
func (c *Call) String() string     { return format(c) }
func (n *Negation) String() string { return format(n) }
func (b *Binary) String() string   { return format(b) }
func (b *Brackets) String() string { return format(b) }

func (n *Name) String() string {
	name := n.Text
	if n.Quoted {
		name = strconv.Quote(name)
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._", r)
	}
	switch {
	case n.Level == "":
		return name
	case strings.ContainsFunc(n.Level, special):
		return name + "[" + strconv.Quote(n.Level) + "]"
	}
	return name + "[" + n.Level + "]"
}

func format(n Node) string {
	var out strings.Builder
	write(&out, n, true)
	return out.String()
}

// compact writes an expression that stands inside a term.
func compact(n Node) string {
	var out strings.Builder
	write(&out, n, false)
	return out.String()
}

// write puts spaces around + and - outside all brackets, where they set the summands apart.
func write(out *strings.Builder, n Node, outermost bool) {
	switch n := n.(type) {
	case *Call:
		out.WriteString(n.Func + "(")
		for k, arg := range n.Args {
			if k > 0 {
				out.WriteByte(',')
			}
			write(out, arg, false)
		}
		out.WriteByte(')')
	case *Negation:
		out.WriteByte('-')
		write(out, n.X, false)
	case *Brackets:
		out.WriteByte('(')
		write(out, n.X, false)
		out.WriteByte(')')
	case *Binary:
		write(out, n.X, outermost)
		spaced := outermost && (n.Op == '+' || n.Op == '-')
		if spaced || n.Op == '-' && startsWithConstant(n.Y) && endsWithConstant(n.X) { // 2020-10-10 would be a date
			out.WriteString(" " + string(n.Op) + " ")
		} else {
			out.WriteRune(n.Op)
		}
		write(out, n.Y, false)
	default:
		out.WriteString(n.String())
	}
}

func startsWithConstant(n Node) bool {
	if b, ok := n.(*Binary); ok {
		return startsWithConstant(b.X)
	}
	_, ok := n.(*Constant)
	return ok
}

func endsWithConstant(n Node) bool {
	switch n := n.(type) {
	case *Binary:
		return endsWithConstant(n.Y)
	case *Negation:
		return endsWithConstant(n.X)
	}
	_, ok := n.(*Constant)
	return ok
}
