package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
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
		parts = append(parts, inFull(o.groups))
	}
	if o.predictions != nil {
		parts = append(parts, inFull(o.predictions))
	}
	return printParts(stdout, parts)
}

type tabular interface {
	String() string
	Warnings() []string
	Table() *table.Table
}

// inFull returns a result's text or, where that would be cut to its ends, every row of its table.
func inFull(result tabular) string {
	const shownWhole = 30
	t := result.Table()
	if t.Len() <= shownWhole {
		return withoutWarnings(result)
	}
	rows := make([][]string, 1+t.Len())
	for j, c := range t.Columns() {
		cells := c.Strings()
		if values, err := c.Floats(); err == nil && j > 0 && c.Kind() == table.Number {
			for i, v := range values {
				if math.Abs(v) >= 1e5 && math.Abs(v) < 1e15 { // such as a time in seconds
					cells[i] = strconv.FormatFloat(v, 'f', 0, 64)
				} else if !math.IsNaN(v) {
					cells[i] = strconv.FormatFloat(v, 'g', 6, 64)
				}
			}
		}
		for i, cell := range slices.Insert(cells, 0, c.Name()) {
			if strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsPrint(r) }) {
				cell = strconv.Quote(cell)
			}
			rows[i] = append(rows[i], cell)
		}
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	aligned.Flush()
	return strings.TrimSuffix(trailingSpaces.ReplaceAllString(text.String(), "\n"), "\n")
}

var trailingSpaces = regexp.MustCompile(` +\n`)

func (o *groupsOutput) printJSON(stdout io.Writer) error {
	buffer := bufio.NewWriter(stdout)
	encoder := newEncoder(buffer)
	for k, g := range o.groups.List() {
		line := groupJSON{Group: g.Name, outputJSON: outputJSON{Warnings: g.Warnings, Predictions: []any{}}}
		if o.withFits && g.Err == nil {
			line.modelJSON = newModelJSON(g)
		}
		if p := o.predictions; p != nil && p.Predictions[k] != nil {
			line.Warnings, line.Predictions = append(line.Warnings, p.Predictions[k].Warnings()...), newPredictionsJSON(p.Predictions[k])
		} else if p != nil {
			g.Err = p.Errs[k]
		}
		if g.Err != nil {
			line.Error = withFlags(g.Err.Error())
		}
		line.Warnings = allWithFlags(line.Warnings)
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
