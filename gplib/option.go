package gplib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/table"
)

// An Option changes what a call does. A call refuses options that mean nothing to it.
type Option struct {
	name  string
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

type settings struct {
	fitSettings
	errors     []float64
	errorsName string
	level      float64
	budget     int // 0 for the call's default
	joint      bool
	perClass   bool
	latent     bool
	at         any
	along      string
	ranges     [][2]float64
	cuts       []float64
	read       []table.Option
	embed      embedSettings
	search     searchSettings
	design     designSettings
	experts    expertSettings
	tasks      taskSettings
}

// fitSettings are those that a model keeps, to be fitted again or saved.
type fitSettings struct {
	response  response
	mean      string
	meanFunc  func([]float64) float64
	method    string
	optimizer string
	thorough  bool
	bayes     bool
	draws     int
	seed      uint64
	terms     []*cov.Kind
	inducing  inducing
}

const defaultLevel = 0.95

// newSettings applies the options of a call that accepts those named.
func newSettings(call string, opts []Option, accepted ...string) (settings, error) {
	s := settings{fitSettings: fitSettings{response: gaussianResponse{}, mean: "centre", method: "auto", optimizer: "lbfgs", seed: 1}, level: defaultLevel}
	for _, o := range opts {
		switch {
		case o.apply == nil:
		case len(accepted) == 0:
			return s, fmt.Errorf("%s is not an option of %s, which takes none", o, call)
		case !slices.Contains(accepted, o.name):
			return s, fmt.Errorf("%s is not an option of %s; it takes %s", o, call, strings.Join(accepted, ", "))
		default:
			if err := o.apply(&s); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// set makes an option that cannot fail.
func set(name string, change func(*settings)) Option {
	return Option{name, func(s *settings) error { change(s); return nil }}
}

// choose stores word in *field if it is one of the choices.
func choose(field *string, what, word string, choices ...string) error {
	*field = strings.ToLower(strings.TrimSpace(word))
	if !slices.Contains(choices, *field) {
		return fmt.Errorf("there is no %s %.40q; choose from %s", what, word, strings.Join(choices, ", "))
	}
	return nil
}

// Mean chooses the mean function of a fit. "centre", the default, is the sample
// mean of y (its median under Student's t, the log of its mean for counts, and 0
// for classes), and "zero" is 0. For "constant", "linear" and "quadratic" the
// coefficients are integrated out, so their uncertainty is part of every band.
func Mean(name string) Option {
	return Option{"Mean", func(s *settings) error {
		s.meanFunc = nil
		return choose(&s.mean, "mean", strings.Replace(name, "center", "centre", 1), meanNames...)
	}}
}

// MeanFunc makes f the mean function of a fit. It gets one row of x.
func MeanFunc(f func(x []float64) float64) Option {
	return Option{"MeanFunc", func(s *settings) error {
		if s.mean, s.meanFunc = meanByFunction, f; f == nil {
			return fmt.Errorf("gp.MeanFunc needs a function, not nil")
		}
		return nil
	}}
}

// Method chooses how the posterior is computed: "exact", with a dense matrix;
// "statespace", in O(n) for a series; or "sparse", through inducing points.
// For classes and counts it is "laplace", "ep" (expectation propagation),
// "variational" or "sparse"; Student's t has only "variational".
// The default, "auto", picks one from the size of the data and the covariance.
func Method(name string) Option {
	return Option{"Method", func(s *settings) error { return choose(&s.method, "method", name, methodNames...) }}
}

var optimizers = map[string]optim.Method{"lbfgs": optim.LBFGS, "cg": optim.ConjugateGradients, "neldermead": optim.NelderMead}

// Optimizer chooses how a fit climbs from its starts: "lbfgs", the default,
// "cg" (conjugate gradients) or "neldermead". Embed's conjugate gradients are the
// scaled kind, and "scg" is another name for them.
func Optimizer(name string) Option {
	return Option{"Optimizer", func(s *settings) error {
		return choose(&s.optimizer, "optimizer", strings.NewReplacer("-", "", "scg", "cg", "SCG", "cg").Replace(name), "lbfgs", "cg", "neldermead")
	}}
}

// Thorough makes a fit try about five times as many starts, and follow each further.
func Thorough() Option { return set("Thorough", func(s *settings) { s.thorough = true }) }

// Bayes integrates over the fitted parameters instead of taking their best
// values. A parameter with no prior in the covariance string gets a weak one.
func Bayes() Option { return set("Bayes", func(s *settings) { s.bayes = true }) }

// Draws is [Bayes] with n draws from each of the four chains.
func Draws(n int) Option {
	return Option{"Draws", func(s *settings) error {
		if s.bayes, s.draws = true, n; n < 10 || n > maxDraws {
			return fmt.Errorf("gp.Draws(%d): give from 10 to %d", n, maxDraws)
		}
		return nil
	}}
}

// Seed chooses the random numbers of starts, chains and samples. The default is 1.
func Seed(seed int) Option { return set("Seed", func(s *settings) { s.seed = uint64(seed) }) }

// Budget is the most evaluations that Minimize or Integrate makes, or the most
// covariances that Search fits.
func Budget(n int) Option {
	return Option{"Budget", func(s *settings) error {
		if s.budget = n; n < 1 {
			return fmt.Errorf("gp.Budget(%d): give at least 1", n)
		}
		return nil
	}}
}

// Errors gives the known standard deviation of each row's y, or one for all
// rows. It adds to whatever noise the covariance has.
func Errors(sd any) Option {
	return Option{"Errors", func(s *settings) error {
		c, err := toNumbers(sd, "errors")
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(c.values, func(v float64) bool { return v < 0 }); i >= 0 {
			return fmt.Errorf("%s: %g is negative; an error bar is a standard deviation", c.place(i), c.values[i])
		}
		s.errors, s.errorsName = c.values, c.name
		return nil
	}}
}

// Level sets the probability inside intervals and bands. The default is 0.95.
func Level(p float64) Option {
	return Option{"Level", func(s *settings) error {
		if s.level = p; !(p > 0 && p < 1) {
			return fmt.Errorf("gp.Level(%g): give a probability between 0 and 1, such as 0.9", p)
		}
		return nil
	}}
}

// Joint makes Predict also give the covariance between its points.
func Joint() Option { return set("Joint", func(s *settings) { s.joint = true }) }

// Latent makes Plot draw the band of the function, not that of a new observation.
func Latent() Option { return set("Latent", func(s *settings) { s.latent = true }) }

// At gives the points at which Components and Derivative are computed.
func At(x any) Option { return set("At", func(s *settings) { s.at = x }) }

// Along names the input along which Derivative, Backtest and Diagnose work.
func Along(input string) Option { return set("Along", func(s *settings) { s.along = input }) }

// Range sets the ends of a plot's first axis and, given again, of its second.
// They are numbers, times, or dates as text.
func Range(from, to any) Option {
	return Option{"Range", func(s *settings) error {
		ends, err := toPlaces([]any{from, to}, "gp.Range")
		if err != nil {
			return err
		}
		if len(ends) != 2 || ends[0] >= ends[1] {
			return fmt.Errorf("gp.Range(%v, %v): give two values, the smaller first", from, to)
		}
		s.ranges = append(s.ranges, [2]float64(ends))
		return nil
	}}
}

// Cuts gives the places in x at which Backtest stops the data and forecasts.
func Cuts(at ...any) Option {
	return Option{"Cuts", func(s *settings) (err error) {
		s.cuts, err = toPlaces(at, "gp.Cuts")
		return err
	}}
}
