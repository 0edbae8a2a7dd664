package mean

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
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

// Find returns the kind with that name.
func Find(name string) (*Kind, error) {
	word := strings.ToLower(strings.TrimSpace(name))
	if k := slices.IndexFunc(Catalog, func(k *Kind) bool { return slices.Contains(k.Aliases, word) }); k >= 0 {
		return Catalog[k], nil
	}
	k, err := lookup.Choose("mean", name, list.Map(Catalog, func(k *Kind) string { return k.Name }))
	return Catalog[k], err
}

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
