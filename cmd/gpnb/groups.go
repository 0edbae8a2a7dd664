package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

var (
	serial = regexp.MustCompile(`^(0\d+|\d{16,})$`)
	nines  = regexp.MustCompile(`^9+$`)
)

// readGroups returns the column that --by names, and its table. The column becomes text if
// numbers lose something: as of 007, of 1.1 beside 1.10, or of a group 999 that passed for missing.
func readGroups(ctx context.Context, data *table.Table, path, name string, opts []table.Option) (*table.Table, *table.Column, error) {
	by, err := data.Col(name)
	if err != nil {
		return nil, nil, err
	}
	again, written := asWritten(ctx, by, path, opts)
	if written == by {
		return data, by, nil
	}
	_, unread := by.Floats()
	texts, spellings, lossy := written.Strings(), map[string]string{}, unread != nil
	for i, number := range by.Strings() {
		earlier, seen := spellings[number]
		lossy = lossy || seen && earlier != texts[i] || !seen && serial.MatchString(texts[i]) || number == "" && texts[i] != ""
		spellings[number] = texts[i]
	}
	if !lossy {
		return data, by, nil
	}
	data, err = again.With(written)
	return data, written, err
}

// asWritten returns a column of numbers as its file spells them, and the table that
// this reading gave. If the file cannot be read again, it returns c.
func asWritten(ctx context.Context, c *table.Column, path string, opts []table.Option) (*table.Table, *table.Column) {
	if info, err := os.Stat(path); c.Kind() != table.Number || path == "-" || err != nil || !info.Mode().IsRegular() {
		return nil, c
	}
	again, err := table.Read(ctx, path, append(slices.Clip(opts), table.AsText(c.Name()))...)
	if err != nil {
		return nil, c
	}
	written, err := again.Col(c.Name())
	if err != nil || written.Len() != c.Len() {
		return nil, c
	}
	texts := written.Strings()
	for i := range texts {
		if c.Missing(i) && !nines.MatchString(texts[i]) { // such as NA
			texts[i] = ""
		}
	}
	return again, table.Texts(c.Name(), texts)
}

// withGroupsAsWritten returns a table with the column of the groups, if it has one, as its file spells them.
func withGroupsAsWritten(ctx context.Context, t *table.Table, by, path string, opts []table.Option) *table.Table {
	c, err := t.Col(by)
	if err != nil {
		return t
	}
	_, written := asWritten(ctx, c, path, opts)
	t, _ = t.With(written) // of the same length
	return t
}

// predictGroups predicts at the points that were read from --at. If the groups are
// texts, so is their column there.
func predictGroups(ctx context.Context, groups *gp.Groups, points any, at string, opts []table.Option, more ...gp.Option) (*gp.GroupPredictions, error) {
	by := groups.Table().Columns()[0]
	if t, ok := points.(*table.Table); ok && by.Kind() == table.Text {
		points = withGroupsAsWritten(ctx, t, by.Name(), at, opts)
	}
	p, err := groups.Predict(ctx, points, more...)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	return p, nil
}
