package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// An output is what fit or predict has to print. Any of its results may be nil.
type output struct {
	model        *gp.Model
	coefficients *table.Table // of its mean
	seconds      float64
	prediction   *gp.Prediction
	validation   *gp.CrossValidation
	warnings     []string // from reading
}

// The JSON of the commands may gain fields, and never loses one.
type (
	outputJSON struct {
		*modelJSON
		Warnings    []string        `json:"warnings"`
		Predictions []any           `json:"predictions"` // of numbers or of classes
		Validation  *validationJSON `json:"cross_validation,omitempty"`
	}
	modelJSON struct {
		Cov          string            `json:"cov"`
		Method       string            `json:"method"`
		Likelihood   string            `json:"likelihood"`
		Transform    string            `json:"transform,omitempty"`
		DF           float64           `json:"df,omitempty"` // of Student's t
		Classes      []string          `json:"classes,omitempty"`
		N            int               `json:"n"`
		LogEvidence  float64           `json:"log_evidence"`
		EvidenceKind gp.EvidenceKind   `json:"evidence_kind"`
		Parameters   map[string]any    `json:"parameters"` // a number or a list
		Lower        map[string]any    `json:"parameters_lower,omitempty"`
		Upper        map[string]any    `json:"parameters_upper,omitempty"`
		Mean         string            `json:"mean"`
		Coefficients []coefficientJSON `json:"coefficients"`
		Evaluations  int               `json:"evaluations"`
		Seconds      float64           `json:"seconds"`
		Notes        []string          `json:"notes"`
		Chains       *chainsJSON       `json:"chains,omitempty"`
	}
	chainsJSON struct {
		RHat        map[string]float64 `json:"r_hat"`
		ESS         map[string]float64 `json:"ess"`
		Divergences int                `json:"divergences"`
	}
	validationJSON struct {
		scoreJSON
		LogScoreSE *float64    `json:"log_score_se"`
		Folds      []scoreJSON `json:"folds"`
	}
	scoreJSON struct {
		N        int      `json:"n"`
		LogScore *float64 `json:"log_score"`
		RMSE     *float64 `json:"rmse,omitempty"`
		Coverage *float64 `json:"coverage,omitempty"`
		Accuracy *float64 `json:"accuracy,omitempty"`
		Brier    *float64 `json:"brier,omitempty"`
	}
	predictionJSON struct {
		Mean       float64 `json:"mean"`
		SD         float64 `json:"sd"`
		LatentSD   float64 `json:"latent_sd"`
		Lower      float64 `json:"lower"`
		Upper      float64 `json:"upper"`
		LatentMean float64 `json:"latent_mean"`
		Median     float64 `json:"median"`
	}
	classJSON struct {
		Class       string             `json:"class"`
		Probability map[string]float64 `json:"probability"`
		Lower       map[string]float64 `json:"probability_lower"`
		Upper       map[string]float64 `json:"probability_upper"`
		// Of the one latent function or, under the softmax, of each class's.
		LatentMean any         `json:"latent_mean"`
		LatentSD   any         `json:"latent_sd"`
		LatentCov  [][]float64 `json:"latent_cov,omitempty"`
	}
)

func (o *output) print(stdout, stderr io.Writer, asJSON bool) error {
	warnings := append([]string{}, o.warnings...)
	if o.model != nil {
		warnings = append(warnings, o.model.Warnings()...)
	}
	if o.prediction != nil {
		warnings = append(warnings, o.prediction.Warnings()...)
	}
	if o.validation != nil {
		warnings = append(warnings, o.validation.Warnings()...)
	}
	printWarnings(stderr, warnings)
	if asJSON {
		return newEncoder(stdout).Encode(outputJSON{o.modelJSON(), allWithFlags(warnings), newPredictionsJSON(o.prediction), newValidationJSON(o.validation)})
	}
	var parts []string
	if o.model != nil {
		parts = append(parts, withoutWarnings(o.model))
	}
	if o.validation != nil {
		parts = append(parts, withoutWarnings(o.validation))
	}
	if o.prediction != nil {
		parts = append(parts, withoutWarnings(o.prediction))
	}
	return printParts(stdout, parts)
}

func printWarnings(stderr io.Writer, warnings []string) {
	for _, w := range warnings {
		fmt.Fprintln(stderr, "warning:", withFlags(w))
	}
}

func printParts(stdout io.Writer, parts []string) error {
	_, err := fmt.Fprintln(stdout, strings.TrimRight(strings.Join(parts, "\n\n"), "\n"))
	return err
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// withoutWarnings returns a result's text less its warnings, which go to stderr.
func withoutWarnings(result interface {
	String() string
	Warnings() []string
}) string {
	text := result.String()
	for _, w := range result.Warnings() {
		text = strings.Replace(text, "\nwarning: "+w, "", 1)
	}
	return notesWithFlags(text)
}

func (o *output) modelJSON() *modelJSON {
	m := o.model
	if m == nil {
		return nil
	}
	chains, _ := m.Chains()
	notes := m.Notes()
	if o.validation != nil {
		notes = append(notes, o.validation.Notes()...)
	}
	return newModelJSON(gp.Group{
		Len: m.Len(), Cov: m.Cov(), Method: m.Method(), Likelihood: m.Likelihood(), DF: m.DF(), Classes: m.Classes(),
		LogEvidence: m.LogEvidence(), EvidenceKind: m.EvidenceKind(), Params: m.Params(), Chains: chains,
		Evaluations: m.Evaluations(), Notes: notes, Transform: m.Transform(), Seconds: o.seconds,
		Mean: m.Mean(), Coefficients: o.coefficients,
	})
}

func newModelJSON(g gp.Group) *modelJSON {
	j := &modelJSON{
		Cov: g.Cov, Method: g.Method, Likelihood: g.Likelihood, Transform: g.Transform, DF: g.DF, Classes: g.Classes,
		N: g.Len, LogEvidence: g.LogEvidence, EvidenceKind: g.EvidenceKind,
		Mean: g.Mean, Coefficients: newCoefficientsJSON(g.Coefficients),
		Parameters: map[string]any{}, Lower: map[string]any{}, Upper: map[string]any{},
		Evaluations: g.Evaluations, Seconds: g.Seconds, Notes: allWithFlags(g.Notes),
	}
	for _, p := range g.Params {
		shaped := func(values []float64) any {
			if p.Labels == nil {
				return values[0]
			}
			return values
		}
		j.Parameters[p.Key] = shaped(p.Values)
		if p.Lower != nil {
			j.Lower[p.Key], j.Upper[p.Key] = shaped(p.Lower), shaped(p.Upper)
		}
	}
	if c := g.Chains; c != nil {
		j.Chains = &chainsJSON{map[string]float64{}, map[string]float64{}, c.Divergences}
		for k, key := range c.Keys {
			if c.ESS[k] > 0 && c.RHat[k] < 1e300 { // a chain that never moved has neither
				j.Chains.RHat[key], j.Chains.ESS[key] = c.RHat[k], c.ESS[k]
			}
		}
	}
	return j
}

func newValidationJSON(c *gp.CrossValidation) *validationJSON {
	if c == nil {
		return nil
	}
	j := &validationJSON{scoreJSON: newScoreJSON(&c.Score), LogScoreSE: finite(c.LogScoreSE)}
	for _, fold := range c.Folds {
		j.Folds = append(j.Folds, newScoreJSON(fold))
	}
	return j
}

func newScoreJSON(s *gp.Score) scoreJSON {
	if s.Classes != nil {
		return scoreJSON{N: len(s.Class), LogScore: finite(s.LogScore), Accuracy: &s.Accuracy, Brier: &s.Brier}
	}
	return scoreJSON{N: len(s.Observed), LogScore: finite(s.LogScore), RMSE: finite(s.RMSE), Coverage: &s.Coverage}
}

// finite returns nil for a number that JSON cannot hold.
func finite(v float64) *float64 {
	if math.IsNaN(v - v) {
		return nil
	}
	return &v
}

func newPredictionsJSON(p *gp.Prediction) []any {
	rows := []any{}
	if p != nil {
		for i := range p.Mean {
			rows = append(rows, predictionJSON{p.Mean[i], p.SD[i], p.LatentSD[i], p.Lower[i], p.Upper[i], p.LatentMean[i], p.Median[i]})
		}
		for i := range p.Class {
			rows = append(rows, newClassJSON(p, i))
		}
	}
	return rows
}

func newClassJSON(p *gp.Prediction, i int) classJSON {
	byLabel := func(values []float64) map[string]float64 {
		labelled := map[string]float64{}
		for c, label := range p.Classes {
			labelled[label] = values[c]
		}
		return labelled
	}
	j := classJSON{Class: p.Class[i], Probability: byLabel(p.Probability[i]), Lower: byLabel(p.ProbabilityLower[i]), Upper: byLabel(p.ProbabilityUpper[i])}
	if p.LatentMean != nil {
		j.LatentMean, j.LatentSD = p.LatentMean[i], p.LatentSD[i]
		return j
	}
	sds := make([]float64, len(p.Classes))
	for c, row := range p.FunctionCov[i] {
		sds[c] = math.Sqrt(row[c])
	}
	j.LatentMean, j.LatentSD, j.LatentCov = byLabel(p.FunctionMean[i]), byLabel(sds), p.FunctionCov[i]
	return j
}
