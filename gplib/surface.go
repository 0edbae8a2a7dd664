package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Surface is the log evidence on a grid of two parameters.
type Surface struct {
	X, Y        []float64
	LogEvidence [][]float64 // by Y, then X

	model  *Model
	params [2]int
}

// Surface computes the evidence over two parameters, such as "0.l" and "1.sn",
// with the others held at their values.
//
// Options: [Range], for the first and then for the second.
func (m *Model) Surface(ctx context.Context, first, second string, opts ...Option) (*Surface, error) {
	set, err := newSettings("Surface", opts, "Range")
	if err != nil {
		return nil, err
	}
	s := &Surface{model: m}
	for k, key := range []string{first, second} {
		if s.params[k], err = findParam(m.cov, key); err != nil {
			return nil, err
		}
	}
	if m.cov.Params[s.params[0]].Leader == m.cov.Params[s.params[1]].Leader {
		return nil, errors.New("a surface needs two different parameters that are not tied")
	}
	space, engine, err := m.explorer()
	if err != nil {
		return nil, err
	}
	units, err := space.Units(ctx, engine, m.theta)
	if err != nil {
		return nil, err
	}
	for k, axis := range []*[]float64{&s.X, &s.Y} {
		if *axis, err = s.axis(k, set.ranges, space, units); err != nil {
			return nil, err
		}
	}
	return s, s.fill(ctx, engine)
}

// axis spans the user's range or, failing that, some tens of nats about the fit.
func (s *Surface) axis(k int, ranges [][2]float64, space *fit.Space, units []float64) ([]float64, error) {
	m, i := s.model, s.params[k]
	p, value, reach := m.cov.Params[i], m.theta[i], 2.0
	width := max(math.Abs(value), 1) / reach
	if c := space.Of(i); c >= 0 {
		reach, width = min(reach, 10*units[c]), space.Coordinates[c].Unit
	}
	lo, hi := value-reach*width, value+reach*width
	if p.Role.Positive() {
		lo, hi = value*math.Exp(-reach), value*math.Exp(reach)
	}
	if k < len(ranges) {
		lo, hi = ranges[k][0], ranges[k][1]
	}
	axis := make([]float64, m.bySize(61, 41, 21))
	if !p.Role.Positive() {
		return floats.Span(axis, lo, hi), nil
	}
	if lo <= 0 {
		return nil, fmt.Errorf("%s is drawn on a log scale; give it a gp.Range above 0", p)
	}
	return floats.LogSpan(axis, lo, hi), nil
}

func (s *Surface) fill(ctx context.Context, engine fit.Engine) (err error) {
	defer progress.Report(ctx, progress.Update{Task: "evidence surface", Fraction: 1, Done: true})
	params, theta := s.model.cov.Params, slices.Clone(s.model.theta)
	for row, y := range s.Y {
		progress.Report(ctx, progress.Update{Task: "evidence surface", Fraction: float64(row) / float64(len(s.Y))})
		values := make([]float64, len(s.X))
		for col, x := range s.X {
			for i, p := range params {
				for k, v := range []float64{x, y} {
					if p.Leader == params[s.params[k]].Leader {
						theta[i] = v
					}
				}
			}
			if values[col], err = engine.Evidence(ctx, theta); err != nil {
				return err
			}
		}
		s.LogEvidence = append(s.LogEvidence, values)
	}
	return nil
}

func (s *Surface) key(k int) string { return s.model.cov.Params[s.params[k]].String() }

// Table returns one point of the grid in each row.
func (s *Surface) Table() *table.Table {
	y := apply(sequence(len(s.X)*len(s.Y)), func(i int) float64 { return s.Y[i/len(s.X)] })
	return tabulate(nil, table.Numbers(s.key(0), slices.Repeat(s.X, len(s.Y))), table.Numbers(s.key(1), y),
		table.Numbers("log evidence", slices.Concat(s.LogEvidence...)))
}

// String returns the table as text.
func (s *Surface) String() string { return s.Table().String() }

// HTML returns the table as a notebook shows it.
func (s *Surface) HTML() string { return s.Table().HTML() }

// Plot draws the surface, with contours 1, 3 and 10 nats below its top and a mark at the fit.
func (s *Surface) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	const depth = 30 // nats below the top at which the colours end
	m, all := s.model, slices.Concat(s.LogEvidence...)
	top := slices.Max(all)
	f := figure.New(
		figure.Heat(s.X, s.Y, s.LogEvidence).Label("log evidence"),
		figure.Contour(s.X, s.Y, s.LogEvidence, []float64{top - 10, top - 3, top - 1}).Label("1, 3 and 10 nats below the top"),
		figure.Points([]float64{m.theta[s.params[0]]}, []float64{m.theta[s.params[1]]}).Dark().Label("the model"),
	).XLabel(s.key(0)).YLabel(s.key(1)).XRange(s.X[0], s.X[len(s.X)-1]).YRange(s.Y[0], s.Y[len(s.Y)-1])
	if slices.Min(all) < top-depth {
		f = f.ColorRange(top-depth, top)
	}
	if m.cov.Params[s.params[0]].Role.Positive() {
		f = f.XLog()
	}
	if m.cov.Params[s.params[1]].Role.Positive() {
		f = f.YLog()
	}
	_, err := newSettings("Plot", opts)
	return f, err
}
