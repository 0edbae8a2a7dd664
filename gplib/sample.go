package gplib

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/table"
)

// Samples are random functions, each known at the same points.
type Samples struct {
	Values [][]float64 // by sample and point

	columns  []cov.Column
	x        cov.Points
	model    *Model // nil for samples of a prior
	warnings []string
}

// Sample draws n functions from the posterior at the points x, without noise.
// For counts and classes they are the latent function.
//
// Options: [Seed].
func (m *Model) Sample(ctx context.Context, x any, n int, opts ...Option) (*Samples, error) {
	s, err := newSettings("Sample", opts, "Seed")
	if err != nil {
		return nil, err
	}
	points, err := toPoints(m.cov, x)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.oneFunction("Sample"), checkSampleSize(n, points.Len())); err != nil {
		return nil, err
	}
	if err := m.reserveJoint(points.Len()); err != nil {
		return nil, err
	}
	offset, err := m.mean.at(points)
	if err != nil {
		return nil, err
	}
	out, random := &Samples{columns: m.cov.Columns, x: points, model: m}, newRandom(s.seed)
	thetas := m.mixture(n)
	return out, m.eachPosterior(ctx, thetas, func(k int, w *linalg.Worker, p posterior) error {
		mean, joint, err := p.Joint(ctx, w, points)
		if err != nil {
			return err
		}
		floats.Add(mean, offset)
		prior, _ := cov.Target{Cov: m.cov, X: points}.Variances(w, thetas[k])
		return out.draw(ctx, w, random, (k+1)*n/len(thetas)-k*n/len(thetas), mean, joint, floats.Max(prior))
	})
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x73616d706c65)) }

func checkSampleSize(n, points int) error {
	if n < 1 {
		return fmt.Errorf("cannot draw %d samples; ask for at least one", n)
	}
	return reserve(8*float64(points)*(float64(n)+2*float64(points)), fmt.Sprintf("drawing %s at %s", count(n, "sample"), count(points, "point")), "ask for fewer")
}

// draw adds n samples, mean + L z. A smooth covariance at close points is singular,
// so it gets the least jitter that works, as a share of the prior variance.
func (s *Samples) draw(ctx context.Context, w *linalg.Worker, random *rand.Rand, n int, mean []float64, k linalg.Matrix, prior float64) error {
	l := linalg.New(k.Rows, k.Rows)
	left := 1e-24 // the most of the prior variance that the data leave; the first try is small beside it
	for i := range k.Rows {
		left = max(left, k.At(i, i)/prior)
	}
	for jitter := min(1e-14, 1e-10*left); prior > 0; jitter *= 10 {
		l.CopyFrom(k)
		for i := range l.Rows {
			l.Row(i)[i] += jitter * prior
		}
		if w.Cholesky(ctx, l) == nil {
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if jitter > 1e-6 {
			return explainSingular(exact.ErrNotPositive)
		}
	}
	for range n {
		v := apply(mean, func(float64) float64 { return random.NormFloat64() })
		linalg.LowerMulVec(linalg.NoTrans, l, v, v)
		floats.Add(v, mean)
		if s.Values = append(s.Values, v); ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

// Table returns the points, with a column for each sample.
func (s *Samples) Table() *table.Table {
	return tabulate(inputColumns(s.columns, s.x), apply(sequence(len(s.Values)), func(k int) *table.Column {
		return table.Numbers(fmt.Sprint("sample ", k), s.Values[k])
	})...)
}

func (s *Samples) report() report { return report{table: s.Table(), warnings: s.warnings} }

// String returns the table as text.
func (s *Samples) String() string { return s.report().text() }

// HTML returns the table as a notebook shows it.
func (s *Samples) HTML() string { return s.report().html() }

// Plot draws each sample against the first numeric input, as a line for each
// setting of the others, over the data if there is any.
func (s *Samples) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	column := max(0, slices.IndexFunc(s.columns, func(c cov.Column) bool { return c.Levels == nil }))
	others := slices.Delete(sequence(len(s.x)), column, column+1)
	f := along(figure.New(), s.columns[column]).YLabel("f")
	curves := runs(s.x, others, column)
	for k, v := range s.Values {
		if len(curves) > maxPlotLevel {
			f = f.Add(figure.Points(s.x[column], v).Color(k))
			continue
		}
		for _, rows := range curves {
			f = f.Add(figure.Line(cov.Pick(s.x[column], rows), cov.Pick(v, rows)).Color(k).Thin())
		}
	}
	if m := s.model; m != nil {
		if f = f.YLabel(m.functionName()); len(s.x) == 1 && m.traits().function == "" {
			f = f.Add(m.dataLayers(sequence(m.Len()), 0, figure.Layer.Dark)...)
		}
	}
	_, err := newSettings("Plot", opts)
	return f, err
}
