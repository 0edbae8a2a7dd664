package mean

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// MaxCoefficients is the most that a mean may have.
const MaxCoefficients = 500

// A Design is what a formula takes from the rows before any fit.
//
// The regressors H are made orthogonal over those rows, H = Q R, and it is the coefficients
// of Q that get independent priors (Zellner's g-prior). The prior is then as wide in every
// direction that the rows can tell, whatever the units and however alike two regressors are.
type Design struct {
	Levels     [][]float64 `json:"levels,omitempty"` // of each factor, in rising order
	Regressors []Regressor `json:"regressors,omitempty"`
	SD         float64     `json:"sd,omitempty"` // of the prior on each coefficient of Q
	Start
}

// A Regressor is one column of H.
type Regressor struct {
	Summand int       `json:"summand"`        // among those with coefficients, or −1 for the intercept
	Cell    []float64 `json:"cell,omitempty"` // the level of each of its factors
	R       []float64 `json:"r"`              // its coefficients on the columns of Q, up to its own
	Centre  float64   `json:"centre"`         // the prior mean of its coefficient
}

// A Start has a value and a typical step for each declared parameter.
type Start struct {
	Values []float64 `json:"starts,omitempty"`
	Units  []float64 `json:"units,omitempty"`
}

const interceptSummand = -1

// From returns a copy of the design with a start.
func (d *Design) From(s Start) *Design {
	started := *d
	started.Regressors = slices.Clone(d.Regressors)
	started.Start = s
	return &started
}

// NewDesign chooses the regressors for some rows, and returns Q too. If the curve
// has a level of its own, it takes the intercept's place.
//
// The cells at a factor's first level are the reference: each gets a regressor only if the
// others cannot stand for it. So trt gives contrasts, while 0 + trt gives a mean for each level.
func (f *Formula) NewDesign(x cov.Points, curveHasLevel bool) (*Design, linalg.Span, error) {
	d := &Design{Levels: list.Map(f.Factors(), func(j int) []float64 { return slices.Compact(dist.Sorted(x[j])) })}
	needed, references, err := f.candidates(d)
	if err != nil {
		return nil, linalg.Span{}, err
	}
	work := fmt.Sprintf("a mean with %s on %s", phrase.Count(len(needed), "coefficient"), phrase.Count(x.Len(), "row"))
	if err := budget.Reserve(16*float64(len(needed))*float64(x.Len()), work, "use fewer summands, or iid for a factor"); err != nil {
		return nil, linalg.Span{}, err
	}
	if f.Intercept {
		needed = slices.Insert(needed, 0, Regressor{Summand: interceptSummand})
	}
	span, err := f.orthogonalise(d, x, needed)
	if err != nil {
		return nil, span, err
	}
	h := make([]float64, x.Len())
	chosen := d.Regressors
	for _, r := range references {
		f.fill(h, r, x)
		if _, added := span.Add(h); added {
			chosen = append(chosen, r)
		}
	}
	if f.Intercept && curveHasLevel {
		chosen = chosen[1:]
	}
	slices.SortFunc(chosen, func(a, b Regressor) int {
		if a.Summand != b.Summand {
			return a.Summand - b.Summand
		}
		return slices.Compare(a.Cell, b.Cell)
	})
	span, err = f.orthogonalise(d, x, chosen)
	return d, span, err
}

// candidates lists the regressors that must be there, and the references, the last cells first.
func (f *Formula) candidates(d *Design) (needed, references []Regressor, err error) {
	for k, s := range f.linear {
		cells := [][]float64{nil}
		first := list.Map(s.factors, func(factor factor) float64 { return f.levelsOf(d, factor)[0] })
		for _, factor := range s.factors {
			levels := f.levelsOf(d, factor)
			if len(needed)+len(cells)*len(levels) > MaxCoefficients {
				return nil, nil, f.Scope.Errorf(factor.syntax,
					"with the %s of %s the mean would have over %d coefficients; make it a random effect, with iid in the covariance",
					phrase.Count(len(levels), "level"), phrase.Quote(f.columns[factor.column].Name), MaxCoefficients)
			}
			cells = crossed(cells, levels)
		}
		for _, cell := range slices.Backward(cells) {
			if slices.ContainsFunc(list.Indices(len(cell)), func(m int) bool { return cell[m] == first[m] }) {
				references = append(references, Regressor{Summand: k, Cell: cell})
			} else {
				needed = append(needed, Regressor{Summand: k, Cell: cell})
			}
		}
		if len(needed) >= MaxCoefficients {
			return nil, nil, f.Scope.Errorf(s.syntax, "a mean may have at most %d coefficients", MaxCoefficients)
		}
	}
	return needed, references, nil
}

func crossed(cells [][]float64, levels []float64) (all [][]float64) {
	for _, cell := range cells {
		for _, level := range levels {
			all = append(all, append(slices.Clip(cell), level))
		}
	}
	return all
}

func (f *Formula) levelsOf(d *Design, factor factor) []float64 {
	return d.Levels[slices.Index(f.Factors(), factor.column)]
}

// orthogonalise makes some regressors the design's, and returns their Q.
func (f *Formula) orthogonalise(d *Design, x cov.Points, regressors []Regressor) (span linalg.Span, err error) {
	d.Regressors = nil
	h := make([]float64, x.Len())
	for _, r := range regressors {
		f.fill(h, r, x)
		var added bool
		r.R, added = span.Add(h)
		if !added {
			return span, f.collinear(d, r, x.Len())
		}
		d.Regressors = append(d.Regressors, r)
	}
	return span, nil
}

// collinear explains a regressor that is the combination r.R of the design's Q.
func (f *Formula) collinear(d *Design, r Regressor, rows int) error {
	const visible = 1e-6 // of the regressor
	syntax, name := f.linear[r.Summand].syntax, phrase.Short(f.name(r))
	if len(d.Regressors) >= rows {
		return f.Scope.Errorf(syntax, "the mean has more coefficients than the %s can determine; use fewer summands", phrase.Count(rows, "row"))
	}
	var others []string
	for k, beta := range d.solve(r.R) {
		if other := d.Regressors[k]; math.Abs(beta)*size(other.R) > visible*size(r.R) {
			others = append(others, phrase.Short(f.name(other)))
		}
	}
	if others == nil {
		return f.Scope.Errorf(syntax, "%s is 0 in every row, so it can have no coefficient; leave that summand out, or merge levels", name)
	}
	return f.Scope.Errorf(syntax, "the mean is collinear: in these rows %s is a combination of %.200s, so their coefficients cannot be told apart; leave one out",
		name, strings.Join(others, ", "))
}

// size returns the root mean square of the combination r of Q.
func size(r []float64) float64 { return math.Sqrt(simd.Dot(r, r)) }

// solve returns the coefficients of H that give the same function as gamma does of Q: R⁻¹γ.
func (d *Design) solve(gamma []float64) []float64 {
	beta := slices.Clone(gamma)
	for k, r := range slices.Backward(d.Regressors[:len(gamma)]) {
		beta[k] /= r.R[k]
		simd.Axpy(beta[:k], -beta[k], r.R[:k])
	}
	return beta
}

// fill sets h to a regressor at each point.
func (f *Formula) fill(h []float64, r Regressor, x cov.Points) {
	if r.Summand == interceptSummand {
		for i := range h {
			h[i] = 1
		}
		return
	}
	s := f.linear[r.Summand]
	s.number.Value(h, x, nil)
	s.keepCell(h, r.Cell, x)
}

// name writes the summand as the user did, with each factor at the regressor's level.
func (f *Formula) name(r Regressor) string {
	if r.Summand == interceptSummand {
		return "intercept"
	}
	s := f.linear[r.Summand]
	var name strings.Builder
	if s.negated {
		name.WriteByte('-')
	}
	source, at := f.Scope.Source, s.syntax.Pos()
	for m, factor := range s.factors {
		column := f.columns[factor.column]
		fmt.Fprintf(&name, "%s%s[%s]", source[at:factor.syntax.Pos()], column.Name, obs.ValueText(column, r.Cell[m]))
		at = factor.syntax.End()
	}
	return name.String() + source[at:s.syntax.End()]
}

// basis is Q at any points.
type basis struct {
	*Formula
	*Design
}

func (b basis) Len() int { return len(b.Regressors) }

func (b basis) Fill(q [][]float64, x cov.Points) {
	for k, r := range b.Regressors {
		b.fill(q[k], r, x)
		for j, c := range r.R[:k] {
			simd.Axpy(q[k], -c, q[j])
		}
		simd.Affine(q[k], 1/r.R[k], q[k], 0)
	}
}

// trend returns the part that is integrated out, or nil.
func (f *Formula) trend(d *Design) *cov.Trend {
	if len(d.Regressors) == 0 {
		return nil
	}
	return &cov.Trend{SD: d.SD, Columns: f.linearColumns(), Basis: basis{f, d}}
}

// Suits reports whether a design, which may come from a file, could be the formula's.
func (f *Formula) Suits(d *Design) bool {
	if d == nil || len(d.Levels) != len(f.Factors()) || len(d.Values) != len(f.Params) || len(d.Units) != len(f.Params) ||
		len(d.Regressors) > 2*MaxCoefficients || slices.ContainsFunc(d.Units, func(u float64) bool { return u <= 0 }) {
		return false
	}
	for k, j := range f.Factors() {
		texts := f.columns[j].Levels
		if !slices.IsSorted(d.Levels[k]) ||
			texts != nil && slices.ContainsFunc(d.Levels[k], func(v float64) bool { return v < 0 || v >= float64(len(texts)) }) {
			return false
		}
	}
	for k, r := range d.Regressors {
		if len(r.R) != k+1 || r.R[k] <= 0 || d.SD <= 0 || r.Summand < interceptSummand || r.Summand >= len(f.linear) {
			return false
		}
		if r.Summand == interceptSummand {
			continue
		}
		known := func(level float64, factor factor) bool { return slices.Contains(f.levelsOf(d, factor), level) }
		if !slices.EqualFunc(r.Cell, f.linear[r.Summand].factors, known) {
			return false
		}
	}
	return true
}
