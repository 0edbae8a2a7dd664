package infer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Catalog lists the engines.
var Catalog = []*Kind{
	&exactKind,
	&stateSpaceKind,
	&groupedKind,
	&sparseKind,
	&vecchiaKind,
	&laplaceKind,
	&epKind,
	&variationalKind,
}

// Methods returns the words that name a method.
func Methods() []string {
	return slices.Insert(list.Map(Catalog, func(k *Kind) string { return k.Name }), 0, Auto)
}

// Find returns the kind with that name.
func Find(method string) (*Kind, error) {
	k := slices.IndexFunc(Catalog, func(k *Kind) bool { return k.Name == method })
	if k < 0 {
		return nil, fmt.Errorf("there is no method %.40q; choose from %s", method, strings.Join(Methods(), ", "))
	}
	return Catalog[k], nil
}
