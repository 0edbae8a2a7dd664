package check

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// places says which columns are read as places on the sphere, and warns of any that should be.
func places(f *model.Fit, found *model.Findings) {
	names := f.Inputs()
	for _, pair := range f.Cov.Spheres() {
		found.Note("%s and %s are taken as longitude and latitude on the sphere, so lengths there are in km", names[pair.Lon], names[pair.Lat])
	}
	for _, pair := range f.Places() {
		for _, p := range f.Cov.Params {
			why := flatFault(p, pair, f.Rows.X)
			if why != "" {
				found.Warn("%s takes %s and %s as flat, but %s; write %s[sphere(%s,%s)]", p.Term, names[pair.Lon], names[pair.Lat], why,
					p.Term.Kind.Name, dsl.Column{Name: names[pair.Lon]}, dsl.Column{Name: names[pair.Lat]})
				break
			}
		}
	}
}

// flatFault says how a length that is measured in degrees of longitude misleads, or returns "" if it does not.
func flatFault(p cov.Param, pair geo.Pair, x cov.Points) string {
	const tolerated = 0.75 // as a ratio of two distances that it takes to be equal
	lons, lats := x[pair.Lon], x[pair.Lat]
	if p.Role != param.Length || !slices.Contains(p.Columns(), pair.Lon) || dist.Constant(lons) {
		return ""
	}
	west, east := geo.Extent(lons)
	shrinks := list.Map(lats, geo.Shrink)
	least, most := slices.Min(shrinks), slices.Max(shrinks)
	switch {
	case west != slices.Min(lons) || east-west > 300:
		return fmt.Sprintf("longitude wraps, so the rows at %.4g and %.4g are nearer than they seem", slices.Min(lons), slices.Max(lons))
	case !slices.Contains(p.Term.Columns, pair.Lat) || dist.Constant(lats):
		return ""
	case least < tolerated*most:
		return fmt.Sprintf("a degree of longitude is %.0f km at some rows and %.0f km at others", kmPerDegree*most, kmPerDegree*least)
	case p.Element < 0 && dist.Mean(shrinks) < tolerated:
		return fmt.Sprintf("here a degree of longitude is %.0f km and one of latitude %.0f km", kmPerDegree*dist.Mean(shrinks), kmPerDegree)
	}
	return ""
}

var kmPerDegree = geo.Radians(geo.Radius)
