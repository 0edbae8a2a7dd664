package notebook

import (
	"encoding/json"
	"slices"
	"strings"
)

// papermill's tags: for the cell that declares the parameters, and for the one that sets them.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// A Part is a cell as a reader sees it, without its outputs.
type Part struct {
	Text  string
	Count int // the n of In[n] in a run; 0 for prose and for a cell that is skipped

	Prose      bool
	Parameters bool // it declares the parameters, or papermill has set them in it
	Injected   bool // the second of those
	Fails      bool // it is tagged as failing, and no stored run says otherwise

	line int
}

// Subject names the cell at the start of a sentence.
func (p Part) Subject() string { return subject(p.Count, p.line) }

// Outline returns the cells that are not empty.
func (n *Notebook) Outline() (parts []Part) {
	count := 0
	for _, c := range n.Cells {
		if strings.TrimSpace(string(c.Source)) == "" {
			continue
		}
		p := Part{Text: strings.ReplaceAll(string(c.Source), "\r\n", "\n"), Prose: c.Type != codeCell, line: c.line}
		if c.runs() {
			count++
			p.Count = count
			p.Injected = c.hasTag(injectedTag)
			p.Parameters = p.Injected || c.hasTag(parametersTag)
			failed := slices.ContainsFunc(c.Outputs, func(o *Output) bool { return o.Type == errorOutput })
			p.Fails = c.hasTag("raises-exception") && (c.Count == nil || failed)
		}
		parts = append(parts, p)
	}
	return parts
}

// Inject puts a cell of code after the last that is tagged "parameters", which must exist. As in
// papermill, it takes the place of one that was injected before.
func (n *Notebook) Inject(code string) {
	n.Cells = slices.DeleteFunc(n.Cells, func(c *Cell) bool { return c.hasTag(injectedTag) })
	at := 0
	for i, c := range n.Cells {
		if c.runs() && c.hasTag(parametersTag) {
			at = i + 1
		}
	}
	tags := json.RawMessage(`["` + injectedTag + `"]`)
	n.Cells = slices.Insert(n.Cells, at, &Cell{Type: codeCell, Source: multiline(code), Metadata: bundle{"tags": tags}})
	n.fillGaps()
}
