// Package dsl is the syntax of the covariance language: a tree, a parser and a
// printer whose output parses back to the same tree.
//
//	sum     = product { "+" product }
//	product = factor { "*" factor }
//	factor  = number | term | "(" sum ")"
//	term    = name [ "[" column { "," column } "]" ] [ "(" [ arg { "," arg } ] ")" ]
//	column  = name | quoted | number | expression
//	arg     = value | name { "=" value | "=" "@" name | "~" value | "in" bounds | "prior" prior }
//
// The first two arguments of changepoint are sums, and the arguments of custom follow
// an expression and "where". The package does not know which other terms exist,
// nor what they mean.
//
// Arithmetic on columns and parameters is a [Formula], which shares the clauses,
// the limits and the errors. So do the [Space] and the [Goals] of an experiment.
package dsl

// Limits on what [Parse] and [ParseFormula] accept.
const (
	MaxLength     = 100_000 // bytes
	MaxDepth      = 50      // nested brackets
	MaxParameters = 100     // after "where"
)

// An Expr is a [*Sum], [*Product], [*Scale] or [*Term].
type Expr interface {
	String() string
	// Pos is the byte offset at which the expression starts.
	Pos() int
}

// A Sum adds two or more covariances, none of them a Sum.
type Sum struct{ Summands []Expr }

// A Product multiplies two or more factors, none of them a Product.
type Product struct{ Factors []Expr }

// A Scale is a number that stands as a factor, as in 4*se.
type Scale struct {
	Value  float64
	Offset int
}

// A Term is a named covariance, such as se[age](l=2).
type Term struct {
	Name    string // in lower case
	Columns []Column
	Parts   []Expr // the two sides of a changepoint
	Body    Node   // the formula of a custom term
	Args    []Arg
	Offset  int
}

func (s *Sum) Pos() int     { return s.Summands[0].Pos() }
func (p *Product) Pos() int { return p.Factors[0].Pos() }
func (s *Scale) Pos() int   { return s.Offset }
func (t *Term) Pos() int    { return t.Offset }

// Operands returns the summands, the factors or a changepoint's parts of e.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Sum:
		return e.Summands
	case *Product:
		return e.Factors
	case *Term:
		return e.Parts
	}
	return nil
}

// WalkTerms calls visit for each term of e from left to right, a changepoint before its parts.
func WalkTerms(e Expr, visit func(*Term)) {
	if t, ok := e.(*Term); ok {
		visit(t)
	}
	for _, operand := range Operands(e) {
		WalkTerms(operand, visit)
	}
}

// A Column is an input of a term: an expression if it has one, or else a column
// by name or, if the name is empty, by index.
type Column struct {
	Name       string
	Index      int
	Expression Node
	Offset     int
}

// An Arg says what is known of one parameter. With only a name, it is fitted.
type Arg struct {
	Name   string    // a term's is in lower case, or empty for a positional value
	Fixed  *Value    // l=1
	Tie    string    // l=@a, in lower case
	Start  *Value    // l~2
	Bounds []Literal // l in [1,5]: none or two
	Prior  *Prior    // l prior lognormal(0,1)
	Offset int
}

// A Prior is a named distribution with its arguments.
type Prior struct {
	Name   string // in lower case
	Args   []Literal
	Offset int
}

// A Value is one literal or a list of them.
type Value struct {
	Items []Literal
	List  bool
}

// A Literal is a number, a span of time, a date or a text.
type Literal struct {
	Kind   Kind
	Number float64 // as written; for a Date, days since 1970-01-01 UTC
	Unit   string  // of a Duration or a Rate: s, min, h, d, w or y
	Text   string
	Offset int
}

// A Kind is a way to write a literal.
type Kind int

// The kinds of literal.
const (
	Number   Kind = iota // 2.5
	Duration             // 30d
	Rate                 // 2/y
	Date                 // 2020-03-01
	Text                 // "north"
)

var daysPer = map[string]float64{"s": 1.0 / 86400, "min": 1.0 / 1440, "h": 1.0 / 24, "d": 1, "w": 7, "y": 365.25}

// Float returns the literal's number, with time counted in days.
func (l Literal) Float() float64 {
	switch l.Kind {
	case Duration:
		return l.Number * daysPer[l.Unit]
	case Rate:
		return l.Number / daysPer[l.Unit]
	}
	return l.Number
}
