package session

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"reflect"
	"strings"

	"github.com/gpnb/gpnb/gplib"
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

		// These have no context among their parameters, which is how other calls get the cell's.
		library + "Read":          stoppable(m, gplib.Read),
		library + "Load":          stoppable(m, gplib.Load),
		library + "LoadGroups":    stoppable(m, gplib.LoadGroups),
		library + "LoadMixture":   stoppable(m, gplib.LoadMixture),
		library + "LoadForecast":  stoppable(m, gplib.LoadForecast),
		library + "LoadForecasts": stoppable(m, gplib.LoadForecasts),
		library + "LoadEmbedding": stoppable(m, gplib.LoadEmbedding),

		"fmt.Print":    func(a ...any) (int, error) { return fmt.Fprint(stdout, a...) },
		"fmt.Println":  func(a ...any) (int, error) { return fmt.Fprintln(stdout, a...) },
		"fmt.Printf":   func(format string, a ...any) (int, error) { return fmt.Fprintf(stdout, format, a...) },
		"fmt.Fprint":   func(w io.Writer, a ...any) (int, error) { return fmt.Fprint(ordered(w), a...) },
		"fmt.Fprintln": func(w io.Writer, a ...any) (int, error) { return fmt.Fprintln(ordered(w), a...) },
		"fmt.Fprintf":  func(w io.Writer, format string, a ...any) (int, error) { return fmt.Fprintf(ordered(w), format, a...) },
		"fmt.Scan":     func(a ...any) (int, error) { return fmt.Fscan(in, a...) },
		"fmt.Scanln":   func(a ...any) (int, error) { return fmt.Fscanln(in, a...) },
		"fmt.Scanf":    func(format string, a ...any) (int, error) { return fmt.Fscanf(in, format, a...) },
	}
	maps.Copy(all, guards(m))
	overrideLog(all, m, log.New(c.orderedStderr(), "", log.LstdFlags))
	return all
}

const library = "github.com/gpnb/gpnb/gplib."

// stoppable binds a function that reads a file to the context of the running cell.
func stoppable[T any](m func() *machine.Machine, read func(string, ...gplib.Option) (T, error)) func(string, ...gplib.Option) (T, error) {
	return func(path string, opts ...gplib.Option) (T, error) {
		return read(path, append([]gplib.Option{gplib.WithContext(m().Context())}, opts...)...)
	}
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
