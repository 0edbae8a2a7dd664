package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpnb/gpnb/gplib/table"
)

// A reader reads data files as the flags say.
type reader struct {
	flags    *pflag.FlagSet
	words    map[string]*string
	counts   map[string]*int
	lists    map[string]*[]string
	joinTime columnPairs
}

// A readFlag gives an option of reading.
type readFlag[T any] struct {
	name, usage string
	option      func(T) table.Option
}

var (
	wordFlags = []readFlag[string]{
		{"sheet", "the sheet of a workbook, by `NAME` or number", table.Sheet},
		{"sep", "the `SEPARATOR` of fields: one character, tab or space", table.Sep},
		{"decimal", "the decimal `MARK`: . or ,", table.Decimal},
		{"dates", "the `ORDER` in dates such as 01/02/03: dmy, mdy or ymd", table.Dates},
		{"encoding", "the `NAME` of a text file's encoding (default: UTF-8)", table.Encoding},
	}
	countFlags = []readFlag[int]{
		{"header", "the `ROW` that names the columns, from 1; 0 for none", table.Header},
		{"skip", "skip the first `N` rows of the file", table.Skip},
		{"skip-last", "skip the last `N` rows of the file", table.SkipLast},
	}
	listFlags = []readFlag[[]string]{
		{"missing", "read `CODE,...` as missing; none keeps codes of nines such as -9999", spread(table.Missing)},
		{"text", "read `COL,...` as labels, whatever they look like", spread(table.AsText)},
		{"number", "read `COL,...` as numbers, however they are stored", spread(table.AsNumber)},
	}
)

func spread(option func(...string) table.Option) func([]string) table.Option {
	return func(list []string) table.Option { return option(list...) }
}

// columnPairs is the value of a flag that names two columns each time it is given.
type columnPairs [][2]string

func (p *columnPairs) String() string { return "" }
func (p *columnPairs) Type() string   { return "columns" }

func (p *columnPairs) Set(value string) error {
	names := strings.Split(value, ",")
	if len(names) != 2 {
		return errors.New("name two columns, as in date,time")
	}
	*p = append(*p, [2]string(names))
	return nil
}

func newReader(flags *pflag.FlagSet) *reader {
	r := &reader{flags: flags, words: map[string]*string{}, counts: map[string]*int{}, lists: map[string]*[]string{}}
	for _, f := range wordFlags {
		r.words[f.name] = flags.String(f.name, "", f.usage)
	}
	for _, f := range countFlags {
		r.counts[f.name] = flags.Int(f.name, 0, f.usage)
	}
	for _, f := range listFlags {
		r.lists[f.name] = flags.StringSlice(f.name, nil, f.usage)
	}
	flags.Var(&r.joinTime, "join-time", "add a column of times of day to one of dates: `DATE,TIME`")
	return r
}

// options returns those that the named flags give or, with no names, that any gives.
func (r *reader) options(only ...string) []table.Option {
	given := func(flag string) bool { return r.flags.Changed(flag) && (only == nil || slices.Contains(only, flag)) }
	opts := slices.Concat(
		optionsOf(wordFlags, r.words, given), optionsOf(countFlags, r.counts, given), optionsOf(listFlags, r.lists, given))
	if given("join-time") {
		for _, pair := range r.joinTime {
			opts = append(opts, table.JoinTime(pair[0], pair[1]))
		}
	}
	return opts
}

func optionsOf[T any](flags []readFlag[T], values map[string]*T, given func(flag string) bool) []table.Option {
	var opts []table.Option
	for _, f := range flags {
		if given(f.name) {
			opts = append(opts, f.option(*values[f.name]))
		}
	}
	return opts
}

// besideData returns the options for another file of the same command, such as that of
// --at. It spells its values as the data does, but has its own layout and columns.
func (r *reader) besideData() []table.Option {
	opts := r.options("dates", "decimal", "encoding", "missing", "text", "number", "join-time")
	return append(opts, table.WherePresent())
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
	values, warnings, err := r.values(at)
	if err != nil {
		return nil, nil, err
	}
	if len(values)%inputs != 0 {
		return nil, nil, fmt.Errorf("--at %.60s is no file, and as values it needs %d for each point, not %d in all", at, inputs, len(values))
	}
	columns := make([]any, inputs)
	for j := range columns {
		var texts []string
		for i := j; i < len(values); i += inputs {
			texts = append(texts, values[i])
		}
		columns[j] = r.withPlainDates(texts)
	}
	return columns, warnings, nil
}

// commaNumber has a decimal comma, and perhaps points between its thousands.
var commaNumber = regexp.MustCompile(`^[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?$`)

// values splits a list at its commas or, if it has any, at its semicolons. Those leave commas free to be decimal marks.
func (r *reader) values(list string) (values, warnings []string, err error) {
	decimalComma := *r.words["decimal"] == ","
	separator := ","
	switch {
	case strings.Contains(list, ";") && (decimalComma || *r.words["sep"] == ";"):
		separator = ";"
		list = strings.TrimSuffix(list, ";")
	case decimalComma && commaNumber.MatchString(list):
		warnings = []string{fmt.Sprintf("--at %s is read as two values; for one with a decimal comma, end it with a semicolon", list)}
	}
	for value := range strings.SplitSeq(list, separator) {
		value = strings.TrimSpace(value)
		if value != "none" && slices.Contains(*r.lists["missing"], value) {
			return nil, nil, fmt.Errorf("--at: %s stands for a missing value, so there is nothing to predict at; leave the point out", value)
		}
		if commaNumber.MatchString(value) {
			value = strings.NewReplacer(".", "", ",", ".").Replace(value)
		}
		values = append(values, value)
	}
	return values, warnings, nil
}

// withPlainDates rewrites dates in the order that the flags give, and times of day as
// numbers unless there are columns of --text. All else stays text, for the model knows
// which of its columns hold numbers, dates or levels.
func (r *reader) withPlainDates(texts []string) []string {
	for i, text := range texts {
		if days, err := table.ParseDays(text); err == nil && !r.flags.Changed("text") {
			texts[i] = strconv.FormatFloat(days, 'g', -1, 64)
			continue
		}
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
