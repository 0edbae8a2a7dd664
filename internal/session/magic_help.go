package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/datasets"
)

const overview = `Cells are Go. Declarations and statements mix, and the last expression is shown.
A call may leave out a leading context, and an error that it does not take stops the cell.

    co2 := gp.Data("co2")
    m := gp.Fit("se+noise", co2.Col("year"), co2.Col("ppm"))
    show(m, m.Predict(2005))
    m.Plot()

Tab completes, and Shift-Tab explains the name or covariance term at the cursor.

    ?NAME        help on a package, function, variable or term: ?gp  ?m  ?periodic
    ??NAME       the same, in the front end's pager
    %time STMT   time a statement; on a line of its own, the rest of the cell
    %who         list what is declared
    %reset       forget it all
    %cd DIR      change the working directory, or show it
    !COMMAND     run a shell command
`

func (r *magicRun) help(m magic) error {
	var text string
	switch {
	case m.arg == "" || m.arg[0] == '%':
		text = r.overview()
	default:
		text = r.helpOn(m.arg)
	}
	if text == "" {
		hint := ""
		if near := r.Complete(m.arg, len(m.arg)); len(near.Matches) > 0 {
			hint = fmt.Sprintf("; did you mean %s%s?", m.arg[:near.Start], near.Matches[0].Text)
		}
		return fmt.Errorf("nothing is called %s%s", m.arg, hint)
	}
	r.result = &view{Display: *plainText(text)}
	r.result.Page = m.name == "??"
	return nil
}

func (s *Session) overview() string {
	var terms []string
	for _, t := range gplib.Terms() {
		terms = append(terms, t.Name)
	}
	list := func(title string, names []string) string {
		return "\n" + wrapped(title+": "+strings.Join(names, ", ")+".")
	}
	return overview +
		list("Packages that need no import", slices.Sorted(maps.Keys(s.library.Preloaded()))) +
		list("Covariance terms", terms) +
		list("Data sets", datasets.Names())
}

// helpOn explains a Go name, a covariance term, or both if they are spelt alike.
func (s *Session) helpOn(name string) string {
	help := s.helpAt(name, false)
	if term, ok := findTerm(name); ok {
		help = strings.TrimLeft(help+"\n"+termHelp(term), "\n")
	}
	return help
}
