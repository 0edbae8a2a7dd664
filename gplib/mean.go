package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

var meanNames = []string{"centre", "zero", "constant", "linear", "quadratic"}

const (
	meanByFunction = "function"
	// trendWidth is the prior sd of each coefficient of a polynomial mean, in
	// units of the sd of y for standardised x.
	trendWidth = 10
)

// A meanFunction is the prior mean of a model.
type meanFunction struct {
	name     string
	level    float64
	function func([]float64) float64
	trend    *cov.Trend // a polynomial about the level, which the covariance carries
}

func newMean(s fitSettings, c *cov.Covariance, o observations) meanFunction {
	m := meanFunction{name: s.mean, function: s.meanFunc}
	if m.name == "zero" || m.name == meanByFunction {
		return m
	}
	sketch, centre := s.response.sketch(o.y)
	m.level = centre
	if degree := slices.Index(meanNames, m.name) - 2; degree >= 0 {
		m.trend = &cov.Trend{Degree: degree, SD: trendWidth * cmp.Or(spread(sketch), math.Abs(m.level), 1)}
		for j, column := range o.x {
			if sd := spread(column); degree > 0 && sd > 0 && !c.Grouped(j) && c.Columns[j].Levels == nil {
				t := m.trend
				t.Columns, t.Centres, t.Scales = append(t.Columns, j), append(t.Centres, average(column)), append(t.Scales, sd)
			}
		}
	}
	return m
}

func constant(v []float64) bool {
	return !slices.ContainsFunc(v, func(x float64) bool { return x != v[0] })
}

// average is exact for constant values, which must leave exactly nothing to fit.
func average(v []float64) float64 {
	if constant(v) {
		return v[0]
	}
	return stat.Mean(v, nil)
}

func spread(v []float64) float64 {
	if constant(v) {
		return 0
	}
	return stat.PopStdDev(v, nil)
}

// at returns the mean at each point.
func (m meanFunction) at(x cov.Points) ([]float64, error) {
	if m.function == nil {
		return slices.Repeat([]float64{m.level}, x.Len()), nil
	}
	values := make([]float64, x.Len())
	for i, row := range rowsOf(x) {
		if values[i] = m.function(row); !(math.Abs(values[i]) <= maxMagnitude) {
			return nil, fmt.Errorf("the mean function gives %g at x = %v; it must be finite", values[i], row)
		}
	}
	return values, nil
}

// slope returns the mean's derivative at the points of a slope target.
func (m meanFunction) slope(t cov.Target) ([]float64, error) {
	above, below, gap := t.Sides()
	high, err := m.at(above)
	if err != nil {
		return nil, err
	}
	low, err := m.at(below)
	for i := range low {
		high[i] = (high[i] - low[i]) / gap[i]
	}
	return high, err
}

// residuals returns y less the mean.
func (m meanFunction) residuals(o observations) ([]float64, error) {
	r, err := m.at(o.x)
	for i := range r {
		r[i] = o.y[i] - r[i]
	}
	return r, err
}

// detrended takes from r roughly what the polynomial will, for choosing starts.
func (m meanFunction) detrended(x cov.Points, r []float64) []float64 {
	if m.trend == nil || len(r) <= 2*len(m.trend.Columns)*m.trend.Degree+1 {
		return r
	}
	r = slices.Clone(r)
	for power := range m.trend.Degree {
		for k, j := range m.trend.Columns {
			basis := apply(x[j], func(v float64) float64 { return math.Pow((v-m.trend.Centres[k])/m.trend.Scales[k], float64(power+1)) })
			if spread(basis) < 1e-6 {
				continue
			}
			level, slope := stat.LinearRegression(basis, r, nil, false)
			for i, b := range basis {
				r[i] -= level + slope*b
			}
		}
	}
	return r
}

// describe writes the mean for a summary, given what its default is.
func (m meanFunction) describe(centre string) string {
	switch {
	case m.trend != nil:
		return fmt.Sprintf("%s, its coefficients integrated out (prior sd %.3g on standardised x)", m.name, m.trend.SD)
	case m.function != nil:
		return "a Go function"
	case m.name == "zero":
		return "zero"
	}
	return fmt.Sprintf("%.6g, %s", m.level, centre)
}
