package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/groups"
	"github.com/gpnb/gpnb/gplib/internal/mixture"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
)

// Save writes the model, with its data, to one file that [Load] and every later
// release can open. A Go function in the model is not saved; Load asks for it.
// A file that is not a saved model is never replaced.
func (m *Model) Save(path string) error { return store.Save(path, store.NewModel(m.fit)) }

// Save writes all the models, with their data, to one file that [LoadGroups] opens.
func (g *Groups) Save(path string) error { return store.Save(path, g.set.Saved) }

// Save writes the mixture, with its data, to one file that [LoadMixture] opens.
func (mix *Mixture) Save(path string) error { return mix.mixture.Save(path) }

// Save writes the embedding, with its data, to one file that [LoadEmbedding] opens.
func (e *Embedding) Save(path string) error { return e.embedding.Save(path) }

// Load opens a model that [Model.Save] wrote. It is not fitted again. A model
// that was made with Go functions needs the same ones.
//
// Options: [Term], [MeanFunc], [WithContext].
func Load(path string, opts ...Option) (*Model, error) {
	f, err := load("Load", path, opts, store.OpenModel)
	if err != nil {
		return nil, err
	}
	return &Model{f}, nil
}

// LoadGroups opens what [Groups.Save] wrote. Nothing is fitted again.
//
// Options: [Term], [MeanFunc], [WithContext].
func LoadGroups(path string, opts ...Option) (*Groups, error) {
	set, err := load("LoadGroups", path, opts, groups.Open)
	if err != nil {
		return nil, err
	}
	return &Groups{set}, nil
}

// LoadMixture opens a mixture that [Mixture.Save] wrote. It is not fitted again.
// One that was made with Go functions needs the same ones.
//
// Options: [Term], [MeanFunc], [WithContext].
func LoadMixture(path string, opts ...Option) (*Mixture, error) {
	m, err := load("LoadMixture", path, opts, mixture.Open)
	if err != nil {
		return nil, err
	}
	return newMixture(m), nil
}

// LoadEmbedding opens an embedding that [Embedding.Save] wrote. It is not fitted again.
//
// Options: [WithContext].
func LoadEmbedding(path string, opts ...Option) (*Embedding, error) {
	e, err := load("LoadEmbedding", path, opts, func(ctx context.Context, c store.Content, _ model.Functions) (*embedding.Embedding, error) {
		return embedding.Open(ctx, c)
	})
	if err != nil {
		return nil, err
	}
	return &Embedding{e}, nil
}

func load[T any](call, path string, opts []Option, open func(context.Context, store.Content, model.Functions) (*T, error)) (*T, error) {
	s, err := newSettings(call, opts)
	if err != nil {
		return nil, err
	}
	return store.Load(s.ctx, path, func(c store.Content) (*T, error) { return open(s.ctx, c, s.Spec.Functions) })
}
