package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Costly is the loss of evidence, in nats, from which a constraint is worth a word.
const Costly = 5

// withCostlyFixedValues adds the check of the fixed values. It costs many times what a small
// fit of fixed values does, which people call in their own loops, so it then waits to be read.
func withCostlyFixedValues(ctx context.Context, f *model.Fit) (*model.Fit, error) {
	if len(f.Free()) > 0 || f.Len() > infer.ScreenRows || f.Mean.User != nil {
		var found model.Findings
		err := costlyFixedValues(ctx, f, &found)
		return f.With(found), err
	}
	return f.WithLater(func() []string {
		var found model.Findings
		_ = costlyFixedValues(context.Background(), f, &found) // only a context or a user's function can make it fail
		return found.Warnings
	}), nil
}

// costlyFixedValues climbs a few steps with the fixed values set free, to see what they cost.
func costlyFixedValues(ctx context.Context, f *model.Fit, found *model.Findings) error {
	released := f.Cov.Released()
	fixed := list.Where(len(released.Params), func(i int) bool { return released.Params[i].Fixed != f.Params[i].Fixed })
	if len(fixed) == 0 || f.Cov.HasGoTerm() || len(f.Posterior.Warnings()) > 0 {
		return nil
	}
	search, err := f.Search(f.Solver)
	if err != nil {
		return err
	}
	search.Cov = released
	better, began, err := fit.Polish(ctx, search, f.Theta)
	gain := better.Value - began
	if err != nil || !(gain > Costly+float64(len(fixed))/2) {
		return err
	}
	moved := func(i int) float64 {
		if f.Params[i].Role.Positive() {
			return math.Abs(math.Log(better.Theta[i] / f.Theta[i]))
		}
		return math.Abs(better.Theta[i]-f.Theta[i]) / (math.Abs(better.Theta[i]) + math.Abs(f.Theta[i]) + 1e-300)
	}
	worst := slices.MaxFunc(fixed, func(i, j int) int { return cmp.Compare(moved(i), moved(j)) })
	p := f.Cov.Params[worst]
	value := f.Cov.Literal(p, f.Theta[worst], model.ShownDigits)
	asFixed := dsl.Arg{Name: p.Name, Fixed: &dsl.Value{Items: []dsl.Literal{value}}}
	subject := fmt.Sprintf("fixing %s in term %d (%s) costs", asFixed, p.Term.Index, p.Term)
	if len(fixed) > 1 {
		subject = fmt.Sprintf("the fixed values, above all %s in term %d (%s), cost", asFixed, p.Term.Index, p.Term)
	}
	if moved(worst) > math.Log(20) { // too far to be a start
		value = f.Cov.Literal(p, better.Theta[worst], 2)
	}
	asStart := dsl.Arg{Name: p.Name, Start: &dsl.Value{Items: []dsl.Literal{value}}}
	found.Warn("%s about %.0f nats of evidence; try %s to fit it", subject, gain, asStart)
	return nil
}
