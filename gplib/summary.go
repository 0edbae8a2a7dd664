package gplib

import (
	"fmt"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// String summarises the model: its covariance, evidence, parameters and warnings.
func (m *Model) String() string { return m.report().Text() }

// HTML is the summary as a notebook shows it.
func (m *Model) HTML() string { return m.report().HTML() }

// Table returns the parameters, one number in each row.
func (m *Model) Table() *table.Table { return paramTable(m.fit.Estimate) }

func paramTable(e *model.Estimate) *table.Table {
	columns := append(paramNames(e.Problem),
		table.Texts("value", e.ValueTexts(e.Theta)),
		table.Texts("status", e.Statuses()))
	if classes := e.ParamClasses(); classes != nil {
		columns = append(columns, table.Texts("class", classes))
	}
	switch {
	case e.Chains != nil:
		columns = append(columns, chainColumns(e)...)
	case e.Average != nil:
		lower, upper := e.Intervals()
		columns = append(columns, intervalEnd("2.5%", e, lower), intervalEnd("97.5%", e, upper))
	}
	return report.Table(nil, columns...)
}

func intervalEnd(name string, e *model.Estimate, ends []float64) *table.Column {
	return table.Texts(name, list.Make(len(ends), func(i int) string { return e.EndText(i, ends[i]) }))
}

func paramNames(p *model.Problem) []*table.Column {
	return []*table.Column{
		table.Texts("parameter", list.Map(p.Params, param.Param.String)),
		table.Texts("term", list.Make(len(p.Params), p.Owner)),
	}
}

func (m *Model) report() report.Report {
	f := m.fit
	about := f.Posterior.Describe()
	lines := []string{fmt.Sprintf("log evidence %.3f (%s) for %s of %s, by the %s method",
		f.LogEvidence(), f.Evidence(), phrase.Count(f.Len(), "row"), f.Spec.Output, f.Solver.Method)}
	if about.Method != "" {
		lines = append(lines, "method: "+about.Method)
	}
	centre := f.Likelihood.Centre.Name
	if f.Transform != nil {
		lines = append(lines, fmt.Sprintf("transform: %s; the covariance and the mean are of %s, and the evidence and predictions of %s",
			f.Transform, f.FunctionName(), f.Spec.Output))
		centre += " after the transform"
	}
	lines = append(lines, "mean: "+f.Mean.Describe(centre))
	lines = append(lines, randomEffectLines(f.Estimate)...)
	if about.Convergence != "" {
		lines = append(lines, fmt.Sprintf("likelihood: %s; the posterior %s", f.Likelihood, about.Convergence))
	}
	if f.Classifies() {
		lines = append(lines, classLine(f.Problem))
	}
	if len(f.Free()) > 0 {
		lines = append(lines, drawLine(f.Estimate))
	}
	var parameters *table.Table
	if len(f.Params) > 0 {
		parameters = withoutPinnedEffects(f.Problem, m.Table())
	}
	return report.Report{
		Code: f.Pasteable(f.Theta, model.ShownDigits), LaTeX: f.LaTeX(), Lines: lines,
		Table: parameters, Second: m.shownCoefficients(), Warnings: m.Warnings(), Notes: m.Notes(),
	}
}

// drawLine says what predictions average over.
func drawLine(e *model.Estimate) string {
	switch {
	case e.Chains != nil:
		return chainLine(e)
	case e.Average == nil:
		return "predictions are at the best parameters, and do not allow for their uncertainty"
	case e.AtOptimum():
		return "predictions are at the best parameters alone, as the rows are many"
	}
	return fmt.Sprintf(`predictions average over %s of the parameters; the string and "value" show the optimum`,
		phrase.Count(len(e.Average.Draws), "draw"))
}

func classLine(p *model.Problem) string {
	classes, counts := p.Spec.Classes, p.ClassCounts()
	line := "classes: " + strings.Join(list.Make(len(classes), func(c int) string {
		return fmt.Sprintf("%.40s (%s)", classes[c], phrase.Count(counts[c], "row"))
	}), ", ")
	if p.Functions() == 1 {
		line += fmt.Sprintf("; the latent function rises towards %.40s", classes[1])
	}
	return line
}
