package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A guess is a point to climb from. Guesses of one family are so alike that
// only the best of them is worth a climb.
type guess struct {
	x      []float64
	family string
	value  float64
}

// A guesser proposes starts.
type guesser struct {
	*dataScales
	space   *Space
	choices []*choice
	base    []float64
	random  *rand.Rand

	columnSpectra map[int][]*spectrum
	peaks         map[*spectrum][]float64
	choiceSpectra map[*choice]*spectrum
}

// newGuesser makes no choice of the parameters that have a value in known, which may be nil.
func newGuesser(s *Space, p Problem, known []float64) *guesser {
	g := &guesser{
		dataScales: s.data, space: s, base: s.data.typical(), random: rand.New(rand.NewPCG(p.Seed, 0x67706e62)),
		columnSpectra: map[int][]*spectrum{}, peaks: map[*spectrum][]float64{}, choiceSpectra: map[*choice]*spectrum{},
	}
	g.findChoices(known)
	return g
}

// An effort says how hard to search.
type effort struct {
	guesses, climbs int // guesses screened at first, and climbed from
	rounds, moves   int // of leaving the best optimum, and climbs in each
	keep            int // climbs of a race that may run to their end
}

// Effort is counted in choices of one length.
const (
	guessesPerChoice, fewestGuesses = 12, 24
	climbsPerChoice, fewestClimbs   = 3, 3
	hardChoice                      = 1.5 // a cycle, a changepoint or a list of lengths
	escapeRounds                    = 4

	fewRows, fewRowsEffort = 200, 3 // below so many rows, effort grows by up to this factor
	thoroughEffort         = 5
	// Beyond mostEffort, more terms mostly repeat each other's peaks.
	mostEffort = 24
	// raceBytes is what the climbs of one race may hold between them. It is the
	// same on every machine, and so is the fit.
	raceBytes = 24 << 20
)

// effort grows with the number of choices, and is greater where rows are few:
// the evidence then has more peaks, and each costs less.
func (g *guesser) effort(p Problem) effort {
	size := 0.0
	for _, c := range g.choices {
		switch {
		case c.role == param.Smoothness:
		case c.cyclic() || c.role == param.Change || len(c.params) > 1:
			size += hardChoice
		default:
			size++
		}
	}
	simple := size <= 1
	if !p.Cov.HasGoTerm() {
		size *= max(1, min(fewRowsEffort, fewRows/float64(len(p.Y))))
	}
	size = min(size, mostEffort)
	if p.Thorough {
		size *= thoroughEffort
	}
	climbs := min(int(climbsPerChoice*size), max(fewestClimbs, raceBytes/optim.Bytes(g.space.Len())))
	e := effort{
		guesses: max(fewestGuesses, int(guessesPerChoice*size)), climbs: max(1, climbs),
		rounds: escapeRounds, moves: climbs, keep: max(2, int(size/2)),
	}
	if simple {
		e.rounds = 0
	}
	return e
}

// firstGuesses returns about count guesses: every combination of the choices if there
// are few, else a sample that uses each option about equally, but the likeliest
// frequencies most.
func (g *guesser) firstGuesses(count int) []guess {
	const noiseLevels = 2
	combinations := noiseLevels
	for _, c := range g.choices {
		combinations = min(combinations*len(c.options), math.MaxInt32)
	}
	count = min(count, combinations)
	picks := make([][]int, len(g.choices))
	stride := noiseLevels
	for k, c := range g.choices {
		picks[k] = make([]int, count)
		for i := range count {
			u := (float64(i) + 0.5) / float64(count)
			if c.cyclic() {
				u *= u * math.Sqrt(u)
			}
			picks[k][i] = int(u * float64(len(c.options)))
			if count == combinations {
				picks[k][i] = i / stride % len(c.options)
			}
		}
		if count == combinations {
			stride *= len(c.options)
		} else {
			g.random.Shuffle(count, func(i, j int) { picks[k][i], picks[k][j] = picks[k][j], picks[k][i] })
		}
	}
	var guesses []guess
	for i := range count {
		theta, family := slices.Clone(g.base), []byte{}
		for k, c := range g.choices {
			c.set(theta, c.options[picks[k][i]])
			if c.role != param.Smoothness {
				family = append(family, byte(picks[k][i]))
			}
		}
		g.copyTies(theta)
		g.share(theta, g.noise*math.Pow(0.25, float64(i%noiseLevels)))
		guesses = append(guesses, guess{x: g.space.Point(theta), family: string(family)})
		if low := g.withLowShapes(theta); low != nil {
			guesses = append(guesses, guess{x: g.space.Point(low), family: string(family) + " low"})
		}
	}
	return guesses
}

// withLowShapes returns theta with the free shapes of a likelihood at their least, or nil if
// there are none. Its tails are then heaviest, and a climb can ignore rows that it would else explain.
func (g *guesser) withLowShapes(theta []float64) []float64 {
	var low []float64
	for i, p := range g.space.params {
		if i < len(g.cov.Params) || p.Role != param.Shape || p.Fixed {
			continue
		}
		if low == nil {
			low = slices.Clone(theta)
		}
		low[i] = p.Lo
	}
	return low
}

// copyTies gives all the parameters of a tie their leader's value.
func (g *guesser) copyTies(theta []float64) {
	for i, p := range g.cov.Params {
		theta[i] = theta[p.Leader]
	}
}

// share divides the variance of y: the slowest summand carries the trend, and
// the faster another is, the closer it comes to the noise.
func (g *guesser) share(theta []float64, noise float64) {
	summands := g.cov.Summands()
	slowness, slowest := make([]float64, len(summands)), 0
	for i, n := range summands {
		slowness[i] = g.slowness(n, theta)
		if slowness[i] > slowness[slowest] {
			slowest = i
		}
	}
	for i, n := range summands {
		switch {
		case n.White():
			g.resize(n, theta, noise)
		case i == slowest:
			g.resize(n, theta, g.size)
		default:
			g.resize(n, theta, g.sizeAt(slowness[i]))
		}
	}
}

func (g *guesser) sizeAt(slowness float64) float64 {
	return g.noise * math.Pow(g.size/g.noise, 0.1+0.8*slowness)
}

// slowness places a node between the spacing of the data, 0, and their span, 1. Noise is −1.
func (g *guesser) slowness(n *cov.Node, theta []float64) float64 {
	if n.White() {
		return -1
	}
	slowness, terms := -1.0, n.Terms()
	for i, p := range g.cov.Params {
		if !slices.Contains(terms, p.Term) || p.Role != param.Length && p.Role != param.Period && p.Role != param.Frequency {
			continue
		}
		length := theta[i]
		if p.Role == param.Frequency {
			length = 1 / length
		}
		if p.Role != param.Length {
			length /= 2
		}
		short, long := g.reach(i)
		slowness = max(slowness, 0, min(1, math.Log(length/short)/math.Log(1.01*long/short)))
	}
	if slowness < 0 {
		return 0.9 // a term with no length, such as a line, is nearly the slowest
	}
	return slowness
}
