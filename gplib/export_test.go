package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
)

// Gradient returns the gradient of the evidence at the model's parameters, by key.
func (m *Model) Gradient(ctx context.Context) (map[string][]float64, error) {
	_, engine, err := m.fit.Objective()
	if err != nil {
		return nil, err
	}
	if e, ok := engine.(interface{ WithoutJitter() }); ok {
		e.WithoutJitter()
	}
	if e, ok := engine.(interface{ Precise() }); ok {
		e.Precise()
	}
	if _, err := engine.Evidence(ctx, m.fit.Theta); err != nil {
		return nil, err
	}
	grad := slices.Clone(m.fit.Theta)
	err = engine.Gradient(ctx, grad)
	return store.ByKey(m.fit.Params, grad), err
}

// Unwrap returns the fit behind a model.
func (m *Model) Unwrap() *model.Fit { return m.fit }

// Accepted lists the options of each call.
var Accepted = accepted

// DecodeModel opens the content of a saved file.
func DecodeModel(ctx context.Context, c store.Content) (*Model, error) {
	f, err := store.OpenModel(ctx, c, model.Functions{})
	return &Model{f}, err
}
