package gplib

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	means "github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// Likelihood says how y depends on the function f. [Likelihoods] lists them.
//
//   - "gaussian", the default of [Fit]: f plus the covariance's noise.
//   - "student": f plus Student's t, scaled by the noise, so that outliers are
//     ignored. Its degrees of freedom are fitted; "student(df=4)" fixes them.
//   - "poisson": a count whose rate is exp f.
//   - "negbin": a count whose mean μ is exp f and whose variance is μ + μ²/size.
//     The size is fitted; "negbin(size=2)" fixes it.
//   - "binomial": the successes among each row's [Trials], each with probability
//     1/(1 + exp(−f)). Predictions, plots and scores are of their share.
//   - "probit", the default of [Classify] for two classes, and "logit": the second
//     class has probability Φ(f), or 1/(1 + exp(−f)).
//   - "softmax", the default for more: each class has a function, and a
//     probability in proportion to its exp f.
func Likelihood(name string) Option {
	choice, err := likelihood.Parse(name)
	if err != nil {
		return newOption("Likelihood", name, func(*settings) error { return err })
	}
	return set("Likelihood", choice.String(), func(s *settings) { s.Spec.Likelihood = choice.String() })
}

// Transform makes a fit model a function of y, for a y that is positive, skewed or
// a share. [Transforms] lists them.
//
//   - "log", for a y above 0 whose noise and effects are in proportion to it.
//   - "sqrt", for a y from 0 up.
//   - "logit", for a y between 0 and 1.
//   - "boxcox", for a y above 0: a power, whose "warp.lambda" is fitted.
//     "boxcox(lambda=0.5)" fixes it.
//   - "none", which is the default of all but [Forecast].
//
// Predictions, plots, samples, scores and the evidence are in the units of y. The
// covariance, the mean, components and derivatives are those of the transformed y.
func Transform(name string) Option {
	if strings.EqualFold(strings.TrimSpace(name), forecast.Untransformed) {
		return set("Transform", forecast.Untransformed, func(s *settings) { s.untransformed = true })
	}
	choice, err := warp.Parse(name)
	if err != nil {
		return newOption("Transform", name, func(*settings) error { return err })
	}
	return set("Transform", choice.String(), func(s *settings) { s.Spec.Transform = choice.String() })
}

// Mean chooses the mean function of a fit: a formula in the columns of x, or a word.
//
//   - "dose + trt + sqrt(dist) + dose*trt" has an intercept, which "0 +" drops, and a coefficient
//     for each summand. A text column, or factor(year), gives contrasts against its first level.
//     The coefficients are integrated out, and [Model.Coefficients] lists them.
//   - "type + offset(log(service))": an offset has no coefficient.
//   - "0 + top/(1+exp((mid-x)/s)) where top, mid, s~1": a summand with declared parameters is taken
//     as written, and they are fitted. They take the clauses =, ~, in and prior, as a term's do.
//   - "centre" is the sample mean of y (its median under Student's t, and the log of its mean
//     for counts), "shares" gives classes their shares of the rows, and "zero" is 0.
//   - "constant", "linear" and "quadratic" are polynomials in all the numeric columns, integrated out.
//
// The default is "centre" or "shares", or "constant" if no summand of the covariance can carry a
// level, as in "linear+noise". For a regression alone the covariance is "noise", or "none" for counts and classes.
func Mean(mean string) Option {
	text, err := means.Canonical(mean)
	return newOption("Mean", text, func(s *settings) error {
		s.Spec.Mean = text
		return err
	})
}

// MeanOnly names columns of x that are there for the [Mean], so that a term with no brackets leaves them alone.
func MeanOnly(columns ...string) Option {
	columns = slices.Clone(columns)
	return set("MeanOnly", strings.Join(columns, ","), func(s *settings) { s.MeanOnly = columns })
}

// MeanFunc makes f the mean function of a fit. It gets one row of x. A [Mean] that
// is given too is added to it.
func MeanFunc(f func(x []float64) float64) Option {
	return newOption("MeanFunc", f, func(s *settings) error {
		if f == nil {
			return errors.New("gp.MeanFunc needs a function, not nil")
		}
		s.Spec.Functions.Mean = f
		return nil
	})
}

// Method chooses how the posterior is computed: "exact", with a dense matrix;
// "statespace", in O(n) for a series; "grouped", in O(n) for random effects;
// "sparse", through inducing points; or "vecchia", in O(n) by nearest neighbours.
// For classes and counts it is "laplace", "ep" (expectation propagation),
// "variational", "sparse", or by Laplace's method "grouped" or "vecchia";
// Student's t has only "variational".
// The default, "auto", picks one from the size of the data and the covariance,
// and takes the one of "sparse" and "vecchia" that predicts the rows better.
func Method(name string) Option {
	return oneOf("Method", name, infer.Methods(), func(s *settings) *string { return &s.Spec.Method })
}

// Inducing gives the inducing points through which a sparse or variational
// method sees the data: a whole number of them, to be chosen from the rows, or
// the points themselves, in any form that x may take. More are slower and more
// accurate. [Embed] takes only a number.
func Inducing(countOrPoints any) Option {
	return newOption("Inducing", countOrPoints, func(s *settings) error {
		switch v := reflect.ValueOf(countOrPoints); {
		case v.CanInt() && v.Int() >= 1 && v.Int() <= infer.MaxInducing:
			s.Spec.Inducing.Count = int(v.Int())
		case !v.IsValid() || v.CanInt() || v.CanUint() || v.CanFloat() || v.Kind() == reflect.String:
			return fmt.Errorf("gp.Inducing(%.40s): give an int of at least 1 and at most %d, or a list of points",
				fmt.Sprint(countOrPoints), infer.MaxInducing)
		default:
			s.Inducing = countOrPoints
		}
		return nil
	})
}

// Optimizer chooses how a fit climbs from its starts: "lbfgs", the default,
// "cg" (conjugate gradients) or "neldermead". Embed's conjugate gradients are the
// scaled kind, and "scg" is another name for them.
func Optimizer(name string) Option {
	word := strings.NewReplacer("-", "", "scg", "cg").Replace(strings.ToLower(name))
	return oneOf("Optimizer", word, slices.Sorted(maps.Keys(model.Optimizers)), func(s *settings) *string { return &s.Spec.Optimizer })
}

// Thorough makes a fit try about five times as many starts, and follow each further.
func Thorough() Option { return set("Thorough", nil, func(s *settings) { s.Spec.Thorough = true }) }

// BestFit makes a model predict at the single best values of its parameters, as
// Ebden's paper does, instead of averaging over the values that the data allow.
// With few rows its bands are too narrow.
func BestFit() Option { return set("BestFit", nil, func(s *settings) { s.Spec.BestFit = true }) }

// Bayes integrates over the fitted parameters by NUTS: the slow reference for the
// average that a fit takes by default, under the same priors. It gives [Model.Chains],
// and an evidence with the parameters integrated out.
func Bayes() Option { return set("Bayes", nil, func(s *settings) { s.Spec.Bayes = true }) }

// Draws is [Bayes] with n draws from each of the four chains.
func Draws(n int) Option {
	return within("Draws", n, 10, model.MaxDraws, "", func(s *settings) *int {
		s.Spec.Bayes = true
		return &s.Spec.Draws
	})
}

// PerClass makes [Classify] fit the covariance's parameters for each class apart, under the softmax.
func PerClass() Option { return set("PerClass", nil, func(s *settings) { s.PerClass = true }) }

// Errors gives the known standard deviation of each row's y, or one for all
// rows. It adds to whatever noise the covariance has.
func Errors(sd any) Option {
	return newOption("Errors", sd, func(s *settings) error {
		c, err := input.Numbers(sd, obs.Errors)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(c.Values, func(v float64) bool { return v < 0 }); i >= 0 {
			return fmt.Errorf("%s: %g is negative; an error bar is a standard deviation", c.Place(i), c.Values[i])
		}
		s.Extras = s.Extras.With(obs.Errors, c)
		return nil
	})
}

// Trials gives the number of trials in each row, or one number for all rows, under
// the "binomial" likelihood. A row with none is dropped. A prediction without them
// describes the probability; with them, the share that succeeds, which varies more.
func Trials(n any) Option {
	return newOption("Trials", n, func(s *settings) error {
		c, err := input.Numbers(n, obs.Trials)
		if err != nil {
			return err
		}
		for i, v := range c.Values {
			if err := likelihood.CheckTrials(v); err != nil && !math.IsNaN(v) {
				return fmt.Errorf("%s: %w", c.Place(i), err)
			}
		}
		s.Extras = s.Extras.With(obs.Trials, c)
		return nil
	})
}
