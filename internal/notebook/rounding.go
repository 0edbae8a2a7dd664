package notebook

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What rounding can do to a printed number.
const (
	relativeNoise = 1e-9  // to one that is printed in full
	manyDigits    = 4     // with so many significant digits, the last may be off by one
	residue       = 1e-12 // of the numbers around it, to one that should be zero
)

var (
	numeral = regexp.MustCompile(`[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`)
	grouped = regexp.MustCompile(`(\d),(\d{3})\b`)

	// A duration as Go prints it, or seconds after a word that announces a timing.
	// After = or ~ it is a parameter of a covariance.
	timing = regexp.MustCompile(`(^|[^\w.=~])(?:(?:\d+h)?(?:\d+m)?[1-5]?\d(?:\.\d+)?s|\d+(?:\.\d+)?[nµm]s)\b` +
		`|(?i)\b((?:took|elapsed|time|in):? +)\d+(?:\.\d+)? ?(?:[nµm]?s|seconds?)\b`)
)

// split cuts a line, less its timings, into its numerals and the words around
// them. The spaces beside a numeral only align it.
func split(line string) (words, numerals []string) {
	line = timing.ReplaceAllString(line, "$1$2(timing)")
	words = numeral.Split(" "+line+" ", -1)
	for i, w := range words {
		words[i] = strings.Join(strings.Fields(w), " ")
	}
	return words, numeral.FindAllString(line, -1)
}

// sameWords reports whether two lines differ in their numbers at most.
func sameWords(a, b string) bool {
	wordsA, _ := split(grouped.ReplaceAllString(a, "$1$2"))
	wordsB, _ := split(grouped.ReplaceAllString(b, "$1$2"))
	return slices.Equal(wordsA, wordsB)
}

// sameToRounding returns the test of whether one of the stored lines and a new
// line differ by rounding at most.
func sameToRounding(stored []string) func(a, b string) bool {
	zero := residue * typicalSize(stored)
	return func(a, b string) bool {
		if a == b {
			return true
		}
		wordsA, numeralsA := split(a)
		wordsB, numeralsB := split(b)
		return slices.Equal(wordsA, wordsB) && slices.EqualFunc(numeralsA, numeralsB, func(a, b string) bool {
			return sameNumber(a, b, zero)
		})
	}
}

// typicalSize is 1, unless most of the numbers in the lines are smaller: data
// in tiny units must not pass for zeros.
func typicalSize(lines []string) float64 {
	sizes := []float64{1}
	for _, line := range lines {
		for _, text := range numeral.FindAllString(line, -1) {
			if v, _ := readNumeral(text); v != 0 {
				sizes = append(sizes, math.Abs(v))
			}
		}
	}
	slices.Sort(sizes)
	return min(1, sizes[len(sizes)/2])
}

func sameNumber(a, b string, zero float64) bool {
	x, unitX := readNumeral(a)
	y, unitY := readNumeral(b)
	size, unit := max(math.Abs(x), math.Abs(y)), min(unitX, unitY)
	switch {
	case a == b || size <= zero:
		return true
	case !strings.ContainsAny(a+b, ".eE"): // counts, dates and names
		return false
	case math.IsInf(size, 0):
		return false
	case math.Round(size/unit) >= math.Pow10(manyDigits-1) && math.Abs(x-y) < 1.5*unit:
		return true
	}
	return math.Abs(x-y) <= relativeNoise*size
}

// readNumeral returns a numeral's value, and that of 1 in its last place.
func readNumeral(text string) (value, unit float64) {
	value, _ = strconv.ParseFloat(text, 64) // infinite if out of range
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	return value, math.Pow10(power - len(decimals))
}
