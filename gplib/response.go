package gplib

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/table"
)

// A response is what y is, given the function: that plus Gaussian noise, a
// number under another likelihood, or a class. All that differs between those
// kinds of model is behind it.
type response interface {
	traits() traits
	// read converts y, with NaN where it is missing.
	read(y any) (series, error)
	// sketch returns a rough view of the function at each row, and the constant that suits them all.
	sketch(y []float64) (f []float64, centre float64)
	// usable returns the rows that can be fitted under a covariance.
	usable(o observations, c *cov.Covariance) (observations, []string, error)
	engine(m *Model) (engine, error)
	predict(ctx context.Context, m *Model, x cov.Points, q question) (*Prediction, *estimate, error)
	// leftOut predicts each row of the data from all the others.
	leftOut(ctx context.Context, m *Model, level float64) (*Prediction, *estimate, error)
	view() view
}

// traits are the facts about a response.
type traits struct {
	likelihood string   // as gp.Likelihood takes it
	centre     string   // what the default mean is
	function   string   // what the function is called, unless it is in the units of y
	discrete   bool     // the evidence is a probability, not a density
	classes    []string // nil unless y is a class
	functions  int      // one, or one for each class
}

// A view shows the results of a model, as numbers or as classes.
type view interface {
	plotModel(ctx context.Context, m *Model, s settings) (*figure.Figure, error)
	diagnose(ctx context.Context, left *Score, s settings) (*figure.Figure, error)
	// outcome returns what a prediction expects, as one list, and how much y varies on that scale.
	outcome(p *Prediction) (values []float64, spread float64)
	predictionColumns(p *Prediction) []*table.Column
	plotPrediction(p *Prediction, s settings) *figure.Figure
	// judge fills in a score from the predictions for its rows.
	judge(s *Score, p *Prediction)
	scoreColumns(s *Score) (summary, rows []*table.Column)
	plotScore(s *Score) *figure.Figure
}

func (m *Model) traits() traits { return m.settings.response.traits() }

func (m *Model) view() view { return m.settings.response.view() }

func (m *Model) gaussian() bool { return m.Likelihood() == "gaussian" }

// Likelihood returns the name of the model's likelihood.
func (m *Model) Likelihood() string { return m.traits().likelihood }

// functionName labels the model's function in a plot.
func (m *Model) functionName() string {
	if name := m.traits().function; name != "" {
		return name
	}
	return m.output
}

// functionSpread is roughly the sd of the function over the data.
func (m *Model) functionSpread() float64 {
	f, _ := m.settings.response.sketch(m.data.y)
	return spread(f)
}

// oneFunction refuses a call that is about the one function of a model.
func (m *Model) oneFunction(call string) error {
	if n := m.traits().functions; n > 1 {
		return fmt.Errorf("%s needs a model with one latent function, and this has one for each of %d classes; Predict gives their means and covariances", call, n)
	}
	return nil
}

var (
	classLikelihoods = []string{"probit", "logit", "softmax"}
	likelihoodNames  = slices.Concat([]string{"gaussian", "student", "poisson"}, classLikelihoods)
)

// Likelihood says how y depends on the function f.
//
//   - "gaussian", the default of [Fit]: f plus the covariance's noise.
//   - "student": f plus Student's t, scaled by the noise, so that outliers are
//     ignored. Its degrees of freedom are fitted; "student(df=4)" fixes them.
//   - "poisson": a count whose rate is exp f.
//   - "probit", the default of [Classify] for two classes, and "logit": the second
//     class has probability Φ(f), or 1/(1 + exp(−f)).
//   - "softmax", the default for more: each class has a function, and a
//     probability in proportion to its exp f.
func Likelihood(name string) Option {
	return Option{"Likelihood", func(s *settings) (err error) {
		s.response, err = newResponse(name, nil)
		return err
	}}
}

// newResponse returns the response with a likelihood. A class response is of use only with its classes.
func newResponse(name string, classes []string) (response, error) {
	word, df := strings.ToLower(strings.Join(strings.Fields(name), "")), 0.0
	if rest, ok := strings.CutPrefix(word, "student("); ok {
		rest, closed := strings.CutSuffix(rest, ")")
		if df, _ = strconv.ParseFloat(strings.TrimPrefix(rest, "df="), 64); !closed || !(df >= likelihood.MinDF && df <= likelihood.MaxDF) {
			return nil, fmt.Errorf("the likelihood %.40q needs degrees of freedom from %d to %d, as in student(df=4)", name, likelihood.MinDF, likelihood.MaxDF)
		}
		word = "student"
	}
	if err := choose(&word, "likelihood", word, likelihoodNames...); err != nil {
		return nil, err
	}
	switch word {
	case "gaussian":
		return gaussianResponse{}, nil
	case "student":
		if df != 0 {
			word = fmt.Sprintf("student(df=%v)", df)
		}
		return numericResponse{likelihood.NewStudent(df), traits{likelihood: word, centre: "the median of y", functions: 1}}, nil
	case "poisson":
		return numericResponse{likelihood.Poisson{}, traits{likelihood: word, centre: "the log of the mean count", function: "log rate", discrete: true, functions: 1}}, nil
	}
	return classResponse{word, classes}, nil
}

// gaussianResponse is the function plus Gaussian noise.
type gaussianResponse struct{}

func (gaussianResponse) traits() traits {
	return traits{likelihood: "gaussian", centre: "the average of y", functions: 1}
}

func (gaussianResponse) read(y any) (series, error) {
	if columns, err := toSeries(y, "y"); err == nil && len(columns) == 1 && columns[0].texts != nil {
		return series{}, fmt.Errorf("y must hold numbers, but holds text such as %.40q; to predict labels, use gp.Classify", slices.Max(columns[0].texts))
	}
	return toNumbers(y, "y")
}

func (gaussianResponse) sketch(y []float64) ([]float64, float64) { return y, average(y) }

func (gaussianResponse) usable(o observations, c *cov.Covariance) (observations, []string, error) {
	return o.withoutRepeats(c)
}

func (gaussianResponse) engine(m *Model) (engine, error) {
	return newEngine(m)
}

func (gaussianResponse) predict(ctx context.Context, m *Model, x cov.Points, q question) (*Prediction, *estimate, error) {
	return m.predictNumbers(ctx, x, q)
}

func (gaussianResponse) view() view { return numberView{} }
