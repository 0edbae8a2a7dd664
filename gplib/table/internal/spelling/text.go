// Package spelling knows how one cell may be written: as a number, a date, a
// missing value or text. Where a spelling has two meanings it gives both, and
// leaves the choice to whoever sees the whole column.
package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Trim removes spaces and invisible padding from around a cell.
func Trim(s string) string {
	if s == "" || isVisibleASCII(s[0]) && isVisibleASCII(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool {
		const endOfFile, zeroWidthSpace, byteOrderMark = 0x1A, 0x200B, 0xFEFF
		return unicode.IsSpace(r) || r == 0 || r == endOfFile || r == zeroWidthSpace || r == byteOrderMark
	})
}

func isVisibleASCII(b byte) bool { return ' ' < b && b < utf8.RuneSelf }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// IsMissing reports whether s means "no value" in any kind of column.
func IsMissing(s string) bool {
	switch s {
	case "", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "-nan", "NaT", "null", "NULL", "Null", `\N`:
		return true
	}
	return false
}

// IsPlaceholder reports whether s means "no value" among numbers or dates.
// Some of these, such as "None" and "-", are good labels among text.
func IsPlaceholder(s string) bool {
	if strings.HasPrefix(s, "***") { // Fortran fills a field so when the value does not fit
		return strings.Trim(s, "*") == ""
	}
	if len(s) > len("missing") {
		return false
	}
	switch strings.ToLower(s) {
	case "na", "n/a", "n.a.", "nan", "null", "nil", "none", "missing", "-", "--", "---", "–", "—", "?", ".", "..":
		return true
	}
	return IsMissing(s)
}

// IsFormulaError reports whether s is what a spreadsheet leaves where a
// formula failed, such as #DIV/0! or #NAME?.
func IsFormulaError(s string) bool {
	return len(s) > 3 && s[0] == '#' && strings.ContainsAny(s[len(s)-1:], "!?#") && s == strings.ToUpper(s)
}

// Defuse puts an apostrophe before text that a spreadsheet would run as a
// formula. Label takes it off again.
func Defuse(s string) string {
	if startsFormula(s) {
		return "'" + s
	}
	return s
}

func startsFormula(s string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, "' \t\r\n"))
	return strings.ContainsRune("=+-@＝＋－＠", r)
}

// Label returns the text that a cell stands for, with each accented letter
// spelled one way. The result shares no memory with s.
func Label(s string) string {
	if strings.HasPrefix(s, "'") && startsFormula(s) {
		s = s[1:]
	}
	return strings.Clone(norm.NFC.String(s))
}

// toASCII gives full-width and Arabic digits, typographic signs and special
// spaces their plain forms.
func toASCII(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case '٠' <= r && r <= '٩':
			return r - '٠' + '0'
		case '۰' <= r && r <= '۹':
			return r - '۰' + '0'
		case r == '−' || '‐' <= r && r <= '–':
			return '-'
		case r == '’':
			return '\''
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}
