package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// dataScales are the scales of the data, from which all starts and limits follow.
type dataScales struct {
	cov    *cov.Covariance
	params []param.Param // the whole of theta
	x      cov.Points
	y      []float64
	size   float64 // of y about its prior mean
	noise  float64 // of y between neighbours

	// Most data look the same in all three views. Typical values come from the bulk,
	// starts from the clump too, and limits allow for all.
	whole view
	bulk  view // without wild values
	clump view // of the bulk, its most populous stretch without a long gap

	probeRows cov.Points
	probes    map[*cov.Node]*cov.Evaluator
}

// A view holds the scales of some of the values in each column.
type view struct {
	axes   []axis.Axis    // by column
	scales []param.Scales // by parameter
}

func newDataScales(p Problem) *dataScales {
	s := &dataScales{cov: p.Cov, params: p.Params(), x: p.X, y: p.Y, probes: map[*cov.Node]*cov.Evaluator{}}
	for _, column := range p.X {
		whole := axis.New(column)
		bulk := whole.Bulk()
		s.whole.axes = append(s.whole.axes, whole)
		s.bulk.axes = append(s.bulk.axes, bulk)
		s.clump.axes = append(s.clump.axes, bulk.Clump())
	}
	for _, v := range []*view{&s.whole, &s.bulk, &s.clump} {
		for i := range s.params {
			v.scales = append(v.scales, s.measure(v.axes, i))
		}
	}
	s.size = cmp.Or(floats.Norm(p.Y, 2)/math.Sqrt(float64(len(p.Y))), 1)
	s.noise = max(leastNoise*s.size, min(mostNoise*s.size, s.neighbourNoise()))
	s.probeRows = s.sampleBulk()
	return s
}

// The first guess at the noise lies between these shares of the size of y.
const leastNoise, mostNoise = 1e-3, 0.7

// sampleBulk returns a few evenly spread rows. A wild value gives way to the nearest that is not.
func (s *dataScales) sampleBulk() cov.Points {
	const count = 16
	rows := make([]int, min(len(s.y), count))
	for i := range rows {
		rows[i] = (2*i + 1) * len(s.y) / (2 * len(rows))
	}
	sample := s.x.Pick(rows)
	for j, a := range s.bulk.axes {
		for i, v := range sample[j] {
			sample[j][i] = max(a.Min(), min(a.Max(), v))
		}
	}
	return sample
}

// neighbourNoise estimates the noise from the differences in y between a sample
// of points and their nearest neighbours. A slope between them makes it too large.
func (s *dataScales) neighbourNoise() float64 {
	const (
		nearbyRows   = 50_000 // among which a neighbour is looked for
		fewest, most = 16, 100
		cells        = 2e6 // of x that the whole sample may read
	)
	n := len(s.y)
	width := min(n, nearbyRows)
	count := min(n, max(fewest, min(most, cells/(n*len(s.x)))))
	distance, total := make([]float64, width), 0.0
	for k := range count {
		i := k * n / count
		first := max(0, min(n-width, i-width/2))
		clear(distance)
		for c, column := range s.x {
			sd := s.clump.axes[c].SD
			for j, v := range column[first:][:width] {
				// The margin keeps rounding from choosing between the two sides on a grid.
				d := (v - column[i]) / sd
				distance[j] += d * d * (1 + math.Copysign(1e-3, d))
			}
		}
		distance[i-first] = math.Inf(1)
		d := s.y[i] - s.y[first+floats.MinIdx(distance)]
		total += d * d / 2
	}
	return math.Sqrt(total / float64(count))
}

// columns returns those that parameter i is measured on, and how many its term reads.
func (s *dataScales) columns(i int) (columns []int, read int) {
	if i < len(s.cov.Params) {
		p := s.cov.Params[i]
		return s.spanning(p.Columns()), len(s.spanning(p.Term.Columns))
	}
	for j := range s.x {
		columns = append(columns, j)
	}
	return columns, len(columns)
}

// spanning returns some inputs without the narrowest of each sphere's three, as its places lie on a surface.
func (s *dataScales) spanning(inputs []int) (kept []int) {
	for _, group := range s.cov.Dimensions(inputs) {
		if len(group) > 1 {
			extent := func(j int) float64 { return s.whole.axes[j].Max() - s.whole.axes[j].Min() }
			slices.SortStableFunc(group, func(j, k int) int { return cmp.Compare(extent(j), extent(k)) })
			group = group[1:]
		}
		kept = append(kept, group...)
	}
	return kept
}

func widest(axes []axis.Axis, columns []int) axis.Axis {
	return axes[slices.MaxFunc(columns, func(j, k int) int { return cmp.Compare(axes[j].Span, axes[k].Span) })]
}

// axis returns the bulk of the widest column that parameter i is measured on.
func (s *dataScales) axis(i int) axis.Axis {
	columns, _ := s.columns(i)
	return widest(s.bulk.axes, columns)
}

// measure returns the scales of parameter i.
func (s *dataScales) measure(axes []axis.Axis, i int) param.Scales {
	columns, read := s.columns(i)
	if len(columns) == 0 {
		return param.Scales{}
	}
	wide := widest(axes, columns)
	m := param.Scales{Min: wide.Min(), Max: wide.Max(), Span: wide.Span, Quantile: wide.Quantile}
	leastSD, mostSD := math.Inf(1), 0.0
	for _, j := range columns {
		a := axes[j]
		m.Mean += a.Mean / float64(len(columns))
		m.Square = m.Square + a.Mean*a.Mean + a.SD*a.SD
		m.Nyquist = max(m.Nyquist, a.Nyquist())
		m.TopFrequency = max(m.TopFrequency, topFrequency(a))
		leastSD, mostSD = min(leastSD, a.SD), max(mostSD, a.SD)
	}
	if s.params[i].Role.Cyclic() && s.quality(i) >= 0 {
		m.TopFrequency = dampedReach * m.Nyquist
	}
	if read == 1 {
		m.Short, m.Long = min(wide.Span, 1.5*wide.Gap), wide.Span
		return m
	}
	// In d dimensions, n points lie about n^(−1/d) of their spread apart.
	d := float64(read)
	m.Short = leastSD * min(1, 3*math.Pow(float64(len(s.y)), -1/d))
	m.Long = 3 * math.Sqrt(d) * mostSD
	return m
}

// An overdamped oscillator is told by its slow decay, though its period be so many times too short to see.
const dampedReach = 10

// quality returns the place in theta of the quality of parameter i's term, or −1. Such
// a term's peak may be broad, so that a climb reaches it from afar, as it does a length.
func (s *dataScales) quality(i int) int {
	if i >= len(s.cov.Params) {
		return -1
	}
	term := s.cov.Params[i].Term
	return slices.IndexFunc(s.cov.Params, func(p cov.Param) bool { return p.Term == term && p.Role == param.Quality })
}

// reach returns the shortest and the longest length that the data can tell apart, for parameter i.
func (s *dataScales) reach(i int) (short, long float64) {
	return min(s.clump.scales[i].Short, s.bulk.scales[i].Short), s.bulk.scales[i].Long
}

// gapped reports whether parameter i is measured on a column with wild values or far clusters.
func (s *dataScales) gapped(i int) bool { return s.whole.scales[i].Long > s.clump.scales[i].Long }

// limits returns a range for parameter i that suits every view.
func (s *dataScales) limits(i int, typical float64) param.Limits {
	p := s.params[i]
	limits := p.Limits(s.bulk.scales[i], typical)
	for _, v := range []view{s.whole, s.clump} {
		other := p.Limits(v.scales[i], typical)
		limits.Lo, limits.Hi = min(limits.Lo, other.Lo), max(limits.Hi, other.Hi)
	}
	return limits
}

// typicalNear returns the typical value of a positive parameter in the bulk or in
// its clump, whichever is nearer to value.
func (s *dataScales) typicalNear(i int, inBulk, value float64) float64 {
	p := s.params[i]
	inClump := inBulk * (p.Typical(s.clump.scales[i]) / p.Typical(s.bulk.scales[i]))
	if math.Abs(math.Log(value/inClump)) < math.Abs(math.Log(value/inBulk)) {
		return inClump
	}
	return inBulk
}

// Typical returns a theta of the right order of size.
func Typical(p Problem) []float64 { return newDataScales(p).typical() }

// typical returns a theta of the right order of size: the user's values where
// there are any, and each summand as large as y.
func (s *dataScales) typical() []float64 {
	theta := make([]float64, len(s.params))
	for i, p := range s.params {
		theta[i] = p.Typical(s.bulk.scales[i])
		if i >= len(s.cov.Params) && p.Role == param.Amplitude && !p.HasValue() {
			theta[i] = s.size
		}
	}
	for _, n := range s.cov.Summands() {
		s.resize(n, theta, s.size)
	}
	return theta
}

// sd returns the root mean prior variance of a node over a sample of the points.
func (s *dataScales) sd(n *cov.Node, theta []float64) float64 {
	if s.probes[n] == nil {
		s.probes[n] = s.cov.Part(n).Evaluator(linalg.NewWorker(1), s.probeRows)
	}
	s.probes[n].Set(theta)
	_, variance := s.probes[n].Variances()
	return math.Sqrt(stat.Mean(variance, nil))
}

// unset reports whether a parameter's start is for the fit to choose.
func unset(p cov.Param) bool { return !p.HasValue() }

// resize sets the amplitudes under n that have no start, so that n has the given
// sd and the summands of each sum within it weigh alike.
func (s *dataScales) resize(n *cov.Node, theta []float64, sd float64) {
	share := 1.0
	i := slices.IndexFunc(n.Children, func(c *cov.Node) bool { return s.cov.Sizers(c, unset) == nil })
	if i >= 0 && !n.IsProduct() {
		share = cmp.Or(s.sd(n.Children[i], theta), 1)
	}
	for _, child := range n.Children {
		s.resize(child, theta, share)
	}
	s.scale(n, theta, sd)
}

// scale gives n the sd by its overall amplitude alone.
func (s *dataScales) scale(n *cov.Node, theta []float64, sd float64) {
	sizers := s.cov.Sizers(n, unset)
	if sizers == nil {
		return
	}
	if factor := sd / s.sd(n, theta); factor > 0 && !math.IsInf(factor, 0) {
		for _, i := range sizers {
			theta[i] *= math.Pow(factor, s.cov.Params[i].Role.Power())
		}
	}
}
