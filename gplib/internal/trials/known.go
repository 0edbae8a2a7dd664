package trials

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A goal is known if it is an input, or a formula of the inputs. It is computed, where
// any other is measured and modelled, and no point that is chosen breaks its limits.

func (l Log) isKnown(m int) bool { return l.known[m].Value != nil }

// measured returns the places of the goals that are not known.
func (l Log) measured() []int {
	return list.Where(len(l.Goals), func(m int) bool { return !l.isKnown(m) })
}

// tabled returns the places of the goals that have a column of their own, as an input has one already.
func (l Log) tabled() []int {
	return list.Where(len(l.Goals), func(m int) bool { return !l.isKnown(m) || l.Goals[m].Formula != nil })
}

func (l Log) goalNames(places []int) []string {
	return list.Map(places, func(m int) string { return l.Goals[m].Name })
}

// domain returns the settings that may be tried.
func (l Log) domain() design.Domain {
	d := design.Domain{Space: l.Space}
	for m := range l.Goals {
		if l.isKnown(m) {
			d.Limits = append(d.Limits, l.known[m])
		}
	}
	return d
}

// bindGoals finds those that are known, once the inputs have their names.
func (l *Log) bindGoals(source string) error {
	l.known = map[int]design.Limit{}
	for m, g := range l.Goals {
		formula := g.Formula
		if j := cov.FindColumn(obs.Names(l.Columns), g.Name); formula == nil && j >= 0 {
			l.Goals[m].Name = l.Columns[j].Name
			formula = &dsl.Name{Text: g.Name, Quoted: true, Offset: g.Offset}
		}
		if formula == nil {
			continue
		}
		value, err := l.bindFormula(formula, source)
		if err != nil {
			return err
		}
		l.known[m] = design.Limit{Value: value, Lo: g.Lo, Hi: g.Hi, Spread: l.spread(value)}
	}
	if len(l.known) == len(l.Goals) {
		return errors.New(`every goal follows from the inputs, so there is nothing to measure; add a result, as in "max yield"`)
	}
	return l.checkRoom()
}

func (l Log) bindFormula(formula dsl.Node, source string) (_ func(x []float64) float64, err error) {
	scope := expr.Scope{Source: source, Variables: obs.Names(l.Columns), Noun: "input", NoParameters: true, Level: l.choice}
	dsl.Walk(formula, func(n dsl.Node) bool {
		if name, ok := n.(*dsl.Name); ok && err == nil {
			err = l.checkName(scope, name)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	e, err := expr.Bind(formula, scope)
	if err != nil {
		return nil, err
	}
	if len(e.Variables()) == 0 {
		return nil, scope.Errorf(formula, "this goal is a constant; name a result or an input")
	}
	return func(x []float64) float64 {
		var value [1]float64
		e.Value(value[:], list.Make(len(x), func(j int) []float64 { return x[j : j+1] }), nil)
		return value[0]
	}, nil
}

func (l Log) checkName(scope expr.Scope, name *dsl.Name) error {
	symbol, err := scope.Resolve(name)
	if err != nil {
		return scope.Errorf(name, "%s is no input, and a formula may use only those: %s; if the whole is a result's name, put it in quotes",
			phrase.Quote(name.Text), phrase.List(scope.Variables))
	}
	if symbol.Class == expr.Variable && name.Level == "" && l.Space[symbol.Index].Unordered {
		c := l.Columns[symbol.Index]
		return scope.Errorf(name, "%s is a choice, not a quantity; %[1]s[%s] is 1 for that choice and 0 for the rest", c.Name, c.Levels[0])
	}
	return nil
}

// choice returns the value of input j at one of its choices.
func (l Log) choice(j int, text string) (float64, error) {
	c := l.Columns[j]
	if c.Levels == nil {
		return 0, fmt.Errorf("%s is a number; leave out the square brackets", c.Name)
	}
	k, err := lookup.Find("choice", text, c.Levels)
	return float64(k), err
}

// spread returns the sd of a function over the space, or 1 if it has none.
func (l Log) spread(value func(x []float64) float64) float64 {
	us := design.Uniform(200, len(l.Space), Options{}.random(0))
	values := list.Filter(list.Map(list.Map(us, l.Space.At), value), dist.Finite)
	if dist.Constant(values) {
		return 1
	}
	return dist.SD(values)
}

// checkRoom refuses limits that leave nothing to try.
func (l Log) checkRoom() error {
	if len(l.known) == 0 || len(l.domain().Scatter(200, Options{}.random(0))) > 0 {
		return nil
	}
	goals := dsl.Goals(cov.Pick(l.Goals, list.Where(len(l.Goals), l.isKnown)))
	return fmt.Errorf("no setting in the space was found for %.400s; loosen a limit, or widen the space", goals)
}

// complete returns a value for every goal at x, from those that are measured.
func (l Log) complete(x, measured []float64) []float64 {
	y := make([]float64, len(l.Goals))
	for k, m := range l.measured() {
		y[m] = measured[k]
	}
	for m := range l.known {
		y[m] = l.computed(m, x)
	}
	return y
}

// computed returns known goal m at x.
func (l Log) computed(m int, x []float64) float64 {
	if l.Goals[m].Formula == nil {
		return l.known[m].Value(x)
	}
	return tidy(l.known[m].Value(x))
}

// tidy drops the error of binary arithmetic on decimals, so that 0.1 + 0.2 is 0.3.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
	return v
}

// knownOutcome returns a known objective as a search takes it. Its limits are the domain's.
func (l Log) knownOutcome(m int) acquire.Outcome {
	const dreadful = 1e3
	limit := l.known[m]
	known := func(u []float64) float64 {
		v := l.Sign(m) * limit.Value(l.Space.Between(u))
		if !dist.Finite(v) {
			return dreadful * limit.Spread
		}
		return v
	}
	return acquire.Outcome{Known: known, Spread: limit.Spread, Sought: true, Lo: math.Inf(-1), Hi: math.Inf(1)}
}

// seeksOnlyKnown reports whether every objective is known.
func (l Log) seeksOnlyKnown() bool {
	return !slices.ContainsFunc(l.Objectives(), func(m int) bool { return !l.isKnown(m) })
}
