package notebook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/kernel"
)

// toy is a language with one command on each line.
type toy struct{ kernel.Evaluator }

func (toy) Info() kernel.Info { return kernel.Info{Implementation: "gpnb", Language: "go"} }

func (toy) Execute(_ context.Context, cell kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	for line := range strings.SplitSeq(cell.Code, "\n") {
		command, arg, _ := strings.Cut(line, " ")
		text := kernel.Display{Data: map[string][]byte{"text/plain": []byte(arg)}}
		switch command {
		case "print":
			out.Write(kernel.Stdout, arg)
		case "warn":
			out.Write(kernel.Stderr, arg)
		case "show":
			out.Display(text)
		case "begin":
			out.Display(kernel.Display{Data: text.Data, ID: "d"})
		case "update":
			out.Update(kernel.Display{Data: text.Data, ID: "d"})
		case "erase":
			out.Update(kernel.Display{ID: "d"})
		case "clear":
			out.Clear(arg == "wait")
		case "html":
			return &kernel.Display{Data: map[string][]byte{"text/html": []byte(arg)}}, nil
		case "png":
			return &kernel.Display{
				Data:     map[string][]byte{"image/png": []byte("png"), "text/plain": []byte(arg)},
				Metadata: map[string]json.RawMessage{"image/png": json.RawMessage(`{"width":300}`)},
			}, nil
		case "fail":
			return nil, errors.New(arg)
		}
	}
	return nil, nil
}

func read(t *testing.T, name, content string) (*Notebook, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func run(t *testing.T, name, content string, opts Options) (*Notebook, error) {
	t.Helper()
	n, err := read(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	return n, n.Run(t.Context(), toy{}, opts)
}

func compact(t *testing.T, v any) string {
	t.Helper()
	var buf bytes.Buffer
	data, err := encode(v)
	if err := errors.Join(err, json.Compact(&buf, data)); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestRunKeepsMetadataAndIDs(t *testing.T) {
	n, err := run(t, "a.ipynb", `{"nbformat":4,"nbformat_minor":2,
		"metadata":{"big":12345678901234567890,"kernelspec":{"name":"mine"}},"cells":[
		{"cell_type":"markdown","source":"<a>\nb","attachments":{"p":{"image/png":"AA=="}}},
		{"cell_type":"code","id":"cell-1","metadata":{"tags":["raises-exception"]},"source":["print a\n","fail no"],
		 "outputs":[{"output_type":"stream","name":"stdout","text":"old"}]},
		{"cell_type":"code","id":"cell-1","metadata":{"tags":["skip-execution"]},"source":"fail"},
		{"cell_type":"code","source":"png p"}]}`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"cells":[` +
		`{"attachments":{"p":{"image/png":"AA=="}},"cell_type":"markdown","id":"cell-2","metadata":{},"source":["<a>\n","b"]},` +
		`{"cell_type":"code","execution_count":1,"id":"cell-1","metadata":{"tags":["raises-exception"]},"outputs":[` +
		`{"name":"stdout","output_type":"stream","text":["a"]},{"ename":"Error","evalue":"no","output_type":"error","traceback":["no"]}],"source":["print a\n","fail no"]},` +
		`{"cell_type":"code","execution_count":null,"id":"cell-3","metadata":{"tags":["skip-execution"]},"outputs":[],"source":["fail"]},` +
		`{"cell_type":"code","execution_count":2,"id":"cell-4","metadata":{},"outputs":[` +
		`{"data":{"image/png":"cG5n","text/plain":["p"]},"execution_count":2,"metadata":{"image/png":{"width":300}},"output_type":"execute_result"}],"source":["png p"]}],` +
		`"metadata":{"big":12345678901234567890,"kernelspec":{"name":"mine"},"language_info":{"file_extension":"","mimetype":"","name":"go","version":""}},` +
		`"nbformat":4,"nbformat_minor":5}`
	if got := compact(t, n); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOutputsAreWhatAFrontEndIsLeftShowing(t *testing.T) {
	for _, test := range []struct{ script, outputs, echo string }{
		{"print a\nprint b\nwarn c\nshow d", "[ab c d]", "ab\nd\n"},
		{"begin 1\nprint a\nupdate 2", "[2 a]", "a\n2\n"},
		{"begin 1\n// %%\nupdate 2", "[2]", "1\n"},
		{"print a\nbegin 50%\nerase", "[a]", "a"},
		{"print a\n// %%\nwarn w\n// %%\nprint b\nprint c\n// %%\nshow d", "[a]", "a\nbc\nd\n"},
		{"print a\nclear", "[]", "a"},
		{"print a\nclear wait\nprint b\nclear wait", "[b]", "ab"},
	} {
		var echo strings.Builder
		n, err := run(t, "a.go", test.script, Options{Stdout: &echo})
		var outputs []string
		for _, o := range n.Cells[0].Outputs {
			text, _ := o.Data.text("text/plain")
			outputs = append(outputs, text+string(o.Text))
		}
		if err != nil || fmt.Sprint(outputs) != test.outputs || echo.String() != test.echo {
			t.Errorf("%q: got %v, the echo %q and %v", test.script, outputs, &echo, err)
		}
	}
}

func TestAFailureStopsTheRunUnlessAllowed(t *testing.T) {
	const script = "print a\n// %% [markdown]\n// text\n// %%\n\nfail no\n// %%\nprint b"
	n, err := run(t, "a.go", script, Options{})
	if err == nil || err.Error() != "cell 2, from line 6, failed:\nno" || n.Cells[3].Count != nil {
		t.Errorf("got %v", err)
	}
	var echo strings.Builder
	if _, err := run(t, "a.go", script, Options{AllowErrors: true, Stdout: &echo, Stderr: &echo}); err != nil || echo.String() != "ano\n\nb" {
		t.Errorf("got %q, %v", &echo, err)
	}
}

func TestScriptsSplitAtMarks(t *testing.T) {
	var got []string
	for _, c := range splitScript("a := `\r\n// %%\r\n` // %%\r\n//%% title\r\n\r\n// %% [markdown]\r\n// # T\r\n//\r\n//     x\r\n// %%%\r\n// %%\r\nb\r\n// %%") {
		got = append(got, fmt.Sprintf("%s %d %q", c.Type, c.line, c.Source))
	}
	want := "code 1 \"a := `\\n// %%\\n` // %%\"|" + `markdown 7 "# T\n\n    x\n%%%"|code 12 "b"`
	if strings.Join(got, "|") != want {
		t.Errorf("got %s", strings.Join(got, "|"))
	}
}

func TestBadNotebooks(t *testing.T) {
	for content, want := range map[string]string{
		"":                              "not a notebook: line 1",
		"{\n\n<<<<":                     "not a notebook: line 3",
		`{}`:                            "no nbformat",
		`{"nbformat":3}`:                "in format 3",
		`{"nbformat":4,"cells":[null]}`: "cell 1 is not",
		`{"nbformat":4,"metadata":{"kernelspec":{"language":"python"}}}`:                                "is in python",
		`{"nbformat":4,"metadata":{"kernelspec":{"name":"python3"},"language_info":{"name":"python"}}}`: "is in python",
		`{"nbformat":4,"metadata":{"language_info":{"name":"R"}}}`:                                      "is in R",
	} {
		if _, err := read(t, "a.ipynb", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestANotebookWhoseKernelWasChangedToGoIsGo(t *testing.T) {
	if _, err := read(t, "a.ipynb", `{"nbformat":4,"metadata":{"kernelspec":{"language":"go"},"language_info":{"name":"python"}}}`); err != nil {
		t.Error(err)
	}
}

func TestASkippedCellIsLeftUntouched(t *testing.T) {
	const skipped = `{"cell_type":"code","execution_count":1,"id":"a","metadata":{"tags":["skip-execution"]},"outputs":[` +
		`{"name":"stdout","output_type":"stream","text":"a <day's> "},{"name":"stdout","output_type":"stream","text":"work"},` +
		`{"data":{"text/plain":["7"]},"execution_count":null,"metadata":{},"output_type":"execute_result"}],"source":["fail"]}`
	n, err := run(t, "a.ipynb", `{"nbformat":4,"cells":[`+skipped+`,{"cell_type":"code","source":"print b"}]}`, Options{})
	if got := compact(t, n.Cells[0]); err != nil || got != skipped {
		t.Errorf("after a run, got %v and %s", err, got)
	}
	changes, err := n.Check(t.Context(), toy{}, Options{})
	if got := compact(t, n.Cells[0]); err != nil || changes != nil || got != skipped {
		t.Errorf("after a check, got %v, %v and %s", changes, err, got)
	}
	if page := string(n.page()); !strings.Contains(page, "work") {
		t.Errorf("the page lacks its output:\n%s", page)
	}
}
