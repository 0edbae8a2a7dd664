package likelihood

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Choice is a likelihood as a user names it, such as "student(df=4)".
type Choice struct {
	*Kind
	fixed []float64 // for each of the kind's parameters; NaN if it is fitted
}

// Names returns the names of the kinds with any of some supports.
func Names(supports ...Support) []string {
	kinds := list.Filter(Catalog, func(k *Kind) bool { return slices.Contains(supports, k.Support) })
	return list.Map(kinds, func(k *Kind) string { return k.Name })
}

// Parse reads a likelihood's name and any values that it fixes. "" is the default for numbers.
func Parse(text string) (Choice, error) {
	if text == "" {
		text = Catalog[0].Name
	}
	name, _, _ := strings.Cut(text, "(")
	k, err := lookup.Choose("likelihood", name, list.Map(Catalog, func(k *Kind) string { return k.Name }))
	if err != nil {
		return Choice{}, err
	}
	c := Choice{Kind: Catalog[k]}
	var ok bool
	c.fixed, ok = param.ParseFixed(text, c.paramNames())
	if len(c.Kind.Params) == 0 && !ok {
		return c, fmt.Errorf("the likelihood %.40q has no parameters; write %s", text, c.Name)
	}
	for i, s := range c.Kind.Params {
		if !ok || c.fixed[i] < s.Lo || c.fixed[i] > s.Hi {
			return c, c.errValue(text, i)
		}
	}
	return c, nil
}

func (k *Kind) paramNames() []string {
	return list.Map(k.Params, func(s Spec) string { return s.Name })
}

func (c Choice) errValue(text string, i int) error {
	s := c.Kind.Params[i]
	return fmt.Errorf("the likelihood %.40q needs %s from %g to %g, as in %s(%s=%g)", text, s.Doc, s.Lo, s.Hi, c.Name, s.Name, s.Start)
}

// ForClasses returns the default for so many classes, which may need a function each.
func ForClasses(classes int, perClass bool) *Kind {
	return Catalog[slices.IndexFunc(Catalog, func(k *Kind) bool {
		return k.Support == Classes && (k.PerClass || classes <= 2 && !perClass)
	})]
}

// String returns the text that [Parse] reads.
func (c Choice) String() string { return c.Format(c.fixed, -1) }

// Format writes the likelihood with its parameters fixed at the first of psi, to so
// many digits; −1 for all. It leaves out any that is NaN.
func (k *Kind) Format(psi []float64, digits int) string {
	return param.FormatFixed(k.Name, k.paramNames(), psi, digits)
}

// KeyPrefix begins the key of a likelihood's parameter, as in "lik.df".
const KeyPrefix = "lik."

// Params returns the likelihood's part of theta for some observations of the named
// output, and any warnings about the limits that they set.
func (c Choice) Params(y []float64, output string) (params []param.Param, warnings []string) {
	for i, s := range c.Kind.Params {
		if !math.IsNaN(c.fixed[i]) {
			params = append(params, param.NewShape(KeyPrefix+s.Name, s.Start, s.Lo, s.Hi).FixedAt(c.fixed[i]))
			continue
		}
		lo := s.Lo
		if s.Least != nil {
			least, warning := s.Least(y, output)
			lo = max(lo, least)
			if warning != "" {
				warnings = append(warnings, warning)
			}
		}
		p := param.NewShape(KeyPrefix+s.Name, max(lo, s.Start), lo, s.Hi)
		if lo >= s.Hi {
			p = p.FixedAt(s.Hi)
			p.Pinned = true
		}
		params = append(params, p)
	}
	return params, warnings
}

// classSize is the size of a latent function at which climbs start.
const classSize = 3

// Sketch returns a rough view of the function at each row, from which a fit takes its starts.
func (k *Kind) Sketch(y []float64) []float64 {
	switch {
	case k.Conjugate:
		return y
	case k.Support == Successes:
		return sketchOfShares(y)
	case k.Support == Classes: // the commonest class against the rest
		commonest, _ := dist.Mode(y)
		return list.Map(y, func(class float64) float64 {
			if class == commonest {
				return classSize
			}
			return -classSize
		})
	}
	density := k.New(list.Map(k.Params, func(s Spec) float64 { return s.Start }))
	f := list.Map(y, func(v float64) float64 {
		guess, _ := density.Guess(Datum{Y: v, Scale: 1})
		return guess
	})
	if k.LogConcave {
		return f
	}
	return fenced(f)
}

// sketchOfShares returns their log odds. It puts 0 and 1 somewhat beyond the shares that are nearest to them.
func sketchOfShares(y []float64) []float64 {
	edge := 0.1
	for _, share := range y {
		if share > 0 && share < 1 {
			edge = min(edge, share/2, (1-share)/2)
		}
	}
	return list.Map(y, func(share float64) float64 { return warp.Logit{}.Forward(max(edge, min(1-edge, share))) })
}

// fenced clips values to a wide fence about the bulk of them, so that outliers choose no start.
func fenced(f []float64) []float64 {
	const fence = 50 // times the median distance, or the least that is not 0
	centre := dist.Median(f)
	distances := dist.Sorted(list.Map(f, func(v float64) float64 { return math.Abs(v - centre) }))
	firstAway := slices.IndexFunc(distances, func(d float64) bool { return d > 0 })
	if firstAway < 0 {
		return f
	}
	reach := fence * distances[max(len(f)/2, firstAway)]
	return list.Map(f, func(v float64) float64 { return max(centre-reach, min(centre+reach, v)) })
}

// Allows reports whether the first of psi are values that the kind's parameters may have.
func (k *Kind) Allows(psi []float64) bool {
	for i, s := range k.Params {
		if !(psi[i] >= s.Lo && psi[i] <= s.Hi) {
			return false
		}
	}
	return true
}
