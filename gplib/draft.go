package gplib

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A draft is a model before its fit: checked data, and what to do with it. It can
// be part of a task, as can its Settings and Data alone.
type draft struct {
	Cov      string
	Columns  []cov.Column
	Output   string
	Settings fitSettings
	Data     observations
	Warnings []string
}

// draft returns what fits the model afresh, for tasks to share.
func (m *Model) draft() draft {
	return draft{Cov: m.cov.Source, Columns: m.cov.Columns, Output: m.output, Settings: m.settings.shareable(), Data: m.data}
}

// model returns a model that has its data and settings, and no more.
func (d draft) model() *Model {
	return &Model{output: d.Output, settings: d.Settings, data: d.Data, warnings: slices.Clone(d.Warnings)}
}

// fit fits and reviews the model. Its chains, if any, run on the cluster.
func (d draft) fit(ctx context.Context, chainsOn task.Cluster) (*Model, error) {
	m := d.model()
	if err := m.fitWith(ctx, d.Cov, d.Columns, chainsOn); err != nil {
		return nil, err
	}
	if err := m.review(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

// seconds guesses the time of the fit on one core, to within ten times or so.
func (d draft) seconds() float64 {
	n := float64(min(d.Data.len(), denseRows))
	evaluations := 8 * float64(len(d.Cov)/4+len(d.Columns)) // a longer string has more to fit
	if d.Settings.thorough {
		evaluations *= 5
	}
	if d.Settings.bayes {
		evaluations += 10_000
	}
	if t := d.Settings.response.traits(); t.likelihood != "gaussian" {
		evaluations *= 10 * float64(t.functions)
	}
	return evaluations * (1e-5 + 3e-9*n*n + 2e-11*n*n*n)
}

// bytes guesses the most memory that the fit takes.
func (d draft) bytes() float64 {
	bytes := exact.Bytes(min(d.Data.len(), denseRows))
	if t := d.Settings.response.traits(); t.likelihood != "gaussian" {
		bytes = 4 * float64(t.functions) * exact.Bytes(min(d.Data.len(), int(slices.Max(denseLimit))))
	}
	return bytes
}

// shareable returns settings for tasks side by side: like a user's term, the mean
// function is then called by one at a time.
func (s fitSettings) shareable() fitSettings {
	if f := s.meanFunc; f != nil {
		var oneAtATime sync.Mutex
		s.meanFunc = func(x []float64) float64 {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return f(x)
		}
	}
	return s
}

// checkPortable refuses settings that another process could not follow.
func (s fitSettings) checkPortable() error {
	const why = "is Go code that exists only in this process, so the gpnb that a cluster runs cannot call it"
	switch {
	case len(s.terms) > 0:
		return fmt.Errorf("the term %q %s; use built-in terms, or leave out gp.On", s.terms[0].Name, why)
	case s.meanFunc != nil:
		return fmt.Errorf("the mean function %s; subtract it from y first, use gp.Mean, or leave out gp.On", why)
	}
	return nil
}

type portableSettings struct {
	Likelihood, Mean, Method, Optimizer string
	Classes                             []string
	Thorough, Bayes                     bool
	Draws, InducingCount                int
	Seed                                uint64
	InducingPoints                      cov.Points
}

// Embedded in a struct, these two types would lend it their methods: name the field.

func (s fitSettings) MarshalJSON() ([]byte, error) {
	if err := s.checkPortable(); err != nil {
		return nil, err
	}
	if s.inducing.data != nil {
		return nil, errors.New("on a cluster, this call takes only a number for gp.Inducing")
	}
	t := s.response.traits()
	return json.Marshal(portableSettings{t.likelihood, s.mean, s.method, s.optimizer, t.classes, s.thorough, s.bayes, s.draws, s.inducing.count, s.seed, s.inducing.points})
}

func (s *fitSettings) UnmarshalJSON(text []byte) error {
	var p portableSettings
	if err := task.Decode(text, &p); err != nil {
		return err
	}
	r, err := newResponse(p.Likelihood, p.Classes)
	*s = fitSettings{
		response: r, mean: p.Mean, method: p.Method, optimizer: p.Optimizer, thorough: p.Thorough, bayes: p.Bayes,
		draws: p.Draws, seed: p.Seed, inducing: inducing{count: p.InducingCount, points: p.InducingPoints},
	}
	return err
}

type portableObservations struct {
	X         cov.Points
	Y, Errors []float64
	Rows      []int
}

func (o observations) MarshalJSON() ([]byte, error) {
	return json.Marshal(portableObservations{o.x, o.y, o.errors, o.rows})
}

func (o *observations) UnmarshalJSON(text []byte) error {
	var p portableObservations
	err := task.Decode(text, &p)
	*o = observations{p.X, p.Y, p.Errors, p.Rows}
	return err
}
