package session

import (
	"fmt"
	"go/token"
	"strings"
)

var closerOf = map[token.Token]token.Token{token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE}

// unpairedBracket returns the token of a bracket that has no partner, and the mend. If all are paired, that is "".
func (c cursor) unpairedBracket() (at int, mend string) {
	surplus := 0 // of opening brackets
	for _, l := range c.tokens {
		if l.opens() {
			surplus++
		} else if l.closes() {
			surplus--
		}
	}
	var open []int
	for i, l := range c.tokens {
		if l.opens() {
			open = append(open, i)
		}
		if !l.closes() {
			continue
		}
		if len(open) == 0 {
			return c.unopened(i)
		}
		last := open[len(open)-1]
		want := closerOf[c.tokens[last].tok]
		switch {
		case l.tok != want && surplus < 0:
			return c.unopened(i)
		case l.tok != want && surplus == 0:
			return last, fmt.Sprintf("this %s is closed by %s; close it with %s", c.word(last), l.tok, want)
		case l.tok != want, surplus > 0 && c.indent(i) < c.indent(last): // the closer is an outer bracket's
			return c.unclosed(last)
		}
		open = open[:len(open)-1]
	}
	if len(open) > 0 {
		return c.unclosed(open[len(open)-1])
	}
	return 0, ""
}

func (c cursor) unopened(i int) (int, string) {
	return i, fmt.Sprintf("this %s closes nothing; remove it, or add its partner", c.word(i))
}

func (c cursor) unclosed(i int) (int, string) {
	return i, fmt.Sprintf("this %s is not closed; add its %s", c.word(i), closerOf[c.tokens[i].tok])
}

// indent returns the depth of the line that holds token i, with a tab as four spaces.
func (c cursor) indent(i int) int {
	line := c.code[strings.LastIndexByte(c.code[:c.tokens[i].start], '\n')+1:]
	blanks := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(blanks) + 3*strings.Count(blanks, "\t")
}
