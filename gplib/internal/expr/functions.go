package expr

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/prior"
	"github.com/gpnb/gpnb/internal/near"
)

// A Function is one that an expression may call, or an operator.
type Function struct {
	Name string
	Args []string
	Doc  string

	// Uses says what each argument is, for those who must guess at parameters. Without it they are [Plain].
	Uses []Use

	domains  map[int][2]float64   // of some arguments
	priors   map[int]*prior.Prior // of some arguments, for a parameter that has none of its own
	variadic bool                 // it takes more arguments than Args, too
	// value sets v[i] from args[·][i].
	value func(v []float64, args [][]float64)
	// slopes sets each d[k] that is not nil to ∂v/∂args[k].
	slopes func(d [][]float64, v []float64, args [][]float64)
	// fault, if set, ends a sentence on why these arguments give no finite value.
	fault func(args []float64) string
	// latex has %s where the arguments go. Without it the name stands before them.
	latex string
}

// A Use is what a function does with an argument.
type Use int

// The uses.
const (
	Plain    Use = iota // it bends where the argument is about 1 in size
	Positive            // the same, above 0
	Angle               // in radians
	Time                // along which it repeats
	Period              // of that
	Epoch               // a place along that
	Share               // from 0 to 1
	Rival               // of the other arguments, in the same units
)

// Use returns that of argument k.
func (f *Function) Use(k int) Use {
	if f.Uses == nil {
		return Plain
	}
	return f.Uses[min(k, len(f.Uses)-1)]
}

// Find returns the function with that name, or nil.
func Find(name string) *Function {
	for _, f := range Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Functions lists what an expression may call.
var Functions = []*Function{
	{Name: "exp", Args: oneArg, Doc: "e to the power x",
		value:  each(math.Exp),
		slopes: eachSlope(func(_, v float64) float64 { return v }),
		fault:  func(a []float64) string { return fmt.Sprintf("overflows at exp(%g); rescale what is inside it", a[0]) }},
	{Name: "log", Args: oneArg, Doc: "the natural logarithm", Uses: []Use{Positive},
		value:  each(math.Log),
		slopes: eachSlope(func(x, _ float64) float64 { return 1 / x }),
		fault:  logFault},
	{Name: "log10", Args: oneArg, Doc: "the logarithm to base 10", Uses: []Use{Positive}, latex: `\log_{10}\left(%s\right)`,
		value:  each(math.Log10),
		slopes: eachSlope(func(x, _ float64) float64 { return 1 / (math.Ln10 * x) }),
		fault:  logFault},
	{Name: "sqrt", Args: oneArg, Doc: "the square root", Uses: []Use{Positive}, latex: `\sqrt{%s}`,
		value:  each(math.Sqrt),
		slopes: eachSlope(func(_, v float64) float64 { return 0.5 / v }),
		fault: func(a []float64) string {
			return fmt.Sprintf("takes the root of %g; leave out such rows, or use abs or max inside it", a[0])
		}},
	{Name: "abs", Args: oneArg, Doc: "the absolute value", latex: `\left|%s\right|`,
		value:  each(math.Abs),
		slopes: eachSlope(func(x, _ float64) float64 { return heaviside(x) - heaviside(-x) })},
	{Name: "sin", Args: oneArg, Doc: "the sine of x radians", Uses: []Use{Angle},
		value:  each(math.Sin),
		slopes: eachSlope(func(x, _ float64) float64 { return math.Cos(x) })},
	{Name: "cos", Args: oneArg, Doc: "the cosine of x radians", Uses: []Use{Angle},
		value:  each(math.Cos),
		slopes: eachSlope(func(x, _ float64) float64 { return -math.Sin(x) })},
	{Name: "tan", Args: oneArg, Doc: "the tangent of x radians",
		value:  each(math.Tan),
		slopes: eachSlope(func(_, v float64) float64 { return 1 + v*v })},
	{Name: "atan", Args: oneArg, Doc: "the inverse tangent, in radians",
		value:  each(math.Atan),
		slopes: eachSlope(func(x, _ float64) float64 { return 1 / (1 + x*x) })},
	{Name: "tanh", Args: oneArg, Doc: "the hyperbolic tangent",
		value:  each(math.Tanh),
		slopes: eachSlope(func(_, v float64) float64 { return 1 - v*v })},
	extreme("min", "the least of two or more", math.Min),
	extreme("max", "the greatest of two or more", math.Max),
	{Name: "sigmoid", Args: oneArg, Doc: "1/(1+exp(-x))",
		value:  each(sigmoid),
		slopes: eachSlope(func(x, v float64) float64 { return v * sigmoid(-x) })},
	{Name: "step", Args: oneArg, Doc: "0 below x = 0, and 1 from there on",
		value:  each(heaviside),
		slopes: eachSlope(func(_, _ float64) float64 { return 0 })},
	&kepler,
}

var oneArg = []string{"x"}

// Signature writes a call of f, as in "min(x,z)".
func (f *Function) Signature() string { return f.Name + "(" + strings.Join(f.Args, ",") + ")" }

// otherLanguages says how to write the functions that users know from R and Python.
var otherLanguages = map[string]string{
	"i":    "arithmetic needs no I(), so write t^2, or (a+b) for one coefficient",
	"c":    "write factor(year) for a coefficient at each level",
	"poly": "write out the powers, as in t + t^2",
	"s":    "a smooth function is a term of the covariance, as in se[t]",
}

func unknownFunction(name string) string {
	if mend, ok := otherLanguages[name]; ok {
		return fmt.Sprintf("no function %s; %s", phrase.Quote(name), mend)
	}
	names := list.Map(Functions, func(f *Function) string { return f.Name })
	hint := ""
	if meant, ok := near.Name(name, names); ok {
		hint = fmt.Sprintf(" (did you mean %q?)", meant)
	}
	return fmt.Sprintf("no function %s%s; the functions are %s", phrase.Quote(name), hint, strings.Join(names, ", "))
}

func each(f func(x float64) float64) func([]float64, [][]float64) {
	return func(v []float64, args [][]float64) {
		for i, x := range args[0] {
			v[i] = f(x)
		}
	}
}

// eachSlope takes the derivative as a function of the argument and the value.
func eachSlope(f func(x, v float64) float64) func([][]float64, []float64, [][]float64) {
	return func(d [][]float64, v []float64, args [][]float64) {
		for i := range d[0] {
			d[0][i] = f(args[0][i], v[i])
		}
	}
}

// extreme makes min or max. At a tie, the derivative is the first argument's.
func extreme(name, doc string, pick func(a, b float64) float64) *Function {
	f := &Function{Name: name, Args: []string{"x", "z"}, Doc: doc, Uses: []Use{Rival}, variadic: true}
	f.value = func(v []float64, args [][]float64) {
		copy(v, args[0])
		for _, arg := range args[1:] {
			for i, x := range arg {
				v[i] = pick(v[i], x)
			}
		}
	}
	f.slopes = func(d [][]float64, v []float64, args [][]float64) {
		for _, slope := range d {
			clear(slope)
		}
		for i := range v {
			k := 0
			for k < len(args)-1 && args[k][i] != v[i] {
				k++
			}
			if d[k] != nil {
				d[k][i] = 1
			}
		}
	}
	return f
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func heaviside(x float64) float64 {
	switch {
	case x >= 0:
		return 1
	case x < 0:
		return 0
	}
	return math.NaN()
}

func logFault(args []float64) string {
	return fmt.Sprintf("takes the log of %g; leave out such rows, or add a constant inside it", args[0])
}
