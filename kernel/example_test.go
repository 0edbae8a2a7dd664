package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gpnb/gpnb/kernel"
)

// shout is a language whose every cell evaluates to itself in capitals.
type shout struct{}

func (shout) Info() kernel.Info { return kernel.Info{Implementation: "shout", Language: "text"} }

func (shout) Execute(_ context.Context, cell kernel.Cell, _ kernel.Output) (*kernel.Display, error) {
	return &kernel.Display{Data: map[string][]byte{"text/plain": []byte(strings.ToUpper(cell.Code))}}, nil
}

func (shout) Complete(string, int) kernel.Completions         { return kernel.Completions{} }
func (shout) Inspect(string, int) *kernel.Display             { return nil }
func (shout) IsComplete(string) (kernel.Completeness, string) { return kernel.Complete, "" }

func ExampleServe() {
	// Jupyter writes the connection file and passes its path as an argument.
	err := kernel.Serve(context.Background(), "missing.json", shout{}, os.Stderr)
	fmt.Println(errors.Is(err, os.ErrNotExist))
	// Output: true
}

func ExampleDisplay_Bundle() {
	d := kernel.Display{Data: map[string][]byte{"text/plain": []byte("a plot"), "image/png": []byte("\x89PNG")}}
	data, _ := d.Bundle()
	fmt.Printf("%s %s\n", data["text/plain"], data["image/png"])
	// Output: "a plot" "iVBORw=="
}

func ExampleAsError() {
	e := kernel.AsError(errors.New("no such column"))
	fmt.Printf("%s %q\n", e.Name, e.Traceback)
	// Output: Error ["no such column"]
}
