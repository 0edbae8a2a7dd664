package dsl

import (
	"math"
	"slices"
	"strings"
)

// Goals are what an experiment is to achieve, with one for each result in the
// order in which they are first named.
//
//	goals  = clause { "," clause }
//	clause = ( "min" | "max" ) result | result ( "<=" | ">=" ) number | result "in" "[" number "," number "]"
//	result = name | quoted | expression
//
// An expression is that of a [Formula].
type Goals []Goal

// A Goal is all that is asked of one result.
type Goal struct {
	Name    string
	Formula Node // nil unless the result is an expression; Name is then its text
	Sense   Sense
	Lo, Hi  float64 // its limits, which are infinite unless given
	Offset  int
}

// A Sense is the sign that turns a result into one to minimise.
type Sense int

// A result with only limits has the sense 0.
const (
	Min Sense = 1
	Max Sense = -1
)

var senses = map[string]Sense{"min": Min, "minimize": Min, "minimise": Min, "max": Max, "maximize": Max, "maximise": Max}

// Limited reports whether the result has a limit.
func (g Goal) Limited() bool { return !math.IsInf(g.Lo, -1) || !math.IsInf(g.Hi, 1) }

// Allows reports whether a value is within the limits.
func (g Goal) Allows(v float64) bool { return v >= g.Lo && v <= g.Hi }

// ParseGoals reads goals. A mistake is an [*Error].
func ParseGoals(source string) (Goals, error) {
	return parse(source, "list of goals", func(p *parser) (goals Goals) {
		if p.peek() == endOfText {
			p.fail(0, `the goals are empty; try "max yield, purity >= 0.95"`)
		}
		for more := true; more; more = p.accept(',') {
			goals = p.merge(goals, p.goal())
		}
		p.end(`","`)
		if !slices.ContainsFunc(goals, func(g Goal) bool { return g.Sense != 0 }) {
			p.fail(0, `the goals are all limits; add something to seek, as in "max yield"`)
		}
		return goals
	})
}

func (p *parser) goal() Goal {
	g := Goal{Lo: math.Inf(-1), Hi: math.Inf(1), Offset: p.pos()}
	if word := firstWord(p.rest()); senses[word] != 0 {
		p.acceptWord(word)
		g.Sense = senses[word]
		g.Name, g.Formula = p.result("a result's name")
		return g
	}
	g.Name, g.Formula = p.result(`a goal, such as "min cost" or "purity >= 0.95"`)
	at := p.pos()
	switch {
	case p.acceptOrder('<', '≤'):
		g.Hi = p.number()
	case p.acceptOrder('>', '≥'):
		g.Lo = p.number()
	case p.acceptWord("in"):
		lo, hi := p.interval()
		if lo.Kind == Date {
			p.fail(lo.Offset, "a limit is a number")
		}
		g.Lo, g.Hi = lo.Number, hi.Number
	case p.peek() == '=' && g.Formula != nil:
		p.fail(at, "give this some room, as in a + b in [99.9,100.1]; or leave one input out, and limit the sum of the rest")
	case p.peek() == '=':
		p.fail(at, "a measurement never equals a number; give it room, as in ph in [6.9,7.1]")
	default:
		p.fail(at, `write "min" or "max" before %.40q, or a limit such as ">= 0.95" after it`, g.Name)
	}
	return g
}

func firstWord(text string) string { return strings.ToLower(text[:nameLength(text)]) }

// result reads a name, or an expression and then its text too.
func (p *parser) result(wanted string) (name string, formula Node) {
	if r := p.peek(); r != '(' && !startsNumber(r) {
		ahead := *p
		name = ahead.heading(wanted)
		if !strings.ContainsRune("+-*/^([", ahead.peek()) {
			*p = ahead
			return name, nil
		}
	}
	formula = p.expression()
	for b, ok := formula.(*Brackets); ok; b, ok = formula.(*Brackets) {
		formula = b.X
	}
	if n, ok := formula.(*Name); ok && n.Level == "" && strings.TrimSpace(n.Text) != "" {
		return n.Text, nil
	}
	name = formula.String()
	if name[0] == '-' || senses[firstWord(name)] != 0 { // a spreadsheet would compute the one, and the other reads as a sense
		name = "(" + name + ")"
	}
	return name, formula
}

// acceptOrder reads such as "<=", "≤" or "<", which are all the same to a measurement.
func (p *parser) acceptOrder(strict, loose rune) bool {
	if !p.accept(strict) {
		return p.accept(loose)
	}
	p.accept('=')
	return true
}

// merge adds a clause to the goal for its result.
func (p *parser) merge(goals Goals, g Goal) Goals {
	k := slices.IndexFunc(goals, func(other Goal) bool {
		return strings.EqualFold(other.Name, g.Name) && (other.Formula == nil) == (g.Formula == nil)
	})
	if k < 0 {
		k = len(goals)
		goals = append(goals, Goal{Name: g.Name, Formula: g.Formula, Lo: g.Lo, Hi: g.Hi, Offset: g.Offset})
	}
	all := &goals[k]
	if all.Sense != 0 && g.Sense != 0 {
		p.fail(g.Offset, "%.40q already has a min or a max", g.Name)
	}
	all.Sense += g.Sense
	all.Lo = max(all.Lo, g.Lo)
	all.Hi = min(all.Hi, g.Hi)
	if all.Lo >= all.Hi {
		p.fail(g.Offset, "the limits of %.40q leave it no room", g.Name)
	}
	if len(goals) > MaxItems {
		p.fail(g.Offset, "there may be at most %d goals", MaxItems)
	}
	return goals
}

func (goals Goals) String() string { return join(goals, ", ") }

func (g Goal) String() string {
	name := Column{Name: g.Name}.String()
	switch {
	case g.Formula != nil:
		name = g.Name
	case senses[strings.ToLower(name)] != 0:
		name = `"` + name + `"`
	}
	var clauses []string
	switch g.Sense {
	case Min:
		clauses = append(clauses, "min "+name)
	case Max:
		clauses = append(clauses, "max "+name)
	}
	if !math.IsInf(g.Lo, -1) {
		clauses = append(clauses, name+" >= "+formatNumber(g.Lo))
	}
	if !math.IsInf(g.Hi, 1) {
		clauses = append(clauses, name+" <= "+formatNumber(g.Hi))
	}
	return strings.Join(clauses, ", ")
}
