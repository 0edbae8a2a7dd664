package mixture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// Regions says where each expert rules, as in "14 ≤ times < 40".
func (m *Mixture) Regions() []string {
	return list.Map(m.Gate.Regions(), func(sides []experts.Side) string {
		var parts []string
		for j, c := range m.Single.Cov.Columns {
			if limits := interval(c, j, sides); limits != "" {
				parts = append(parts, limits)
			}
		}
		for _, s := range sides {
			if len(s.Columns) > 1 {
				parts = append(parts, m.inequality(s))
			}
		}
		return cmp.Or(strings.Join(parts, " and "), "everywhere")
	})
}

// interval writes the limits that some sides set on column j alone.
func interval(c cov.Column, j int, sides []experts.Side) string {
	var lower, upper string
	for _, s := range sides { // a later split lies within the earlier ones
		switch {
		case !slices.Equal(s.Columns, []int{j}):
		case s.Above:
			lower = roundestPlace(c, s.Cut, s.Gap)
		default:
			upper = roundestPlace(c, s.Cut, s.Gap)
		}
	}
	switch {
	case lower != "" && upper != "":
		return lower + " ≤ " + c.Name + " < " + upper
	case lower != "":
		return c.Name + " ≥ " + lower
	case upper != "":
		return c.Name + " < " + upper
	}
	return ""
}

// inequality writes one side of a slanted or curved boundary, with 1 as its first weight.
func (m *Mixture) inequality(s experts.Side) string {
	var b strings.Builder
	for k, j := range s.Columns {
		c := m.Single.Cov.Columns[j]
		switch weight := s.Weights[k] / s.Weights[0]; {
		case k == 0:
		case weight < 0:
			fmt.Fprintf(&b, " − %.3g ", -weight)
		default:
			fmt.Fprintf(&b, " + %.3g ", weight)
		}
		centre := roundestPlace(c, s.Centres[k], dist.SD(m.Single.Rows.X[j])/100)
		if size, negative := strings.CutPrefix(centre, "-"); negative {
			fmt.Fprintf(&b, "(%s + %s)", c.Name, size)
		} else {
			fmt.Fprintf(&b, "(%s − %s)", c.Name, centre)
		}
		if s.Squared {
			b.WriteString("²")
		}
	}
	relation := "<"
	if s.Above == (s.Weights[0] > 0) {
		relation = "≥"
	}
	return fmt.Sprintf("%s %s %.3g", b.String(), relation, s.Cut/s.Weights[0])
}

// roundestPlace writes the roundest value in a gap about v. The gap's upper end counts as in it.
func roundestPlace(c cov.Column, v, gap float64) string {
	units := []float64{1, 1. / 24, 1. / 24 / 60, 1. / 24 / 60 / 60}
	if !c.Time {
		top := int(math.Floor(math.Log10(gap)))
		units = []float64{math.Pow10(top + 1), math.Pow10(top), math.Pow10(top - 1)}
	}
	for _, unit := range units {
		if round := math.Floor(v/unit+0.5+1e-6) * unit; math.Abs(round-v-1e-4*gap) < gap/2 {
			return obs.ValueText(c, round)
		}
	}
	return obs.ValueText(c, v)
}
