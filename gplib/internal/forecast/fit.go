package forecast

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/structural"
	"github.com/gpnb/gpnb/gplib/internal/warp"
	"github.com/gpnb/gpnb/internal/progress"
)

// A fitter finds the estimate of one series.
type fitter struct {
	Request
	Structure
	calendar  calendar.Calendar
	learnt    *Learnt // nil for the broad priors
	effort    effort
	recent    int  // if not 0, the parameters are those of the last so many rows, whose errors are unlike the earlier ones
	oddEnd    bool // the last row is a shock
	skipsLast bool // new candidates leave it out
}

// A candidate is a member at the mode of its posterior.
type candidate struct {
	*Bound
	scales      scales
	posterior   *structural.Posterior
	mode        []float64 // log theta
	logJacobian float64   // of the rows that the posterior has
	logEvidence float64   // of y, with theta integrated out
	runaway     float64   // nats that its weight loses
}

// Fit finds the models of a series.
func (r Request) Fit(ctx context.Context) (*Estimate, error) {
	defer progress.Report(ctx, progress.Update{Task: "forecasting", Fraction: 1, Done: true})
	f, err := r.newFitter(learnt)
	if err != nil {
		return nil, err
	}
	candidates, err := f.search(ctx)
	if err == nil && f.learnt != nil {
		candidates, err = f.unlessUnusual(ctx, candidates)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		c.runaway = f.runaway(c)
	}
	candidates = f.weighed(candidates)
	progress.Report(ctx, progress.Update{Task: "forecasting", Fraction: 0.7, Detail: "averaging over the parameters"})
	for _, c := range candidates {
		if err := f.average(ctx, c, f.effort.evaluations, f.effort.draws); err != nil {
			return nil, err
		}
	}
	candidates, err = f.hedgeOddEnd(ctx, f.weighed(candidates))
	if err != nil {
		return nil, err
	}
	e := &Estimate{Structure: f.Structure, Members: list.Map(candidates, func(c *candidate) Member { return c.Member })}
	e.Findings = f.findings()
	return e, nil
}

func (r Request) newFitter(tables []Learnt) (*fitter, error) {
	f := &fitter{Request: r, calendar: r.Calendar()}
	periods, err := r.periods(f.calendar)
	if err != nil {
		return nil, err
	}
	f.Seasons = seasonsOf(periods, f.calendar, r.Times())
	if !sparse(r.Rows.Y) {
		f.learnt = learntFor(tables, r, f.calendar, f.Seasons)
	}
	f.effort = effortFor(r, f.Seasons)
	return f, nil
}

// search settles the structure, and returns a candidate for each transform that has a chance.
func (f *fitter) search(ctx context.Context) ([]*candidate, error) {
	progress.Report(ctx, progress.Update{Task: "forecasting", Detail: "fitting"})
	candidates, err := f.climbAll(ctx, nil)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, progress.Update{Task: "forecasting", Fraction: 0.5, Detail: "looking for outliers and shifts"})
	first := likeliest(candidates)
	mended, err := f.curve(ctx, first)
	if err == nil {
		mended, err = f.setShocksAside(ctx, mended)
	}
	if err == nil && !sparse(f.Rows.Y) {
		f.recent = recentRows(mended.posterior.Whitened(mended.mode), mended.form.StateSize())
	}
	if err == nil && (mended != first || f.recent > 0) {
		return f.climbAll(ctx, mended)
	}
	return candidates, err
}

// setShocksAside returns a candidate as it is once no outlier or shift is left to find.
func (f *fitter) setShocksAside(ctx context.Context, c *candidate) (*candidate, error) {
	const mostRounds = 4
	for range mostRounds {
		found, err := f.findShocks(ctx, c)
		if !found {
			return c, err
		}
		c, err = f.climb(ctx, c.Transform, c)
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// unlessUnusual gives up the learnt priors for a series that the broad ones explain far better.
func (f *fitter) unlessUnusual(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	const unusualNats = 5
	best, broad := likeliest(candidates), *f
	broad.learnt = nil
	rival, err := broad.climb(ctx, best.Transform, best)
	if err != nil || rival.logEvidence < best.logEvidence+unusualNats {
		return candidates, err
	}
	f.learnt = nil
	return f.climbAll(ctx, rival)
}

func likeliest(candidates []*candidate) *candidate {
	return slices.MaxFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.logEvidence, b.logEvidence) })
}

// transforms returns those that suit the rows.
func (f *fitter) transforms() []string {
	y := cov.Pick(f.Rows.Y, f.kept(f.Rows.Len()))
	switch least := slices.Min(y); {
	case f.Transform != "":
		return []string{f.Transform}
	case least < 0 || dist.Constant(y) || smallCounts(y):
		return []string{Untransformed}
	case least == 0 || len(y) < fewRows: // a few rows cannot rule out that a logarithm explodes
		return []string{Untransformed, "sqrt"}
	}
	return []string{"sqrt", "log", Untransformed} // the middle one first, as a start for the others
}

// climbAll climbs for each transform from the likeliest so far. The first starts from another candidate, which may be nil.
func (f *fitter) climbAll(ctx context.Context, from *candidate) (all []*candidate, err error) {
	transforms := f.transforms()
	if from != nil && slices.Contains(transforms, from.Transform) {
		transforms = append([]string{from.Transform}, list.Filter(transforms, func(t string) bool { return t != from.Transform })...)
	}
	for _, transform := range transforms {
		c, err := f.newCandidate(transform)
		if err != nil {
			return nil, err
		}
		if all != nil && c.hopeless(ctx, from) {
			continue
		}
		if err := f.climbFrom(ctx, c, from); err != nil {
			return nil, err
		}
		all = append(all, c)
		from = likeliest(all)
	}
	return all, nil
}

// hopeless reports whether a climb on many rows would win a candidate no weight: it starts far below
// another's peak, and its transform leaves y rougher, so that it has no better peak elsewhere.
func (c *candidate) hopeless(ctx context.Context, other *candidate) bool {
	const manyRows, nats, perRow = 150, 30, 0.02
	n := float64(c.posterior.Len())
	rougher := n*math.Log(c.scales.roughness/other.scales.roughness) > c.logJacobian-other.logJacobian
	return n > manyRows && rougher && c.lead(ctx, other) < -nats-perRow*n
}

// lead returns by how much the candidate's log density exceeds another's, both at the other's mode.
func (c *candidate) lead(ctx context.Context, other *candidate) float64 {
	own, _ := c.posterior.Value(ctx, c.startAt(other)) // the only error is the context's, which the next climb reports
	peak, _ := other.posterior.Value(ctx, other.mode)
	return own + c.logJacobian - peak - other.logJacobian
}

// startAt returns another's mode in the candidate's units, or nil if there is no other.
func (c *candidate) startAt(other *candidate) []float64 {
	if other == nil {
		return nil
	}
	n := len(other.mode)
	start := floats.SubTo(make([]float64, n), other.mode, other.scales.logUnits(n))
	floats.Add(start, c.scales.logUnits(n))
	return start
}

func (f *fitter) climb(ctx context.Context, transform string, from *candidate) (*candidate, error) {
	c, err := f.newCandidate(transform)
	if err != nil {
		return nil, err
	}
	return c, f.climbFrom(ctx, c, from)
}

func (f *fitter) climbFrom(ctx context.Context, c, from *candidate) (err error) {
	const tolerance = 0.1 // nats
	c.mode, err = c.posterior.Mode(ctx, c.startAt(from), tolerance)
	if err != nil {
		return err
	}
	c.Mode = list.Map(c.mode, math.Exp)
	return f.average(ctx, c, 0, 1)
}

func (f *fitter) newCandidate(transform string) (*candidate, error) {
	const shiftWidth = 3 // times the spread of the series
	m := Member{Transform: transform, SkipsLast: f.skipsLast}
	rows := f.Rows.Pick(f.keptBy(m, f.Rows.Len()))
	z := rows.Y
	if transform != Untransformed {
		choice, err := warp.Parse(transform)
		if err != nil {
			return nil, err
		}
		t := choice.Bind(rows)
		z = t.RowsAt(infer.Starts(t.Params)).Y
	}
	c := &candidate{scales: newScales(rows.X[0], z, f.calendar.Step, f.Seasons)}
	priors := c.scales.broad(f.Seasons)
	if f.learnt != nil {
		priors = f.learnt.Priors
	}
	m.Priors = c.scales.place(priors)
	m.ShiftSD, _ = strconv.ParseFloat(strconv.FormatFloat(shiftWidth*c.scales.spread, 'g', 3, 64), 64)
	var err error
	c.Bound, err = f.bind(f.Request, m)
	if err != nil {
		return nil, err
	}
	form, latest := c.latest(f.effort.rows)
	counted := min(latest.Len(), cmp.Or(f.recent, latest.Len()))
	c.posterior = form.NewPosterior(latest, latest.Len()-counted, m.Priors)
	c.logJacobian = floats.Sum(list.Map(rows.Y[rows.Len()-counted:], c.warp.LogSlope))
	return c, nil
}

// average sets a candidate's draws and evidence.
func (f *fitter) average(ctx context.Context, c *candidate, evaluations, draws int) error {
	a, err := c.posterior.Average(ctx, c.mode, evaluations, draws, dist.Random(f.Seed))
	if err != nil {
		return err
	}
	if !dist.Finite(a.LogEvidence) {
		return errors.New("the series is beyond the reach of the arithmetic; look for a wild time or value, and subtract any large offset from y")
	}
	c.Draws = a.Draws
	c.logEvidence = a.LogEvidence + c.logJacobian
	return nil
}

// runaway returns the variance that a logarithm gains over the usual horizon, and 0 for any other transform.
// The evidence judges one step at a time, and cannot see that such a model's band soon spans decades.
func (f *fitter) runaway(c *candidate) float64 {
	if t := c.Problem.Transform; t == nil || !t.Exponential {
		return 0
	}
	form, past := c.latest(f.effort.rows)
	last := past.Len() - 1
	future := structural.Rows{
		T:     []float64{past.T[last] + f.calendar.Step, past.T[last] + f.calendar.Span(f.usualHorizon(f.calendar))},
		Basis: list.Map(past.Basis, func(function []float64) []float64 { return []float64{function[last], function[last]} }),
	}
	variance := form.Solve(form.NewSeries(past, form.Origin), c.Mode).Predict(form.NewSeries(future, past.T[last])).Variance
	return max(0, variance[1]-variance[0])
}

// weighed sets the weights, and returns the candidates that have any to speak of, the heaviest first.
func (f *fitter) weighed(candidates []*candidate) []*candidate {
	const leastWeight = 0.02
	rule := cmp.Or(f.learnt, &Learnt{Temper: 0.3})
	logs := list.Map(candidates, func(c *candidate) float64 { return rule.Temper*c.logEvidence + rule.Bias[c.Transform] - c.runaway })
	total := floats.LogSumExp(logs)
	for k, c := range candidates {
		c.Weight = math.Exp(logs[k] - total)
	}
	kept := list.Filter(candidates, func(c *candidate) bool { return c.Weight >= leastWeight })
	total = floats.Sum(list.Map(kept, func(c *candidate) float64 { return c.Weight }))
	for _, c := range kept {
		c.Weight /= total
	}
	slices.SortStableFunc(kept, func(a, b *candidate) int { return cmp.Compare(b.Weight, a.Weight) })
	return kept
}
