package mean

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Catalog lists the means.
var Catalog = []*Kind{
	&centre,
	&zero,
	&constant,
	&linear,
	&quadratic,
	&shares,
}

// Names returns the words of the catalog.
func Names() []string { return list.Map(Catalog, func(k *Kind) string { return k.Name }) }

// Find returns the kind of a mean, which is a word of the catalog or else a formula,
// and reports the mistakes that show without data.
func Find(text string) (*Kind, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if k := slices.IndexFunc(Catalog, func(k *Kind) bool { return k.Name == word || slices.Contains(k.Aliases, word) }); k >= 0 {
		return Catalog[k], nil
	}
	_, err := dsl.ParseFormula(text)
	return &formulaKind, err
}

// Canonical returns a word in the catalog's spelling, and a formula as it is.
func Canonical(text string) (string, error) {
	kind, err := Find(text)
	if kind.IsFormula() {
		return text, err
	}
	return kind.Name, nil
}

// IsFormula reports whether the mean's text is to be given to [Bind].
func (k *Kind) IsFormula() bool { return k == &formulaKind }

// A Setting is what decides the mean for a user who names none.
type Setting struct {
	Function     bool // the user gave one
	CarriesLevel bool // the covariance allows for not knowing the level
	Classes      bool
}

// Default returns the kind for a user who names none. It adds nothing to a function
// of the user's, and integrates out a level that the covariance would take as known.
func Default(s Setting) *Kind {
	switch {
	case s.Function:
		return &zero
	case !s.CarriesLevel:
		return &constant
	case s.Classes:
		return &shares
	}
	return &centre
}
