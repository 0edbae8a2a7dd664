package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A located formula falls with the distance between points in some space. It returns their
// coordinates there, in which a distance of 1 is about one length. They may be its features.
type located interface {
	coordinates(theta []float64, f features) Points
}

func (t *radial) coordinates(_ []float64, f features) Points {
	return Points(f[t.z:][:len(t.columns)])
}

// coordinates lie on a circle for each column, as k = exp(−½ (chord/l)²).
func (t *periodic) coordinates(theta []float64, f features) (z Points) {
	for j := range t.columns {
		l := theta[t.l.index(j)]
		angles := f[t.phase(j)]
		z = append(z,
			list.Map(angles, func(a float64) float64 { return math.Cos(2*a) / l }),
			list.Map(angles, func(a float64) float64 { return math.Sin(2*a) / l }))
	}
	return z
}

// A Locator places points so that the near ones are about the most correlated, at one theta. The
// factors of a product add their squared distances, and summands do so by their shares of the variance.
// A polynomial does not count beside other terms: any rows tell of its few coefficients, and near ones the least.
type Locator struct {
	cov     *Covariance
	theta   []float64
	terms   []*Node
	weights []float64 // of each term's coordinates
	sds     []float64 // of each input
}

// Locator returns one for data such as x.
func (c *Covariance) Locator(theta []float64, x Points) Locator {
	const probeRows = 64
	l := Locator{cov: c, theta: theta, sds: list.Map(c.Derive(x), dist.SD)}
	w := linalg.NewWorker(1)
	probes := x.Pick(list.Even(x.Len(), probeRows))
	variance := func(n *Node) float64 {
		prior, _ := Target{Cov: c.Part(n), X: probes}.Variances(w, theta)
		return simd.Sum(prior)
	}
	var add func(n *Node, weight float64)
	var polynomials []*Node
	add = func(n *Node, weight float64) {
		if n.White() || !(weight > 0) {
			return
		}
		if n.Term != nil && n.Term.Kind.Polynomial {
			polynomials = append(polynomials, n)
		} else if n.Term != nil {
			l.terms = append(l.terms, n)
			l.weights = append(l.weights, weight)
		}
		for _, child := range n.Children {
			if n.IsProduct() {
				add(child, weight)
			} else {
				add(child, weight*math.Sqrt(variance(child)/variance(n)))
			}
		}
	}
	add(c.Root, 1)
	if !slices.ContainsFunc(l.terms, func(n *Node) bool { return len(n.Term.Columns) > 0 }) {
		l.terms, l.weights = polynomials, slices.Repeat([]float64{1}, len(polynomials))
	}
	return l
}

// Coordinates returns those of some points, in at least one new column.
func (l Locator) Coordinates(x Points) (z Points) {
	e := l.cov.Evaluator(linalg.NewWorker(1), x)
	e.Set(l.theta)
	for k, n := range l.terms {
		for _, column := range l.coordinatesOf(n, e) {
			z = append(z, list.Map(column, func(v float64) float64 { return l.weights[k] * v }))
		}
	}
	if z == nil {
		return Points{make([]float64, x.Len())}
	}
	return z
}

// coordinatesOf returns those of one term. If it has none of its own, they are its inputs in sds.
func (l Locator) coordinatesOf(n *Node, e *Evaluator) Points {
	f := n.formula
	if s, ok := f.(*scaled); ok {
		f = s.formula
	}
	if own, ok := f.(located); ok {
		return own.coordinates(e.theta, e.f)
	}
	return list.Map(n.Term.Columns, func(j int) []float64 {
		if n.Term.Kind.IsRandomEffect() || !(l.sds[j] > 0) { // any two levels are far apart
			return e.x[j]
		}
		return list.Map(e.x[j], func(v float64) float64 { return (v - e.columns[j].Origin) / l.sds[j] })
	})
}
