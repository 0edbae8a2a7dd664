package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Prediction describes, at each point, a new observation y* and the function f* beneath it.
type Prediction struct {
	Mean, SD, Lower, Upper []float64 // of y*, noise included; nil for classes

	// Of f*, which for counts is the log of the rate. They are nil under the softmax.
	LatentMean, LatentSD, LatentLower, LatentUpper []float64

	// Cov and LatentCov are the covariances between the points, of y* and of f*.
	// They are nil unless [Joint] asks for them, and Cov is nil for counts and classes.
	Cov, LatentCov [][]float64

	// The rest are for classes only.
	Classes []string // the labels
	Class   []string // the likeliest at each point
	// Probability is by point and class, and has a credible interval.
	Probability, ProbabilityLower, ProbabilityUpper [][]float64
	// FunctionMean and FunctionCov describe at each point the latent functions:
	// one or, under the softmax, one for each class.
	FunctionMean [][]float64
	FunctionCov  [][][]float64

	model    *Model
	x        cov.Points
	level    float64
	warnings []string
}

// Predict returns the posterior at the points x. With several inputs, a flat
// slice is one point, and a table's columns are matched by name.
//
// Options: [Level], [Joint], [Errors] (those of the new observations).
func (m *Model) Predict(ctx context.Context, x any, opts ...Option) (*Prediction, error) {
	s, err := newSettings("Predict", opts, "Level", "Joint", "Errors")
	if err != nil {
		return nil, err
	}
	if m.isOutput(x) {
		return nil, fmt.Errorf("column %q is what the model predicts; give it %q", m.output, m.Inputs())
	}
	points, err := toPoints(m.cov, x)
	if err != nil {
		return nil, err
	}
	if len(s.errors) == 1 {
		s.errors = slices.Repeat(s.errors, points.Len())
	}
	if s.errors != nil && (len(s.errors) != points.Len() || slices.ContainsFunc(s.errors, math.IsNaN)) {
		return nil, fmt.Errorf("x has %s; errors needs one number for all of them, or one for each", count(points.Len(), "row"))
	}
	p, e, err := m.predict(ctx, points, question{level: s.level, known: observations{errors: s.errors}.variances()})
	if err != nil {
		return nil, err
	}
	p.warnings = slices.Concat(p.warnings, m.yearsAsDays(points), m.farFromData(points, e), p.wildMeans())
	if i := slices.IndexFunc(e.latent.sd, func(sd float64) bool { return math.IsNaN(sd - sd) }); i >= 0 && p.Class == nil {
		return nil, fmt.Errorf("the prediction at %s overflows; ask nearer to the data", pointText(m.cov.Columns, points, i))
	}
	if s.joint {
		err = p.addJoint(ctx)
	}
	return p, err
}

// isOutput reports whether x is a lone column with the name of y.
func (m *Model) isOutput(x any) bool {
	if t, ok := x.(*table.Table); ok && t != nil && len(t.Columns()) == 1 {
		x = t.Columns()[0]
	}
	c, ok := x.(*table.Column)
	return ok && c != nil && c.Name() == m.output && !slices.Contains(m.Inputs(), m.output)
}

// predict asks q of the whole model at x.
func (m *Model) predict(ctx context.Context, x cov.Points, q question) (*Prediction, *estimate, error) {
	return m.settings.response.predict(ctx, m, x, q)
}

func (m *Model) predictNumbers(ctx context.Context, x cov.Points, q question) (p *Prediction, e *estimate, err error) {
	q.target = cov.Target{Cov: m.cov, X: x}
	if q.offset, err = m.mean.at(x); err != nil {
		return nil, nil, err
	}
	if e, err = m.estimate(ctx, q); err != nil {
		return nil, nil, err
	}
	return m.numbers(x, q.level, e), e, nil
}

// numbers returns an estimate as a prediction.
func (m *Model) numbers(x cov.Points, level float64, e *estimate) *Prediction {
	p := &Prediction{
		Mean: e.expected, SD: e.observed.sd, Lower: e.observed.lower, Upper: e.observed.upper,
		LatentMean: e.mean, LatentSD: e.latent.sd, LatentLower: e.latent.lower, LatentUpper: e.latent.upper,
		model: m, x: x, level: level,
	}
	if e.negative < 0 {
		p.warnings = []string{fmt.Sprintf(`variances as low as %.2g were taken as 0: the covariance matrix is nearly singular; add "+noise"`, e.negative)}
	}
	return p
}

// addJoint adds the covariances. Those of a mixture are the mean covariance plus the covariance of the means.
func (p *Prediction) addJoint(ctx context.Context) error {
	m, n := p.model, p.x.Len()
	if err := cmp.Or(m.oneFunction("gp.Joint"), m.reserveJoint(n)); err != nil {
		return err
	}
	centre, err := m.mean.at(p.x)
	if err != nil {
		return err
	}
	simd.Axpby(centre, 1, p.LatentMean, -1, centre)
	total, thetas := linalg.New(n, n), m.mixture(0)
	err = m.eachPosterior(ctx, thetas, func(_ int, w *linalg.Worker, post posterior) error {
		mean, joint, err := post.Joint(ctx, w, p.x)
		if err != nil {
			return err
		}
		for i := range n {
			for j, v := range joint.Row(i) {
				if len(thetas) > 1 {
					v += (mean[i] - centre[i]) * (mean[j] - centre[j])
				}
				total.Row(i)[j] += v / float64(len(thetas))
			}
		}
		return nil
	})
	for i := range n {
		latent := slices.Clip(total.Row(i))
		latent[i], p.LatentCov = p.LatentSD[i]*p.LatentSD[i], append(p.LatentCov, latent)
		if m.traits().function == "" {
			p.Cov = append(p.Cov, slices.Clone(latent))
			p.Cov[i][i] = p.SD[i] * p.SD[i]
		}
	}
	return err
}

func (m *Model) reserveJoint(n int) error {
	return reserve(8*float64(n)*float64(3*n+m.Len()), "the joint covariance of "+count(n, "point"), "ask for fewer points")
}

// farFromData warns of the first point at which the data explain almost none of the prior variance.
func (m *Model) farFromData(x cov.Points, e *estimate) []string {
	far := slices.DeleteFunc(sequence(x.Len()), func(i int) bool { return !(e.unexplained[i] > 0.9) })
	if len(far) == 0 {
		return nil
	}
	lengths := m.lengthsFromData(x, far[0])
	if lengths < 1.5 || math.IsInf(lengths, 1) {
		return nil
	}
	others, advice := "", `; to carry a trend on, try "+linear" or gp.Mean("linear")`
	if m.traits().classes != nil {
		advice = ": the model has seen nothing like it, and its likeliest class means little"
	}
	if len(far) > 1 {
		others = fmt.Sprintf(" (and at %s)", count(len(far)-1, "other point"))
	}
	return []string{fmt.Sprintf("%s is about %.3g length scales from any data, so the prediction there%s is only the prior%s",
		pointText(m.cov.Columns, x, far[0]), math.RoundToEven(lengths), others, advice)}
}

// wildMeans warns of the first expected count that lies far beyond its own interval.
// It is exp(mean + variance/2) of the log rate, which a wide posterior makes absurd.
func (p *Prediction) wildMeans() []string {
	wild := slices.DeleteFunc(sequence(len(p.Mean)), func(i int) bool { return !p.wild(i) })
	if len(wild) == 0 {
		return nil
	}
	i, others := wild[0], ""
	if len(wild) > 1 {
		others = fmt.Sprintf(" (and at %s)", count(len(wild)-1, "other point"))
	}
	place := pointText(p.model.cov.Columns, p.x, i) + others
	if p.Mean[i] >= likelihood.MaxRate {
		return []string{fmt.Sprintf("the expected count at %s overflows, and is shown as %.2g; trust only the latent mean and sd there", place, p.Mean[i])}
	}
	return []string{fmt.Sprintf("the expected count at %s is %.3g, though the median rate is %.3g: the log rate is so uncertain (sd %.3g) that rare huge rates dominate the mean; trust the interval instead",
		place, p.Mean[i], math.Exp(p.LatentMean[i]), p.LatentSD[i])}
}

// wild reports whether an expected count is clamped, or is over twice both its upper
// bound and a high rate. The last keeps a narrow interval from raising the alarm.
func (p *Prediction) wild(i int) bool {
	if p.Class != nil || !p.model.traits().discrete {
		return false
	}
	return p.Mean[i] >= likelihood.MaxRate || p.Mean[i] > 2*max(1, p.Upper[i], math.Exp(p.LatentMean[i]+2*p.LatentSD[i]))
}

// lengthsFromData returns the distance from a point to the nearest row, under
// the term that makes it shortest; +Inf if no term has a length.
func (m *Model) lengthsFromData(x cov.Points, row int) float64 {
	nearest := math.Inf(1)
	for _, s := range m.squaredLengths(x, row) {
		nearest = min(nearest, slices.Min(s))
	}
	return math.Sqrt(nearest)
}

// squaredLengths returns, under each term that has a length, the squared distance from a point to each row.
func (m *Model) squaredLengths(x cov.Points, row int) map[*cov.Term][]float64 {
	squares := map[*cov.Term][]float64{}
	for i, p := range m.cov.Params {
		if p.Role != cov.Length {
			continue
		}
		if squares[p.Term] == nil {
			squares[p.Term] = make([]float64, m.Len())
		}
		for _, j := range p.Columns() {
			for k, v := range m.data.x[j] {
				d := (v - x[j][row]) / m.theta[i]
				squares[p.Term][k] += d * d
			}
		}
	}
	return squares
}

// Warnings returns the reasons to doubt the prediction, apart from the model's own.
func (p *Prediction) Warnings() []string { return slices.Clone(p.warnings) }

// Table returns the points with their mean, sd, latent sd, lower and upper. For
// classes it has the likeliest class, a probability under each label, and the
// interval of the likeliest class's probability.
func (p *Prediction) Table() *table.Table {
	return tabulate(inputColumns(p.model.cov.Columns, p.x), p.model.view().predictionColumns(p)...)
}

// numberView shows numbers and their intervals.
type numberView struct{}

func (numberView) outcome(p *Prediction) ([]float64, float64) {
	if m := p.model; m.traits().function == "" {
		return p.Mean, m.functionSpread()
	}
	return p.Mean, spread(p.model.data.y)
}

func (numberView) predictionColumns(p *Prediction) []*table.Column {
	return []*table.Column{
		table.Numbers("mean", p.Mean), table.Numbers("sd", p.SD), table.Numbers("latent sd", p.LatentSD),
		table.Numbers("lower", p.Lower), table.Numbers("upper", p.Upper),
	}
}

func (p *Prediction) report() report {
	r := report{table: p.Table(), warnings: p.warnings}
	if p.level != defaultLevel {
		r.lines = []string{"the intervals hold " + percent(p.level)}
	}
	if p.Class != nil {
		r.lines = append(r.lines, "the last two columns bound the probability of the likeliest class")
	}
	if p.Mean == nil || !(floats.Norm(p.Mean, math.Inf(1)) > 1e3*slices.Min(p.SD) && slices.Min(p.SD) > 0) {
		return r
	}
	// A table gives a column five digits of its largest value. That would hide the
	// interval of a value that is known to six, and counts span too much for it.
	columns := p.model.view().predictionColumns(p)
	for j, c := range columns {
		values, _ := c.Floats()
		switch name := c.Name(); {
		case p.model.traits().discrete && (name == "mean" || name == "sd"):
			columns[j] = table.Texts(name, alignPoints(apply(values, fiveDigits)))
		case !p.model.traits().discrete && !strings.HasSuffix(name, "sd"):
			columns[j] = table.Texts(name, alignPoints(toThirdDigit(values, p.SD)))
		}
	}
	r.table = tabulate(inputColumns(p.model.cov.Columns, p.x), columns...)
	return r
}

// fiveDigits writes v ≥ 0 to five digits, or whole if it has from five to twelve.
func fiveDigits(v float64) string {
	if v >= 1e4 && v < 1e12 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 5, 64)
}

// alignPoints pads numbers so that their decimal points are in line.
func alignPoints(texts []string) []string {
	whole := func(text string) int { return strings.IndexAny(text+".", ".e") }
	widest := slices.Max(apply(texts, whole))
	return apply(texts, func(text string) string { return strings.Repeat(" ", widest-whole(text)) + text })
}

// toThirdDigit writes each value as far as the third digit of its sd. Values whose
// sds are within a factor of 100 of the least get the same decimals.
func toThirdDigit(values, sds []float64) []string {
	place := func(v float64) int { return int(math.Floor(math.Log10(v))) }
	least := slices.Min(sds)
	return apply(sequence(len(values)), func(i int) string {
		v, sd := values[i], sds[i]
		if sd < 100*least {
			sd = least
		}
		size := max(math.Abs(v), sd)
		last := max(place(sd)-2, place(size)-14) // the place of the last digit
		if size >= 1e15 || size < 1e-5 && last < -10 {
			return strconv.FormatFloat(v, 'e', place(size)-last, 64)
		}
		return strconv.FormatFloat(v, 'f', max(0, -last), 64)
	})
}

// String returns the table as text, with any warnings.
func (p *Prediction) String() string { return p.report().text() }

// HTML returns the table as a notebook shows it.
func (p *Prediction) HTML() string { return p.report().html() }
