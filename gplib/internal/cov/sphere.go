package cov

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A sphere derives three inputs from a longitude and a latitude: the place's coordinates in km
// from the Earth's centre. Distances are then chords, under which every term that is a covariance
// in space stays one; along the ground only the roughest do (Gneiting 2013).
type sphere struct{ lon, lat *expr.Expr }

const sphereName = "sphere"

func (s sphere) derive(x Points) Points {
	n := x.Len()
	p := Points{make([]float64, n), make([]float64, n), make([]float64, n)}
	s.lon.Value(p[0], x, nil)
	s.lat.Value(p[1], x, nil)
	for i := range n {
		p[0][i], p[1][i], p[2][i] = geo.Cartesian(p[0][i], p[1][i])
	}
	return p
}

// frame returns the directions east, north and up at the columns' origins, which a model keeps as rows are added.
func (s sphere) frame(columns []Column) [][]float64 {
	origin := Points(list.Map(columns, func(c Column) []float64 { return []float64{c.Origin} }))
	place := make([]float64, 2)
	s.lon.Value(place[:1], origin, nil)
	s.lat.Value(place[1:], origin, nil)
	if !dist.Finite(place[0] + place[1]) {
		clear(place)
	}
	return geo.Frame(place[0], place[1])
}

func (s sphere) variables() []int { return slices.Concat(s.lon.Variables(), s.lat.Variables()) }

func (s sphere) check(c *Covariance, x Points) error {
	err := c.checkSize(s.lat, x, geo.MaxLatitude, func(v float64) string {
		return fmt.Sprintf("%.10g is no latitude, which lies between -90 and 90; are the columns swapped? sphere takes degrees, the longitude first", v)
	})
	if err != nil {
		return err
	}
	return c.checkSize(s.lon, x, geo.MaxLongitude, func(v float64) string {
		return fmt.Sprintf("%.10g is no longitude in degrees; correct it, or leave the row out", v)
	})
}

// sphere binds sphere(lon, lat) in the brackets of a term.
func (b *binder) sphere(call *dsl.Call, t *Term) []int {
	if len(call.Args) != 2 {
		b.fail(call.Offset, "sphere takes a longitude and a latitude in degrees, as in sphere(lon,lat)")
	}
	if t.Kind.Param(param.Frequency) != "" || t.Kind.reads == oneColumn {
		b.fail(call.Offset, "%s runs along a line, so it cannot read a sphere; use a term of distance, such as matern32", t.Kind.Name)
	}
	s := sphere{b.expression(call.Args[0]), b.expression(call.Args[1])}
	name := dsl.Column{Expression: call}.String()
	if geo.Swapped(call.Args[0].String(), call.Args[1].String()) {
		b.must(s.check(b.c, b.x))
		warning := fmt.Sprintf("%s seems to have its columns swapped: the longitude comes first", name)
		if !slices.Contains(b.c.Warnings, warning) {
			b.c.Warnings = append(b.c.Warnings, warning)
		}
	}
	return b.add(name, s)
}

// Spheres returns the pairs of columns that terms read, as they are, as longitude and latitude.
func (c *Covariance) Spheres() (pairs []geo.Pair) {
	for _, d := range c.derivations {
		s, ok := d.(sphere)
		if ok && isName(s.lon) && isName(s.lat) {
			pairs = append(pairs, geo.Pair{Lon: s.lon.Variables()[0], Lat: s.lat.Variables()[0]})
		}
	}
	return pairs
}

// Wraps reports whether a column is read only as a sphere's longitude, so that whole turns change nothing.
func (c *Covariance) Wraps(column int) bool {
	otherwise := func(d derivation) bool {
		s, ok := d.(sphere)
		if ok && isName(s.lon) {
			return slices.Contains(s.lat.Variables(), column)
		}
		return slices.Contains(d.variables(), column)
	}
	return slices.ContainsFunc(c.Spheres(), func(p geo.Pair) bool { return p.Lon == column }) &&
		!slices.ContainsFunc(c.derivations, otherwise) &&
		!slices.ContainsFunc(c.Terms, func(t *Term) bool { return slices.Contains(t.Columns, column) })
}

func isName(e *expr.Expr) bool {
	_, ok := e.Syntax().(*dsl.Name)
	return ok
}

// Dimensions groups some inputs by what they measure: each stands alone, but for the three of a sphere.
func (c *Covariance) Dimensions(inputs []int) (groups [][]int) {
	for k, j := range inputs {
		if k > 0 && j == inputs[k-1]+1 && j > len(c.Columns) && c.derivedAt(j).by == c.derivedAt(j-1).by {
			groups[len(groups)-1] = append(groups[len(groups)-1], j)
		} else {
			groups = append(groups, []int{j})
		}
	}
	return groups
}
