package grammar

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Short names for the families of terms.
const (
	constant    = cov.ConstantFamily
	linear      = cov.LineFamily
	smooth      = cov.SmoothFamily
	cyclic      = cov.CycleFamily
	group       = cov.GroupFamily
	changepoint = cov.ChangeFamily
	noise       = cov.NoiseFamily
)

// kinds are those that a search may try, in the order of a canonical form, and
// ranks says where each name stands among them.
var kinds, ranks = searchable()

// searchable sorts by family, and within one puts first what is plain and smooth.
func searchable() ([]*cov.Kind, map[string]int) {
	var usual, optional []*cov.Kind
	for _, k := range cov.Catalog {
		switch {
		case k.Search.Family == cov.NoFamily:
		case k.Search.Optional:
			optional = append(optional, k)
		default:
			usual = append(usual, k)
		}
	}
	slices.SortStableFunc(usual, func(a, b *cov.Kind) int {
		return cmp.Or(len(a.Params)-len(b.Params), smootherFirst(a, b))
	})
	all := slices.Concat(usual, optional)
	slices.SortStableFunc(all, func(a, b *cov.Kind) int { return cmp.Compare(a.Search.Family, b.Search.Family) })
	ranks := map[string]int{}
	for i, k := range all {
		ranks[k.Name] = i
	}
	return all, ranks
}

func smootherFirst(a, b *cov.Kind) int {
	return cmp.Compare(b.Search.Derivatives, a.Search.Derivatives)
}

func kindOf(name string) *cov.Kind { return kinds[ranks[name]] }

func namesWhere(keep func(*cov.Kind) bool) []string {
	var names []string
	for _, k := range kinds {
		if keep(k) {
			names = append(names, k.Name)
		}
	}
	return names
}

// members returns the names of the kinds in some families, family by family.
func members(families ...cov.Family) []string {
	var names []string
	for _, family := range families {
		names = append(names, namesWhere(func(k *cov.Kind) bool { return k.Search.Family == family })...)
	}
	return names
}

// plain returns a new term of the first kind in a family.
func plain(family cov.Family) Term { return Term{Kind: members(family)[0]} }

// Bases returns the kinds that a search may be given. Noise is always there.
func Bases() []string {
	return namesWhere(func(k *cov.Kind) bool { return k.Search.Family != noise })
}

// DefaultBases returns the kinds that a search tries unless it is given others. A
// long series can only have those with a state-space form.
func DefaultBases(longSeries bool) []string {
	return namesWhere(func(k *cov.Kind) bool {
		return k.Search.Family != noise && !k.Search.Optional && (!longSeries || k.HasStateSpace())
	})
}

// HasSmooth reports whether some of the bases is a term of distance.
func HasSmooth(bases []string) bool {
	return slices.ContainsFunc(members(smooth), func(kind string) bool { return slices.Contains(bases, kind) })
}

// BaseNames turns the aliases among a user's words into names, and leaves out
// noise. Other words stay, to be checked against [Bases].
func BaseNames(words []string) []string {
	var names []string
	for _, word := range words {
		switch k := cov.Find(word); {
		case k == nil:
			names = append(names, word)
		case k.Search.Family != noise:
			names = append(names, k.Name)
		}
	}
	return names
}

func (t Term) family() cov.Family { return kindOf(t.Kind).Search.Family }
func (t Term) smooth() bool       { return t.family() == smooth }
func (t Term) cyclic() bool       { return t.family() == cyclic }

// values returns what was fitted for the term's parameter in a role, or nil.
func (t Term) values(role param.Role) []float64 { return t.Values[kindOf(t.Kind).Param(role)] }

// value is values for a parameter that is one number.
func (t Term) value(role param.Role) float64 { return t.values(role)[0] }

// with returns the term with other values for its parameter in a role.
func (t Term) with(role param.Role, values []float64) Term {
	changed := map[string][]float64{}
	maps.Copy(changed, t.Values)
	changed[kindOf(t.Kind).Param(role)] = values
	t.Values = changed
	return t
}

// onset returns the share of a smooth term's lengths over which its functions begin to change.
func (t Term) onset() float64 {
	onset := kindOf(t.Kind).Search.Onset
	if onset == nil || t.values(param.Shape) == nil {
		return 1
	}
	return onset(t.value(param.Shape))
}

// lengths returns the distances over which a smooth term's functions begin to change.
func (t Term) lengths() []float64 {
	lengths := slices.Clone(t.values(param.Length))
	for k := range lengths {
		lengths[k] *= t.onset()
	}
	return lengths
}
