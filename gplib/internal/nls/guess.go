package nls

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A guesser draws values on the scales of the data. It goes down the tree with the value
// that each part should have: the whole is the size of y, what is inside exp is about 1,
// what is subtracted from a column is one of its values, and so on down to the parameters.
type guesser struct {
	*Curve
	target []float64              // what the curve is to explain, at every row
	psi    []float64              // NaN until it is drawn
	cycles map[dsl.Node][]float64 // the target's likely cycles over the span of a part
}

func (c *Curve) newGuesser(target []float64) *guesser {
	return &guesser{Curve: c, target: target, cycles: map[dsl.Node][]float64{}}
}

// guess returns given with a value in the place of each NaN.
func (g *guesser) guess(given []float64) []float64 {
	g.psi = slices.Clone(given)
	size := cmp.Or(linalg.RMS(g.target), 1)
	for _, s := range g.summands {
		g.draw(s, size*g.ratio(0.5, 2))
	}
	return g.psi
}

// ratio draws a number evenly in its logarithm.
func (g *guesser) ratio(lo, hi float64) float64 { return lo * math.Pow(hi/lo, g.random.Float64()) }

// sign draws 1 with some probability, and else −1.
func (g *guesser) sign(positive float64) float64 {
	return math.Copysign(1, positive-g.random.Float64())
}

func (g *guesser) angle() float64 { return math.Pi * (2*g.random.Float64() - 1) }

// open returns the parameters in n that have no value yet.
func (g *guesser) open(n dsl.Node) []int {
	return slices.DeleteFunc(g.part(n).Parameters(), func(k int) bool { return !math.IsNaN(g.psi[k]) })
}

func (g *guesser) varies(n dsl.Node) bool { return g.part(n).Variables() != nil }

// somewhere returns the value of n at a random row, and not 0 if that can be helped.
func (g *guesser) somewhere(n dsl.Node) float64 {
	const tries = 8
	for range tries {
		i := g.random.IntN(g.x.Len())
		if v := values(g.part(n), g.x.Slice(i, i+1), g.psi)[0]; v != 0 && dist.Finite(v) {
			return v
		}
	}
	return 1
}

// draw gives values to the open parameters in n, so that n is about want.
func (g *guesser) draw(n dsl.Node, want float64) {
	open := g.open(n)
	if len(open) == 0 {
		return
	}
	switch n := n.(type) {
	case *dsl.Name:
		g.set(open[0], want)
	case *dsl.Brackets:
		g.draw(n.X, want)
	case *dsl.Negation:
		g.draw(n.X, -want)
	case *dsl.Call:
		g.drawCall(n)
	case *dsl.Binary:
		g.drawBinary(n, want)
	}
}

// set gives a parameter the value or, if its bounds forbid that, one inside them.
func (g *guesser) set(k int, value float64) {
	p := g.Params[k]
	switch {
	case value > p.Lo && value < p.Hi:
	case !math.IsInf(p.Hi-p.Lo, 0):
		value = p.Lo + (p.Hi-p.Lo)*g.random.Float64()
	case !dist.Finite(value):
		value = within(p, 1)
	case value <= p.Lo:
		value = p.Lo + (p.Lo - value)
	default:
		value = p.Hi - (value - p.Hi)
	}
	g.psi[k] = value
}

// drawBinary draws first the side that is known or that varies, and then the other to suit it.
func (g *guesser) drawBinary(n *dsl.Binary, want float64) {
	if n.Op == '^' {
		g.draw(n.Y, g.sign(0.8)*g.ratio(0.3, 4))
		g.draw(n.X, math.Pow(math.Abs(want), 1/g.somewhere(n.Y)))
		return
	}
	first, second := n.X, n.Y
	if len(g.open(first)) > 0 && (len(g.open(second)) == 0 || g.varies(second) && !g.varies(first)) {
		first, second = second, first
	}
	g.draw(first, want)
	known := g.somewhere(first)
	switch {
	case n.Op == '*':
		g.draw(second, want/known)
	case n.Op == '/' && first == n.X:
		g.draw(second, known/want)
	case n.Op == '/':
		g.draw(second, want*known)
	case !g.varies(first):
		g.draw(second, known*g.sign(0.7)*g.ratio(0.1, 10))
	case n.Op == '-' && g.random.IntN(4) > 0: // a place among the rows
		g.draw(second, known)
	case n.Op == '-': // or before them, as in log(x-c)
		all := values(g.part(first), g.x.Pick(g.sample), g.psi)
		g.draw(second, floats.Min(all)-(floats.Max(all)-floats.Min(all))*g.ratio(0.01, 1))
	default:
		g.draw(second, known*g.sign(0.6))
	}
}

func (g *guesser) drawCall(n *dsl.Call) {
	f := expr.Find(n.Func)
	var time dsl.Node
	for k, arg := range n.Args {
		switch f.Use(k) {
		case expr.Plain:
			g.draw(arg, g.sign(0.5)*g.ratio(0.2, 10))
		case expr.Positive:
			g.draw(arg, g.ratio(0.2, 10))
		case expr.Angle:
			g.drawAngle(arg)
		case expr.Time:
			time = arg
			g.draw(arg, 1)
		case expr.Period:
			g.drawPeriod(arg, time)
		case expr.Epoch:
			g.draw(arg, g.somewhere(time))
		case expr.Share:
			g.draw(arg, g.ratio(0.03, 0.7))
		case expr.Rival:
			g.drawRival(arg, n.Args)
		}
	}
}

func (g *guesser) drawRival(n dsl.Node, all []dsl.Node) {
	want := linalg.RMS(g.target)
	for _, other := range all {
		if len(g.open(other)) == 0 {
			want = g.somewhere(other)
		}
	}
	g.draw(n, want)
}

// drawAngle draws any phase within a turn, and tunes the rate to a cycle of the target.
func (g *guesser) drawAngle(n dsl.Node) {
	if sum, ok := n.(*dsl.Binary); ok && (sum.Op == '+' || sum.Op == '-') && g.varies(sum.X) != g.varies(sum.Y) {
		g.drawAngle(sum.X)
		g.drawAngle(sum.Y)
		return
	}
	open := g.open(n)
	g.draw(n, g.angle())
	if !g.varies(n) {
		return
	}
	turns := func() float64 { return extent(values(g.part(n), g.x.Pick(g.sample), g.psi)) / (2 * math.Pi) }
	g.tune(open, turns, n)
}

func (g *guesser) drawPeriod(n, time dsl.Node) {
	open := g.open(n)
	span := extent(values(g.part(time), g.x.Pick(g.sample), g.psi))
	g.draw(n, span)
	g.tune(open, func() float64 { return span / math.Abs(g.somewhere(n)) }, time)
}

func extent(v []float64) float64 { return floats.Max(v) - floats.Min(v) }

// tune finds a parameter to which the turns over the sample are proportional, or inversely so,
// and moves it to a peak of the periodogram along axis.
func (g *guesser) tune(params []int, turns func() float64, axis dsl.Node) {
	const slowShare = 0.1 // of the guesses have fewer turns than a periodogram can see
	for _, k := range params {
		value, before := g.psi[k], turns()
		g.psi[k] = 2 * value
		power := math.Log2(turns() / before)
		g.psi[k] = value
		if !(math.Abs(math.Abs(power)-1) < 1e-6) {
			continue
		}
		power = math.Round(power)
		p := g.Params[k]
		if p.Hi > 0 {
			value = math.Abs(value)
		}
		a, b := before*math.Pow(max(0, p.Lo/value), power), before*math.Pow(max(0, p.Hi/value), power)
		want := g.ratio(0.2, 2)
		if cycles := g.cyclesAlong(axis, min(a, b), max(a, b)); cycles != nil && g.random.Float64() > slowShare {
			u := g.random.Float64()
			want = cycles[int(u*u*float64(len(cycles)))]
		}
		g.set(k, value*math.Pow(want/before, power))
		return
	}
}

// cyclesAlong returns the target's likely numbers of cycles over the sample's span of an axis, from lo to hi.
func (g *guesser) cyclesAlong(axis dsl.Node, lo, hi float64) []float64 {
	cycles, known := g.cycles[axis]
	if known {
		return cycles
	}
	along := values(g.part(axis), g.x, g.psi)
	span := extent(cov.Pick(along, g.sample))
	if !dist.Finite(floats.Sum(along)+floats.Sum(g.target)) || span == 0 {
		return nil
	}
	cycles = fit.Peaks(along, g.target, lo/span, hi/span)
	floats.Scale(span, cycles)
	g.cycles[axis] = cycles
	return cycles
}
