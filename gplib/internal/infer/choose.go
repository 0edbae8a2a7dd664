package infer

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// autoOrder is tried from the top. The first rule that holds chooses the method.
var autoOrder = []func(Problem) *Kind{
	when(func(p Problem) bool { return p.Inducing.Given() }, &sparseKind),
	when(quickInBlocks, &groupedKind),
	regressionKind,
	when(needsDenseLaplace, &laplaceKind),
	when(needsLatentNeighbours, &vecchiaKind),
	usualLatentKind,
	when(quickInStateSpace, &stateSpaceKind),
	when(comfortableAsDense, &exactKind),
	when(affordableInStateSpace, &stateSpaceKind),
	when(needsNeighbours, &vecchiaKind), // which may yield to the next, once it has seen y
	when(func(Problem) bool { return true }, &sparseKind),
}

func when(holds func(Problem) bool, kind *Kind) func(Problem) *Kind {
	return func(p Problem) *Kind {
		if holds(p) {
			return kind
		}
		return nil
	}
}

// Choose returns the kind that a problem names, or that suits it. It may not serve it.
func Choose(p Problem) (*Kind, error) {
	for _, k := range Catalog {
		if k.StandsIn != nil && k.StandsIn(p) {
			return k, nil
		}
	}
	if p.Method != Auto {
		return Find(p.Method)
	}
	for _, rule := range autoOrder {
		if kind := rule(p); kind != nil {
			return kind, nil
		}
	}
	panic("the last rule always holds")
}

// check says why the kind cannot serve a problem, or is nil.
func (k *Kind) check(p Problem) error {
	if err := k.Takes(p.Likelihood); err != nil {
		return fmt.Errorf("the %s method %w; for the %s likelihood use %s, or leave out the method and any inducing points",
			k.Name, err, p.Likelihood.Name, methodsFor(p.Likelihood))
	}
	if p.Inducing.Given() && k.Place == nil {
		return fmt.Errorf(`the %s method has no inducing points; leave out gp.Inducing, or use gp.Method("sparse")`, k.Name)
	}
	return k.Serves(p)
}

// methodsFor lists the methods that take a likelihood, in quotes.
func methodsFor(l *likelihood.Kind) string {
	kinds := list.Filter(Catalog, func(k *Kind) bool { return k.Takes(l) == nil })
	names := list.Map(kinds, func(k *Kind) string { return `"` + k.Name + `"` })
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

// These are reasons for a [Kind.Takes].

// usualLatentKind returns the method that a likelihood other than the Gaussian
// prefers or, if that would be slow, the sparse one.
func usualLatentKind(p Problem) *Kind {
	l := p.Likelihood
	if l.Conjugate {
		return nil
	}
	usual, err := Find(l.Method(p.Rows.Y))
	if err != nil {
		panic(fmt.Errorf("the %s likelihood: %w", l.Name, err))
	}
	limit := usual.autoRows
	if l.Support.Counted() { // they take few sweeps, and the sparse method understates their noise
		limit = max(limit, epRows)
		if p.Cov.HasNoise() {
			limit = laplaceRows
		}
	}
	if sparseKind.Takes(l) == nil && float64(p.Rows.Len())*math.Cbrt(float64(len(p.Covs))) > float64(limit) {
		return &sparseKind
	}
	return usual
}
