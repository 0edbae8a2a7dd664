package store

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Groups are the models of some groups in a file.
type Groups struct {
	Kind     modelfile.Kind `json:"kind"`
	By       string         `json:"by"`
	Numeric  bool           `json:"numeric,omitempty"` // the names are numbers
	Warnings []string       `json:"warnings,omitempty"`
	Groups   []Group        `json:"groups"`
}

func (g Groups) kind() modelfile.Kind { return g.Kind }

// A Group has a model or an error.
type Group struct {
	Name   string  `json:"name"`
	Rows   int     `json:"rows"` // before any were dropped
	Error  string  `json:"error,omitempty"`
	Fitted *Fitted `json:"fitted,omitempty"`
}

// Fitted is a model, and what only its posterior could tell.
type Fitted struct {
	Model    Model          `json:"model"`
	Evidence infer.Evidence `json:"evidence_kind"`
	Warnings []string       `json:"warnings,omitempty"`
	Seconds  float64        `json:"-"`
	// Coefficients are those of a mean that the user named.
	Coefficients []model.Coefficient `json:"coefficients,omitempty"`

	DF float64 `json:"df,omitempty"` // in format 1 only
}

// DecodeGroups returns the groups in a file's content, in the latest format.
func DecodeGroups(ctx context.Context, c Content, given model.Functions) (Groups, error) {
	g, err := decode[Groups](ctx, c, modelfile.Groups)
	if err != nil {
		return g, err
	}
	fitted := list.Filter(g.Groups, func(group Group) bool { return group.Fitted != nil })
	if len(fitted) == 0 {
		return g, Damaged("it has no group with a model")
	}
	for _, group := range fitted {
		f := group.Fitted
		if len(f.Model.Inputs) != len(fitted[0].Fitted.Model.Inputs) {
			return g, Damaged("its groups do not agree")
		}
		if f.DF != 0 && f.Model.Parameters != nil {
			f.Model.Parameters[likelihood.KeyPrefix+"df"] = []float64{f.DF}
			f.DF = 0
		}
		if err := f.Model.upgrade(ctx, c.Version, given); err != nil {
			return g, err
		}
	}
	return g, nil
}

// A Mixture is one in a file.
type Mixture struct {
	Kind     modelfile.Kind `json:"kind"`
	Asked    int            `json:"asked,omitempty"`
	Gate     experts.Gate   `json:"gate,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Single   Model          `json:"single"`
	Experts  []Model        `json:"experts,omitempty"` // unless the single model is the only one
}

func (m Mixture) kind() modelfile.Kind { return m.Kind }

// DecodeMixture returns the mixture in a file's content, in the latest format.
func DecodeMixture(ctx context.Context, c Content, given model.Functions) (Mixture, error) {
	m, err := decode[Mixture](ctx, c, modelfile.Mixture)
	if err != nil {
		return m, err
	}
	if len(m.Experts) > experts.Most || m.Asked < 0 || m.Asked > experts.Most {
		return m, Damaged("it has too many experts")
	}
	for k := range m.Experts {
		if err := m.Experts[k].upgrade(ctx, c.Version, given); err != nil {
			return m, err
		}
	}
	err = m.Single.upgrade(ctx, c.Version, given)
	return m, err
}

// An Embedding is one in a file. Points are held dimension by dimension.
type Embedding struct {
	Kind        modelfile.Kind       `json:"kind"`
	Cov         string               `json:"cov"`
	Parameters  map[string][]float64 `json:"parameters"`
	Iterations  int                  `json:"iterations"`
	Evaluations int                  `json:"evaluations"`
	Warnings    []string             `json:"warnings,omitempty"`
	Latent      cov.Points           `json:"latent"`
	LatentSD    cov.Points           `json:"latent_sd,omitempty"`
	Inducing    cov.Points           `json:"inducing,omitempty"`
	Scaled      bool                 `json:"scaled"`
	Columns     []Input              `json:"columns"`
	Rows        []int                `json:"rows"`
	GivenRows   int                  `json:"given_rows"`
	LabelName   string               `json:"label_name,omitempty"`
	Labels      []string             `json:"labels,omitempty"`
}

func (e Embedding) kind() modelfile.Kind { return e.Kind }

// DecodeEmbedding returns the embedding in a file's content. All formats have it alike.
func DecodeEmbedding(ctx context.Context, c Content) (Embedding, error) {
	return decode[Embedding](ctx, c, modelfile.Embedding)
}
