package gplib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/table"
)

// designSettings are those of the calls that choose their own points.
type designSettings struct {
	surrogate string
	rule      string
	noisy     *bool // nil to find out
	maximize  bool
	names     []string
	resume    *table.Table
	journal   string
}

// Surrogate gives the covariance with which Minimize, a study or Integrate models
// its function, in the units of x and y.
func Surrogate(covariance string) Option {
	return set("Surrogate", func(s *settings) { s.design.surrogate = strings.TrimSpace(covariance) })
}

var acquisitions = map[string]acquire.Rule{"ei": acquire.ExpectedImprovement, "bound": acquire.ConfidenceBound(2)}

// Acquisition chooses how Minimize or a study rates a point: "ei", the default,
// by the log of the expected improvement; or "bound", by the confidence bound two
// sds beyond the mean, also called "lcb" and "ucb".
func Acquisition(name string) Option {
	return Option{"Acquisition", func(s *settings) error {
		word := strings.NewReplacer("logei", "ei", "lcb", "bound", "ucb", "bound").Replace(strings.ToLower(name))
		return choose(&s.design.rule, "acquisition", word, "ei", "bound")
	}}
}

// Noisy says whether a function gives different values at the same point. Without
// it, Minimize or a study finds that out.
func Noisy(noisy bool) Option { return set("Noisy", func(s *settings) { s.design.noisy = &noisy }) }

// Maximize makes Minimize or a study seek the highest value instead.
func Maximize() Option { return set("Maximize", func(s *settings) { s.design.maximize = true }) }

// Names names the inputs of Minimize, a study or Integrate. One name more is that of the result.
func Names(names ...string) Option {
	names = slices.Clone(names)
	return set("Names", func(s *settings) { s.design.names = names })
}

// Resume starts Minimize or a study from a table such as [Study.Table] gives: the
// inputs, the result and, optionally, a status. A row with no result is pending,
// unless its status begins with "fail". The rows count towards the [Budget].
func Resume(results *table.Table) Option {
	return Option{"Resume", func(s *settings) error {
		if s.design.resume = results; results == nil {
			return fmt.Errorf("gp.Resume needs a table, not nil")
		}
		return nil
	}}
}

// Journal makes Minimize or Integrate keep its evaluations in a CSV file as it
// goes, and resume from that file if it exists. After an interrupt or a crash,
// the same call carries on where it stopped.
func Journal(path string) Option {
	return Option{"Journal", func(s *settings) error {
		if s.design.journal = path; !strings.HasSuffix(strings.ToLower(path), ".csv") {
			return fmt.Errorf("gp.Journal(%.200q): end the name with .csv", path)
		}
		return nil
	}}
}
