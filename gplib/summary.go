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
		table.Texts("status", list.Make(len(e.Params), e.Status)))
	if classes := e.ParamClasses(); classes != nil {
		columns = append(columns, table.Texts("class", classes))
	}
	if e.Chains != nil {
		columns = append(columns, chainColumns(e)...)
	}
	return report.Table(nil, columns...)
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
	lines = append(lines, "mean: "+f.Mean.Describe(f.Likelihood.Centre.Name))
	if about.Convergence != "" {
		lines = append(lines, fmt.Sprintf("likelihood: %s; the posterior %s", f.Likelihood, about.Convergence))
	}
	if f.Classifies() {
		lines = append(lines, classLine(f.Problem))
	}
	if f.Chains != nil {
		lines = append(lines, chainLine(f.Estimate))
	}
	return report.Report{
		Code: f.Pasteable(f.Theta, model.ShownDigits), LaTeX: f.LaTeX(), Lines: lines,
		Table: m.Table(), Warnings: m.Warnings(), Notes: m.Notes(),
	}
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
