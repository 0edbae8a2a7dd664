package gplib

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/trials"
	"github.com/gpnb/gpnb/gplib/table"
)

// trialOptions adds those that other calls take too.
func (s settings) trialOptions() trials.Options {
	o := s.trials
	o.Budget = s.budget
	o.Seed = s.Spec.Seed
	o.Terms = s.Spec.Functions.Terms
	return o
}

// Surrogate gives the covariance with which Minimize, a study or Integrate models
// its function, in the units of x and y.
func Surrogate(covariance string) Option {
	return set("Surrogate", covariance, func(s *settings) { s.trials.Surrogate = strings.TrimSpace(covariance) })
}

// Acquisition chooses how Minimize or a study rates a point: "ei", the default,
// by the log of the expected improvement; or "bound", by the confidence bound two
// sds beyond the mean, also called "lcb" and "ucb".
func Acquisition(name string) Option {
	word := strings.NewReplacer("logei", "ei", "lcb", "bound", "ucb", "bound").Replace(strings.ToLower(name))
	return oneOf("Acquisition", word, slices.Sorted(maps.Keys(trials.Rules)), func(s *settings) *string { return &s.trials.Rule })
}

// Noisy says whether a function gives different values at the same point. Without
// it, Minimize or a study finds that out.
func Noisy(noisy bool) Option {
	return set("Noisy", noisy, func(s *settings) { s.trials.Noisy = &noisy })
}

// Maximize makes Minimize or a study seek the highest value instead.
func Maximize() Option { return set("Maximize", nil, func(s *settings) { s.trials.Maximize = true }) }

// Goals says what Minimize or a study seeks, as in "min cost, max yield, purity >= 0.95".
// Each result gets a model of its own. A function's results are matched to the names in order.
//
// A goal may also be an input, or a formula of the inputs, as in "min 3*cement + slag" or
// "cement + slag <= 500". That is computed, so it takes no result, and no point that is
// chosen breaks its limits.
func Goals(text string) Option {
	goals, err := dsl.ParseGoals(text)
	return newOption("Goals", text, func(s *settings) error {
		s.trials.Goals = goals
		s.trials.GoalText = text
		return err
	})
}

// Names names the inputs of Minimize, a study or Integrate. One name more is that of the result.
func Names(names ...string) Option {
	names = slices.Clone(names)
	return set("Names", names, func(s *settings) { s.trials.Names = names })
}

// Resume starts Minimize or a study from a table such as [Study.Table] gives: the
// inputs, the results and, optionally, a status. A row that lacks a result is pending,
// unless its status begins with "fail". The rows count towards the [Budget], and
// are added to a [Journal] that lacks them.
func Resume(results *table.Table) Option {
	return newOption("Resume", results, func(s *settings) error {
		if results == nil {
			return errors.New("gp.Resume needs a table, not nil")
		}
		s.trials.Resume = results
		return nil
	})
}

// Journal makes Minimize or Integrate keep its evaluations in a CSV file as it
// goes, and resume from that file if it exists. After an interrupt or a crash,
// the same call carries on where it stopped.
func Journal(path string) Option {
	return newOption("Journal", path, func(s *settings) error {
		if !strings.HasSuffix(strings.ToLower(path), ".csv") {
			return fmt.Errorf("gp.Journal(%.200q): end the name with .csv", path)
		}
		s.trials.Journal = path
		return nil
	})
}
