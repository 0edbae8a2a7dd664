package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
)

// forms take turns to make a series, each with noise added.
var forms = []string{
	"se", "matern12", "periodic", "linear+periodic", "se+periodic", "se*periodic", "linear*periodic",
	"linear+se*periodic", "periodic+periodic", "changepoint(se,se)",
}

// A series is a draw from a known covariance, in random units.
type series struct {
	form    string
	cov     string // with the true values
	periods []float64
	x, y    []float64
}

type dice struct{ *rand.Rand }

func newDice(seed, stream int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), uint64(stream)))} }

func (d dice) scale(lo, hi float64) float64 { return lo * math.Pow(hi/lo, d.Float64()) }

// places are, by turns, evenly spaced, random, or in five seasons with gaps between.
func (d dice) places(n, turn int, low, span float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		season, within := math.Modf(5 * d.Float64())
		x[i] = low + span*[]float64{float64(i) / float64(n-1), (season + within) / 5, (season + 0.7*within) / 5}[turn%3]
	}
	slices.Sort(x)
	return x
}

func draw(ctx context.Context, seed int) (*series, error) {
	d, s := newDice(seed, 0), &series{form: forms[seed%len(forms)]}
	span, size := d.scale(1e-4, 1e8), d.scale(1e-4, 1e6)
	low := span * d.scale(0.01, 100)
	s.x = d.places(int(d.scale(120, 250)), seed/len(forms), low, span)

	sd := func() float64 { return size * d.scale(0.6, 1.6) }
	cycle := func(cycles, sf float64) string {
		s.periods = append(s.periods, span/cycles)
		return fmt.Sprintf("periodic(p=%g,l=%g,sf=%g)", span/cycles, d.scale(0.7, 1.5), sf)
	}
	curve := func(kind string, lo, hi float64) string {
		return fmt.Sprintf("%s(l=%g,sf=%g)", kind, span*d.scale(lo, hi), sd())
	}
	line := func() string { return fmt.Sprintf("linear(c=%g,sf=%g)", low-span/10, 2*sd()/span) }
	cycles := d.scale(6, 16)
	switch s.form {
	case "se", "matern12":
		s.cov = curve(s.form, 0.03, 0.15)
	case "periodic", "linear+periodic":
		s.cov = cycle(cycles, sd())
	case "se+periodic":
		s.cov = curve("se", 0.08, 0.25) + "+" + cycle(cycles, sd())
	case "se*periodic", "linear+se*periodic":
		s.cov = curve("se", 2/cycles, 4/cycles) + "*" + cycle(cycles, 1)
	case "linear*periodic":
		s.cov = line() + "*" + cycle(cycles, 1)
	case "periodic+periodic":
		s.cov = cycle(cycles, sd()) + "+" + cycle(cycles/d.scale(2.2, 2.8), sd())
	case "changepoint(se,se)":
		s.cov = fmt.Sprintf("changepoint(%s,%s,at=%g,width=%g)", curve("se", 0.1, 0.2), curve("se", 0.015, 0.025), low+span*d.scale(0.42, 0.53), span/200)
	}
	s.cov += fmt.Sprintf("+noise(sn=%g)", size*d.scale(0.05, 0.3))
	prior, err := gp.Cov(s.cov)
	if err != nil {
		return nil, err
	}
	sample, err := prior.Sample(ctx, s.x, 1, gp.Seed(seed))
	if err != nil {
		return nil, err
	}
	s.y = sample.Values[0]
	if strings.HasPrefix(s.form, "linear+") { // a drawn slope could be too slight to find
		slope := 4 * sd() / span
		for i, x := range s.x {
			s.y[i] += slope * (x - low)
		}
		s.cov = line() + "+" + s.cov
	}
	return s, nil
}

var smooth = regexp.MustCompile(`matern\d\d|rq`)

// summands returns those of a form, with se for every smooth term: a few hundred
// noisy rows seldom tell these apart. A constant is left out, as it only undoes the centring of y.
func summands(form string) []string {
	form = strings.TrimPrefix(form, "const+")
	return slices.Sorted(strings.SplitSeq(smooth.ReplaceAllString(form, "se"), "+"))
}

// matches reports whether the first row has the true summands, and the true periods to 3%.
func (s *series) matches(r *gp.Ranking) bool {
	for _, period := range s.periods {
		if !slices.ContainsFunc(r.Best().Params(), func(p gp.Param) bool {
			return strings.HasSuffix(p.Key, ".nu") && math.Abs(p.Values[0]*period-1) < 0.03
		}) {
			return false
		}
	}
	return slices.Equal(summands(r.Rows[0].Form), summands(s.form+"+noise"))
}

// bic returns that of the true form, fitted from the true values.
func (s *series) bic(ctx context.Context) (float64, error) {
	started := strings.ReplaceAll(strings.ReplaceAll(s.cov, "=", "~"), "sf~1)", "sf=1)")
	m, err := gp.Fit(ctx, started, s.x, s.y, gp.BestFit())
	if err != nil {
		return 0, err
	}
	c, err := gp.Compare(m)
	if err != nil {
		return 0, err
	}
	return c.BIC[0], nil
}
