package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Where each class has a function, each may have its own covariance, written
// "se; matern32; se". They are bound as one sum, so that they share one theta and
// their terms are numbered through, and each class then takes its own summands.

// SplitCovs cuts a string at the semicolons outside quotes.
func SplitCovs(source string) []string {
	var (
		parts   []string
		start   int
		quote   rune
		escaped bool
	)
	for i, r := range source {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			escaped = r == '\\'
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == ';':
			parts = append(parts, source[start:i])
			start = i + 1
		}
	}
	return append(parts, source[start:])
}

// CheckCov reports the mistakes in the string that show without data. An empty one stands for the default.
func (s Spec) CheckCov() error {
	if s.Cov == "" {
		return nil
	}
	start := 0
	for _, part := range SplitCovs(s.Cov) {
		if err := cov.Check(part, s.Functions.Terms); err != nil {
			return placeIn(err, s.Cov, start)
		}
		start += len(part) + 1
	}
	return nil
}

// placeIn moves a mistake's caret into the string that the user wrote.
func placeIn(err error, source string, start int) error {
	if e, ok := errors.AsType[*dsl.Error](err); ok {
		e.Source = source
		e.Offset += start
	}
	return err
}

// Tidy returns a valid string as the language prints it.
func Tidy(source string) string {
	return strings.Join(list.Map(SplitCovs(source), func(part string) string {
		tree, _ := dsl.Parse(part)
		return tree.String()
	}), "; ")
}

// bindCov binds the spec's string to some points.
func bindCov(s Spec, l *likelihood.Kind, x cov.Points) (*cov.Covariance, error) {
	parts := SplitCovs(s.Cov)
	switch {
	case len(parts) > 1 && !l.PerClass:
		return nil, fmt.Errorf(`a covariance for each class needs the %s likelihood, not the %s; to add terms, write "+" for ";"`,
			likelihood.ForClasses(len(parts), true).Name, l.Name)
	case len(parts) > 1 && len(parts) != len(s.Classes):
		return nil, fmt.Errorf("the string lists %d covariances for %d classes (%.200s); give one for all, or one for each",
			len(parts), len(s.Classes), strings.Join(s.Classes, ", "))
	}
	if err := s.CheckCov(); err != nil {
		return nil, err
	}
	c, err := cov.Bind(strings.Join(parts, "+"), s.Columns, x, s.Functions.Terms)
	if err != nil {
		return nil, placeIn(err, s.Cov, 0)
	}
	c.Source = s.Cov
	return c.Unpinned(s.Unpinned), nil
}

// functionCovs returns the covariance of each of so many latent functions.
func functionCovs(c *cov.Covariance, trend *cov.Trend, functions int) []*cov.Covariance {
	parts := SplitCovs(c.Source)
	if len(parts) == 1 {
		return slices.Repeat([]*cov.Covariance{c}, functions)
	}
	covs := make([]*cov.Covariance, len(parts))
	rest := c.Summands()
	for k, part := range parts {
		tree, _ := dsl.Parse(part)
		n := 1
		if sum, ok := tree.(*dsl.Sum); ok {
			n = len(sum.Summands)
		}
		covs[k] = c.SumOf(rest[:n])
		rest = rest[n:]
		if trend != nil {
			covs[k] = covs[k].WithTrend(*trend)
		}
	}
	return covs
}
