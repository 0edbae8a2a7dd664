package spelling

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
)

// Plain reads a number as programs write it: a sign, digits with at most one
// point or comma, and an exponent. It takes that mark as the decimal mark, and
// returns it, or 0 if there is none.
func Plain(s string) (v float64, mark byte, ok bool) {
	i := 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		i++
	}
	var mantissa uint64
	start, decimals := i, 0
	for ; i < len(s) && isDigit(s[i]); i++ {
		mantissa = 10*mantissa + uint64(s[i]-'0')
	}
	digits := i - start
	if i < len(s) && (s[i] == '.' || s[i] == ',') {
		mark = s[i]
		for i++; i < len(s) && isDigit(s[i]); i++ {
			mantissa = 10*mantissa + uint64(s[i]-'0')
			decimals++
		}
	}
	digits += decimals
	if digits == 0 || mark == ',' && decimals == 0 || i < len(s) && s[i]|0x20 != 'e' {
		return 0, 0, false
	}
	if i == len(s) && digits < len(powersOfTen) {
		v = quotient(mantissa, powersOfTen[decimals])
		if s[0] == '-' {
			v = -v
		}
		return v, mark, true
	}
	if mark == ',' {
		s = strings.Replace(s, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, mark, (err == nil || math.IsInf(v, 0)) && !strings.Contains(s[i:], "_")
}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// quotient returns m/p correctly rounded, for a power of ten p. It spares
// strconv a second scan of the digits, which would double the time to read a file.
func quotient(m, p uint64) float64 {
	if m < 1<<53 { // both operands are exact
		return float64(m) / float64(p)
	}
	// Take 63 or 64 bits of the quotient. The last, far below those that a
	// float64 keeps, records any remainder, so that no false tie is rounded.
	mShift, pShift := bits.LeadingZeros64(m), bits.LeadingZeros64(p)
	m, p = m<<mShift, p<<pShift
	q, remainder := bits.Div64(m>>1, m<<63, p)
	if remainder != 0 {
		q |= 1
	}
	const bias = 1023
	return float64(q) * math.Float64frombits(uint64(bias+pShift-mShift-63)<<52)
}

// MayBeThousands reports whether the mark in a plain number could as well
// separate thousands, as in 1.234 and 12,500.
func MayBeThousands(s string) bool {
	s = strings.TrimLeft(s, "+-")
	at := len(s) - 4
	return 1 <= at && at <= 3 && s[0] != '0' && (s[at] == '.' || s[at] == ',') && allDigits(s[at+1:])
}

// LosesDigits reports whether s is a whole number that a float64 would not give
// back, as most of those above 2⁵³ are.
func LosesDigits(s string) bool {
	const safeDigits = 15
	return len(s) > safeDigits && losesDigits(strings.TrimLeft(s, "+-0"))
}

func losesDigits(digits string) bool {
	if digits == "" || !allDigits(digits) {
		return false
	}
	v, _ := strconv.ParseFloat(digits, 64) // +Inf on overflow
	return strconv.FormatFloat(v, 'f', -1, 64) != digits
}

// A Number is what a cell means under each decimal mark.
type Number struct {
	Point, Comma float64 // NaN if the cell is no number under that mark
	Unit         rune    // '%', a currency sign, Clock, or 0
}

// Under returns the value under a decimal mark.
func (n Number) Under(mark byte) float64 {
	if mark == ',' {
		return n.Comma
	}
	return n.Point
}

// ParseNumber reads a number as people write it: with separators between
// thousands, a percent or currency sign, or an accountant's minus. A
// percentage becomes a fraction, as it is in a spreadsheet.
func ParseNumber(s string) (Number, bool) {
	if v, mark, ok := Plain(s); ok {
		other := math.NaN()
		if mark == 0 {
			other = v
		} else if MayBeThousands(s) {
			other = math.Round(1000 * v)
		}
		if mark == ',' {
			return Number{Point: other, Comma: v}, true
		}
		return Number{Point: v, Comma: other}, true
	}
	const longest = 100
	if len(s) > longest {
		return Number{}, false
	}
	s, sign, unit := undress(toASCII(s))
	if s == "∞" || strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") {
		return Number{Point: math.Inf(sign), Comma: math.Inf(sign)}, true
	}
	s, exponent, ok := cutExponent(s)
	if !ok {
		return Number{}, false
	}
	if unit == '%' {
		exponent -= 2
	}
	n := Number{
		Point: float64(sign) * ungroup(s, ".", exponent),
		Comma: float64(sign) * ungroup(s, ",", exponent),
		Unit:  unit,
	}
	return n, !math.IsNaN(n.Point) || !math.IsNaN(n.Comma)
}

// undress takes one sign and one unit off a number, in either order.
func undress(s string) (bare string, sign int, unit rune) {
	if inner, ok := strings.CutPrefix(s, `="`); ok { // how exporters keep a spreadsheet from reformatting
		s = strings.TrimSuffix(inner, `"`)
	}
	s = strings.TrimPrefix(s, "'")
	isUnit := func(r rune) bool {
		if unit == 0 && (r == '%' || unicode.Is(unicode.Sc, r)) {
			unit = r
			return true
		}
		return false
	}
	s = strings.TrimSpace(strings.TrimFunc(s, isUnit))
	sign = -1
	switch last := len(s) - 1; {
	case last < 1:
		sign = 1
	case s[0] == '-':
		s = s[1:]
	case s[last] == '-':
		s = s[:last]
	case s[0] == '(' && s[last] == ')':
		s = s[1:last]
	default:
		s, sign = strings.TrimPrefix(s, "+"), 1
	}
	s = strings.TrimSpace(strings.TrimFunc(s, isUnit))
	return s, sign, unit
}

// cutExponent splits 1.5e3, or Fortran's 1.5D+03.
func cutExponent(s string) (mantissa string, exponent int, ok bool) {
	if s == "" || !isDigit(s[0]) && s[0] != '.' && s[0] != ',' {
		return "", 0, false
	}
	at := strings.IndexAny(s, "eEdD")
	if at < 0 {
		return s, 0, true
	}
	fortran := s[at]|0x20 == 'd'
	e, err := strconv.ParseInt(s[at+1:], 10, 16)
	return s[:at], int(e), err == nil && (!fortran || strings.Contains(s[:at], "."))
}

// ungroup reads digits with a decimal mark and one kind of separator between
// thousands, or gives NaN.
func ungroup(s, mark string, exponent int) float64 {
	whole, fraction, marked := strings.Cut(s, mark)
	if at := strings.IndexAny(whole, "., '"); at >= 0 {
		groups := strings.Split(whole, whole[at:at+1])
		last := len(groups) - 1
		if at == 0 || at > 3 || whole[0] == '0' || len(groups[last]) != 3 {
			return math.NaN()
		}
		for _, g := range groups[1:last] {
			if indian := len(g) == 2 && whole[at] == ','; len(g) != 3 && !indian {
				return math.NaN()
			}
		}
		whole = strings.Join(groups, "")
	}
	if !allDigits(whole) || !allDigits(fraction) || fraction == "" && (whole == "" || marked && mark == ",") {
		return math.NaN()
	}
	v, _ := strconv.ParseFloat(whole+"."+fraction+"e"+strconv.Itoa(exponent), 64) // ±Inf on overflow
	return v
}

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

// IsMeasurement reports whether s, which is no number, is one with something
// added: "<0.05", "12 kg", "3.1 ± 0.2", "4.5*". Labels such as "1st", "2B" and
// "18-24" are not.
func IsMeasurement(s string) bool {
	s = toASCII(s)
	bare := strings.TrimLeft(s, "<>=~≈≤≥ ")
	bounded := len(bare) < len(s)
	bare = strings.TrimLeft(bare, "+-")
	rest := strings.TrimLeft(bare, "0123456789.,")
	number, ok := ParseNumber(bare[:len(bare)-len(rest)])
	if !ok {
		return false
	}
	rest = strings.TrimSpace(rest)
	fractional := number.Point != number.Comma
	return bounded && rest == "" || fractional && !strings.HasPrefix(rest, "-") || len(rest) > 1 && IsUnit(rest)
}

// IsUnit reports whether s looks like a unit of measurement.
func IsUnit(s string) bool {
	if len(s) > 2 && (s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')') {
		return true
	}
	const units = " - % m s g l h d v a w k n mm cm km um nm ms us ns sec min mn hr dy mo yr day days year years " +
		"kg mg ug lb ml mv ma kw kwh mw hz khz mhz pa hpa kpa mpa bar mbar psi db mol ppm ppb " +
		"deg degc degt rad rpm ft usd eur gbp "
	return s != "" && len(s) <= 12 && (strings.ContainsAny(s, "/°µμ²³℃Ω") || strings.Contains(units, " "+strings.ToLower(s)+" "))
}
