package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpnb/gpnb/internal/session"
)

// A layout collects the text of main.go.
type layout struct {
	body        strings.Builder // of func run
	definitions []string
	returned    bool // the body ends in a return
}

// write returns the first draft of main.go.
func (t *translator) write() string {
	var out layout
	sections := t.sections
	doc := comment(fmt.Sprintf("%s is the notebook %s as a program.", capitalised(t.Name), printable(t.file)))
	if t.RelativePaths {
		doc += "//\n" + comment(t.Advice()+".")
	}
	if first := sections[0]; first.Prose {
		introduction, rest := cutIntroduction(first.Text)
		doc += "//\n" + comment(introduction)
		first.Text = rest
	}
	for i, s := range sections {
		if s.Prose && i+1 < len(sections) && t.describesDefinitions(s, sections[i+1]) {
			out.definitions = append(out.definitions, comment(s.Text))
		} else {
			t.writeSection(&out, s)
			out.body.WriteString("\n\n")
		}
	}
	body := strings.TrimSpace(withoutDirectives(out.body.String()))
	if !out.returned {
		body += "\n\nreturn nil"
	}
	definitions := withoutDirectives(strings.Join(out.definitions, "\n\n"))
	declarations := strings.Join([]string{t.globals(), t.frame(strings.TrimSpace(body)), definitions}, "\n\n")
	return doc + "package main\n\n" + declarations + "\n"
}

// Advice says where a program with relative paths must run.
func (p *Program) Advice() string {
	files := "files"
	if len(p.DataFiles) > 0 {
		files = strings.Join(p.DataFiles, ", ")
	}
	return "It opens " + files + " relative to the folder in which it runs"
}

var subheading = regexp.MustCompile(`\n+#{2,6} `)

// cutIntroduction cuts a notebook's first cell before its first section.
func cutIntroduction(markdown string) (introduction, rest string) {
	if at := subheading.FindStringIndex(markdown); at != nil && !strings.Contains(markdown[:at[0]], "```") {
		return markdown[:at[0]], markdown[at[0]:]
	}
	return markdown, ""
}

// describesDefinitions reports whether prose should leave func run, as all of the next cell does.
func (t *translator) describesDefinitions(prose, next *section) bool {
	if len(next.pieces) != 1 || next.pieces[0].Go == nil || prose.Text == "" || lastHeading(prose.Text, "") != "" {
		return false
	}
	u := t.units[next.pieces[0].Go]
	return u.Stmts != nil && len(u.statements()) == 0 && len(u.declares) > 0
}

func (t *translator) writeSection(out *layout, s *section) {
	switch {
	case s.Prose && s.Text == "":
	case s.Prose:
		out.body.WriteString(comment(s.Text))
	case s.Count == 0:
		out.body.WriteString(comment("This cell is tagged skip-execution:") + quotedCode(s.Text))
	case s.Fails:
		out.body.WriteString(t.note(s, "is tagged raises-exception, and is left out") + quotedCode(s.Text))
	default:
		t.writePieces(out, s, s.pieces)
		out.body.WriteString(t.flags(s))
	}
}

func (t *translator) writePieces(out *layout, s *section, pieces []session.Piece) {
	for _, piece := range pieces {
		if piece.Go != nil {
			t.writeUnit(out, t.units[piece.Go])
		} else {
			t.writeMagic(out, s, piece)
		}
	}
}

// frame returns func main, and func run around its body.
func (t *translator) frame(body string) string {
	run, log := t.names.helper("run"), t.names.pkg("log")
	var setup, parameter, argument string
	if t.contexts.used {
		setup = "ctx, stop := %[1]s.NotifyContext(%[2]s.Background(), %[3]s.Interrupt)\n"
		parameter, argument = t.contextParameter(), contextName
		if t.contexts.global {
			setup = "var stop func()\n" + strings.Replace(setup, ":=", "=", 1)
			parameter, argument = "", ""
		}
		setup += "%[2]s.AfterFunc(ctx, stop) // Ctrl-C cancels ctx, and a second one ends the program\n"
		setup = fmt.Sprintf(setup, t.names.pkg("os/signal"), t.names.pkg("context"), t.names.pkg("os"))
	}
	return fmt.Sprintf("func main() {\n%sif err := %s(%s); err != nil {\n%s.Fatal(err)\n}\n}\n\nfunc %[2]s(%[5]s) error {\n%s\n}",
		setup, run, argument, log, parameter, body)
}

// globals declares the variables that functions share with func run.
func (t *translator) globals() string {
	var lines []string
	for _, e := range t.entities {
		if e.global {
			lines = append(lines, t.variableSpec(e))
		}
	}
	var text string
	if t.contexts.global {
		text = "// ctx is cancelled by Ctrl-C. Callbacks and methods have no parameter for it.\nvar " + t.contextParameter() + "\n\n"
	}
	switch len(lines) {
	case 0:
		return text
	case 1:
		return text + fmt.Sprintf("// Set by %s, and used by the functions below it.\nvar %s", t.names.helper("run"), lines[0])
	}
	return text + fmt.Sprintf("// Set by %s, and used by the functions below it.\nvar (\n%s\n)", t.names.helper("run"), strings.Join(lines, "\n"))
}
