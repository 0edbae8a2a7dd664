package gplib_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
)

type latentCase struct {
	Name, Model, Likelihood, Inference string
	X                                  [][]float64
	Y                                  []float64
	TestX                              [][]float64 `json:"test_x"`
	Expected                           struct {
		LogEvidence       float64 `json:"log_evidence"`
		Grad              map[string][]float64
		TrainLatentMean   []float64 `json:"train_latent_mean"`
		LatentMean        []float64 `json:"latent_mean"`
		LatentVar         []float64 `json:"latent_var"`
		Prob              []float64
		RateMean          []float64     `json:"rate_mean"`
		CountVar          []float64     `json:"count_var"`
		TrainFunctionMean [][]float64   `json:"train_function_mean"`
		FunctionMean      [][]float64   `json:"function_mean"`
		FunctionCov       [][][]float64 `json:"function_cov"`
		Probabilities     [][]float64
	}
}

func TestLatentReference(t *testing.T) {
	for _, c := range readCases[latentCase]("latent.json") {
		t.Run(c.Name, func(t *testing.T) {
			const tolerance = 1e-6
			m, want := fit(t, c.Model, c.X, c.Y, gp.Likelihood(c.Likelihood), gp.Method(c.Inference), gp.Mean("zero")), c.Expected
			near(t, "the evidence", m.LogEvidence(), want.LogEvidence, tolerance)
			grad := must(m.Gradient(t.Context()))
			for key, values := range want.Grad {
				allNear(t, "the gradient in "+key, grad[key], values, tolerance)
			}
			train, p := must(m.Predict(t.Context(), c.X)), must(m.Predict(t.Context(), c.TestX))
			allNear(t, "the training mean", train.LatentMean, want.TrainLatentMean, tolerance)
			allNear(t, "the latent mean", p.LatentMean, want.LatentMean, tolerance)
			allNear(t, "the latent variance", squares(p.LatentSD), want.LatentVar, tolerance)
			allNear(t, "the expected count", p.Mean, want.RateMean, tolerance)
			allNear(t, "the count's variance", squares(p.SD), want.CountVar, tolerance)
			for i, chance := range want.Prob {
				allNear(t, "the probabilities", p.Probability[i], []float64{1 - chance, chance}, tolerance)
			}
			if c.Likelihood == "softmax" {
				flat := slices.Concat[[]float64]
				allNear(t, "the training means", flat(train.FunctionMean...), flat(want.TrainFunctionMean...), tolerance)
				allNear(t, "the means", flat(p.FunctionMean...), flat(want.FunctionMean...), tolerance)
				allNear(t, "the covariances", flat(slices.Concat(p.FunctionCov...)...), flat(slices.Concat(want.FunctionCov...)...), tolerance)
				allNear(t, "the probabilities", flat(p.Probability...), flat(want.Probabilities...), 1e-3)
			}
		})
	}
}

func TestLaplaceReachesTheBestKnownFits(t *testing.T) {
	crab := []string{"FL", "RW", "CL", "CW", "BD"}
	for _, c := range []struct {
		data, y, likelihood string
		x                   []string
		best                float64
	}{
		{"crabs", "sex", "logit", crab, -27.061668},
		{"crabs", "sex", "probit", crab, -26.705785},
		{"coal", "disasters", "poisson", []string{"year"}, -174.978226},
		{"iris", "species", "softmax", []string{"sepal_length", "sepal_width", "petal_length", "petal_width"}, -21.558907},
	} {
		x, y := dataset(c.data, c.x, c.y)
		m := fit(t, "se", x, y, gp.Likelihood(c.likelihood), gp.Method("laplace"), gp.Mean("zero"))
		if m.LogEvidence() < c.best-0.01 || m.Warnings() != nil {
			t.Errorf("%s by %s: the best known evidence is %g, and got\n%v", c.data, c.likelihood, c.best, m)
		}
	}
}

// poissonCounts draws a count with the given rate at each x.
func poissonCounts(x []float64, rate func(float64) float64) []float64 {
	random := rand.New(rand.NewPCG(5, 5))
	return each(x, func(v float64) (n float64) {
		for time := random.ExpFloat64(); time < rate(v); time += random.ExpFloat64() {
			n++
		}
		return n
	})
}

func TestCounts(t *testing.T) {
	rate := func(v float64) float64 { return math.Exp(2 + math.Sin(v)) }
	x := steps(80, 0.1)
	y := poissonCounts(x, rate)
	for _, method := range []string{"laplace", "ep", "variational"} {
		m := fit(t, "se", x, y, gp.Likelihood("poisson"), gp.Method(method))
		p := must(m.Predict(t.Context(), []float64{1.5, 4.7}))
		allNear(t, method+": the rate", p.Mean, []float64{rate(1.5), rate(4.7)}, 0.2)
		s := must(m.Score(t.Context(), steps(400, 0.02), poissonCounts(steps(400, 0.02), rate)))
		if left := must(m.LeaveOneOut(t.Context())); s.Coverage < 0.93 || math.Abs(left.LogScore-s.LogScore) > 0.2 {
			t.Errorf("%s: new rows score\n%v\nand leave-one-out\n%v", method, s, left)
		}
	}
	// With the rate known to be 10, the interval is the Poisson's own.
	p := must(fit(t, "se(l=1,sf=1e-6)", []int{0, 1}, []int{9, 11}, gp.Likelihood("poisson")).Predict(t.Context(), 0.5))
	allNear(t, "the mean, sd and interval", slices.Concat(p.Mean, p.SD, p.Lower, p.Upper), []float64{10, math.Sqrt(10), 4, 17}, 1e-6)

	for _, y := range [][]float64{{0, 0, 0, 0}, {1e9, 3e9, 0, 2e9}} {
		p := must(fit(t, "se", steps(4, 1), y, gp.Likelihood("poisson")).Predict(t.Context(), []float64{1, 50}))
		if sum := p.Mean[1] + p.SD[1] + p.Upper[1]; math.IsNaN(sum-sum) || math.Abs(p.Mean[0]-y[1]) > 0.5+0.01*y[1] {
			t.Errorf("for the counts %v, got\n%v", y, p)
		}
	}
}

func TestStudentIgnoresOutliers(t *testing.T) {
	peak := func(v float64) float64 { return 20 * math.Exp(-(v-5)*(v-5)/0.3) }
	for _, c := range []struct {
		name     string
		f        func(float64) float64
		every    int
		outliers []float64
	}{
		{"none", math.Sin, 1, []float64{0}},
		{"of every size", math.Sin, 7, []float64{1, -3, 1e3, 1e9}},
		{"a third, all alike", math.Sin, 3, []float64{5}},
		{"beside a true peak", peak, 13, []float64{30, -30}},
	} {
		x := steps(70, 0.14)
		y := noisy(x, 0.1, c.f)
		for i := 2; i < len(y); i += c.every {
			y[i] += c.outliers[i%len(c.outliers)]
		}
		m := fit(t, "se+noise", x, y, gp.Likelihood("student"))
		if s := must(m.Score(t.Context(), x, each(x, c.f))); s.RMSE > 0.1 || s.Coverage < 0.98 || m.Warnings() != nil {
			t.Errorf("outliers %s: the truth scores\n%v\nunder\n%v", c.name, s, m)
		}
	}
}

func TestStudentTendsToTheGaussian(t *testing.T) {
	const cov = "se(l=1,sf=1.27)+noise(sn=0.3)"
	a := fit(t, cov, toyX, toyY, gp.Mean("zero"), gp.Errors(0.2))
	b := fit(t, cov, toyX, toyY, gp.Mean("zero"), gp.Errors(0.2), gp.Likelihood("student(df=100)"))
	near(t, "the evidence", b.LogEvidence(), a.LogEvidence(), 0.02)
	p, q := must(a.Predict(t.Context(), 0.2)), must(b.Predict(t.Context(), 0.2))
	allNear(t, "the prediction", slices.Concat(q.Mean, q.SD, q.LatentSD, q.Lower, q.Upper), slices.Concat(p.Mean, p.SD, p.LatentSD, p.Lower, p.Upper), 0.02)
}

// latentKinds are a small model of each kind.
var latentKinds = []struct {
	name, cov string
	y         func(x []float64) []float64
	opts      []gp.Option
}{
	{"probit", "se", func(x []float64) []float64 { return classesOf(x, 2) }, []gp.Option{gp.Likelihood("probit")}},
	{"logit, Bayes", "se", func(x []float64) []float64 { return classesOf(x, 2) }, []gp.Option{gp.Likelihood("logit"), gp.Method("laplace"), gp.Draws(15)}},
	{"softmax", "se", func(x []float64) []float64 { return classesOf(x, 3) }, []gp.Option{gp.Likelihood("softmax")}},
	{"softmax by class", "se(l=1); matern32(l=2)+const(sf=1); se(sf=2)", func(x []float64) []float64 { return classesOf(x, 3) }, []gp.Option{gp.Likelihood("softmax"), gp.Method("laplace")}},
	{"poisson", "se", func(x []float64) []float64 {
		return poissonCounts(x, func(v float64) float64 { return 5 + 4*math.Sin(v) })
	}, []gp.Option{gp.Likelihood("poisson")}},
	{"sparse softmax", "se", func(x []float64) []float64 { return classesOf(x, 3) }, []gp.Option{gp.Likelihood("softmax"), gp.Inducing(steps(7, 1.1))}},
	{"student", "se+noise", func(x []float64) []float64 { return noisy(x, 0.2, math.Sin) }, []gp.Option{gp.Likelihood("student")}},
}

// classesOf cuts a noisy sine into bands.
func classesOf(x []float64, classes float64) []float64 {
	return each(noisy(x, 0.3, math.Sin), func(v float64) float64 { return max(0, min(classes-1, math.Floor((v+1)/2*classes))) })
}

func TestEveryKindWorksThroughout(t *testing.T) {
	ctx, x, at := t.Context(), steps(24, 0.3), []float64{0.4, 5}
	predicted := func(m *gp.Model) []float64 {
		p := must(m.Predict(ctx, at))
		return slices.Concat(p.Mean, p.Upper, slices.Concat(p.Probability...), slices.Concat(p.ProbabilityLower...))
	}
	for _, k := range latentKinds {
		t.Run(k.name, func(t *testing.T) {
			y := k.y(x)
			m := fit(t, k.cov, x, y, k.opts...)

			threads := runtime.GOMAXPROCS(5)
			other := fit(t, k.cov, x, y, k.opts...)
			runtime.GOMAXPROCS(1)
			alone := fit(t, k.cov, x, y, k.opts...)
			if runtime.GOMAXPROCS(threads); other.Cov() != alone.Cov() || other.LogEvidence() != alone.LogEvidence() {
				t.Errorf("five threads give\n%v\nand one\n%v", other, alone)
			}

			path := filepath.Join(t.TempDir(), "model")
			must(0, m.Save(path))
			if loaded := must(gp.Load(path)); loaded.String() != m.String() || !reflect.DeepEqual(predicted(loaded), predicted(m)) {
				t.Errorf("saved\n%v\nand loaded\n%v", m, loaded)
			}
			panels := []*figure.Figure{must(m.Plot(ctx)), must(m.Diagnose(ctx)), must(must(m.Predict(ctx, at)).Plot(ctx))}
			for _, f := range panels {
				must(0, f.Save(path+".svg"))
			}
			if effect := must(m.Relevance(ctx)).Effect[0]; effect < 0.5 || effect > 1.2 {
				t.Errorf("the only input has the effect %g", effect)
			}
			if strings.Contains(k.name, "Bayes") {
				return
			}
			opts := append(slices.Clone(k.opts), gp.Mean("zero"), gp.BestFit())
			whole := fit(t, m.Cov(), x, y, opts...)
			grown := must(fit(t, m.Cov(), x[:20], y[:20], opts...).Add(ctx, x[20:], y[20:]))
			near(t, "the evidence after Add", grown.LogEvidence(), whole.LogEvidence(), 1e-9)
			allNear(t, "the prediction after Add", predicted(grown), predicted(whole), 1e-9)

			if b, err := m.Backtest(ctx, gp.Cuts(5.9)); m.Classes() != nil {
				wantError(t, err, "classes", "Score")
			} else if want := must(fit(t, k.cov, x[:20], y[:20], k.opts...).Score(ctx, x[20:], y[20:])); err != nil || math.Abs(b.LogScore-want.LogScore) > 1e-3 {
				t.Errorf("the backtest gives %v, %v, not\n%v", b, err, want)
			}
			parts, err := m.Components(ctx, gp.At(at))
			if m.Likelihood() == "softmax" {
				wantError(t, err, "one latent function", "3 classes")
				return
			}
			total := slices.Clone(parts.PriorMean)
			for _, part := range parts.Parts {
				total[0], total[1] = total[0]+part.Mean[0], total[1]+part.Mean[1]
			}
			allNear(t, "the sum of the components", total, must(m.Predict(ctx, at, gp.Joint())).LatentMean, 1e-9)
		})
	}
}

func TestLikelihoodMistakes(t *testing.T) {
	x := steps(4, 1)
	for _, c := range []struct {
		cov  string
		y    any
		opts []gp.Option
		want string
	}{
		{"se", x, []gp.Option{gp.Likelihood("cauchy")}, "choose from gaussian, student, poisson"},
		{"se", x, []gp.Option{gp.Likelihood("student(df=0)")}, "from 1 to 100"},
		{"se", x, []gp.Option{gp.Likelihood("student")}, `add "+noise"`},
		{"se+noise", x, []gp.Option{gp.Likelihood("student"), gp.Method("ep")}, "not log-concave"},
		{"se", []float64{1, 2.5, 0, 1}, []gp.Option{gp.Likelihood("poisson")}, "row 1 (counting from 0): 2.5 is not a count"},
		{"se", []int{1, 2, -1, 1}, []gp.Option{gp.Likelihood("poisson")}, "-1 is not a count"},
		{"se", x, []gp.Option{gp.Likelihood("poisson"), gp.Errors(1)}, "error bars mean nothing"},
		{"se", x, []gp.Option{gp.Likelihood("poisson"), gp.Method("exact")}, "needs Gaussian noise"},
		{"se+noise", x, []gp.Option{gp.Method("laplace")}, "is for classes"},
		{"se; noise", x, nil, "needs the softmax"},
		{"se", []string{"a", "b", "a", "b"}, nil, "use gp.Classify"},
	} {
		_, err := gp.Fit(t.Context(), c.cov, x, c.y, c.opts...)
		wantError(t, err, c.want)
	}
}
