package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
	"github.com/gpnb/gpnb/gplib/table"
)

// An Embedding holds latent coordinates for the rows of some data, and the map
// from the latent space back to the data. It is immutable.
type Embedding struct {
	data          *embedData
	cov           *cov.Covariance
	solution      lvm.Solution
	toData        *lvm.Map
	logLikelihood float64

	iterations, evaluations int
	warnings                []string
}

// Latent returns the coordinates of each row; in the variational method, their means.
func (e *Embedding) Latent() [][]float64 { return rowsOf(e.solution.X) }

// LatentSD returns the standard deviation of each coordinate, or nil for the exact method.
func (e *Embedding) LatentSD() [][]float64 {
	if !e.solution.Variational() {
		return nil
	}
	return rowsOf(e.solution.SD)
}

// Len returns the number of rows that were embedded.
func (e *Embedding) Len() int { return len(e.data.rows) }

// Rows returns the place in the data of each embedded row, counting from 0. It
// has gaps where rows were dropped.
func (e *Embedding) Rows() []int { return slices.Clone(e.data.rows) }

// Columns returns the names of the columns that were embedded.
func (e *Embedding) Columns() []string {
	return apply(e.data.columns, func(c cov.Column) string { return c.Name })
}

// Cov returns the covariance with every parameter fixed at its value, in full precision.
func (e *Embedding) Cov() string { return e.cov.Format(e.solution.Theta, 0) }

// Params returns the parameters of the covariance, left to right.
func (e *Embedding) Params() []Param { return listParams(e.cov, e.solution.Theta) }

// Param returns one number by its key, as [Model.Param] does.
func (e *Embedding) Param(key string) (float64, error) {
	return paramValue(e.cov, e.solution.Theta, key)
}

// Method returns "exact" or "variational".
func (e *Embedding) Method() string {
	if e.solution.Variational() {
		return "variational"
	}
	return "exact"
}

// LogLikelihood returns log p(Y | X) of the centred and scaled data at the fitted
// coordinates X. In the variational method it stands for log p(Y), with X integrated out.
func (e *Embedding) LogLikelihood() float64 { return e.logLikelihood }

// EvidenceKind says whether LogLikelihood is exact. The variational method gives a
// lower bound for one se term plus noise, and an approximation to it for other strings.
func (e *Embedding) EvidenceKind() EvidenceKind {
	switch {
	case !e.solution.Variational():
		return Exact
	case lvm.ClosedForm(e.cov):
		return LowerBound
	}
	return Approximate
}

// Iterations returns how many steps the fit took.
func (e *Embedding) Iterations() int { return e.iterations }

// Evaluations returns how often the fit computed the likelihood and its gradient.
func (e *Embedding) Evaluations() int { return e.evaluations }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the fit.
func (e *Embedding) Warnings() []string { return slices.Clone(e.warnings) }

// Relevance returns, for each dimension, how many of its lengths the points
// spread over, as a share of the most in any dimension. Near 0 the data do not
// need it. A dimension that has no length counts its spread alone.
func (e *Embedding) Relevance() []float64 {
	lengths, relevance := e.lengths(), make([]float64, len(e.solution.X))
	for k, column := range e.solution.X {
		if relevance[k] = stat.PopStdDev(column, nil); !slices.ContainsFunc(lengths, math.IsNaN) {
			relevance[k] /= lengths[k]
		}
	}
	most := cmp.Or(slices.Max(relevance), 1)
	return apply(relevance, func(v float64) float64 { return v / most })
}

// lengths returns the shortest length of any term along each dimension, or NaN.
func (e *Embedding) lengths() []float64 {
	lengths := slices.Repeat([]float64{math.NaN()}, len(e.solution.X))
	for i, p := range e.cov.Params {
		for _, k := range p.Columns() {
			if l := e.solution.Theta[i]; p.Role == cov.Length && !(l > lengths[k]) {
				lengths[k] = l
			}
		}
	}
	return lengths
}

// byRelevance returns the dimensions, the most relevant first.
func (e *Embedding) byRelevance() []int {
	relevance, dims := e.Relevance(), sequence(len(e.solution.X))
	slices.SortStableFunc(dims, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	return dims
}

func (e *Embedding) dimensionNames() []string {
	return apply(e.cov.Columns, func(c cov.Column) string { return c.Name })
}

// Table returns the coordinates of each row, with their standard deviations and
// the row's label if there are any.
func (e *Embedding) Table() *table.Table {
	columns := inputColumns(e.cov.Columns, e.solution.X)
	for k, sd := range e.solution.SD {
		columns = append(columns, table.Numbers(e.cov.Columns[k].Name+" sd", sd))
	}
	if e.data.labels != nil {
		columns = append(columns, table.Texts(e.data.labelName, e.data.labels))
	}
	return tabulate(nil, columns...)
}

// String summarises the embedding: its covariance, likelihood, dimensions and warnings.
func (e *Embedding) String() string { return e.report().text() }

// HTML is the summary as a notebook shows it.
func (e *Embedding) HTML() string { return e.report().html() }

func (e *Embedding) report() report {
	prepared, method := "centred", "by the exact method"
	if e.data.scaled {
		prepared = "centred and scaled"
	}
	columns := []*table.Column{
		table.Texts("dimension", e.dimensionNames()),
		table.Numbers("spread", apply(e.solution.X, func(x []float64) float64 { return stat.PopStdDev(x, nil) })),
	}
	if lengths := e.lengths(); slices.ContainsFunc(lengths, isKnown) {
		columns = append(columns, table.Numbers("length", lengths))
	}
	columns = append(columns, table.Numbers("relevance", apply(e.Relevance(), func(v float64) float64 { return math.Round(1000*v) / 1000 })))
	r := report{code: e.cov.FormatTo(e.solution.Theta, e.cov.SafeDigits(shownDigits, e.Len())), latex: e.cov.LaTeX(), warnings: e.warnings}
	if e.solution.Variational() {
		method = "by the variational method with " + count(e.solution.Inducing.Len(), "inducing point")
		uncertainty := apply(e.solution.SD, func(sd []float64) float64 { return stat.Mean(sd, nil) })
		columns, r.notes = append(columns, table.Numbers("mean sd", uncertainty)), e.dimensionNotes(uncertainty)
	}
	r.table = tabulate(nil, columns...)
	r.lines = []string{
		fmt.Sprintf("%s of %d %s columns in %s, %s", count(e.Len(), "row"), len(e.data.varying), prepared, count(len(e.solution.X), "dimension"), method),
		fmt.Sprintf("log likelihood %.3f (%s) after %s", e.logLikelihood, e.EvidenceKind(), count(e.iterations, "iteration")),
	}
	return r
}

// dimensionNotes says which dimensions are in use: those in which the data place
// the rows to within half the variance of the prior.
func (e *Embedding) dimensionNotes(uncertainty []float64) []string {
	used := slices.DeleteFunc(e.byRelevance(), func(k int) bool { return uncertainty[k] > math.Sqrt(0.5) })
	switch dims := len(uncertainty); {
	case e.iterations == 0:
		return nil
	case len(used) == 0:
		return []string{"no dimension is in use: the fit explains the data as noise"}
	case len(used) < dims:
		return []string{fmt.Sprintf("the data use %d of the %d dimensions: %s", len(used), dims, strings.Join(cov.Pick(e.dimensionNames(), used), ", "))}
	case dims+1 < len(e.data.varying):
		return []string{"the data use every dimension, and may need more"}
	}
	return nil
}
