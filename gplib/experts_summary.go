package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/table"
)

// String summarises the mixture: where each expert rules, its parameters, and any warnings.
func (mix *Mixture) String() string { return mix.report().text() }

// HTML is the summary as a notebook shows it.
func (mix *Mixture) HTML() string { return mix.report().html() }

// Table returns the parameters, with a column for each expert.
func (mix *Mixture) Table() *table.Table {
	params := mix.experts[0].cov.Params
	columns := []*table.Column{
		table.Texts("parameter", apply(params, cov.Param.String)),
		table.Texts("term", apply(params, func(p cov.Param) string { return p.Term.String() })),
	}
	for k, e := range mix.experts {
		columns = append(columns, e.valueColumn(expertName(k), e.theta))
	}
	return tabulate(nil, columns...)
}

// Notes returns what the fit found that is no cause for doubt, such as that one GP is enough.
func (mix *Mixture) Notes() []string {
	if len(mix.experts) > 1 || mix.asked > 0 {
		return nil
	}
	if p, _ := mix.single.expertProblem(0); mix.Len() < 2*p.FewestRows() {
		return []string{fmt.Sprintf("two experts would need %d rows or more, so this is one GP, as gp.Fit gives", 2*p.FewestRows())}
	}
	return []string{"one GP is enough: no second expert gains more evidence than its parameters cost, so gp.Fit gives the same"}
}

func (mix *Mixture) report() report {
	one := mix.single
	lines := []string{fmt.Sprintf("%s for %s of %s, with log evidence %.3f", count(len(mix.experts), "expert"), count(one.Len(), "row"), one.output, mix.LogEvidence())}
	if len(mix.experts) > 1 {
		lines[0] += fmt.Sprintf("; one GP has %.3f", one.LogEvidence())
	}
	for k, region := range mix.Regions() {
		if len(mix.experts) > 1 {
			region = "where " + region
		}
		lines = append(lines, fmt.Sprintf("%s rules %s (%s)", expertName(k), region, count(mix.experts[k].Len(), "row")))
	}
	return report{code: (&Covariance{source: one.cov.Source}).String(), lines: lines, table: mix.Table(), warnings: mix.Warnings(), notes: mix.Notes()}
}

// Regions says where each expert rules, as in "14 ≤ times < 40".
func (mix *Mixture) Regions() []string {
	return apply(mix.gate.Regions(), func(sides []experts.Side) string {
		var parts []string
		for j, c := range mix.single.cov.Columns {
			var lower, upper string
			for _, s := range sides { // a later split lies within the earlier ones
				if slices.Equal(s.Columns, []int{j}) && s.Above {
					lower = roundestPlace(c, s.Cut, s.Gap)
				} else if slices.Equal(s.Columns, []int{j}) {
					upper = roundestPlace(c, s.Cut, s.Gap)
				}
			}
			switch {
			case lower != "" && upper != "":
				parts = append(parts, lower+" ≤ "+c.Name+" < "+upper)
			case lower != "":
				parts = append(parts, c.Name+" ≥ "+lower)
			case upper != "":
				parts = append(parts, c.Name+" < "+upper)
			}
		}
		for _, s := range sides {
			if len(s.Columns) > 1 {
				parts = append(parts, mix.inequality(s))
			}
		}
		return cmp.Or(strings.Join(parts, " and "), "everywhere")
	})
}

// inequality writes one side of a slanted or curved boundary, with 1 as its first weight.
func (mix *Mixture) inequality(s experts.Side) string {
	var b strings.Builder
	for k, j := range s.Columns {
		c, weight := mix.single.cov.Columns[j], s.Weights[k]/s.Weights[0]
		if k > 0 {
			fmt.Fprintf(&b, " %s %.3g ", map[bool]string{false: "+", true: "−"}[weight < 0], math.Abs(weight))
		}
		centre, sign := roundestPlace(c, s.Centres[k], spread(mix.single.data.x[j])/100), "−"
		if size, negative := strings.CutPrefix(centre, "-"); negative {
			centre, sign = size, "+"
		}
		if fmt.Fprintf(&b, "(%s %s %s)", c.Name, sign, centre); s.Squared {
			b.WriteString("²")
		}
	}
	return fmt.Sprintf("%s %s %.3g", b.String(), map[bool]string{false: "<", true: "≥"}[s.Above == (s.Weights[0] > 0)], s.Cut/s.Weights[0])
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
			return placeText(c, round)
		}
	}
	return placeText(c, v)
}
