package gplib

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// shownDigits are the fewest in a summary's string.
const shownDigits = 6

// String summarises the model: its covariance, evidence, parameters and warnings.
func (m *Model) String() string { return m.report().text() }

// HTML is the summary as a notebook shows it.
func (m *Model) HTML() string { return m.report().html() }

// Table returns the parameters, one number in each row.
func (m *Model) Table() *table.Table {
	params := m.cov.Params
	columns := []*table.Column{
		table.Texts("parameter", apply(params, cov.Param.String)),
		table.Texts("term", apply(params, func(p cov.Param) string { return p.Term.String() })),
		m.valueColumn("value", m.theta),
		table.Texts("status", apply(sequence(len(params)), m.status)),
	}
	if classes := m.parameterClasses(); classes != nil {
		columns = append(columns, table.Texts("class", classes))
	}
	if m.chains != nil {
		columns = append(columns, m.chainColumns()...)
	}
	return tabulate(nil, columns...)
}

func (m *Model) report() report {
	lines := []string{
		fmt.Sprintf("log evidence %.3f (%s) for %s of %s, by the %s method", m.LogEvidence(), m.EvidenceKind(), count(m.Len(), "row"), m.output, m.Method()),
		"mean: " + m.mean.describe(m.traits().centre),
	}
	lines = append(lines, m.likelihoodLines()...)
	ofEngine, _ := m.describeEngine()
	lines = slices.Insert(lines, 1, ofEngine...)
	if m.chains != nil {
		lines = append(lines, m.chainLine())
	}
	return report{
		code: m.pasteable(m.theta, shownDigits), latex: m.latex(), lines: lines,
		table: m.Table(), warnings: m.Warnings(), notes: m.notes,
	}
}

func (m *Model) status(i int) string {
	switch p := m.cov.Params[i]; {
	case p.Pinned:
		return "pinned"
	case p.Fixed:
		return "fixed"
	case p.Leader != i:
		return "tied to " + m.cov.Params[p.Leader].String()
	}
	return "fitted"
}

// valueColumn shows a value for each parameter, each in its own unit.
func (m *Model) valueColumn(name string, values []float64) *table.Column {
	return table.Texts(name, apply(sequence(len(values)), func(i int) string { return m.valueText(i, values[i]) }))
}

func (m *Model) valueText(i int, v float64) string {
	switch {
	case math.IsNaN(v):
		return ""
	case math.IsInf(v, 0):
		return fmt.Sprint(v)
	}
	return m.cov.Literal(m.cov.Params[i], v, shownDigits-1).String()
}
