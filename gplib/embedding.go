package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// An Embedding holds latent coordinates for the rows of some data, and the map
// from the latent space back to the data. It is immutable.
type Embedding struct{ embedding *embedding.Embedding }

// Latent returns the coordinates of each row; in the variational method, their means.
func (e *Embedding) Latent() [][]float64 { return obs.ByRow(e.embedding.X) }

// LatentSD returns the standard deviation of each coordinate, or nil for the exact method.
func (e *Embedding) LatentSD() [][]float64 {
	if !e.embedding.Variational() {
		return nil
	}
	return obs.ByRow(e.embedding.SD)
}

// Len returns the number of rows that were embedded.
func (e *Embedding) Len() int { return e.embedding.Data.Len() }

// Rows returns the place in the data of each embedded row, counting from 0. It
// has gaps where rows were dropped.
func (e *Embedding) Rows() []int { return slices.Clone(e.embedding.Data.Rows) }

// Columns returns the names of the columns that were embedded.
func (e *Embedding) Columns() []string { return obs.Names(e.embedding.Data.Columns) }

// Cov returns the covariance with every parameter fixed at its value, in full precision.
func (e *Embedding) Cov() string { return e.embedding.Cov.Format(e.embedding.Theta, 0) }

// Params returns the parameters of the covariance, left to right.
func (e *Embedding) Params() []Param {
	return listParams(e.embedding.Params(), e.embedding.Theta, nil, nil)
}

// Param returns one number by its key, as [Model.Param] does.
func (e *Embedding) Param(key string) (float64, error) {
	return paramValue(e.embedding.Params(), e.embedding.Theta, key)
}

// Method returns "exact" or "variational".
func (e *Embedding) Method() string {
	if e.embedding.Variational() {
		return "variational"
	}
	return "exact"
}

// LogLikelihood returns log p(Y | X) of the centred and scaled data at the fitted
// coordinates X. In the variational method it stands for log p(Y), with X integrated out.
func (e *Embedding) LogLikelihood() float64 { return e.embedding.LogLikelihood }

// EvidenceKind says whether LogLikelihood is exact. The variational method gives a
// lower bound for one se term plus noise, and an approximation to it for other strings.
func (e *Embedding) EvidenceKind() EvidenceKind {
	switch {
	case !e.embedding.Variational():
		return Exact
	case lvm.ClosedForm(e.embedding.Cov):
		return LowerBound
	}
	return Approximate
}

// Iterations returns how many steps the fit took.
func (e *Embedding) Iterations() int { return e.embedding.Iterations }

// Evaluations returns how often the fit computed the likelihood and its gradient.
func (e *Embedding) Evaluations() int { return e.embedding.Evaluations }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the fit.
func (e *Embedding) Warnings() []string { return slices.Clone(e.embedding.Warnings) }

// Relevance returns, for each dimension, how many of its lengths the points
// spread over, as a share of the most in any dimension. Near 0 the data do not
// need it. A dimension that has no length counts its spread alone.
func (e *Embedding) Relevance() []float64 { return e.embedding.Relevance() }

// Table returns the coordinates of each row, with their standard deviations and
// the row's label if there are any.
func (e *Embedding) Table() *table.Table {
	own := e.embedding
	columns := report.Inputs(own.Cov.Columns, own.X)
	for k, sd := range own.SD {
		columns = append(columns, table.Numbers(own.Cov.Columns[k].Name+" sd", sd))
	}
	if own.Data.Labels != nil {
		columns = append(columns, table.Texts(own.Data.LabelName, own.Data.Labels))
	}
	return report.Table(nil, columns...)
}

// String summarises the embedding: its covariance, likelihood, dimensions and warnings.
func (e *Embedding) String() string { return e.report().Text() }

// HTML is the summary as a notebook shows it.
func (e *Embedding) HTML() string { return e.report().HTML() }

func (e *Embedding) report() report.Report {
	own := e.embedding
	columns := []*table.Column{table.Texts("dimension", own.Dimensions()), table.Numbers("spread", own.Spreads())}
	if lengths := own.Lengths(); slices.ContainsFunc(lengths, dist.Finite) {
		columns = append(columns, table.Numbers("length", lengths))
	}
	columns = append(columns, report.Rounded("relevance", own.Relevance(), 3))
	method := "by the " + e.Method() + " method"
	if own.Variational() {
		method += " with " + phrase.Count(own.Inducing.Len(), "inducing point")
		columns = append(columns, table.Numbers("mean sd", own.Uncertainty()))
	}
	prepared := "centred"
	if own.Data.Scaled {
		prepared = "centred and scaled"
	}
	return report.Report{
		Code:  own.Cov.FormatTo(own.Theta, own.Cov.SafeDigits(model.ShownDigits, e.Len())),
		LaTeX: own.Cov.LaTeX(),
		Lines: []string{
			fmt.Sprintf("%s of %d %s columns in %s, %s",
				phrase.Count(e.Len(), "row"), len(own.Data.Varying), prepared, phrase.Count(len(own.X), "dimension"), method),
			fmt.Sprintf("log likelihood %.3f (%s) after %s", own.LogLikelihood, e.EvidenceKind(), phrase.Count(own.Iterations, "iteration")),
		},
		Table: report.Table(nil, columns...), Warnings: own.Warnings, Notes: own.Notes(),
	}
}

// Plot draws the rows by label in the two most relevant dimensions, over the
// standard deviation of the map from there to the centred and scaled data.
//
// Options: [PCA], [Labels], [Range] (for the first axis, then for the second).
func (e *Embedding) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	return e.plot(ctx, nil, opts)
}

func (e *Embedding) plot(ctx context.Context, extra cov.Points, opts []Option) (*figure.Figure, error) {
	s, err := newSettings("Embedding.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Embedding(ctx, e.embedding, chart.EmbeddingOptions{Ranges: s.Ranges, Labels: s.embed.Labels, PCA: s.pca, Extra: extra})
}
