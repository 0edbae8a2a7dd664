package gplib

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A softmax may have a covariance for each class, written "se; matern32; se".
// They are bound as one sum, so that they share one theta and their terms are
// numbered through, and each class then takes its own summands.

// splitCovs cuts a string at the semicolons outside quotes.
func splitCovs(source string) []string {
	var parts []string
	start, quote, escaped := 0, rune(0), false
	for i, r := range source {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			if escaped = r == '\\'; r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == ';':
			parts, start = append(parts, source[start:i]), i+1
		}
	}
	return append(parts, source[start:])
}

// checkCovs reports the mistakes in a string that show without data.
func checkCovs(source string, terms []*cov.Kind) error {
	start := 0
	for _, part := range splitCovs(source) {
		if err := cov.Check(part, terms); err != nil {
			return placeIn(err, source, start)
		}
		start += len(part) + 1
	}
	return nil
}

// placeIn moves a mistake's caret into the string that the user wrote.
func placeIn(err error, source string, start int) error {
	if e, ok := errors.AsType[*dsl.Error](err); ok {
		e.Source, e.Offset = source, start+e.Offset
	}
	return err
}

// bind sets the model's covariance, given its data and settings.
func (m *Model) bind(source string, columns []cov.Column) (err error) {
	parts, t := splitCovs(source), m.traits()
	switch {
	case len(parts) > 1 && t.likelihood != "softmax":
		return fmt.Errorf(`a covariance for each class needs the softmax likelihood, not the %s; to add terms, write "+" for ";"`, t.likelihood)
	case len(parts) > 1 && len(parts) != t.functions:
		return fmt.Errorf("the string lists %d covariances for %d classes (%.200s); give one for all, or one for each", len(parts), t.functions, strings.Join(t.classes, ", "))
	}
	if err := checkCovs(source, m.settings.terms); err != nil {
		return err
	}
	if m.cov, err = cov.Bind(strings.Join(parts, "+"), columns, m.data.x, m.settings.terms); err != nil {
		return placeIn(err, source, 0)
	}
	m.cov.Source = source
	return nil
}

// classCovs returns the covariance of each latent function.
func (m *Model) classCovs() []*cov.Covariance {
	parts, rest := splitCovs(m.cov.Source), m.cov.Summands()
	if len(parts) == 1 {
		return slices.Repeat([]*cov.Covariance{m.cov}, m.traits().functions)
	}
	return apply(parts, func(part string) *cov.Covariance {
		tree, _ := dsl.Parse(part)
		n := 1
		if sum, ok := tree.(*dsl.Sum); ok {
			n = len(sum.Summands)
		}
		c := m.cov.SumOf(rest[:n])
		if rest = rest[n:]; m.mean.trend != nil {
			c = c.WithTrend(*m.mean.trend)
		}
		return c
	})
}

// format writes the covariances with every parameter fixed at theta.
func (m *Model) format(theta []float64, digits int) string {
	return strings.Join(apply(slices.Compact(m.classCovs()), func(c *cov.Covariance) string { return c.Format(theta, digits) }), "; ")
}

// latex returns the formula of a model that has one covariance.
func (m *Model) latex() string {
	if len(splitCovs(m.cov.Source)) > 1 {
		return ""
	}
	return m.cov.LaTeX()
}

// parameterClasses names the class of each parameter, if each class has its own.
func (m *Model) parameterClasses() []string {
	covs := slices.Compact(m.classCovs())
	if len(covs) == 1 {
		return nil
	}
	return apply(m.cov.Params, func(p cov.Param) string {
		return m.traits().classes[slices.IndexFunc(covs, func(c *cov.Covariance) bool { return slices.Contains(c.Root.Terms(), p.Term) })]
	})
}
