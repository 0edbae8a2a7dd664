package gplib

import (
	"context"
	"slices"
)

// Gradient returns the gradient of the evidence at the model's parameters, by key.
func (m *Model) Gradient(ctx context.Context) (map[string][]float64, error) {
	_, engine, err := m.explorer()
	if err != nil {
		return nil, err
	}
	if e, ok := engine.(interface{ WithoutJitter() }); ok {
		e.WithoutJitter()
	}
	if e, ok := engine.(interface{ Precise() }); ok {
		e.Precise()
	}
	if _, err := engine.Evidence(ctx, m.theta); err != nil {
		return nil, err
	}
	grad, byKey := slices.Clone(m.theta), map[string][]float64{}
	err = engine.Gradient(ctx, grad)
	for i, p := range m.cov.Params {
		byKey[p.Key] = append(byKey[p.Key], grad[i])
	}
	return byKey, err
}

// Unseal returns the model inside a saved file.
var Unseal = unseal

// DecodeModel opens what Unseal returns.
func DecodeModel(ctx context.Context, text []byte) (*Model, error) {
	return decodeModel(ctx, text, fitSettings{})
}
