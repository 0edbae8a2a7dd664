package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
)

// A Cycle is a period along one column.
type Cycle struct {
	Column int
	Period float64
	Origin float64 // where its phase is 0, or NaN if nothing says
	Param  int     // the place in theta of what sets the period, or −1
}

// Cycles returns those of the covariance's terms and of the mean, in the order written.
func (e *Estimate) Cycles() (cycles []Cycle) {
	for i, p := range e.Cov.Params {
		if p.Role.Cyclic() && len(p.Term.Columns) == 1 && !e.Cov.Derives(p.Term) && e.rings(p.Term) {
			period := math.Pow(e.Theta[i], -p.Role.CycleSign())
			cycles = append(cycles, Cycle{Column: p.Term.Columns[0], Period: period, Origin: math.NaN(), Param: i})
		}
	}
	for _, c := range e.Mean.Cycles(e.Rows.X, e.Theta) {
		cycles = append(cycles, Cycle(c))
	}
	return cycles
}

// rings is false for an oscillator that is too damped to come round again.
func (e *Estimate) rings(t *cov.Term) bool {
	q := slices.IndexFunc(e.Cov.Params, func(p cov.Param) bool { return p.Term == t && p.Role == param.Quality })
	return q < 0 || e.Theta[q] > 1
}

// Contains reports whether another cycle is c or a low harmonic of it, and stays in step over all the rows.
func (e *Estimate) Contains(c, other Cycle) bool {
	const mostHarmonics, slip = 4, 0.2 // of a cycle
	x := e.Rows.X[c.Column]
	harmonic := math.Round(c.Period / other.Period)
	apart := math.Abs(harmonic/c.Period-1/other.Period) * max(c.Period, slices.Max(x)-slices.Min(x))
	return c.Column == other.Column && harmonic >= 1 && harmonic <= mostHarmonics && apart < slip
}

// A Fold is the part of the function that repeats with one cycle, less its average over that.
type Fold struct {
	Empty  bool      // no part does
	Phases []float64 // evenly from 0 to 1
	Band             // at those, in a cycle near the middle of the rows
	// If it drifts, these are its means in some cycles, and where those begin.
	Shapes [][]float64
	Starts []float64

	Rows           []int
	Signal, Fitted []float64 // the part and the whole function at those
}

// A folder works out a fold.
type folder struct {
	*Fit
	Cycle
	part    *cov.Covariance // of the summands that have the cycle; may be nil
	mean    mean.Part
	through []float64
	phases  []float64
}

// Fold returns that of a cycle which has an origin, with a point for some rows.
func (f *Fit) Fold(ctx context.Context, c Cycle, rows []int, level float64) (*Fold, error) {
	const steps = 200
	d := folder{
		Fit: f, Cycle: c, mean: f.Mean.Repeating(f.Rows.X, f.Theta, c.Column, c.Period),
		through: f.Through(Profile{Rows: list.Indices(f.Len())}), phases: floats.Span(make([]float64, steps+1), 0, 1),
	}
	if summands := list.Filter(f.Cov.Summands(), d.repeats); summands != nil {
		d.part = f.Cov.SumOf(summands)
	}
	fold := &Fold{Empty: d.part == nil && d.mean.Empty(), Phases: d.phases, Rows: rows, Signal: make([]float64, len(rows))}
	draws, x := d.draws(), f.Rows.X.Pick(rows)
	var err error
	fold.Fitted, err = f.meanOf(ctx, cov.Target{Cov: f.Cov, X: x}, f.meanAt, draws)
	if err != nil || fold.Empty {
		return fold, err
	}
	times := dist.Sorted(x[c.Column])
	middle := d.cycleAt(times[len(times)/2])
	mixtures := newMixtures(len(d.phases), draws)
	err = f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) error {
		at := posteriorAt{d, w, p, draws[k].Theta}
		means, err := at.means(ctx, middle, x)
		if err != nil {
			return err
		}
		sds, err := at.sds(ctx, middle)
		if err != nil {
			return err
		}
		floats.AddScaled(fold.Signal, draws[k].Weight, means[1])
		addDraw(mixtures, means[0], sds)
		return nil
	})
	if err != nil {
		return nil, err
	}
	fold.Band = summarise(mixtures, level)
	fold.Starts, fold.Shapes, err = d.drift(ctx, middle, times)
	return fold, err
}

// repeats reports whether a summand has the cycle, in all levels alike.
func (d folder) repeats(n *cov.Node) bool {
	return !n.White() && n.LevelColumns() == nil && slices.ContainsFunc(d.Cycles(), func(other Cycle) bool {
		ofTerm := other.Param >= 0 && other.Param < len(d.Cov.Params) && slices.Contains(n.Terms(), d.Cov.Params[other.Param].Term)
		return ofTerm && d.Contains(d.Cycle, other)
	})
}

// draws leaves out those on another peak of the period, which this fold would smear.
func (d folder) draws() []Draw {
	const most = 60
	all := d.Draws(d.BySize(most, most, most/3))
	if d.Param < 0 {
		return all
	}
	x := d.Rows.X[d.Column]
	cycles := (slices.Max(x) - slices.Min(x)) / d.Period
	near := list.Filter(all, func(draw Draw) bool { return math.Abs(draw.Theta[d.Param]/d.Theta[d.Param]-1)*cycles < 0.5 })
	if near == nil {
		return []Draw{{Theta: d.Theta, Weight: 1}}
	}
	return normalised(near)
}

// cycleAt returns points at each phase of the cycle in which a time falls.
func (d folder) cycleAt(time float64) cov.Points {
	start := d.Origin + d.Period*math.Floor((time-d.Origin)/d.Period)
	return Line(d.through, d.Column, list.Map(d.phases, func(phase float64) float64 { return start + phase*d.Period }))
}

// drift returns the part in a few cycles across the sorted times, unless they are all alike.
func (d folder) drift(ctx context.Context, middle cov.Points, times []float64) (starts []float64, shapes [][]float64, err error) {
	const count, alike = 5, 0.03 // of the height
	sets := []cov.Points{middle}
	for k := range count {
		x := d.cycleAt(times[(2*k+1)*len(times)/(2*count)])
		if !slices.Contains(starts, x[d.Column][0]) {
			starts = append(starts, x[d.Column][0])
			sets = append(sets, x)
		}
	}
	means, err := posteriorAt{d, linalg.NewWorker(0), d.Posterior, d.Theta}.means(ctx, sets...)
	if err != nil {
		return nil, nil, err
	}
	limit := alike * (slices.Max(means[0]) - slices.Min(means[0]))
	differs := func(shape []float64) bool { return floats.Distance(shape, means[0], math.Inf(1)) > limit }
	if !slices.ContainsFunc(means, differs) {
		return nil, nil, nil
	}
	return starts, means[1:], nil
}

// posteriorAt is a folder under one draw.
type posteriorAt struct {
	folder
	worker    *linalg.Worker
	posterior infer.Posterior
	theta     []float64
}

// means returns the part at some sets of points, less its average over the first, which is a cycle.
func (p posteriorAt) means(ctx context.Context, sets ...cov.Points) (means [][]float64, err error) {
	coefficients := make([]float64, len(p.mean.Weights))
	for r, weights := range p.mean.Weights {
		coefficients[r], _, err = p.functional(ctx, p.worker, p.posterior, p.ofTrend(weights))
		if err != nil {
			return nil, err
		}
	}
	for _, x := range sets {
		values, regressors := p.mean.At(x, p.theta)
		for r, h := range regressors {
			floats.AddScaled(values, coefficients[r], h)
		}
		if p.part != nil {
			m, err := p.posterior.Marginals(ctx, p.worker, cov.Target{Cov: p.part, X: x})
			if err != nil {
				return nil, err
			}
			floats.Add(values, m.Mean)
		}
		means = append(means, values)
	}
	level := dist.Mean(means[0][1:])
	for _, values := range means {
		floats.AddConst(-level, values)
	}
	return means, nil
}

// ofTrend returns the functional weights·u, for the standard normal coefficients u of the trend.
func (p posteriorAt) ofTrend(weights []float64) *cov.Functional {
	return &cov.Functional{Variance: floats.Dot(weights, weights), Cross: func(_ context.Context, x cov.Points) ([]float64, error) {
		z := make([]float64, x.Len())
		for k, b := range p.Cov.Trend().At(x) {
			floats.AddScaled(z, weights[k], b)
		}
		return z, nil
	}}
}

// sds returns the sd of the part less its average, along a cycle. Each takes a pass
// over the rows, so there are fewer the more those are, and the rest are interpolated.
func (p posteriorAt) sds(ctx context.Context, cycle cov.Points) ([]float64, error) {
	const manyRows = 50_000
	steps := cycle.Len() - 1
	count := 40
	if p.Len() > manyRows {
		count = 8
	}
	nodes := cycle.Pick(list.Even(steps, count))
	_, regressors := p.mean.At(nodes, p.theta)
	sds := make([]float64, steps+1)
	if p.part == nil && regressors == nil {
		return sds, nil
	}
	known := make([]float64, count)
	for i := range known {
		contrast := slices.Repeat([]float64{-1 / float64(count)}, count)
		contrast[i]++
		of, err := p.combination(ctx, nodes, regressors, contrast)
		if err != nil {
			return nil, err
		}
		_, known[i], err = p.functional(ctx, p.worker, p.posterior, of)
		if err != nil {
			return nil, err
		}
	}
	for i := range sds {
		k, share := math.Modf(float64(i*count) / float64(steps))
		sds[i] = (1-share)*known[int(k)%count] + share*known[(int(k)+1)%count]
	}
	return sds, nil
}

// combination returns a weighted sum of the part's random pieces at some nodes.
func (p posteriorAt) combination(ctx context.Context, nodes cov.Points, regressors [][]float64, weights []float64) (*cov.Functional, error) {
	var pieces []*cov.Functional
	if p.part != nil {
		of, err := quadrature.Rule{Nodes: nodes, Weights: weights}.Sum(ctx, p.worker, p.part, p.theta)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, of)
	}
	if regressors != nil {
		total := make([]float64, len(p.mean.Weights[0]))
		for r, h := range regressors {
			floats.AddScaled(total, floats.Dot(h, weights), p.mean.Weights[r])
		}
		pieces = append(pieces, p.ofTrend(total))
	}
	return quadrature.Sum(pieces), nil
}
