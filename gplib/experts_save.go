package gplib

import (
	"context"
	"encoding/json"
	"fmt"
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
	text, err := readArchive(path)
	if err != nil {
		return nil, err
	}
	mix, err := decodeMixture(context.Background(), text, s.fitSettings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return mix, nil
}

func decodeMixture(ctx context.Context, text []byte, given fitSettings) (*Mixture, error) {
	var s savedMixture[json.RawMessage]
	switch err := json.Unmarshal(text, &s); {
	case s.Kind == modelKind:
		return nil, fmt.Errorf("the file holds a saved %s, not a mixture; open it with gp.Load", s.Kind)
	case s.Kind != mixtureKind:
		return nil, fmt.Errorf("the file holds a saved %.40s, which gp.LoadMixture does not open", s.Kind)
	case err != nil:
		return nil, damaged("a field has the wrong type")
	case len(s.Experts) > experts.Most || s.Asked < 0 || s.Asked > experts.Most:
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
