package gplib

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
)

const embeddingKind = "embedding"

// savedEmbedding is an embedding in a file. Points are held dimension by dimension.
type savedEmbedding struct {
	Kind        string               `json:"kind"`
	Cov         string               `json:"cov"`
	Parameters  map[string][]float64 `json:"parameters"`
	Iterations  int                  `json:"iterations"`
	Evaluations int                  `json:"evaluations"`
	Warnings    []string             `json:"warnings,omitempty"`
	Latent      cov.Points           `json:"latent"`
	LatentSD    cov.Points           `json:"latent_sd,omitempty"`
	Inducing    cov.Points           `json:"inducing,omitempty"`
	Scaled      bool                 `json:"scaled"`
	Columns     []savedInput         `json:"columns"`
	Rows        []int                `json:"rows"`
	GivenRows   int                  `json:"given_rows"`
	LabelName   string               `json:"label_name,omitempty"`
	Labels      []string             `json:"labels,omitempty"`
}

// Save writes the embedding, with its data, to one file that [LoadEmbedding] opens.
func (e *Embedding) Save(path string) error {
	d := e.data
	s := savedEmbedding{
		Kind: embeddingKind, Cov: e.cov.Source, Parameters: map[string][]float64{}, Iterations: e.iterations, Evaluations: e.evaluations,
		Warnings: e.warnings, Latent: e.solution.X, LatentSD: e.solution.SD, Inducing: e.solution.Inducing,
		Scaled: d.scaled, Columns: saveInputs(d.columns, d.values), Rows: d.rows, GivenRows: d.given, LabelName: d.labelName, Labels: d.labels,
	}
	for _, p := range e.Params() {
		s.Parameters[p.Key] = p.Values
	}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return writeArchive(path, text)
}

// LoadEmbedding opens an embedding that [Embedding.Save] wrote. It is not fitted again.
func LoadEmbedding(path string, opts ...Option) (*Embedding, error) {
	if _, err := newSettings("LoadEmbedding", opts); err != nil {
		return nil, err
	}
	return load(path, func(text []byte) (*Embedding, error) { return decodeEmbedding(context.Background(), text) })
}

func decodeEmbedding(ctx context.Context, text []byte) (*Embedding, error) {
	var s savedEmbedding
	err := json.Unmarshal(text, &s)
	if err := checkDecoded(s.Kind, embeddingKind, err); err != nil {
		return nil, err
	}
	if !s.consistent() {
		return nil, damaged("its columns do not agree")
	}
	d := &embedData{rows: s.Rows, given: s.GivenRows, scaled: s.Scaled, labelName: s.LabelName, labels: s.Labels}
	for _, c := range s.Columns {
		d.columns, d.values = append(d.columns, cov.Column{Name: c.Name, Time: c.Time}), append(d.values, c.Values)
	}
	if d.standardise() != nil || len(d.varying) <= len(s.Latent) {
		return nil, damaged("too few of its columns vary")
	}
	e := &Embedding{
		data: d, solution: lvm.Solution{X: s.Latent, SD: s.LatentSD, Inducing: s.Inducing},
		iterations: s.Iterations, evaluations: s.Evaluations, warnings: s.Warnings,
	}
	if e.cov, err = bindLatent(s.Cov, s.Latent, e.solution.Variational()); err != nil {
		return nil, err
	}
	if e.solution.Theta, err = byParam(e.cov, s.Parameters, nil); err != nil || !validTheta(e.cov, e.solution.Theta) {
		return nil, damaged("its parameters do not suit its covariance")
	}
	inducing := 0
	if e.solution.Variational() {
		inducing = s.Inducing.Len()
	}
	if err := reserve(lvm.Bytes(e.Len(), d.y.Cols, len(s.Latent), inducing), "the embedding", "open it on a machine with more memory"); err != nil {
		return nil, err
	}
	if err := e.solve(ctx); err != nil {
		return nil, err
	}
	return e, nil
}

// consistent reports whether all the lengths agree.
func (s *savedEmbedding) consistent() bool {
	n, dims := len(s.Rows), len(s.Latent)
	shaped := func(x cov.Points, dims, n int) bool {
		huge := func(v float64) bool { return math.Abs(v) > maxMagnitude }
		return dims > 0 && n > 0 && len(x) == dims && !slices.ContainsFunc(x, func(v []float64) bool { return len(v) != n || slices.ContainsFunc(v, huge) })
	}
	values := apply(s.Columns, func(c savedInput) []float64 { return c.Values })
	if dims > maxLatentDims || !shaped(s.Latent, dims, n) || !shaped(values, len(values), n) || s.Labels != nil && len(s.Labels) != n ||
		slices.Min(s.Rows) < 0 || slices.Max(s.Rows) >= s.GivenRows {
		return false
	}
	if s.LatentSD == nil && s.Inducing == nil {
		return true
	}
	return shaped(s.LatentSD, dims, n) && len(s.Inducing) == dims && s.Inducing.Len() <= maxEmbedInducing && shaped(s.Inducing, dims, s.Inducing.Len())
}
