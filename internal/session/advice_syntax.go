package session

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/near"
	"github.com/gpnb/gpnb/internal/prelude"
)

const syntaxError = "syntax error: "

// adviseOnSyntax replaces the parser's words, which say only what it expected, if a known slip explains them.
func (c cursor) adviseOnSyntax(fault cell.Error) cell.Error {
	at := fault.Pos.Offset
	lineStart := strings.LastIndexByte(c.code[:at], '\n') + 1
	lineEnd := at + strings.IndexByte(c.code[at:], '\n')
	for i, l := range c.tokens {
		if l.start < lineStart || l.start > lineEnd {
			continue
		}
		if msg := cmp.Or(c.foreignSign(i), c.foreignString(i), c.foreignWord(i), c.foreignForm(i)); msg != "" {
			return c.faultAt(fault, l.start, msg)
		}
	}
	if i, msg := c.unpairedBracket(); msg != "" && c.tokens[i].start <= lineEnd {
		return c.faultAt(fault, c.tokens[i].start, msg)
	}
	switch {
	case strings.Contains(fault.Msg, "missing ',' before newline"):
		return c.faultAt(fault, at, "a list that goes on in the next line needs a comma here, even before its closing bracket")
	case strings.Contains(fault.Msg, "found assignment"):
		return c.faultAt(fault, at, "= assigns; to compare, write ==")
	}
	return fault
}

func (c cursor) faultAt(fault cell.Error, offset int, msg string) cell.Error {
	before := c.code[:offset]
	fault.Pos.Offset = offset
	fault.Pos.Line = 1 + strings.Count(before, "\n")
	fault.Pos.Column = offset - strings.LastIndexByte(before, '\n')
	fault.Msg = syntaxError + msg
	return fault
}

// lookAlikes are what word processors and web pages make of Go's signs.
var lookAlikes = map[rune]string{'−': "-", '–': "-", '×': "*", '÷': "/", '≤': "<=", '≥': ">=", '“': `"`, '”': `"`, '‘': `"`, '’': `"`, '\u00a0': "a space"}

// foreignSign explains token i, if it is a sign that Go lacks.
func (c cursor) foreignSign(i int) string {
	code := c.code[c.tokens[i].start:]
	sign, _ := utf8.DecodeRuneInString(code)
	open, _ := c.opener(i)
	switch {
	case strings.HasPrefix(code, "%>%") || strings.HasPrefix(code, "|>"):
		return `Go has no pipe; chain methods with dots, as in t.Sort("x").Head(5)`
	case strings.HasPrefix(code, "%%"):
		return "the remainder is % for whole numbers, and math.Mod for others"
	case sign == '~' && c.endsOperand(i-1) && !c.is(open, token.LBRACK):
		return `Go has no formulas; give x and y apart, as in gp.Fit("se+noise", x, y, gp.Mean("dose + trt"))`
	case !c.is(i, token.ILLEGAL):
		return ""
	case sign == '#':
		return "a comment begins with //, not #"
	case sign == '$' && c.is(i+1, token.IDENT) && isNamed(c.operand(i).Type, tablePath, "Table"):
		return fmt.Sprintf("Go has no $; write %s.Col(%q)", c.text(c.operandStart(i), i), c.word(i+1))
	}
	plain := cmp.Or(lookAlikes[sign], width.Narrow.String(string(sign)))
	if plain != string(sign) {
		return fmt.Sprintf("%#U is not Go; write %s", sign, plain)
	}
	return fmt.Sprintf("%#U is not Go", sign)
}

// foreignString explains token i, if it is a string that is wrongly quoted.
func (c cursor) foreignString(i int) string {
	l, text := c.tokens[i], strings.TrimSpace(c.word(i))
	_, invalid := strconv.Unquote(text)
	switch {
	case l.tok == token.CHAR && l.unfinished:
		return "text goes in double quotes"
	case l.tok == token.CHAR && (invalid != nil || text == "''"):
		return "text goes in double quotes: " + strconv.Quote(strings.Trim(text, "'"))
	case text == "f" && c.touches(i) && (c.is(i+1, token.STRING) || c.is(i+1, token.CHAR)):
		return `Go has no f-strings; write fmt.Sprintf("n = %v", n)`
	case l.tok != token.STRING:
		return ""
	case strings.HasPrefix(c.code[l.start:], `"""`):
		return "text of several lines goes in backquotes (`)"
	case l.unfinished:
		return fmt.Sprintf("this string is not closed; end it with %c", text[0])
	case invalid != nil && strings.Contains(text, `\`):
		return "a backslash in double quotes begins an escape; write `" + text[1:len(text)-1] + "`"
	case !c.touches(i) || !c.tokens[i+1].tok.IsLiteral():
		return ""
	}
	// The string has ended at a quote that was meant to begin something.
	for _, later := range c.tokens[i:] {
		if later.unfinished {
			return `this string is not closed; end it with "`
		}
		if later.tok == token.SEMICOLON {
			break
		}
	}
	return "this string has quotes inside; put it in backquotes (`), or write each as \\\""
}

// touches reports whether another token follows token i with no space between.
func (c cursor) touches(i int) bool {
	return i+1 < len(c.tokens) && c.tokens[i].end == c.tokens[i+1].start
}

func (c cursor) endsOperand(i int) bool {
	return i >= 0 && (c.tokens[i].tok.IsLiteral() || c.tokens[i].closes())
}

func (c cursor) startsStatement(i int) bool {
	return i == 0 || c.is(i-1, token.SEMICOLON) || c.is(i-1, token.LBRACE)
}

const (
	funcAdvice   = "a function is written func f(x float64) float64 { return 2 * x }"
	loopAdvice   = "a loop is written for i := range 10 { ... }, or for _, v := range values { ... }"
	importAdvice = `a cell imports only Go packages, in quotes, as in import "os"; gp, math and others need no import (see %help)`
)

// openingWords begin statements in other languages.
var openingWords = map[string]string{
	"def":   funcAdvice,
	"class": "a type is written type Point struct { X, Y float64 }",
	"while": "Go's while is for, as in for n > 0 { ... }",
	"from":  importAdvice,
	"print": "a call needs brackets: fmt.Println(...)",
}

// foreignWord explains token i, if it is a keyword of another language, or one of Go's in another's place.
func (c cursor) foreignWord(i int) string {
	word := c.word(i)
	operandFollows := i+1 < len(c.tokens) && c.tokens[i+1].tok.IsLiteral()
	afterOperand := c.endsOperand(i - 1)
	open, _ := c.opener(i)
	switch {
	case c.is(open-1, token.STRUCT): // a field may have any name
	case c.startsStatement(i) && operandFollows && openingWords[word] != "":
		return openingWords[word]
	case word == "import" && c.is(i+1, token.IDENT) && !c.is(i+2, token.STRING):
		return importAdvice
	case word == "lambda" && operandFollows, word == "function" && c.is(i+1, token.LPAREN) && c.is(c.closer(i+1)+1, token.LBRACE):
		return funcAdvice
	case word == "while" && c.is(i+1, token.LPAREN):
		return openingWords["while"]
	case word == "for" && slices.ContainsFunc([]int{i + 2, i + 3, i + 4}, c.isForeignIn):
		return loopAdvice
	case word == "elif" && c.is(i-1, token.RBRACE):
		return "Go's elif is else if"
	case word == "else" && c.is(i-1, token.SEMICOLON):
		return "else must be on the line of the } before it"
	case word == "and" && afterOperand:
		return "Go's and is &&"
	case word == "or" && afterOperand:
		return "Go's or is ||"
	case word == "not" && operandFollows && !afterOperand:
		return "Go's not is !"
	}
	return ""
}

// isForeignIn tells the in of other languages from a variable of that name.
func (c cursor) isForeignIn(i int) bool { return c.word(i) == "in" && c.endsOperand(i-1) }

// foreignForm explains token i, if it belongs to a list, a call or a block in the manner of another language.
func (c cursor) foreignForm(i int) string {
	open, _ := c.opener(i)
	inCall := c.is(open, token.LPAREN) && c.is(open-1, token.IDENT) && !c.is(open-2, token.FUNC)
	switch c.tokens[i].tok {
	case token.LBRACK:
		return c.foreignList(i)
	case token.LBRACE:
		if (c.is(i-1, token.DEFINE) || c.is(i-1, token.ASSIGN) || c.is(i-1, token.LPAREN)) && c.is(i+2, token.COLON) {
			return `a map begins with its type, as in map[string]float64{"a": 1}`
		}
	case token.IDENT:
		if inCall && c.is(i+1, token.ASSIGN) && (i-1 == open || c.is(i-1, token.COMMA)) {
			return "Go has no named arguments; " + c.unnamed(i, open)
		}
	case token.COLON:
		if inCall && c.endsOperand(i-1) {
			return "Go has no from:to; write the numbers as []float64{1, 2, 3}, or give gp.Range(from, to) to Plot or Predict"
		}
		if c.opensBlock(i) {
			return "a block goes between { and }, with no colon"
		}
	case token.PERIOD:
		if c.is(i-1, token.SEMICOLON) {
			return "to go on in the next line, end the line before with the dot"
		}
	}
	return ""
}

// opensBlock reports whether the colon at token i ends a line that if, else or for has begun.
func (c cursor) opensBlock(i int) bool {
	after, _, _ := strings.Cut(c.code[c.tokens[i].end:], "\n")
	start := i
	for !c.startsStatement(start) {
		start--
	}
	return strings.TrimSpace(after) == "" && slices.Contains([]string{"if", "else", "for"}, c.word(start))
}

// closer returns the bracket that closes token i, or else the number of tokens.
func (c cursor) closer(i int) int {
	end := c.argumentEnd(i + 1)
	for c.is(end, token.COMMA) || c.is(end, token.SEMICOLON) {
		end = c.argumentEnd(end + 1)
	}
	return end
}

// foreignList explains a square bracket that neither indexes nor begins a type.
func (c cursor) foreignList(i int) string {
	end := c.closer(i)
	if c.endsOperand(i-1) || c.is(i-1, token.MAP) || !c.is(end, token.RBRACK) || c.argumentEnd(end+1) != end+1 {
		return ""
	}
	const advice = "a list has its type and braces: "
	element, literal := "float64", true
	for _, l := range c.tokens[i:end] {
		switch l.tok {
		case token.FOR:
			return "Go has no comprehensions; append to the list in a loop"
		case token.STRING, token.CHAR:
			element = "string"
		case token.INT, token.FLOAT, token.SUB, token.COMMA, token.LBRACK, token.RBRACK:
		default:
			literal = false
		}
	}
	list := c.text(i, end+1)
	if !literal || len(list) > maxQuoted || element == "string" && strings.Count(list, "[") > 1 {
		return advice + "[]float64{a, b} for numbers, or []any{a, b} for columns"
	}
	depth := len(list) - len(strings.TrimLeft(list, "["))
	return advice + strings.Repeat("[]", depth) + element + strings.NewReplacer("[", "{", "]", "}", "'", `"`).Replace(list)
}

// maxQuoted is the most bytes of the user's code that a mend repeats.
const maxQuoted = 60

// unnamed says how to give the argument that is named at token i, in the call that opens at token open.
func (c cursor) unnamed(i, open int) string {
	fn, ok := c.operand(open).Object.(*types.Func)
	if !ok {
		return "give the values alone, in order"
	}
	if declaredIn(fn, gplibPath) {
		for _, name := range fn.Pkg().Scope().Names() {
			option, isFunc := fn.Pkg().Scope().Lookup(name).(*types.Func)
			// A call's doc comment links to each option that it takes.
			if !isFunc || near.Fold(name) != strings.ReplaceAll(near.Fold(c.word(i)), " ", "") || !strings.Contains(prelude.Doc(fn), "["+name+"]") {
				continue
			}
			value := ""
			if option.Signature().Params().Len() > 0 {
				value = strings.ReplaceAll(c.text(i+2, c.argumentEnd(i)), "'", `"`)
			}
			return fmt.Sprintf("the option is written gp.%s(%s)", name, value)
		}
	}
	return "the call is " + usage(fn.Name(), fn.Signature())
}

// usage returns a call with its parameters, less the context that a cell need not give.
func usage(name string, sig *types.Signature) string {
	params := slices.Collect(sig.Params().Variables())
	if takesContext(sig) {
		params = params[1:]
	}
	short := types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), nil, sig.Variadic())
	return name + strings.TrimPrefix(typeText(short), "func")
}
