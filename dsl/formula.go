package dsl

// A Formula is an arithmetic expression with the parameters that it declares,
// such as top/(1+exp(-x/s)) where top, s~2.
//
//	formula    = expression [ "where" arg { "," arg } ]
//	expression = summand { ( "+" | "-" ) summand }
//	summand    = signed { ( "*" | "/" ) signed }
//	signed     = "-" signed | operand [ "^" signed ]
//	operand    = number | duration | date | column | call | "(" expression ")"
//	column     = ( name | quoted ) [ "[" level "]" ]
//	call       = name "(" expression { "," expression } ")"
//
// The package does not know which functions exist, nor which names are columns.
type Formula struct {
	Body  Node
	Where []Arg // each has a name, in the letter case that was written
}

// A Node is a part of an expression: a [*Constant], [*Name], [*Call],
// [*Negation], [*Binary] or [*Brackets].
type Node interface {
	String() string
	// Pos is the byte offset at which the node starts.
	Pos() int
	// End is the byte offset just after it.
	End() int
}

// A Constant is a number, a span of time or a date. It has no sign.
type Constant struct {
	Value     Literal
	EndOffset int
}

// A Name stands for a column, a parameter or pi.
type Name struct {
	Text              string
	Quoted            bool   // then it is a column's
	Level             string // in trt[drug], which is 1 at that level of a column and 0 at the rest
	Offset, EndOffset int
}

// A Call applies a function, as in log(conc).
type Call struct {
	Func              string // in lower case
	Args              []Node
	Offset, EndOffset int
}

// A Negation is -X.
type Negation struct {
	X      Node
	Offset int
}

// A Binary is X Op Y, where Op is one of + - * / ^.
type Binary struct {
	Op   rune
	X, Y Node
}

// Brackets are (X). They stay in the tree, since a mean gives (a+b) one coefficient and a+b two.
type Brackets struct {
	X                 Node
	Offset, EndOffset int
}

func (c *Constant) Pos() int { return c.Value.Offset }
func (n *Name) Pos() int     { return n.Offset }
func (c *Call) Pos() int     { return c.Offset }
func (n *Negation) Pos() int { return n.Offset }
func (b *Binary) Pos() int   { return b.X.Pos() }
func (b *Brackets) Pos() int { return b.Offset }

func (c *Constant) End() int { return c.EndOffset }
func (n *Name) End() int     { return n.EndOffset }
func (c *Call) End() int     { return c.EndOffset }
func (n *Negation) End() int { return n.X.End() }
func (b *Binary) End() int   { return b.Y.End() }
func (b *Brackets) End() int { return b.EndOffset }

// Walk calls visit for n and then, if that returns true, for each part of n from left to right.
func Walk(n Node, visit func(Node) bool) {
	if !visit(n) {
		return
	}
	switch n := n.(type) {
	case *Call:
		for _, arg := range n.Args {
			Walk(arg, visit)
		}
	case *Negation:
		Walk(n.X, visit)
	case *Binary:
		Walk(n.X, visit)
		Walk(n.Y, visit)
	case *Brackets:
		Walk(n.X, visit)
	}
}
