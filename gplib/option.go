package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/search"
	"github.com/gpnb/gpnb/gplib/internal/trials"
	"github.com/gpnb/gpnb/gplib/internal/variogram"
	"github.com/gpnb/gpnb/gplib/table"
)

// An Option changes what a call does. A call refuses options that mean nothing to
// it, and one that is given two different values.
type Option struct {
	name  string
	value any  // what the user gave
	adds  bool // it may be given again, and both count
	apply func(*settings) error
}

// String returns the option's name.
func (o Option) String() string { return "gp." + o.name }

// Err returns the mistake in the option's arguments, if any. A call that takes the option returns it too.
func (o Option) Err() error {
	if o.apply == nil {
		return nil
	}
	return o.apply(new(settings))
}

// settings gather the options of one call.
type settings struct {
	model.Reader
	chart.Options
	ctx       context.Context // of a call that takes none as an argument
	budget    int
	joint     bool
	at        any
	cuts      []float64
	folds     foldSettings
	experts   int
	pca       bool
	read      []table.Option
	embed     embedding.Options
	variogram variogram.Options
	search    search.Options
	trials    trials.Options
	tasks     taskSettings

	forecast      forecastSettings
	untransformed bool // the user asked for no transform, which only a forecast would choose
}

// Options that go together.
var (
	taskOptions      = []string{"On", "Jobs", "JobFolder"}
	loadOptions      = []string{"Term", "MeanFunc", "WithContext"}
	pointOptions     = []string{"Range", "Along", "Hold"}
	pictureOptions   = []string{"Range", "Level", "Latent"}
	viewOptions      = slices.Concat([]string{"Along", "Hold", "Average", "Panels", "Phase", "Map", "Show", "Above"}, pictureOptions)
	variogramOptions = []string{"Directions", "Cutoff", "Bins", "Seed"}
	aheadOptions     = []string{"Horizon", "At", "Level"}
	forecastOptions  = append([]string{"Seasons", "Transform", "Mean", "Seed"}, aheadOptions...)
	// modelOptions suit a model under any likelihood.
	modelOptions = []string{"Mean", "MeanOnly", "MeanFunc", "Term", "Method", "Optimizer", "Thorough", "BestFit", "Seed"}
	fitOptions   = slices.Concat([]string{"Likelihood", "Inducing", "Bayes", "Draws"}, modelOptions, taskOptions)
	studyOptions = []string{"Names", "Goals", "Maximize", "Noisy", "Acquisition", "Surrogate", "Term", "Resume", "Seed"}
)

// accepted lists the options of each call that takes any. A test holds the calls' comments to it.
var accepted = map[string][]string{
	"Read": {
		"Sheet", "Sep", "Decimal", "Dates", "Encoding", "Header", "Skip", "SkipLast", "Missing", "AsText", "AsNumber", "JoinTime", "WithContext",
	},
	"Fit":               append([]string{"Errors", "Trials", "Transform"}, fitOptions...),
	"Classify":          append([]string{"PerClass"}, fitOptions...),
	"FitBy":             append([]string{"Errors", "Trials", "Transform", "PerClass"}, fitOptions...),
	"Mix":               append([]string{"Experts", "Errors"}, modelOptions...),
	"Search":            append([]string{"Bases", "Budget", "TimeLimit", "Thorough", "BestFit", "Mean", "MeanOnly", "Errors", "Seed"}, taskOptions...),
	"Embed":             {"NoScale", "Labels", "Start", "Method", "Inducing", "Optimizer", "Iterations", "Seed"},
	"Minimize":          append([]string{"Budget", "Journal"}, studyOptions...),
	"NewStudy":          studyOptions,
	"Integrate":         {"Budget", "Level", "Names", "Surrogate", "Term", "Journal", "Seed"},
	"Explore":           {"Range", "Level", "Term", "Seed", "Latent", "Likelihood", "Transform", "Mean", "MeanOnly", "MeanFunc", "Errors", "Trials", "Along", "Hold", "Average", "Panels", "Phase"},
	"Explore without y": {"Range", "Level", "Term", "Seed"},
	"Variogram":         variogramOptions,
	"Cov":               {"Term"},
	"Load":              loadOptions,
	"LoadGroups":        loadOptions,
	"LoadMixture":       loadOptions,
	"LoadEmbedding":     {"WithContext"},
	"LoadForecast":      {"WithContext"},
	"LoadForecasts":     {"WithContext"},

	"Model.Predict":        append([]string{"Level", "Joint", "Errors", "Trials"}, pointOptions...),
	"Model.Score":          {"Level", "Errors", "Trials"},
	"Model.Coefficients":   {"Level"},
	"Model.LeaveOneOut":    {"Level"},
	"Model.CrossValidate":  append([]string{"Folds", "By", "Blocks", "Seed", "Level"}, taskOptions...),
	"Model.RandomEffects":  {"Level"},
	"Model.Backtest":       {"Cuts", "Along", "Level"},
	"Model.Add":            {"Errors", "Trials"},
	"Model.Sample":         append([]string{"Seed"}, pointOptions...),
	"Model.Plot":           viewOptions,
	"Model.Variogram":      variogramOptions,
	"Model.Diagnose":       {"Along"},
	"Model.Components":     {"Range", "At", "Level"},
	"Model.Derivative":     {"Along", "Range", "At", "Level"},
	"Model.Integral":       {"Level", "At"},
	"Model.StandardErrors": {"Level"},
	"Model.Surface":        {"Range"},
	"Model.Sobol":          {"Level", "Seed"},
	"Model.Effects":        {"Level"},
	"Model.Relevance":      {"Seed"},
	"Prediction.Plot":      {"Along", "Latent", "Map", "Show", "Above"},
	"Prediction.Total":     {"Seed"},
	"Components.Plot":      {"Along", "Map"},
	"Derivative.Plot":      {"Along"},
	"Samples.Plot":         {"Along", "Map"},
	"Gate.Plot":            {"Along"},
	"Mixture.Predict":      append([]string{"Level", "Errors"}, pointOptions...),
	"Mixture.Plot":         pictureOptions,
	"Groups.Predict":       append([]string{"Range", "Level"}, taskOptions...),
	"Groups.Plot":          viewOptions,
	"Covariance.Sample":    {"Seed"},
	"Covariance.Plot":      {"Range", "Seed"},
	"Embedding.Plot":       {"PCA", "Labels", "Range"},
	"Study.Plot":           {"Level"},

	"Forecast":                  forecastOptions,
	"ForecastBy":                slices.Concat(forecastOptions, taskOptions),
	"BacktestForecast":          append([]string{"Cuts", "Horizon", "Level", "Seasons", "Transform", "Mean", "Seed"}, taskOptions...),
	"ForecastScore.Plot":        {"Range", "Level"},
	"ForecastResult.Score":      {"Level"},
	"ForecastResult.Forecast":   aheadOptions,
	"ForecastResult.Add":        aheadOptions,
	"ForecastResult.Plot":       {"Range", "Level"},
	"ForecastResult.Components": {"Level"},
	"ForecastResult.Backtest":   append([]string{"Cuts", "Horizon", "Level"}, taskOptions...),
	"Forecasts.Forecast":        slices.Concat(aheadOptions, taskOptions),
	"Forecasts.Add":             slices.Concat(aheadOptions, taskOptions),
}

// newSettings applies the options of a call, which is a key of accepted unless it takes none.
func newSettings(call string, opts []Option) (settings, error) {
	s := settings{Reader: model.Reader{Spec: model.DefaultSpec()}, Options: chart.Options{Level: model.DefaultLevel}}
	s.ctx = context.Background()
	names := accepted[call]
	call = call[strings.Index(call, ".")+1:]
	for k, o := range opts {
		contradicts := func(earlier Option) bool { return earlier.name == o.name && !reflect.DeepEqual(earlier.value, o.value) }
		switch {
		case o.apply == nil:
			continue
		case len(names) == 0:
			return s, fmt.Errorf("%s is not an option of %s, which takes none", o, call)
		case !slices.Contains(names, o.name):
			return s, fmt.Errorf("%s is not an option of %s; it takes %s", o, call, strings.Join(names, ", "))
		case !o.adds && slices.ContainsFunc(opts[:k], contradicts):
			return s, fmt.Errorf("%s is given twice, with different values; leave one out", o)
		}
		if err := o.apply(&s); err != nil {
			return s, err
		}
	}
	if s.Spec.BestFit && s.Spec.Bayes {
		return s, errors.New("gp.BestFit predicts at one value of each parameter, and gp.Bayes and gp.Draws integrate over them; leave one out")
	}
	return s, nil
}

// noOptions refuses any.
func noOptions(call string, opts []Option) error {
	_, err := newSettings(call, opts)
	return err
}

// newOption makes an option from the value that the user gave.
func newOption(name string, value any, apply func(*settings) error) Option {
	return Option{name: name, value: value, apply: apply}
}

// listOption makes an option from any number of values. Go spreads both results of
// a lone call over them, as in By(t.Col("id")), so it takes that call's error out.
func listOption(name string, values []any, apply func(s *settings, values []any) error) Option {
	var failure error
	if len(values) == 2 {
		failure, _ = values[1].(error)
		if failure != nil || values[1] == nil {
			values = values[:1]
		}
	}
	return newOption(name, values, func(s *settings) error {
		if failure != nil {
			return failure
		}
		return apply(s, values)
	})
}

// set makes an option that cannot fail.
func set(name string, value any, change func(*settings)) Option {
	return newOption(name, value, func(s *settings) error {
		change(s)
		return nil
	})
}

// adding returns an option that may be given more than once.
func (o Option) adding() Option {
	o.adds = true
	return o
}

// oneOf makes an option that stores a word in a field, if it is one of the choices.
func oneOf(name, word string, choices []string, field func(*settings) *string) Option {
	k, err := lookup.Choose(strings.ToLower(name), word, choices)
	return newOption(name, k, func(s *settings) error {
		*field(s) = choices[k]
		return err
	})
}

// within makes an option that stores a whole number in a field, if it is from lo to hi. The advice ends the error.
func within(name string, n, lo, hi int, advice string, field func(*settings) *int) Option {
	return newOption(name, n, func(s *settings) error {
		switch {
		case n < lo && hi == math.MaxInt:
			return fmt.Errorf("gp.%s(%d): give at least %d%s", name, n, lo, advice)
		case n < lo || n > hi:
			return fmt.Errorf("gp.%s(%d): give from %d to %d%s", name, n, lo, hi, advice)
		}
		*field(s) = n
		return nil
	})
}

// Seed chooses the random numbers of starts, chains, samples and folds. The default is 1,
// so a call that is repeated gives the same result.
func Seed(seed int) Option {
	return set("Seed", seed, func(s *settings) { s.Spec.Seed = uint64(seed) })
}

// Budget is the most evaluations that Minimize or Integrate makes, or the most
// covariances that Search fits.
func Budget(n int) Option {
	return within("Budget", n, 1, math.MaxInt, "", func(s *settings) *int { return &s.budget })
}

// Level sets the probability inside intervals and bands. The default is 0.95.
func Level(p float64) Option {
	return newOption("Level", p, func(s *settings) error {
		if !(p > 0 && p < 1) {
			return fmt.Errorf("gp.Level(%g): give a probability between 0 and 1, such as 0.9", p)
		}
		s.Level = p
		return nil
	})
}

// At gives the points at which Components and Derivative are computed, or the rows that a forecast is for.
func At(x any) Option { return set("At", x, func(s *settings) { s.at = x }) }

// Along names the input along which Plot draws, and Derivative, Backtest and Diagnose work.
// Predict and Sample take it in the place of their points.
func Along(input string) Option { return set("Along", input, func(s *settings) { s.Along = input }) }
