// Loops prints the time that a cell takes over some loops, beside that of raw
// yaegi on the same code. The two run in turn, and the ratio is the median over
// those pairs, which a busy machine disturbs least.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/traefik/yaegi/interp"

	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/internal/session/sessiontest"
)

// A loop is declarations, and statements that leave a number in s.
type loop struct{ name, decls, stmts string }

var loops = []loop{
	{"float arithmetic", "", "s := 0.0; for i := 0; i < 200000; i++ { s += float64(i) * 0.5 }"},
	{"integer branches", "", "s := 0; for i := 0; i < 200000; i++ { if i%3 == 0 || i%5 == 0 { s += i } else { s-- } }"},
	{"slice indexing", "", `x := make([]float64, 1000); s := 0.0
		for k := 0; k < 150; k++ { for i := 1; i < len(x); i++ { x[i] = x[i-1]*0.5 + 1; s += x[i] } }`},
	{"range over a slice", "", "x := make([]float64, 1000); s := 0.0; for k := 0; k < 400; k++ { for _, v := range x { s += v*v + 1 } }"},
	{"map updates", "", "m := map[int]int{}; for i := 0; i < 100000; i++ { m[i%100] += i }; s := m[7]"},
	{"compiled calls", "", "s := 0.0; for i := 0; i < 50000; i++ { s += math.Sin(float64(i)) }"},
	{"function calls", "func sq(x float64) float64 { return x * x }", "s := 0.0; for i := 0; i < 50000; i++ { s += sq(float64(i)) }"},
	{"recursion", "func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }", "s := fib(21)"},
	{"method calls", "type acc struct{ sum float64 }\nfunc (a *acc) add(v float64) { a.sum += v }",
		"a := &acc{}; for i := 0; i < 50000; i++ { a.add(0.5) }; s := a.sum"},
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 15, "how many times to run each loop")
	flag.Parse()
	s, err := session.New(session.Options{})
	if err != nil {
		log.Fatal(err)
	}
	notebook := &sessiontest.Notebook{Session: s}

	fmt.Printf("%-20s %10s %10s %7s\n", "loop", "yaegi (ms)", "cell (ms)", "ratio")
	logSum := 0.0
	for _, l := range loops {
		var raws, cells, ratios []float64
		for range *runs {
			want, raw := timed(l.inYaegi)
			got, cell := timed(func() (string, error) { return l.inCell(notebook) })
			if got != want {
				log.Fatalf("%s: the cell gives %s and yaegi %s", l.name, got, want)
			}
			raws, cells, ratios = append(raws, raw), append(cells, cell), append(ratios, cell/raw)
		}
		fmt.Printf("%-20s %10.1f %10.1f %7.2f\n", l.name, median(raws), median(cells), median(ratios))
		logSum += math.Log(median(ratios))
	}
	fmt.Printf("%-20s %29.2f\n", "geometric mean", math.Exp(logSum/float64(len(loops))))
}

// timed returns f's result, and its time in milliseconds.
func timed(f func() (string, error)) (string, float64) {
	start := time.Now()
	result, err := f()
	if err != nil {
		log.Fatal(err)
	}
	return result, time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (l loop) inCell(notebook *sessiontest.Notebook) (string, error) {
	o := notebook.Run(context.Background(), l.decls)
	if o.Err == nil {
		o = notebook.Run(context.Background(), l.stmts+"\ns")
	}
	return o.Text(), o.Err
}

// inYaegi runs the statements inside a function, where yaegi is quickest.
func (l loop) inYaegi() (string, error) {
	in := interp.New(interp.Options{})
	if err := in.Use(interp.Exports{"math/math": {"Sin": reflect.ValueOf(math.Sin)}}); err != nil {
		return "", err
	}
	if _, err := in.Eval("package main\nimport \"math\"\n" + l.decls + "\nfunc Run() any {\n" + l.stmts + "\nreturn s\n}"); err != nil {
		return "", err
	}
	v, err := in.Eval("Run()")
	return fmt.Sprint(v), err
}
