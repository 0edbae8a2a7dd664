package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/dsl"
	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func suggestCommand(flags *pflag.FlagSet) action {
	space := flags.String("space", "", "the inputs, as `TEXT` such as \"heat in [20,100], layers in 1..8, solvent in {water, ethanol}\"")
	goals := flags.String("goals", "", "the results, as `TEXT` such as \"min cost, max yield, purity >= 0.95\"")
	n := flags.IntP("count", "n", 1, "suggest `N` trials, to run side by side")
	noisy := flags.Bool("noisy", false, "results vary at one setting, so it may be tried again (default: find out)")
	seed := flags.Int("seed", 1, "the seed `N` of the random numbers")
	out := flags.StringP("out", "o", "", "write the trials to a CSV `FILE`")
	asJSON := flags.Bool("json", false, "print one JSON object")
	read := newReader(flags)

	return func(ctx context.Context, args []string, stdout, stderr io.Writer) error {
		if err := wantArgs(args, "RESULTS"); err != nil {
			return err
		}
		inputs, err := dsl.ParseSpace(*space)
		if err != nil {
			return usagef("--space: %w", err)
		}
		sought, err := dsl.ParseGoals(*goals)
		if err != nil {
			return usagef("--goals: %w", err)
		}
		opts := []gp.Option{gp.Goals(*goals), gp.Seed(*seed)}
		if *n < 1 {
			return usagef("-n %d: ask for at least one trial", *n)
		}
		if err := (outputFiles{table: *out}).check(args[0]); err != nil {
			return err
		}
		if flags.Changed("noisy") {
			opts = append(opts, gp.Noisy(*noisy))
		}
		ctx = withProgress(ctx, stderr)
		sheet, err := readData(ctx, args[0], append(read.options(), choicesAsText(inputs), table.WherePresent())...)
		if errors.Is(err, table.ErrNoRows) {
			fmt.Fprintf(stderr, "note: %s has no trials yet, so these are the first\n", args[0])
			sheet, err = table.New()
		}
		if err != nil {
			return err
		}
		study, err := gp.NewStudy(ctx, *space, append(opts, gp.Resume(sheet))...)
		if err != nil {
			return err
		}
		batch, err := study.Ask(ctx, *n)
		if err != nil {
			return err
		}
		batch, err = batch.Round(ctx)
		if err != nil {
			return err
		}
		warnings := slices.Concat(slices.DeleteFunc(sheet.Warnings(), isOfUnreadCell), study.Warnings())
		if len(batch.X) < *n {
			warnings = append(warnings, fmt.Sprintf("the space has no more settings to try than these %d", len(batch.X)))
		}
		if *out != "" {
			if err := batch.Table().Save(*out); err != nil {
				return err
			}
		}
		printWarnings(stderr, warnings)
		if *asJSON {
			return newEncoder(stdout).Encode(suggestionsJSON{
				Suggestions: batch.Settings, Expected: rowsJSON(batch.Expected()), Front: rowsJSON(study.Pareto()),
				Warnings: allWithFlags(warnings), Notes: allWithFlags(study.Notes()),
			})
		}
		parts := []string{standing(study, sought), batch.String()}
		if *out != "" {
			return printParts(stdout, parts)
		}
		if err := printParts(stderr, parts); err != nil { // stdout is for the CSV alone
			return err
		}
		return batch.Table().WriteCSV(stdout)
	}
}

// standing is a study's summary, with any front, but never the user's whole sheet.
func standing(study *gp.Study, goals dsl.Goals) string {
	headline, _, _ := strings.Cut(study.String(), "\n")
	lines := []string{headline}
	objectives := slices.DeleteFunc(goals, func(g dsl.Goal) bool { return g.Sense == 0 })
	if front := study.Pareto(); len(objectives) > 1 && front.Len() > 0 {
		lines = append(lines, strings.TrimRight(front.String(), "\n"))
	}
	for _, note := range study.Notes() {
		lines = append(lines, "note: "+withFlags(note))
	}
	return strings.Join(lines, "\n")
}

// rowsJSON returns each row of a table by name. A number that is not finite is null.
func rowsJSON(t *table.Table) []map[string]any {
	rows := make([]map[string]any, t.Len())
	for i := range rows {
		rows[i] = map[string]any{}
	}
	for _, c := range t.Columns() {
		numbers, _ := c.Floats()
		for i, text := range c.Strings() {
			switch {
			case c.Kind() != table.Number:
				rows[i][c.Name()] = text
			case math.IsNaN(numbers[i]) || math.IsInf(numbers[i], 0):
				rows[i][c.Name()] = nil
			default:
				rows[i][c.Name()] = numbers[i]
			}
		}
	}
	return rows
}

// choicesAsText keeps a choice such as Na from being read as no value.
func choicesAsText(space dsl.Space) table.Option {
	isWord := func(choice string) bool { // a number or a truth may be spelt in many ways
		_, err := strconv.ParseFloat(choice, 64)
		return err != nil && choice != "true" && choice != "false"
	}
	var names []string
	for _, in := range space {
		if slices.ContainsFunc(in.Choices, isWord) {
			names = append(names, in.Name)
		}
	}
	return table.AsText(names...)
}

// isOfUnreadCell reports whether a sheet's warning is of a word among numbers. A study has refused any
// such word that matters, except "failed", and the advice to read that as no value would hide the failure.
func isOfUnreadCell(warning string) bool { return strings.Contains(warning, " is not a number") }

type suggestionsJSON struct {
	Suggestions []map[string]any `json:"suggestions"`
	Expected    []map[string]any `json:"expected"`
	Front       []map[string]any `json:"front"`
	Warnings    []string         `json:"warnings"`
	Notes       []string         `json:"notes"`
}
