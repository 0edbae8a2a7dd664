package gplib

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// reviewColumns warns of terms that cannot suit the columns that they read, whatever is fitted.
func (m *Model) reviewColumns() {
	if m.Len() > 1 && !slices.ContainsFunc(m.data.x, func(column []float64) bool { return !constant(column) }) {
		m.warn("x is the same in every row, to 16 digits, so the data say nothing of how %s changes with it", m.output)
	}
	for _, p := range m.cov.Params {
		spreads := slices.DeleteFunc(apply(p.Columns(), func(j int) float64 { return spread(m.data.x[j]) }), func(sd float64) bool { return sd == 0 })
		if len(spreads) == 0 {
			continue
		}
		uneven := slices.Max(spreads) / slices.Min(spreads)
		remote := slices.ContainsFunc(p.Columns(), func(j int) bool { return math.Abs(average(m.data.x[j])) > 10*spread(m.data.x[j]) })
		switch {
		case p.Role == cov.Length && uneven > unevenSpread:
			m.warn("%s is one length for columns whose spreads differ %.0f-fold, so the narrow ones hardly count; try %s(ard)", p, uneven, p.Term.Kind.Name)
		case (p.Role == cov.Centre || p.Role == cov.Offset) && uneven > unevenSpread:
			m.warn(`%s has one amplitude for columns whose spreads differ %.0f-fold, so the narrow ones hardly count; give each column a term, or try gp.Mean("linear")`, p.Term, uneven)
		case p.Role == cov.Offset && remote:
			m.warn(`%s is a polynomial about x = 0, far from the data, where it can hardly bend; shift x, or try gp.Mean("quadratic")`, p.Term)
		case p.Role == cov.Origin && p.Pinned && m.startsAwayFromTheMean(p.Columns()[0]):
			m.warn(`%s starts exactly at the prior mean, and the first %s is far from it; add "+const", or try gp.Mean("constant")`, p.Term, m.output)
		case p.Role.Place() && m.looksLikeAYear(p.Columns()[0], p.Value):
			m.warn("%s: %s", p, m.yearAdvice(p.Value))
		}
	}
}

// startsAwayFromTheMean reports whether y at the smallest x is far from a mean that nothing can shift.
func (m *Model) startsAwayFromTheMean(column int) bool {
	shifts := func(t *cov.Term) bool { return t.Kind.Stationary && !t.Kind.White }
	if !m.gaussian() || m.mean.trend != nil || m.mean.function != nil || slices.ContainsFunc(m.cov.Terms, shifts) {
		return false
	}
	first := slices.Index(m.data.x[column], slices.Min(m.data.x[column]))
	return math.Abs(m.data.y[first]-m.mean.level) > 0.2*spread(m.data.y)
}

// looksLikeAYear reports whether a number on a date column, which counts days,
// is far from the data and was more likely meant as a year.
func (m *Model) looksLikeAYear(column int, v float64) bool {
	return m.cov.Columns[column].Time && v >= 1500 && v <= 2500 && slices.Min(m.data.x[column]) > 3650
}

func (m *Model) yearAdvice(v float64) string {
	return fmt.Sprintf(`on a date column %g counts days from 1970, which gives %s; for the year, write %.0f-01-01`,
		v, placeText(cov.Column{Time: true}, v), math.Floor(v))
}

// yearsAsDays warns of the first point that looks like a year.
func (m *Model) yearsAsDays(x cov.Points) []string {
	for j, column := range x {
		if !m.cov.Columns[j].Time {
			continue
		}
		if i := slices.IndexFunc(column, func(v float64) bool { return v >= 1500 && v <= 2500 }); i >= 0 && m.looksLikeAYear(j, column[i]) {
			return []string{m.yearAdvice(column[i])}
		}
	}
	return nil
}

// checkRanges refuses a range of years on a date column, which would draw an empty picture.
func (m *Model) checkRanges(ranges [][2]float64) error {
	for k, j := range m.numericColumns() {
		if k < len(ranges) && m.looksLikeAYear(j, ranges[k][0]) && m.looksLikeAYear(j, ranges[k][1]) {
			return fmt.Errorf("gp.Range: %s, in quotes", m.yearAdvice(ranges[k][0]))
		}
	}
	return nil
}
