package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A survey holds the scales of the data, from which all starts and limits follow.
type survey struct {
	cov    *cov.Covariance
	params []param.Param  // the whole of theta
	scales []param.Scales // for each
	x      cov.Points
	y      []float64
	axes   []axis
	size   float64 // of y about its prior mean
	noise  float64 // of y between neighbours
	probes map[*cov.Node]*cov.Evaluator
}

// surveyRows is the size from which a survey samples the gaps, and looks for
// neighbours only among the rows nearby.
const surveyRows = 50_000

// An axis summarises one column. A constant column is given a span of 1.
type axis struct {
	sorted         []float64
	mean, sd, span float64
	gap, smallGap  float64 // the median and the tenth percentile, between different values
}

func newAxis(values []float64) axis {
	a := axis{sorted: slices.Clone(values), sd: 1, span: 1, gap: 1, smallGap: 1}
	slices.Sort(a.sorted)
	a.mean = stat.Mean(values, nil)
	var gaps []float64
	random, skip := rand.New(rand.NewPCG(1, 1)), 0
	for i, v := range a.sorted[1:] {
		if v == a.sorted[i] {
			continue
		}
		if skip--; skip < 0 {
			gaps, skip = append(gaps, v-a.sorted[i]), random.IntN(1+len(values)/surveyRows*8)
		}
	}
	if len(gaps) > 0 {
		slices.Sort(gaps)
		a.sd, a.span = stat.PopStdDev(values, nil), a.sorted[len(values)-1]-a.sorted[0]
		a.gap, a.smallGap = gaps[len(gaps)/2], gaps[len(gaps)/10]
	}
	return a
}

func (a axis) quantile(p float64) float64 { return stat.Quantile(p, stat.LinInterp, a.sorted, nil) }

// topFrequency is the Nyquist frequency of a grid, and goes further for uneven
// spacing, which has no aliases.
func (a axis) topFrequency() float64 {
	return min(0.5/a.smallGap, 2.5/a.gap, maxCycles/a.span)
}

func newSurvey(p Problem) *survey {
	s := &survey{cov: p.Cov, params: p.Params(), x: p.X, y: p.Y, probes: map[*cov.Node]*cov.Evaluator{}}
	for _, column := range p.X {
		s.axes = append(s.axes, newAxis(column))
	}
	s.size = cmp.Or(floats.Norm(p.Y, 2)/math.Sqrt(float64(len(p.Y))), 1)
	s.noise = max(1e-3*s.size, min(0.7*s.size, s.neighbourNoise()))
	for i := range s.params {
		s.scales = append(s.scales, s.measure(i))
	}
	return s
}

// neighbourNoise estimates the noise from the differences in y between a sample
// of points and their nearest neighbours. A slope between them makes it too large.
func (s *survey) neighbourNoise() float64 {
	n := len(s.y)
	width := min(n, surveyRows)
	count := min(n, max(16, min(100, 2e6/(n*len(s.x)))))
	distance, total := make([]float64, width), 0.0
	for k := range count {
		i := k * n / count
		first := max(0, min(n-width, i-width/2))
		clear(distance)
		for c, column := range s.x {
			for j, v := range column[first:][:width] {
				// The margin keeps rounding from choosing between the two sides on a grid.
				d := (v - column[i]) / s.axes[c].sd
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
func (s *survey) columns(i int) (columns []int, read int) {
	if i < len(s.cov.Params) {
		p := s.cov.Params[i]
		return p.Columns(), len(p.Term.Columns)
	}
	for j := range s.axes {
		columns = append(columns, j)
	}
	return columns, len(columns)
}

// axis returns the widest column that parameter i is measured on.
func (s *survey) axis(i int) axis {
	columns, _ := s.columns(i)
	return s.axes[slices.MaxFunc(columns, func(j, k int) int { return cmp.Compare(s.axes[j].span, s.axes[k].span) })]
}

// measure returns the scales of parameter i.
func (s *survey) measure(i int) param.Scales {
	columns, read := s.columns(i)
	if len(columns) == 0 {
		return param.Scales{}
	}
	widest := s.axis(i)
	m := param.Scales{Min: widest.sorted[0], Max: widest.sorted[len(widest.sorted)-1], Span: widest.span, Quantile: widest.quantile}
	leastSD, mostSD := math.Inf(1), 0.0
	for _, j := range columns {
		a := s.axes[j]
		m.Mean += a.mean / float64(len(columns))
		m.Square = m.Square + a.mean*a.mean + a.sd*a.sd
		m.TopFrequency = max(m.TopFrequency, a.topFrequency())
		leastSD, mostSD = min(leastSD, a.sd), max(mostSD, a.sd)
	}
	if read == 1 {
		m.Short, m.Long = min(widest.span, 1.5*widest.gap), widest.span
		return m
	}
	// In d dimensions, n points lie about n^(−1/d) of their spread apart.
	d := float64(read)
	m.Short = leastSD * min(1, 3*math.Pow(float64(len(s.y)), -1/d))
	m.Long = 3 * math.Sqrt(d) * mostSD
	return m
}

// reach returns the shortest and the longest length that the data can tell apart, for parameter i.
func (s *survey) reach(i int) (short, long float64) { return s.scales[i].Short, s.scales[i].Long }

// typical returns a theta of the right order of size: the user's values where
// there are any, and each summand as large as y.
func (s *survey) typical() []float64 {
	theta := make([]float64, len(s.params))
	for i, p := range s.params {
		theta[i] = p.Typical(s.scales[i])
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
func (s *survey) sd(n *cov.Node, theta []float64) float64 {
	if s.probes[n] == nil {
		rows := make([]int, min(len(s.y), 16))
		for i := range rows {
			rows[i] = (2*i + 1) * len(s.y) / (2 * len(rows))
		}
		s.probes[n] = s.cov.Part(n).Evaluator(linalg.NewWorker(1), s.x.Pick(rows))
	}
	s.probes[n].Set(theta)
	_, variance := s.probes[n].Variances()
	return math.Sqrt(stat.Mean(variance, nil))
}

// unset reports whether a parameter's start is for the fit to choose.
func unset(p cov.Param) bool { return !p.HasValue() }

// resize sets the amplitudes under n that have no start, so that n has the given
// sd and the summands of each sum within it weigh alike.
func (s *survey) resize(n *cov.Node, theta []float64, sd float64) {
	share := 1.0
	if i := slices.IndexFunc(n.Children, func(c *cov.Node) bool { return s.cov.Sizers(c, unset) == nil }); i >= 0 && !n.IsProduct() {
		share = cmp.Or(s.sd(n.Children[i], theta), 1)
	}
	for _, child := range n.Children {
		s.resize(child, theta, share)
	}
	s.scale(n, theta, sd)
}

// scale gives n the sd by its overall amplitude alone.
func (s *survey) scale(n *cov.Node, theta []float64, sd float64) {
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
