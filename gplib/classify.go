package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A Classifier is a [Model] whose y is a class. It has the same methods, and its
// predictions and scores fill in their fields for classes.
type Classifier = Model

// maxClasses is the most classes that a classifier may have.
const maxClasses = 50

// Classify learns the probability of each label from x, under a covariance such
// as "se(ard)". Labels are texts, whole numbers or booleans; rows with a missing
// one are dropped. With more than two classes each has a latent function: they
// share the covariance, unless the string lists one for each between semicolons.
//
// Options: [Likelihood], [PerClass], [Method], [Inducing], [Mean], [MeanFunc],
// [Term], [Optimizer], [Thorough], [Bayes], [Draws], [Seed], and for the chains [On], [Jobs], [JobFolder].
func Classify(ctx context.Context, covariance string, x, labels any, opts ...Option) (*Classifier, error) {
	opts = append([]Option{set("Likelihood", func(s *settings) { s.response = classResponse{} })}, opts...)
	s, err := newSettings("Classify", opts, withTaskOptions("Likelihood", "PerClass", "Method", "Inducing", "Mean", "MeanFunc", "Term", "Optimizer", "Thorough", "Bayes", "Draws", "Seed")...)
	if err != nil {
		return nil, err
	}
	if _, ok := s.response.(classResponse); !ok {
		return nil, fmt.Errorf("the %s likelihood is for numbers, not classes; choose from %s, or use gp.Fit", s.response.traits().likelihood, strings.Join(classLikelihoods, ", "))
	}
	return fitData(ctx, covariance, x, labels, s)
}

// PerClass makes [Classify] fit the covariance's parameters for each class apart, under the softmax.
func PerClass() Option { return set("PerClass", func(s *settings) { s.perClass = true }) }

// Classes returns a classifier's labels, in the order of its probabilities; nil for any other model.
func (m *Model) Classes() []string { return slices.Clone(m.traits().classes) }

// classResponse is a class, held as its place among the sorted labels.
type classResponse struct {
	likelihood string // "" until the number of classes chooses it
	classes    []string
}

func (r classResponse) traits() traits {
	t := traits{likelihood: r.likelihood, function: "latent function", discrete: true, classes: r.classes, functions: 1}
	if r.likelihood == "softmax" {
		t.functions = len(r.classes)
	}
	return t
}

func (classResponse) view() view { return classView{} }

func (r classResponse) link() likelihood.Likelihood {
	switch r.likelihood {
	case "probit":
		return likelihood.Probit{}
	case "logit":
		return likelihood.Logit{}
	}
	return likelihood.Softmax{}
}

// toLabels converts labels of any kind to texts. Their values keep the order of numbers.
func toLabels(labels any) (series, error) {
	columns, err := toSeries(labels, "y")
	if err != nil {
		return series{}, err
	}
	s := columns[0]
	if len(columns) > 1 {
		return s, fmt.Errorf("the labels must be one column, but have %d rows of %d", len(s.values), len(columns))
	}
	if s.texts == nil {
		s.texts = apply(s.values, func(v float64) string {
			if s.boolean {
				return strconv.FormatBool(v == 1)
			}
			if s.time && !math.IsNaN(v) {
				t := time.UnixMicro(int64(math.Round(v * secondsPerDay * 1e6))).UTC()
				return strings.TrimSuffix(t.Format(time.DateTime+".999999"), " 00:00:00")
			}
			if v == 0 { // and not −0
				return "0"
			}
			return strconv.FormatFloat(v, 'f', -1, 64)
		})
	}
	return s, nil
}

// withClasses finds the classes among the labels of the complete rows, and makes
// them the data's y. It returns the settings and the covariance that follow from them.
func (r classResponse) withClasses(s settings, covariance string, labels series, data *observations) (settings, string, error) {
	rows := slices.Clone(data.rows)
	slices.SortFunc(rows, func(a, b int) int {
		if d := labels.values[a] - labels.values[b]; d != 0 {
			return int(math.Copysign(1, d))
		}
		return strings.Compare(labels.texts[a], labels.texts[b])
	})
	r.classes = slices.Compact(cov.Pick(labels.texts, rows))
	n, several := len(r.classes), s.perClass || len(splitCovs(covariance)) > 1
	if r.likelihood == "" {
		if r.likelihood = "probit"; n > 2 || several {
			r.likelihood = "softmax"
		}
	}
	if s.mean == "centre" {
		s.mean = "zero"
	}
	if s.perClass && len(splitCovs(covariance)) == 1 {
		covariance = strings.Join(slices.Repeat([]string{covariance}, min(n, maxClasses)), "; ")
	}
	s.response = r
	if err := r.check(); err != nil {
		return s, "", err
	}
	data.y = apply(data.rows, func(i int) float64 { return float64(slices.Index(r.classes, labels.texts[i])) })
	if r.likelihood == "softmax" && s.meanFunc != nil {
		return s, "", errors.New("gp.MeanFunc would shift every class alike, which the softmax ignores; leave it out")
	}
	return s, covariance, nil
}

// check reports classes that the likelihood cannot serve.
func (r classResponse) check() error {
	switch n := len(r.classes); {
	case n < 2:
		return fmt.Errorf("the only class is %.40q; a classifier needs two or more", strings.Join(r.classes, ""))
	case n > maxClasses:
		return fmt.Errorf("y has %d different values, such as %.40q, and the limit is %d classes; if they are quantities, fit a regression", n, r.classes[n/2], maxClasses)
	case n > 2 && r.likelihood != "softmax":
		return fmt.Errorf(`the %s likelihood tells two classes apart, and there are %d (%.100s); use "softmax"`, r.likelihood, n, strings.Join(r.classes, ", "))
	}
	return nil
}

func (r classResponse) read(y any) (series, error) {
	s, err := toLabels(y)
	if err != nil || r.classes == nil {
		return s, err
	}
	for i, label := range s.texts {
		if math.IsNaN(s.values[i]) {
			continue
		}
		if s.values[i] = float64(slices.Index(r.classes, label)); s.values[i] < 0 {
			return s, fmt.Errorf("%s: the model has no class %.40q; it has %.200s", s.place(i), label, strings.Join(r.classes, ", "))
		}
	}
	return s, nil
}

// classSize is the size of a latent function at which climbs start.
const classSize = 3

// sketch sets the commonest class against the rest.
func (r classResponse) sketch(y []float64) ([]float64, float64) {
	counts := r.counts(y)
	commonest := float64(slices.Index(counts, slices.Max(counts)))
	return apply(y, func(class float64) float64 {
		if class == commonest {
			return classSize
		}
		return -classSize
	}), 0
}

func (r classResponse) counts(y []float64) []int {
	counts := make([]int, len(r.classes))
	for _, class := range y {
		counts[int(class)]++
	}
	return counts
}

func (r classResponse) usable(o observations, _ *cov.Covariance) (observations, []string, error) {
	var warnings []string
	if lone := len(slices.DeleteFunc(r.counts(o.y), func(n int) bool { return n != 1 })); lone > 3 && 2*lone > len(r.classes) {
		warnings = []string{fmt.Sprintf("%d of the %d classes have one row each; if y is a quantity, make it numbers and fit a regression", lone, len(r.classes))}
	}
	return o, warnings, refuseErrors(o.errors, r.traits())
}

// engine takes the best calibrated method, as docs/classification.md measures them.
func (r classResponse) engine(m *Model) (engine, error) {
	if r.likelihood == "softmax" {
		return newLatentEngine(m, r.link(), latent.Variational)
	}
	return newLatentEngine(m, r.link(), latent.EP)
}

// classLines list the classes, for the summary.
func (m *Model) classLines() []string {
	r, ok := m.settings.response.(classResponse)
	if !ok {
		return nil
	}
	counts := r.counts(m.data.y)
	line := "classes: " + strings.Join(apply(sequence(len(counts)), func(c int) string { return fmt.Sprintf("%.40s (%s)", r.classes[c], count(counts[c], "row")) }), ", ")
	if m.traits().functions == 1 {
		line += fmt.Sprintf("; the latent function rises towards %.40s", r.classes[1])
	}
	return []string{line}
}
