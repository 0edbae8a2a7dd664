package gplib_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
)

const toyCov = "se+noise(sn=0.3)"

// gridOfFits is the exact average for the toy data with only l open, by quadrature over
// log l ~ N(0, 1): the models at fixed lengths, and the posterior weight of each.
func gridOfFits(t *testing.T, x, y []float64) (models []*gp.Model, weights []float64) {
	t.Helper()
	for u := -4.0; u <= 4; u += 0.2 {
		cov := "se(l=" + strconv.FormatFloat(math.Exp(u), 'f', -1, 64) + ",sf=1.27)+noise(sn=0.3)"
		m := fit(t, cov, x, y, gp.Mean("zero"))
		models = append(models, m)
		weights = append(weights, math.Exp(m.LogEvidence()-u*u/2))
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return models, weights
}

const openLength = "se(l prior lognormal(0,1),sf=1.27)+noise(sn=0.3)"

// mixed returns the mean and sd of a mixture, given those under each model.
func mixed(models []*gp.Model, weights []float64, moments func(*gp.Model) []float64) []float64 {
	var mean, square float64
	for k, m := range models {
		own := moments(m)
		mean += weights[k] * own[0]
		square += weights[k] * floats.Dot(own, own)
	}
	return []float64{mean, math.Sqrt(square - mean*mean)}
}

// muchNearer checks that got has under half of the error of a naive answer. A few dozen draws are not exact.
func muchNearer(t *testing.T, what string, got, want, naive []float64) {
	t.Helper()
	if !(floats.Distance(got, want, 2) < floats.Distance(naive, want, 2)/2) {
		t.Errorf("%s is %.4f, want %.4f; the naive answer is %.4f", what, got, want, naive)
	}
}

// predictedAt returns a function that gives a model's mean and sd at x.
func predictedAt(t *testing.T, x float64) func(*gp.Model) []float64 {
	return func(m *gp.Model) []float64 {
		p := must(m.Predict(t.Context(), x))
		return []float64{p.Mean[0], p.SD[0]}
	}
}

func TestEveryAnswerIsTheAverageOverTheParameters(t *testing.T) {
	ctx := t.Context()
	models, weights := gridOfFits(t, toyX, toyY)
	m := fit(t, openLength, toyX, toyY, gp.Mean("zero"))
	best := fit(t, openLength, toyX, toyY, gp.Mean("zero"), gp.BestFit())
	for name, moments := range map[string]func(*gp.Model) []float64{
		"prediction": predictedAt(t, 0.4),
		"derivative": func(m *gp.Model) []float64 {
			d := must(m.Derivative(ctx, gp.At(0.2)))
			return []float64{d.Mean[0], d.SD[0]}
		},
		"component": func(m *gp.Model) []float64 {
			part := must(m.Components(ctx, gp.At(0.4))).Parts[0]
			return []float64{part.Mean[0], part.SD[0]}
		},
		"integral": func(m *gp.Model) []float64 {
			area := must(m.Integral(ctx, []float64{-1, 0.6}))
			return []float64{area.Mean, area.SD}
		},
	} {
		muchNearer(t, "the "+name, moments(m), mixed(models, weights, moments), moments(best))
	}
}

func TestLeaveOneOutLeavesTheRowOutOfTheParametersToo(t *testing.T) {
	score := must(fit(t, openLength, toyX, toyY, gp.Mean("zero")).LeaveOneOut(t.Context()))
	_, withTheRow := gridOfFits(t, toyX, toyY)
	models, weights := gridOfFits(t, toyX[1:], toyY[1:])
	first := predictedAt(t, toyX[0])
	muchNearer(t, "the left-out prediction", []float64{score.Mean[0], score.SD[0]},
		mixed(models, weights, first), mixed(models, withTheRow, first))
}

func TestAddWeighsTheDrawsByTheNewRows(t *testing.T) {
	ctx, moments := t.Context(), predictedAt(t, 0.9)
	x, y := []float64{0.3, 0.6}, []float64{1.4, 0.2} // which a shorter length suits
	first := fit(t, openLength, toyX, toyY, gp.Mean("zero"))
	before := moments(first)
	grown := must(must(first.Add(ctx, x[0], y[0])).Add(ctx, x[1], y[1]))
	_, stale := gridOfFits(t, toyX, toyY)
	models, weights := gridOfFits(t, slices.Concat(toyX, x), slices.Concat(toyY, y))
	muchNearer(t, "the prediction", moments(grown), mixed(models, weights, moments), mixed(models, stale, moments))
	allNear(t, "the first model's prediction", moments(first), before, 0)

	path := filepath.Join(t.TempDir(), "grown")
	must(0, grown.Save(path))
	allNear(t, "the loaded prediction", moments(must(gp.Load(path))), moments(grown), 1e-12)
}

func TestSamplesFollowTheWeightsOfTheDraws(t *testing.T) {
	ctx := t.Context()
	// Added rows make the weights very uneven.
	m := must(fit(t, openLength, toyX, toyY).Add(ctx, []float64{0.3, 0.6, 0.9}, []float64{-0.5, 1.5, -1}))
	want := must(m.Predict(ctx, 1.1))
	values := slices.Concat(must(m.Sample(ctx, 1.1, 20_000)).Values...)
	for _, part := range [][]float64{values, values[:5000]} {
		mean, sd := stat.MeanStdDev(part, nil)
		allNear(t, "the samples' moments", []float64{mean, sd}, []float64{want.LatentMean[0], want.LatentSD[0]}, 0.04)
	}
}

func TestTheDefaultAgreesWithBayes(t *testing.T) {
	ctx, x := t.Context(), steps(12, 0.5)
	y, at := noisy(x, 0.2, math.Sin), []float64{1.2, 6, 7}
	usual, reference := must(fit(t, "se+noise", x, y).Predict(ctx, at)), must(fit(t, "se+noise", x, y, gp.Bayes()).Predict(ctx, at))
	for i := range at {
		width := reference.Upper[i] - reference.Lower[i]
		near(t, "the lower end", (usual.Lower[i]-reference.Lower[i])/width, 0, 0.08)
		near(t, "the upper end", (usual.Upper[i]-reference.Upper[i])/width, 0, 0.08)
	}
}

func TestTheOptimumIsTheSameWithAndWithoutTheAverage(t *testing.T) {
	usual, best := fit(t, toyCov, toyX, toyY), fit(t, toyCov, toyX, toyY, gp.BestFit())
	bic := must(gp.Compare(usual, best)).BIC
	if usual.Cov() != best.Cov() || usual.LogEvidence() != best.LogEvidence() || bic[0] != bic[1] {
		t.Errorf("the default is\n%v\nand the best fit\n%v", usual, best)
	}
	wantMessage(t, []string{usual.String()}, "predictions average over", "97.5%")
	wantMessage(t, []string{best.String()}, "do not allow for their uncertainty")
	if fixed := fit(t, best.Cov(), toyX, toyY).String(); strings.Contains(fixed, "predictions") {
		t.Errorf("with nothing to average over, the summary is\n%s", fixed)
	}
	_, err := gp.Fit(t.Context(), toyCov, toyX, toyY, gp.BestFit(), gp.Draws(100))
	wantError(t, err, "gp.BestFit", "gp.Bayes", "leave one out")
}

func TestManyRowsNeedNoAverage(t *testing.T) {
	x := steps(200, 0.05)
	y := noisy(x, 0.2, math.Sin)
	usual, best := fit(t, "se+noise", x, y), fit(t, "se+noise", x, y, gp.BestFit())
	allNear(t, "the sd", must(usual.Predict(t.Context(), 3)).SD, must(best.Predict(t.Context(), 3)).SD, 0)
	if usual.Evaluations() > best.Evaluations()+2 {
		t.Errorf("%d evaluations, where the best fit takes %d", usual.Evaluations(), best.Evaluations())
	}
	wantMessage(t, []string{usual.String()}, "as the rows are many", "97.5%")
}

// wide has 15 columns, of which two matter.
func wide(rows int, random *rand.Rand) (x [][]float64, y []float64) {
	for range rows {
		row := each(make([]float64, 15), func(float64) float64 { return random.Float64() })
		x = append(x, row)
		y = append(y, math.Sin(3*row[0])+row[1]+0.2*random.NormFloat64())
	}
	return x, y
}

func TestBandsCoverWithManyColumnsAndFewRows(t *testing.T) {
	const problems = 5
	random := rand.New(rand.NewPCG(1, 2))
	var coverage, rmse, bestRMSE float64
	for range problems {
		x, y := wide(30, random)
		testX, testY := wide(300, random)
		score := must(fit(t, "se(ard)+noise", x, y).Score(t.Context(), testX, testY))
		coverage += score.Coverage / problems
		rmse += score.RMSE / problems
		bestRMSE += must(fit(t, "se(ard)+noise", x, y, gp.BestFit()).Score(t.Context(), testX, testY)).RMSE / problems
	}
	if coverage < 0.9 || coverage > 0.99 || rmse > bestRMSE {
		t.Errorf("the 95%% band covers %.3f, and the RMSE is %.3f beside the best fit's %.3f", coverage, rmse, bestRMSE)
	}
}

// The evidence is flat for any length below the spacing, so its maximum means nothing.
func TestTwoRepeatedSettingsInformTheirNeighbours(t *testing.T) {
	p := must(fit(t, "se+noise", []float64{10, 10, 90, 90}, []float64{31, 35, 82, 78}).Predict(t.Context(), []float64{15, 85}))
	if p.Mean[0] < 35 || p.Mean[0] > 41 || p.Mean[1] < 72 || p.Mean[1] > 78 {
		t.Errorf("the predictions are %.1f", p.Mean)
	}
}

func TestACollapsedAmplitudeLeavesItsSlopeInDoubt(t *testing.T) {
	const rows, holidays, noise = 240, 8, 0.3
	day := steps(rows, 1)
	y := noisy(day, noise, func(v float64) float64 { return math.Sin(v / 20) })
	holiday := make([]float64, rows)
	for k := range holidays { // each is the mean of the rows around it, so the evidence wants no effect at all
		i := 10 + k*rows/holidays
		holiday[i] = 1
		y[i] = stat.Mean(y[i-8:i+9], nil)
	}
	slopeSD := func(opts ...gp.Option) float64 {
		m := fit(t, "se[0]+linear[1](c=0)+noise", []any{day, holiday}, y, opts...)
		return must(m.Derivative(t.Context(), gp.Along("x1"), gp.At([][]float64{{100, 0}}))).SD[0]
	}
	standardError := noise / math.Sqrt(holidays)
	if best := slopeSD(gp.BestFit()); best > standardError/100 {
		t.Fatalf("the amplitude has not collapsed: the best fit's slope has the sd %g", best)
	}
	near(t, "the slope's sd, in standard errors", slopeSD()/standardError, 1, 0.35)
}

func TestTheAverageIsTheSameOnAnyThreadsAndAfterLoading(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x, y := wide(20, rand.New(rand.NewPCG(3, 4)))
	answers := func(m *gp.Model) []any {
		p := must(m.Predict(t.Context(), x[:3]))
		return []any{m.String(), p.Mean, p.Lower, must(m.Sample(t.Context(), x[:3], 5)).Values, must(m.LeaveOneOut(t.Context())).SD}
	}
	runtime.GOMAXPROCS(1)
	want := answers(fit(t, "se(ard)+noise", x, y))
	runtime.GOMAXPROCS(5)
	m := fit(t, "se(ard)+noise", x, y)
	path := filepath.Join(t.TempDir(), "model")
	must(0, m.Save(path))
	for name, other := range map[string]*gp.Model{"five threads": m, "loading": must(gp.Load(path))} {
		if got := answers(other); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives\n%v\nnot\n%v", name, got, want)
		}
	}
}

func TestWhatTasksHandOverAverages(t *testing.T) {
	ctx, x := t.Context(), steps(24, 0.3)
	y := noisy(x, 0.2, math.Sin)
	mixX, mixY := louder(60)
	for name, modelOf := range map[string]func(...gp.Option) *gp.Model{
		"Search": func(opts ...gp.Option) *gp.Model {
			return must(gp.Search(ctx, x, y, append(opts, gp.Bases("se"))...)).Best()
		},
		"FitBy": func(opts ...gp.Option) *gp.Model {
			return must(must(gp.FitBy(ctx, "se+noise", x, y, slices.Repeat([]string{"a", "b"}, 12), opts...)).Model(ctx, "b"))
		},
		"Mix": func(opts ...gp.Option) *gp.Model {
			return must(gp.Mix(ctx, "se+noise", mixX, mixY, append(opts, gp.Experts(2))...)).Experts()[0]
		},
	} {
		usual, best := modelOf(), modelOf(gp.BestFit())
		sd, bestSD := must(usual.Predict(ctx, 2)).SD[0], must(best.Predict(ctx, 2)).SD[0]
		if usual.Cov() != best.Cov() || sd <= bestSD {
			t.Errorf("%s gives the sd %g under %s, and with gp.BestFit %g under %s", name, sd, usual.Cov(), bestSD, best.Cov())
		}
	}
}

func TestTheDefaultAgreesWithBayesForManyClasses(t *testing.T) {
	ctx, x := t.Context(), steps(18, 0.4)
	y := classesOf(x, 3)
	const cov = "se(l=1.5)"
	opts := []gp.Option{gp.Method("laplace")}
	got := must(must(gp.Classify(ctx, cov, x, y, opts...)).Predict(ctx, 1.5))
	want := must(must(gp.Classify(ctx, cov, x, y, append(opts, gp.Draws(100))...)).Predict(ctx, 1.5))
	allNear(t, "the probabilities", got.Probability[0], want.Probability[0], 0.03)
	allNear(t, "their lower ends", got.ProbabilityLower[0], want.ProbabilityLower[0], 0.06)
	allNear(t, "their upper ends", got.ProbabilityUpper[0], want.ProbabilityUpper[0], 0.06)
}
