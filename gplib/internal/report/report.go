// Package report shows results as text, HTML and tables.
package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Report is how every result shows itself. Any part may be empty.
type Report struct {
	Code     string // a covariance string
	LaTeX    string
	Lines    []string
	Table    *table.Table
	Second   *table.Table // after the first
	Warnings []string
	Notes    []string
}

func (r Report) tables() []*table.Table {
	return list.Filter([]*table.Table{r.Table, r.Second}, func(t *table.Table) bool { return t != nil })
}

// Text returns the report for a terminal.
func (r Report) Text() string {
	var parts []string
	if r.Code != "" {
		parts = append(parts, r.Code)
	}
	parts = append(parts, r.Lines...)
	for _, t := range r.tables() {
		parts = append(parts, strings.TrimRight(t.String(), "\n"))
	}
	for _, w := range r.Warnings {
		parts = append(parts, "warning: "+w)
	}
	for _, n := range r.Notes {
		parts = append(parts, "note: "+n)
	}
	return strings.Join(parts, "\n")
}

// HTML returns the report for a notebook.
func (r Report) HTML() string {
	var b strings.Builder
	// These classes keep MathJax from reading a $ in the user's names as a formula.
	const block = `<div class="tex2jax_ignore mathjax_ignore" style="margin:0.4em 0;overflow-wrap:anywhere;%s">%s</div>`
	if r.Code != "" {
		fmt.Fprintf(&b, block, "", `<code style="background:none;padding:0">`+breakable(ForCell(r.Code))+"</code>")
	}
	if r.LaTeX != "" {
		b.WriteString(formulaHTML(r.LaTeX))
	}
	if r.Lines != nil {
		fmt.Fprintf(&b, block, "", strings.Join(list.Map(r.Lines, html.EscapeString), "<br>"))
	}
	if r.Table != nil {
		b.WriteString(r.Table.HTML())
	}
	if r.Second != nil {
		b.WriteString(`<div style="margin-top:1em">` + r.Second.HTML() + "</div>")
	}
	for _, w := range r.Warnings {
		fmt.Fprintf(&b, block, "border-left:3px solid #e69f00;padding-left:0.6em", "<b>Warning:</b> "+breakable(w))
	}
	for _, n := range r.Notes {
		fmt.Fprintf(&b, block, "border-left:3px solid #56b4e9;padding-left:0.6em", "<b>Note:</b> "+breakable(n))
	}
	return "<div>" + b.String() + "</div>"
}

// ForCell spells a covariance or a formula so that it can be pasted between Go's double quotes.
func ForCell(code string) string {
	if !strings.ContainsAny(code, `'\`) {
		return strings.ReplaceAll(code, `"`, "'")
	}
	return strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(code)
}

// Folded returns the report as HTML under a title, which opens and closes it.
func (r Report) Folded(title string, open bool) string {
	attribute := ""
	if open {
		attribute = " open"
	}
	return fmt.Sprintf(`<details%s><summary class="tex2jax_ignore mathjax_ignore" style="display:list-item;cursor:pointer">%s</summary>`+
		`<div style="margin-left:1.2em">%s</div></details>`, attribute, html.EscapeString(title), r.HTML())
}

// breakable escapes text, and lets a long covariance string in it wrap between
// its terms instead of in the middle of a number.
func breakable(text string) string {
	const longLine = 25 // as narrow as beside a picture
	text = html.EscapeString(text)
	if len(text) <= longLine {
		return text
	}
	return strings.NewReplacer(")+", ")<wbr>+", ")*", ")<wbr>*").Replace(text)
}

// formulaHTML sets a formula as a row of pieces, which wraps where one formula would scroll.
func formulaHTML(latex string) string {
	var b strings.Builder
	b.WriteString(`<style>.gpnb-math mjx-container{margin:.3em 0!important}</style><div style="overflow-x:auto">`)
	for _, piece := range formulaPieces(latex) {
		b.WriteString(`<div class="gpnb-math" style="display:inline-block">$$` + html.EscapeString(piece) + `$$</div>`)
	}
	return b.String() + "</div>"
}

// formulaPieces cuts before each + and after each wide space that is outside all brackets.
func formulaPieces(latex string) []string {
	pieces := []string{""}
	depth := 0
	for _, r := range latex {
		switch {
		case depth == 0 && r == '+':
			pieces = append(pieces, "{}") // so that it is spaced as a sum, not a sign
		case depth == 0 && strings.HasSuffix(pieces[len(pieces)-1], `\qquad `):
			pieces = append(pieces, "")
		}
		pieces[len(pieces)-1] += string(r)
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
	}
	return pieces
}

// FirstFew cuts short a list with a message for each of some things, such as groups.
func FirstFew(messages []string, thing, what string) []string {
	const few = 3
	if len(messages) <= few+1 {
		return messages
	}
	return append(messages[:few:few], phrase.Count(len(messages)-few, "other "+thing)+" "+what)
}
