package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/notebooks"
)

const (
	courseFolder = "gpnb-course"
	tour         = "00-tour.ipynb"
	tourURL      = "/lab/tree/" + courseFolder + "/" + tour
)

// terminalInput returns standard input if a person is at it, and otherwise nil.
func terminalInput() io.Reader {
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		return os.Stdin
	}
	return nil
}

// offerCourse reports whether the user wants the course in dir. It asks only
// in a folder with no notebooks, so that it does not nag those at work.
func offerCourse(ctx context.Context, dir string, user io.Reader, w io.Writer) bool {
	entries, _ := os.ReadDir(dir) // Jupyter reports a folder that cannot be read
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == courseFolder || e.Name() == tour }) {
		return false
	}
	if user == nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return notebook.IsIPYNB(e.Name()) }) {
		fmt.Fprintln(w, "New to gpnb? gpnb lab --course copies its tutorials here, and opens a five-minute tour.")
		return false
	}
	fmt.Fprintf(w, "Copy the tutorials into %s, and open a five-minute tour? [Y/n] ", filepath.Join(dir, courseFolder))
	agreed := make(chan bool, 1)
	go func() {
		line, err := bufio.NewReader(user).ReadString('\n')
		agreed <- err == nil && strings.HasPrefix("yes", strings.ToLower(strings.TrimSpace(line)))
	}()
	select {
	case yes := <-agreed:
		return yes
	case <-ctx.Done():
		return false
	}
}

func copyCourse(dir string, w io.Writer) error {
	dir = filepath.Join(dir, courseFolder)
	copied, kept, err := notebooks.Copy(dir)
	if err != nil {
		return fmt.Errorf("copying the tutorials: %w", err)
	}
	if len(copied) > 0 {
		fmt.Fprintf(w, "Copied %d of the %d tutorials into %s\n", len(copied), len(copied)+len(kept), dir)
	}
	if len(kept) > 0 {
		fmt.Fprintf(w, "Left the tutorials that were in %s as they are; delete or rename one to get a fresh copy\n", dir)
	}
	return nil
}
