package sensitivity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Surface is the log evidence on a grid of two parameters.
type Surface struct {
	Of          *model.Estimate
	Params      [2]int // places in theta
	Axes        [2][]float64
	LogEvidence [][]float64 // by the second axis, then the first
}

// NewSurface computes it, with the other parameters held at their values. Any ranges give the axes' ends.
func NewSurface(ctx context.Context, f *model.Fit, keys [2]string, ranges [][2]float64) (s *Surface, err error) {
	s = &Surface{Of: f.Estimate}
	for k, key := range keys {
		s.Params[k], err = model.FindParam(f.Params, key)
		if err != nil {
			return nil, err
		}
	}
	if f.Params[s.Params[0]].Leader == f.Params[s.Params[1]].Leader {
		return nil, errors.New("a surface needs two different parameters that are not tied")
	}
	space, engine, err := f.Objective()
	if err != nil {
		return nil, err
	}
	units, err := space.Units(ctx, engine, f.Theta)
	if err != nil {
		return nil, err
	}
	for k, i := range s.Params {
		lo, hi := span(f.Estimate, i, space, units)
		if k < len(ranges) {
			lo, hi = ranges[k][0], ranges[k][1]
		}
		s.Axes[k] = make([]float64, f.BySize(61, 41, 21))
		switch p := f.Params[i]; {
		case !p.Role.Positive():
			floats.Span(s.Axes[k], lo, hi)
		case lo > 0:
			floats.LogSpan(s.Axes[k], lo, hi)
		default:
			return nil, fmt.Errorf("%s is drawn on a log scale; give it a gp.Range above 0", p)
		}
	}
	return s, s.fill(ctx, engine)
}

// span reaches some tens of nats about the value of parameter i.
func span(e *model.Estimate, i int, space *fit.Space, units []float64) (lo, hi float64) {
	value := e.Theta[i]
	reach := 2.0
	width := max(math.Abs(value), 1) / reach
	if k := space.Of(i); k >= 0 {
		reach = min(reach, 10*units[k])
		width = space.Coordinates[k].Unit
	}
	if e.Params[i].Role.Positive() {
		return value * math.Exp(-reach), value * math.Exp(reach)
	}
	return value - reach*width, value + reach*width
}

func (s *Surface) fill(ctx context.Context, engine fit.Engine) (err error) {
	const title = "evidence surface"
	defer progress.Report(ctx, progress.Update{Task: title, Fraction: 1, Done: true})
	params := s.Of.Params
	theta := slices.Clone(s.Of.Theta)
	set := func(axis int, v float64) {
		for i, p := range params {
			if p.Leader == params[s.Params[axis]].Leader {
				theta[i] = v
			}
		}
	}
	for row, y := range s.Axes[1] {
		progress.Report(ctx, progress.Update{Task: title, Fraction: float64(row) / float64(len(s.Axes[1]))})
		set(1, y)
		values := make([]float64, len(s.Axes[0]))
		for column, x := range s.Axes[0] {
			set(0, x)
			values[column], err = engine.Evidence(ctx, theta)
			if err != nil {
				return err
			}
		}
		floats.AddConst(s.Of.LogJacobian(), values)
		s.LogEvidence = append(s.LogEvidence, values)
	}
	return nil
}

// Key names the parameter on an axis.
func (s *Surface) Key(axis int) string { return s.Of.Params[s.Params[axis]].String() }
