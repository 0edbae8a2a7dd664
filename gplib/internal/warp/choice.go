package warp

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Choice is a transform as a user names it, such as "boxcox(lambda=0.5)".
type Choice struct {
	*Kind
	fixed []float64 // for each of the kind's parameters; NaN if it is fitted
}

// Names returns the names of the kinds.
func Names() []string { return list.Map(Catalog, func(k *Kind) string { return k.Name }) }

// Parse reads a transform's name and any values that it fixes.
func Parse(text string) (Choice, error) {
	name, _, _ := strings.Cut(text, "(")
	k, err := lookup.Choose("transform", name, Names())
	if err != nil {
		return Choice{}, err
	}
	c := Choice{Kind: Catalog[k]}
	var ok bool
	c.fixed, ok = param.ParseFixed(text, c.paramNames())
	if len(c.Params) == 0 && !ok {
		return c, fmt.Errorf("the transform %.40q has no parameters; write %s", text, c.Name)
	}
	for i, s := range c.Params {
		if !ok || c.fixed[i] < s.Lo || c.fixed[i] > s.Hi {
			return c, fmt.Errorf("the transform %.40q needs a %s from %g to %g, as in %s(%s=0.5)", text, s.Name, s.Lo, s.Hi, c.Name, s.Name)
		}
	}
	return c, nil
}

func (k *Kind) paramNames() []string {
	return list.Map(k.Params, func(s Spec) string { return s.Name })
}

// String returns the text that [Parse] reads.
func (c Choice) String() string { return c.Format(c.fixed, -1) }

// Format writes the transform with its parameters fixed at psi, to so many digits; −1 for all.
func (k *Kind) Format(psi []float64, digits int) string {
	return param.FormatFixed(k.Name, k.paramNames(), psi, digits)
}

// Check reports a y that the transform cannot take.
func (k *Kind) Check(y float64) error {
	if k.Takes(y) {
		return nil
	}
	return fmt.Errorf("y is %v, and the %s transform needs it %s; %s", y, k.Name, k.Domain, k.Mend)
}

// Allows reports whether psi are values that the kind's parameters may have.
func (k *Kind) Allows(psi []float64) bool {
	for i, s := range k.Params {
		if math.IsNaN(psi[i]) || psi[i] < s.Lo || psi[i] > s.Hi {
			return false
		}
	}
	return true
}
