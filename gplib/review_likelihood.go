package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// reviewLikelihood looks for signs that y is not what the likelihood takes it for.
func (m *Model) reviewLikelihood(ctx context.Context) error {
	r, numeric := m.settings.response.(numericResponse)
	switch {
	case m.gaussian() && m.Len() >= 6 && !slices.ContainsFunc(m.data.y, func(y float64) bool { return y != 0 && y != 1 }):
		m.note("%s is 0 or 1 in every row; if those are classes, gp.Classify gives probabilities, which a regression does not", m.output)
	case numeric && r.scaled():
		return m.reviewScale(ctx, r.fitted(m).Numeric.(likelihood.Student))
	case numeric && !m.cov.HasNoise():
		return m.reviewDispersion(ctx, r)
	}
	return nil
}

// reviewScale warns if Student's t has shrunk onto rows that it fits exactly, or was kept from that.
func (m *Model) reviewScale(ctx context.Context, t likelihood.Student) error {
	rows := m.data.pick(evenSample(m.Len(), 200))
	p, _, err := m.predict(ctx, rows.x, question{level: defaultLevel, known: rows.variances(), brief: true, draws: 1})
	if err != nil {
		return err
	}
	_, noise := cov.Target{Cov: m.cov, X: rows.x}.Variances(linalg.NewWorker(1), m.theta)
	size, ignored := m.functionSpread(), 0
	for i, y := range rows.y {
		if scale := math.Sqrt(noise[i]); rows.errors == nil && scale < 1e-4*size && math.Abs(y-p.Mean[i]) > 100*p.SD[i] {
			ignored++
		}
	}
	value, tied := commonest(m.data.y)
	switch {
	case 20*ignored > rows.len():
		m.warn("the fit has collapsed: it passes exactly through most rows and ignores the other %s as outliers, so its intervals have almost no width; unless that is right, fix the noise or give student a larger df",
			percent(math.Round(100*float64(ignored)/float64(rows.len()))/100))
	case tied > 0.5 && t.LeastDF() > 0:
		m.warn(`%s is exactly %g in %s of the rows. Student's t would collapse onto them, so its df was kept at %.3g or more, and outliers weigh more; for counts use "poisson", and to ignore the other rows, "student(df=1)"`,
			m.output, cmp.Or(value, 0), percent(math.Round(100*tied)/100), t.LeastDF())
	}
	return nil
}

// reviewDispersion warns of counts that vary more than a Poisson's. With no noise to take
// that up, a length shrinks until the function is noise; or if it cannot, the errors are too large.
func (m *Model) reviewDispersion(ctx context.Context, r numericResponse) error {
	const (
		advice     = `the counts seem to vary more than a Poisson's (overdispersion); add "+noise"`
		fewest     = 10
		wideErrors = 1.5 // their mean square, standardised
	)
	if m.Len() < fewest {
		return nil
	}
	if t, _ := m.termLikeNoise(); t != nil {
		m.warn("the length of %s (term %d) is below the spacing of the rows, so it acts as noise: %s", t, t.Index, advice)
		return nil
	}
	vectors, err := m.leftOutVectors(ctx)
	if err != nil {
		return err
	}
	squares := 0.0
	for i, v := range vectors {
		mean, variance := r.Moments(v.Mean[0], v.Cov[0], 0)
		// The cap keeps one count where the rate is tiny from deciding alone.
		squares += min(25, (m.data.y[i]-mean)*(m.data.y[i]-mean)/max(variance, 1e-9)) / float64(m.Len())
	}
	if squares > max(wideErrors, 1+clearSigmas*math.Sqrt(2/float64(m.Len()))) {
		m.warn("the leave-one-out errors have %.2g times the variance that the model expects: %s", squares, advice)
	}
	return nil
}

// termLikeNoise returns a term of some size with a fitted length, under which most rows are a
// length or more from any other, and the median of those distances. It returns nil if there is none.
func (m *Model) termLikeNoise() (_ *cov.Term, lengths float64) {
	nearest := map[*cov.Term][]float64{}
	for _, i := range evenSample(m.Len(), 31) {
		for t, squares := range m.squaredLengths(m.data.x, i) {
			if squares = slices.DeleteFunc(squares, func(s float64) bool { return s == 0 }); len(squares) > 0 {
				nearest[t] = append(nearest[t], slices.Min(squares))
			}
		}
	}
	for _, n := range m.cov.Summands() {
		for _, t := range n.Terms() {
			squares := slices.Sorted(slices.Values(nearest[t]))
			fitted := slices.ContainsFunc(m.cov.Params, func(p cov.Param) bool { return p.Term == t && p.Role == cov.Length && !p.Fixed })
			if fitted && squares != nil && squares[len(squares)/2] >= 1 && m.priorSD(n) > 0.1*m.functionSpread() {
				return t, math.Sqrt(squares[len(squares)/2])
			}
		}
	}
	return nil, 0
}
