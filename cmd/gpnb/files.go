package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// readData reads a command's main table, which may be slow to come from a pipe.
func readData(ctx context.Context, path string, opts ...table.Option) (*table.Table, error) {
	return unlessInterrupted(ctx, func() (*table.Table, error) { return table.Read(ctx, path, opts...) })
}

// outputFiles are those that a command's flags name. Any may be "".
type outputFiles struct{ plot, model, table, predictions, variogram string }

// check refuses, before any work is done, a file that cannot be written, and one that
// would replace an input or another output. An input may be "-", or no file at all.
func (o outputFiles) check(inputs ...string) error {
	if o.plot != "" && !hasExtension(o.plot, ".png", ".svg", ".pdf") {
		return usagef("--plot %s must end in .png, .svg or .pdf", o.plot)
	}
	for _, path := range []string{o.table, o.predictions} {
		if path != "" && !hasExtension(path, ".csv", ".txt") {
			return usagef("%s will hold a table, so it must end in .csv", path)
		}
	}
	if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
		return usagef("only one table can come from standard input")
	}
	var earlier []string
	for _, path := range []string{o.plot, o.model, o.table, o.predictions, o.variogram} {
		if path == "" {
			continue
		}
		if err := checkWritable(path); err != nil {
			return err
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return isInput(path, input) }) {
			return usagef("%s is the input; choose another name for the output", path)
		}
		if slices.ContainsFunc(earlier, func(other string) bool { return samePlace(path, other) }) {
			return usagef("two outputs are named %s", path)
		}
		earlier = append(earlier, path)
	}
	return modelfile.CheckTarget(o.model)
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func checkWritable(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s cannot be written: there is no directory %s", path, filepath.Dir(path))
	}
	return atomicfile.Check(path)
}

// isInput also sees a file that the shell has made standard input.
func isInput(path, input string) bool {
	if input != "-" {
		return sameFile(path, input)
	}
	output, outputErr := os.Stat(path)
	stdin, stdinErr := os.Stdin.Stat()
	return cmp.Or(outputErr, stdinErr) == nil && os.SameFile(output, stdin)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
}

// samePlace is like sameFile, for files that may not exist yet.
func samePlace(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// beside returns where to put output that must not replace path: page.partial.html for
// page.html. If there is nothing to replace, that is path itself.
func beside(path, mark string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return path
	}
	return marked(path, mark)
}

func marked(path, mark string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "." + mark + extension
}
