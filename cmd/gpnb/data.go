package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/gplib/table"
)

// A reader reads data files as the flags say.
type reader struct {
	flags *pflag.FlagSet
	words map[string]*string
	row   *int
	text  *[]string
}

var wordOptions = []struct {
	flag, usage string
	option      func(string) table.Option
}{
	{"sheet", "the sheet of a workbook, by `NAME` or number", table.Sheet},
	{"sep", "the `SEPARATOR` of fields: one character, tab or space", table.Sep},
	{"decimal", "the decimal `MARK`: . or ,", table.Decimal},
	{"dates", "the `ORDER` in dates such as 01/02/03: dmy, mdy or ymd", table.Dates},
	{"encoding", "the `NAME` of a text file's encoding", table.Encoding},
}

func newReader(flags *pflag.FlagSet) *reader {
	r := &reader{flags: flags, words: map[string]*string{}}
	for _, o := range wordOptions {
		r.words[o.flag] = flags.String(o.flag, "", o.usage)
	}
	r.row = flags.Int("header", 0, "the `ROW` that names the columns, from 1; 0 for none")
	r.text = flags.StringSlice("text", nil, "read `COL,...` as labels, whatever they look like")
	return r
}

// options returns those that the named flags give or, with no names, that any gives.
func (r *reader) options(only ...string) []table.Option {
	given := func(flag string) bool { return r.flags.Changed(flag) && (only == nil || slices.Contains(only, flag)) }
	var opts []table.Option
	for _, o := range wordOptions {
		if given(o.flag) {
			opts = append(opts, o.option(*r.words[o.flag]))
		}
	}
	if given("header") {
		opts = append(opts, table.Header(*r.row))
	}
	if given("text") {
		opts = append(opts, table.AsText(*r.text...))
	}
	return opts
}

var tableExtensions = []string{".csv", ".tsv", ".txt", ".gz", ".xlsx", ".parquet", ".json", ".jsonl"}

// points reads --at for a model with so many inputs: a file, or values row after row.
func (r *reader) points(ctx context.Context, at string, inputs int, opts []table.Option) (points any, warnings []string, err error) {
	if info, err := os.Stat(at); at == "-" || err == nil && !info.IsDir() || slices.Contains(tableExtensions, strings.ToLower(filepath.Ext(at))) {
		t, err := table.Read(ctx, at, opts...)
		if err != nil {
			return nil, nil, err
		}
		return t, t.Warnings(), nil
	}
	values := strings.Split(at, ",")
	if len(values)%inputs != 0 {
		return nil, nil, fmt.Errorf("--at %.60s is no file, and as values it needs %d for each point, not %d in all", at, inputs, len(values))
	}
	columns := make([]any, inputs)
	for j := range columns {
		var texts []string
		for i := j; i < len(values); i += inputs {
			texts = append(texts, strings.TrimSpace(values[i]))
		}
		columns[j] = r.withPlainDates(texts)
	}
	return columns, nil, nil
}

// withPlainDates rewrites dates in the order that the flags give. All else stays
// text, for the model knows which of its columns hold numbers, dates or levels.
func (r *reader) withPlainDates(texts []string) []string {
	for i, text := range texts {
		if _, err := strconv.ParseFloat(text, 64); err == nil || !r.flags.Changed("dates") {
			continue
		}
		if t, err := table.ParseTime(text, r.options("dates")...); err == nil {
			texts[i] = t.Format("2006-01-02T15:04:05.999999999")
		}
	}
	return texts
}

// pick returns the named columns or, with no names, all but the others.
func pick(t *table.Table, names []string, others ...*table.Column) ([]*table.Column, error) {
	all := len(names) == 0
	if all {
		names = t.DataNames()
	}
	var columns []*table.Column
	for _, name := range names {
		c, err := t.Col(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, c) && (!all || !slices.Contains(others, c)) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}
