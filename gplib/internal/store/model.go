package store

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/internal/days"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// A Model is a fit in a file: without the n×n factor, which one factorisation brings back.
type Model struct {
	Kind        modelfile.Kind       `json:"kind"`
	Cov         string               `json:"cov"`
	Parameters  map[string][]float64 `json:"parameters"`
	UserTerms   []string             `json:"user_terms,omitempty"`
	Likelihood  string               `json:"likelihood,omitempty"` // unless it is the default
	Classes     []string             `json:"classes,omitempty"`    // which y indexes
	Transform   string               `json:"transform,omitempty"`
	Mean        Mean                 `json:"mean"`
	SharedNoise float64              `json:"shared_noise,omitempty"`
	Method      string               `json:"method"`
	Evidence    float64              `json:"log_evidence"` // at the parameters
	Fit         Settings             `json:"fit"`
	Warnings    []string             `json:"warnings,omitempty"`
	Notes       []string             `json:"notes,omitempty"`
	Output      string               `json:"output"`
	Inputs      []Input              `json:"inputs"`
	Y           []float64            `json:"y"`
	Extras      obs.Extras           `json:"extras,omitempty"`
	Inducing    *Inducing            `json:"inducing,omitempty"`
	Average     *Average             `json:"average,omitempty"`
	Chains      *Chains              `json:"chains,omitempty"`

	Errors []float64 `json:"errors,omitempty"` // in format 1 only
}

func (m Model) kind() modelfile.Kind { return m.Kind }

// A Mean is a [mean.Func] in a file.
type Mean struct {
	Name     string       `json:"name"`
	Constant float64      `json:"level"`
	Trend    *Trend       `json:"trend,omitempty"`
	Design   *mean.Design `json:"design,omitempty"`   // of a formula
	Function bool         `json:"function,omitempty"` // one of the user's is added
}

// A Trend is a [cov.Trend] in a file.
type Trend struct {
	Degree  int       `json:"degree"`
	SD      float64   `json:"sd"`
	Columns []int     `json:"columns"`
	Centres []float64 `json:"centres"`
	Scales  []float64 `json:"scales"`
}

// newTrend leaves out a formula's, which follows from its design.
func newTrend(t *cov.Trend) *Trend {
	if t == nil || t.Basis != nil {
		return nil
	}
	return &Trend{Degree: t.Degree, SD: t.SD, Columns: t.Columns, Centres: t.Centres, Scales: t.Scales}
}

func (t *Trend) restore() *cov.Trend {
	if t == nil {
		return nil
	}
	return &cov.Trend{Degree: t.Degree, SD: t.SD, Columns: t.Columns, Centres: t.Centres, Scales: t.Scales}
}

// Settings are what fitting the model again needs, as a backtest does.
type Settings struct {
	Method      string `json:"method"`
	Optimizer   string `json:"optimizer"`
	Thorough    bool   `json:"thorough,omitempty"`
	BestFit     bool   `json:"best_fit,omitempty"`
	Bayes       bool   `json:"bayes,omitempty"`
	Draws       int    `json:"draws,omitempty"`
	Seed        uint64 `json:"seed"`
	Evaluations int    `json:"evaluations"`
}

// An Input is a column with its values.
type Input struct {
	Name   string    `json:"name"`
	Time   bool      `json:"time,omitempty"`
	Zone   days.Zone `json:"zone,omitempty"`
	Levels []string  `json:"levels,omitempty"`
	Origin float64   `json:"origin"`
	Aside  bool      `json:"aside,omitempty"`
	Values []float64 `json:"values"`
}

// Inducing are a model's inducing points, and how they came about.
type Inducing struct {
	Points cov.Points `json:"points"`
	Given  bool       `json:"given,omitempty"`
	Count  int        `json:"count,omitempty"` // that was asked for
}

// Chains are the draws of the fitted parameters.
type Chains struct {
	LogEvidence float64                  `json:"log_evidence"`
	Divergences int                      `json:"divergences"`
	Draws       map[string][][][]float64 `json:"draws"` // by key, element, chain and draw
}

// NewModel returns the record of a fit.
func NewModel(f *model.Fit) Model {
	spec := f.Spec
	m := Model{
		Kind:        modelfile.Model,
		Cov:         spec.Cov,
		Parameters:  ByKey(f.Params, f.Theta),
		Classes:     spec.Classes,
		Mean:        Mean{Name: f.Mean.Name(), Constant: f.Mean.Constant, Trend: newTrend(f.Mean.Trend), Design: f.Mean.Design, Function: f.Mean.User != nil},
		Transform:   spec.Transform,
		SharedNoise: spec.SharedNoise,
		Method:      f.Solver.Method,
		Evidence:    f.BestLogEvidence(),
		Fit: Settings{
			Method: spec.Method, Optimizer: spec.Optimizer, Thorough: spec.Thorough, BestFit: spec.BestFit,
			Bayes: spec.Bayes, Draws: spec.Draws, Seed: spec.Seed, Evaluations: f.Evaluations,
		},
		Warnings: f.Found().Warnings,
		Notes:    f.Findings.Notes,
		Output:   spec.Output,
		Inputs:   NewInputs(spec.Columns, f.Rows.X),
		Y:        f.Rows.Y,
		Extras:   f.Rows.Extras,
		Average:  newAverage(f.Estimate),
		Chains:   newChains(f.Estimate),
	}
	if f.Likelihood.Kind != likelihood.Catalog[0] {
		m.Likelihood = f.Likelihood.String()
	}
	for _, t := range f.Cov.Terms {
		if t.Kind.Signature != "" {
			m.UserTerms = append(m.UserTerms, t.Kind.Signature)
		}
	}
	if f.Solver.Inducing != nil {
		m.Inducing = &Inducing{Points: f.Solver.Inducing, Given: spec.Inducing.Points != nil, Count: spec.Inducing.Count}
	}
	return m
}

func newChains(e *model.Estimate) *Chains {
	if e.Chains == nil {
		return nil
	}
	c := &Chains{LogEvidence: e.Chains.LogEvidence, Divergences: e.Chains.Divergences, Draws: map[string][][][]float64{}}
	for i, p := range e.Params {
		if !p.Fixed {
			c.Draws[p.Key] = append(c.Draws[p.Key], e.ParamChains(i))
		}
	}
	return c
}

// NewInputs returns the records of some columns.
func NewInputs(columns []cov.Column, x cov.Points) []Input {
	return list.Make(len(columns), func(j int) Input {
		c := columns[j]
		return Input{Name: c.Name, Time: c.Time, Zone: c.Zone, Levels: c.Levels, Origin: c.Origin, Aside: c.Aside, Values: x[j]}
	})
}

// SplitInputs is the inverse of [NewInputs].
func SplitInputs(inputs []Input) (columns []cov.Column, x cov.Points) {
	for _, in := range inputs {
		columns = append(columns, cov.Column{Name: in.Name, Time: in.Time, Zone: in.Zone, Levels: in.Levels, Origin: in.Origin, Aside: in.Aside})
		x = append(x, in.Values)
	}
	return columns, x
}

// ByKey returns theta as a file holds it.
func ByKey(params []param.Param, theta []float64) map[string][]float64 {
	values := map[string][]float64{}
	for i, p := range params {
		values[p.Key] = append(values[p.Key], theta[i])
	}
	return values
}

// inOrder puts values that are saved by key in the order of theta. It leaves a
// zero for a parameter that is missing and optional.
func inOrder[T any](params []param.Param, saved map[string][]T, optional func(param.Param) bool) ([]T, error) {
	values := make([]T, len(params))
	for i, p := range params {
		switch elements, k := saved[p.Key], max(0, p.Element); {
		case k < len(elements):
			values[i] = elements[k]
		case optional == nil || !optional(p):
			return nil, Damaged("it lacks the parameter " + p.String())
		}
	}
	return values, nil
}

// Theta returns saved parameters in their order.
func Theta(params []param.Param, saved map[string][]float64) ([]float64, error) {
	theta, err := inOrder(params, saved, nil)
	if err != nil || !possible(params, theta) {
		return nil, errParameters
	}
	return theta, nil
}

var errParameters = Damaged("its parameters do not suit its covariance")

func possible(params []param.Param, theta []float64) bool {
	return !slices.ContainsFunc(list.Indices(len(theta)), func(i int) bool { return theta[i] < 0 && params[i].Role.Positive() })
}
