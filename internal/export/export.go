package export

import (
	"errors"
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/parameter"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/internal/source"
)

const (
	libraryPath = source.Module + "/gplib"
	figurePath  = libraryPath + "/figure"
	tablePath   = libraryPath + "/table"
)

// A Program is a notebook as a main package.
type Program struct {
	Name    string            // of the command
	Files   map[string]string // Go, by file name
	Imports []string
	Notes   []string // what has no meaning in a program, each with its cell

	// RelativePaths says that it depends on the folder in which it runs. DataFiles are the
	// paths among those that stand in its text.
	RelativePaths bool
	DataFiles     []string
}

// A translator holds what is known of one notebook.
type translator struct {
	*Program
	library  *prelude.Library
	file     string // the notebook's name
	dir      string // where its cells run
	sections []*section
	units    map[*cell.Checked]*unit
	names    *namer

	versions []*version                // in the notebook's order
	current  map[types.Object]*version // the latest of each, while cells are surveyed
	entities []*entity
	contexts contexts
	support  support
	endings  map[*version]ending
	errs     []error
}

// A section is a cell of any kind.
type section struct {
	notebook.Part
	pieces  []session.Piece
	heading string                // the latest before it
	flags   []parameter.Parameter // to be set once it has run
}

// Translate returns the program for a notebook whose cells run in dir.
func Translate(n *notebook.Notebook, dir string) (*Program, error) {
	t := &translator{
		Program: &Program{Name: commandName(n.Path())},
		file:    filepath.Base(n.Path()),
		dir:     dir,
		units:   map[*cell.Checked]*unit{},
		current: map[types.Object]*version{},
		endings: map[*version]ending{},
	}
	if err := t.read(n.Outline()); err != nil {
		return nil, err
	}
	t.survey()
	t.resolve()
	t.planContexts()
	t.nameAll()
	text := t.write()
	if len(t.errs) > 0 {
		return nil, errors.Join(t.errs...)
	}
	t.widenForms()
	text, err := t.hoist(text)
	if err != nil {
		return nil, err
	}
	return t.Program, t.tidy(text)
}

// read checks the cells.
func (t *translator) read(parts []notebook.Part) error {
	checker := session.NewChecker()
	t.library = checker.Library
	t.names = newNamer(t.library)
	var heading string
	var parameters []parameter.Parameter
	for i, part := range parts {
		if part.Prose {
			heading = lastHeading(part.Text, heading)
		}
		s := &section{Part: part, heading: heading}
		t.sections = append(t.sections, s)
		if part.Count == 0 || part.Fails {
			continue
		}
		var err error
		s.pieces, err = checker.Check(part.Count, part.Text)
		if err != nil {
			return fmt.Errorf("%s does not compile:\n%w", part.Subject(), err)
		}
		if part.Parameters {
			parameters = append(parameters, parameter.In(s.pieces)...)
			if !slices.ContainsFunc(parts[i+1:], func(p notebook.Part) bool { return p.Parameters }) {
				s.flags = parameter.Current(parameters, checker.Scope)
			}
		}
	}
	if !slices.ContainsFunc(t.sections, func(s *section) bool { return s.pieces != nil }) {
		return errors.New("it has no cell of code to export")
	}
	return nil
}

// note tells the user of something in a cell, and returns the same as a comment.
func (t *translator) note(s *section, format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if s.Count > 0 {
		text = s.Subject() + " " + text
	}
	text = printable(text)
	if slices.Contains(t.Notes, text) {
		return ""
	}
	t.Notes = append(t.Notes, text)
	return comment("Note: " + text + ".")
}

// commandName returns "tour" for 00-tour.ipynb.
func commandName(path string) string {
	name := slug(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	name = strings.TrimLeft(name, "0123456789-")
	if _, major, _ := module.SplitPathVersion(modulePrefix + name); major != "" || module.CheckPath(modulePrefix+name) != nil {
		return strings.TrimSuffix("notebook-"+name, "-")
	}
	return name
}
