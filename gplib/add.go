package gplib

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// Add returns the model with more rows and the same parameters. It costs O(n²)
// for each row, where a new fit costs O(n³) many times over. Under a likelihood
// other than the Gaussian, it costs one posterior. The statespace and
// sparse methods go over all the rows again.
//
// Options: [Errors] (those of the new rows).
func (m *Model) Add(ctx context.Context, x, y any, opts ...Option) (*Model, error) {
	s, err := newSettings("Add", opts, "Errors")
	if err != nil {
		return nil, err
	}
	more, dropped, err := m.newObservations(x, y, s.errors)
	if err != nil {
		return nil, err
	}
	grown := *m
	var repeats []string
	if grown.data, repeats, err = m.settings.response.usable(m.data.joined(more), m.cov); err != nil {
		return nil, err
	}
	grown.warnings = slices.Concat(m.warnings, dropped, repeats)
	if m.data.errors != nil && more.errors == nil {
		grown.warn("%s added with no error bar, and so taken as exact apart from any noise; give gp.Errors", count(more.len(), "row"))
	}
	if grown.Len() == m.Len() {
		return &grown, nil
	}
	if err := grown.reviewAdded(ctx, m, more); err != nil {
		return nil, err
	}
	if grown.mean.name == "centre" {
		_, grown.mean.level = m.settings.response.sketch(grown.data.y)
	}
	if err := grown.assemble(grown.mean); err != nil {
		return nil, err
	}
	if grown.posterior, err = grown.engine.extend(ctx, linalg.NewWorker(0), m.posterior, m.theta); err != nil {
		return nil, err
	}
	if grown.witness, err = grown.probeFunctions(); err != nil {
		return nil, err
	}
	if m.chains != nil {
		chains := *m.chains
		chains.LogEvidence += grown.posterior.LogEvidence() - m.posterior.LogEvidence()
		grown.chains = &chains
		if stale := "the draws of the parameters have not seen the added rows; fit again to renew them"; !slices.Contains(grown.warnings, stale) {
			grown.warn("%s", stale)
		}
	}
	return &grown, nil
}

// reviewAdded warns of a new row that the earlier model holds all but impossible.
func (m *Model) reviewAdded(ctx context.Context, earlier *Model, more observations) error {
	const impossible, mostRows = 10, 1000 // sds
	if !m.gaussian() {
		return nil
	}
	more = more.pick(evenSample(more.len(), mostRows))
	p, _, err := earlier.predict(ctx, more.x, question{level: defaultLevel, known: more.variances(), draws: 20})
	if err != nil {
		return err
	}
	for i, y := range more.y {
		if miss := math.Abs(y - p.Mean[i]); miss > impossible*p.SD[i] && miss > 1e-6*spread(m.data.y) {
			m.warn("the added row at %s has %s = %g, where the model expected %.4g ± %.2g; its parameters no longer suit the data, so fit again",
				pointText(m.cov.Columns, more.x, i), m.output, y, p.Mean[i], p.SD[i])
			break
		}
	}
	return nil
}

// joined returns o's rows followed by more, which are numbered on from o's last.
func (o observations) joined(more observations) observations {
	next := slices.Max(o.rows) + 1
	all := observations{y: slices.Concat(o.y, more.y), rows: slices.Concat(o.rows, apply(more.rows, func(i int) int { return next + i }))}
	for j := range o.x {
		all.x = append(all.x, slices.Concat(o.x[j], more.x[j]))
	}
	if o.errors != nil || more.errors != nil {
		all.errors = make([]float64, all.len())
		copy(all.errors, o.errors)
		copy(all.errors[o.len():], more.errors)
	}
	return all
}
