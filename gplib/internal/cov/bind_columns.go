package cov

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/internal/near"
)

// findGroups notes the columns that hold levels, which other terms leave alone by default.
func (b *binder) findGroups(tree dsl.Expr) {
	dsl.WalkTerms(tree, func(t *dsl.Term) {
		k := Find(t.Name)
		if k == nil || !k.as(t).ReadsLevels() {
			return
		}
		for _, c := range t.Columns {
			if c.Expression != nil {
				b.fail(c.Offset, "%s reads levels, so it needs a column and not an expression", t.Name)
			}
			b.grouped = append(b.grouped, b.column(c))
		}
	})
}

// columns returns the inputs that t reads.
func (b *binder) columns(t *Term) []int {
	syntax, isGroup := t.syntax, t.Kind.ReadsLevels()
	var columns []int
	for _, c := range syntax.Columns {
		inputs := b.inputs(c, t)
		if slices.Contains(columns, inputs[0]) {
			b.fail(c.Offset, "column %q is named twice", b.c.Input(inputs[0]).Name)
		}
		columns = append(columns, inputs...)
	}
	if t.Kind.reads == noColumns {
		return nil
	}
	if columns == nil {
		columns = b.defaultColumns(t)
	}
	if len(columns) == 0 {
		b.fail(syntax.Offset, "%s has no column to read: they all hold levels", syntax.Name)
	}
	nested := t.Kind.IsRandomEffect() && len(syntax.Columns) > 0
	if (t.Kind.reads == oneColumn || isGroup) && len(columns) > 1 && !nested {
		example := dsl.Column{Name: b.c.Input(columns[0]).Name}
		if text := slices.IndexFunc(b.c.Columns, func(c Column) bool { return c.Levels != nil }); isGroup && text >= 0 {
			example.Name = b.c.Columns[text].Name
		}
		if len(syntax.Columns) > 0 {
			example = syntax.Columns[0]
		}
		b.fail(syntax.Offset, "%s reads one column, not %d; choose it, as in %s[%s]",
			syntax.Name, len(columns), syntax.Name, example)
	}
	for _, j := range columns {
		if c := b.c.Input(j); c.Levels != nil && !isGroup {
			b.fail(syntax.Offset, "%s needs numbers, but column %q holds text; leave it out of x, "+
				"or write %[1]s*group[%[3]s] for a few related levels, or %[1]s+iid[%[3]s] for a random effect",
				syntax.Name, c.Name, dsl.Column{Name: c.Name})
		}
	}
	return columns
}

// defaultColumns returns those that a term with no brackets reads. It takes the mean's only if there are no others.
func (b *binder) defaultColumns(t *Term) (columns []int) {
	var aside []int
	for j, c := range b.c.Columns {
		switch {
		case slices.Contains(b.grouped, j):
		case !c.Aside:
			columns = append(columns, j)
		case (c.Levels != nil) == t.Kind.ReadsLevels():
			aside = append(aside, j)
		}
	}
	if columns != nil || aside == nil {
		return columns
	}
	name := dsl.Column{Name: b.c.Columns[aside[0]].Name}
	b.c.Warnings = append(b.c.Warnings, fmt.Sprintf("%s reads the mean's columns, as x has no others; "+
		"write %[1]s[%[2]s] if that is meant, or leave the term out", t.Kind.Name, name))
	return aside
}

// inputs returns those that an item in the brackets of t stands for.
func (b *binder) inputs(c dsl.Column, t *Term) []int {
	if c.Expression != nil {
		return b.derive(c.Expression, t)
	}
	return []int{b.column(c)}
}

func (b *binder) column(c dsl.Column) int {
	if c.Name == "" {
		if c.Index >= len(b.c.Columns) {
			b.fail(c.Offset, "there is no column %d; x has %d, numbered from 0", c.Index, len(b.c.Columns))
		}
		return c.Index
	}
	names := b.columnNames()
	if j := FindColumn(names, c.Name); j >= 0 {
		return j
	}
	if meant, ok := near.Name(c.Name, names); ok {
		b.fail(c.Offset, "x has no column %.40q; did you mean %q?", c.Name, meant)
	}
	b.fail(c.Offset, "x has no column %.40q; it has %.200s", c.Name, strings.Join(names, ", "))
	return 0
}

// FindColumn returns the place of name among names, matched as a table matches it, or -1.
func FindColumn(names []string, name string) int {
	j, err := lookup.Find("column", name, names)
	if err != nil {
		return -1
	}
	return j
}
