package cov

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/dsl"
)

// LaTeX writes the covariance as a formula, each parameter marked with its
// term's number. Columns appear by number, so no text of the user's reaches it.
func (c *Covariance) LaTeX() string {
	var definitions []string
	var radial []*Term
	for _, t := range c.Terms {
		if strings.Contains(t.Kind.latex, "r_{#}") {
			radial = append(radial, t)
		}
		if t.Kind.latexWhere != "" {
			definitions = append(definitions, t.expand(t.Kind.latexWhere))
		}
		if _, byPeriod := t.params["p"]; byPeriod && strings.Contains(t.Kind.latex, `\nu_{#}`) {
			definitions = append(definitions, t.expand(`\nu_{#}=1/p_{#}`))
		}
	}
	const distance = `r_{#}=\left\|\frac{@-@'}{l_{#}}\right\|`
	const turnedDistance = `r_{#}=\left\|\frac{R(-\phi_{#})(@-@')}{l_{#}}\right\|`
	if len(radial) > 1 && !slices.ContainsFunc(radial, func(t *Term) bool { return t.syntax.Columns != nil || t.Turned() }) {
		definitions = append(definitions, strings.NewReplacer("#", "i", "@", "x").Replace(distance))
	} else {
		for _, t := range radial {
			form := distance
			if t.Turned() {
				form = turnedDistance
			}
			definitions = append(definitions, t.expand(form))
		}
	}
	return strings.Join(append([]string{"k(x,x')=" + c.Root.latex()}, definitions...), `,\qquad `)
}

func (n *Node) latex() string {
	var children []string
	for _, child := range n.Children {
		s := child.latex()
		if n.IsProduct() && len(child.Children) > 0 {
			s = `\left[` + s + `\right]`
		}
		children = append(children, s)
	}
	switch e := n.syntax.(type) {
	case *dsl.Sum:
		return strings.Join(children, "+")
	case *dsl.Product:
		return strings.Join(children, `\cdot `)
	case *dsl.Scale:
		return `\mathrm{` + e.String() + `}`
	}
	template := n.Term.Kind.latex
	if _, ok := n.Term.amplitude(); ok {
		template = `\sigma_{#}^2\,` + template
	}
	s := n.Term.expand(template)
	if children != nil {
		s = strings.NewReplacer("¹", children[0], "²", children[1]).Replace(s)
	}
	return s
}

func (t *Term) expand(template string) string {
	x := "x"
	if t.syntax.Columns != nil && t.Columns != nil {
		x = "{x_{" + strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Columns), "[]"), " ", ",") + "}}"
	}
	return strings.NewReplacer("#", strconv.Itoa(t.Index), "@", x, "%", strconv.Itoa(t.whole)).Replace(template)
}
