package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

const (
	maxDraws = 100_000
	// What Vehtari et al. (2021) ask of four chains, eased for short runs.
	highRHat = 1.02
	lowESS   = 200
	// A few divergences in a thousand draws leave no mark on the moments.
	tolerableDivergence = 0.01
)

// integrate draws the parameters from their posterior.
func (m *Model) integrate(ctx context.Context, p fit.Problem, on task.Cluster) (err error) {
	if !slices.ContainsFunc(sequence(len(m.cov.Params)), func(i int) bool { return !m.cov.Params[i].Fixed }) {
		m.warn("every parameter is fixed, so there is nothing to integrate over")
		return nil
	}
	draws := m.settings.draws
	if draws == 0 {
		if draws = m.bySize(1500, 500, 250); !m.gaussian() { // each evidence is then an iteration
			draws = 250
		}
	}
	if m.chains, err = m.runChains(ctx, p, draws, on); err != nil {
		return explainSingular(err)
	}
	if e, ok := m.engine.(absorber); ok {
		for _, theta := range slices.Concat(m.chains.Draws...) {
			e.Absorb(theta)
		}
	}
	m.search.Evaluations += m.chains.Evaluations
	if d := m.chains.Divergences; float64(d) > tolerableDivergence*float64(draws*len(m.chains.Draws)) {
		m.warn("%d of %d draws diverged, so part of the posterior may be unexplored; try narrower priors", d, draws*len(m.chains.Draws))
	}
	for i, p := range m.cov.Params {
		if chains := m.paramChains(i); !p.Fixed && p.Leader == i && (mcmc.RHat(chains) > highRHat || mcmc.ESS(chains) < lowESS) {
			m.warn("the chains have not settled on %s (R-hat %.2f, effective sample size %.0f); try more gp.Draws or a narrower prior",
				p, mcmc.RHat(chains), mcmc.ESS(chains))
		}
	}
	return nil
}

// bySize chooses an effort that falls as the rows grow in number.
func (m *Model) bySize(few, some, many int) int {
	switch {
	case m.Len() <= 30:
		return few
	case m.Len() <= 300:
		return some
	}
	return many
}

// mixture returns the thetas that predictions average over: at most the given
// number, or with 0 as many as the size of the data allows.
func (m *Model) mixture(most int) [][]float64 {
	if m.chains == nil {
		return [][]float64{m.theta}
	}
	usual := m.bySize(6000, 1000, 200)
	if !m.gaussian() {
		usual = m.bySize(500, 100, 40)
	}
	if most == 0 || most > usual {
		most = usual
	}
	all := slices.Concat(m.chains.Draws...)
	return apply(evenSample(len(all), most), func(i int) []float64 { return all[i] })
}

// paramChains returns the draws of one parameter, chain by chain.
func (m *Model) paramChains(i int) [][]float64 {
	return apply(m.chains.Draws, func(chain [][]float64) []float64 {
		return apply(chain, func(theta []float64) float64 { return theta[i] })
	})
}

// overDraws returns a statistic of the draws for each parameter; NaN for a fixed one.
func (m *Model) overDraws(statistic func(chains [][]float64) float64) []float64 {
	return apply(sequence(len(m.theta)), func(i int) float64 {
		if m.cov.Params[i].Fixed {
			return math.NaN()
		}
		return statistic(m.paramChains(i))
	})
}

func (m *Model) quantiles(p float64) []float64 {
	return m.overDraws(func(chains [][]float64) float64 {
		return stat.Quantile(p, stat.LinInterp, slices.Sorted(slices.Values(slices.Concat(chains...))), nil)
	})
}

func (m *Model) chainColumns() []*table.Column {
	return []*table.Column{
		m.valueColumn("median", m.quantiles(0.5)), m.valueColumn("2.5%", m.quantiles(0.025)), m.valueColumn("97.5%", m.quantiles(0.975)),
		table.Numbers("R-hat", apply(m.overDraws(mcmc.RHat), func(r float64) float64 { return math.Round(1000*r) / 1000 })),
		table.Numbers("ESS", apply(m.overDraws(mcmc.ESS), math.Round)),
	}
}

func (m *Model) chainLine() string {
	return fmt.Sprintf("parameters integrated over %s of %s, with %s; the string and \"value\" show the optimum",
		count(len(m.chains.Draws), "chain"), count(len(m.chains.Draws[0]), "draw"), count(m.chains.Divergences, "divergence"))
}

// Chains are the draws of the fitted parameters of a model made with [Bayes].
type Chains struct {
	Keys        []string
	Draws       [][][]float64 // by parameter, chain and draw
	RHat, ESS   []float64     // the rank-normalised split R̂ and the bulk effective sample size
	Divergences int

	model *Model
}

// Chains returns the draws of the parameters.
func (m *Model) Chains() (*Chains, error) {
	if m.chains == nil {
		return nil, errors.New("the model has one value for each parameter, not draws; fit it with gp.Bayes()")
	}
	c := &Chains{Divergences: m.chains.Divergences, model: m}
	for _, i := range m.freeParams() {
		draws := m.paramChains(i)
		c.Keys, c.Draws = append(c.Keys, m.cov.Params[i].String()), append(c.Draws, draws)
		c.RHat, c.ESS = append(c.RHat, mcmc.RHat(draws)), append(c.ESS, mcmc.ESS(draws))
	}
	return c, nil
}

// Table returns one draw in each row.
func (c *Chains) Table() *table.Table {
	length := len(c.Draws[0][0])
	chain := apply(sequence(length*len(c.Draws[0])), func(i int) float64 { return float64(i / length) })
	columns := []*table.Column{table.Numbers("chain", chain)}
	for k, key := range c.Keys {
		columns = append(columns, table.Numbers(key, slices.Concat(c.Draws[k]...)))
	}
	return tabulate(nil, columns...)
}

func (c *Chains) report() report {
	return report{lines: []string{c.model.chainLine()}, table: c.model.Table()}
}

// String summarises the draws.
func (c *Chains) String() string { return c.report().text() }

// HTML is the summary as a notebook shows it.
func (c *Chains) HTML() string { return c.report().html() }

// axis returns the draws of the kth parameter as they are plotted, with their label.
func (c *Chains) axis(k int) (chains [][]float64, label string) {
	m := c.model
	if !m.cov.Params[m.freeParams()[k]].Role.Positive() {
		return c.Draws[k], c.Keys[k]
	}
	return apply(c.Draws[k], func(chain []float64) []float64 { return apply(chain, math.Log10) }), "log10 " + c.Keys[k]
}

// Plot draws the trace of each chain, for up to twelve parameters. Chains that
// have settled look alike.
func (c *Chains) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	var panels []*figure.Figure
	for k := range min(12, len(c.Keys)) {
		chains, label := c.axis(k)
		panel := figure.New().XLabel("draw").YLabel(label)
		for i, chain := range chains {
			panel = panel.Add(figure.Line(indices(len(chain)), chain).Color(i).Thin())
		}
		panels = append(panels, panel)
	}
	_, err := newSettings("Plot", opts)
	return figure.Grid(1+len(panels)/4, panels...), err
}

// Pairs draws a histogram of each parameter and a scatter of each pair, for up to six.
func (c *Chains) Pairs(_ context.Context, opts ...Option) (*figure.Figure, error) {
	n := min(6, len(c.Keys))
	panels := make([]*figure.Figure, n*n)
	for i := range n {
		for j := range i + 1 {
			across, acrossLabel := c.axis(j)
			up, upLabel := c.axis(i)
			layer := figure.Points(slices.Concat(across...), slices.Concat(up...))
			if i == j {
				layer, upLabel = figure.Histogram(slices.Concat(across...)), "density"
			}
			panels[i*n+j] = figure.New(layer).XLabel(acrossLabel).YLabel(upLabel)
		}
	}
	_, err := newSettings("Pairs", opts)
	return figure.Grid(n, panels...), err
}

func indices(n int) []float64 { return apply(sequence(n), func(i int) float64 { return float64(i) }) }
