package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// Chains are the draws of the fitted parameters of a model made with [Bayes].
type Chains struct {
	Keys        []string
	Draws       [][][]float64 // by parameter, chain and draw
	RHat, ESS   []float64     // the rank-normalised split R̂ and the bulk effective sample size
	Divergences int

	of *model.Estimate
}

// Chains returns the draws of the parameters.
func (m *Model) Chains() (*Chains, error) {
	if m.fit.Chains == nil {
		return nil, errors.New("the model has no chains; fit it with gp.Bayes()")
	}
	return newChains(m.fit.Estimate), nil
}

func newChains(e *model.Estimate) *Chains {
	draws := list.Map(e.Free(), e.ParamChains)
	return &Chains{
		Keys:        list.Map(e.Free(), func(i int) string { return e.Params[i].String() }),
		Draws:       draws,
		RHat:        list.Map(draws, mcmc.RHat),
		ESS:         list.Map(draws, mcmc.ESS),
		Divergences: e.Chains.Divergences,
		of:          e,
	}
}

func chainColumns(e *model.Estimate) []*table.Column {
	return []*table.Column{
		table.Texts("median", e.ValueTexts(e.Quantiles(0.5))),
		table.Texts("2.5%", e.ValueTexts(e.Quantiles(0.025))),
		table.Texts("97.5%", e.ValueTexts(e.Quantiles(0.975))),
		report.Rounded("R-hat", e.OverChains(mcmc.RHat), 3),
		report.Rounded("ESS", e.OverChains(mcmc.ESS), 0),
	}
}

func chainLine(e *model.Estimate) string {
	c := e.Chains
	return fmt.Sprintf(`parameters integrated over %s of %s, with %s; the string and "value" show the optimum`,
		phrase.Count(len(c.Draws), "chain"), phrase.Count(len(c.Draws[0]), "draw"), phrase.Count(c.Divergences, "divergence"))
}

// Table returns one draw in each row.
func (c *Chains) Table() *table.Table {
	chains, length := len(c.Draws[0]), len(c.Draws[0][0])
	columns := []*table.Column{report.Integers("chain", list.Make(chains*length, func(i int) int { return i / length }))}
	for k, key := range c.Keys {
		columns = append(columns, table.Numbers(key, slices.Concat(c.Draws[k]...)))
	}
	return report.Table(nil, columns...)
}

func (c *Chains) report() report.Report {
	return report.Report{Lines: []string{chainLine(c.of)}, Table: paramTable(c.of)}
}

// String summarises the draws.
func (c *Chains) String() string { return c.report().Text() }

// HTML is the summary as a notebook shows it.
func (c *Chains) HTML() string { return c.report().HTML() }

// Plot draws the trace of each chain, for up to twelve parameters. Chains that
// have settled look alike.
func (c *Chains) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Traces(c.of), noOptions("Plot", opts)
}

// Pairs draws a histogram of each parameter and a scatter of each pair, for up to six.
func (c *Chains) Pairs(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Pairs(c.of), noOptions("Pairs", opts)
}
