package mathml

import (
	"regexp"
	"strings"
)

// A layout is how an environment sets its cells.
type layout struct {
	left, right string // brackets
	align       string // l, c or r for each column, repeating
	display     bool   // the cells are equations, set at full size
}

var environments = map[string]layout{
	"matrix":      {align: "c"},
	"smallmatrix": {align: "c"},
	"array":       {align: "c"},
	"pmatrix":     {left: "(", right: ")", align: "c"},
	"bmatrix":     {left: "[", right: "]", align: "c"},
	"Bmatrix":     {left: "{", right: "}", align: "c"},
	"vmatrix":     {left: "|", right: "|", align: "c"},
	"Vmatrix":     {left: "‖", right: "‖", align: "c"},
	"cases":       {left: "{", align: "l"},
	"equation":    {align: "c", display: true},
	"gather":      {align: "c", display: true},
	"gathered":    {align: "c", display: true},
	"align":       {align: "rl", display: true},
	"aligned":     {align: "rl", display: true},
	"split":       {align: "rl", display: true},
	"eqnarray":    {align: "rcl", display: true},
}

// Chromium aligns a cell's formula only by the prefixed values.
var alignments = map[byte]string{
	'l': "text-align:left;text-align:-webkit-left",
	'c': "text-align:center;text-align:-webkit-center",
	'r': "text-align:right;text-align:-webkit-right",
}

var (
	notAlignment = regexp.MustCompile(`[^lcr]`)
	rowSpacing   = regexp.MustCompile(`^\[[-\d. ]+[a-z]{2}\]`)
)

func (p *parser) environment() string {
	name := p.text()
	l, ok := environments[strings.TrimSuffix(name, "*")]
	if !ok {
		p.fail("unsupported environment %s", name)
		return ""
	}
	if name == "array" {
		if columns := notAlignment.ReplaceAllString(p.text(), ""); columns != "" {
			l.align = columns
		}
	}
	body := p.grid(l)
	if p.expect(`\end`); p.text() != name {
		p.fail(`missing \end{%s}`, name)
	}
	if l.left != "" {
		return fenced(l.left, body, l.right)
	}
	return body
}

// grid parses cells parted by & and \\. A lone cell needs no table.
func (p *parser) grid(l layout) string {
	var rows, cells []string
	for {
		lead := ""
		if l.display && len(cells)%2 == 1 {
			lead = "<mi></mi>" // the left operand of the = in &=, which gives it its spacing
		}
		content := p.rowAfter(lead)
		nextCell := p.accept("&")
		nextRow := !nextCell && p.accept(`\\`)
		if !nextCell && !nextRow && rows == nil && cells == nil {
			return content
		}
		style := alignments[l.align[len(cells)%len(l.align)]]
		if l.display {
			style += ";padding-left:0;padding-right:0"
		}
		cells = append(cells, element("mtd", `style="`+style+`"`, content))
		if nextCell {
			continue
		}
		rows, cells = append(rows, element("mtr", "", cells...)), nil
		p.rest = p.rest[len(rowSpacing.FindString(p.rest)):]
		if !nextRow || p.peek() == `\end` || p.peek() == "" {
			break
		}
	}
	if l.display {
		return element("mtable", `displaystyle="true"`, rows...)
	}
	return element("mtable", "", rows...)
}

func (p *parser) rowAfter(lead string) string {
	row := p.row("")
	if items, ok := strings.CutPrefix(row, "<mrow>"); ok {
		return "<mrow>" + lead + items
	}
	return row
}
