package session

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/machine"
)

// overrides returns the notebook's own functions, and what cells get in place of
// the library's names that reach the process's streams or could end it.
func overrides(m func() *machine.Machine, c *console, in *stdin, screen *screen) map[string]any {
	// A cell may assign to these, as a program may to the originals.
	stdout, stderr, stdinFile, args := c.stdout.file, c.stderr.file, c.stdin, []string{"gpnb"}
	ordered := func(w io.Writer) io.Writer {
		if w == io.Writer(c.stderr.file) {
			return c.orderedStderr()
		}
		return w
	}
	const floatSize = 8

	all := map[string]any{
		cell.NotebookPath + ".show":        screen.show,
		cell.NotebookPath + ".showAs":      screen.showAs,
		cell.NotebookPath + ".clearOutput": screen.clear,

		"os.Stdout": &stdout, "os.Stderr": &stderr, "os.Stdin": &stdinFile, "os.Args": &args,
		"(*os.File).Read": func(f *os.File, p []byte) (int, error) {
			if f == c.stdin {
				return in.Read(p)
			}
			return f.Read(p)
		},
		"(*os.File).Close": func(f *os.File) error {
			if f == c.stdin || f == c.stdout.file || f == c.stderr.file {
				return nil
			}
			return f.Close()
		},

		// It has no context among its parameters, which is how other calls get the cell's.
		"github.com/gpnb/gpnb/gplib.Read": func(path string, opts ...gplib.Option) (*table.Table, error) {
			return gplib.ReadContext(m().Context(), path, opts...)
		},

		"fmt.Print":    func(a ...any) (int, error) { return fmt.Fprint(stdout, a...) },
		"fmt.Println":  func(a ...any) (int, error) { return fmt.Fprintln(stdout, a...) },
		"fmt.Printf":   func(format string, a ...any) (int, error) { return fmt.Fprintf(stdout, format, a...) },
		"fmt.Fprint":   func(w io.Writer, a ...any) (int, error) { return fmt.Fprint(ordered(w), a...) },
		"fmt.Fprintln": func(w io.Writer, a ...any) (int, error) { return fmt.Fprintln(ordered(w), a...) },
		"fmt.Fprintf":  func(w io.Writer, format string, a ...any) (int, error) { return fmt.Fprintf(ordered(w), format, a...) },
		"fmt.Scan":     func(a ...any) (int, error) { return fmt.Fscan(in, a...) },
		"fmt.Scanln":   func(a ...any) (int, error) { return fmt.Fscanln(in, a...) },
		"fmt.Scanf":    func(format string, a ...any) (int, error) { return fmt.Fscanf(in, format, a...) },

		"gonum.org/v1/gonum/mat.NewDense": func(r, c int, data []float64) *mat.Dense {
			m().Reserve("mat.NewDense", floatSize*(float64(r)*float64(c)-float64(len(data))))
			return mat.NewDense(r, c, data)
		},
		"gonum.org/v1/gonum/mat.NewSymDense": func(n int, data []float64) *mat.SymDense {
			m().Reserve("mat.NewSymDense", floatSize*(float64(n)*float64(n)-float64(len(data))))
			return mat.NewSymDense(n, data)
		},
		"gonum.org/v1/gonum/mat.NewVecDense": func(n int, data []float64) *mat.VecDense {
			m().Reserve("mat.NewVecDense", floatSize*float64(n-len(data)))
			return mat.NewVecDense(n, data)
		},
		// Operands the wrong way round make these two ask for terabytes.
		"(*gonum.org/v1/gonum/mat.Dense).Mul": func(d *mat.Dense, a, b mat.Matrix) {
			rows, inner := a.Dims()
			if other, cols := b.Dims(); d.IsEmpty() && inner == other {
				m().Reserve("Dense.Mul", floatSize*float64(rows)*float64(cols))
			}
			d.Mul(a, b)
		},
		"(*gonum.org/v1/gonum/mat.Dense).Outer": func(d *mat.Dense, alpha float64, x, y mat.Vector) {
			if d.IsEmpty() {
				m().Reserve("Dense.Outer", floatSize*float64(x.Len())*float64(y.Len()))
			}
			d.Outer(alpha, x, y)
		},
		"math/rand/v2.Perm": func(n int) []int {
			m().Reserve("rand.Perm", floatSize*float64(n))
			return rand.Perm(n)
		},
	}
	overrideLog(all, m, log.New(c.orderedStderr(), "", log.LstdFlags))
	return all
}

// overrideLog makes std the standard logger, and makes Fatal end only the cell.
func overrideLog(all map[string]any, m func() *machine.Machine, std *log.Logger) {
	for method, fn := range reflect.ValueOf(std).Methods() {
		all["log."+method.Name] = fn.Interface()
	}
	fatal := func(l *log.Logger, text string) {
		l.Print(text)
		m().Exit("log.Fatal ended the cell: " + strings.TrimSuffix(text, "\n"))
	}
	all["log.Default"] = func() *log.Logger { return std }
	all["log.Fatal"] = func(a ...any) { fatal(std, fmt.Sprint(a...)) }
	all["log.Fatalln"] = func(a ...any) { fatal(std, fmt.Sprintln(a...)) }
	all["log.Fatalf"] = func(format string, a ...any) { fatal(std, fmt.Sprintf(format, a...)) }
	all["(*log.Logger).Fatal"] = func(l *log.Logger, a ...any) { fatal(l, fmt.Sprint(a...)) }
	all["(*log.Logger).Fatalln"] = func(l *log.Logger, a ...any) { fatal(l, fmt.Sprintln(a...)) }
	all["(*log.Logger).Fatalf"] = func(l *log.Logger, format string, a ...any) { fatal(l, fmt.Sprintf(format, a...)) }
}
