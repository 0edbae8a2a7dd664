package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/gpnb/gpnb/install"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/prelude"
)

// handOver gives the whole command to the notebook's own kernel, if that has added packages and this gpnb has none.
func handOver(ctx context.Context, n *notebook.Notebook, stdout, stderr io.Writer) (done bool, err error) {
	name := n.KernelName()
	if name == "" || name == install.DefaultName || prelude.Added().With != nil {
		return false, nil
	}
	program := install.BuiltProgram(ctx, name)
	if program == "" {
		return false, nil
	}
	fmt.Fprintf(stderr, "Running in the notebook's kernel, %s, which is %s\n", name, program)
	return true, become(append([]string{program}, os.Args[1:]...), stdout, stderr)
}
