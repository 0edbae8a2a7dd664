package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// Relevance ranks a model's inputs, the most relevant first.
type Relevance struct {
	Inputs []string
	// Effect is the root mean square change in the model's mean when the input's
	// values are shuffled between rows, over √2 sd(y): about 1 for an input that
	// explains everything, and 0 for one that does not matter. For classes it
	// is the change in their probabilities.
	Effect []float64
	// Length is the input's shortest length scale of its own, with a 95% interval;
	// NaN if it has none. A long one is often poorly determined.
	Length, Lower, Upper []float64

	model  *Model
	params []int // of the lengths, or -1
}

// Relevance measures how much each input matters to the predictions.
//
// Options: [Seed].
func (m *Model) Relevance(ctx context.Context, opts ...Option) (*Relevance, error) {
	s, err := newSettings("Relevance", opts, "Seed")
	if err != nil {
		return nil, err
	}
	effects, err := m.effects(ctx, s.seed)
	if err != nil {
		return nil, err
	}
	errors, err := m.StandardErrors(ctx)
	if err != nil {
		return nil, err
	}
	order := sequence(len(effects))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(effects[j], effects[i]) })
	r := &Relevance{Inputs: cov.Pick(m.Inputs(), order), Effect: cov.Pick(effects, order), model: m, params: apply(order, m.ownLength)}
	pick := func(values []float64) []float64 {
		return apply(r.params, func(i int) float64 { return append([]float64{math.NaN()}, values...)[i+1] })
	}
	r.Length, r.Lower, r.Upper = pick(errors.Value), pick(errors.Lower), pick(errors.Upper)
	return r, nil
}

func (m *Model) effects(ctx context.Context, seed uint64) ([]float64, error) {
	const points = 1000
	random := newRandom(seed)
	draw := func() []int { return apply(sequence(points), func(int) int { return random.IntN(m.Len()) }) }
	x, others := m.data.x.Pick(draw()), m.data.x.Pick(draw())
	q := question{level: 0.95, draws: 20, brief: true}
	base, _, err := m.predict(ctx, x, q)
	if err != nil {
		return nil, err
	}
	effects := make([]float64, len(x))
	for j := range x {
		shuffled := slices.Clone(x)
		shuffled[j] = others[j]
		p, _, err := m.predict(ctx, shuffled, q)
		if err != nil {
			return nil, err
		}
		before, scale := m.view().outcome(base)
		after, _ := m.view().outcome(p)
		effects[j] = floats.Distance(after, before, 2) / math.Sqrt(2*points) / cmp.Or(scale, 1)
	}
	return effects, nil
}

// ownLength returns the shortest length that is measured on this column alone, or -1.
func (m *Model) ownLength(column int) int {
	shortest := -1
	for i, p := range m.cov.Params {
		if p.Role == cov.Length && slices.Equal(p.Columns(), []int{column}) && (shortest < 0 || m.theta[i] < m.theta[shortest]) {
			shortest = i
		}
	}
	return shortest
}

// Table returns each input with its effect and length.
func (r *Relevance) Table() *table.Table {
	columns := []*table.Column{table.Texts("input", r.Inputs), table.Numbers("effect", apply(r.Effect, func(e float64) float64 { return math.Round(1000*e) / 1000 }))}
	lengths := func(name string, values []float64) *table.Column {
		return table.Texts(name, apply(sequence(len(values)), func(k int) string { return r.model.valueText(r.params[k], values[k]) }))
	}
	if slices.Max(r.params) >= 0 {
		columns = append(columns, lengths("length", r.Length), lengths("lower", r.Lower), lengths("upper", r.Upper))
	}
	return tabulate(nil, columns...)
}

// String returns the table as text.
func (r *Relevance) String() string { return r.Table().String() }

// HTML returns the table as a notebook shows it.
func (r *Relevance) HTML() string { return r.Table().HTML() }

// Plot draws the effects as bars.
func (r *Relevance) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return figure.New(figure.Bars(r.Inputs, r.Effect)).XLabel("effect on " + r.model.output), err
}
