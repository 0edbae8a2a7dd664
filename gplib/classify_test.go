package gplib_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
)

func ExampleClassify() {
	ctx := context.Background()
	c, _ := gp.Classify(ctx, "se(l=1,sf=2)", []float64{0, 0.5, 3, 3.5, 6, 6.5}, []string{"oak", "oak", "ash", "ash", "elm", "elm"})
	p, _ := c.Predict(ctx, []float64{0.25, 100})
	fmt.Printf("%s %s\n%.2f\n", p.Classes, p.Class[0], p.Probability[1])
	// Output:
	// [ash elm oak] oak
	// [0.33 0.33 0.33]
}

func ExampleLikelihood() {
	ctx := context.Background()
	y := []float64{0.1, 1, 1.9, 3.1, 400, 5, 5.9, 7.1}
	m, _ := gp.Fit(ctx, "linear+const+noise", []int{0, 1, 2, 3, 4, 5, 6, 7}, y, gp.Likelihood("student"))
	p, _ := m.Predict(ctx, 4)
	fmt.Printf("%.1f\n", p.Mean[0])
	// Output: 4.0
}

var classMethods = []string{"laplace", "ep", "variational"}

func classify(t *testing.T, cov string, x, labels any, opts ...gp.Option) *gp.Classifier {
	t.Helper()
	c, err := gp.Classify(t.Context(), cov, x, labels, opts...)
	if err != nil {
		t.Fatalf("%s: %v", cov, err)
	}
	return c
}

func TestTextLabels(t *testing.T) {
	for _, method := range classMethods {
		x, labels := []float64{0, 0.5, 3, 3.5, 6, 6.5}, []string{"oak", "oak", "ash", "ash", "elm", "elm"}
		predict := func() *gp.Prediction {
			return must(classify(t, "se(l=1,sf=2)", x, labels, gp.Method(method)).Predict(t.Context(), []float64{0.25, 100}))
		}
		p := predict()
		if names := p.Table().Names(); !slices.Equal(names[:5], []string{"x", "class", "ash", "elm", "oak"}) || p.Class[0] != "oak" {
			t.Errorf("%s: got\n%v", method, p)
		}
		near(t, "the total", floats.Sum(p.Probability[0]), 1, 1e-12)
		allNear(t, "far from the data", p.Probability[1], []float64{1. / 3, 1. / 3, 1. / 3}, 1e-9)
		slices.Reverse(x)
		slices.Reverse(labels)
		allNear(t, "with the rows reversed", predict().Probability[0], p.Probability[0], 1e-6)
	}
}

func TestLabelsOfAnyKind(t *testing.T) {
	x := steps(4, 1)
	for _, c := range []struct {
		labels any
		want   []string
	}{
		{[]bool{false, false, true, true}, []string{"false", "true"}},
		{[]int{2, 2, 10, -1}, []string{"-1", "2", "10"}},
		{[]float64{0, math.NaN(), math.Copysign(0, -1), 1}, []string{"0", "1"}},
		{[]string{"class", "", "x", "X"}, []string{"X", "class", "x"}},
	} {
		m := classify(t, "se(l=1,sf=2)", x, c.labels)
		if s := must(m.Score(t.Context(), x, c.labels)); !slices.Equal(m.Classes(), c.want) || s.Accuracy != 1 || s.Table().Len() != m.Len() {
			t.Errorf("%v gives the classes %q and the score\n%v", c.labels, m.Classes(), s)
		}
	}
}

func TestHugeAmplitudeAndSwappedLabels(t *testing.T) {
	x, at := []float64{-3, -2, -1, 1, 2, 3, 3.01}, []float64{-2.5, 0, 1.5, 3.005, 9}
	for _, method := range classMethods {
		for _, link := range []string{"probit", "logit"} {
			a := classify(t, "se(l=2,sf=1000)", x, []int{0, 0, 0, 1, 1, 1, 0}, gp.Method(method), gp.Likelihood(link))
			b := classify(t, "se(l=2,sf=1000)", x, []int{1, 1, 1, 0, 0, 0, 1}, gp.Method(method), gp.Likelihood(link))
			if !strings.Contains(a.String(), "the posterior converged in") {
				t.Errorf("got\n%v", a)
			}
			near(t, "the evidence", a.LogEvidence(), b.LogEvidence(), 1e-6)
			p, q := must(a.Predict(t.Context(), at)), must(b.Predict(t.Context(), at))
			for i, row := range p.Probability {
				allNear(t, "the probabilities", row, []float64{q.Probability[i][1], 1 - q.Probability[i][1]}, 1e-6)
			}
		}
	}
}

func TestSeparableAndRareClasses(t *testing.T) {
	x := steps(30, 1)
	for name, class := range map[string]func(float64) float64{
		"two apart":   func(v float64) float64 { return math.Floor(v / 15) },
		"three apart": func(v float64) float64 { return math.Floor(v / 10) },
		"one rare":    func(v float64) float64 { return math.Floor(v / 29) },
		"third rare":  func(v float64) float64 { return math.Floor(v / 14.5) },
	} {
		for _, method := range classMethods {
			m := classify(t, "se", x, each(x, class), gp.Method(method))
			if s := must(m.Score(t.Context(), x, each(x, class))); !(s.LogLoss < 0.7) || s.Accuracy < 0.95 || says(m.Warnings(), "converge") {
				t.Errorf("%s: got\n%v\n%v", name, m, s)
			}
		}
	}
}

func TestIntervalsOfProbabilities(t *testing.T) {
	// Far from the data f is a standard normal, so Φ(f) is uniform.
	x, labels := []int{0, 1}, []string{"a", "b"}
	p := must(classify(t, "se(l=1,sf=1)", x, labels).Predict(t.Context(), 100, gp.Level(0.8)))
	allNear(t, "the probit's", slices.Concat(p.ProbabilityLower[0], p.ProbabilityUpper[0]), []float64{0.1, 0.1, 0.9, 0.9}, 1e-9)
	// Two classes under the softmax are the logit with twice the variance.
	p = must(classify(t, "se(l=1,sf=2)", x, labels, gp.Likelihood("softmax"), gp.Method("laplace")).Predict(t.Context(), 0.2))
	q := must(classify(t, "8*se(l=1)", x, labels, gp.Likelihood("logit"), gp.Method("laplace")).Predict(t.Context(), 0.2))
	allNear(t, "the softmax's", slices.Concat(p.Probability[0], p.ProbabilityLower[0], p.ProbabilityUpper[0]), slices.Concat(q.Probability[0], q.ProbabilityLower[0], q.ProbabilityUpper[0]), 2e-3)
}

func TestScoreOfClasses(t *testing.T) {
	m := classify(t, "se(l=1,sf=2)", []int{0, 3}, []string{"a", "b"})
	s, right := must(m.Score(t.Context(), []int{0, 0, 3}, []string{"a", "b", "b"})), must(m.Predict(t.Context(), 0)).Probability[0][0]
	allNear(t, "accuracy, log loss and Brier score", []float64{s.Accuracy, s.LogLoss, s.Brier},
		[]float64{2. / 3, -(2*math.Log(right) + math.Log(1-right)) / 3, (4*(1-right)*(1-right) + 2*right*right) / 3}, 1e-9)
	if got := fmt.Sprint(s.Confusion); got != "[[1 0] [1 1]]" {
		t.Errorf("the confusion matrix is %s", got)
	}
	_, err := m.Score(t.Context(), 0, "c")
	wantError(t, err, `no class "c"`, "a, b")
}

// TestDefaultIsCalibrated fits a third of the raw rows, and scores the rest.
func TestDefaultIsCalibrated(t *testing.T) {
	data := must(gp.Data("iris"))
	x, labels := [2][][]float64{}, [2][]string{}
	for i, label := range must(data.Col("species")).Strings() {
		var row []float64
		for _, c := range data.Columns()[:4] {
			row = append(row, must(c.Floats())[i])
		}
		part := min(1, i%3)
		x[part], labels[part] = append(x[part], row), append(labels[part], label)
	}
	if s := must(classify(t, "se(ard)", x[0], labels[0]).Score(t.Context(), x[1], labels[1])); s.LogLoss > 0.15 {
		t.Errorf("got\n%v", s)
	}
}

func TestCovarianceForEachClass(t *testing.T) {
	x := steps(24, 0.3)
	y := classesOf(x, 3)
	shared := classify(t, "se(l=1,sf=2)+const(sf=1)", x, y, gp.Method("laplace"))
	apart := classify(t, "se(l=1,sf=2)+const(sf=1)", x, y, gp.Method("laplace"), gp.PerClass())
	near(t, "the evidence", apart.LogEvidence(), shared.LogEvidence(), 1e-9)
	if strings.Count(apart.Cov(), ";") != 2 || len(apart.Params()) != 9 {
		t.Errorf("got\n%v", apart)
	}
	shared, apart = classify(t, "se", x, y, gp.Method("laplace")), classify(t, "se", x, y, gp.Method("laplace"), gp.PerClass())
	if c := must(gp.Compare(shared, apart)); c.Models[0] != apart || c.Warnings() != nil || !strings.Contains(c.String(), "se; se; se, softmax by laplace") {
		t.Errorf("got\n%v", c)
	}
}

func TestManyRowsGoSparse(t *testing.T) {
	x := steps(5000, 0.002)
	m := classify(t, "se(l=2.5)", x, classesOf(x, 2), gp.Inducing(10))
	// The label is whether sin x plus noise of sd 0.3 is positive.
	at := []float64{0.2, 3, 3.5}
	p := must(m.Predict(t.Context(), at))
	allNear(t, "the latent function", p.LatentMean, each(at, func(v float64) float64 { return math.Sin(v) / 0.3 }), 0.2)
	auto := classify(t, m.Cov(), x[:2500], classesOf(x[:2500], 2))
	if m.InducingPoints().Len() != 10 || auto.Method() != "sparse" || auto.EvidenceKind() != gp.LowerBound || !says(auto.Warnings(), "2,500 rows") {
		t.Errorf("got\n%v\nand\n%v", m, auto)
	}
}

func TestCompareAcrossKinds(t *testing.T) {
	x, y := steps(4, 1), []int{0, 0, 1, 1}
	const cov = "se(l=1,sf=1)+noise(sn=1)"
	ep, gaussian := classify(t, cov, x, y), fit(t, cov, x, y)
	_, err := gp.Compare(ep, gaussian)
	wantError(t, err, "both classifiers and models of numbers")
	wantMessage(t, must(gp.Compare(ep, classify(t, cov, x, y, gp.Method("laplace")))).Warnings(), "different methods")
	wantMessage(t, must(gp.Compare(gaussian, fit(t, cov, x, y, gp.Likelihood("poisson")))).Warnings(), "densities")
}

func TestClassifyMistakes(t *testing.T) {
	three := []string{"a", "b", "c"}
	for _, c := range []struct {
		cov    string
		labels []string
		option gp.Option
		want   string
	}{
		{"se", []string{"a", "a", "a"}, gp.Option{}, `the only class is "a"; a classifier needs two`},
		{"se", three, gp.Likelihood("probit"), `there are 3 (a, b, c); use "softmax"`},
		{"se", three, gp.Likelihood("poisson"), "is for numbers"},
		{"se; se", three, gp.Option{}, "2 covariances for 3 classes"},
		{"se; se; sx", three, gp.Option{}, "se; se; sx\n"},
		{"se", three, gp.MeanFunc(func([]float64) float64 { return 1 }), "every class alike"},
		{"se(l=1e9,sf=1e30)", three, gp.Option{}, "too large"},
	} {
		_, err := gp.Classify(t.Context(), c.cov, steps(3, 1), c.labels, c.option)
		wantError(t, err, c.want)
	}
	wantMessage(t, classify(t, "se(l=1,sf=1)", steps(5, 1), steps(5, 0.5)).Warnings(), "5 of the 5 classes have one row each")
	_, err := gp.Classify(t.Context(), "se", steps(99, 1), steps(99, 0.5))
	wantError(t, err, "99 different values", "regression")
	x := steps(1_000_000, 1)
	_, err = gp.Classify(t.Context(), "se", x, each(x, func(v float64) float64 { return math.Mod(v, 2) }), gp.Method("ep"))
	wantError(t, err, "the ep method on 1,000,000 rows needs 24.0 TB")
}
