package mean

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/near"
)

// formulaKind is that of every mean that is not a word of the catalog.
var formulaKind = Kind{Name: "formula"}

// Calls are the functions that only a mean has.
var Calls = []*expr.Function{
	{Name: factorCall, Args: []string{"column"}, Doc: "contrasts between the values of a column"},
	{Name: offsetCall, Args: []string{"x"}, Doc: "a summand with no coefficient"},
}

const factorCall, offsetCall = "factor", "offset"

// A Formula is a mean such as "dose + trt + offset(log(n)) + a*exp(-t/s) where a, s", bound
// to the columns of some data. What it takes from the rows is a [Design].
type Formula struct {
	Scope     expr.Scope
	Intercept bool          // no summand is 0
	Params    []param.Param // as they are declared
	Curve     *expr.Expr    // the sum of the summands with parameters; may be nil

	columns []cov.Column
	dates   []bool     // which of Params were given as dates
	linear  []summand  // those with coefficients
	offset  *expr.Expr // the sum of the other offsets; may be nil
	offsets []int      // the columns that stand only in offsets
}

// A summand is a number times the contrasts of some factors.
type summand struct {
	syntax  dsl.Node
	negated bool
	number  *expr.Expr
	factors []factor
}

// A factor is a column that is read as levels.
type factor struct {
	syntax dsl.Node
	column int
}

// Bind resolves a formula against some columns. A mistake is a [*dsl.Error].
func Bind(source string, columns []cov.Column) (*Formula, error) {
	tree, err := dsl.ParseFormula(source)
	if err != nil {
		return nil, err
	}
	f := &Formula{Intercept: true, columns: columns, Scope: newScope(source, tree, columns)}
	f.Scope.Level = f.level
	if err := f.checkLoneWord(tree); err != nil {
		return nil, err
	}
	if err := f.bindSummands(tree.Body); err != nil {
		return nil, err
	}
	return f, f.bindParams(tree.Where)
}

// RefuseOutput explains a formula that [Bind] has refused, if it names the output. Otherwise it returns nil.
func RefuseOutput(source string, columns []cov.Column, output string) error {
	tree, err := dsl.ParseFormula(source)
	if err != nil {
		return nil
	}
	scope := newScope(source, tree, columns)
	var refusal error
	dsl.Walk(tree.Body, func(n dsl.Node) bool {
		name, ok := n.(*dsl.Name)
		if !ok || refusal != nil {
			return true
		}
		_, unknown := scope.Resolve(name)
		if typed := near.Fold(name.Text); unknown != nil && (typed == near.Fold(output) || typed == "y") {
			refusal = scope.Errorf(n, "%s is what the model predicts, so its mean cannot read it; write a formula in the columns of x: %s",
				phrase.Quote(name.Text), phrase.List(scope.Variables))
		}
		return true
	})
	return refusal
}

func newScope(source string, tree *dsl.Formula, columns []cov.Column) expr.Scope {
	return expr.Scope{
		Source: source, Noun: "column", Variables: obs.Names(columns), Others: otherColumns,
		Parameters: list.Map(tree.Where, func(a dsl.Arg) string { return a.Name }),
	}
}

const otherColumns = "A mean reads only the columns of x. "

// checkLoneWord refuses one word that is no column, as it may be a slip for a mean of the catalog.
func (f *Formula) checkLoneWord(tree *dsl.Formula) error {
	word, ok := tree.Body.(*dsl.Name)
	if !ok || tree.Where != nil || word.Quoted {
		return nil
	}
	if _, err := lookup.Find("column", word.Text, f.Scope.Variables); err != nil {
		return fmt.Errorf("there is no mean %s, and %w. %sWrite a formula in those, or choose from %s",
			phrase.Quote(word.Text), err, otherColumns, strings.Join(Names(), ", "))
	}
	return nil
}

// signed is a summand with the sign before it.
type signed struct {
	dsl.Node
	negated bool
}

func (s signed) value() dsl.Node {
	if s.negated {
		return &dsl.Negation{X: s.Node, Offset: s.Pos()}
	}
	return s.Node
}

func summands(n dsl.Node) (all []signed) {
	for {
		b, ok := n.(*dsl.Binary)
		if !ok || b.Op != '+' && b.Op != '-' {
			break
		}
		all = append(all, signed{b.Y, b.Op == '-'})
		n = b.X
	}
	if negation, ok := n.(*dsl.Negation); ok {
		all = append(all, signed{negation.X, true})
	} else {
		all = append(all, signed{n, false})
	}
	slices.Reverse(all)
	return all
}

func (f *Formula) bindSummands(body dsl.Node) (err error) {
	var curves, offsets []dsl.Node
	var inOffsets, elsewhere []int
	for _, s := range summands(body) {
		inner, isOffset := argumentOf(s.Node, offsetCall)
		if isOffset {
			s.Node = inner
		}
		columns, fitted, err := f.reads(s.Node)
		if err != nil {
			return err
		}
		if isOffset {
			inOffsets = append(inOffsets, columns...)
		} else {
			elsewhere = append(elsewhere, columns...)
		}
		switch {
		case fitted:
			curves = append(curves, s.value())
		case isOffset:
			offsets = append(offsets, s.value())
		case columns == nil:
			err = f.bindConstant(s)
		default:
			err = f.bindLinear(s)
		}
		if err != nil {
			return err
		}
	}
	f.offsets = list.Filter(inOffsets, func(j int) bool { return !slices.Contains(elsewhere, j) })
	f.offset, err = f.bindSum(offsets)
	if err != nil {
		return err
	}
	f.Curve, err = f.bindSum(curves)
	return err
}

// argumentOf returns the argument of n, if n calls that function with one.
func argumentOf(n dsl.Node, function string) (dsl.Node, bool) {
	if c, ok := n.(*dsl.Call); ok && c.Func == function && len(c.Args) == 1 {
		return c.Args[0], true
	}
	return nil, false
}

// reads returns the columns in n, and whether it has a parameter.
func (f *Formula) reads(n dsl.Node) (columns []int, fitted bool, err error) {
	dsl.Walk(n, func(n dsl.Node) bool {
		if name, ok := n.(*dsl.Name); ok && err == nil {
			var symbol expr.Symbol
			symbol, err = f.Scope.Resolve(name)
			if symbol.Class == expr.Variable {
				columns = append(columns, symbol.Index)
			}
			fitted = fitted || symbol.Class == expr.Parameter
		}
		return true
	})
	return columns, fitted, err
}

func (f *Formula) bindConstant(s signed) error {
	switch text := s.value().String(); text {
	case "0":
		f.Intercept = false
	case "1":
	case "-1":
		return f.Scope.Errorf(s, `to leave out the intercept, begin with "0 +"`)
	default:
		return f.Scope.Errorf(s, `%.40s would get a coefficient, and be a second intercept; for a known constant write "0 + offset(%.40[1]s)"`, text)
	}
	return nil
}

func (f *Formula) bindLinear(s signed) (err error) {
	linear := summand{syntax: s.Node, negated: s.negated}
	s.Node = f.takeFactors(s.Node, &linear.factors)
	linear.number, err = f.bindNumber(s.value())
	f.linear = append(f.linear, linear)
	return err
}

// takeFactors returns a product with 1 in the place of each factor, and lists those from left to right.
func (f *Formula) takeFactors(n dsl.Node, factors *[]factor) dsl.Node {
	switch n := n.(type) {
	case *dsl.Negation:
		return &dsl.Negation{X: f.takeFactors(n.X, factors), Offset: n.Offset}
	case *dsl.Binary:
		if n.Op == '*' {
			return &dsl.Binary{Op: '*', X: f.takeFactors(n.X, factors), Y: f.takeFactors(n.Y, factors)}
		}
		if n.Op == '/' {
			return &dsl.Binary{Op: '/', X: f.takeFactors(n.X, factors), Y: n.Y}
		}
	}
	inner, declared := argumentOf(n, factorCall)
	if !declared {
		inner = n
	}
	j, isColumn := f.wholeColumn(inner)
	if !isColumn || !declared && f.columns[j].Levels == nil {
		return n
	}
	*factors = append(*factors, factor{n, j})
	return &dsl.Constant{Value: dsl.Literal{Number: 1, Offset: n.Pos()}, EndOffset: n.End()}
}

// wholeColumn returns the column that n is, if it is one.
func (f *Formula) wholeColumn(n dsl.Node) (int, bool) {
	name, ok := n.(*dsl.Name)
	if !ok || name.Level != "" {
		return 0, false
	}
	symbol, _ := f.Scope.Resolve(name)
	return symbol.Index, symbol.Class == expr.Variable
}

func (f *Formula) bindSum(parts []dsl.Node) (*expr.Expr, error) {
	if parts == nil {
		return nil, nil
	}
	sum := parts[0]
	for _, part := range parts[1:] {
		sum = &dsl.Binary{Op: '+', X: sum, Y: part}
	}
	return f.bindNumber(sum)
}

// bindNumber binds arithmetic, in which a factor or an offset has no place.
func (f *Formula) bindNumber(n dsl.Node) (_ *expr.Expr, err error) {
	dsl.Walk(n, func(n dsl.Node) bool {
		if err == nil {
			err = f.misplaced(n)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	return expr.Bind(n, f.Scope)
}

func (f *Formula) misplaced(n dsl.Node) error {
	call, isCall := n.(*dsl.Call)
	j, isColumn := f.wholeColumn(n)
	switch {
	case isCall && call.Func == offsetCall:
		return f.Scope.Errorf(n, "offset is a whole summand with one argument, as in x + offset(2*log(n))")
	case isCall && call.Func == factorCall:
		return f.Scope.Errorf(n, "factor takes one column, and is a summand or multiplies one that has no parameter, as in x*factor(year); "+
			"elsewhere year[1965] is 1 at that level and 0 at the rest")
	case isColumn && f.columns[j].Levels != nil:
		example := *n.(*dsl.Name)
		example.Level = f.columns[j].Levels[0]
		return f.Scope.Errorf(n, "column %s holds text, so it is a summand or multiplies one that has no parameter; "+
			"elsewhere %.100s is 1 at that level and 0 at the rest", phrase.Quote(f.columns[j].Name), &example)
	}
	return nil
}

// level is an [expr.Scope.Level].
func (f *Formula) level(column int, text string) (float64, error) {
	if levels := f.columns[column].Levels; levels != nil {
		k, err := lookup.Find("level", text, levels)
		return float64(k), err
	}
	tree, err := dsl.ParseFormula(text)
	if err == nil {
		number := summands(tree.Body)
		if c, ok := number[0].Node.(*dsl.Constant); ok && len(number) == 1 && tree.Where == nil {
			if number[0].negated {
				return -c.Value.Float(), nil
			}
			return c.Value.Float(), nil
		}
	}
	return 0, fmt.Errorf("column %s holds no text, so a level of it is a number or a date", phrase.Quote(f.columns[column].Name))
}

// Linear reports whether every summand has a coefficient.
func (f *Formula) Linear() bool { return len(f.taken()) == 0 }

// Factors returns the columns that give contrasts, in order.
func (f *Formula) Factors() []int {
	var columns []int
	for _, s := range f.linear {
		for _, factor := range s.factors {
			columns = append(columns, factor.column)
		}
	}
	return distinct(columns)
}

func (f *Formula) linearColumns() []int {
	columns := f.Factors()
	for _, s := range f.linear {
		columns = append(columns, s.number.Variables()...)
	}
	return distinct(columns)
}

// Columns returns those that the formula reads, in order.
func (f *Formula) Columns() []int {
	columns := f.linearColumns()
	for _, e := range f.taken() {
		columns = append(columns, e.Variables()...)
	}
	return distinct(columns)
}

// taken returns the parts that have no coefficient.
func (f *Formula) taken() []*expr.Expr {
	return list.Filter([]*expr.Expr{f.offset, f.Curve}, func(e *expr.Expr) bool { return e != nil })
}

// Aside returns the columns that a term with no brackets leaves alone: those that
// stand only in an offset, and text, which no such term could read.
func (f *Formula) Aside() []int {
	return list.Filter(f.Columns(), func(j int) bool { return f.columns[j].Levels != nil || slices.Contains(f.offsets, j) })
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }
