package cov

import (
	"fmt"
	"slices"
	"sync"
)

// A random effect takes levels that its data lacked. Points are numbers, so each such
// text is interned: it gets a multiple of unseenUnit, which no number or known level equals.
const unseenUnit = 0x1p200

// unseenLevels interns the texts of one column. Copies of the column share it.
type unseenLevels struct {
	mu     sync.Mutex
	texts  []string
	values map[string]float64
}

func (u *unseenLevels) value(text string) float64 {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, known := u.values[text]; !known {
		u.texts = append(u.texts, text)
		u.values[text] = unseenUnit * float64(len(u.texts))
	}
	return u.values[text]
}

func (u *unseenLevels) text(value float64) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	k := int(value/unseenUnit) - 1
	if k >= len(u.texts) { // another process read it
		return "a new level"
	}
	return u.texts[k]
}

// Open reports whether the column takes levels that its data lacked.
func (c Column) Open() bool { return c.unseen != nil }

// NewLevel returns the value of such a level of an open column.
func (c Column) NewLevel(text string) float64 { return c.unseen.value(text) }

// IsNewLevel reports whether a value is one that [Column.NewLevel] gave.
func (c Column) IsNewLevel(value float64) bool { return c.Open() && value >= unseenUnit }

// openColumns lets those that only random effects read take new levels.
func (b *binder) openColumns() {
	for j := range b.c.Columns {
		closes := func(t *Term) bool { return !t.Kind.IsRandomEffect() && slices.Contains(b.c.Reads(t), j) }
		b.c.Columns[j].unseen = nil
		if b.c.Grouped(j) && !slices.ContainsFunc(b.c.Terms, closes) {
			b.c.Columns[j].unseen = &unseenLevels{values: map[string]float64{}}
		}
	}
}

// Closed returns the covariance with some columns taking no new levels, as something else reads them too.
func (c *Covariance) Closed(columns []int) *Covariance {
	closed := *c
	closed.Columns = slices.Clone(c.Columns)
	for _, j := range columns {
		closed.Columns[j].unseen = nil
	}
	return &closed
}

// Adopt returns the covariance whose columns know the new levels of x, and x in their terms.
func (c *Covariance) Adopt(x Points) (*Covariance, Points, error) {
	adopting := *c
	adopting.Columns = slices.Clone(c.Columns)
	x = slices.Clone(x)
	for j, column := range c.Columns {
		first := slices.IndexFunc(x[j], column.IsNewLevel)
		if first < 0 {
			continue
		}
		if column.Levels == nil {
			return nil, nil, fmt.Errorf("the levels of column %q are numbers, so %.40q cannot join them; give it a number",
				column.Name, column.Label(x[j][first]))
		}
		levels := slices.Clip(column.Levels)
		places := map[float64]int{}
		x[j] = slices.Clone(x[j])
		for i, v := range x[j] {
			if !column.IsNewLevel(v) {
				continue
			}
			if _, known := places[v]; !known {
				places[v] = len(levels)
				levels = append(levels, column.Label(v))
			}
			x[j][i] = float64(places[v])
		}
		adopting.Columns[j].Levels = levels
	}
	return &adopting, x, nil
}
