package obs

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Names returns the names of some columns.
func Names(columns []cov.Column) []string {
	return list.Map(columns, func(c cov.Column) string { return c.Name })
}

// ValueText writes a value of a column for a message.
func ValueText(c cov.Column, v float64) string {
	switch {
	case c.Levels != nil || c.IsNewLevel(v):
		return c.Label(v)
	case c.Time:
		return c.Zone.Text(v, time.Second)
	}
	return fmt.Sprintf("%.10g", v)
}

// PointText writes a row for a message, as in "x=1".
func PointText(columns []cov.Column, x cov.Points, row int) string {
	parts := make([]string, len(columns))
	for j, c := range columns {
		parts[j] = c.Name + "=" + ValueText(c, x[j][row])
	}
	return fmt.Sprintf("%.200s", strings.Join(parts, ", "))
}

// LevelsText names the level of a row in some columns, as in "north:7". Numbers keep all their digits.
func LevelsText(columns []cov.Column, x cov.Points, row int) string {
	return strings.Join(list.Make(len(columns), func(j int) string {
		if columns[j].Time {
			return ValueText(columns[j], x[j][row])
		}
		return columns[j].Label(x[j][row])
	}), ":")
}
