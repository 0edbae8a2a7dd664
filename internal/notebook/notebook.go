// Package notebook reads, runs and writes notebooks with no Jupyter installed.
//
// The file format is nbformat 4, https://nbformat.readthedocs.io.
package notebook

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// A Notebook is a list of cells. Metadata that gpnb has no use for is kept.
type Notebook struct {
	Cells    []*Cell `json:"cells"`
	Metadata bundle  `json:"metadata"`
	Major    int     `json:"nbformat"`
	Minor    int     `json:"nbformat_minor"`

	path   string
	digest [sha256.Size]byte // of the file as it was read
}

// Path returns the absolute path of the file that the notebook was read from.
func (n *Notebook) Path() string { return n.path }

// EditedSinceRead reports whether that file now holds something else.
func (n *Notebook) EditedSinceRead() bool {
	content, err := os.ReadFile(n.path)
	return err == nil && sha256.Sum256(content) != n.digest
}

// The types of a cell.
const (
	codeCell     = "code"
	markdownCell = "markdown"
	rawCell      = "raw"
)

// A Cell is code, Markdown or raw text.
type Cell struct {
	Attachments map[string]bundle `json:"attachments"`
	Type        string            `json:"cell_type"`
	Count       *int              `json:"execution_count"`
	ID          string            `json:"id"`
	Metadata    bundle            `json:"metadata"`
	Outputs     []*Output         `json:"outputs"`
	Source      multiline         `json:"source"`

	line int // where a script's cell begins
}

// The types of an output.
const (
	streamOutput  = "stream"
	displayOutput = "display_data"
	resultOutput  = "execute_result"
	errorOutput   = "error"
)

// An Output is one thing that a cell showed. Its type says which fields it uses.
type Output struct {
	Data      bundle    `json:"data,omitzero"`
	ErrorName *string   `json:"ename,omitzero"`
	ErrorText *string   `json:"evalue,omitzero"`
	Count     *int      `json:"execution_count,omitzero"`
	Metadata  bundle    `json:"metadata,omitzero"`
	Stream    string    `json:"name,omitzero"`
	Type      string    `json:"output_type"`
	Text      multiline `json:"text,omitzero"`
	Traceback []string  `json:"traceback,omitzero"`

	displayID string
	stored    json.RawMessage // as it was read, if it was
}

// outputFields is an Output without its methods.
type outputFields Output

func (o *Output) UnmarshalJSON(data []byte) error {
	o.stored = bytes.Clone(data)
	return json.Unmarshal(data, (*outputFields)(o))
}

// MarshalJSON gives back a stored output as it was, with any null or empty field.
func (o *Output) MarshalJSON() ([]byte, error) {
	if o.stored != nil {
		return o.stored, nil
	}
	return encode((*outputFields)(o))
}

// A bundle is a JSON object whose values are left as they are.
type bundle map[string]json.RawMessage

// text returns a value that is a string or a list of lines.
func (b bundle) text(key string) (string, bool) {
	var text multiline
	err := json.Unmarshal(b[key], &text)
	return string(text), err == nil
}

// multiline is text that a file holds as a list of lines, which diffs well.
type multiline string

func (m multiline) MarshalJSON() ([]byte, error) {
	return encode(slices.AppendSeq([]string{}, strings.Lines(string(m))))
}

func (m *multiline) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

// MarshalJSON writes the fields that the format allows for the cell's type.
func (c *Cell) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"cell_type": c.Type, "id": c.ID, "metadata": c.Metadata, "source": c.Source}
	if c.Type == codeCell {
		fields["execution_count"], fields["outputs"] = c.Count, append([]*Output{}, c.Outputs...)
	} else if c.Attachments != nil {
		fields["attachments"] = c.Attachments
	}
	return encode(fields)
}

// runs reports whether a run executes the cell. It leaves any other untouched.
func (c *Cell) runs() bool {
	return c.Type == codeCell && strings.TrimSpace(string(c.Source)) != "" && !c.hasTag("skip-execution")
}

func (c *Cell) hasTag(tag string) bool {
	var tags []string
	return json.Unmarshal(c.Metadata["tags"], &tags) == nil && slices.Contains(tags, tag)
}

// encode writes JSON as Jupyter does, so that saving in either changes little.
func encode(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	err := enc.Encode(v)
	return buf.Bytes(), err
}

// Save writes an .ipynb file, or any other as an HTML page.
func (n *Notebook) Save(path string) error {
	if !IsIPYNB(path) {
		return atomicfile.Write(path, n.page(), 0o666)
	}
	content, err := encode(n)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content, 0o666)
}

// IsIPYNB reports whether a path names a notebook file rather than a script.
func IsIPYNB(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// Read loads an .ipynb file, or any other as a Go script with "// %%" marks.
func Read(path string) (*Notebook, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(content)
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	n := &Notebook{Major: 4}
	if IsIPYNB(path) {
		n, err = parse(content)
	} else {
		n.Cells = splitScript(string(content))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	n.fillGaps()
	n.digest = digest
	n.path, err = filepath.Abs(path)
	return n, err
}

func parse(content []byte) (*Notebook, error) {
	var n Notebook
	if err := json.Unmarshal(content, &n); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not a notebook: line %d: %w", 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("not a notebook: %w", err)
	}
	if n.Major == 0 {
		return nil, errors.New("not a notebook: it has no nbformat")
	}
	if n.Major != 4 {
		return nil, fmt.Errorf("the notebook is in format %d; open and save it in Jupyter to get format 4", n.Major)
	}
	for i, c := range n.Cells {
		if c == nil || !slices.Contains([]string{codeCell, markdownCell, rawCell}, c.Type) {
			return nil, fmt.Errorf("cell %d is not of type code, markdown or raw", i+1)
		}
		if slices.Contains(c.Outputs, nil) {
			return nil, fmt.Errorf("cell %d has an output that is null", i+1)
		}
	}
	if language := n.language(); !strings.EqualFold(language, "go") {
		return nil, fmt.Errorf("the notebook is in %s; if its cells are Go, change its kernel to gpnb in Jupyter", language)
	}
	return &n, nil
}

// KernelName returns the name of the kernel that the metadata asks for, or "".
func (n *Notebook) KernelName() string {
	var spec struct{ Name string }
	_ = json.Unmarshal(n.Metadata["kernelspec"], &spec) // it may be absent
	return spec.Name
}

// language returns the one that the metadata names, or else Go. The kernelspec need not
// name one, but comes first, since language_info is that of the last kernel to run.
func (n *Notebook) language() string {
	var spec struct{ Language string }
	var info struct{ Name string }
	_ = json.Unmarshal(n.Metadata["kernelspec"], &spec) // either may be absent
	_ = json.Unmarshal(n.Metadata["language_info"], &info)
	return cmp.Or(spec.Language, info.Name, "go")
}

var validID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// fillGaps adds what format 4.5 requires. New ids depend only on the notebook.
func (n *Notebook) fillGaps() {
	n.Minor = max(n.Minor, 5)
	n.Cells = append([]*Cell{}, n.Cells...)
	if n.Metadata == nil {
		n.Metadata = bundle{}
	}
	taken := make(map[string]bool)
	for _, c := range n.Cells {
		if !validID.MatchString(c.ID) || taken[c.ID] {
			c.ID = ""
		}
		taken[c.ID] = true
	}
	for i, c := range n.Cells {
		if c.Metadata == nil {
			c.Metadata = bundle{}
		}
		for number := i + 1; c.ID == ""; number++ {
			if id := fmt.Sprintf("cell-%d", number); !taken[id] {
				c.ID, taken[id] = id, true
			}
		}
	}
}
