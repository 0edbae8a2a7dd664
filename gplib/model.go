package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Model is a Gaussian process conditioned on data. It is immutable.
type Model struct{ fit *model.Fit }

// An EvidenceKind says how a log evidence relates to the true one.
type EvidenceKind string

// The kinds of evidence.
const (
	Exact       = EvidenceKind(infer.Exact)
	Approximate = EvidenceKind(infer.Approximate)
	LowerBound  = EvidenceKind(infer.LowerBound)
)

// Cov returns the covariance with every parameter fixed at its value, in full
// precision. Fitting that string to the same data gives the model that [BestFit] does.
func (m *Model) Cov() string { return m.fit.Format(m.fit.Theta, 0) }

// LogEvidence returns log p(y | x), the log marginal likelihood, in the units of y. Of two models
// of the same data, the higher is the better. With [Bayes], the parameters are integrated out.
func (m *Model) LogEvidence() float64 { return m.fit.LogEvidence() }

// EvidenceKind says whether LogEvidence is exact.
func (m *Model) EvidenceKind() EvidenceKind { return EvidenceKind(m.fit.Evidence()) }

// Method returns the name of the method that computed the posterior.
func (m *Model) Method() string { return m.fit.Solver.Method }

// Likelihood returns the name of the model's likelihood.
func (m *Model) Likelihood() string { return m.fit.Likelihood.String() }

// Transform returns the name of the transform of y, or "".
func (m *Model) Transform() string { return m.fit.TransformName() }

// Classes returns a classifier's labels, in the order of its probabilities; nil for any other model.
func (m *Model) Classes() []string { return slices.Clone(m.fit.Spec.Classes) }

// Len returns the number of rows that the model was fitted to.
func (m *Model) Len() int { return m.fit.Len() }

// Inputs returns the names of the columns of x.
func (m *Model) Inputs() []string { return m.fit.Inputs() }

// InducingPoints returns the points through which the sparse method sees the data; nil under any other method.
func (m *Model) InducingPoints() *table.Table {
	points := m.fit.Solver.Inducing
	if points == nil {
		return nil
	}
	return report.Table(report.Inputs(m.fit.Cov.Columns, points))
}

// Evaluations returns how often the fit computed the evidence of all the data.
func (m *Model) Evaluations() int { return m.fit.Evaluations }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the fit.
func (m *Model) Warnings() []string { return m.fit.Warnings() }

// Notes returns what the fit found that is no cause for doubt, such as a column that does not matter.
func (m *Model) Notes() []string { return slices.Clone(m.fit.Findings.Notes) }

// A Param is a parameter of a model's covariance, likelihood or mean.
type Param struct {
	Key    string    // the term's number and the name, as in "0.l"; or as in "lik.df" or "mean.top"
	Values []float64 // one, or one for each column or level
	Labels []string  // of the columns or levels; nil for a single number
	Fixed  bool
	// Lower and Upper are the summary's 95% interval of each value, unrounded. Both ends of a fixed
	// one are its value. They are nil for a [BestFit].
	Lower, Upper []float64
}

// Params returns the parameters: the covariance's left to right, and then those of
// the likelihood, the mean and the transform. Times count in days.
func (m *Model) Params() []Param { return estimatedParams(m.fit.Estimate) }

func estimatedParams(e *model.Estimate) []Param {
	lower, upper := e.Intervals()
	return listParams(e.Params, e.Theta, lower, upper)
}

func listParams(all []param.Param, theta, lower, upper []float64) []Param {
	var params []Param
	for i, p := range all {
		if p.Element <= 0 {
			params = append(params, Param{Key: p.Key, Fixed: p.Fixed})
		}
		last := &params[len(params)-1]
		last.Values = append(last.Values, theta[i])
		switch {
		case lower == nil:
		case p.Fixed:
			last.Lower = append(last.Lower, theta[i])
			last.Upper = append(last.Upper, theta[i])
		default:
			last.Lower = append(last.Lower, lower[i])
			last.Upper = append(last.Upper, upper[i])
		}
		if p.Element >= 0 {
			last.Labels = append(last.Labels, p.Label)
		}
	}
	return params
}

// Param returns one number by its key: "1.nu", "lik.df" or, in a list, "0.l[age]" or "0.l[2]".
func (m *Model) Param(key string) (float64, error) { return paramValue(m.fit.Params, m.fit.Theta, key) }

func paramValue(params []param.Param, theta []float64, key string) (float64, error) {
	i, err := model.FindParam(params, key)
	if err != nil {
		return 0, err
	}
	return theta[i], nil
}

// DF returns the degrees of freedom of a Student's t likelihood, fitted or fixed; 0 under any other.
func (m *Model) DF() float64 { return degreesOfFreedom(m.fit.Estimate) }

func degreesOfFreedom(e *model.Estimate) float64 {
	df, _ := paramValue(e.Params, e.Theta, likelihood.KeyPrefix+"df")
	return df
}

// Add returns the model with more rows and the same parameters. The draws that it
// averages over are weighted afresh by the new rows, so fit again once those outnumber
// the old. For each draw it costs O(n²) a row, where a new fit costs O(n³) many times
// over; under a likelihood other than the Gaussian, one posterior. The statespace,
// grouped, sparse and vecchia methods go over all the rows again.
//
// Options: [Errors], [Trials] (those of the new rows).
func (m *Model) Add(ctx context.Context, x, y any, opts ...Option) (*Model, error) {
	s, err := newSettings("Model.Add", opts)
	if err != nil {
		return nil, err
	}
	more, dropped, err := m.fit.ReadRows(x, y, s.Extras)
	if err != nil {
		return nil, err
	}
	grown, err := m.fit.With(model.Findings{Warnings: dropped}).Add(ctx, more)
	if err != nil {
		return nil, err
	}
	surprises, err := check.Added(ctx, m.fit, more)
	if err != nil {
		return nil, err
	}
	return &Model{grown.With(surprises)}, nil
}
