package param

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/dsl"
)

// ParseFixed reads the values in a text such as "student(df=4)", which are plain numbers,
// given by name or in the order of the names. One that is left out is NaN.
func ParseFixed(text string, names []string) (values []float64, ok bool) {
	values = slices.Repeat([]float64{math.NaN()}, len(names))
	if !strings.Contains(text, "(") {
		return values, true
	}
	tree, _ := dsl.Parse(strings.ToLower(text))
	term, isTerm := tree.(*dsl.Term)
	if !isTerm || len(term.Args) == 0 {
		return values, false
	}
	for i, arg := range term.Args {
		if arg.Name != "" {
			i = slices.Index(names, arg.Name)
		}
		if i < 0 || i >= len(values) || !math.IsNaN(values[i]) || !isPlainNumber(arg) {
			return values, false
		}
		values[i] = arg.Fixed.Items[0].Number
	}
	return values, true
}

func isPlainNumber(arg dsl.Arg) bool {
	return arg.Fixed != nil && !arg.Fixed.List && arg.Fixed.Items[0].Kind == dsl.Number && arg.Bounds == nil && arg.Prior == nil
}

// FormatFixed writes what [ParseFixed] reads, to so many digits; −1 for all.
func FormatFixed(name string, names []string, values []float64, digits int) string {
	var args []string
	for i, key := range names {
		if !math.IsNaN(values[i]) {
			args = append(args, key+"="+strconv.FormatFloat(values[i], 'g', digits, 64))
		}
	}
	if args == nil {
		return name
	}
	return name + "(" + strings.Join(args, ",") + ")"
}
