package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/nls"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// ErrDesign reports a saved design that is not its formula's.
var ErrDesign = errors.New("the design does not suit the mean")

func usualMean(s Spec, l *likelihood.Kind, c *cov.Covariance) *mean.Kind {
	return mean.Default(mean.Setting{Function: s.Functions.Mean != nil, CarriesLevel: c.CarriesLevel(), Classes: l.Support == likelihood.Classes})
}

// formula returns the spec's mean if that is a formula, and else nil.
func (s Spec) formula() (*mean.Formula, error) {
	if s.Mean == "" {
		return nil, nil
	}
	kind, err := mean.Find(s.Mean)
	if err != nil || !kind.IsFormula() {
		return nil, err
	}
	f, err := mean.Bind(s.Mean, s.Columns)
	if err != nil {
		return nil, cmp.Or(mean.RefuseOutput(s.Mean, s.Columns, s.Output), err)
	}
	return f, nil
}

// FitsMean reports whether the mean has a parameter that is not fixed.
func (s Spec) FitsMean() bool {
	f, err := s.formula()
	return f != nil && err == nil && mean.Func{Params: f.Params}.Fitted()
}

// setAside marks the columns that are there for the mean, and checks its formula on the rows
// while they still know their places in the user's file.
func (r Reader) setAside(spec Spec, x cov.Points, inputs []input.Column) error {
	for _, name := range r.MeanOnly {
		j, err := lookup.Find("column", name, obs.Names(spec.Columns))
		if err != nil {
			return fmt.Errorf("gp.MeanOnly: %w", err)
		}
		spec.Columns[j].Aside = true
	}
	f, err := spec.formula()
	if f == nil || err != nil {
		return err
	}
	for _, j := range f.Aside() {
		spec.Columns[j].Aside = true
	}
	return f.Check(nil, x, nil, placesIn(inputs))
}

func placesIn(inputs []input.Column) mean.Place {
	return func(row, column int) string { return inputs[column].Place(row) }
}

// newMean returns the spec's mean, whose parameters begin at theta[first], and a design for each other start of those.
func newMean(s Spec, l *likelihood.Kind, c *cov.Covariance, rows obs.Rows, first int, state *mean.State) (m mean.Func, others []*mean.Design, err error) {
	m = mean.Func{Kind: usualMean(s, l, c), First: first, User: s.Functions.Mean}
	if s.Mean != "" {
		m.Kind, err = mean.Find(s.Mean)
		if err != nil {
			return m, nil, err
		}
	}
	switch {
	case m.Kind.IsFormula():
		return newFormulaMean(m, s, l, c, rows, state)
	case m.Kind.Shares && l.Support != likelihood.Classes:
		return m, nil, fmt.Errorf("the mean %q is for classes, not for the %s likelihood; leave it out", m.Kind.Name, l.Name)
	case state != nil:
		m.State = *state
	case m.Kind.Settle != nil:
		data, err := meanData(l, c, rows, m.User)
		if err != nil {
			return m, nil, err
		}
		m.State = m.Kind.Settle(data)
	}
	return m, nil, nil
}

func meanData(l *likelihood.Kind, c *cov.Covariance, rows obs.Rows, user func([]float64) float64) (mean.Data, error) {
	offset, err := mean.Evaluate(user, rows.X)
	if err != nil {
		return mean.Data{}, err
	}
	d := mean.Data{X: rows.X, Numeric: numericColumns(c), Sketch: l.Sketch(rows.Y)}
	if offset != nil {
		d.Sketch = floats.SubTo(make([]float64, rows.Len()), d.Sketch, offset)
	}
	if l.Centre.Of != nil {
		d.Centre = l.Centre.Of(rows.Y, offset)
	}
	return d, nil
}

func newFormulaMean(m mean.Func, s Spec, l *likelihood.Kind, c *cov.Covariance, rows obs.Rows, state *mean.State) (mean.Func, []*mean.Design, error) {
	f, err := mean.Bind(s.Mean, s.Columns)
	if err != nil {
		return m, nil, err
	}
	if l.PerClass && !f.Linear() {
		return m, nil, fmt.Errorf("an offset or a curve in the mean would shift every class alike, which the %s ignores; leave it out", l.Name)
	}
	place := func(row, _ int) string { return fmt.Sprint("row ", rows.Index[row]+1) }
	if state != nil {
		if !f.Suits(state.Design) {
			return m, nil, ErrDesign
		}
		return m.WithFormula(f, state.Design), nil, f.Check(state.Design, rows.X, nil, place)
	}
	if err := f.Check(nil, rows.X, nil, place); err != nil {
		return m, nil, err
	}
	target, err := formulaTarget(f, l, rows, m.User)
	if err != nil {
		return m, nil, err
	}
	layout, q, starts, err := layOut(f, rows, target, s.Seed, place)
	if err != nil {
		return m, nil, err
	}
	designs := list.Map(starts, layout.From)
	for _, d := range designs {
		if !l.PerClass {
			left := f.CurveAt(rows.X, d.Values)
			d.Centre(q, floats.SubTo(left, target, left), expectedScatter(c, rows))
		}
		if !l.Link.Identity() {
			d.WidenForLink()
		}
		d.SD = designs[0].SD // so that their evidences compare
	}
	return m.WithFormula(f, designs[0]), designs[1:], nil
}

// expectedScatter returns the largest noise that the user gave, as a fixed term or as error bars.
func expectedScatter(c *cov.Covariance, rows obs.Rows) (sd float64) {
	if bars := rows.Errors(); bars != nil {
		sd = dist.Median(bars)
	}
	for _, p := range c.Params {
		if p.Role == param.Amplitude && p.Fixed && !p.Pinned && p.Term.Kind.White && p.Element < 0 {
			sd = max(sd, p.Value)
		}
	}
	return sd
}

// formulaTarget returns a rough view of what the curve and the coefficients are to explain.
func formulaTarget(f *mean.Formula, l *likelihood.Kind, rows obs.Rows, user func([]float64) float64) ([]float64, error) {
	const classSize = 2
	target := slices.Clone(l.Sketch(rows.Y))
	if l.Support == likelihood.Classes { // that sketch may have either sign
		target = list.Map(rows.Y, func(class float64) float64 { return classSize * (2*min(class, 1) - 1) })
	}
	floats.Sub(target, f.OffsetAt(rows.X))
	own, err := mean.Evaluate(user, rows.X)
	if own != nil {
		floats.Sub(target, own)
	}
	return target, err
}

// layOut returns the formula's regressors, the same made orthogonal, and one or more starts, the likeliest first.
func layOut(f *mean.Formula, rows obs.Rows, target []float64, seed uint64, place mean.Place) (d *mean.Design, q linalg.Span, starts []mean.Start, err error) {
	if f.Curve == nil {
		d, q, err = f.NewDesign(rows.X, false)
		return d, q, []mean.Start{{}}, err
	}
	curve := nls.New(f, rows.X, target, rows.Errors(), seed)
	d, q, err = f.NewDesign(rows.X, curve.HasLevel())
	if err != nil {
		return nil, q, nil, err
	}
	starts, err = curve.Starts(q, place)
	return d, q, starts, err
}

// withDesign returns the problem with another design, which differs in its start and its centres only.
func (p *Problem) withDesign(d *mean.Design) *Problem {
	other := *p
	other.Mean = p.Mean.WithFormula(p.Mean.Formula, d)
	other.Params = slices.Clone(p.Params)
	for k, q := range other.Mean.Params {
		q.Leader = p.Mean.First + k
		other.Params[q.Leader] = q
	}
	return &other
}

// CheckPoints refuses points at which the covariance or the mean has no value.
func (e *Estimate) CheckPoints(x cov.Points) error {
	if err := e.Cov.CheckPoints(x); err != nil {
		return err
	}
	return e.Mean.Check(x, e.Theta, func(row, _ int) string { return "at " + obs.PointText(e.Cov.Columns, x, row) })
}

// ReadPoints converts the places at which the model is asked about.
func (e *Estimate) ReadPoints(data any) (cov.Points, error) {
	x, err := input.Points(e.Cov, data)
	if err != nil {
		return nil, err
	}
	return x, e.Mean.Check(x, e.Theta, func(row, column int) string {
		given, _ := input.Align(e.Cov.Columns, data) // as it was above
		return given[column].Place(row)
	})
}

// MeanText returns the mean as a user would give it, with any parameters fixed at theta.
func (p *Problem) MeanText(theta []float64, digits int) string {
	if len(p.Mean.Params) == 0 {
		return p.Mean.Name()
	}
	return p.Mean.Formula.Format(list.Make(len(p.Mean.Params), func(k int) float64 {
		return p.rounded(p.Mean.First+k, theta[p.Mean.First+k], digits)
	}))
}

// rounded returns the value of a mean's parameter i to so many digits of its typical step, or of
// itself if that is smaller: a period or a date is known to far more digits than a height. 0 keeps all.
func (p *Problem) rounded(i int, v float64, digits int) float64 {
	if digits == 0 || v == 0 || p.Params[i].Fixed {
		return v
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', p.meanDigits(i, v, digits), 64), 64)
	return v
}

func (p *Problem) meanDigits(i int, v float64, least int) int {
	const stepDigits, most = 3, 15
	unit := p.Params[i].Unit
	if p.Params[i].Fixed {
		return most
	}
	if !(math.Abs(v) > unit) {
		return least
	}
	return min(most, max(least, stepDigits+int(math.Ceil(math.Log10(math.Abs(v)/unit)))))
}

// checkSlope refuses a point at which the mean has no derivative along a column.
func (e *Estimate) checkSlope(x cov.Points, column int) error {
	if e.Mean.Formula == nil {
		return nil
	}
	slopes := e.Mean.FormulaSlope(x, e.Theta, column)
	if i := slices.IndexFunc(slopes, func(v float64) bool { return !dist.Finite(v) }); i >= 0 {
		return fmt.Errorf("the mean has no derivative at %s; give gp.At or gp.Range without that point", obs.PointText(e.Cov.Columns, x, i))
	}
	return nil
}
