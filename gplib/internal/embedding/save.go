package embedding

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Params describes theta.
func (e *Embedding) Params() []param.Param { return fit.Problem{Cov: e.Cov}.Params() }

// Save writes the embedding to a file.
func (e *Embedding) Save(path string) error {
	d := e.Data
	return store.Save(path, store.Embedding{
		Kind: modelfile.Embedding, Cov: e.Cov.Source, Parameters: store.ByKey(e.Params(), e.Theta),
		Iterations: e.Iterations, Evaluations: e.Evaluations, Warnings: e.Warnings,
		Latent: e.X, LatentSD: e.SD, Inducing: e.Inducing,
		Scaled: d.Scaled, Columns: store.NewInputs(d.Columns, d.Values), Rows: d.Rows, GivenRows: d.Given,
		LabelName: d.LabelName, Labels: d.Labels,
	})
}

// Open returns the embedding in a file's content.
func Open(ctx context.Context, c store.Content) (*Embedding, error) {
	s, err := store.DecodeEmbedding(ctx, c)
	if err != nil {
		return nil, err
	}
	d := &Data{Rows: s.Rows, Given: s.GivenRows, Scaled: s.Scaled, LabelName: s.LabelName, Labels: s.Labels}
	d.Columns, d.Values = store.SplitInputs(s.Columns)
	for j := range d.Columns {
		d.Columns[j].Levels = nil
	}
	if !consistent(s, d.Values) {
		return nil, store.Damaged("its columns do not agree")
	}
	if err := d.standardise(); err != nil || len(d.Varying) <= len(s.Latent) {
		return nil, store.Damaged("too few of its columns vary")
	}
	e := Embedding{
		Data: d, Solution: lvm.Solution{X: s.Latent, SD: s.LatentSD, Inducing: s.Inducing},
		Iterations: s.Iterations, Evaluations: s.Evaluations, Warnings: s.Warnings,
	}
	e.Cov, err = bind(s.Cov, s.Latent, e.Variational())
	if err != nil {
		return nil, err
	}
	e.Theta, err = store.Theta(e.Params(), s.Parameters)
	if err != nil {
		return nil, err
	}
	inducing := 0
	if e.Variational() {
		inducing = s.Inducing.Len()
	}
	bytes := lvm.Bytes(d.Len(), d.Y.Cols, len(s.Latent), inducing)
	if err := budget.Reserve(bytes, "the embedding", "open it on a machine with more memory"); err != nil {
		return nil, err
	}
	return solve(ctx, e)
}

// consistent reports whether all the lengths agree.
func consistent(s store.Embedding, values cov.Points) bool {
	n, dims := len(s.Rows), len(s.Latent)
	switch {
	case dims > maxDims || !shaped(s.Latent, dims, n) || !shaped(values, len(values), n):
		return false
	case s.Labels != nil && len(s.Labels) != n || slices.Min(s.Rows) < 0 || slices.Max(s.Rows) >= s.GivenRows:
		return false
	case s.LatentSD == nil && s.Inducing == nil:
		return true
	}
	return shaped(s.LatentSD, dims, n) && len(s.Inducing) == dims &&
		s.Inducing.Len() <= maxInducing && shaped(s.Inducing, dims, s.Inducing.Len())
}

func shaped(x cov.Points, dims, n int) bool {
	return dims > 0 && n > 0 && len(x) == dims && !slices.ContainsFunc(x, func(v []float64) bool { return !store.Usable(v, n) })
}
