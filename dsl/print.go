package dsl

import (
	"math"
	"strconv"
	"strings"
	"time"
)

func (s *Sum) String() string { return join(s.Summands, "+") }

func (p *Product) String() string {
	factors := make([]string, len(p.Factors))
	for i, f := range p.Factors {
		factors[i] = f.String()
		if _, ok := f.(*Sum); ok {
			factors[i] = "(" + factors[i] + ")"
		}
	}
	return strings.Join(factors, "*")
}

func (s *Scale) String() string { return formatNumber(s.Value) }

func (t *Term) String() string {
	s := t.Name
	if len(t.Columns) > 0 {
		s += "[" + join(t.Columns, ",") + "]"
	}
	inside := join(t.Parts, ",")
	separator := ","
	if t.Body != nil {
		inside = compact(t.Body)
		separator = " where "
	}
	if inside != "" && len(t.Args) > 0 {
		inside += separator
	}
	inside += join(t.Args, ",")
	if inside != "" {
		s += "(" + inside + ")"
	}
	return s
}

func (c Column) String() string {
	switch {
	case c.Expression != nil:
		return compact(c.Expression)
	case c.Name == "":
		return strconv.Itoa(c.Index)
	case nameLength(c.Name) == len(c.Name):
		return c.Name
	}
	return strconv.Quote(c.Name)
}

func (a Arg) String() string {
	if a.Name == "" {
		return a.Fixed.String()
	}
	s := a.Name
	if a.Fixed != nil {
		s += "=" + a.Fixed.String()
	}
	if a.Tie != "" {
		s += "=@" + a.Tie
	}
	if a.Start != nil {
		s += "~" + a.Start.String()
	}
	if a.Bounds != nil {
		s += " in [" + join(a.Bounds, ",") + "]"
	}
	if a.Prior != nil {
		s += " prior " + a.Prior.String()
	}
	return s
}

func (p *Prior) String() string { return p.Name + "(" + join(p.Args, ",") + ")" }

func (v *Value) String() string {
	if v.List {
		return "[" + join(v.Items, ",") + "]"
	}
	return v.Items[0].String()
}

func (l Literal) String() string {
	switch l.Kind {
	case Duration:
		return formatNumber(l.Number) + l.Unit
	case Rate:
		return formatNumber(l.Number) + "/" + l.Unit
	case Date:
		t := time.UnixMilli(int64(math.Round(l.Number * millisPerDay))).UTC()
		return strings.TrimSuffix(t.Format("2006-01-02T15:04:05.999"), "T00:00:00")
	case Text:
		return strconv.Quote(l.Text)
	}
	return formatNumber(l.Number)
}

// formatNumber writes the shortest text that reads back as v.
func formatNumber(v float64) string {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	case size >= 1e-4 && size < 1e12:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), "e+", "e", 1)
}

func join[T interface{ String() string }](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}
