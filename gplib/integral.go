package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
	"github.com/gpnb/gpnb/gplib/internal/statespace"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// An Integral is the posterior of the integral of a function over a box.
type Integral struct {
	Mean, SD, Lower, Upper float64
	Volume                 float64 // of the box, with dates counted in days; Mean/Volume is the function's average

	// X and Y are the points at which [Integrate] evaluated its function, and the
	// values there, NaN where it failed. They are nil for a model's integral.
	X [][]float64
	Y []float64

	model    *Model
	box      design.Box // over all of the model's inputs
	level    float64
	lines    []string
	warnings []string
}

// Integral returns the posterior of the integral of the function, without noise,
// over a box: {low, high}, or such a pair for each numeric input. On a date column
// the ends are times or dates as text, and the integral counts days.
//
// Options: [Level], [At] (the level of each group).
func (m *Model) Integral(ctx context.Context, bounds any, opts ...Option) (*Integral, error) {
	s, err := newSettings("Integral", opts, "Level", "At")
	if err != nil {
		return nil, err
	}
	if m.traits().function != "" || m.traits().classes != nil {
		return nil, fmt.Errorf("under the %s likelihood y is not linear in the model's function, so its integral has no closed posterior; draw functions with Sample, and sum those", m.Likelihood())
	}
	box, err := m.toBox(bounds, s.at)
	if err != nil {
		return nil, err
	}
	r, err := m.integralOver(ctx, box, s.level, 1)
	if err != nil {
		return nil, err
	}
	corners := box.Points([][]float64{make([]float64, len(box.Lo)), slices.Repeat([]float64{1}, len(box.Lo))})
	_, e, err := m.predict(ctx, corners, question{level: s.level, draws: 20, brief: true})
	if err != nil {
		return nil, err
	}
	r.warnings = append(r.warnings, m.farFromData(corners, e)...)
	return r, nil
}

// toBox converts bounds on the numeric inputs, and holds the others at the given levels.
func (m *Model) toBox(bounds, levels any) (box design.Box, err error) {
	given, columns, err := toBox(bounds)
	if err != nil {
		return box, err
	}
	numeric := m.numericColumns()
	inputs, names := cov.Pick(m.Inputs(), numeric), apply(columns, func(c cov.Column) string { return c.Name })
	if len(columns) != len(numeric) {
		return box, fmt.Errorf("the bounds are for %s, but the model has %s (%s); %s",
			count(len(columns), "input"), count(len(numeric), "numeric input"), phrase.List(inputs), boundsAdvice)
	}
	if box.Lo, err = m.heldLevels(levels); err != nil {
		return box, err
	}
	box.Hi = slices.Clone(box.Lo)
	for k, j := range numeric {
		if len(numeric) > 1 && named(names) && named(inputs) {
			if k = cov.FindColumn(names, inputs[k]); k < 0 {
				return box, fmt.Errorf("the bounds have no column %q, which the model needs; they have %s", m.cov.Columns[j].Name, phrase.List(names))
			}
		}
		switch box.Lo[j], box.Hi[j] = given.Lo[k], given.Hi[k]; {
		case columns[k].Time && !m.cov.Columns[j].Time:
			return box, fmt.Errorf("the bounds are dates, but the model's column %q holds none", m.cov.Columns[j].Name)
		case !columns[k].Time && m.looksLikeAYear(j, box.Lo[j]) && m.looksLikeAYear(j, box.Hi[j]):
			return box, fmt.Errorf("the bounds: %s, in quotes", m.yearAdvice(box.Lo[j]))
		}
	}
	return box, m.cov.CheckLevels(apply(box.Lo, func(v float64) []float64 { return []float64{v} }))
}

// heldLevels returns a point with the given level in each input that is not numeric.
func (m *Model) heldLevels(levels any) ([]float64, error) {
	point, numeric := make([]float64, len(m.cov.Columns)), m.numericColumns()
	held := slices.DeleteFunc(sequence(len(point)), func(j int) bool { return slices.Contains(numeric, j) })
	switch {
	case len(held) == 0 && levels != nil:
		return nil, errors.New("gp.At gives an integral the levels of a model's groups, and this model has none")
	case len(held) == 0:
		return point, nil
	case levels == nil:
		j := held[0]
		return nil, fmt.Errorf("the model has a function for each level of %q; choose one, as in gp.At(%q)", m.cov.Columns[j].Name, placeText(m.cov.Columns[j], m.data.x[j][0]))
	}
	x, err := toPoints(&cov.Covariance{Columns: cov.Pick(m.cov.Columns, held)}, levels)
	if err != nil {
		return nil, err
	}
	if x.Len() != 1 {
		return nil, fmt.Errorf("gp.At has %s; an integral takes one level of each group", count(x.Len(), "row"))
	}
	for k, j := range held {
		point[j] = x[k][0]
	}
	return point, nil
}

// integralOver mixes the integrals under the draws of the parameters, for a model of y/unit.
func (m *Model) integralOver(ctx context.Context, box design.Box, level, unit float64) (*Integral, error) {
	defer progress.Report(ctx, progress.Update{Task: "integrating", Fraction: 1, Done: true})
	progress.Report(ctx, progress.Update{Task: "integrating"})
	r := &Integral{Volume: 1, model: m, box: box, level: level}
	for _, j := range m.numericColumns() {
		r.Volume *= box.Width(j)
	}
	best, doubt, err := m.refinedAverage(ctx, box)
	if err != nil {
		return nil, err
	}
	if doubt > best.sd/2 {
		r.warnings = []string{fmt.Sprintf("the model has more detail in this box than %s can follow; the sd includes an estimate of their error, and smaller boxes would do better", count(best.nodes, "node"))}
	}
	averages := normalMixture{[]float64{best.mean}, []float64{math.Hypot(best.sd, doubt)}}
	if m.chains != nil {
		averages = normalMixture{}
		thetas := m.mixture(max(100, 1000*fewestNodes/best.nodes))
		err := m.eachPosterior(ctx, thetas, func(k int, w *linalg.Worker, p posterior) error {
			progress.Report(ctx, progress.Update{Task: "integrating", Fraction: float64(k) / float64(len(thetas))})
			a, err := m.averageOver(ctx, w, p, thetas[k], box, best.nodes)
			averages.means, averages.sds = append(averages.means, a.mean), append(averages.sds, math.Hypot(a.sd, doubt))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	sd, lower, upper := averages.interval(distuv.UnitNormal.Quantile((1 + level) / 2))
	size := r.Volume * unit
	r.Mean, r.SD, r.Lower, r.Upper = size*averages.mean(), size*sd, size*lower, size*upper
	if size == 0 || math.IsNaN(r.Lower-r.Lower+r.Upper-r.Upper) {
		return nil, errors.New("the integral is beyond the range of float64; rescale the inputs or the function")
	}
	return r, nil
}

// A boxAverage is the posterior of a function's average over a box, at one theta.
type boxAverage struct {
	mean, sd float64
	nodes    int  // for the parts that need a rule
	exact    bool // none does
}

const fewestNodes = 64

// refinedAverage adds nodes until the average settles, and returns how much the last of them changed it.
func (m *Model) refinedAverage(ctx context.Context, box design.Box) (a boxAverage, doubt float64, err error) {
	const settled = 0.01 // of the sd
	most := 4096
	if m.cov.HasCustom() {
		most /= 4
	}
	if err := m.checkFunctions(); err != nil {
		return a, 0, err
	}
	w, last := linalg.NewWorker(0), boxAverage{mean: math.Inf(1)}
	for nodes := fewestNodes; ; nodes *= 4 {
		if a, err = m.averageOver(ctx, w, m.posterior, m.theta, box, nodes); a.exact || err != nil {
			return a, 0, err
		}
		if doubt = max(math.Abs(a.mean-last.mean), math.Abs(a.sd-last.sd)); doubt < settled*a.sd || nodes == most {
			return a, doubt, nil
		}
		last = a
	}
}

func (m *Model) averageOver(ctx context.Context, w *linalg.Worker, p posterior, theta []float64, box design.Box, nodes int) (boxAverage, error) {
	f, exact, err := quadrature.Average(ctx, w, m.cov, theta, box, nodes)
	if err != nil {
		return boxAverage{}, err
	}
	mean, variance, err := m.functional(ctx, w, p, f)
	rounding := max(math.Sqrt(1e-15*f.Variance), 1e-15*math.Abs(m.mean.level))
	a := boxAverage{mean + m.mean.level, max(rounding, math.Sqrt(max(0, variance))), nodes, exact}
	if m.mean.function == nil || err != nil {
		return a, err
	}
	rule := quadrature.NewRule(box, nodes)
	prior, err := m.mean.at(rule.Nodes)
	if err == nil {
		a.mean, a.exact = a.mean+floats.Dot(prior, rule.Weights), false
	}
	return a, err
}

// functional returns the posterior of f, about the prior mean. A filter cannot take it as a target, which has a place in x.
func (m *Model) functional(ctx context.Context, w *linalg.Worker, p posterior, f *cov.Functional) (mean, variance float64, err error) {
	if chain, ok := p.(*statespace.Posterior); ok {
		return chain.Functional(ctx, f)
	}
	out, err := p.Marginals(ctx, w, cov.Target{Cov: m.cov, X: m.data.x.Slice(0, 1), Functional: f})
	if err != nil {
		return 0, 0, err
	}
	return out.Mean[0], out.Variance[0], nil
}

// Warnings returns the reasons to doubt the integral, apart from a model's own.
func (r *Integral) Warnings() []string { return slices.Clone(r.warnings) }

// Table returns the mean, the sd and the interval, in one row.
func (r *Integral) Table() *table.Table {
	one := func(name string, v float64) *table.Column { return table.Numbers(name, []float64{v}) }
	return tabulate(nil, one("mean", r.Mean), one("sd", r.SD), one("lower", r.Lower), one("upper", r.Upper))
}

// digitsFor writes a value down to the second digit of its sd.
func digitsFor(value, sd float64) string {
	size := max(math.Abs(value), sd)
	if size == 0 {
		return "0"
	}
	first := math.Floor(math.Log10(size))
	last := max(first-14, math.Floor(math.Log10(sd))-1)
	if first < -4 || first > 8 {
		return fmt.Sprintf("%.*e", int(first-last), value)
	}
	return fmt.Sprintf("%.*f", int(max(0, -last)), value)
}

func plusMinus(value, sd float64) string { return digitsFor(value, sd) + " ± " + digitsFor(sd, sd) }

func (r *Integral) report() report {
	m, average := r.model, "the function averages"
	if slices.ContainsFunc(m.cov.Columns, func(c cov.Column) bool { return c.Time }) {
		average = "the integral counts days; " + average
	}
	return report{warnings: r.warnings, lines: append([]string{
		fmt.Sprintf("the integral is %s; with %s probability, from %s to %s", plusMinus(r.Mean, r.SD), percent(r.level), digitsFor(r.Lower, r.SD), digitsFor(r.Upper, r.SD)),
		fmt.Sprintf("for %s; %s %s", boxText(m.cov.Columns, r.box), average, plusMinus(r.Mean/r.Volume, r.SD/r.Volume)),
	}, r.lines...)}
}

// String gives the integral with its error bar, and any warnings.
func (r *Integral) String() string { return r.report().text() }

// HTML is the summary as a notebook shows it.
func (r *Integral) HTML() string { return r.report().html() }
