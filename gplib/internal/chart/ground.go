package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/raster"
)

// A ground is where some points lie on a map.
type ground struct {
	model.Plane
	of         *model.Problem
	x, y       []float64    // of the points
	west, east float64      // on the globe, the longitudes among which all others are drawn
	grid       *raster.Grid // nil if the points are drawn one by one
}

// plane returns the inputs that the user named, or else the model's own.
func (o Options) plane(p *model.Problem) (plane model.Plane, err error) {
	own, ok := p.Plane()
	if o.Map == nil && !ok {
		return own, fmt.Errorf("a map needs two inputs that are places; name them with gp.Map, out of %.200q", p.Inputs())
	}
	if o.Map == nil {
		return own, nil
	}
	var columns [2]int
	for k, name := range o.Map {
		columns[k], err = findColumn(p.Cov.Columns, "gp.Map", name)
		if err != nil {
			return plane, err
		}
		if p.Discrete(columns[k]) {
			return plane, fmt.Errorf("gp.Map needs two inputs of numbers, and %q holds levels", name)
		}
	}
	switch {
	case columns[0] == columns[1]:
		return plane, errors.New("gp.Map needs two different inputs")
	case ok && columns == [2]int{own.X, own.Y}:
		return own, nil
	}
	return model.Plane{X: columns[0], Y: columns[1]}, nil
}

// asksForMap reports whether an option makes sense only on one.
func (o Options) asksForMap() bool { return o.Map != nil || o.Show != nil || o.Above != nil }

func newGround(p *model.Problem, plane model.Plane, x cov.Points) *ground {
	g := &ground{Plane: plane, of: p, y: x[plane.Y]}
	if g.Globe {
		g.west, g.east = geo.Extent(x[plane.X])
	}
	g.x = g.eastings(x)
	return g
}

// groundOf returns the ground of a result's points, or nil if a map would not suit them.
// It is then an error to have asked for one.
func (o Options) groundOf(p *model.Problem, x cov.Points) (*ground, error) {
	plane, err := o.plane(p)
	asked := o.asksForMap()
	switch {
	case asked && o.Along != "":
		return nil, errCurveOrMap
	case asked && err != nil:
		return nil, err
	case err != nil || o.Along != "":
		return nil, nil
	}
	g := newGround(p, plane, x)
	if err := g.checkSpread(); err != nil {
		if asked {
			return nil, err
		}
		return nil, nil
	}
	g.grid = raster.Lattice(g.x, g.y)
	lines := min(len(x.Levels([]int{g.X})), len(x.Levels([]int{g.Y})))
	if !asked && (lines <= maxLevels || len(g.x) <= fewPoints || !g.Plain && g.grid == nil) {
		return nil, nil
	}
	const crowd = 400 // points, which dots would not show well
	if g.grid == nil && len(g.x) > crowd {
		g.grid = raster.Nearest(g.x, g.y, g.aspect())
	}
	return g, nil
}

var errCurveOrMap = errors.New("gp.Along, gp.Average, gp.Panels and gp.Phase choose curves, and gp.Map, gp.Show and gp.Above a map; leave one kind out")

// checkSpread refuses points that lie on a line, or mostly on each other.
func (g *ground) checkSpread() error {
	names := cov.Pick(g.of.Inputs(), g.Columns())
	if g.onALine() {
		return fmt.Errorf("the points lie on a line in %q, so they make no map", names)
	}
	places := map[[2]float64]bool{}
	for i, x := range g.x {
		places[[2]float64{x, g.y[i]}] = true
	}
	if 4*len(places) < 3*len(g.x) {
		return fmt.Errorf("many of the points share their %q, and a map has one value at each place; give the points of one time or level", names)
	}
	return nil
}

func (g *ground) onALine() bool {
	return dist.Constant(g.x) || dist.Constant(g.y) || math.Abs(stat.Correlation(g.x, g.y, nil)) > 1-1e-6
}

// eastings returns the first coordinate of some points. A longitude is moved by whole turns to lie nearest to the map.
func (g *ground) eastings(x cov.Points) []float64 {
	if !g.Globe {
		return x[g.X]
	}
	return list.Map(x[g.X], func(lon float64) float64 {
		if lon >= g.west && lon <= g.east {
			return lon
		}
		return lon - 360*math.Round((lon-(g.west+g.east)/2)/360)
	})
}

// trueAspect returns how many units of x are as long as one of y, or 0 if that is unknown or would leave a sliver.
func (g *ground) trueAspect() float64 {
	const sliver = 15
	aspect := 1.0
	if g.Globe {
		aspect /= geo.Shrink((slices.Min(g.y) + slices.Max(g.y)) / 2)
	}
	shape := aspect * extentOf(g.y).length() / extentOf(g.x).length()
	if !g.Even || shape > sliver || shape < 1.0/sliver {
		return 0
	}
	return aspect
}

// aspect is the true one, or else that which makes the map square.
func (g *ground) aspect() float64 {
	return cmp.Or(g.trueAspect(), extentOf(g.x).length()/extentOf(g.y).length())
}

// mostMarked is the most rows that are marked, as more would hide the map.
const mostMarked = 1000

// A sheet is one panel of a map.
type sheet struct {
	title, label string
	values       []float64 // at the ground's points
	probability  bool
	ofY          bool // the values are in the units of y
	likeData     bool // the rows' own y may be shown on the same scale
}

// draw sets sheets side by side, or one above another if they are wide.
func (g *ground) draw(sheets []sheet) *figure.Figure {
	const marginX, marginY, titleY = 160, 62, 22
	left, right, bottom, top := g.box()
	shape := g.aspect() * (top - bottom) / (right - left)
	columns, width, height := 2, 320.0, 420.0
	detailed := g.grid != nil && g.grid.Full() && len(g.grid.Xs) > int(width)
	if len(sheets) == 1 || shape < 0.7 || shape < 1 && detailed {
		columns, width, height = 1, 560, 480
	}
	width, height = min(width, height/shape), min(height, width*shape)
	panels := list.Map(sheets, func(s sheet) *figure.Figure {
		tall := int(height) + marginY
		if s.title != "" {
			tall += titleY
		}
		return g.frame(g.panel(s)).XRange(left, right).YRange(bottom, top).Resize(int(width)+marginX, tall)
	})
	return figure.Grid(columns, panels...)
}

// box returns the ends of the map's axes.
func (g *ground) box() (left, right, bottom, top float64) {
	if g.grid != nil {
		left, right, bottom, top = g.grid.Extent()
		if g.grid.Full() {
			return left, right, bottom, top
		}
		const rim = 0.015
		room := rim * max(right-left, g.aspect()*(top-bottom))
		return left - room, right + room, bottom - room/g.aspect(), top + room/g.aspect()
	}
	left, right = Options{}.ends(0, g.x, margin)
	bottom, top = Options{}.ends(1, g.y, margin)
	return left, right, bottom, top
}

func (g *ground) frame(f *figure.Figure) *figure.Figure {
	x, y := g.of.Cov.Columns[g.X], g.of.Cov.Columns[g.Y]
	f = f.Aspect(g.trueAspect())
	if g.Globe {
		return f.LonLat()
	}
	if y.Time {
		f = f.YDates()
	}
	return Along(f, x).YLabel(y.Zone.Label(y.Name))
}

func (g *ground) panel(s sheet) *figure.Figure {
	if g.grid == nil {
		return g.scaled(figure.New(figure.Points(g.x, g.y).ColorBy(s.values).Label(s.label)), s)
	}
	f := figure.New(figure.Heat(g.grid.Xs, g.grid.Ys, g.grid.Field(s.values)).Label(s.label))
	rows := g.of.Rows
	switch marks := figure.Points(g.eastings(rows.X), rows.X[g.Y]); {
	case rows.Len() > mostMarked:
	case s.likeData:
		f = f.Add(marks.ColorBy(rows.Y).Thin())
	default:
		f = f.Add(marks.Dark().Thin())
	}
	return g.scaled(f, s)
}

// scaled fits the colour bar to a sheet's own values, and gives it its title.
func (g *ground) scaled(f *figure.Figure, s sheet) *figure.Figure {
	const wide = 8 // a ratio, from which a skewed y would leave most of the map dark
	e := extentOf(s.values)
	switch {
	case s.probability:
		e = extent{0, 1}
	case s.ofY && g.of.Transform != nil && g.of.Transform.Exponential && e.lo > 0 && e.hi > wide*e.lo:
		f = f.ColorLog()
	case s.ofY && e.lo < ceiling(g.of):
		e.hi = min(e.hi, ceiling(g.of))
	}
	return f.ColorRange(e.lo, e.hi).Title(s.title)
}
