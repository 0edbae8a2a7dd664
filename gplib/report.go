package gplib

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/table"
)

// A report is how every result shows itself, as text or as HTML.
type report struct {
	code     string // a covariance string
	latex    string
	lines    []string
	table    *table.Table
	warnings []string
	notes    []string
}

func (r report) text() string {
	var parts []string
	if r.code != "" {
		parts = append(parts, r.code)
	}
	parts = append(parts, r.lines...)
	if r.table != nil {
		parts = append(parts, strings.TrimRight(r.table.String(), "\n"))
	}
	for _, w := range r.warnings {
		parts = append(parts, "warning: "+w)
	}
	for _, n := range r.notes {
		parts = append(parts, "note: "+n)
	}
	return strings.Join(parts, "\n")
}

func (r report) html() string {
	var b strings.Builder
	// These classes keep MathJax from reading a $ in the user's names as a formula.
	paragraph := func(style, content string) {
		fmt.Fprintf(&b, `<div class="tex2jax_ignore mathjax_ignore" style="margin:0.4em 0;overflow-wrap:anywhere;%s">%s</div>`, style, content)
	}
	if r.code != "" {
		paragraph("", `<code style="background:none;padding:0">`+breakable(r.code)+"</code>")
	}
	if r.latex != "" {
		b.WriteString(formulaHTML(r.latex))
	}
	if r.lines != nil {
		paragraph("", strings.Join(apply(r.lines, html.EscapeString), "<br>"))
	}
	if r.table != nil {
		b.WriteString(r.table.HTML())
	}
	for _, w := range r.warnings {
		paragraph("border-left:3px solid #e69f00;padding-left:0.6em", "<b>Warning:</b> "+breakable(w))
	}
	for _, n := range r.notes {
		paragraph("border-left:3px solid #56b4e9;padding-left:0.6em", "<b>Note:</b> "+breakable(n))
	}
	return "<div>" + b.String() + "</div>"
}

// breakable escapes text, and lets a long covariance string in it wrap between
// its terms instead of in the middle of a number.
func breakable(text string) string {
	const longLine = 40 // as narrow as beside a picture
	if text = html.EscapeString(text); len(text) <= longLine {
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
	pieces, depth := []string{""}, 0
	for _, r := range latex {
		last := len(pieces) - 1
		switch {
		case depth == 0 && r == '+':
			pieces = append(pieces, "{}") // so that it is spaced as a sum, not a sign
		case depth == 0 && strings.HasSuffix(pieces[last], `\qquad `):
			pieces = append(pieces, "")
		}
		if pieces[len(pieces)-1] += string(r); strings.ContainsRune("([{", r) {
			depth++
		} else if strings.ContainsRune(")]}", r) {
			depth--
		}
	}
	return pieces
}

// tabulate puts columns of one length side by side. An input that is called
// "mean" or "sd" gives way to the result of that name.
func tabulate(inputs []*table.Column, results ...*table.Column) *table.Table {
	columns := slices.Concat(inputs, results)
	taken := map[string]bool{}
	for j, c := range slices.Backward(columns) {
		name := c.Name()
		for taken[strings.ToLower(strings.TrimSpace(name))] {
			name += " (x)"
		}
		taken[strings.ToLower(strings.TrimSpace(name))], columns[j] = true, rename(c, name)
	}
	t, err := table.New(columns...)
	if err != nil {
		panic(err) // the lengths agree and the names differ
	}
	return t
}

func rename(c *table.Column, name string) *table.Column {
	if name == c.Name() {
		return c
	}
	if times, err := c.Times(); err == nil {
		return table.Times(name, times)
	}
	if values, err := c.Floats(); err == nil {
		return table.Numbers(name, values)
	}
	return table.Texts(name, c.Strings())
}

// count writes "1 row" or "80,000 rows".
func count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

func byteCount(bytes float64) string {
	switch {
	case bytes >= 1e12:
		return fmt.Sprintf("%.1f TB", bytes/1e12)
	case bytes >= 1e10:
		return fmt.Sprintf("%.0f GB", bytes/1e9)
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", bytes/1e9)
	}
	return fmt.Sprintf("%.0f MB", bytes/1e6)
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }
