package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/internal/near"
	"github.com/gpnb/gpnb/internal/prelude"
)

const overview = `Cells are Go. Declarations and statements mix, and the last expression is shown.
A call may leave out a leading context, and an error that it does not take stops the cell.

    t := gp.Data("co2")    // or your own file: gp.Read("data.csv")
    m := gp.Fit("se+noise", t.Col("year"), t.Col("ppm"))
    show(m, m.Predict(2005), m.Plot())
    m.Save("co2.gpnb")     // for gp.Load; tables and plots have Save too

For a forecast see ?gp.Forecast, and for experiments ?gp.Minimize and ?gp.NewStudy.
In a shell, "gpnb export" turns a notebook into a Go program, and "gpnb build --with"
makes a gpnb whose cells can import other packages.

Tab completes names, columns and terms, and Shift-Tab explains them.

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
		return fmt.Errorf("nothing is called %s%s", m.arg, r.helpHint(m.arg))
	}
	r.result = &view{Display: *plainText(text)}
	r.result.Page = m.name == "??"
	return nil
}

// helpHint offers a name or a term that is spelt much as one that has no help.
func (s *Session) helpHint(name string) string {
	start := nameStart(name, len(name))
	var names []string
	for _, m := range s.Complete(name, start).Matches {
		names = append(names, m.Text)
	}
	if start == 0 {
		names = append(names, termNames()...)
	}
	if meant, ok := near.Name(name[start:], names); ok {
		return "; " + didYouMean(name[:start]+meant)
	}
	return ""
}

func termNames() (names []string) {
	for _, t := range gplib.Terms() {
		names = append(names, t.Name)
	}
	return names
}

func (s *Session) overview() string {
	list := func(title string, names []string) string {
		return "\n" + wrapped(title+": "+strings.Join(names, ", ")+".")
	}
	packages := list("Packages that need no import", slices.Sorted(maps.Keys(s.library.Preloaded())))
	var added []string
	for _, a := range prelude.Added().With {
		added = append(added, a.Path)
	}
	if added != nil {
		packages += list("Added to this gpnb", added)
	}
	return overview + packages +
		list("Covariance terms", termNames()) +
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
