package fit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/param"
)

const minCycles = 1.5

var fresh = math.NaN()

// onTrend is the heritage of se+noise at the trend's peak.
func onTrend() Heritage { return Heritage{Theta: of(35, 9, 9), Sizes: of(1, 0.5)} }

func TestSettleStaysOnItsPeakAndRefineLeavesIt(t *testing.T) {
	p, _ := fakeProblem("se+noise", nil, trend(-9), wiggle(0))
	w := NewWarm(p, onTrend(), minCycles)
	settled := must(w.Settle(t.Context()))
	checkTheta(t, settled.Theta, trend(0).at, 0.02)
	checkTheta(t, w.Sizes(settled.Theta), settled.Theta[1:], 1e-12)
	checkTheta(t, must(w.Refine(t.Context())).Theta, wiggle(0).at, 0.2)
}

func TestAWarmStartTakesAmplitudesFromSizes(t *testing.T) {
	p, _ := fakeProblem("se+noise", []param.Param{df, slope}, peak{})
	h := onTrend()
	h.Theta = append(h.Theta, 20)
	checkTheta(t, NewWarm(p, h, minCycles).inherited(), of(35, 1, 0.5, 20, 1), 1e-12)
}

// A peak this narrow is found only from a start on it.
func TestSproutFollowsAClueToANewCycle(t *testing.T) {
	const nu = 0.2345
	anywhere := peak{-40, of(40, 1, 1, 0.3, 0.3), of(1, 1, math.Inf(1), 1, 1)}
	cycle := peak{0, of(40, 1, nu, 0.3, 0.3), of(1, 1, 1e-3, 1, 1)}
	p, _ := fakeProblem("se+cosine+noise", nil, anywhere, cycle)
	h := Heritage{Theta: of(40, 1, fresh, fresh, 0.5), Sizes: of(1, 0, 0.5)}
	if got := must(NewWarm(p, h, minCycles).Sprout(t.Context(), -50)); got.Value > -39 {
		t.Fatalf("it was found with no clue: %+v", got)
	}
	h.Clues = []Clue{{Cycles: of(0.1, nu*1.001)}}
	if got := must(NewWarm(p, h, minCycles).Sprout(t.Context(), -50)); got.Value < -1 {
		t.Errorf("got %+v", got)
	}
}

func TestSproutGivesUpFarBelowTheBar(t *testing.T) {
	calls := func(bar float64) int64 {
		p, l := fakeProblem("se+noise", nil, peak{0, of(4000, 90, 0.005), of(0.5, 1, 0.3)})
		must(NewWarm(p, onTrend(), minCycles).Sprout(t.Context(), bar))
		return l.calls.Load()
	}
	if hopeless, hopeful := calls(1e4), calls(-1e4); hopeless >= hopeful {
		t.Errorf("%d calls far below the bar, and %d above it", hopeless, hopeful)
	}
}

func TestAWarmFitKeepsTermsFromImitatingOthers(t *testing.T) {
	p, _ := fakeProblem("se*periodic+noise", nil, peak{0, of(40, 1, 1e-3, 50, 1, 1e-9), of(1, 1, 1, 1, 1, 1)})
	h := Heritage{Theta: of(40, 1, 0.1, 1, 1, 0.5), Sizes: of(1, 1, 0.5)}
	got := must(NewWarm(p, h, minCycles).Settle(t.Context()))
	checkTheta(t, got.Theta, of(40, 1, minCycles/(fakeRows-1), smoothestFactor, 1, NoiseFloor*stat.PopStdDev(p.Y, nil)), 0.02)
}

func TestCluesShowWhatTheResidualsHold(t *testing.T) {
	clue := func(residual func(x float64) float64) Clue {
		p, l := fakeProblem("se+noise", nil, trend(0))
		for _, x := range p.X[0] {
			l.residuals = append(l.residuals, residual(x))
		}
		return must(NewWarm(p, onTrend(), minCycles).Clues(t.Context(), trend(0).at))[0]
	}
	noise := func(x float64) float64 { return math.Sin(x * x * x) }
	wave := clue(func(x float64) float64 { return math.Sin(2*math.Pi*0.23*x) + noise(x)/3 })
	checkTheta(t, wave.Cycles[:1], of(0.23), 0.005)
	if nothing := clue(noise); wave.Strength < 30 || nothing.Strength > 3 {
		t.Errorf("a wave has the strength %v, and noise %v", wave.Strength, nothing.Strength)
	}
	step := clue(func(x float64) float64 { return math.Floor(x/70) + noise(x)/9 })
	louder := clue(func(x float64) float64 { return (1 + 30*math.Floor(x/60)) * noise(x) })
	if step.Changes[0] != 69.5 || math.Abs(louder.Changes[1]-59.5) > 1 {
		t.Errorf("a step is put at %v, and a change of spread at %v", step.Changes[0], louder.Changes[1])
	}
	if none := clue(func(float64) float64 { return 0 }); none.Strength != 0 || slices.Concat(none.Cycles, none.Changes) != nil {
		t.Errorf("no residuals give %+v", none)
	}
}
