package infer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// autoOrder is tried from the top. The first rule that holds chooses the method.
var autoOrder = []func(Problem) *Kind{
	when(func(p Problem) bool { return p.Inducing.Given() }, &sparseKind),
	usualLatentKind,
	when(quickInStateSpace, &stateSpaceKind),
	when(comfortableAsDense, &exactKind),
	when(affordableInStateSpace, &stateSpaceKind),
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

// Find returns the kind with that name.
func Find(method string) (*Kind, error) {
	k := slices.IndexFunc(Catalog, func(k *Kind) bool { return k.Name == method })
	if k < 0 {
		return nil, fmt.Errorf("there is no method %.40q; choose from %s", method, strings.Join(Methods(), ", "))
	}
	return Catalog[k], nil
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

func needsGaussian(l *likelihood.Kind) error {
	if !l.Conjugate {
		return errors.New("needs Gaussian noise")
	}
	return nil
}

func needsOtherThanGaussian(l *likelihood.Kind) error {
	if l.Conjugate {
		return errors.New(`is for classes (gp.Classify), counts (gp.Likelihood("poisson")) and outliers`)
	}
	return nil
}

func needsLogConcave(l *likelihood.Kind) error {
	switch {
	case l.Conjugate || l.SuitsAnySites():
	case !l.LogConcave:
		return errors.New("cannot follow a likelihood that is not log-concave")
	default:
		return errors.New("cannot fit a likelihood's scale")
	}
	return nil
}
