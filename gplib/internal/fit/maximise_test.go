package fit

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// The two ways that se+noise often has of explaining data: a trend in noise, or a wiggle in little.
func trend(height float64) peak  { return peak{height, of(40, 1, 0.5), of(0.5, 1, 1)} }
func wiggle(height float64) peak { return peak{height, of(2, 0.7, 0.05), of(0.2, 1, 1)} }

func TestTheHighestPeakIsFound(t *testing.T) {
	for _, peaks := range [][]peak{{trend(0), wiggle(-9)}, {wiggle(0), trend(-9)}} {
		for name, method := range map[string]optim.Method{"default": nil, "CG": optim.ConjugateGradients, "simplex": optim.NelderMead} {
			p, l := fakeProblem("se+noise", nil, peaks...)
			p.Method = method
			r := must(Maximise(t.Context(), p))
			checkTheta(t, r.Theta, peaks[0].at, 0.01)
			if !r.Converged || r.Rivals != nil || r.Evaluations != int(l.calls.Load()) {
				t.Errorf("%s: got %+v after %d calls", name, r, l.calls.Load())
			}
		}
	}
}

func TestACloseSecondPeakIsARival(t *testing.T) {
	p, _ := fakeProblem("se+noise", nil, trend(0), wiggle(-CloseRival/2))
	r := must(Maximise(t.Context(), p))
	if len(r.Rivals) != 1 {
		t.Fatalf("no rival in %+v", r)
	}
	checkTheta(t, r.Rivals[0].Theta, wiggle(0).at, 0.01)
	checkTheta(t, of(r.Value-r.Rivals[0].Value), of(CloseRival/2), 1e-3)
}

func TestTermsExchangedAreNoRival(t *testing.T) {
	sd := of(0.4, 1, 0.4, 1)
	p, _ := fakeProblem("se+se", nil, peak{0, of(40, 1, 3, 0.3), sd}, peak{0, of(3, 0.3, 40, 1), sd})
	if r := must(Maximise(t.Context(), p)); r.Rivals != nil || r.Value < -1e-3 {
		t.Errorf("got %+v with the rival %+v", r, r.Rivals)
	}
}

func TestAStartInTheStringIsTheOnlyOne(t *testing.T) {
	p, _ := fakeProblem("se(l~30)+noise", nil, trend(-9), wiggle(0))
	checkTheta(t, must(Maximise(t.Context(), p)).Theta, trend(0).at, 0.01)
}

func TestTheEngineOverrulesItsStandIn(t *testing.T) {
	p, full := fakeProblem("se+noise", nil, trend(0), wiggle(-3))
	_, standIn := fakeProblem("se+noise", nil, trend(-3), wiggle(0))
	p.Screen = standIn.engine
	r := must(Maximise(t.Context(), p))
	checkTheta(t, r.Theta, trend(0).at, 0.01)
	if r.Evaluations != int(full.calls.Load()) || full.calls.Load() > standIn.calls.Load()/2 {
		t.Errorf("%d evaluations are counted, of %d and %d on the stand-in", r.Evaluations, full.calls.Load(), standIn.calls.Load())
	}
}

func TestTheStringConstrainsTheOptimum(t *testing.T) {
	top := peak{0, of(8, 2, 0.5), of(1, 1, 1)}
	for source, want := range map[string][]float64{
		"se(l in [10,20])+noise(sn in [0,0.2])": of(10, 2, 0.2),
		"se(l=3)+noise(0.1)":                    of(3, 2, 0.1),
		"se(3,1)+noise(0.1)":                    of(3, 1, 0.1),
		"se(sf=@a)+noise(sn=@a)":                of(8, 1, 1),
		"se(l prior lognormal(0,1))+noise":      of(math.Sqrt(8), 2, 0.5),
		"se(l in [1e9,inf])+noise":              of(1e9, 2, 0.5), // beyond the usual limit
	} {
		p, _ := fakeProblem(source, nil, top)
		checkTheta(t, must(Maximise(t.Context(), p)).Theta, want, 0.01)
	}
}

func TestAnEvidenceThatRisesForeverStopsAtTheLimits(t *testing.T) {
	p, _ := fakeProblem("se(sf=1)*cosine(sf=1)", nil, peak{0, of(1e30, 1, 1e30, 1), of(10, 1, 10, 1)})
	const span, nyquist = fakeRows - 1, 0.5
	checkTheta(t, must(Maximise(t.Context(), p)).Theta, of(1e5*span, 1, nyquist, 1), 1e-9)
}

func TestAFitSaysWhyItFailed(t *testing.T) {
	p, _ := fakeProblem("se+noise", nil, trend(math.Inf(-1)))
	if _, err := Maximise(t.Context(), p); !errors.Is(err, ErrNoStart) {
		t.Errorf("with no evidence anywhere, got %v", err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Maximise(stopped, p); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled, got %v", err)
	}
}

func TestARaceDropsAndMergesClimbs(t *testing.T) {
	race := func(r rules, peaks []peak, starts ...[]float64) []*optim.State {
		p, _ := fakeProblem("se+noise", nil, peaks...)
		s := NewSpace(p)
		var points [][]float64
		for _, theta := range starts {
			points = append(points, s.Point(theta))
		}
		climbs := newPool(p, s, p.Engine, 1)
		climbs.meter = &meter{ctx: t.Context()}
		r.tolerance, r.keep = 1e-9, len(starts)
		return must(climbs.race(t.Context(), points, r, nil))
	}
	nearTrend, nearWiggle := of(45, 2, 0.2), of(1.9, 0.5, 0.1)
	behind := []peak{{0, of(40, 1, 0.5), of(0.2, 1, 1)}, wiggle(-10)}
	if ends := race(rules{}, behind, nearTrend, nearWiggle); len(ends) != 2 || !ends[0].Done || ends[1].Done {
		t.Errorf("a climb 10 nats behind was not dropped: %+v", ends)
	}
	if ends := race(rules{patient: true}, behind, nearTrend, nearWiggle); len(ends) != 2 || !ends[1].Done {
		t.Errorf("a patient race dropped it: %+v", ends)
	}
	if ends := race(rules{}, behind, nearTrend, of(37, 0.8, 0.6)); len(ends) != 1 || !ends[0].Done {
		t.Errorf("two climbs to one peak did not merge: %+v", ends)
	}
	if ends := race(rules{bar: new(100.0)}, behind, nearTrend); ends[0].Done {
		t.Errorf("a climb far below the bar ran to its end: %+v", ends[0])
	}
}

func manyPeaks() (source string, peaks []peak) {
	sd := of(0.5, 1, 0.1, 0.5, 1, 20, 1, 1)
	return "se+periodic+linear+noise", []peak{
		{-4, of(40, 1, 0.3, 1, 0.2, 30, 0.01, 0.2), sd},
		{0, of(5, 1, 1/(18*math.Pi), 0.7, 0.5, 70, 0.003, 0.1), sd},
	}
}

func TestUnitsChangeOnlyTheUnitsOfTheAnswer(t *testing.T) {
	const xUnit, xShift, yUnit = 1e-6, 5e-3, 1e4
	source, peaks := manyPeaks()
	p, _ := fakeProblem(source, nil, peaks...)
	want := must(Maximise(t.Context(), p))
	checkTheta(t, want.Theta, peaks[1].at, 0.01)

	converted := func(theta []float64) []float64 {
		theta = floats.MulTo(slices.Clone(theta), theta, of(xUnit, yUnit, 1/xUnit, 1, yUnit, xUnit, yUnit/xUnit, yUnit))
		theta[5] += xShift
		return theta
	}
	for k := range peaks {
		peaks[k].at = converted(peaks[k].at)
		peaks[k].sd = slices.Clone(peaks[k].sd)
		peaks[k].sd[5] *= xUnit
	}
	p, _ = fakeProblem(source, nil, peaks...)
	floats.Scale(xUnit, p.X[0])
	floats.AddConst(xShift, p.X[0])
	floats.Scale(yUnit, p.Y)
	p.Cov = must(cov.Bind(source, []cov.Column{{Name: "x", Origin: xShift}}, p.X, nil))
	got := must(Maximise(t.Context(), p))
	checkTheta(t, got.Theta, converted(want.Theta), 1e-6)
	if got.Evaluations != want.Evaluations {
		t.Errorf("%d evaluations, and %d in the first units", got.Evaluations, want.Evaluations)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	source, peaks := manyPeaks()
	p, _ := fakeProblem(source, nil, peaks...)
	want := must(Maximise(t.Context(), p))
	p.Copies = 5
	if got := must(Maximise(t.Context(), p)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v on four threads and %+v on one", got, want)
	}
}

func TestStandardErrorsAreThePeaksWidths(t *testing.T) {
	flat := math.Inf(1)
	top := peak{0, of(8, 2, 30, 0.01, 0.5), of(0.02, flat, 4, 1, 0.3)}
	p, _ := fakeProblem("se+linear(sf=0.01)+noise", nil, top)
	s := NewSpace(p)
	got := must(s.StandardErrors(t.Context(), p.Engine(nil), top.at))
	checkTheta(t, got, of(0.02, flat, 4/s.Coordinates[2].Unit, 0.3), 1e-6)
}

func TestPolishTakesAFewStepsUp(t *testing.T) {
	p, l := fakeProblem("se+noise", nil, trend(0))
	end, began, err := Polish(t.Context(), p, of(40*math.E, 1, 0.5))
	if err != nil || math.Abs(began+2) > 1e-9 || end.Value < -0.1 || l.calls.Load() > 12 {
		t.Errorf("went from %v to %+v in %d calls: %v", began, end, l.calls.Load(), err)
	}
}

func TestPolishLeavesALengthThatTheDataCannotSee(t *testing.T) {
	plateau := peak{-30, of(1, 1, 0.5), of(math.Inf(1), 1, 1)}
	p, _ := fakeProblem("se+noise", nil, trend(0), plateau)
	if end, began, err := Polish(t.Context(), p, of(0.05, 1, 0.5)); err != nil || began > -29 || end.Value < -0.1 {
		t.Errorf("went from %v to %+v: %v", began, end, err)
	}
}

func TestASliderSpansItsRolesRange(t *testing.T) {
	p, _ := fakeProblem("changepoint(se(sf=1),cosine(sf=1),width in [1,4])+linear(sf=1)", []param.Param{slope}, peak{})
	s := NewSpace(p)
	for k, c := range []struct {
		value float64
		want  []float64
	}{
		{50, of(0, 100)},          // a change stays inside the data
		{2, of(1, 4)},             // the bounds
		{1000, of(25.0/30, 3000)}, // about the typical length, and past the value
		{0.1, of(0.025, 0.4)},     // close to a cycle
		{50, of(-100, 200)},       // a span on each side
		{-2, of(-6, 6)},
	} {
		lo, hi := s.SliderEnds(k, c.value)
		checkTheta(t, of(lo, hi), c.want, 1e-12)
	}
}
