package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/kernel"
)

// time runs the statement on the magic's line or, if it has none, the rest of the cell.
func (r *magicRun) time(ctx context.Context, m magic) error {
	start := time.Now()
	var err error
	if m.arg == "" || m.name == "%%time" {
		err = r.rest(ctx)
	} else {
		err = r.goUpTo(ctx, statementEnd(r.code, r.done))
	}
	if err == nil {
		r.console.flush()
		r.out.Write(kernel.Stdout, "Wall time: "+roughly(time.Since(start))+"\n")
	}
	return err
}

// statementEnd returns the end of the first line that finishes the Go at start.
func statementEnd(code string, start int) int {
	end := start
	for line := range strings.Lines(code[start:]) {
		end += len(line)
		if _, open := unfinished(code[start:end]); !open {
			break
		}
	}
	return end
}

// roughly keeps three digits.
func roughly(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(min(unit, time.Second)).String()
}

func (r *magicRun) cd(dir string) error {
	if unquoted, err := strconv.Unquote(dir); err == nil {
		dir = unquoted
	}
	if dir != "" {
		if err := os.Chdir(expandHome(dir)); err != nil {
			return fmt.Errorf("cannot change to %s: %w", dir, errors.Unwrap(err))
		}
	}
	dir, err := os.Getwd()
	if err == nil {
		r.out.Write(kernel.Stdout, dir+"\n")
	}
	return err
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func (r *magicRun) who(arg string) error {
	if arg != "" {
		return fmt.Errorf("%%who takes no argument; for one name, write ?%s", arg)
	}
	var lines []string
	for _, obj := range r.Scope().Objects() {
		lines = append(lines, declaration(obj)+"\n")
	}
	if lines == nil {
		lines = []string{"Nothing is declared.\n"}
	}
	slices.Sort(lines)
	r.out.Write(kernel.Stdout, strings.Join(lines, ""))
	return nil
}
