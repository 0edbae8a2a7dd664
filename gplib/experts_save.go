package gplib

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/experts"
)

const mixtureKind = "mixture"

// savedMixture is a mixture in a file, with each model as M. docs/experts.md describes it.
type savedMixture[M any] struct {
	Kind     string       `json:"kind"`
	Asked    int          `json:"asked,omitempty"`
	Gate     experts.Gate `json:"gate,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
	Single   M            `json:"single"`
	Experts  []M          `json:"experts,omitempty"` // unless the single model is the only one
}

// Save writes the mixture, with its data, to one file that [LoadMixture] opens.
func (mix *Mixture) Save(path string) error {
	s := savedMixture[savedModel]{Kind: mixtureKind, Asked: mix.asked, Gate: mix.gate, Warnings: mix.warnings, Single: mix.single.saved()}
	if len(mix.experts) > 1 {
		s.Experts = apply(mix.experts, (*Model).saved)
	}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return writeArchive(path, text)
}

// LoadMixture opens a mixture that [Mixture.Save] wrote. It is not fitted again.
// One that was made with Go functions needs the same ones.
//
// Options: [Term], [MeanFunc].
func LoadMixture(path string, opts ...Option) (*Mixture, error) {
	s, err := newSettings("LoadMixture", opts, "Term", "MeanFunc")
	if err != nil {
		return nil, err
	}
	return load(path, func(text []byte) (*Mixture, error) { return decodeMixture(context.Background(), text, s.fitSettings) })
}

func decodeMixture(ctx context.Context, text []byte, given fitSettings) (*Mixture, error) {
	var s savedMixture[json.RawMessage]
	err := json.Unmarshal(text, &s)
	if err := checkDecoded(s.Kind, mixtureKind, err); err != nil {
		return nil, err
	}
	if len(s.Experts) > experts.Most || s.Asked < 0 || s.Asked > experts.Most {
		return nil, damaged("it has too many experts")
	}
	var models []*Model
	for _, text := range slices.Insert(s.Experts, 0, s.Single) {
		m, err := decodeModel(ctx, text, given)
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	mix := &Mixture{single: models[0], experts: models[min(1, len(s.Experts)):], gate: s.Gate, asked: s.Asked, warnings: s.Warnings}
	if !mix.consistent() {
		return nil, damaged("its gate and its experts do not agree")
	}
	return mix, nil
}

func (mix *Mixture) consistent() bool {
	one := mix.single
	if !one.gaussian() || !mix.gate.Valid(len(one.data.x)) || len(mix.experts) != len(mix.gate)+1 {
		return false
	}
	for _, s := range mix.gate {
		if slices.ContainsFunc(s.Columns, func(j int) bool { return !slices.Contains(one.numericColumns(), j) }) {
			return false
		}
	}
	alike := func(a, b cov.Column) bool { return a.Time == b.Time && slices.Equal(a.Levels, b.Levels) }
	return slices.EqualFunc(mix.experts, mix.gate.Rows(one.data.x), func(e *Model, rows []int) bool {
		return e.gaussian() && e.Len() == len(rows) && len(e.theta) == len(one.theta) && slices.EqualFunc(e.cov.Columns, one.cov.Columns, alike)
	})
}
