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

var serial = regexp.MustCompile(`^(0\d+|\d{16,})$`)

// readGroups returns the column that --by names, and its table. The column becomes
// text if numbers lose something: as of 007, of 1.1 beside 1.10, or of a long serial number.
func readGroups(ctx context.Context, data *table.Table, path, name string, opts []table.Option) (*table.Table, *table.Column, error) {
	by, err := data.Col(name)
	if err != nil {
		return nil, nil, err
	}
	written := asWritten(ctx, by, path, opts)
	if written == by {
		return data, by, nil
	}
	_, unread := by.Floats()
	texts, spellings, lossy := written.Strings(), map[string]string{}, unread != nil
	for i, number := range by.Strings() {
		earlier, seen := spellings[number]
		lossy = lossy || seen && earlier != texts[i] || !seen && serial.MatchString(texts[i])
		spellings[number] = texts[i]
	}
	if !lossy {
		return data, by, nil
	}
	data, err = data.With(written)
	return data, written, err
}

// asWritten returns a column of numbers as its file spells them, if that can be read again.
func asWritten(ctx context.Context, c *table.Column, path string, opts []table.Option) *table.Column {
	if info, err := os.Stat(path); c.Kind() != table.Number || path == "-" || err != nil || !info.Mode().IsRegular() {
		return c
	}
	again, err := table.Read(ctx, path, append(slices.Clip(opts), table.AsText(c.Name()))...)
	if err != nil {
		return c
	}
	written, err := again.Col(c.Name())
	if err != nil || written.Len() != c.Len() {
		return c
	}
	texts := written.Strings()
	for i := range texts {
		if c.Missing(i) { // such as NA
			texts[i] = ""
		}
	}
	return table.Texts(c.Name(), texts)
}

// predictGroups predicts at the points that were read from --at. If the groups are
// texts, so is their column there.
func predictGroups(ctx context.Context, groups *gp.Groups, points any, at string, opts []table.Option, on ...gp.Option) (*gp.GroupPredictions, error) {
	by := groups.Table().Columns()[0]
	if t, ok := points.(*table.Table); ok && by.Kind() == table.Text {
		if c, err := t.Col(by.Name()); err == nil {
			points, _ = t.With(asWritten(ctx, c, at, opts)) // of the same length
		}
	}
	p, err := groups.Predict(ctx, points, on...)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	return p, nil
}
