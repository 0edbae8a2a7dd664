package main

import (
	"bufio"
	"io"
	"slices"

	gp "github.com/gpnb/gpnb/gplib"
)

// A groupsOutput is what fit --by has to print, or predict for the file that it saved.
type groupsOutput struct {
	groups      *gp.Groups
	withFits    bool
	predictions *gp.GroupPredictions // may be nil
	warnings    []string             // from reading
}

type groupJSON struct {
	Group string `json:"group"`
	Error string `json:"error,omitempty"`
	outputJSON
}

func (o *groupsOutput) print(stdout, stderr io.Writer, asJSON bool) error {
	printWarnings(stderr, slices.Concat(o.warnings, o.groups.Warnings()))
	if o.predictions != nil {
		printWarnings(stderr, o.predictions.Warnings())
	}
	if asJSON {
		return o.printJSON(stdout)
	}
	var parts []string
	if o.withFits {
		parts = append(parts, withoutWarnings(o.groups))
	}
	if o.predictions != nil {
		parts = append(parts, withoutWarnings(o.predictions))
	}
	return printParts(stdout, parts)
}

func (o *groupsOutput) printJSON(stdout io.Writer) error {
	buffer := bufio.NewWriter(stdout)
	encoder := newEncoder(buffer)
	for k, g := range o.groups.List() {
		line := groupJSON{Group: g.Name, outputJSON: outputJSON{Warnings: append([]string{}, g.Warnings...), Predictions: []any{}}}
		if o.withFits && g.Err == nil {
			line.modelJSON = newModelJSON(g)
		}
		if p := o.predictions; p != nil && p.Predictions[k] != nil {
			line.Warnings, line.Predictions = append(line.Warnings, p.Predictions[k].Warnings()...), newPredictionsJSON(p.Predictions[k])
		} else if p != nil {
			g.Err = p.Errs[k]
		}
		if g.Err != nil {
			line.Error = g.Err.Error()
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
