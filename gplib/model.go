package gplib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
)

// A Model is a Gaussian process conditioned on data. It is immutable.
type Model struct {
	output   string // the name of y
	data     observations
	settings fitSettings
	cov      *cov.Covariance
	mean     meanFunction

	engine    engine
	theta     []float64
	posterior posterior
	search    *fit.Result
	chains    *fit.Chains // nil unless the parameters are integrated over

	witness []float64 // what the user's Go functions gave when the posterior was made

	warnings, notes []string
}

// An EvidenceKind says how a log evidence relates to the true one.
type EvidenceKind string

// The kinds of evidence.
const (
	Exact       EvidenceKind = "exact"
	Approximate EvidenceKind = "approximate"
	LowerBound  EvidenceKind = "lower bound"
)

// Cov returns the covariance with every parameter fixed at its value, in full
// precision. Fitting that string to the same data gives the same model.
func (m *Model) Cov() string { return m.format(m.theta, 0) }

// LogEvidence returns log p(y | x), in the units of y. With [Bayes], the
// parameters are integrated out.
func (m *Model) LogEvidence() float64 {
	if m.chains != nil {
		return m.chains.LogEvidence
	}
	return m.posterior.LogEvidence()
}

// EvidenceKind says whether LogEvidence is exact.
func (m *Model) EvidenceKind() EvidenceKind {
	if m.chains != nil {
		return Approximate
	}
	return m.engine.kind()
}

// Method returns the name of the method that computed the posterior.
func (m *Model) Method() string { return m.engine.name() }

// Len returns the number of rows that the model was fitted to.
func (m *Model) Len() int { return m.data.len() }

// Inputs returns the names of the columns of x.
func (m *Model) Inputs() []string {
	return apply(m.cov.Columns, func(c cov.Column) string { return c.Name })
}

// Evaluations returns how often the fit computed the evidence of all the data.
func (m *Model) Evaluations() int { return m.search.Evaluations }

// Warnings returns what was done on the user's behalf, and the reasons to doubt the fit.
func (m *Model) Warnings() []string {
	_, ofEngine := m.describeEngine()
	return slices.Concat(m.warnings, ofEngine, m.posterior.Warnings())
}

// Notes returns what the fit found that is no cause for doubt, such as a column that does not matter.
func (m *Model) Notes() []string { return slices.Clone(m.notes) }

// A Param is a parameter of a model's covariance.
type Param struct {
	Key    string    // the term's number and the name, as in "0.l"
	Values []float64 // one, or one for each column or level
	Labels []string  // of the columns or levels; nil for a single number
	Fixed  bool
}

// Params returns the parameters, left to right. Times count in days.
func (m *Model) Params() []Param { return listParams(m.cov, m.theta) }

func listParams(c *cov.Covariance, theta []float64) []Param {
	var params []Param
	for i, p := range c.Params {
		if p.Element <= 0 {
			params = append(params, Param{Key: p.Key, Fixed: p.Fixed})
		}
		last := &params[len(params)-1]
		if last.Values = append(last.Values, theta[i]); p.Element >= 0 {
			last.Labels = append(last.Labels, p.Label)
		}
	}
	return params
}

// Param returns one number by its key: "1.nu" or, in a list, "0.l[age]" or "0.l[2]".
func (m *Model) Param(key string) (float64, error) { return paramValue(m.cov, m.theta, key) }

func paramValue(c *cov.Covariance, theta []float64, key string) (float64, error) {
	i, err := findParam(c, key)
	if err != nil {
		return 0, err
	}
	return theta[i], nil
}

func findParam(c *cov.Covariance, key string) (int, error) {
	names := apply(c.Params, cov.Param.String)
	i := cov.FindColumn(names, key)
	if i < 0 {
		i = slices.IndexFunc(c.Params, func(p cov.Param) bool { return key == p.Key+"["+strconv.Itoa(p.Element)+"]" })
	}
	if i < 0 {
		return 0, fmt.Errorf("the model has no parameter %.40q; it has %.300s", key, strings.Join(names, ", "))
	}
	return i, nil
}

// freeParams returns the places in theta of the fitted numbers, one for each tie.
func (m *Model) freeParams() []int {
	return slices.DeleteFunc(sequence(len(m.theta)), func(i int) bool { return m.cov.Params[i].Fixed || m.cov.Params[i].Leader != i })
}

// numericColumn returns the numeric input of that name or, for "", the first
// that holds dates, or else the first.
func (m *Model) numericColumn(name string) (int, error) {
	numeric := m.numericColumns()
	names := cov.Pick(m.Inputs(), numeric)
	k := cov.FindColumn(names, name)
	if name == "" && len(numeric) > 0 {
		k = max(0, slices.IndexFunc(numeric, func(j int) bool { return m.cov.Columns[j].Time }))
	}
	if k < 0 {
		return 0, fmt.Errorf("the model has no numeric input %.40q; it has %.200q", name, names)
	}
	return numeric[k], nil
}

// numericColumns returns the inputs that are not levels of a group.
func (m *Model) numericColumns() []int {
	return slices.DeleteFunc(sequence(len(m.cov.Columns)), func(j int) bool { return m.cov.Grouped(j) || m.cov.Columns[j].Levels != nil })
}
