package dsl

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Space is the settings that an experiment may take.
//
//	space  = input { "," input }
//	input  = ( name | quoted ) "in" ( [ "log" ] "[" end "," end "]" | integer ".." integer | "{" choice { "," choice } "}" )
//	end    = number | date
//	choice = quoted | any text up to the next "," or "}"
type Space []Input

// An Input is one setting, with the values that it may take.
type Input struct {
	Name    string
	Domain  Domain
	Lo, Hi  Literal  // unless it is Categorical
	Choices []string // if it is
	Offset  int
}

// A Domain is a kind of set of values.
type Domain int

// The domains, as in [0,1], log[1e-4,1], 1..8 and {water, ethanol}.
const (
	Real Domain = iota
	Logarithmic
	Integer
	Categorical
)

// MaxItems is the most inputs in a space, choices in an input, or goals.
const MaxItems = 1000

// ParseSpace reads a space. A mistake is an [*Error].
func ParseSpace(source string) (Space, error) {
	return parse(source, "space", func(p *parser) (s Space) {
		if p.peek() == endOfText {
			p.fail(0, `the space is empty; try "heat in [20,100], layers in 1..8, solvent in {water, ethanol}"`)
		}
		for more := true; more; more = p.accept(',') {
			in := p.input()
			if slices.ContainsFunc(s, func(other Input) bool { return strings.EqualFold(other.Name, in.Name) }) {
				p.fail(in.Offset, "%.40q is in the space twice", in.Name)
			}
			if len(s) == MaxItems {
				p.fail(in.Offset, "a space may have at most %d inputs", MaxItems)
			}
			s = append(s, in)
		}
		p.end(`","`)
		return s
	})
}

// heading reads the name of a column.
func (p *parser) heading(wanted string) string {
	at := p.pos()
	if !isQuote(p.peek()) {
		return p.name(wanted)
	}
	name := p.text()
	if strings.TrimSpace(name) == "" {
		p.fail(at, "the name is empty")
	}
	return name
}

func (p *parser) input() Input {
	in := Input{Offset: p.pos()}
	in.Name = p.heading("an input's name")
	if !p.acceptWord("in") {
		p.expected(`"in" (a name with spaces or signs goes in quotes)`)
	}
	at := p.pos()
	switch r := p.peek(); {
	case r == '{':
		in.Domain = Categorical
		in.Choices = p.choices()
	case r == '[':
		in.Lo, in.Hi = p.interval()
	case p.acceptWord("log"):
		in.Domain = Logarithmic
		in.Lo, in.Hi = p.interval()
		if in.Lo.Kind == Date || in.Lo.Number <= 0 {
			p.fail(in.Lo.Offset, "a logarithmic range must start at a number above 0")
		}
	case startsNumber(r) || r == '+':
		in.Domain = Integer
		in.Lo, in.Hi = p.integers()
	default:
		p.expected("[low,high], log[low,high], low..high or {a, b}")
	}
	if in.Domain != Categorical && in.Lo.Number >= in.Hi.Number {
		p.fail(at, "the first end must be below the second")
	}
	return in
}

func (p *parser) interval() (lo, hi Literal) {
	at := p.pos()
	var ends []Literal
	p.list('[', ']', func() {
		l := Literal{Offset: p.pos()}
		if parts := datePattern().FindStringSubmatch(p.rest()); parts != nil {
			l.Kind, l.Number = Date, p.date(parts)
		} else {
			l.Number = p.number()
		}
		ends = append(ends, l)
	})
	if len(ends) != 2 {
		p.fail(at, "a range has two ends, as in [0,1]; a list of values goes in braces, as in {1, 2, 4}")
	}
	if ends[0].Kind != ends[1].Kind {
		p.fail(at, "give two numbers or two dates")
	}
	return ends[0], ends[1]
}

var integersPattern = pattern(`^([-+]?\d+)\s*\.\.\s*([-+]?\d+)([.eE]?)`)

func (p *parser) integers() (lo, hi Literal) {
	const largest = 1e9
	parts := integersPattern().FindStringSubmatch(p.rest())
	if parts == nil || parts[3] != "" {
		p.fail(p.at, "write whole numbers as in 1..8, and real ones as in [0.5,8]")
	}
	end := func(text string) Literal {
		v, err := strconv.Atoi(text)
		if err != nil || math.Abs(float64(v)) > largest {
			p.fail(p.at, "whole numbers may be up to %g in size; give a real range", largest)
		}
		return Literal{Number: float64(v), Offset: p.at}
	}
	lo, hi = end(parts[1]), end(parts[2])
	p.at += len(parts[0])
	return lo, hi
}

func (p *parser) choices() (choices []string) {
	start := p.pos()
	p.list('{', '}', func() {
		at := p.pos()
		choice := p.choice()
		switch {
		case strings.TrimSpace(choice) == "":
			p.fail(at, "a choice is empty")
		case slices.Contains(choices, choice):
			p.fail(at, "%.40q is a choice twice", choice)
		case len(choices) == MaxItems:
			p.fail(at, "an input may have at most %d choices", MaxItems)
		}
		choices = append(choices, choice)
	})
	if len(choices) < 2 {
		p.fail(start, "give at least two choices, or leave the input out")
	}
	return choices
}

func (p *parser) choice() string {
	if isQuote(p.peek()) {
		return p.text()
	}
	text := p.rest()
	if end := strings.IndexAny(text, ",{}"); end >= 0 {
		text = text[:end]
	}
	p.at += len(text)
	return strings.TrimSpace(text)
}

func (s Space) String() string { return join(s, ", ") }

func (in Input) String() string {
	start := Column{Name: in.Name}.String() + " in "
	switch in.Domain {
	case Categorical:
		choices := slices.Clone(in.Choices)
		for k, c := range choices {
			if c != strings.TrimSpace(c) || strings.ContainsAny(c, `,{}"'`) {
				choices[k] = strconv.Quote(c)
			}
		}
		return start + "{" + strings.Join(choices, ", ") + "}"
	case Integer:
		return start + in.Lo.String() + ".." + in.Hi.String()
	case Logarithmic:
		start += "log"
	}
	return start + "[" + in.Lo.String() + "," + in.Hi.String() + "]"
}
