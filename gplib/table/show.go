package table

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A table with more rows or columns than these is shown by its two ends.
const (
	mostRows, endRows = 30, 5
	mostCols, endCols = 16, 6
)

const (
	gap         = -1 // stands for the rows or columns that are left out
	gapMark     = "…"
	missingMark = "NA"
)

// A view is the part of a table that is shown, spelled out.
type view struct {
	cols []viewColumn
	size string // empty if the whole table is plain to see
}

type viewColumn struct {
	cells []string // the name, then the rows
	left  bool     // aligned on the left
}

func (t *Table) view() view {
	var v view
	rows, cols := ends(t.Len(), mostRows, endRows), ends(len(t.cols), mostCols, endCols)
	for _, j := range cols {
		if j == gap {
			v.cols = append(v.cols, viewColumn{cells: slices.Repeat([]string{gapMark}, 1+len(rows))})
			continue
		}
		v.cols = append(v.cols, t.cols[j].view(rows))
	}
	if t.Len() == 0 || t.Len() > mostRows || len(t.cols) > mostCols {
		v.size = phrase.Count(t.Len(), "row") + " × " + phrase.Count(len(t.cols), "column")
	}
	return v
}

// ends returns the indices to show out of n.
func ends(n, most, end int) []int {
	var shown []int
	for i := 0; i < n; i++ {
		if n > most && i == end {
			shown = append(shown, gap)
			i = n - end
		}
		shown = append(shown, i)
	}
	return shown
}

func (c *Column) view(rows []int) viewColumn {
	present := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return i == gap })
	number, spellTime := numberFormat(pick(c.numbers, present)), c.timeSpeller(pick(c.micros, present))
	cells := []string{printable(c.name)}
	for _, i := range rows {
		switch {
		case i == gap:
			cells = append(cells, gapMark)
		case c.hasText(i):
			cells = append(cells, printable(phrase.Short(c.texts[i])))
		case !c.Missing(i) && c.kind == Time:
			cells = append(cells, spellTime(c.micros[i]))
		case !c.Missing(i):
			cells = append(cells, number(c.numbers[i]))
		case c.kind == Text:
			cells = append(cells, "")
		default:
			cells = append(cells, missingMark)
		}
	}
	return viewColumn{cells: cells, left: c.kind != Number}
}

// printable keeps a file's text from steering a terminal or reordering a line.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// String shows the table in aligned columns, with any warnings. A long or
// wide table is cut to its ends, and its size is stated.
func (t *Table) String() string {
	v := t.view()
	var lines []string
	for j, c := range v.cols {
		if j == 0 {
			lines = make([]string, len(c.cells))
		}
		widest := 0
		for _, cell := range c.cells {
			widest = max(widest, screenWidth(cell))
		}
		for i, cell := range c.cells {
			pad := strings.Repeat(" ", widest-screenWidth(cell))
			if c.left {
				lines[i] += cell + pad + "  "
			} else {
				lines[i] += pad + cell + "  "
			}
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	if v.size != "" {
		lines = append(lines, v.size)
	}
	for _, w := range t.Warnings() {
		lines = append(lines, "warning: "+printable(w))
	}
	return strings.Join(lines, "\n")
}

// screenWidth returns how many places s takes in a terminal.
func screenWidth(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// HTML shows what String does as a fragment of a page. It needs no style
// sheet and takes the page's colours, light or dark.
func (t *Table) HTML() string {
	v := t.view()
	var b strings.Builder
	// MathJax 2 and 3 each have a class that stops them from typesetting.
	b.WriteString(`<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">`)
	if len(v.cols) > 0 {
		b.WriteString(`<table style="border-collapse:collapse;margin:0;color:inherit;font-variant-numeric:tabular-nums">` + "\n<thead>")
		v.writeRow(&b, 0, "th", ";border-bottom:1px solid #888")
		b.WriteString("</thead>\n<tbody>\n")
		for i := 1; i < len(v.cols[0].cells); i++ {
			v.writeRow(&b, i, "td", "")
			b.WriteString("\n")
		}
		b.WriteString("</tbody></table>")
	}
	if v.size != "" {
		fmt.Fprintf(&b, `<div style="margin-top:.4em;font-size:90%%;opacity:.7">%s</div>`, v.size)
	}
	for _, w := range t.Warnings() {
		fmt.Fprintf(&b, `<div style="margin-top:.4em;padding-left:.6em;border-left:3px solid #e69f00"><b>Warning:</b> %s</div>`, escape(printable(w)))
	}
	b.WriteString("</div>")
	return b.String()
}

func (v view) writeRow(b *strings.Builder, i int, tag, style string) {
	const longText = 36 // longer text wraps, so that it does not push the numbers out of sight
	b.WriteString("<tr>")
	for _, c := range v.cols {
		align := "right"
		if c.left {
			align = "left"
		}
		wrap := "white-space:nowrap"
		if screenWidth(c.cells[i]) > longText {
			wrap = "white-space:normal;overflow-wrap:anywhere;min-width:14em"
		}
		fmt.Fprintf(b, `<%s style="text-align:%s;padding:.25em .75em;%s%s">%s</%[1]s>`, tag, align, wrap, style, escape(c.cells[i]))
	}
	b.WriteString("</tr>")
}

// escape makes s plain text in HTML. Some front ends typeset formulas whatever
// the class, but none finds one whose delimiters are in elements of their own.
func escape(s string) string {
	return mathDelimiters.Replace(html.EscapeString(s))
}

var mathDelimiters = strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`)
