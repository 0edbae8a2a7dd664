package sensitivity

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Effects returns, for each input, the root mean square change in what the fit
// expects when the input's values are shuffled between rows, over √2 sd(y).
func Effects(ctx context.Context, f *model.Fit, seed uint64) ([]float64, error) {
	const points = 1000
	random := dist.Random(seed)
	anyRow := func(int) int { return random.IntN(f.Len()) }
	x := f.Rows.X.Pick(list.Make(points, anyRow))
	others := f.Rows.X.Pick(list.Make(points, anyRow))
	before, err := expected(ctx, f, x)
	if err != nil {
		return nil, err
	}
	scale := math.Sqrt(2*points) * cmp.Or(outputSpread(f.Problem), 1)
	effects := make([]float64, len(x))
	for j := range x {
		shuffled := slices.Clone(x)
		shuffled[j] = others[j]
		after, err := expected(ctx, f, shuffled)
		if err != nil {
			return nil, err
		}
		effects[j] = floats.Distance(after, before, 2) / scale
	}
	return effects, nil
}

// expected returns the mean at each point or, for classes, all of their probabilities.
func expected(ctx context.Context, f *model.Fit, x cov.Points) ([]float64, error) {
	p, err := f.Predict(ctx, model.Query{X: x, Level: model.DefaultLevel, Draws: 20, Brief: true})
	if err != nil {
		return nil, err
	}
	if f.Classifies() {
		return slices.Concat(p.Classes.Probability...), nil
	}
	middle, _ := f.Middle(p)
	return middle, nil
}

// outputSpread is how much y varies, on the scale of [expected].
func outputSpread(p *model.Problem) float64 {
	switch {
	case p.Linear():
		return p.FunctionSpread()
	case !p.Classifies():
		return dist.SD(p.Rows.Y)
	}
	variance := 0.0
	for _, n := range p.ClassCounts() {
		share := float64(n) / float64(p.Len())
		variance += share * (1 - share)
	}
	return math.Sqrt(variance)
}

// OwnLength returns the place in theta of the shortest length that is measured on one column alone, or −1.
func OwnLength(e *model.Estimate, column int) int {
	shortest := -1
	for i, p := range e.Cov.Params {
		own := p.Role == param.Length && slices.Equal(p.Columns(), []int{column})
		if own && (shortest < 0 || e.Theta[i] < e.Theta[shortest]) {
			shortest = i
		}
	}
	return shortest
}
