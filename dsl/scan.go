package dsl

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	endOfText    = -1
	millisPerDay = 86400e3
)

var (
	numberPattern = pattern(`^[-+]?\s*(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	datePattern   = pattern(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?([Zz]|[-+]\d\d:\d\d)?)?`)
)

// pattern compiles on first use, which keeps it out of a program's start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// rest skips spaces and returns the unread text.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.source[p.at:], unicode.IsSpace)
	p.at = len(p.source) - len(rest)
	return rest
}

func (p *parser) pos() int {
	p.rest()
	return p.at
}

func (p *parser) peek() rune {
	r, size := utf8.DecodeRuneInString(p.rest())
	if size == 0 {
		return endOfText
	}
	return r
}

func (p *parser) accept(r rune) bool {
	if p.peek() != r {
		return false
	}
	p.at += utf8.RuneLen(r)
	return true
}

func (p *parser) acceptWord(word string) bool {
	rest := p.rest()
	n := nameLength(rest)
	if !strings.EqualFold(rest[:n], word) {
		return false
	}
	p.at += n
	return true
}

func (p *parser) name(wanted string) string {
	rest := p.rest()
	n := nameLength(rest)
	if n == 0 {
		p.expected(wanted)
	}
	p.at += n
	return rest[:n]
}

// nameLength is the length of the name that s starts with.
func nameLength(s string) int {
	for i, r := range s {
		inside := unicode.IsDigit(r) || unicode.IsMark(r) || r == '.'
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !inside) {
			return i
		}
	}
	return len(s)
}

func startsNumber(r rune) bool { return r >= '0' && r <= '9' || r == '.' || r == '-' }
func isQuote(r rune) bool      { return r == '"' || r == '\'' }

func (p *parser) number() float64 {
	text := numberPattern().FindString(p.rest())
	if text == "" {
		p.expected("a number")
	}
	v, err := strconv.ParseFloat(strings.Join(strings.Fields(text), ""), 64)
	if err != nil {
		p.fail(p.at, "this number is too large")
	}
	p.at += len(text)
	return v
}

func (p *parser) text() string {
	quote, start := p.peek(), p.at
	var text []byte
	for rest := p.source[start+1:]; rest != ""; {
		if rune(rest[0]) == quote {
			p.at = len(p.source) - len(rest) + 1
			return string(text)
		}
		r, isRune, tail, err := strconv.UnquoteChar(rest, byte(quote))
		if err != nil {
			p.fail(len(p.source)-len(rest), `write a backslash as \\`)
		}
		rest = tail
		if isRune {
			text = utf8.AppendRune(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
	p.fail(start, "this quote is never closed")
	return ""
}

func (p *parser) literal() Literal {
	l := Literal{Offset: p.pos()}
	if isQuote(p.peek()) {
		l.Kind, l.Text = Text, p.text()
	} else if parts := datePattern().FindStringSubmatch(p.rest()); parts != nil {
		l.Kind, l.Number = Date, p.date(parts)
	} else if sign := p.infinity(); sign != 0 {
		l.Number = math.Inf(sign)
	} else {
		p.quantity(&l)
	}
	return l
}

func (p *parser) infinity() (sign int) {
	ahead := *p
	sign = 1
	if ahead.accept('-') {
		sign = -1
	}
	if !ahead.acceptWord("inf") {
		return 0
	}
	*p = ahead
	return sign
}

// quantity reads 2.5, 1/12, 30d, 2/y or 1/30d.
func (p *parser) quantity(l *Literal) {
	l.Number = p.number()
	divided := p.accept('/')
	divisor := divided && startsNumber(p.peek())
	if divisor {
		l.Number /= p.number()
		if math.IsInf(l.Number, 0) || math.IsNaN(l.Number) {
			p.fail(l.Offset, "this fraction has no finite value")
		}
	}
	rest := p.rest()
	word := rest[:nameLength(rest)]
	unit := strings.ToLower(word)
	switch {
	case daysPer[unit] != 0:
		p.at += len(word)
		l.Kind, l.Unit = Duration, unit
		if divided {
			l.Kind = Rate
		}
	case unit != "" && unit != "in" && unit != "prior":
		p.fail(p.at, "%.40q is not a unit; the units are s, min, h, d, w and y", word)
	case divided && !divisor:
		p.expected("a number or a unit")
	}
}

// date converts the parts of datePattern to days since 1970, to the millisecond.
func (p *parser) date(parts []string) float64 {
	clock := cmp.Or(parts[2], "00:00") + cmp.Or(parts[3], ":00") + cmp.Or(strings.ToUpper(parts[4]), "Z")
	t, err := time.Parse(time.RFC3339, parts[1]+"T"+clock)
	if year := t.UTC().Year(); err != nil || year < 0 || year > 9999 {
		p.fail(p.at, "%.40s is not a date; write year-month-day, as in 2020-03-01", parts[0])
	}
	p.at += len(parts[0])
	return float64(t.UnixMilli()) / millisPerDay
}
