package expr

import (
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/prior"
)

// kepler is a star's radial velocity at unit semi-amplitude,
//
//	v = cos(f + w) + e cos w,
//
// where f is the true anomaly at time t. The orbit has period P, eccentricity e and
// argument of periastron w, and at the time of conjunction tc, f = π/2 − w.
// A circular orbit gives −sin(2π(t − tc)/P).
var kepler = Function{
	Name: "kepler",
	Args: []string{"t", "P", "tc", "e", "w"},
	Doc:  "an orbit's radial velocity at unit amplitude: period P, conjunction at tc, eccentricity e, periastron at w radians",
	Uses: []Use{Time, Period, Epoch, Share, Angle},

	domains: map[int][2]float64{1: {0, math.Inf(1)}, 3: {0, 0.999}},
	// A very eccentric orbit is a row of spikes, which can be laid on any few odd rows, so with a flat prior
	// it beats a weak planet. This one is the spread that is measured among single planets.
	priors: map[int]*prior.Prior{3: prior.Normal(0, 0.32)},
	value: func(v []float64, args [][]float64) {
		o := orbit{e: math.NaN()}
		for i, t := range args[0] {
			o.reshape(args[3][i], args[4][i])
			sin, cos := o.trueAnomaly((t - args[2][i]) / args[1][i])
			v[i] = cos*o.cosW - sin*o.sinW + o.e*o.cosW
		}
	},
	slopes: func(d [][]float64, _ []float64, args [][]float64) {
		o := orbit{e: math.NaN()}
		for i, t := range args[0] {
			o.reshape(args[3][i], args[4][i])
			for k, slope := range o.slopes(t-args[2][i], args[1][i]) {
				if d[k] != nil {
					d[k][i] = slope
				}
			}
		}
	},
	fault: func(a []float64) string {
		return fmt.Sprintf("has the period %g and the eccentricity %g; it needs P above 0, and e from 0 to below 1", a[1], a[3])
	},
}

// An orbit has what depends on the shape alone, which is seldom different from row to row.
type orbit struct {
	e, w        float64
	sinW, cosW  float64
	root        float64 // √(1 − e²)
	conjunction float64 // the mean anomaly at tc
}

func (o *orbit) reshape(e, w float64) {
	if e == o.e && w == o.w {
		return
	}
	*o = orbit{e: e, w: w, root: math.NaN()}
	o.sinW, o.cosW = math.Sincos(w)
	if math.Abs(e) < 1 {
		o.root = math.Sqrt(1 - e*e)
	}
	eccentric := math.Atan2(o.root*o.cosW, e+o.sinW)
	o.conjunction = eccentric - e*math.Sin(eccentric)
}

// trueAnomaly returns sin f and cos f, some turns after conjunction. It solves
// Kepler's equation, E − e sin E = M, by Halley's method from Danby's start.
func (o *orbit) trueAnomaly(turns float64) (sin, cos float64) {
	m := math.Remainder(2*math.Pi*(turns-math.Round(turns))+o.conjunction, 2*math.Pi)
	eccentric := m + 0.85*o.e*math.Copysign(1, m)
	for range 50 {
		sin, cos = math.Sincos(eccentric)
		miss := eccentric - o.e*sin - m
		if !(math.Abs(miss) > 1e-15) {
			break
		}
		slope := 1 - o.e*cos
		eccentric -= miss / (slope - miss*o.e*sin/(2*slope))
	}
	radius := 1 - o.e*cos
	return o.root * sin / radius, (cos - o.e) / radius
}

// anomalySlopes returns ∂f/∂M and ∂f/∂e, given sin f and cos f.
func (o *orbit) anomalySlopes(sin, cos float64) (byMean, byEccentricity float64) {
	a := 1 + o.e*cos
	return a * a / (o.root * o.root * o.root), sin * (1 + a) / (o.root * o.root)
}

// slopes returns the velocity's derivatives in t, P, tc, e and w.
func (o *orbit) slopes(elapsed, period float64) [5]float64 {
	sin, cos := o.trueAnomaly(elapsed / period)
	fM, fe := o.anomalySlopes(sin, cos)
	cM, ce := o.anomalySlopes(o.cosW, o.sinW) // at conjunction, whose M moves with e and w
	vf := -(sin*o.cosW + cos*o.sinW)
	vt := vf * fM * 2 * math.Pi / period
	return [5]float64{
		vt,
		-vt * elapsed / period,
		-vt,
		vf*(fe-fM*ce/cM) + o.cosW,
		vf*(1-fM/cM) - o.e*o.sinW,
	}
}
