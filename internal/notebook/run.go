package notebook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gpnb/gpnb/kernel"
)

// Options change how a notebook is run.
type Options struct {
	AllowErrors    bool      // go on after a cell fails
	Stdout, Stderr io.Writer // if set, get the outputs as text while the cells run
}

// A CellError is the failure that stopped a notebook.
type CellError struct {
	Count int // the n of In[n]
	Line  int // where the cell begins in a script, or 0
	Err   *kernel.Error
}

func (e *CellError) Error() string {
	return subject(e.Count, e.Line) + " failed:\n" + tracebackText(e.Err.Traceback)
}

// subject names a cell at the start of a sentence.
func subject(count, line int) string {
	if line > 0 {
		return fmt.Sprintf("cell %d, from line %d,", count, line)
	}
	return fmt.Sprintf("cell %d", count)
}

// Run executes the code cells in order and replaces their outputs. It honours
// the tags skip-execution and raises-exception, as nbclient does.
func (n *Notebook) Run(ctx context.Context, eval kernel.Evaluator, opts Options) error {
	if err := n.describeKernel(eval.Info()); err != nil {
		return err
	}
	for _, c := range n.Cells {
		if c.runs() {
			c.Count, c.Outputs = nil, nil
		}
	}
	rec := &recorder{stdout: opts.Stdout, stderr: opts.Stderr}
	defer rec.stop()
	count := 0
	for _, c := range n.Cells {
		if !c.runs() {
			continue
		}
		count++
		c.Count = new(count)
		out := rec.begin(c)
		result, err := eval.Execute(ctx, kernel.Cell{Code: string(c.Source), Count: count}, out)
		allowed := opts.AllowErrors || c.hasTag("raises-exception")
		out.end(result, err, allowed)
		if ctx.Err() != nil {
			return fmt.Errorf("cell %d: %w", count, ctx.Err())
		}
		if err != nil && !allowed {
			return &CellError{Count: count, Line: c.line, Err: kernel.AsError(err)}
		}
	}
	return nil
}

// describeKernel records the language, and a kernel unless the notebook names one.
func (n *Notebook) describeKernel(info kernel.Info) error {
	var specErr, languageErr error
	if n.Metadata["kernelspec"] == nil {
		n.Metadata["kernelspec"], specErr = json.Marshal(map[string]string{
			"name":         info.Implementation,
			"display_name": "Go (" + info.Implementation + ")",
			"language":     info.Language,
		})
	}
	n.Metadata["language_info"], languageErr = json.Marshal(map[string]string{
		"name":           info.Language,
		"version":        info.LanguageVersion,
		"mimetype":       info.MIMEType,
		"file_extension": info.FileExtension,
	})
	return errors.Join(specErr, languageErr)
}
