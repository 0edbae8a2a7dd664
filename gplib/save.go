package gplib

import (
	"encoding/json"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// savedModel is a model in a file. docs/files.md describes it.
type savedModel struct {
	Kind       string               `json:"kind"`
	Cov        string               `json:"cov"`
	Parameters map[string][]float64 `json:"parameters"`
	UserTerms  []string             `json:"user_terms,omitempty"`
	Likelihood string               `json:"likelihood,omitempty"` // unless it is the Gaussian
	Classes    []string             `json:"classes,omitempty"`    // which y indexes
	Mean       savedMean            `json:"mean"`
	Method     string               `json:"method"`
	Evidence   float64              `json:"log_evidence"` // at the parameters
	Fit        savedFit             `json:"fit"`
	Warnings   []string             `json:"warnings,omitempty"`
	Notes      []string             `json:"notes,omitempty"`
	Output     string               `json:"output"`
	Inputs     []savedInput         `json:"inputs"`
	Y          []float64            `json:"y"`
	Errors     []float64            `json:"errors,omitempty"`
	Inducing   *savedInducing       `json:"inducing,omitempty"`
	Chains     *savedChains         `json:"chains,omitempty"`
}

type savedMean struct {
	Name  string      `json:"name"`
	Level float64     `json:"level"`
	Trend *savedTrend `json:"trend,omitempty"`
}

type savedTrend struct {
	Degree  int       `json:"degree"`
	SD      float64   `json:"sd"`
	Columns []int     `json:"columns"`
	Centres []float64 `json:"centres"`
	Scales  []float64 `json:"scales"`
}

// savedFit is what fitting the model again needs, as Backtest does.
type savedFit struct {
	Method      string `json:"method"`
	Optimizer   string `json:"optimizer"`
	Thorough    bool   `json:"thorough,omitempty"`
	Bayes       bool   `json:"bayes,omitempty"`
	Draws       int    `json:"draws,omitempty"`
	Seed        uint64 `json:"seed"`
	Evaluations int    `json:"evaluations"`
}

type savedInput struct {
	Name   string    `json:"name"`
	Time   bool      `json:"time,omitempty"`
	Levels []string  `json:"levels,omitempty"`
	Origin float64   `json:"origin"`
	Values []float64 `json:"values"`
}

type savedChains struct {
	LogEvidence float64                  `json:"log_evidence"`
	Divergences int                      `json:"divergences"`
	Draws       map[string][][][]float64 `json:"draws"` // by key, element, chain and draw
}

const modelKind = "model"

// Save writes the model, with its data, to one file that [Load] and every later
// release can open. A Go function in the model is not saved; Load asks for it.
func (m *Model) Save(path string) error {
	text, err := json.Marshal(m.saved())
	if err != nil {
		return err
	}
	return writeArchive(path, text)
}

func (m *Model) saved() savedModel {
	set := m.settings
	s := savedModel{
		Kind: modelKind, Cov: m.cov.Source, Parameters: map[string][]float64{}, Method: m.Method(), Evidence: m.posterior.LogEvidence(),
		Mean:     savedMean{m.mean.name, m.mean.level, (*savedTrend)(m.mean.trend)},
		Fit:      savedFit{set.method, set.optimizer, set.thorough, set.bayes, set.draws, set.seed, m.Evaluations()},
		Warnings: m.warnings, Notes: m.notes, Output: m.output, Y: m.data.y, Errors: m.data.errors,
	}
	if !m.gaussian() {
		s.Likelihood, s.Classes = m.Likelihood(), m.traits().classes
	}
	for _, p := range m.Params() {
		s.Parameters[p.Key] = p.Values
	}
	for _, t := range m.cov.Terms {
		if t.Kind.Signature != "" {
			s.UserTerms = append(s.UserTerms, t.Kind.Signature)
		}
	}
	s.Inputs, s.Inducing = saveInputs(m.cov.Columns, m.data.x), m.saveInducing()
	if m.chains != nil {
		s.Chains = &savedChains{m.chains.LogEvidence, m.chains.Divergences, map[string][][][]float64{}}
		for i, p := range m.cov.Params {
			if !p.Fixed {
				s.Chains.Draws[p.Key] = append(s.Chains.Draws[p.Key], m.paramChains(i))
			}
		}
	}
	return s
}

func saveInputs(columns []cov.Column, x cov.Points) []savedInput {
	inputs := make([]savedInput, len(columns))
	for j, c := range columns {
		inputs[j] = savedInput{c.Name, c.Time, c.Levels, c.Origin, x[j]}
	}
	return inputs
}
